"""INSTANCES and EXPAND: their files, their text, their tables, and subsets of them."""

import ctypes
import shutil

import pytest
from support.instances import GXX, compile_units, defined, generate, output_of, units, write
from support.paths import ROOT, opgen, run

HEADER = """
    #pragma once
    enum class Dtype { f32, i32, alias = 0 };
    template <class A, class B> struct Pair {};
    template <class T, int N> int size(const T *);
"""
DEFINITION = (
    '#include "lib.h"\ntemplate <class T, int N> int size(const T *) { return N * int(sizeof(T)); }'
)
FILES = {"lib_h": HEADER, "lib_cuh": DEFINITION, "lib_cu": DEFINITION}
OWN, SIZE = 'from("lib.cuh"), declared("lib.h")', "int size<T, N>(const T *)"


def sizes(*clauses, values="1 ... 3", own=OWN):
    parts = [own, "each(T, char, float)", f"each(int N, {values})", *clauses, SIZE]
    return f"INSTANCES(size, {', '.join(parts)})"


def program(body):
    return f"#include <ops_size.hpp>\n#include <cstdio>\n#include <string>\nint main() {{ {body} }}"


# ---- Files


def test_the_axes_that_name_a_file_split_it_and_the_others_share_it(tmp_path):
    generate(tmp_path, sizes('file("size-", N)'), **FILES)
    assert units(tmp_path) == ["size-1.cu", "size-2.cu", "size-3.cu"]
    compile_units(tmp_path)
    wanted = {"int size<char, 2>(char const*)", "int size<float, 2>(float const*)"}
    assert defined(tmp_path / "size-2.o") == wanted


def test_only_files_that_this_list_wrote_are_removed(tmp_path):
    generate(tmp_path, sizes('file("size-", N)'), **FILES)
    write(tmp_path, other_def=sizes('file("other")').replace("(size,", "(other,"))
    opgen("--standalone", "-o", "gen", "other.def", cwd=tmp_path)
    shutil.copy(tmp_path / "gen/size-3.cu", tmp_path / "gen/copy.cu")
    write(tmp_path / "gen", own_cu="// the user's")
    kept = (tmp_path / "gen/size-1.cu").stat().st_mtime_ns
    generate(tmp_path, "\n" + sizes('file("size-", N)', values="1"))
    generate(tmp_path, "\n\n" + sizes('file("size-", N)', values="1"))
    assert units(tmp_path) == ["copy.cu", "other.cu", "own.cu", "size-1.cu"]
    assert (tmp_path / "gen/size-1.cu").stat().st_mtime_ns == kept


def test_an_operators_files_go_with_it(tmp_path):
    for name in ("first", "second"):
        write(tmp_path, ops_def=f"MAP({name}, f32, (out T y), y = 1)")
        opgen("ops.def", cwd=tmp_path)
    assert {path.stem for path in tmp_path.glob("ops_*")} == {"ops_second"}


@pytest.mark.parametrize("name", ["lib.cu", "ops_size.def"])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, name):
    write(tmp_path, ops_def=sizes('file("lib")' if name == "lib.cu" else 'file("x")'), **FILES)
    (tmp_path / name).write_text("// mine")
    assert f"{name} would be overwritten" in opgen("ops.def", cwd=tmp_path, check=False).stderr
    assert (tmp_path / name).read_text() == "// mine"


@pytest.mark.parametrize("mode", ["--standalone", "-DX"])
def test_a_unit_may_have_the_name_of_its_source(tmp_path, mode):
    write(tmp_path, ops_def=sizes('file("lib")', own='from("lib.cu")'), **FILES)
    opgen(mode, "-o", "gen", "ops.def", cwd=tmp_path)
    assert len(defined(tmp_path / compile_units(tmp_path)[0])) == 6


