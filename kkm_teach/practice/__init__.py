"""Exercises that answer back, and the interview track."""

from kkm_teach.practice.catalogue import all_exercises, exercise

__all__ = ["all_exercises", "exercise"]
