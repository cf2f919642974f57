"""Errors in a list: each names its file, its line and its cause."""

import re
import shutil

import pytest
from support.paths import INCLUDE, ROOT, opgen, run

GOOD = "MAP(good, f32, (in T x, out T y), y = x)"
FOLD = "r, f32, (in T x, out T y)"
PAIR = "state(T p = 0, T q = 0)"
FROM = 'from("list.def")'
ONE = "a, f32, (out T y)"
FLAGS = ", ".join(f"each(bool B{k}, false, true)" for k in range(15))

# Each is one line of a list, with a part of the message that it must bring.
SUM = "REDUCE(a, f32, (in T x, lookup i32 k, lookup T w, out T y), combine(add), "
MISTAKES = {
    "MAP(a, f32, (out T y), y = 1; require(n > 1))": 'expected require(condition, "what',
    "MAP(a, f32, (out T y), y = 1; require(n > 1, y))": 'expected require(condition, "what',
    "ROW(a, f32, (in T x, lookup i32 k, out T y), segments(k), y = x)": "segments",
    "MAP(a, FLOAT, (out T y), y = 1)": "unknown type 'FLOAT'; did you mean 'FLOATS' or 'float'?",
    "MAP(a, float32, (out T y), y = 1)": "did you mean 'f32'?",
    "MAP(a, NUMBER, (out T y), y = 1)": "did you mean 'NUMBERS'?",
    "MAP(a, (f32, f46), (out T y), y = 1)": "unknown type 'f46'",
    "MAP(a, (), (out T y), y = 1)": "expected a type or a set",
    "MAP(a, f32, (out flaot y), y = 1)": "did you mean 'float'?",
    "MAP(a, f32, (out t y), y = 1)": "did you mean 'T'?",
    "MAP(a, f32, (otu T y), y = 1)": "unknown role 'otu'; did you mean 'out'?",
    "MAP(a, f32, (out y), y = 1)": "needs a type and a name",
    "MAP(a, f32, (out T *y), y = 1)": "unexpected '*' in an argument",
    "MAP(a, f32, (out T y,,), y = 1)": "expected an argument before ','",
    "MAP(a, f32, (const out T y), y = 1)": "const",
    "MAP(a, f32, (in T y, out T y), y = 1)": "two arguments named 'y'",
    "MAP(a, f32, (out T new), new = 1)": "it is a C++ keyword",
    "MAP(a, f32, (out T f32), f32 = 1)": "it is a type",
    "MAP(a, f32, (target T y), y = 1)": "a MAP has no 'target' arguments",
    "MAP(a, f32, out T y, y = 1)": "expected the arguments in parentheses",
    "MAP(a, f32, (out T y))": "expected MAP(name, types, (arguments), body)",
    "MAP(a, f32, (out T y), )": "'a' has an empty body",
    "MAP(a b, f32, (out T y), y = 1)": "a single word",
    "MAP(2a, f32, (out T y), y = 1)": "'2a' cannot name an operator",
    "MAP(opgen_a, f32, (out T y), y = 1)": "opgen uses such names",
    "MPA(a, f32, (out T y), y = 1)": "found 'MPA'; did you mean 'MAP'?",
    "MAP a": "expected '(' after MAP",
    "MAP(a, f32, (out T y), y = 1": "this '(' has no closing ')'",
    "MAP(a, f32, (out T y), if (1) { y = 1)": "this '{' has no closing '}'",
    "MAP(good, FLOATS, (in T x, out T y), y = x)": "already has an entry for f32, at list.def:1",
    "MAP(good, f64, (in T x, inout T y), y = x)": "other roles at list.def:1",
    "MAP(or, f32, (), ;) MAP(or_, f32, (), ;)": "would both be 'or_' in C++",
    "MAP(def, f32, (), ;) MAP(def_, f32, (), ;)": "would both be 'def_' in Python",
    f"MAP(a, f32, ({', '.join(f'T x{k}' for k in range(33))}), ;)": "at most 32 arguments",
    f"REDUCE({FOLD}, load(x))": "'r' needs combine(...)",
    f"REDUCE({FOLD}, combine(a + b))": "needs state(...) to give the identity",
    f"REDUCE({FOLD}, state(T s), combine(a + b))": "the field 's' needs an identity",
    f"REDUCE({FOLD}, state(s = 0), combine(a + b))": "expected a field such as",
    f"REDUCE({FOLD}, state(T s = 0, T s = 1), combine(a, b))": "two fields named 's'",
    f"REDUCE({FOLD}, {PAIR}, combine(a.p + b.p))": "must end in 2 expressions, one for each",
    f"REDUCE({FOLD}, {PAIR}, combine(add))": "joins one field, and the state has 2",
    f"REDUCE({FOLD}, {PAIR}, combine(a.p, b.q))": "needs load(...), unless",
    f"REDUCE({FOLD}, {PAIR}, combine(a.p, b.q), load(x, x))": "needs store(...), unless",
    f"REDUCE({FOLD}, load(x, x), combine(add))": "load(...) must end in 1 expression, and has 2",
    f"REDUCE({FOLD}, load(x;), combine(add))": "and has 0",
    f"REDUCE({FOLD}, combine(ad))": "did you mean 'add'?",
    f"REDUCE({FOLD}, combine(bit_or))": "needs integers, and gets f32",
    f"REDUCE({FOLD}, combine(add), exclusive)": "a REDUCE has no 'exclusive' clause",
    f"REDUCE({FOLD}, combin(add))": "did you mean 'combine'?",
    f"REDUCE({FOLD}, combine(add), combine(mul))": "two 'combine' clauses",
    f"REDUCE({FOLD}, combine(add) ordered)": "expected 'combine(...)', then a comma",
    f"SCAN({FOLD}, combine(add), ordered)": "a SCAN has no 'ordered' clause",
    "SCAN(a, f32, (in T acc, out T y), combine(add))": "it is the accumulator",
    "SCAN(a, f32, (inout T x), combine(add))": "a SCAN has no 'inout' arguments",
    "REDUCE(a, f32, (in T x), combine(add))": "needs at least one 'out'",
    "REDUCE(good, f64, (in T x, out T y), combine(add))": "'good' is already a MAP",
    "SCATTER(a, f32, (in T x), at(x), combine(add))": "needs exactly one 'target'",
    "SCATTER(a, f32, (target T t, in T x), combine(add))": "needs at(...)",
    "SCATTER(a, f32, (target T t, target T u), at(i), combine(add))": "unless it has update(...)",
    "SCATTER(a, f32, (target T t), at(i), update(t(i, 1)), combine(add))": "stands in place of at",
    "SCATTER(a, f32, (in T x), update(x), combine(add))": "at least one 'target'",
    "SCATTER(a, f32, (target T t), update(t(i, 1)))": "needs combine(...)",
    "SCATTER(a, u8, (target f32 t, target T u), update(;), combine(bit_or))": "needs integers",
    f"{SUM}segments(x))": "segments(...) takes the name of a 'lookup' argument",
    f"{SUM}segments(k + 1))": "segments(...) takes the name of a 'lookup' argument",
    f"{SUM}segments(w))": "the offsets, 'w', must be integers, and not f32",
    f"{SUM}segments(k), state(T s = n))": "only 'load' and 'store' can use 'n'",
    "REDUCE(a, c64, (in T x, out T y), combine(max))": "needs an order, which c64 lacks",
    "REDUCE(a, c64, (in T x, out T y), combine(bit_or))": "needs integers, and gets c64",
    "ROW(a, COMPLEX, (in T x, out T y), y = x)": "in a ROW, 'x' cannot be complex or a struct",
    "SCATTER(a, c64, (target T t, in T x), at(i), combine(add))": "'t' cannot be complex",
    'KERNEL(a, c64, (T *x), from("a.cuh"))': "a KERNEL cannot list c64",
    "MAP(a, f32, (out T y), each(c64 Z, 1), y = Z)": "its type is an integer, bool or enum",
    "TYPE(p)": "expected TYPE(name, lib::Struct, from(",
    "TYPE(p, P, fro(x))": "expected TYPE(name, lib::Struct, from(",
    'TYPE(lost, P, from("none.h"))': "cannot find 'none.h'",
    "TYPE(half, P)": "'half' is a type or a set of types already",
    "TYPE(again, P) TYPE(again, Q)": "'again' is a type or a set of types already",
    "TYPE(i, P)": "'i' cannot name a TYPE",
    "TYPE(one, P) MAP(a, f32, (out T one), one = 1)": "'one' cannot name an argument: it is a type",
    "TYPE(two, P) MAP(a, two, (out T y, T v = 0), y = v)": "'v' is a struct, which has no default",
    "MAP(a, late, (out T y), y = {}) TYPE(late, P)": "unknown type 'late'",
    "SELECT(a, f32, (in T x, out T y), keep(x))": "the last argument of a SELECT is its count",
    "SELECT(a, f32, (), keep(i))": "such as 'out i64 count'",
    "SELECT(a, f32, (in T x, out i64 c), keep(x))": "an 'out' argument before its count, 'c'",
    "SELECT(a, f32, (in T x, out T y, out i64 c), store(y = x))": "needs keep(...)",
    "SELECT(a, f32, (in T x, out T y, out i64 c), keep(x, x))": "must end in 1 expression",
    "SELECT(a, f32, (out T y, out i64 c), keep(i))": "unless each input has an output to go to",
    "SELECT(a, f32, (out T y, out i64 c), keep(i), store(y = c))": "'c', is for opgen alone to set",
    "SELECT(a, f32, (inout T x, out i64 c), keep(x))": "a SELECT has no 'inout' arguments",
    "MAP(a, f32, (in row T x, out T y), y = x)": "a MAP has no 'in row' arguments",
    "MAP(a, f32, (in folded(add) T x, out T y), y = x)": "only 'out' can stand before 'folded'",
    "MAP(a, f32, (in T x, out folded(mul) T y), y = x)": "by add, min or max, and not by 'mul'",
    "MAP(a, f32, (in T x, out folded(add, x + 1) T y), y = x)": "expected folded(add), or one",
    "MAP(a, f32, (in T x, out folded(add, z) T y), y = x)": "'z', which is no 'in' or 'uniform'",
    "MAP(a, c64, (in T x, out folded(add) T y), y = x)": "is folded, so it cannot be c64",
    "REDUCE(a, f32, (in T x, out folded(add) T y), combine(add))": "has no 'folded' outputs",
    "ROW(a, f32, (inout column T x), x = 1)": "only 'in' or 'out' can stand before 'column'",
    "ROW(a, f32, (in row T x, out row T y), y = x)": "no row, column or folded, to give the shape",
    "ROW(a, f32, (in T x), ;) ROW(a, f64, (in T x, out row T y), y = 1)": "'a' have other roles",
    f"KERNEL(k1, f32, (T f(T, T, T)), {FROM})": "no operator has a functor that fits 'f'",
    f"KERNEL(k2, f32, (T f(T)), {FROM}, only(godo))": "did you mean 'good'?",
    f"KERNEL(k3, i32, (T f(T)), {FROM}, only(good))": "'good' has no functor that fits 'f'",
    'KERNEL(k4, f32, (T f(T)), from("none.cuh"))': "cannot find 'none.cuh'",
    f"KERNEL(k5, f32, (T f(T)), {FROM}) MAP(k5_good, f32, (), ;)": "'k5' with 'good' and 'k5_good'",
    f"KERNEL(k, f32, (T f(T), T g(T)), {FROM})": "at most one functor",
    f"KERNEL(k, f32, (T *x), {FROM}, only(good))": "'k' takes none",
    f"KERNEL(k, f32, (T *x), {FROM}, each(int B, 1), calls(k<T>))": "nothing uses the axis 'B'",
    f"KERNEL(k, f32, (in T x, T f(T)), {FROM})": "have no roles",
    f"KERNEL(k, f32, (T f(T)), {FROM}, grid(1))": "needs block(...) too",
    f"KERNEL(k, f32, (T f(T), stream s), {FROM}, grid(1), block(1))": "a stream is for a host",
    "KERNEL(k, f32, (T f(T)), grid(1), block(1))": "needs from(...)",
    f"MAP({ONE}, each(int P, 2, 1 + 1), y = P)": "each(...) lists '1 + 1' twice",
    "MAP(a, f32, (out U y), each(U, FLOATS, float), y = 1)": "each(...) lists 'f32' twice",
    f"MAP({ONE}, each(int P, 2), y = 1)": "nothing uses the axis 'P'",
    f"MAP({ONE}, each(int P), y = P)": "takes an axis, and then its values",
    f"MAP({ONE}, each(float P, 2), y = P)": "its type is an integer, bool or enum",
    f"MAP({ONE}, each(int P, 2), each(int P, 3), y = P)": "two axes named 'P'",
    f"MAP({ONE}, each(int y, 2), y = y)": "'y' names both an argument and an axis",
    f"MAP({ONE}, each((U, V), (f32)), y = U(V(1)))": "expected 2 values in parentheses",
    f"REDUCE({FOLD}, where(T == f32), combine(add))": "where(...) needs an each(...)",
    f"MAP({ONE}, each(int POWER, 2), where(POWR), y = POWER)": "no listed value; did you mean",
    f"MAP({ONE}, each(int P, 2), where(T == f64), y = P)": "'f64' is no axis and no listed value",
    f"MAP({ONE}, each(int P, 2), where(P > 2), y = P)": "where(...) leaves no combination",
    f"MAP({ONE}, each(int P, 2), where(T < P), y = P)": "'f32' is no number",
    f"MAP({ONE}, each(int P, 0), where(1 / P), y = P)": "'/' overflows, or divides by zero",
    f"MAP({ONE}, each(int P, 0), where(P ==), y = P)": "expected an integer or a name",
    "MAP(good, f64, (in T x, out T y), each(int P, 2), y = P)": "'good' has other axes",
    "MAP(good, f64, (in T x, out T y), gpu_only, y = x)": "gpu_only or none",
    "MAP(a, f32, (out T y = 1), y = 1)": "only a scalar can have a default",
    "MAP(a, i32, (out T y, T k = 0.5), y = k)": "the default of 'k' must be an integer",
    f"INSTANCES(i, {FROM}, each(T, int, int), void f<T>())": "each(...) lists 'int' twice",
    f"INSTANCES(i, {FROM}, each(T, int), void f<int>())": "nothing uses the axis 'T'",
    f"INSTANCES(i, {FROM}, each(T, A), where(T != B), void f<T>())": "'B' is no axis",
    f"INSTANCES(i, {FROM}, each(T, int))": "needs a declaration",
    "INSTANCES(i, each(T, int), void f<T>())": "'i' needs from(...)",
    f"INSTANCES(good, {FROM}, void f<int>())": "'good' is already a MAP",
    f"INSTANCES(i, {FROM}, {FLAGS}, void f())": "32768 combinations before any where(...), and the",
    'INCLUDE("list.def", globl)': "global",
    'INCLUDE("missing.h")': "cannot find 'missing.h'",
    "INCLUDE(missing.h)": "expected a file's name in quotes",
    "/// The next entry would vanish. \\": "ends in a backslash",
}


