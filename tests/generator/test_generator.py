"""The opgen command: its output, its options, and the ways in which lists are written."""

import os
import shutil

import pytest
from support.paths import INCLUDE, ROOT, opgen, run

GOLDEN = ROOT / "tests" / "golden"
ADD = "MAP(add, f32, (in T x, in T y, out T z), z = x + y)"
NEG = "MAP(neg, f32, (in T x, out T y), y = -x * 1.5)"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def generate(folder, text, *options):
    folder.mkdir(exist_ok=True)
    (folder / "list.def").write_bytes(text.encode())
    opgen("-o", "out", *options, "list.def", cwd=folder)
    return contents(folder / "out")


def names(folder, text, *options):
    (folder / "list.def").write_text(text)
    return opgen("--list", *options, "list.def", cwd=folder).stdout.split()


def test_golden_output(tmp_path):
    """After a change that is meant, run this with UPDATE_GOLDEN=1."""
    opgen("-o", tmp_path, "golden.def", cwd=ROOT / "tests" / "lists")
    if os.environ.get("UPDATE_GOLDEN"):
        shutil.rmtree(GOLDEN)
        shutil.copytree(tmp_path, GOLDEN)
    assert contents(tmp_path) == contents(GOLDEN)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(", ", ",\t"),
        lambda text: text.rstrip(),
        lambda text: text.replace(")\n", "); // größer ≥ 日本\n"),
        lambda text: text.replace(")\n", ") /* MAP(no) */,  \n"),
    ],
    ids=["CRLF", "CR", "BOM", "tabs", "no final newline", "semicolons", "commas"],
)
def test_a_list_means_the_same_however_it_is_saved(tmp_path, respell):
    text = f"/// Adds.\n{ADD}\n\n{NEG}\n"
    assert generate(tmp_path / "é b `'$1", respell(text)) == generate(tmp_path / "plain", text)


@pytest.mark.parametrize(
    ("clean", "other"),
    [
        ("(f32, f64)", "(f32, f64,)"),
        ("T scale)", "T scale,)"),
        ("in T x", "const in T x"),
        ("in T x", "in const T x"),
        ("size_t count", "std::size_t count"),
        ("T f(T, T)", "T f(T a, T b)"),
        ("only(add)", "only(add,)"),
    ],
)
def test_other_spellings_mean_the_same(tmp_path, clean, other):
    text = f"""{ADD}
        MAP(grow, (f32, f64), (in T x, out T y, size_t count, T scale),
            y = x * scale + count)
        KERNEL(each, f32, (T *p, T f(T, T)), from("list.def"), only(add))"""
    assert clean in text
    respelt = text.replace(clean, other)
    own, wanted = generate(tmp_path / "other", respelt), generate(tmp_path / "clean", text)
    del own["ops-program.c"], wanted["ops-program.c"]  # which holds the KERNEL's file
    assert own == wanted


def test_text_that_is_skipped_may_hold_any_character(tmp_path):
    entry = "/// Größer.\nMAP(a, f32, (out T y), T α = 2; y = α)"
    skipped = generate(tmp_path / "skipped", f"#if 0\n“2 × 3”\n#endif\n{entry}")
    assert skipped["ops.c"] == generate(tmp_path / "plain", entry)["ops.c"]


def test_plain_comments_may_be_in_any_encoding(tmp_path):
    (tmp_path / "list.def").write_text(f"// größer\n{ADD} /* é */", encoding="latin-1")
    assert opgen("--list", "list.def", cwd=tmp_path).stdout == "add\n"


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9"])
def test_the_locale_changes_nothing(tmp_path, monkeypatch, locale):
    text = f"/// Größer.\n{NEG}\nMAP(I, f32, (out T y), T α = 0.5; y = α)"
    plain = generate(tmp_path / "plain", text)
    for variable, value in {"LC_ALL": locale, "LANGUAGE": locale[:2], "M4PATH": "/"}.items():
        monkeypatch.setenv(variable, value)
    assert generate(tmp_path / "local", text) == plain


def test_a_build_system_is_told_the_files(tmp_path):
    (tmp_path / "more.def").write_text(NEG)
    (tmp_path / "helper.h").write_text("")
    text = '#include "more.def"\nINCLUDE("helper.h")\n#line 7 "elsewhere"\n'
    for options in ([], ["--no-cuda"]):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        written = generate(tmp_path, text, *options)
        assert ("ops_neg.cu" in written) == (not options)
        listed = opgen("--outputs", *options, "list.def", cwd=tmp_path).stdout.split()
        assert sorted(listed) == sorted(written) and listed[0] == "ops.h"
    inputs = opgen("--inputs", "list.def", cwd=tmp_path).stdout.splitlines()
    assert inputs == ["list.def", "more.def", str(tmp_path / "helper.h")]


def manifest(folder, *arguments):
    lines = [
        line.split(" ", 1)
        for line in opgen("--manifest", *arguments, cwd=folder).stdout.splitlines()
    ]
    return {key: [value for own, value in lines if own == key] for key, _ in lines}


