"""Text in a list, and in its headers, means what it means in C. Each list is built and run."""

import re

import numpy as np
import pytest
from support.package import opgen
from support.paths import INCLUDE, needs_nvcc, run
from support.paths import opgen as generator

pytestmark = pytest.mark.toolchain

ONE = np.ones(1, np.float32)
WORDS = ["K", "B", "C", "H", "W", "X", "N", "U", "F", "width", "count", "size", "value"]


@pytest.fixture
def build(tmp_path):
    def build(text, files=(), cuda=False, **options):
        for name, contents in {"ops.def": text, **dict(files)}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(contents)
        return opgen.build(tmp_path / "ops.def", cache=tmp_path / "cache", cuda=cuda, **options)

    return build


def times(factor, name="f"):
    return f"\nMAP({name}, f32, (in T x, out T y), y = ({factor}) * x)\n"


def test_directives(build):
    text = f"""
        /* tuned */ #define GAIN 2
        #ifndef GAIN
        #define GAIN 1
        #endif
        {times("GAIN", "after_a_comment")}
        /* over
           two lines */ #if 0
        {times(0, "hidden")}
        /* and */ #endif
        #define FAST true
        #define SLOW false
        #if FAST && !SLOW
        /// Still documented.
        {times("sizeof(FAST) + 2", "is_true").strip()}
        #endif
        #define SPELT(a) #a
        {times("sizeof(SPELT(a /* no part of it */ b))", "spelt")}
    """
    ops = build(text)
    assert {name: ops[name](ONE) for name in ops} == {
        "after_a_comment": 2,
        "is_true": 3,
        "spelt": 4,
    }
    assert ops.is_true.__doc__.startswith("Still documented.")


def test_a_headers_includes_see_its_macros_and_its_conditions(build, tmp_path):
    files = {
        "system/poly.h": """
            #pragma once
            #ifndef ORDER
            #define ORDER 1
            #endif
            enum { order = ORDER };
        """,
        "system/refused.h": "#error it is never included",
        "inner.h": "#pragma once\n#include <array>\nusing Pair = std::array<int, 2>;",
        "outer.h": """
            #ifndef OUTER_H
            #define OUTER_H
            #define ORDER 5
            #include <poly.h>
            #if 0
            #include <coroutine>
            #elif ORDER != 5
            #include <refused.h>
            #endif
            /* #include <refused.h> */
            #include "inner.h"
            #endif
        """,
    }
    text = 'INCLUDE("outer.h")' + times("10 * order + Pair{}.size()")
    assert build(text, files, include_dirs=[tmp_path / "system"]).f(ONE) == 52


def test_a_raw_string_is_carried_whole(build):
    text = times("""sizeof(R"x(a " ) , // )" 0.5\n#if 0)x")""")
    assert build(text).f(ONE) == len('a " ) , // )" 0.5\n#if 0') + 1


def test_a_field_may_be_called_i_with_the_clauses_in_any_order(build):
    clauses = [
        "state(T best = 0, i64 i = -1)",
        "load(x, i)",
        "combine(max(a.best, b.best), a.best >= b.best ? a.i : b.i)",
        "store(k = acc.i)",
    ]
    orders = [clauses[at:] + clauses[:at] for at in range(len(clauses))]
    entries = [
        f"REDUCE(top{at}, f32, (in T x, out i64 k), {', '.join(order)})"
        for at, order in enumerate(orders)
    ]
    ops = build("\n".join(entries))
    assert [ops[name](np.array([1, 7, 3], np.float32)) for name in ops] == [1] * 4


