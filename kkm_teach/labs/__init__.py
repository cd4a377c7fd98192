"""The figures and interactive labs of the course, a module for each lesson."""