def errors_of(folder, text, *options):
    (folder / "list.def").write_text(text)
    result = opgen(*options, "list.def", cwd=folder, check=False)
    assert result.returncode == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize(("line", "cause"), MISTAKES.items(), ids=list(MISTAKES.values()))
def test_a_mistake_is_one_error_at_its_line(tmp_path, line, cause):
    text = f"{GOOD}\n\n{line}\n{GOOD.replace('good', 'next')}\n"
    message, source = errors_of(tmp_path, text).splitlines()
    assert message.startswith("list.def:3: error: ") and cause in message
    assert source == f"    3 | {line}"


def test_one_run_reports_every_entry(tmp_path):
    errors = errors_of(tmp_path, "\n".join([GOOD, *list(MISTAKES)[:-1]]))
    lines = {int(line) for line in re.findall(r"^list\.def:(\d+): error", errors, re.M)}
    assert lines == set(range(2, len(MISTAKES) + 1))


def test_an_error_names_the_included_file_and_the_line_within_an_entry(tmp_path):
    (tmp_path / "inner.def").write_text("/* one\n   two */\nMAP(a, f32,\n  (out U y),\n  y = 1)\n")
    assert errors_of(tmp_path, '#include "inner.def"').startswith("inner.def:4: error")


def test_a_default_definition_cannot_erase_entries(tmp_path):
    habit = "#ifndef MAP\n#define MAP(...)\n#endif\n{}\n#undef MAP\n"
    (tmp_path / "a.def").write_text(habit.format(GOOD))
    (tmp_path / "b.def").write_text(habit.format(GOOD.replace("good", "lost")))
    errors = errors_of(tmp_path, '#include "a.def"\n#include "b.def"\n')
    assert errors.startswith("b.def:2: error: this definition would erase the MAP entries")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "cp1252", "shift_jis"])
