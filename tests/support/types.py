"""The types in NumPy, with test data and an oracle for rounding."""

import ml_dtypes
import numpy as np

# In the order of opgen_type, from 1. Each has its DLPack code.
TABLE = {
    "bool": (np.bool_, 6),
    "i8": (np.int8, 0),
    "i16": (np.int16, 0),
    "i32": (np.int32, 0),
    "i64": (np.int64, 0),
    "u8": (np.uint8, 1),
    "u16": (np.uint16, 1),
    "u32": (np.uint32, 1),
    "u64": (np.uint64, 1),
    "f16": (np.float16, 2),
    "bf16": (ml_dtypes.bfloat16, 4),
    "f32": (np.float32, 2),
    "f64": (np.float64, 2),
    "f8e4m3": (ml_dtypes.float8_e4m3fn, 10),
    "f8e5m2": (ml_dtypes.float8_e5m2, 12),
}
ALL = list(TABLE)
COMPLEX = {"c64": (np.complex64, 5), "c128": (np.complex128, 5)}
TABLE |= COMPLEX
INTS = [name for name in ALL if name[0] in "iu"]
FLOATS = ["f16", "bf16", "f32", "f64"]
NARROW = ["f16", "bf16", "f8e4m3", "f8e5m2"]
DTYPE = {name: np.dtype(scalar) for name, (scalar, _) in TABLE.items()}
NAME = {dtype: name for name, dtype in DTYPE.items()}


def is_float(name):
    return name != "bool" and name not in INTS and name not in COMPLEX


def array(name, values):
    return np.array(values, dtype=np.float64 if is_float(name) else DTYPE[name]).astype(DTYPE[name])


def widen(values):
    """Floats as f64, in which references compute."""
    return values.astype(np.float64) if is_float(NAME[values.dtype]) else values


def every_value(name):
    size = DTYPE[name].itemsize
    return np.arange(256**size).astype(f"u{size}").view(DTYPE[name])


def round_narrow(name, exact):
    """Rounds once, to nearest even, by searching the format's values. `exact` is f64 or wider."""
    codes = widen(every_value(name))
    values = codes[: len(codes) // 2]
    values = values[np.isfinite(values)]
    # The value that would come next stands for overflow.
    values = np.append(values, 2 * values[-1] - values[-2])
    magnitude = np.abs(exact)
    above = np.clip(np.searchsorted(values, magnitude), 1, len(values) - 1)
    middle = (values[above - 1] + values[above]) / 2
    up = (magnitude > middle) | ((magnitude == middle) & (above % 2 == 0))
    values[-1] = values[-2] if name.startswith("f8") else np.inf
    rounded = values[np.where(up, above, above - 1)]
    if name != "f8e4m3":
        rounded = np.where(np.isinf(exact), np.inf, rounded)
    rounded = np.where(np.isnan(exact), np.nan, np.copysign(rounded, exact))
    return rounded.astype(np.float64).astype(DTYPE[name])


def convert(name, values):
    """What convert<U> promises."""
    values = widen(np.asarray(values))
    if name in NARROW:
        return round_narrow(name, values.astype(np.longdouble))
    if name not in INTS:
        return values.astype(DTYPE[name])
    limits = np.iinfo(DTYPE[name])
    whole = [0 if x != x else int(min(max(x, limits.min), limits.max)) for x in values.tolist()]
    return np.array(whole, dtype=DTYPE[name])


def edge_values(name):
    if name == "bool":
        return array(name, [False, True])
    if name in INTS:
        limits = np.iinfo(DTYPE[name])
        signed = [-1, -7, limits.min + 1] if limits.min else []
        return array(name, [0, 1, 2, 7, limits.min, limits.max - 1, limits.max, *signed])
    limits = ml_dtypes.finfo(DTYPE[name])
    positive = [0, 1, 2.5, float(limits.max), float(limits.smallest_subnormal), np.inf, np.nan]
    return array(name, positive + [-x for x in positive])


def dtype_of(t):
    """A struct is given as its dtype."""
    return DTYPE[t] if isinstance(t, str) else t


def random_values(rng, name, shape):
    if not isinstance(name, str):
        return rng.integers(0, 256, (*shape, name.itemsize), np.uint8).view(name)[..., 0]
    if name in COMPLEX:  # whose sums and products are exact
        return np.asarray(rng.integers(-4, 5, shape) + 1j * rng.integers(-4, 5, shape), DTYPE[name])
    if name == "bool":
        return rng.random(shape) < 0.5
    if name in INTS:
        limits = np.iinfo(DTYPE[name])
        wide = rng.integers(limits.min, limits.max, shape, dtype=DTYPE[name], endpoint=True)
        return wide >> rng.integers(0, limits.bits, shape, dtype=DTYPE[name])
    return rng.uniform(-4, 4, shape).astype(DTYPE[name])
