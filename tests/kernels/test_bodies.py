"""What a body may say, and what it means, by way of tests/lists/probe.def."""

import itertools

import numpy as np
import pytest
from support import types
from support.arrays import evaluate, given, poisoned
from support.binding import ops, probe
from support.compare import assert_close, assert_same
from support.paths import run_program

NAN, INF = np.nan, np.inf


def test_text_is_never_taken_for_a_macro(queue):
    text = b"`'[]#$1@0@ dnl m4_syscmd(x) */\"\\"
    assert evaluate(queue, probe["dnl"], "u8", shape=len(text)).tobytes() == text
    assert probe["dnl"].doc == (
        "Carried as text: ` ' [ ] # $1 @ @0@ dnl m4_define(x) syscmd(false) */ \" \\ ??/ é\n"
        "and a second line."
    )


def test_names_hide_nothing(queue):
    result = poisoned(queue, "f32", 2)
    a, n = given(queue, "f32", [4, 9]), given(queue, "f32", [1, 2])
    probe["sqrt"].typed(queue, "f32", a, n, 10.0, result, n=2)
    assert_same(result.read(), [12, 23])


def test_a_name_may_have_several_entries(queue):
    assert list(probe["and"].types) == ["bool", "u8", "u64"]
    assert_same(evaluate(queue, probe["and"], "u8", [6, 1], [3, 2]), [2, 0])


def test_a_bool_is_true_for_any_byte_and_stored_as_one(queue):
    x, y = (np.array(row * 9, np.uint8).view(bool) for row in ([2, 255, 0, 4], [1, 128, 3, 0]))
    assert evaluate(queue, probe["and"], "bool", x, y).view(np.uint8).tolist() == [1, 1, 0, 0] * 9
    assert evaluate(queue, ops["copy"], "bool", x).view(np.uint8).tolist() == [1, 1, 0, 1] * 9


@pytest.mark.parametrize("t", ["f16", "bf16"])
def test_mixed_precision_with_a_uniform(queue, t):
    rng = np.random.default_rng(1)
    w, m, v = (rng.uniform(0.5, 1, 3001).astype(np.float32) for _ in range(3))
    g = rng.uniform(0.5, 1, 3001).astype(types.DTYPE[t])
    new_w, new_m, new_v, w16 = evaluate(queue, probe["adam"], t, w, m, v, g, [0.125], 0.5, 0.75)
    w, m, v, g = (types.widen(x) for x in (w, m, v, g))
    m, v = (m + g) / 2, 0.75 * v + 0.25 * g * g
    assert_close(new_m, m, 2)
    assert_close(new_v, v, 2)
    assert_close(new_w, w - 0.125 * m / (np.sqrt(v) + 1e-8), 4)
    assert_same(w16, types.convert(t, new_w))


@pytest.mark.parametrize("backend", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_a_map_needs_no_array(backend):
    assert run_program("tests/greet", backend) == "69999 of 70000, 1\n4 of 5, 2\n"


def test_arrays_of_several_widths_and_outs_that_start_at_zero(queue):
    small, medium, large = np.arange(1003) % 256, np.arange(1003) % 9, np.arange(1003) - 500
    odd, unset, total = evaluate(queue, probe["widths"], "f64", *map(list, (small, medium, large)))
    assert_same(odd, small % 2 == 1)
    assert_same(unset, (large >= 0).astype(np.int16))
    assert_same(total, (small + medium + large).astype(np.float64))


def test_a_body_may_declare_its_own_i_and_n(queue):
    assert_same(evaluate(queue, probe["own_i"], "i32", [1, 2]), [103, 106])


@pytest.mark.parametrize(("t", "width"), [("f16", 4), ("f32", 4), ("f64", 8), ("bf16", 8)])
def test_literals_are_float_where_nothing_else_is_double(queue, t, width):
    assert_same(evaluate(queue, probe["literals"], t, [1])[1], [width])


def test_literals_stay_double_for_integers(queue):
    assert_same(evaluate(queue, probe["literals"], "i64", [1700000123456])[0], [1700000123])


@pytest.mark.parametrize("t", ["i32", "i64"])
def test_signed_overflow_wraps(queue, t):
    twice, grows = evaluate(queue, probe["wraps"], t, [np.iinfo(types.DTYPE[t]).max, 3])
    assert_same(twice, [-2, 6])
    assert_same(grows, [False, True])


@pytest.mark.parametrize("t", types.INTS)
def test_shifts_by_any_count(queue, t):
    bits = 8 * types.DTYPE[t].itemsize
    counts = [-1, 0, 1, 7, 8, 31, 32, 40, 63, 64, 2**31 - 1]
    cases = list(itertools.product(types.edge_values(t).tolist(), counts))
    left, right = evaluate(queue, probe["shifts"], t, *zip(*cases, strict=True))
    shifted = [(x << by) % 2**bits if 0 <= by < 64 else 0 for x, by in cases]
    assert_same(left, np.array(shifted, np.uint64).astype(types.DTYPE[t]))
    assert_same(right, [x >> (by if 0 <= by < 64 else 64) for x, by in cases])


@pytest.mark.parametrize("t", ["u32", "u64"])
def test_helpers_compare_and_divide_mixed_signs_by_value(queue, t):
    cases = list(itertools.product(*(types.edge_values(name).tolist() for name in ("i32", t))))
    low, high, quotient, remainder = evaluate(queue, probe["mixed"], t, *zip(*cases, strict=True))
    assert_same(low, [min(s, u) for s, u in cases])
    assert_same(high, [max(s, u) for s, u in cases])
    assert_same(quotient, [s // u if u else 0 for s, u in cases])
    assert_same(remainder, [s % u if u else 0 for s, u in cases])


@pytest.mark.parametrize("t", types.ALL)
def test_lowest_and_highest(queue, t):
    low, high = evaluate(queue, probe["limits"], t, shape=1)
    if t in types.INTS:
        wanted = np.iinfo(types.DTYPE[t]).min, np.iinfo(types.DTYPE[t]).max
    else:
        wanted = {"bool": (False, True), "f8e4m3": (-448, 448)}.get(t, (-INF, INF))
    assert_same(np.append(low, high), list(wanted))


def test_an_included_header_has_the_helpers(queue):
    result = evaluate(queue, probe["included"], "f32", [NAN, 1, 2], [1, NAN, 5])
    assert_same(result, [NAN, NAN, 6])


@pytest.mark.parametrize("t", ["f32", "f64"])
def test_the_usual_maths(queue, t):
    x = np.arange(1, 50) / 8
    wanted = np.sin(x) + x**2 + np.arctan2(x, 2) + np.floor(x) + x * x + x + x**-0.5 + 2
    assert_close(evaluate(queue, probe["maths"], t, list(x)), wanted, 8)


def test_an_assignment_to_a_narrow_output_rounds_once(queue):
    halfway = np.array([1 + 2.0**-11, 1 + 2.0**-8, 1 + 2.0**-4])
    x = np.concatenate([halfway + 2.0**-30, halfway - 2.0**-30, halfway])
    counts = np.array([2**40 + 2**32 + 1, -(2**40) - 2**32 - 1, 2049])
    for t, values in (("f64", x), ("i64", counts)):
        for got in evaluate(queue, probe["assigned"], t, values):
            assert_same(got, types.convert(types.NAME[got.dtype], values))
    assert evaluate(queue, probe["assigned"], "f64", x)[0][0] == 1.0009765625


def test_a_small_integer_wraps_once_it_is_cast_back(queue):
    assert_same(evaluate(queue, probe["wraps"], "i8", [127, 5])[1], [False, True])
