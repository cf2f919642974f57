"""Comparisons that NaN passes only where NaN is expected."""

import ml_dtypes
import numpy as np

from . import types


def require(matches, got, wanted):
    if not np.all(matches):
        wrong = np.argwhere(~np.atleast_1d(matches))
        at = tuple(wrong[0])
        got, wanted = np.atleast_1d(got)[at], np.atleast_1d(wanted)[at]
        raise AssertionError(f"{len(wrong)} wrong; at {wrong[0]}: got {got!r}, wanted {wanted!r}")


def assert_same(got, wanted):
    """Equal values, and equal signs of zero."""
    if not isinstance(wanted, np.ndarray):
        wanted = types.array(types.NAME[got.dtype], wanted)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    if got.dtype == np.bool_:
        got, wanted = got.view(np.uint8), wanted.astype(np.uint8)  # stored as 0 or 1
    got, wanted = types.widen(got), types.widen(wanted)
    matches = got == wanted
    if got.dtype == np.float64:
        matches &= np.signbit(got) == np.signbit(wanted)
        matches |= np.isnan(got) & np.isnan(wanted)
    require(matches, got, wanted)


def assert_close(got, exact, ulps, scale=0.0):
    """Within `ulps` of the compute type at the larger of |exact| and `scale`, then rounded once."""
    name = types.NAME[got.dtype]
    assert got.shape == np.shape(exact)
    computed = np.finfo(np.float64 if name == "f64" else np.float32)
    slack = ulps * (float(computed.eps) * np.maximum(np.abs(exact), scale))
    slack = np.where(np.isfinite(exact), np.nan_to_num(slack) + ulps * float(computed.tiny), 0)
    stored = ml_dtypes.finfo(got.dtype)
    assert stored.bits >= 16
    low, high = (types.widen(types.convert(name, exact + side * slack)) for side in (-1, 1))
    got = types.widen(got)
    require(((low <= got) & (got <= high)) | (np.isnan(got) & np.isnan(exact)), got, exact)
