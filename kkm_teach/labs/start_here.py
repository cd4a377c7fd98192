"""Lesson 00: a first look at what a kernel buys."""

import numpy as np
from matplotlib.figure import Figure

from kkm_teach.datasets import rings
from kkm_teach.derivation.centroids import new_distances
from kkm_teach.derivation.lloyd import dual_kmeans
from kkm_teach.kernels import Gaussian
from kkm_teach.labs.base import Lab
from kkm_teach.labs.controls import Controls, log_slider
from kkm_teach.labs.marks import draw_cells, draw_matrix, draw_points, matrix_frame, plane


class FirstLab(Lab):
    """Kernel k-means on two rings, as the width of the Gaussian kernel changes."""

    alt = "Two rings clustered by kernel k-means, beside their kernel matrix sorted by cluster."

    def make_controls(self) -> Controls:
        return {"sigma": log_slider("width σ", 0.05, 5, 0.4)}

    def prepare(self) -> None:
        self.X, _ = rings()

    def build(self, figure: Figure) -> None:
        self.left, self.right = figure.subplots(1, 2)
        plane(self.left, self.X, "Clusters")
        matrix_frame(self.right, "K, sorted by cluster")
        self.draggable(self.left, self.X)

    def draw(self) -> str:
        kernel = Gaussian(self["sigma"])
        K = kernel(self.X)
        labels = dual_kmeans(K, np.arange(len(K)) > 20).labels
        draw_cells(
            self.left, lambda Z: new_distances(K, labels, kernel(Z, self.X), np.ones(len(Z)))
        )
        draw_points(self.left, self.X, labels)
        draw_matrix(self.right, K, labels, vmin=0, vmax=1)
        return f"σ = {self['sigma']:.2f}: cluster sizes {np.bincount(labels).tolist()}"