@pytest.mark.parametrize("opened", ["saved.def", "outer.def"])
def test_another_encoding_is_named(tmp_path, encoding, opened):
    (tmp_path / "saved.def").write_text(f"/// In °C.\n{GOOD}\n", encoding=encoding)
    (tmp_path / "outer.def").write_text('#include "saved.def"')
    errors = opgen(opened, cwd=tmp_path, check=False).stderr
    assert re.match(r"[^\n]*saved\.def.* as UTF-8\n", errors), errors


@pytest.mark.parametrize("character", "\u00a0\u200b\ufeff\u2212\u00d7\u201c\u3000\uff0c")
def test_a_character_that_only_looks_like_code_is_named(tmp_path, character):
    errors = errors_of(tmp_path, GOOD.replace("y = x", f"y = 2{character}x"))
    assert errors.startswith(f"list.def:1: error: this line holds U+{ord(character):04X}")


KERNEL = 'KERNEL(k, (f16, f32), (float *p, float f(float)), from("cfg.h"))'
CONFIGURATION = "#ifndef ORDER\n#define ORDER 1\n#endif\n#if WIDE\n#endif\n#define SET(v) y = v\n"

# Lists that C++ would take, and that would not do what was meant.
SLIPS = {
    "MAP(a, f32, (in T x, out T y), T y = 2 * x)": "'y' is never set: a variable of that name",
    "MAP(a, f32, (in T x, out T y), 2 * x)": "'y' is never set",
    "MAP(a, f32, (in T x, inout T y), T z = x, y = z)": "'y' is never set",
    f"REDUCE({FOLD}, combine(add), store(sqrt(acc)))": "'y' is never set",
    "#define ORDER 5": r"only the list sees this definition of 'ORDER', and not \S*cfg.h:2",
    "#define WIDE 1": r"'WIDE', and not \S*cfg.h:4, which tests it",
    "#if ORDER > 0\n#endif": r"conditions do not see 'ORDER', which is defined at \S*cfg.h:2",
    "#ifdef __CUDA_ARCH__\n#endif": "a list never sees __CUDA_ARCH__",
    "#if CUDART_VERSION >= 11080\n#endif": "a list never sees CUDART_VERSION",
}


