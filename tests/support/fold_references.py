"""What each shipped REDUCE, SCAN and SCATTER should give, in NumPy, for one line of elements."""

import numpy as np

from .map_references import Near


def total(terms, dtype=None):
    if terms.dtype != np.float64:
        return terms.sum(dtype=dtype)
    return Near(np.float64(terms.sum(dtype=np.longdouble)), 2, np.abs(terms).sum())


def running_total(x):
    if x.dtype != np.float64:
        return np.cumsum(x, dtype=x.dtype)
    return Near(np.cumsum(x, dtype=np.longdouble).astype(np.float64), 3, np.cumsum(np.abs(x)))


def recur(k, x):
    h, running = 0.0, []
    for gain, offset in zip(k.tolist(), x.tolist(), strict=True):
        running.append(h := gain * h + offset)
    return Near(np.array(running), 8, 16)


def segmented_sum(starts, x):
    parts = [running_total(part) for part in np.split(x, np.flatnonzero(starts))]
    if x.dtype != np.float64:
        return np.concatenate(parts)
    return Near(
        np.concatenate([p.value for p in parts]), 4, np.concatenate([p.scale for p in parts])
    )


def scattered(ufunc):
    def reference(target, k, x):
        result = target.copy()
        ufunc.at(result, k, x)
        return result

    return reference


def histogram(bins, x, lo, scale):
    k = np.floor((x - lo) * scale).astype(int)
    return scattered(np.add)(bins, k[(k >= 0) & (k < len(bins))], 1)


# Each takes the arguments that are not `out`, in order. Floats arrive as f64.
REFERENCES = {
    "sum": total,
    "prod": np.prod,
    "amin": np.min,
    "amax": np.max,
    "any": np.any,
    "all": np.all,
    "count_nonzero": lambda x: np.int64(np.count_nonzero(x)),
    "mean": lambda x: Near(x.mean(), 3, np.abs(x).mean()),
    "dot": lambda x, y: total(x * y),
    "norm2": lambda x: Near(np.sqrt(total(x * x).value), 4),
    "argmin": np.argmin,
    "argmax": np.argmax,
    "var": lambda x: Near(x.var(), 12),
    "logsumexp": lambda x: Near(np.log(np.exp(x).sum()), 4),
    "cumsum": running_total,
    "cumprod": np.cumprod,
    "cummax": np.maximum.accumulate,
    "recur": recur,
    "segmented_sum": segmented_sum,
    "add_at": scattered(np.add),
    "min_at": scattered(np.minimum),
    "max_at": scattered(np.maximum),
    "histogram": histogram,
}
