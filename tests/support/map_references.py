"""What each shipped MAP should give, in NumPy. Floats arrive as f64."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import types
from .accuracy import erfc


@dataclass
class Near:
    """A result that may be off by some ulps, of its own size or of `scale` if that is larger."""

    value: Any
    ulps: float
    scale: Any = 0.0


def extreme(pick, prefers_negative_zero):
    def reference(x, y):
        if np.result_type(x, y) != np.float64:
            return pick(x, y)
        return np.where(x == y, np.where(np.signbit(x) == prefers_negative_zero, x, y), pick(x, y))

    return reference


minimum, maximum = extreme(np.minimum, True), extreme(np.maximum, False)


def in_compute_type(function):
    """Floored division is defined by its steps, and so by the precision that they have."""

    def reference(x, y, t):
        narrow = types.is_float(t) and t != "f64"
        return function(x.astype(np.float32), y.astype(np.float32)) if narrow else function(x, y)

    return reference


def adamw(w, m, v, g, lr, beta1, beta2, eps, decay, bias1, bias2):
    new_m = beta1 * m + (1 - beta1) * g
    new_v = beta2 * v + (1 - beta2) * g**2
    denominator = np.sqrt(new_v / bias2) + eps
    size_of_m = np.abs(m) + np.abs(g)
    new_w = w - lr * decay * w - lr * (new_m / bias1) / denominator
    return (
        Near(new_w, 8, np.abs(w) + lr * size_of_m / bias1 / denominator),
        Near(new_m, 3, size_of_m),
        Near(new_v, 4),
    )


def iota(start, n, t):
    if types.is_float(t):
        return Near(start + np.arange(n), 1)
    return start + np.arange(n).astype(types.DTYPE[t])


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x.astype(np.longdouble)))


def gated(x, gate):
    """At minus infinity, the limit."""
    return (np.where(np.isneginf(x), -1, x) * gate).astype(np.float64)


def silu(x, t):
    is_flushed = (t == "bf16") & (x < -88.7)
    return Near(gated(x, np.where(is_flushed, 0, sigmoid(x))), 4)


def gelu(x, t):
    exact = gated(x, erfc(-x / np.sqrt(np.longdouble(2))) / 2)
    return Near(exact, 3, np.minimum(np.abs(x), 40) / 2) if t == "f64" else Near(exact, 8)


# A reference takes the arguments that are not `out`, by name, and `n` and `t` if it wants them.
REFERENCES = {
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "div": lambda x, y: x / y,
    "floor_div": in_compute_type(np.floor_divide),
    "floor_mod": in_compute_type(np.mod),
    "min": minimum,
    "max": maximum,
    "absdiff": lambda x, y: np.abs(x - y),
    "sqdiff": lambda x, y: Near((x - y) ** 2, 2),
    "neg": lambda x: -x,
    "abs": lambda x: np.abs(x),
    "clamp": lambda x, lo, hi: minimum(maximum(x, lo), hi),
    "axpy": lambda alpha, x, y: Near(y + alpha * x, 2, np.abs(y)),
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: Near(np.exp(x), 3),
    "log": lambda x: Near(np.log(x), 3),
    "less": lambda x, y: x < y,
    "equal": lambda x, y: x == y,
    "where": lambda condition, x, y: np.where(condition, x, y),
    "relu": lambda x: maximum(x, np.float64(0)),
    "tanh": lambda x: Near(np.tanh(x), 3),
    "sigmoid": lambda x: Near(sigmoid(x).astype(np.float64), 4),
    "silu": silu,
    "gelu": gelu,
    "softplus": lambda x: Near(np.logaddexp(0, x), 5),
    "swiglu": lambda gate, x: Near(gate / (1 + np.exp(-gate)) * x, 5),
    "ema": lambda m, g, beta: Near(g + beta * (m - g), 3, np.abs(m) + np.abs(g)),
    "adamw": adamw,
    "adamw_mixed": adamw,
    "fill": lambda value, n: np.full(n, value),
    "iota": iota,
    "linspace": lambda start, stop, n: Near(np.linspace(start, stop, n), 3, abs(start) + abs(stop)),
    "take": lambda src, k: src[k],
    "copy": lambda x: x,
    "to_f32": lambda x: x,
    "from_f32": lambda x: x,
}

# With several steps, these may overflow on the way where f64 does not. They get ordinary values.
ORDINARY_ONLY = {"axpy", "swiglu", "ema", "adamw", "adamw_mixed"}
NON_NEGATIVE = {("adamw", "v"), ("adamw_mixed", "v")}