def test_an_instance_does_not_compile_another_that_it_calls(tmp_path):
    outer = """#include <lib.cuh>
        template <int N> int outer() { return size<char, N>(nullptr); }"""
    text = sizes('file("size")')
    text += 'INSTANCES(outer, from("outer.cuh"), each(int N, 2), file("outer"), int outer<N>())'
    text += 'INSTANCES(apart, from("apart.cuh"), file("apart"), void apart<0>())'
    generate(tmp_path, text, outer_cuh=outer, apart_cuh="template <int> void apart() {}", **FILES)
    run(*GXX, "-I.", "-c", "-xc++", "gen/outer.cu", cwd=tmp_path)
    assert defined(tmp_path / "outer.o") == {"int outer<2>()"}
    assert "extern" not in (tmp_path / "gen/apart.cu").read_text()  # so a new size leaves it alone


def test_the_manifest_has_each_files_options(tmp_path):
    clauses = 'file("size")', "arch(61, 80, 90a)", 'flags("-Xptxas -v", "-use_fast_math")'
    said = generate(tmp_path, sizes(*clauses), "--manifest", "--gpu-arch=50", **FILES).stdout
    options = [line.split()[2] for line in said.splitlines() if "file-option size.cu" in line]
    ends = ["sm_61", "sm_80", "sm_90a", "compute_80", "-Xptxas", "-v", "-use_fast_math"]
    assert [option.split("=")[-1] for option in options] == ends
    assert "file-architectures size.cu\n" in said


# ---- Checked in


def test_standalone_files_hold_no_path_and_build_elsewhere(tmp_path):
    (first := tmp_path / "first").mkdir()
    write(
        first, ops_def=sizes(), use_cpp=program('printf("%d", size<float, 2>(nullptr));'), **FILES
    )
    opgen("--standalone", "-o", first / "not/../gen", f"-I{first}", first / "ops.def")
    assert not any(str(tmp_path) in path.read_text() for path in first.glob("gen/*"))
    assert output_of(first.rename(tmp_path / "moved"), "use.cpp") == "8"


@pytest.mark.parametrize("change", ["value", "fewer", "edit", "loss"])
def test_verify_names_what_is_stale_and_writes_nothing(tmp_path, change):
    generate(tmp_path, "\n" + sizes('file("size-", N)'), **FILES)
    generate(tmp_path, "\n// A comment.\n" + sizes('file("size-", N)'), "--verify")
    unit = tmp_path / "gen/size-3.cu"
    if change == "edit":
        unit.write_text(unit.read_text().replace("char", "long"))
    elif change == "loss":
        unit.unlink()
    values = {"value": "1 ... 4", "fewer": "1, 2"}.get(change, "1 ... 3")
    before = {path: path.read_text() for path in tmp_path.glob("gen/*")}
    result = generate(
        tmp_path, "\n" + sizes('file("size-", N)', values=values), "--verify", check=False
    )
    assert result.returncode == 1 and f"size-{3 + (change == 'value')}.cu is stale" in result.stderr
    assert before == {path: path.read_text() for path in tmp_path.glob("gen/*")}


def test_the_checked_in_example_is_current():
    opgen(
        "--standalone",
        "--verify",
        "-o",
        "generated",
        "entries.def",
        cwd=ROOT / "examples/checked_in",
    )


# ---- Text


def test_expand_puts_values_in_as_a_macro_would(tmp_path):
    header = """#include "lib.h"
        #define ENTRY(name, T, text, n) const char *name() { return (void)T(), text; } \\
            int name##_n = n;
    """
    text = """EXPAND(e, from("own.h"), each((Tag, T), (a, int), (b, Pair<int, char>)),
        each(N, 1 + 1), each(int M, -1), file("e"), ENTRY(run_##Tag##_
        ##N, T, #T, N*N-M))"""
    use = """#include <cstdio>
        const char *run_a_2(), *run_b_2(); extern int run_b_2_n;
        int main() { printf("%s; %s; %d", run_a_2(), run_b_2(), run_b_2_n); }"""
    generate(tmp_path, text, own_h=header, use_cpp=use, **FILES)
    assert output_of(tmp_path, "use.cpp") == "int; Pair<int, char>; 5"


