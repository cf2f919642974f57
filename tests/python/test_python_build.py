"""opgen.build, and the package as pip installs it."""

import os
import pickle
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.package import environment, opgen
from support.paths import needs_nvcc, run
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


def write_with_an_old_date(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    os.utime(path, (1, 1))


def test_headers_count_by_their_content_and_by_where_they_resolve(tmp_path, capsys):
    source, near, far = tmp_path / "ops.def", tmp_path / "near", tmp_path / "far"
    source.write_text('INCLUDE("outer.h")\nMAP(gain, f32, (in T x, out T y), y = GAIN * x)')
    near.mkdir()

    def gain():
        library = opgen.build(source, cache=tmp_path, cuda=False, include_dirs=[near, far])
        return library.gain(ONE), "ops_gain" in capsys.readouterr().err

    write_with_an_old_date(far / "outer.h", "#include <inner.h>")
    write_with_an_old_date(far / "inner.h", "#define GAIN 2")
    assert gain() == (2, True)
    write_with_an_old_date(far / "inner.h", "#define GAIN 3")
    assert gain() == (3, True)
    write_with_an_old_date(near / "inner.h", "#define GAIN 4")
    assert gain() == (4, True)
    write_with_an_old_date(tmp_path / "outer.h", "#define GAIN 5")
    assert gain() == (5, True)
    (tmp_path / "outer.h").touch()
    assert gain() == (5, False)
    (tmp_path / "outer.h").unlink()
    assert gain() == (4, True)


@needs_nvcc
def test_a_kernels_file_counts_in_each_pass_of_nvcc(tmp_path, capsys):
    entry = 'KERNEL(each, f32, (T *x, T f(T)), from("kernel.cuh"), grid(1), block(1))'
    (tmp_path / "ops.def").write_text(ADDED + entry)

    def compiled(device, host):
        text = f"""
            #ifdef __CUDA_ARCH__
            #define STEP {device}
            #else
            #define STEP {host}
            #endif
            template <class F> __global__ void each(float *x, F f) {{ *x = f(*x) + STEP; }}
        """
        write_with_an_old_date(tmp_path / "kernel.cuh", text)
        opgen.build(tmp_path / "ops.def", cache=tmp_path, gpu_arch=[90])
        return re.findall(r"\] (ops\S+)", capsys.readouterr().err)

    assert len(compiled(1, 1)) == 5
    assert compiled(2, 1) == compiled(2, 2) == ["ops-program.c", "ops_each_added.cu"]
    assert compiled(2, 2) == []


def test_a_header_that_is_edited_during_the_build(tmp_path, monkeypatch):
    header, compiler = tmp_path / "gain.h", tmp_path / "compiler"
    (tmp_path / "ops.def").write_text('INCLUDE("gain.h")' + ADDED.replace("3 *", "GAIN *"))
    edit = f"echo '#define GAIN 2' > '{header}'; touch '{compiler}.done'"
    compiler.write_text(f"""#!/bin/sh
        case "$*" in *ops_added.cpp\\ *) [ -e '{compiler}.done' ] || {{ {edit}; }} ;; esac
        exec c++ "$@"
    """)
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    for wanted in (2, 1):
        header.write_text("#define GAIN 1")
        assert opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=False).added(ONE) == wanted


def test_what_is_built_can_be_loaded_and_sent_to_another_process(tmp_path):
    (tmp_path / "ops.def").write_text(ADDED)
    built = opgen.build(tmp_path / "ops.def", prefix="mine", cache=tmp_path, cuda=False)
    assert opgen.load(built.__file__).added(ONE) == 3
    (tmp_path / "saved").write_bytes(pickle.dumps((built, built.added, ONE)))
    use = "import pickle; m, f, x = pickle.load(open('saved', 'rb')); print(m.added(f(x)))"
    assert (
        run(sys.executable, "-c", use, cwd=tmp_path, env=environment(tmp_path)).stdout == "[9.]\n"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("MAP(a, f32, (out T y), T y = 1)", r"ops\.def:2: error: 'y' is never set"),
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
    compiler.write_text("""#!/bin/sh
        case "$*" in *" -E "*) exec c++ "$@" ;; esac
        for last; do :; done
        echo half > "$last"
        kill -9 0
    """)
    compiler.chmod(0o755)
    settings = environment(tmp_path) | {"CXX": str(compiler)}
    with pytest.raises(AssertionError, match="BuildError"):
        run(sys.executable, "-c", USE, cwd=tmp_path, env=settings)
    compiler.write_text('#!/bin/sh\nexec c++ "$@"\n')
    assert run(sys.executable, "-c", USE, cwd=tmp_path, env=settings).stdout == "[3.]\n"


def test_without_a_toolkit_it_builds_for_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setattr(opgen._build.toolchain, "find_nvcc", lambda: None)
    (tmp_path / "ops.def").write_text(ADDED)
    assert opgen.build(tmp_path / "ops.def", cache=tmp_path).added(ONE) == 3
    with pytest.raises(opgen.BuildError, match="GPU kernels need nvcc"):
        opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=True, specialize=False)


@needs_nvcc
def test_a_definition_reaches_nvcc_whole(tmp_path):
    (tmp_path / "sum.h").write_text(
        "constexpr int sum(int a, int b) { return a + b; }\nstatic_assert(sum PAIR + LINE == 13);"
    )
    (tmp_path / "ops.def").write_text('INCLUDE("sum.h")\n' + ADDED)
    defines = {"PAIR": "(1, 2)", "LINE": r"'\n'"}
    library = opgen.build(tmp_path / "ops.def", cache=tmp_path, gpu_arch=[90], defines=defines)
    assert library.added(ONE) == 3


@needs_nvcc
def test_with_a_toolkit_it_builds_gpu_kernels_too(tmp_path, capsys):
    (tmp_path / "ops.def").write_text(ADDED)
    library = opgen.build(tmp_path / "ops.def", prefix="mine", cache=tmp_path, gpu_arch=[90])
    assert re.search(r"sm_90 \[\d/5\] mine_added\.cu", capsys.readouterr().err)
    assert library.added(ONE) == 3
    exported = run("nm", "--dynamic", "--defined-only", library.__file__).stdout
    assert all(line.split()[-1].startswith("mine_") for line in exported.splitlines())


def test_pip_installs_it_from_a_git_url(tmp_path):
    query = [sys.executable, "-m", "pip", "index", "versions", "--retries=0", "nvidia-cuda-runtime"]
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
