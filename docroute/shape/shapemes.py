"""Shapeme histograms (Rusiñol & Lladós 2010, section 3.2): a whole shape as one short vector."""

import numpy as np
lazy from sklearn.cluster import KMeans

from docroute.arrays import Array


def shapeme_histograms(contexts: Array, codebook: Array) -> Array:
    """(shapes, n, 60) shape contexts to (shapes, k) counts of the nearest of k shapemes."""
    shapes, count, bins = contexts.shape
    slots = nearest_rows(contexts.reshape(-1, bins), codebook) + len(codebook) * np.arange(
        shapes
    ).repeat(count)
    return np.bincount(slots, minlength=shapes * len(codebook)).reshape(shapes, len(codebook))


def nearest_rows(vectors: Array, centres: Array) -> Array:
    """For each vector, the row of the nearest centre."""
    nearness = vectors @ centres.T
    nearness -= (centres**2).sum(axis=1) / 2
    return np.asarray(nearness.argmax(axis=1))


def fit_codebook(contexts: Array, size: int, seed: int) -> Array:
    """Cluster (n, 60) shape contexts into `size` shapemes by k-means."""
    return np.asarray(KMeans(size, random_state=seed).fit(contexts).cluster_centers_, np.float32)
