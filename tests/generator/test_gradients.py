"""What the generator makes of a GRADIENT, and each that it or the compiler refuses."""

import re

import pytest
from support.paths import INCLUDE, opgen, run

LIST = """\
MAP(f, (i32, f32), (in T x, in i64 k, out T y, out bool sign, T gain), y = gain * x; sign = k)
MAP(looked, f32, (lookup T table, uniform T by, in T x, out T y), y = table[0] * by * x)
MAP(updating, f32, (inout T x), x *= 2)
MAP(whole, f32, (in T x, out i32 k), k = x)
MAP(made, f32, (out T y), y = i)
MAP(clashing, f32, (in T x, in T grad_x, out T y), y = x * grad_x)
MAP(renamed, f32, (in T x, out T y), y = x) MAP(renamed, f64, (in T a, out T y), y = a)
MAP(own, f32, (in T x, out T y), y = x)
MAP(own_backward, f32, (in T grad_y, out T grad_x), grad_x = grad_y)
REDUCE(product, f32, (in T x, out T r), combine(mul))
SCAN(largest, f32, (in T x, out T y), combine(max))
SCAN(stored, f32, (in T x, out T y), combine(add), store(y = acc * acc))
SCATTER(raised, f32, (target T to, in i64 k, in T x), at(k), load(x), combine(max))
ROW(folded, f32, (in T x, out T y), y = row_fold(product, x))
MAP(stray, f32, (in T dy, out T grad_x), grad_x = dy)
MAP(deaf, f32, (in T x, out T grad_x), grad_x = x)
MAP(mute, f32, (in T grad_y, in T grad_x), ;)
ROW(by_rows, f32, (in T grad_y, out T grad_x), grad_x = grad_y)
"""
LAST = LIST.count("\n") + 1
REFUSED = {
    "MAP(z, f32, (in T x, out c64 y), y = x) GRADIENT(z)": "through which no gradient passes",
    "SCAN(r, f32, (in T x, lookup i32 k, out T y), segments(k), combine(add)) GRADIENT(r)": (
        "the gradient of segments(...) cannot be derived"
    ),
    "GRADIENT()": "expected GRADIENT(name), ",
    "GRADIENT(f, wrt())": "expected GRADIENT(name), ",
    "GRADIENT(f, wrt(x + 1))": "expected GRADIENT(name), ",
    "GRADIENT(f, wrt(x), own)": "expected GRADIENT(name), ",
    "GRADIENT(lookd)": "no operator 'lookd'; did you mean 'looked'?",
    "GRADIENT(f, nothing)": "no operator 'nothing'",
    "GRADIENT(f) GRADIENT(f)": "'f' has a GRADIENT already",
    "GRADIENT(f) GRADIENT(f_backward)": "no operator 'f_backward'",
    "GRADIENT(f, wrt(k))": "'k' is no floating-point input array",
    "GRADIENT(f, wrt(gain))": "'gain' is no floating-point input array",
    "GRADIENT(f, wrt(y))": "'y' is no floating-point input array",
    "GRADIENT(looked)": "the gradient of the lookup 'table' cannot be derived",
    "GRADIENT(updating)": "overwrites 'x'",
    "GRADIENT(whole)": "has no floating-point output",
    "GRADIENT(made)": "has no floating-point input array",
    "GRADIENT(clashing)": "has taken the name 'grad_x'",
    "GRADIENT(renamed)": "must name its arguments alike",
    "GRADIENT(own)": "write GRADIENT(own, own_backward)",
    "GRADIENT(product)": "only where it combines by add, min or max",
    "GRADIENT(largest)": "only where it combines by add,",
    "GRADIENT(stored)": "move the store of 'stored' to a MAP",
    "GRADIENT(raised)": "only with combine(add)",
    "GRADIENT(own, stray)": "'dy' of 'stray' is no argument of 'own'",
    "GRADIENT(own, deaf)": "'deaf' must take 'grad_y'",
    "GRADIENT(own, mute)": "'grad_x' of 'mute' must be an 'out' or a 'target'",
    "GRADIENT(own, by_rows)": "has no axes to give it",
}


def generate(folder, text, *options):
    (folder / "ops.def").write_text(text)
    return opgen("--no-cuda", *options, "ops.def", cwd=folder, check=False)


@pytest.mark.parametrize("entry", REFUSED)
def test_a_refusal_is_at_its_line(tmp_path, entry):
    result = generate(tmp_path, LIST + entry, "--check")
    assert result.returncode == 1
    assert re.search(rf"ops.def:{LAST}: error: .*{re.escape(REFUSED[entry])}", result.stderr)


