"""What the generator makes of a ROW's body: its misuses, and its passes."""

import re

import pytest
from support.paths import ROOT, opgen

LIST = """REDUCE(total, f32, (in T x, out T r), combine(add))
REDUCE(scaled, f32, (in T x, T by, out T r), load(by * x), combine(add))
REDUCE(twice, f32, (in T x, out T r, out T s), combine(add), store(r = s = acc))
REDUCE(quick, f32, (in T x, out T r), combine(add), gpu_only) MAP(same, f32, (in T x), ;)
ROW(r, f32, (in T x, in column T w, in row T k, out T y, out row T s), y = s = 0;
    {}
)
"""

# Each body, with a part of the message that it must bring.
MISUSES = {
    "if (k > 0) y = row_sum(x)": "must reach row_sum once, so it cannot stand inside 'if'",
    "if (k > 0) {} else { y = row_max(x); }": "row_max once, so it cannot stand inside",
    "if (k > 0) {} else if (row_max(x)) y = 1": "row_max once, so it cannot stand inside",
    "switch (i) { case 0: y = row_min(x); }": "inside 'switch'",
    "for (int j = 0; j < 2; j++) y += row_mean(x)": "in a loop",
    "for (; y < row_mean(x);) y++": "in a loop",
    "while (y < row_sum(x)) y++": "in a loop",
    "do y += row_sum(x); while (0)": "in a loop",
    "auto f = [&] { return row_sum(x); }; y = f()": "row_sum once",
    "auto f = [&](T v) { y = row_sum(v); }; f(x)": "in a lambda",
    "y = x > 0 ? row_sum(x) : 0": "after '?'",
    "y = x > 0 ? 0 : 1 + row_sum(x)": "after '?'",
    "y = x > 0 && row_sum(x) > 0": "after '&&'",
    "y = x > 0 || row_sum(x) > 0": "after '||'",
    "y = x > 0 and row_sum(x) > 0": "after 'and'",
    "y = row_sum(x > 0 ? row_max(x) : 0)": "row_max once, so it cannot stand after '?'",
    "if (x < 0) return; y = row_sum(x)": "after 'return'",
    "if (x < 0) goto end; y = row_fold(total, x); end:": "after 'goto'",
    "auto f = row_sum": "row_sum can only be called",
    "y = row_top(x)": "expected row_top(x, k)",
    "y = row_best(2, x, x, x).at[0]": "expected row_best(K, key[, value])",
    "y = row_best(65, x).at[0]": "the K of row_best is from 1 to 64, and here is 65",
    "y = row_kth(x, i)": "is the same for a whole row, and here depends on 'i'",
    "T u = w; y = row_draw(x, u)": "is the same for a whole row, and here depends on 'w'",
    "s = row_top(x, 2)": "here depends on 'row_top', which differs along the row",
    "y = " + " + ".join(["row_top(x, 1)"] * 11): "one of order counts as up to three",
    "y = row_sum()": "takes one argument, not 0",
    "y = row_max(x, w)": "takes one argument, not 2",
    "y = " + " + ".join(["row_sum(x)"] * 33): "at most 32 collectives",
    "y = row_fold(x + 1)": "with the name of a REDUCE",
    "y = row_fold(totl, x)": "no REDUCE named 'totl'; did you mean 'total'?",
    "y = row_fold(same, x)": "'same' is a MAP",
    "y = row_fold(total, x, w)": "'total' takes 1 input, and row_fold gives it 2",
    "y = row_fold(scaled, x)": "which takes a scalar",
    "y = row_fold(twice, x)": "which has several outputs",
    "y = row_fold(quick, x)": "which is gpu_only",
    "s = x": "'s' is an 'out row', and here depends on 'x'",
    "s = row_sum(x) + w": "depends on 'w'",
    "s = i": "depends on 'i'",
    "T a = 2 * x, b = a; s += b": "depends on 'x'",
    "y = x; s = y": "depends on 'x'",
    "if (x > 0) s = 1": "depends on 'x'",
}

# Each of these might break a rule, in a way that the generator does not follow.
UNPROVED = [
    "if (i > 0) return; s = 1",
    "x > 0 ? s++ : 0",
    "for (T v = x; v > 1; v /= 2) s++",
    "T a = 0; for (int j = 0; j < 2; j++) { s = a; a = x; }",
    "T a, b; sincos(x, &a, &b); s = a",
    "T a[2] = {}; a[i % 2] = 1; s = a[0]",
    "T &own = s; own = x",
    "auto set = [&](T v) { s = v; }; set(x)",
    "{ T x = k; s = x; }",
]

# Each body, with the pass of each collective.
PASSES = {
    "y = x * w": [],
    "s = k + n + row_index": [],
    "T a = x; a = k; s = a": [],
    "s = row_sum(x > 0 ? x : 0) > 0 ? k : 0": [0],
    "if (row_max(x) > 0) s = 1": [0],
    "for (int j = 0; j < 2; j++) if (x > j) break; s = row_sum(x)": [0],
    "auto f = [](T v) { return v * v; }; s = row_sum(f(x))": [0],
    "s = row_max(x) - row_min(x)": [0, 0],
    "T a = row_sum(x), b = row_fold(total, x * w); y = a / b": [0, 0],
    "s = row_sum(x - row_max(x))": [0, 1],
    "T d = x - row_mean(x); s = row_sum(d) + row_sum(d * d)": [0, 1, 1],
    "T v = x; if (row_max(x) > 0) v = 0; s = row_sum(v)": [0, 1],
    "T a = 0, &b = a; b = row_max(x); s = row_sum(a)": [0, 1],
}


def generate(folder, body):
    (folder / "list.def").write_text(LIST.format(body))
    return opgen("list.def", cwd=folder, check=False)


@pytest.mark.parametrize(("body", "cause"), MISUSES.items(), ids=range(len(MISUSES)))
def test_a_misuse_is_one_error_at_its_line(tmp_path, body, cause):
    message, _source = generate(tmp_path, body).stderr.splitlines()
    assert message.startswith("list.def:6: error: ") and cause in message


@pytest.mark.parametrize(("body", "wanted"), PASSES.items(), ids=range(len(PASSES)))
def test_collectives_share_a_pass_unless_one_may_need_another(tmp_path, body, wanted):
    assert generate(tmp_path, body).stderr == ""
    found = re.findall(r"opgen::collective<(\d+),", (tmp_path / "ops_r.hpp").read_text())
    assert list(map(int, found)) == wanted


@pytest.mark.parametrize("body", UNPROVED)
def test_what_is_not_proved_is_checked_as_it_runs(tmp_path, body):
    assert generate(tmp_path, body).stderr == ""
    assert "check_row" in (tmp_path / "ops_r.hpp").read_text()


def test_no_shipped_row_pays_for_a_check(tmp_path):
    opgen("-I", ROOT, "-o", tmp_path, ROOT / "tests/lists/gradients.def")
    checked = [path.name for path in tmp_path.glob("*.hpp") if "check_row" in path.read_text()]
    assert checked == [] and (tmp_path / "ops_rms_norm.hpp").exists()


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("s = row_max(x)", "row_max, 0>"),
        ("s = row_min(-x)", "row_min>"),
        ("T x = w; s = row_max(x)", "row_max>"),
    ],
)
def test_only_an_argument_itself_counts_as_an_extremes_array(tmp_path, body, wanted):
    generate(tmp_path, body)
    assert f"opgen::collective<0, opgen::{wanted}" in (tmp_path / "ops_r.hpp").read_text()
