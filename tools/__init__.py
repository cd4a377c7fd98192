"""Tools for those who maintain the course."""