def test_a_row_fold_is_refused_where_it_stands(tmp_path):
    error = generate(tmp_path, LIST + "GRADIENT(folded)", "--check").stderr
    assert re.search(rf"ops.def:14: error: .*row_fold.*ops.def:{LAST} asks", error)


def test_the_backward_has_a_typed_call_for_each_floating_type(tmp_path):
    assert generate(tmp_path, "GRADIENT(f) GRADIENT(looked, wrt(x))\n" + LIST).returncode == 0
    header = (tmp_path / "ops.h").read_text()
    parameters = "const float *x, const int64_t *k, float gain, const float *grad_y, float *grad_x"
    assert f"ops_f_backward_f32(opgen_queue *q, {parameters}, int64_t n)" in header
    assert "ops_f_backward_i32" not in header and "ops_looked_backward_f32" in header


def test_a_list_keeps_its_own_macro_of_that_name(tmp_path):
    text = "#define GRADIENT(name) MAP(name, f32, (in T x, out T y), y = x)\nGRADIENT(mine)"
    assert generate(tmp_path, text, "--list").stdout == "mine\n"


@pytest.mark.toolchain
@pytest.mark.parametrize(
    "statement",
    ["y = f64(x)", "y = plain(x)", "y = sigmoid(x)", "y = lgamma(x)"],
)
def test_what_would_lose_a_gradient_does_not_compile(tmp_path, statement):
    functions = [f"OPGEN_FN float {name}(float x) {{ return x; }}" for name in ("plain", "sigmoid")]
    (tmp_path / "own.h").write_text("\n".join(functions))
    text = f'INCLUDE("own.h", global)\nMAP(f, f32, (in T x, out T y),\n{statement})\nGRADIENT(f)'
    assert generate(tmp_path, text).returncode == 0
    command = ["c++", "-std=c++17", "-fsyntax-only", "-I", INCLUDE, "-I."]
    run(*command, "ops_f.cpp", cwd=tmp_path)
    errors = run(*command, "ops_f_backward.cpp", cwd=tmp_path, check=False).stderr
    assert re.search(r"ops.def:3:\d+: error: .*dual", errors)


TEMPLATE = "template <class X> OPGEN_FN X helper(X x) {{ {} }}\n"
# Each helper would treat a dual number otherwise than the forward's float.
OTHER_FUNCTIONS = {
    TEMPLATE.format(
        "if constexpr (std::is_floating_point_v<X>) return x / 2; else return floor(x / 2);"
    ): "is_floating_point_v",
    TEMPLATE.format("return std::is_same<X, float>::value ? x : 2 * x;"): "is_same",
    TEMPLATE.format("return x * sizeof x;"): "sizeof",
    TEMPLATE.format("X z; memcpy(&z, &x, 4); return z;"): "memcpy",
    TEMPLATE.format("*(uint32_t *)&x &= ~0U >> 1; return x;"): "uint32_t",
    TEMPLATE.format("return x;") + "OPGEN_FN float helper(float x) { return 2 * x; }": "helper",
    "template <class X> constexpr int gain = 1; template <> constexpr int gain<float> = 2;\n"
    + TEMPLATE.format("return gain<X> * x;"): "gain",
    "template <class X> OPGEN_FN X inner(X x) { return x * alignof(X); }\n"
    + TEMPLATE.format("return inner(x);"): "alignof",
}


@pytest.mark.parametrize(("header", "word"), OTHER_FUNCTIONS.items(), ids=OTHER_FUNCTIONS.values())
def test_a_helper_that_can_tell_a_dual_from_a_float_is_refused(tmp_path, header, word):
    (tmp_path / "own.h").write_text(header)
    text = 'INCLUDE("own.h")\nMAP(f, f32, (in T x, out T y), y = helper(x))\n'
    assert generate(tmp_path, text).returncode == 0
    error = generate(tmp_path, text + "GRADIENT(f)").stderr
    assert re.search(rf"own.h:\d: error: '{word}' .*ops.def:3 .*another function", error)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("T z; memcpy(&z, &x, sizeof(T)); y = 2 * z", "'memcpy' reaches a number's bytes"),
        ("float v = x; y = v", "'v' would lose the gradient of 'x', .*declare it T"),
    ],
)
def test_a_body_that_would_lose_a_gradient_is_one_error(tmp_path, body, cause):
    said = generate(tmp_path, f"MAP(f, f32, (in T x, out T y), {body})\nGRADIENT(f)").stderr
    assert re.match(f"ops.def:1: error: {cause}", said) and said.count("error") == 1
