"""Compilers, drivers and frameworks that are older than ours, or laid out in another way."""

import os
import re
import shutil
import sys

import pytest
from support.effort import effort
from support.package import opgen
from support.paths import BUILD, ROOT, built_with_cuda, needs_nvcc, oldest, run
from support.project import Project

pytestmark = pytest.mark.toolchain

LINE = "MAP(twice, f32, (in T x, out T y), y = 2 * x)\n"


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)
    return path


def nvcc_that(folder, edits):
    """The real one, whose output goes through sed."""
    nvcc, edit = shutil.which("nvcc"), f"sed '{edits}'"
    text = f"""set -o pipefail; {{ '{nvcc}' "$@" 2>&1 >&3 | {edit} >&2; }} 3>&1 | {edit}"""
    return script(folder / "bin/nvcc", text)


def put_first(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


def test_every_kind_compiles_with_the_oldest_nvcc_for_the_oldest_gpu(tmp_path, monkeypatch):
    put_first(monkeypatch, oldest("cuda") / "bin")
    text = f"""
        #include "{ROOT}/tests/lists/golden.def"
        #include "{ROOT}/examples/projects/own.def"
        #include "{ROOT}/examples/python/rows.def"
        MAP(power, f32, (inout T x), each(int P, 2), gpu_only, x = __powf(x, P))
        MAP(narrow, bf16, (in T x, in f8e4m3 y, out f8e5m2 z), z = max(x, y) * opgen::normal_cdf(x))
        SCATTER(add_at, (f16, bf16), (target T sums, in i64 k, in T x),
                at(k), load(x), combine(add))
        REDUCE(total, f32, (in T x, out T r), combine(add))
        ROW(all_of_it, bf16, (in T x, out T y, out row f32 s),
            s = max(row_max(x), 0); y = row_fold(total, i == 1 ? s : random_uniform(1, i)))
        ROW(summed, f32, (in T x, out column T s), s = x * row_mean(x))
        TYPE(pair, shapes::Span, from("{ROOT}/tests/lists/probe_structs.h"))
        REDUCE(roots, c64, (in T x, in pair p, lookup i32 k, out T y), segments(k),
               load(sqrt(x) * p.high), combine(add))
        SCAN(last, pair, (in T x, lookup i32 k, out T y), segments(k), state(T v = T()), combine(b))
        TYPE(wide, shapes::Words<uint32_t, 7>)
        MAP(renumber, wide, (inout T x), x.word[0] = i)
        SCATTER(twice, f32, (target T p, target i32 q, in T x), combine(add),
                update(p(x, x); q(x, 1)))
        GRADIENT(summed) GRADIENT(add_at)
    """
    project = Project(tmp_path, "aged", text, "-Dgpu_arch=" + effort("70", "70,90"))
    effort(project.compile_at_once, project.compile)()
    assert next(project.build.rglob(effort("all.o", "*aged_apply_ema.cu.o"))).stat().st_size > 10**4
    assert b"V12.1" in (project.build / "meson-logs/meson-log.txt").read_bytes()
    (tmp_path / "use.cu").write_text("""
        #include <aged.cuh>
        void use(float *x) { aged::device::map(0, [] __device__(float v) { return v; }, 1, x, x); }
    """)
    flags = [
        "-std=c++17",
        "-arch=sm_70",
        "--extended-lambda",
        f"-I{ROOT}/src/include",
        f"-I{project.build}/gen",
    ]
    run("nvcc", *flags, "-c", "use.cu", cwd=tmp_path)


def assert_tests_pass(python, *arguments):
    output = run(python, "-m", "pytest", *arguments).stdout
    assert re.search(r"^[1-9]\d* passed, 0 failed", output, re.M), output
    return output


@pytest.mark.parametrize("name", ["frameworks", "numpy"])
def test_the_oldest_frameworks(name):
    need_more = ("test_python_properties.py", "test_python_array_api.py")  # Hypothesis and SciPy
    need_more += effort(("test_python_random_bodies.py",), ())  # and a minute of compiling
    files = sorted(f for f in ROOT.glob("tests/python/test_python_*.py") if f.name not in need_more)
    quick = "not gpu and not toolchain and not large"
    output = assert_tests_pass(oldest(name) / "bin/python", *files, "-m", quick, "--sample")
    assert ("could not import 'torch'" in output) == (name == "numpy")


def test_the_manual_needs_no_framework():
    manual = ROOT / "tests/building/test_manual.py"
    assert_tests_pass(oldest("numpy") / "bin/python", manual, "-k", "test_python_runs")


def test_the_newest_jax():
    python = ROOT / ".tools/newest/bin/python"
    if not python.exists():
        pytest.skip("./run newest installs the newest Python and JAX")
    files = [
        ROOT / f"tests/python/test_python_{name}.py" for name in ("jax", "sharding", "frameworks")
    ]
    assert_tests_pass(python, *files, "-m", "not gpu", "--sample")


def test_clang_defines_the_vector_functions_that_gxx_calls(tmp_path):
    if not shutil.which("clang++"):
        pytest.skip("there is no clang")

    def defined_by(compiler):
        flags = ["-std=c++17", "-O1", "-c", f"-I{ROOT}/src/include", "-o", "maths.o"]
        run(compiler, *flags, ROOT / "src/cpu/maths.cpp", cwd=tmp_path)
        return set(re.findall(r"T (_ZGV\w+)", run("nm", tmp_path / "maths.o").stdout))

    assert defined_by("clang++") == defined_by("g++")


@needs_nvcc
def test_an_older_nvcc_or_gpu_is_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "ops.def").write_text(LINE)
    with pytest.raises(opgen.BuildError, match="needs sm_70 or later, and not sm_61"):
        opgen.build(tmp_path / "ops.def", cache=tmp_path, gpu_arch=[61, 80])
    refusal = run("meson", "setup", tmp_path / "a", ROOT, "-Dgpu_arch=61", check=False).stdout
    assert "needs sm_70 or later, and not sm_61" in refusal

    nvcc = nvcc_that(tmp_path, r"s/release [0-9.]*, V[0-9.]*/release 11.8, V11.8.89/")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    with pytest.raises(opgen.BuildError, match=f"needs CUDA 12.1 or later, and {nvcc} is 11.8"):
        opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=True)
    put_first(monkeypatch, nvcc.parent)
    refusal = run("meson", "setup", tmp_path / "b", ROOT, check=False).stdout
    assert "needs CUDA 12.1 or later, and nvcc is 11.8" in refusal