def messages_of(folder, line):
    (folder / "cfg.h").write_text(CONFIGURATION)
    (folder / "list.def").write_text(f'{GOOD.replace("f32", "FLOATS")}\n{line}\nINCLUDE("cfg.h")\n')
    return opgen("--check", "list.def", cwd=folder, check=False).stderr


@pytest.mark.parametrize(("line", "cause"), SLIPS.items())
def test_a_slip_is_one_error_at_its_line(tmp_path, line, cause):
    message, _ = messages_of(tmp_path, line).splitlines()
    assert re.match(f"list.def:2: error: .*{cause}", message), message


def test_a_type_that_no_functor_fits_brings_a_warning(tmp_path):
    assert re.match(
        "list.def:2: warning: 'k' gets no operator for f16", messages_of(tmp_path, KERNEL)
    )


@pytest.mark.parametrize(
    "line",
    [
        "MAP(a, f32, (in T x, out T y), SET(x))",
        "MAP(a, f32, (in T x, out T y), { T y = x; } y = x)",
        "MAP(a, f32, (in T x, out T y), T &same = y; same = x)",
        "MAP(a, f32, (in T x, out T y, out T z), if (x > 0) y = x, z = x)",
        "#define ORDER 1",
        '#include "cfg.h"\n#if ORDER\n#endif',
    ],
)
def test_a_sound_line_brings_no_message(tmp_path, line):
    assert messages_of(tmp_path, line) == ""


