"""What users wrote or stored with the last release keeps working."""

import pickle
import shutil

import numpy as np
import pytest
from support.package import opgen
from support.paths import BUILD, GENERATED, INCLUDE, ROOT, run

pytestmark = pytest.mark.toolchain

RELEASE = "0c2634d"
ONE = np.ones(1, np.float32)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Its sources, from git's history."""
    folder = tmp_path_factory.mktemp("released")
    archive = ["git", "archive", f"--output={folder}/all.tar", RELEASE]
    if not shutil.which("git") or run(*archive, cwd=ROOT, check=False).returncode != 0:
        pytest.skip(f"git's history lacks {RELEASE}")
    shutil.unpack_archive(folder / "all.tar", folder)
    return folder


def has_changed(path, released):
    """The other tests cover a file that has not."""
    today = ROOT / path.relative_to(released)
    return not today.exists() or today.read_bytes() != path.read_bytes()


def test_its_lists_compile(released, tmp_path):
    lists = [path for path in released.rglob("*.def") if not {"gen", "include"} & {*path.parts}]
    assert len(lists) > 20
    for source in filter(lambda path: has_changed(path, released), lists):
        folder, folders = tmp_path / source.stem, ["-I", released, "-I", source.parent]
        run(
            GENERATED / "opgen",
            "--no-cuda",
            "-I",
            released / "src/lists",
            *folders,
            "-o",
            folder,
            source,
        )
        whole = "".join(f'#include "{path.name}"\n' for path in folder.glob("*.cpp"))
        (folder / "whole.cc").write_text(whole)
        run("c++", "-std=c++17", "-fsyntax-only", "-I", INCLUDE, *folders, "whole.cc", cwd=folder)


@pytest.mark.parametrize("name", ["demo.c", "distances.cpp", "every_pair.cpp", "named_body.cpp"])
def test_its_examples_pass(released, tmp_path, name):
    compiler = ["cc"] if name.endswith(".c") else ["c++", "-std=c++17"]
    flags = ["-I", INCLUDE, "-I", GENERATED, "-I", released, "-L", BUILD, f"-Wl,-rpath,{BUILD}"]
    libraries = ["-lops", "-lmy", "-ltrain", "-lopgen", "-lm"]
    run(*compiler, released / "examples" / name, *flags, *libraries, cwd=tmp_path)
    result = run(tmp_path / "a.out", check=False)
    assert result.returncode in (0, 77) and result.stdout and "WRONG" not in result.stdout


def test_the_shipped_list_keeps_its_functions(released, tmp_path):
    run(GENERATED / "opgen", "-o", tmp_path, released / "ops.def")
    then, now = ((own / "ops.h").read_text().splitlines() for own in (tmp_path, GENERATED))
    gone = [line.split()[2] for line in then if line.startswith("OPGEN_API") and line not in now]
    assert gone == ["ops_adamw_f16(opgen_queue", "ops_adamw_bf16(opgen_queue"]  # see the changelog


# The start of its libraries' tables, and a function that they call.
STALE = {
    "table": "void *ops_library(void) { static unsigned long table[4] = {32}; return table; }",
    "symbol": "void opgen_queue_launch_sized(void), (*use)(void) = opgen_queue_launch_sized;",
}


@pytest.mark.parametrize("stale", [*STALE.values(), None], ids=[*STALE, "missing"])
def test_its_pickle_opens_whole_and_runs_once_its_library_is_rebuilt(tmp_path, stale):
    """The release pickled a model with weights, `ops`, and its relu and gelu."""
    if stale:
        (tmp_path / "stale.c").write_text(stale)
        run("cc", "-shared", "-fPIC", "stale.c", "-o", "libops.so", cwd=tmp_path)
    saved = (ROOT / "tests/stored/model-1.pickle").read_bytes().replace(b"FOLDER", bytes(tmp_path))
    model = pickle.loads(saved)
    assert model.weights == [1.5, -2] == pickle.loads(pickle.dumps(model)).weights
    with pytest.raises(RuntimeError, match="rebuild"):
        model.activation(ONE)
    (tmp_path / "libops.so").unlink(missing_ok=True)
    shutil.copy(BUILD / "libops.so", tmp_path)
    assert (model.activation(-ONE), model.ops.neg(ONE)) == (0, -1)


def test_words_that_a_list_has_taken_stay_its_own(tmp_path):
    ops = opgen.build(ROOT / "tests/lists/taken_words.def", cache=tmp_path, cuda=False)
    assert ops.arguments(ONE, ONE, 1, 1, 1, 1) == 6
    assert {name: ops[name](ONE).item() for name in ops if name != "arguments"} == {
        "twice_backward": 2,
        "thrice": 3,
        "chosen": 4,
        "helpers": 17,
        "calls_each": 2,
        "each": 5,
        "where": 6,
        "softmax": 7,
        "instances": 8,
        "fields": 9,
        "newer_words": 10,
    }
