"""Misuses of small arrays and of SORT, each with a part of the message that it must bring."""

import pytest
from support.paths import opgen

SORT = "SORT(s, f32, (in T x, out T y{}), {})"
MISUSES = {
    "MAP(m, f32, (in T x[0], out T y), y = 1)": "extent is a positive integer, or a value axis",
    "MAP(m, f32, (in T x[], out T y), y = 1)": "extent is a positive integer, or a value axis",
    "MAP(m, f32, (in T x[n], out T y, int n), y = 1)": "extent is a positive integer",
    "MAP(m, f32, (in T x[K], out T y), each(int K, 0, 2), y = 1)": "extent is a positive integer",
    "MAP(m, f32, (in T x[K][2], out T y), each(int K, 2, 65), y = 1)": "at most 128 values",
    "MAP(m, f32, (in T x[1][1][1][1], out T y), y = 1)": "at most 3 axes",
    "MAP(m, f32, (T x[2], out T y), y = 1)": "only an 'in', 'out' or 'inout' can be a small array",
    "MAP(m, c64, (in T x[2], out T y), y = 1)": "no arrays of complex numbers or structs",
    "REDUCE(m, f32, (in T x[2], out T y), combine(add))": "a REDUCE has no small arrays",
    "ROW(m, f32, (in T x, out column T y[2]), y[0] = 1)": "write 'out folded(add, w)'",
    "MAP(m, f32, (out T y[2]), y[0] = 1) MAP(m, f64, (out T y[3]), y[0] = 1)": "other extents",
    SORT.format("", "descending"): "'s' needs key(...)",
    SORT.format("", "key(x, x)"): "key(...) must end in 1 expression",
    SORT.format(", out i64 k", "key(x)"): "needs store(...), unless each input has an output",
    SORT.format("", "key(x), first(-1)"): "first(...) takes a count",
    SORT.format(", f32 k", "key(x), first(k)"): "first(...) takes a count",
    SORT.format(", in row T m", "key(x)"): "a SORT has no row or column arguments",
    SORT.format(", lookup i32 s", "key(x), first(1), segments(s)"): "has no first(...)",
}


@pytest.mark.parametrize("text", MISUSES)
def test_a_misuse_is_named(tmp_path, text):
    (tmp_path / "a.def").write_text(text)
    result = opgen("-o", tmp_path / "out", tmp_path / "a.def", check=False)
    assert result.returncode == 1 and "a.def:1:" in result.stderr
    assert MISUSES[text] in result.stderr