def test_the_manifest_is_all_that_a_build_needs(tmp_path, monkeypatch):
    (tmp_path / "a list.def").write_text(ADD)
    options = ["-DMY_FLAG=a b", "--no-cuda", "a list.def"]
    opgen(*options, cwd=tmp_path)
    monkeypatch.setenv("OPGEN_M4", "false")  # which only writing needs
    said = manifest(tmp_path, *options)
    assert (said["input"], said["flag"]) == (["a list.def"], ["-I.", "-DMY_FLAG=a b"])
    assert {*said["output"], "a list.def"} == set(contents(tmp_path))
    assert "-fwrapv" in said["cpp"] and "output" not in manifest(tmp_path)


def test_the_manifest_has_code_for_each_architecture_and_ptx_for_the_newest(tmp_path):
    said = manifest(tmp_path, "--gpu-arch", "120,80")
    assert [flag.split("=")[-1] for flag in said["gencode"]] == ["sm_120", "sm_80", "compute_120"]
    assert manifest(tmp_path)["architecture"] == ["75"]
    for wrong, cause in {"90,": "not ''", "sm_90": "not 'sm_90'", "61": "not sm_61"}.items():
        assert cause in opgen("--manifest", "--gpu-arch", wrong, check=False).stderr


def test_a_path_may_hold_anything(tmp_path):
    path = tmp_path / 'é "b" `\'$(x)\\' / "list.def"
    path.parent.mkdir()
    path.write_text(ADD)
    opgen("-o", path.parent / "out", path)
    assert path.parent.name in opgen("--inputs", path).stdout
    assert '#line 1 "' in (path.parent / "out" / "ops_add.hpp").read_text()


def test_the_preprocessor_works_as_in_c(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "extra.def").write_text(NEG)
    text = """
#ifndef MAP
#define MAP(...)
#endif
#define UNARY(name) MAP(name, f32, (in T x, out T y), y = name(x))
UNARY(sin)
#if LEVEL > 1
#include "extra.def"
#endif
#undef MAP
"""
    assert names(tmp_path, text) == ["sin"]
    assert names(tmp_path, text, "-DLEVEL=2", "-I", "more") == ["sin", "neg"]
    assert names(tmp_path, "") == []


def test_documentation_belongs_to_the_entry_below_it(tmp_path):
    text = f"/// Stray.\n\n\n{ADD} /// Trailing.\n/// One.\n///\n/// Two.\n{NEG}\n"
    table = generate(tmp_path, text)["ops.c"].decode()
    assert [line.strip() for line in table.splitlines() if ".doc" in line] == [
        '.doc = "",',
        '.doc = "One.\\n\\nTwo.",',
    ]


def test_check_writes_nothing(tmp_path):
    (tmp_path / "list.def").write_text(ADD)
    assert opgen("--check", "list.def", cwd=tmp_path).stdout == ""
    assert list(contents(tmp_path)) == ["list.def"]


def test_the_prefix_starts_every_name(tmp_path):
    files = generate(tmp_path, ADD, "--prefix", "mine")
    assert all(name.startswith("mine") for name in files)
    assert b"mine_add_f32(" in files["mine.h"]


def test_an_entry_that_only_moves_keeps_its_files_times(tmp_path):
    generate(tmp_path, f"\n{NEG}")
    for path in (tmp_path / "out").iterdir():
        os.utime(path, (1, 1))
    files = generate(tmp_path, f"\n{ADD}\n{NEG}")
    assert b'#line 3 "list.def"' in files["ops_neg.hpp"]
    fresh = {path.name for path in (tmp_path / "out").iterdir() if path.stat().st_mtime > 1}
    assert not any("neg" in name for name in fresh)
    assert {"ops.c", "ops.h", "ops_add.cu"} <= fresh


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.def"], 1, "cannot read missing.def: No such file"),
        (["."], 1, "cannot read .: Is a directory"),
        (["-o", "list.def/out", "list.def"], 1, "cannot make the folder"),
        (["/dev/null"], 1, "it is not a regular file"),
        (["--prefix", "a-b", "list.def"], 2, "'a-b' cannot be the prefix"),
        (["--frobnicate", "list.def"], 2, "frobnicate"),
        ([], 2, "expected exactly one list"),
    ],
)
def test_a_bad_command_writes_nothing(tmp_path, arguments, status, message):
    (tmp_path / "list.def").write_text(ADD)
    result = opgen(*arguments, cwd=tmp_path, check=False)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert list(contents(tmp_path)) == ["list.def"]


@pytest.mark.toolchain
def test_awkward_names_compile_in_c_and_cpp(tmp_path):
    entries = "\n".join(
        f"MAP({name}, f32, (lookup T src, in T src_size, T restrict, T unix, out T q), q = 1)\n"
        f"MAP({name}2, f32, (in T x, T {name}2, T half, out T y), y = x)"
        for name in ("table", "library")
    )
    named = "\n".join(
        f"MAP({name}, f32, (in T x, out T y), y = max(x, 0))"
        for name in [
            "class",
            "assert",
            "max",
            "T",
            "f32",
            "ops",
            "std",
            "device",
            "m4_define",
            "NAME",
            "EACH",
        ]
    )
    generate(tmp_path, f"{entries}\n{named}")
    (tmp_path / "use.cpp").write_text(
        "#include <ops.hpp>\nfloat f() { return ops::class_<float>{}(ops::max<float>{}(1)); }"
    )
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I", INCLUDE, "-I", "out"]
    run("cc", *flags, "out/ops.c", cwd=tmp_path)
    run("c++", "-std=c++17", *flags, "use.cpp", "out/ops_table.cpp", cwd=tmp_path)