@pytest.mark.parametrize(
    ("body", "has_functor"),
    [
        ("T a = x, n = x * x; y = a + n", True),
        ("const T a(x), *b = &a, i{2}; y = *b + i", True),
        ("auto f = [](T n) { return n; }; y = f(x)", True),
        ("for (int j = 0, i = 1; j < 2; j++) y += i", True),
        ("{ T n = x; y = n; } y += n", False),
        ("y = max(x, n), y += 1", False),
    ],
)
def test_a_variable_called_n_or_i_costs_no_functor(tmp_path, body, has_functor):
    text = f"MAP(m, f32, (in T x, out T y), {body})" + times(1)
    (tmp_path / "list.def").write_text(text + 'KERNEL(k, f32, (T f(T)), from("list.def"))')
    assert ("k_m" in generator("--list", "list.def", cwd=tmp_path).stdout) == has_functor
    generator("list.def", cwd=tmp_path)
    run("c++", "-std=c++17", "-fsyntax-only", "-I", INCLUDE, "ops_m.cpp", cwd=tmp_path)


@pytest.mark.parametrize("cuda", [False, pytest.param(True, marks=needs_nvcc)])
def test_names_of_the_users_never_reach_the_headers_of_opgen(build, cuda):
    files = {
        "features.h": "OPGEN_FN float feature() { return K * width; }",
        "math.h": "#error it is not the system's",
        "p.cuh": "template <class Op> __global__ void each(float *x, Op op) { *x = op(*x) * K; }",
    }
    text = 'INCLUDE("features.h")' + times("feature() + " + " + ".join(WORDS))
    text += 'KERNEL(each, f32, (T *x, T op(T)), from("p.cuh"), grid(1), block(K))\n'
    text += "REDUCE(total, f32, (in T x, out T r), load(x * W), combine(add))"
    ops = build(text, files, cuda, prefix="p", defines=dict.fromkeys(WORDS, 3))
    assert (ops.f(ONE), ops.total(ONE)) == (9 + 3 * len(WORDS), 3)


def test_no_file_beside_a_list_takes_the_place_of_a_system_header(tmp_path):
    """The generator has the names of those that opgen needs, directly or not."""
    (tmp_path / "list.def").write_text(times(1) + "SCAN(s, f32, (in T x, out T y), combine(add))")
    generator("-o", "out", "list.def", cwd=tmp_path)
    listing = run("c++", "-std=c++17", "-M", "-I", INCLUDE, "out/ops_s.cpp", cwd=tmp_path).stdout
    names = {path.rsplit("/", 1)[1] for path in listing.split() if "/" in path}
    for name in sorted(names):
        (tmp_path / name).write_text(f"#error {name}")
        if generator("--cflags", "list.def", cwd=tmp_path).stdout == "":
            (tmp_path / name).unlink()
    flags = generator("--cflags", "list.def", cwd=tmp_path).stdout.split()
    assert flags == ["-I."] and len(names) > 50
    run("c++", "-std=c++17", "-M", "-I", INCLUDE, *flags, "out/ops_s.cpp", cwd=tmp_path)


@pytest.mark.parametrize("count", [1, 2**20])
def test_what_a_body_throws_is_an_error_of_the_call(build, count):
    header = """
        #include <stdexcept>
        inline float checked(float x) { return x < 0 ? throw std::range_error("negative") : x; }
    """
    text = """INCLUDE("checked.h")
        MAP(each, f32, (in T x, out T y), y = checked(x))
        REDUCE(total, f32, (in T x, out T r), load(checked(x)), combine(add))
        SCAN(running, f32, (in T x, out T y), load(checked(x)), combine(add))
        SCATTER(into, f32, (target T t, in T x), at(0), load(checked(x)), combine(add))
        REDUCE(ragged, f32, (in T x, lookup i64 k, out T r), segments(k), load(checked(x)),
               combine(add))
        MAP(odd, f32, (in T x, out T y), if (x < 0) throw 7; y = x)
    """
    ops, x = build(text, {"checked.h": header}), np.ones(count, np.float32)
    x[-1] = -1
    for call in (ops.each, ops.total, ops.running, lambda x: ops.into(ONE.copy(), x)):
        with pytest.raises(RuntimeError, match="threw: negative"):
            call(x)
    for length in (1, 1024, count):
        with pytest.raises(RuntimeError, match="^ragged: threw: negative"):
            ops.ragged(x, np.append(np.arange(0, count, length), count))
    with pytest.raises(RuntimeError, match="odd: threw an exception"):
        ops.odd(x)
    assert ops.total(abs(x)) == count


