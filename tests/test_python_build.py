"""opgen.build, and the package as pip installs it."""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.package import environment, opgen
from support.paths import run
from support.project import copy_checkout

pytestmark = pytest.mark.toolchain

FIRST = "MAP(first, f32, (in T x, out T y), y = helper(x) * SCALE)\n"
ADDED = "MAP(added, f32, (in T x, out T y), y = 3 * x)\n"
ONE = np.ones(1, np.float32)
USE = "import numpy, opgen; print(opgen.build('ops.def', cuda=False).added(numpy.ones(1, 'f')))"


def test_only_what_changed_is_compiled(tmp_path, capsys):
    folder = tmp_path / "my é $list"
    (folder / "more").mkdir(parents=True)
    header, source = folder / "more/helper.h", folder / "ops.def"
    header.write_text("OPGEN_FN float helper(float x) { return x + 1; }")

    def build(text):
        source.write_text('INCLUDE("helper.h")\n' + text)
        options = {"defines": {"SCALE": 10}, "include_dirs": [header.parent], "cuda": False}
        library = opgen.build(source, cache=folder / "cache", **options)
        return library, sorted(re.findall(r"the CPU \[\d/\d\] (ops\S+)", capsys.readouterr().err))

    original, compiled = build(FIRST)
    assert (original.first(ONE), compiled) == (20, ["ops.c", "ops_first.cpp"])
    assert build(FIRST)[1] == []
    library, compiled = build(ADDED + FIRST)
    assert (library.added(ONE), compiled) == (3, ["ops.c", "ops_added.cpp"])
    header.write_text("OPGEN_FN float helper(float x) { return x + 2; }")
    assert (build(FIRST)[0].first(ONE), original.first(ONE)) == (30, 20)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("MAP(a, f23, (out T y), y = 1)", r"ops\.def:2: error: unknown type 'f23'"),
        ("MAP(a, f32, (out T y), y = oops)", r"ops\.def:2:\d+: error: .oops. was not declared"),
    ],
)
def test_an_error_is_at_its_line_and_the_cache_recovers(tmp_path, line, message):
    source = tmp_path / "ops.def"
    source.write_text(ADDED + line)
    with pytest.raises(opgen.BuildError, match=f"^[^\n]*{message}"):
        opgen.build(source, cache=tmp_path, cuda=False)
    source.write_text(ADDED)
    assert opgen.build(source, cache=tmp_path, cuda=False).added(ONE) == 3


def test_several_processes_compile_once_between_them(tmp_path):
    def use(_):
        return run(sys.executable, "-c", USE, cwd=tmp_path, env=environment(tmp_path))

    (tmp_path / "ops.def").write_text(ADDED)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(use, range(4)))
    assert [result.stdout for result in results] == ["[3.]\n"] * 4
    assert sum(result.stderr.count("ops_added.cpp") for result in results) == 1


def test_a_build_that_is_killed_is_not_trusted(tmp_path):
    (tmp_path / "ops.def").write_text(ADDED)
    compiler = tmp_path / "compiler"
    compiler.write_text('#!/bin/sh\nfor last; do :; done\necho half > "$last"\nkill -9 0\n')
    compiler.chmod(0o755)
    settings = environment(tmp_path) | {"CXX": str(compiler)}
    with pytest.raises(AssertionError, match="BuildError"):
        run(sys.executable, "-c", USE, cwd=tmp_path, env=settings)
    compiler.write_text('#!/bin/sh\nexec c++ "$@"\n')
    assert run(sys.executable, "-c", USE, cwd=tmp_path, env=settings).stdout == "[3.]\n"


def test_without_a_toolkit_it_builds_for_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setattr(opgen._toolchain, "find_nvcc", lambda: None)
    (tmp_path / "ops.def").write_text(ADDED)
    assert opgen.build(tmp_path / "ops.def", cache=tmp_path).added(ONE) == 3
    with pytest.raises(opgen.BuildError, match="GPU kernels need nvcc"):
        opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=True)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_with_a_toolkit_it_builds_gpu_kernels_too(tmp_path, capsys):
    (tmp_path / "ops.def").write_text(ADDED)
    library = opgen.build(tmp_path / "ops.def", prefix="mine", cache=tmp_path, gpu_arch=[90])
    assert re.search(r"sm_90 \[\d/4\] mine_added\.cu", capsys.readouterr().err)
    assert library.added(ONE) == 3
    exported = run("nm", "--dynamic", "--defined-only", library.__file__).stdout
    assert all(line.split()[-1].startswith("mine_") for line in exported.splitlines())


def test_pip_installs_it_from_a_git_url(tmp_path):
    query = [sys.executable, "-m", "pip", "index", "versions", "--retries=0", "meson-python"]
    if not shutil.which("git") or run(*query, check=False).returncode != 0:
        pytest.skip("it needs git and a package index")
    repository, venv = copy_checkout(tmp_path / "repository"), tmp_path / "venv"
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message=test"]):
        run("git", *command, cwd=repository)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--no-compile", f"git+{repository.as_uri()}", "numpy")
    shutil.rmtree(repository)

    (tmp_path / "ops.def").write_text(ADDED)
    assert run(venv / "bin/opgen", "--list", "ops.def", cwd=tmp_path).stdout == "added\n"
    settings = {"OPGEN_CACHE": str(tmp_path), "PYTHONPATH": ""}
    assert run(venv / "bin/python", "-c", USE, cwd=tmp_path, env=settings).stdout == "[3.]\n"
    assert list(venv.glob("lib/*/site-packages/opgen/py.typed"))
