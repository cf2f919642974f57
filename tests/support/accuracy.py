"""The worst error of each shipped operator that rounds, against 80-bit arithmetic."""

import ctypes
import ctypes.util
import re

import numpy as np

from . import types
from .arrays import evaluate, poisoned, upload
from .binding import CUDA, ops

COUNT = 2**18
WIDE = np.longdouble


class LongDouble(ctypes.c_longdouble):
    """ctypes would round a result of its own class to a Python float."""


def from_libm(name, x):
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), name)
    function.restype, function.argtypes = LongDouble, [LongDouble]
    arguments = (LongDouble * x.size).from_buffer_copy(np.asarray(x, WIDE).tobytes())
    return np.frombuffer(b"".join(bytes(function(v)) for v in arguments), WIDE).reshape(x.shape)


def erfc(x):
    return from_libm("erfcl", x)


def anything(rng, t):
    """Every exponent, and more densely the ranges in which activations bend and underflow."""
    dtype, quarter = types.DTYPE[t], COUNT // 4
    bits = np.frombuffer(rng.bytes(quarter * dtype.itemsize), dtype)
    reaches = (2, 15 if t == "f32" else 40, 110 if t == "f32" else 750)
    spread = [rng.uniform(-reach, reach, quarter).astype(dtype) for reach in reaches]
    return np.concatenate([np.where(np.isfinite(bits), bits, 1), *spread])


def between(low, high):
    return lambda rng, t: rng.uniform(low, high, COUNT).astype(types.DTYPE[t])


def beyond_the_tail_in_f64(rng, t):
    x = anything(rng, t)
    return np.where((t == "f64") & (x < -1), -x, x)


def far_from_zero_in_f32(rng, t):
    return (between(1e6, 1e6 + 4) if t == "f32" else between(0, 1))(rng, t)


def number(value):
    return lambda rng, t: float(np.float32(value))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def new_weights(w, m, v, g, lr, beta1, beta2, eps, decay, bias1, bias2):
    m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g
    return w - lr * decay * w - lr * (m / bias1) / (np.sqrt(v / bias2) + eps)


def recur(k, x):
    h = WIDE(0)
    return np.array([h := gain * h + offset for gain, offset in zip(k, x, strict=True)])


def segmented_sum(starts, x):
    return np.concatenate([np.cumsum(part) for part in np.split(x, np.flatnonzero(starts))])


positive, near_one = between(0, 1), between(0.999, 1.001)
ADAMW = [between(1, 2), *[positive] * 3, *map(number, (1e-3, 0.9, 0.999, 1e-8, 0.1, 0.5, 0.01))]

# An operator's reference, and then where each input comes from.
CASES = {
    "sqdiff": (lambda x, y: (x - y) ** 2, anything, anything),
    "exp": (np.exp, anything),
    "log": (np.log, lambda rng, t: np.abs(anything(rng, t))),
    "tanh": (np.tanh, anything),
    "sigmoid": (sigmoid, anything),
    "softplus": (lambda x: np.logaddexp(0, x), anything),
    "silu": (lambda x: x * sigmoid(x), anything),
    "swiglu": (lambda gate, x: gate * sigmoid(gate) * x, anything, between(-1, 1)),
    "gelu": (lambda x: x / 2 * erfc(-x / np.sqrt(WIDE(2))), beyond_the_tail_in_f64),
    "axpy": (lambda alpha, x, y: y + alpha * x, number(0.3), positive, positive),
    "ema": (lambda m, g, beta: beta * m + (1 - beta) * g, positive, positive, number(0.9)),
    "adamw": (new_weights, *ADAMW),
    "iota": (lambda start: start + np.arange(COUNT), number(0.1)),
    "linspace": (lambda a, b: a + (b - a) * np.arange(COUNT) / (COUNT - 1), number(0.1), number(7)),
    "sum": (np.sum, positive),
    "mean": (np.mean, positive),
    "dot": (lambda x, y: np.sum(x * y), positive, positive),
    "norm2": (lambda x: np.sqrt(np.sum(x * x)), between(-1, 1)),
    "var": (np.var, far_from_zero_in_f32),
    "logsumexp": (lambda x: np.log(np.sum(np.exp(x))), between(-20, 20)),
    "prod": (np.prod, near_one),
    "cumsum": (np.cumsum, positive),
    "cumprod": (np.cumprod, near_one),
    "recur": (recur, positive, positive),
    "segmented_sum": (segmented_sum, lambda rng, t: rng.random(COUNT) < 0.001, positive),
}


def ulps_off(got, exact):
    """Leaves out results below the smallest normal number. A stray NaN or infinity is infinite."""
    limits, rounded = np.finfo(got.dtype), exact.astype(got.dtype)
    ulp = np.ldexp(WIDE(limits.eps), np.frexp(exact)[1] - 1)
    errors = np.where(np.isinf(rounded) & (got == rounded), 0, np.abs(got - exact) / ulp)
    errors = np.where(
        np.abs(exact) < limits.tiny, np.where(np.abs(got) <= limits.tiny, 0, np.inf), errors
    )
    return float(np.where(np.isnan(errors), np.inf, errors).max())


def assert_as_stated(page, name, queue, t, measured):
    """The page has a table whose last four columns are these."""
    columns = [("gpu", "f32"), ("gpu", "f64"), ("cpu", "f32"), ("cpu", "f64")]
    row = re.search(rf"^\| [^|]*`{name}`[^|]*\|[^|]*\|(.*)\|$", page, re.M)[1].split("|")
    backend = "gpu" if queue.backend == CUDA else "cpu"
    print(f"\n{name} {backend} {t}: {measured:.2f} ulps")
    stated = float(row[columns.index((backend, t))].replace(",", ""))
    # Another maths library or GPU rounds a little differently.
    assert measured <= 1.5 * stated, f"{measured:.2f} ulps, and the manual says {stated}"


def result_of(queue, op, t, inputs):
    if op.kind == "REDUCE":
        result = poisoned(queue, t, ())
        op(queue, *(upload(queue, array) for array in inputs), result)
        return result.read()
    results = evaluate(queue, op, t, *inputs, shape=COUNT)
    return results[0] if isinstance(results, list) else results


def worst_error(queue, name, t):
    reference, *sources = CASES[name]
    rng, errors = np.random.default_rng(0), []
    for _ in range(16 if ops[name].kind == "REDUCE" else 1):
        inputs = [source(rng, t) for source in sources]
        exact = np.asarray(reference(*(np.asarray(value, WIDE) for value in inputs)))
        errors.append(ulps_off(result_of(queue, ops[name], t, inputs), exact))
    return max(errors)