@pytest.mark.parametrize("how", ["", ", global"])
def test_a_header_keeps_the_words_that_it_has_taken_in_a_row_too(build, how):
    header = """
        inline float row_max(float) { return 10; }
        inline float sigmoid(float) { return 20; }
        #define row_min(x) 40
    """
    text = f"""INCLUDE("own.h"{how})
        ROW(r, f32, (in T x, out T y, T row_index = 80),
            y = row_sum(x) + row_max(x) + sigmoid(x) + row_min(x) + row_index)
    """
    assert build(text, {"own.h": header}).r(np.ones(3, np.float32)).tolist() == [153] * 3


STRUCTS = {
    "own.h": """
        #include <string>
        template <int N> struct Bytes { unsigned char at[N]; };
        struct Pair { float a, b; };
        inline Pair operator+(Pair x, Pair y) { return {x.a + y.a, x.b + y.b}; }
        inline Pair max(Pair x, Pair y) { return x.a > y.a ? x : y; }
    """
}


def test_a_struct_keeps_its_own_functions_and_may_be_large(build):
    text = """TYPE(Pair, Pair, from("own.h")) TYPE(page, Bytes<256>)
        REDUCE(total, Pair, (in T x, out T y), combine(add))
        MAP(larger, (f32, Pair), (in T x, in T y, out T z), z = max(x, y))
        MAP(copy, page, (in T x, out T y), y = x)
    """
    ops, x = build(text, STRUCTS), np.float32([[1, 5], [3, 2]]).view("u1")
    assert ops.total(x).view("f4").tolist() == [4, 7]
    assert ops.larger(x, x[::-1]).view("f4").tolist() == [[3, 2], [3, 2]]
    assert ops.larger(ONE, 2 * ONE) == 2
    pages = np.random.default_rng(0).integers(0, 256, (70, 90, 256), np.uint8)
    assert np.array_equal(ops.copy(pages.swapaxes(0, 1)), pages.swapaxes(0, 1))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("TYPE(s, std::string)", r"ops.def:2:.*a TYPE is a trivially copyable struct"),
        ("TYPE(s, Lost)", r"ops.def:2:.*Lost"),
        ("TYPE(s, Bytes<257>) MAP(f, s, (in T x, out T y), y = x)", "512 bytes in all"),
        ("TYPE(s, Bytes<129>) SCAN(f, s, (in T x, out T y), state(T v = T()), combine(b))", "128"),
    ],
)
def test_a_struct_that_does_not_suit_is_an_error(build, entries, cause):
    with pytest.raises(opgen.BuildError, match=cause):
        build(f'INCLUDE("own.h", global)\n{entries}', STRUCTS)


def test_an_operator_may_have_the_name_of_any_question_about_one(build):
    names = re.findall(r"\bopgen_op_(\w+)\(", (INCLUDE / "opgen.h").read_text())
    ops = build("".join(times(2, name) for name in names), lazy=True)
    assert len(names) > 10 and ops.type(ONE) == 2


def test_an_output_may_be_set_after_a_collective_and_a_comma(build):
    text = "ROW(r, f16, (in T x, out T y), T s; s = row_sum(i == 1 ? x : 0), y = s + x)"
    assert build(text, lazy=True).r(np.float16([1, 2])).tolist() == [3, 4]


def test_one_body_serves_real_and_complex_numbers(build):
    text = """MAP(parts, (f32, c64), (in T x, out f32 re, out f32 im, out f32 angle),
        re = real(x); im = imag(conj(x)); angle = arg(x))"""
    ops = build(text, lazy=True)
    for x in (np.float32([2, -3]), np.complex64([1 + 2j, -3j])):
        assert np.allclose(ops.parts(x), [x.real, -x.imag, np.angle(x)], 1e-6, 0)
