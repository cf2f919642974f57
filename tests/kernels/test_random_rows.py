"""A ROW means what its body says, in any C++. Seeded random bodies meet a plain evaluation.

That is the same text as an ordinary function. It is run over the row once for each collective,
which by then knows all that come before it.
"""

import random
import shutil

import numpy as np
import pytest
from support import binding
from support.arrays import evaluate, given, poisoned
from support.package import opgen
from support.paths import built_with_cuda, run
from support.refusal import refused

pytestmark = pytest.mark.toolchain

HEADER = """
template <class X, int BITS> constexpr X qmax = (1 << (BITS - 1)) - 1;
template <class X, int K> OPGEN_FN X times(X v) { return K * v; }
template <class X> struct View { X &v; };
template <class X, class Y> struct Pair { X first; Y second; };
template <class X> OPGEN_FN void add_to(X &to, X v) { to += v; }
template <class X> OPGEN_FN void put(X *to, X v) { *to = v; }
#define SET(to, v) to = v
"""
# {v} is a new variable, {o} an old one, {e} an expression, and {c} a collective of one.
STATEMENTS = [
    "T {v} = {c};",
    "T {v} = {e}, {v}_ = {c}; {v} += {v}_;",
    "T {v} = qmax<T, 8> * {c};",
    "T {v}_ = times<T, 3>({e}), {v} = times<T, 2>({c}) + {v}_;",
    "auto {v} = T({c} - {e});",
    "T {v} = 0; View<T> {v}_{{{o}}}; {o} = {c}; {v} = {v}_.v;",
    "T {v}_ = 1; T &{v} = {v}_; {v}_ += {c};",
    "T {v} = 2, *{v}_ = &{v}; *{v}_ = {c};",
    "Pair<T, T> {v}_{{{e}, {c}}}; T {v} = {v}_.first ^ {v}_.second;",
    "Pair<T, T> {v}_{{{c}, {e}}}; auto &[{v}, {v}__] = {v}_; {v} += {v}__;",
    "T {v} = 3; auto {v}_ = [&](T u) {{ {v} += u; }}; {v}_({c});",
    "auto {v}_ = [&] {{ return {o} + 1; }}; {o} += {c}; T {v} = {v}_();",
    "T {v} = {e}; add_to({v}, T({c}));",
    "T {v} = 0; put(&{v}, T({c}));",
    "T {v}_[2] = {{{e}, 5}}; {v}_[{o} % 2] = {c}; T {v} = {v}_[0];",
    "T {v} = {c}; if ({v} % 3 == 0) {o} = {e}; else {o} += 1;",
    "T {v} = {c}; for (int k = 0; k < 2; k++) {{ T old = {o}; {o} = {v}; {v} = old + 1; }}",
    "T {v} = {c}; {{ T x = {v} + 1; {v} += x; }}",
    "T {v} = {c}; {v} = {o} = {e};",
    "T {v} = 1; SET({v}, {c});",
]
SEEDS = range(24)
KNOWN = [
    "T s = qmax<T, 8> * row_max(x); y = row_sum(x * s)",
    "T m = 0; View<T> v{m}; m = row_max(x); y = row_sum(x - v.v)",
]


def random_body(seed):
    rng, names, body = random.Random(seed), ["a"], "T a = x + 1; "

    def expression():
        left, right = rng.choice(names[-2:]), rng.choice(["x", "T(i)", *names])
        return f"({left} {rng.choice('+-*^')} {right})"

    for number in range(3):
        form = STATEMENTS[seed % len(STATEMENTS)] if number == 1 else rng.choice(STATEMENTS[:-1])
        collective = f"T(row_{rng.choice(['sum', 'max', 'min'])}(T(x + {expression()})))"
        plain = [name for name in names if f"&[{name}" not in body]  # lambdas cannot take those
        body += form.format(v=f"v{number}", o=rng.choice(plain), e=expression(), c=collective) + " "
        names.append(f"v{number}")
    return body + f"y = T(row_sum(T({' + '.join(names)}))) + a"


