"""The order of numbers in NumPy, and rows that are hard to put in it."""

import numpy as np

from . import types


def order_of(x, descending=False):
    """Along the last axis. NumPy's stable sort has NaN last, and takes -0 for +0."""
    wide = types.widen(x)
    if not descending:
        return np.argsort(wide, axis=-1, kind="stable")
    return x.shape[-1] - 1 - np.argsort(wide[..., ::-1], axis=-1, kind="stable")[..., ::-1]


def places_of(x, descending=False):
    """Each element's place in that order."""
    return np.argsort(order_of(x, descending), axis=-1)


def taken(x, positions):
    return np.take_along_axis(x, positions, -1)


def hard_rows(rng, t, n):
    """Random, rising, falling, constant, heavily tied, of edge values, and with a few of those."""
    random, edges = types.random_values(rng, t, (3, n)), types.edge_values(t)
    rising = random[0][order_of(random[0])]
    mixed = np.where(rng.random(n) < 0.02, rng.choice(edges, n), random[2])
    rows = [random[1], rising, rising[::-1], np.repeat(random[0, :1], n)]
    rows += [rng.choice(random[0, :3], n)] if n else []
    return np.stack([*rows, rng.choice(edges, n), mixed]).astype(types.DTYPE[t])