def test_one_text_is_written_again_under_other_flags(tmp_path):
    text = 'EXPAND(e, each(V, {0}), file(V), flags("-DNAME={0}"), int NAME;)'
    generate(tmp_path, text.format("a") + text.format("b"))
    assert units(tmp_path) == ["a.cu", "b.cu"]


def test_instances_paste_too(tmp_path):
    header = "template <class T> void run_64(T) {}\nstruct FuncSum {};"
    text = """INSTANCES(i, from("own.h"), each(int D, 64), each(Op, Sum), each(F, Func##Op),
        void run_##D<F>(F))"""
    generate(tmp_path, text, own_h=header)
    assert defined(tmp_path / compile_units(tmp_path)[0]) == {"void run_64<FuncSum>(FuncSum)"}


def test_the_x_macro_has_the_kept_combinations_in_the_lists_order(tmp_path):
    text = f"""INSTANCES(size, {OWN}, each(T, short, Pair<int, int>), each(int N, 9, 1...2),
        where(N != 1), {SIZE})"""
    use = """#include "lib.h"\n#include <cstdio>\nint main() {
        #define X(T, N) printf("%d ", size<T, N>(nullptr));\n#include "ops_size.def"\n}"""
    generate(tmp_path, text, use_cpp=use, **FILES)
    assert output_of(tmp_path, "use.cpp") == "18 4 9 2 "


@pytest.mark.parametrize(
    ("axes", "rows"),
    [
        ("each(int N, -2 ... 0, 7)", "-2 -1 0 7"),
        ("each(N, 2 * 2 ...5)", "4 5"),
        ("each((A, int N), (a, 1 ... 2), (b, 1))", "a,1 a,2 b,1"),
        ("each((N, label), (1 ... 2, a), (3, b)), where(label == a)", "1,a 2,a"),
    ],
)
def test_ranges(tmp_path, axes, rows):
    generate(tmp_path, f"EXPAND(e, {axes}, A N)")
    lines = (tmp_path / "gen/ops_e.def").read_text().splitlines()[2:]
    assert [line[2:-1].replace(" ", "") for line in lines] == rows.split()


def test_an_operator_has_ranges_too(tmp_path):
    for values in ("2 ... 4", "2, 3, 4"):
        write(tmp_path, ops_def=f"MAP(p, f32, (out T y), each(int P, {values}), y = P)")
        opgen("-o", values, "ops.def", cwd=tmp_path)
    assert len({path.read_text() for path in tmp_path.glob("*/ops_p.cu")}) == 1


# ---- Tables


def test_visit_goes_from_an_enumerator_to_its_type(tmp_path):
    text = f"""INSTANCES(size, {OWN}, each((Dtype d, T), (Dtype::f32, float), (Dtype::i32, char)),
        each(int N, -1 ... 3), where(N != 2), key(d), file("size"), {SIZE})"""
    body = """
        for (int d = 0; d < 3; d++)
            for (long n : {-1L, 2L, 3L, (1L << 32) + 3})
                if (!ops::size::visit(Dtype(d), n, [](auto run) { printf("%d ", run(nullptr)); }))
                    printf("- ");
        printf("%d %d", ops::size::find<char>(Dtype::i32, 3)(""),
            !ops::size::find<char>(Dtype::f32, 3));
    """
    generate(tmp_path, text, use_cpp=program(body), **FILES)
    assert output_of(tmp_path, "use.cpp") == "-4 - 12 - -1 - 3 - - - - - 3 1"


def test_find_takes_a_key_in_place_of_a_type_and_two_keys_may_share_an_instance(tmp_path):
    header = "#pragma once\ntemplate <class T> int size() { return sizeof(T); }"
    text = """INSTANCES(size, from("own.h"), declared("own.h"), key(k), file("size"),
        each((int k, T), (7, short), (3, double), (5, short)), int size<T>())"""
    body = 'for (int k : {3, 5, 7}) printf("%d ", ops::size::find(k)());'
    generate(tmp_path, text, own_h=header, use_cpp=program(body))
    assert output_of(tmp_path, "use.cpp") == "8 2 2 "


