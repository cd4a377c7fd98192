"""Printed exams: numbers drawn from a seed, the problems set on them, and the two papers."""