TWO_FILES = 'INSTANCES(i, from("own.h"), each(T, int, float), void f<T>())'


@pytest.mark.parametrize(
    ("header", "line", "cause"),
    [
        ("__constant__ float g;", TWO_FILES, "'g', at own.h:1, would exist once in each of 2"),
        ("namespace a { __device__ int n = 0; }", TWO_FILES, "'n', at own.h:1, would exist"),
        ("__constant__ const float g = 1; __device__ int f(int);", TWO_FILES, None),
        ("__constant__ float g;", TWO_FILES.replace(", float", ""), None),
        ("inline int counter;", 'INCLUDE("own.h")', "'counter', at own.h:1, is another variable"),
        ("inline int counter;", 'INCLUDE("own.h", global)', None),
        ("inline constexpr int limit = 3; int f(int);", 'INCLUDE("own.h")', None),
    ],
)
def test_a_variable_that_would_exist_twice_is_an_error(tmp_path, header, line, cause):
    (tmp_path / "own.h").write_text(header)
    said = messages_of(tmp_path, line).replace(f"{tmp_path}/", "")
    assert said.startswith("list.def:2: error: ") and cause in said if cause else said == ""


@pytest.mark.parametrize(
    "path",
    [
        "ops.def",
        "examples/examples.def",
        "examples/mixed.def",
        "src/lists/transformer.def",
        "examples/instances/instances.def",
        "tests/lists/probe.def",
    ],
)
def test_the_projects_own_lists_bring_no_warning(path):
    assert opgen("--check", ROOT / path).stderr == ""


def test_an_error_leaves_earlier_output_untouched(tmp_path):
    def snapshot():
        return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in (tmp_path / "out").iterdir()}

    (tmp_path / "list.def").write_text(GOOD)
    opgen("-o", "out", "list.def", cwd=tmp_path)
    before = snapshot()
    errors_of(tmp_path, GOOD.replace("= x", "= 2") + "\nMAP(", "-o", "out")
    assert snapshot() == before


@pytest.mark.toolchain
@pytest.mark.parametrize(("compiler", "file"), [("c++", "ops_a.cpp"), ("nvcc", "ops_a.cu")])
def test_the_compiler_blames_the_list(tmp_path, compiler, file):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    (tmp_path / "list.def").write_text(
        f"{GOOD}\nMAP(a, f32, (in T x, out T y),\n    y = x;\n\n    // why\n    y += undeclared)"
    )
    opgen("list.def", cwd=tmp_path)
    result = run(compiler, "-std=c++17", "-I", INCLUDE, "-c", file, cwd=tmp_path, check=False)
    assert re.search(r"^list\.def[:(]6\b.*error.*undeclared", result.stderr, re.M), result.stderr