BODIES = [*KNOWN, *map(random_body, SEEDS)]
PLAIN = """
#include <algorithm>
#include <cstdint>
#include <vector>
#define OPGEN_FN inline
#include "own.h"
using T = uint32_t;
std::vector<T> results, met;
size_t reached;
T collective(T v, T (*fold)(T, T)) {
    if (reached == results.size())
        met = {met.empty() ? v : fold(met[0], v)};
    return reached++ < results.size() ? results[reached - 1] : 0;
}
T row_sum(T v) { return collective(v, [](T a, T b) { return a + b; }); }
T row_max(T v) { return collective(v, [](T a, T b) { return std::max(a, b); }); }
T row_min(T v) { return collective(v, [](T a, T b) { return std::min(a, b); }); }
void (*bodies[])(T, T &, int64_t) = {%s};
extern "C" void evaluate(int body, const T *x, T *y, int n) {
    for (results = {};; results.push_back(met[0])) {
        met = {};
        for (int i = 0; i < n; i++)
            reached = 0, bodies[body](x[i], y[i], i);
        if (met.empty())
            return;
    }
}
"""
DIFFERS, MISSES = "an 'out row' differs along its row", "an element has missed a collective"
# What no reading of the text could be sure of is checked as it runs.
UNSOUND = {
    "T t = 0; T &u = t; u += x; y = t": DIFFERS,
    "T t = 0; auto f = [&] { t += x; }; f(); y = t": DIFFERS,
    "T t = 0; add_to(t, x); y = t": DIFFERS,
    "SET(y, x)": DIFFERS,
    "y = 9; LEAVE_IF(x == 2); y += 0 * row_sum(x)": MISSES,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    (folder / "own.h").write_text(HEADER + "#define LEAVE_IF(c) if (c) return\n")
    entries = ['INCLUDE("own.h")']
    entries += [f"ROW(r{k}, u32, (in T x, out T y), {own})" for k, own in enumerate(BODIES)]
    entries += [f"ROW(u{k}, u32, (in T x, out row T y), {own})" for k, own in enumerate(UNSOUND)]
    (folder / "ops.def").write_text("\n".join(entries))
    return folder


@pytest.fixture(scope="module")
def plain(folder):
    bodies = ",\n".join(f"[](T x, T &y, int64_t i) {{ {body}; }}" for body in BODIES)
    (folder / "plain.cpp").write_text(PLAIN % bodies)
    run("c++", "-std=c++17", "-shared", "-fPIC", "plain.cpp", "-o", "plain.so", cwd=folder)
    return np.ctypeslib.load_library("plain", folder).evaluate


@pytest.fixture(scope="module")
def library(folder):
    cuda = bool(shutil.which("nvcc")) and built_with_cuda() and binding.machine_has_gpu()
    options = {"cuda": cuda, "cache": folder, "progress": False, "cpu_arch": "native"}
    built = opgen.build(folder / "ops.def", prefix="rows", **options)
    return binding.Library("rows", file=built.__file__)


def test_a_body_means_what_it_says(queue, library, plain):
    for at, body in enumerate(BODIES):
        for shape in [(5, 3), (3, 200), (2, 5000)]:
            x = np.random.default_rng(at).integers(0, 2**32, shape, np.uint32)
            wanted = np.empty_like(x)
            for row, result in zip(x, wanted, strict=True):
                plain(at, row.ctypes, result.ctypes, len(row))
            assert np.array_equal(evaluate(queue, library[f"r{at}"], "u32", x), wanted), body


def test_a_body_that_breaks_a_rule_unseen_is_an_error_when_it_runs(queue, library):
    for at, message in enumerate(UNSOUND.values()):
        y = poisoned(queue, "u32", 1)
        with refused(binding.VALUE_ERROR, message):
            library[f"u{at}"](queue, given(queue, "u32", [[1, 2, 4]]), y)
            y.read()
        library[f"u{at}"](queue, given(queue, "u32", [[3, 3, 3]]), y)
        assert y.read() == (9 if message == MISSES else 3)
