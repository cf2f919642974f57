"""What array_api.def should give, by NumPy and SciPy. Each takes f64, and wider where it rounds."""

import numpy as np
import scipy.special

from .accuracy import from_libm

EXACT = """abs add bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift
bitwise_xor ceil conj copysign divide equal floor greater greater_equal imag isfinite isinf isnan
less less_equal logical_and logical_not logical_or logical_xor maximum minimum multiply negative
nextafter not_equal positive real reciprocal remainder round sign signbit sqrt square subtract
trunc""".split()  # noqa: SIM905
ROUNDED = """acos acosh asin asinh atan atan2 atanh cos cosh exp expm1 hypot log log10 log1p log2
logaddexp pow sin sinh tan tanh""".split()  # noqa: SIM905
ELEMENTWISE = [*EXACT, *ROUNDED, "clip", "floor_divide"]
STATISTICAL = "cumulative_prod cumulative_sum max mean min prod std sum var".split()  # noqa: SIM905


def special(name):
    """SciPy has no long double."""
    own = getattr(scipy.special, name)
    return lambda x: own(x) if x.dtype == np.float64 else from_libm(f"{name}l", x)


def gated(gate):
    """x times a gate, which at minus infinity closes sooner than x grows."""
    return lambda x: np.where(np.isneginf(x), -0.0, x * gate(x))


def elu(x, alpha=1):
    return np.where(x > 0, x, alpha * np.expm1(x))


def softplus(x):
    return np.logaddexp(0, x)


def gelu_tanh_gate(x):
    """(1 + tanh(u)) / 2, which would cancel."""
    one = x.dtype.type(1)
    u = np.sqrt(2 / np.arccos(-one)) * (x + one * 44715 / 10**6 * x**3)
    return scipy.special.expit(2 * u)


def hardsigmoid(x):
    return np.clip(x + 3, 0, 6) / 6


# The scalars follow each. They are exact in every type.
BEYOND = {
    "erf": (special("erf"),),
    "erfc": (special("erfc"),),
    "leaky_relu": (lambda x, slope: np.where(x > 0, x, slope * x), 0.3125),
    "prelu": (lambda x, weight: np.where(x > 0, x, weight * x),),
    "relu": (lambda x: np.maximum(x, 0) + 0,),
    "relu6": (lambda x: np.clip(x, 0, 6) + 0,),
    "threshold": (lambda x, least, value: np.where(x <= least, value, x), 1.0, -2.0),
    "elu": (elu, 1.25),
    "celu": (lambda x, alpha: np.where(x > 0, x, alpha * np.expm1(x / alpha)), 1.25),
    "selu": (lambda x, alpha, scale: scale * elu(x, alpha), 1.671875, 1.046875),
    "hardtanh": (np.clip, -1.0, 2.0),
    "hardsigmoid": (hardsigmoid,),
    "hardswish": (gated(hardsigmoid),),
    "hardshrink": (lambda x, gap: np.where(np.abs(x) <= gap, 0, x), 1.0),
    "softshrink": (lambda x, gap: np.where(np.abs(x) <= gap, 0, x - gap * np.sign(x)), 1.0),
    "softsign": (lambda x: np.where(np.isinf(x), np.sign(x), x / (1 + np.abs(x))),),
    "softplus": (softplus,),
    "sigmoid": (scipy.special.expit,),
    "logsigmoid": (scipy.special.log_expit,),
    "silu": (gated(scipy.special.expit),),
    "mish": (gated(lambda x: np.tanh(softplus(x))),),
    "gelu": (gated(lambda x: special("erfc")(-x / np.sqrt(x.dtype.type(2))) / 2),),
    "gelu_tanh": (gated(gelu_tanh_gate),),
}
INEXACT = {name: (getattr(np, name),) for name in ROUNDED} | BEYOND
