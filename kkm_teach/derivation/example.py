"""The six points that run through the course, in exact fractions."""

import numpy as np

from kkm_teach.arrays import exact

NAMES = "abcdef"
POINTS = exact([[0, 0], [2, 0], [1, 3], [4, 3], [6, 2], [5, 4]])
BEST = np.array([0, 0, 0, 1, 1, 1])
START = np.array([0, 0, 1, 0, 0, 0])

for shared in (POINTS, BEST, START):
    shared.flags.writeable = False