def test_with_no_key_visit_takes_a_type_by_its_name(tmp_path):
    body = """const auto show = [](auto run) { printf("%d", run(nullptr)); };
        return !ops::size::visit(std::string("float"), 3, show) ||
               ops::size::visit("int", 3, show);"""
    generate(tmp_path, sizes('file("size")'), use_cpp=program(body), **FILES)
    assert output_of(tmp_path, "use.cpp") == "12"


def test_each_of_thousands_is_found(tmp_path):
    header = "#pragma once\ntemplate <int A, long B> long size() { return A * 1000 + B; }"
    text = """INSTANCES(size, from("own.h"), declared("own.h"), each(int A, -20 ... 29),
        each(long B, 0 ... 59), where((A + B) % 3), file("size"), long size<A, B>())"""
    body = """int right = 0;
        for (int a = -21; a <= 30; a++)
            for (int b = 0; b < 60; b++) {
                const auto run = ops::size::find(a, b);
                right += (a + b) % 3 && a > -21 && a < 30 ? run && run() == a * 1000 + b : !run;
            }
        printf("%d", right);"""
    generate(tmp_path, text, own_h=header, use_cpp=program(body))
    assert output_of(tmp_path, "use.cpp") == str(52 * 60)


def test_two_libraries_keep_their_own_tables(tmp_path):
    """As two extensions of one Python do, with the same prefix and name."""
    counts = []
    for values in ("1", "1 ... 3"):
        use = """#include <ops_size.hpp>
            extern "C" int has(int n) { return ops::size::find<char>(n) != nullptr; }"""
        generate(tmp_path, sizes('file("size")', values=values), use_cpp=use, **FILES)
        library = tmp_path / f"{len(counts)}.so"
        run(
            *GXX, "-shared", "-fPIC", "use.cpp", "-xc++", "gen/size.cu", "-o", library, cwd=tmp_path
        )
        counts.append(sum(map(ctypes.CDLL(library).has, range(5))))
    assert counts == [1, 3]


# ---- Subsets


def test_only_keeps_a_subset(tmp_path):
    subsets = "--only", "size: T == float", "--only=size:N>1"
    generate(tmp_path, sizes('file(T, "-", N)'), *subsets, **FILES)
    assert units(tmp_path) == ["float-2.cu", "float-3.cu"]


@pytest.mark.parametrize(("clauses", "options"), [(["where(N > 3)"], []), ([], ["--only=size: 0"])])
def test_nothing_may_be_left_and_a_source_is_still_compiled(tmp_path, clauses, options):
    files = FILES | {"lib_cu": DEFINITION + "int other() { return 7; }"}
    body = """extern int other(); printf("%d %zu %d %d", other(),
        std::size(ops::size::combinations),
        !ops::size::find<char>(1), ops::size::visit("char", 1, [](auto) {}));"""
    text = sizes(*clauses, own='from("lib.cu"), declared("lib.h")')
    generate(tmp_path, text, *options, use_cpp=program(body), **files)
    assert output_of(tmp_path, "use.cpp") == "7 0 1 0"


def test_only_narrows_an_operator_across_its_entries(tmp_path):
    opgen(
        "--only",
        "var: T == f32",
        "--only",
        "cumsum: T == i8 && U == i64",
        ROOT / "ops.def",
        cwd=tmp_path,
    )
    lines = (tmp_path / "ops.h").read_text().splitlines()
    names = [line.split()[2].split("(")[0] for line in lines if line.startswith("OPGEN_API")]
    assert [name for name in names if "_var_" in name or "_cumsum_" in name] == [
        "ops_var_f32",
        "ops_cumsum_i8_i64",
    ]


