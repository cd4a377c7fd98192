"""From a table as someone saved it to the same table with a cluster for each row."""