@needs_nvcc
def test_an_nvcc_that_names_no_folders_as_debians_does(tmp_path, monkeypatch):
    put_first(monkeypatch, nvcc_that(tmp_path, r"/^#$ .*\(INCLUDES\|LIBRARIES\)=/d").parent)
    assert "INCLUDES=" not in run("nvcc", "--dryrun", "-E", "-x", "cu", "/dev/null").stderr
    assert "packaged_twice.cu" in Project(tmp_path, "packaged", LINE).compile()


@needs_nvcc
def test_cuda_home_and_cxx_choose_the_compilers(tmp_path, monkeypatch):
    log = tmp_path / "log"
    script(tmp_path / "bin/nvcc", f'echo nvcc "$@" >> {log}; exec {shutil.which("nvcc")} "$@"')
    script(tmp_path / "my-g++", f'echo mine "$@" >> {log}; exec g++ "$@"')
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    monkeypatch.setenv("CXX", f"env {tmp_path}/my-g++ -Wall")
    (tmp_path / "ops.def").write_text(LINE)
    opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=True)
    for program in ("nvcc", "mine"):
        assert re.search(rf"^{program} .* gen/ops_twice\.cu ", log.read_text(), re.M)


DRIVER = """
    int cuDriverGetVersion(int *version) { return *version = VERSION, 0; }
    int cuDeviceGetCount(int *count) { return *count = 1, 0; }
    int cuDeviceGet(int *device) { return *device = 0; }
    int cuDeviceGetAttribute(int *value) { return *value = 8, 0; }
"""
CALL = """
import sys
from support import binding
try:
    twice = binding.Library("ops", file=sys.argv[1])["twice"]
    twice.typed(binding.Queue(binding.CUDA), "f32", 4096, 4096, n=1)
except binding.OpgenError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("version", "lacks", "message"),
    [
        (11080, "cuStreamGetId", r"driver is for CUDA 11\.8, and opgen needs one for 12\.0"),
        (11080, "", r"built for .* with CUDA 1[23]\.\d.* too old for that, being for CUDA 11\.8"),
    ],
)
def test_a_driver_that_is_too_old_is_named(tmp_path, version, lacks, message):
    """A stand-in for the driver, in which all that libopgen calls does nothing."""
    if not built_with_cuda():
        pytest.skip("built without CUDA")
    called = re.findall(r"\bcu[A-Z]\w+", run("strings", BUILD / "libopgen.so.0").stdout)
    idle = {name for name in called if f" {name}(" not in DRIVER and name != lacks}
    (tmp_path / "driver.c").write_text(DRIVER + "".join(f"int {f}() {{ return 0; }}" for f in idle))
    run(
        "cc", "-shared", "-fPIC", f"-DVERSION={version}", "driver.c", "-olibcuda.so.1", cwd=tmp_path
    )
    settings = {"LD_LIBRARY_PATH": str(tmp_path), "PYTHONPATH": str(ROOT / "tests")}
    (tmp_path / "ops.def").write_text(LINE)
    prebuilt = opgen.build(
        tmp_path / "ops.def", cache=tmp_path, gpu_arch=[90], cpu_arch="native"
    ).__file__
    assert re.search(message, run(sys.executable, "-c", CALL, prebuilt, env=settings).stdout)


@pytest.mark.parametrize(
    ("driver", "outcome"),
    [("13.0", r"release 13\.0"), ("12.4", r"release 12\."), ("11.8", "is for CUDA 11.8, and")],
)
def test_run_takes_an_nvcc_that_the_driver_can_load(tmp_path, monkeypatch, driver, outcome):
    """Every program that it could build or install with is a stand-in."""
    nvcc = script(tmp_path / "bin/nvcc", "echo 'release 13.0, V13.0.88'")
    script(tmp_path / "bin/nvidia-smi", f"echo '| Driver Version: 1  CUDA Version: {driver}  |'")
    script(tmp_path / "bin/meson", "[[ $1 == --version ]] && echo 1.7.0 || nvcc --version")
    script(
        tmp_path / "bin/micromamba",
        f"""mkdir -p .tools/cuda/bin; version=${{*: -3:1}}
        sed "s/13.0/${{version#*=}}/g" {nvcc} | install /dev/stdin .tools/cuda/bin/nvcc""",
    )
    put_first(monkeypatch, nvcc.parent)
    monkeypatch.delenv("OPGEN_SETUP", raising=False)
    result = run(shutil.copy(ROOT / "run", tmp_path), "build", check=False)
    assert re.search(outcome, result.stdout + result.stderr)
