"""The statistics and the allocation in NumPy, written apart from the SQL to check it."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

Z = 1.959963984540054


def curve(score, g):
    """The corners of the gain curve. Tied scores are joined by one straight line."""
    _, group, sizes = np.unique(-score, return_inverse=True, return_counts=True)
    shares = np.append(0, sizes.cumsum()) / len(g)
    return shares, np.append(0, np.bincount(group, g).cumsum()) / len(g)


def gain(score, g, shares):
    return np.interp(shares, *curve(score, g))


def auuc(score, g):
    shares, gains = curve(score, g)
    return np.trapezoid(gains, shares)


def qini(score, g):
    return auuc(score, g) - g.mean() / 2


def over_folds(statistic):
    """Each fold is ranked on its own, and counts by its size."""

    def pooled(fold, *columns):
        parts = [fold == number for number in np.unique(fold)]
        return sum(part.mean() * statistic(*(each[part] for each in columns)) for part in parts)

    return pooled


AUUC, QINI = over_folds(auuc), over_folds(qini)


def bootstrap_error(statistic, *columns, draws=600):
    picks = np.random.default_rng(0).integers(len(columns[0]), size=(draws, len(columns[0])))
    return np.std([statistic(*(column[pick] for column in columns)) for pick in picks], axis=0)


def error_of(row, prefix=""):
    return (row[f"{prefix}high"] - row[f"{prefix}low"]) / (2 * Z)


def mean_error(values, weights=1.0, clusters=None):
    """The sandwich standard error of a weighted mean, over independent clusters."""
    weights = np.broadcast_to(weights, len(values))
    sways = weights * (values - np.average(values, weights=weights))
    if clusters is not None:
        sways = np.bincount(np.unique(clusters, return_inverse=True)[1], sways)
    return np.sqrt(sways @ sways * len(sways) / (len(sways) - 1)) / weights.sum()


def best_possible(clients, gains, caps):
    """The linear programme: parts of options, at most 1 for each client. A cap is (uses, limit)."""
    _, client = np.unique(clients, return_inverse=True)
    one_each = sparse.csr_array((np.ones(len(client)), (client, np.arange(len(client)))))
    uses = sparse.vstack([one_each, *(np.array([use], float) for use, _ in caps)])
    limits = [*np.ones(one_each.shape[0]), *(limit for _, limit in caps)]
    return -linprog(-np.asarray(gains), uses, limits, method="highs-ipm").fun
