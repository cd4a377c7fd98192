"""One short module for each step of the course. Nothing here draws or prints."""