@pytest.mark.parametrize(
    ("subset", "said"),
    [
        ("sise: N > 1", "no entry 'sise'; did you mean 'size'"),
        ("size", "expected 'NAME: condition'"),
        ("size: M > 1", "'M' is no axis"),
        ("size: (N", "unexpected"),
        ("one: T != f32", "leaves the operator 'one' no combination"),
    ],
)
def test_a_wrong_subset_is_named(tmp_path, subset, said):
    write(tmp_path, ops_def=sizes() + "MAP(one, f32, (out T y), y = 1)", **FILES)
    result = opgen("--check", "--only", subset, "ops.def", cwd=tmp_path, check=False)
    assert (
        result.returncode == 1 and result.stderr.startswith("--only:1: ") and said in result.stderr
    )


# ---- Mistakes

CALLED = 'INSTANCES(c, from("lib.cu"), as_called(size)'
MISTAKES = {
    sizes("file(M)"): "in file(...), 'M' is no axis",
    sizes('file("../x")'): "'../x.cu' cannot name a file",
    sizes('file("a b")'): "cannot name a file",
    sizes("file(N)", own='from("lib.cu")'): "lib.cu is compiled once",
    sizes("arch(sm_90)"): "expected an architecture such as 80 or 90a, and found 'sm_90'",
    sizes("flags(-O3)"): "expected nvcc's options in quotes",
    sizes('flags("-DA=$B")'): "an option cannot hold",
    sizes("key(t)"): "in key(...), 't' is no axis; did you mean 'T'",
    sizes("key(T)", own='from("lib.cuh")'): "need declared(...)",
    sizes('flie("x")'): "an INSTANCES has no 'flie' clause",
    sizes(values="3 ... 1"): "a range goes up",
    sizes(values="1 ... K"): "a range goes up",
    sizes(values="0 ... 1L << 62"): "a range has at most 20000 values",
    sizes(values="1 ... 3, 2"): "lists '2' twice",
    sizes('file("x")') + sizes('file("x")', "arch(80)", values="4"): "another arch(...) or flags",
    f"INSTANCES(i, {OWN}, each((int k, T), (1, int), (1, char)), key(k), void f<T>())": (
        "key(...) cannot tell (1, char) from (1, int)"
    ),
    f"INSTANCES(i, {OWN}, each(N, 1, 2), void f<N>())": "1 is no type; write each(int N, ...)",
    f"INSTANCES(i, {OWN}, each(T, int), DECLARE(T))": "write EXPAND in place of INSTANCES",
    f"INSTANCES(i, {OWN}, each(T, int), DECLARE(T);)": "write EXPAND in place of INSTANCES",
    f"INSTANCES(i, {OWN}, each(T, unsigned int), void f_##T<T>())": "gives 'f_unsigned int'",
    "EXPAND(e, each(int N, -1), int x_##N;)": "'##' gives 'x_-1'",
    "EXPAND(e, each(N, a), N ##)": "'##' stands between two words",
    f"INSTANCES(i, {OWN}, each(T, int), void f##(T))": "'##' gives 'f('",
    "EXPAND(e, each(N, a))": "'e' needs a text",
    'EXPAND(e, declared("lib.h"), int x;)': "an EXPAND has no 'declared' clause",
    CALLED + ", each(T, int))": "the callers choose the instances",
    CALLED.replace("size", "size<int>") + ")": "expected a template's name",
    CALLED.replace("size", "sise") + ")": "no file of from(...) mentions 'sise'",
    CALLED + ') INSTANCES(s, from("lib.cu"), struct size<1>)': "both instantiate one class",
    "INSTANCES(c, as_called(size))": "needs from(...)",
    "MAP(one, f32, (out T y), y = 1)": "standalone output is of INSTANCES and EXPAND alone",
}


@pytest.mark.parametrize(("text", "said"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_mistake_is_an_error_at_its_line(tmp_path, text, said):
    result = generate(tmp_path, "\n" + text, check=False, **FILES)
    assert result.returncode == 1 and result.stderr.startswith("ops.def:2: error: ")
    assert said in result.stderr and not (tmp_path / "gen").exists()
