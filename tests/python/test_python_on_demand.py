"""Kernels that NVRTC compiles: the cache and its faults, the fall back to nvcc, and export.

Each test runs on a GPU, and on a stub of the driver, which shows all but the results.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import stub
from support.effort import effort
from support.package import environment, opgen
from support.paths import ROOT, needs_nvcc, oldest, run
from support.project import Project

pytestmark = [
    pytest.mark.toolchain,
    pytest.mark.skipif(not opgen._build.toolchain.has_nvrtc(), reason="there is no NVRTC"),
]

MAP, ROW = "map_specialized", "row_specialized"
GAIN = "MAP(gain, (f32, f64), (in T x, out T y), y = 3 * x)\n"
OTHERS = """
MAP(bump, (f32, f64), (inout T x), x += 1)
ROW(centre, f32, (in T x, out T y), y = x - row_mean(x))
"""
FOLDS = """
ROW(loss, f32, (in T x, in column T w, in row i64 label, out row T y),
    require(label < n, "a bad label"); y = log(row_sum(exp(x * w))) - row_sum(i == label ? x : 0))
GRADIENT(loss)
REDUCE(total, f32, (in T x, out T y), combine(add))
SCAN(running, f32, (in T x, out T y), combine(add))
"""
PRELUDE = """
import os, sys, numpy as np, opgen
defaults = {"lazy": True, "progress": False}
if os.environ["DEVICE"] == "stub":
    from support.stub import Array as array
    def expect(got, wanted): pass  # the test reads the stub's list of launches
    defaults["gpu_arch"] = [90]
else:
    import cupy
    def array(values): return cupy.asarray(values, "f" if isinstance(values, list) else None)
    def expect(got, wanted): assert got.tolist() == wanted, got
def build(**options): return opgen.build("ops.def", **defaults | options)
def gain(ops, wanted=3): expect(ops.gain(array([1, 2]), out=array([0, 0])), [wanted, 2 * wanted])
"""


class Machine:
    """A folder with a list and a cache, where programs run."""

    def __init__(self, folder, device):
        self.folder, self.is_stub, self.cache = folder, device == "stub", folder / "cache"
        self.settings = environment(self.cache) | {"DEVICE": device}
        self.settings["PYTHONPATH"] += f":{ROOT}/tests"
        self.settings |= stub.environment() if self.is_stub else {}
        self.write("ops.def", GAIN + OTHERS)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def command(self, code):
        return ["timeout", "200", sys.executable, "-c", PRELUDE + textwrap.dedent(code)]

    def run(self, code, *kernels, before=None, **settings):
        result = run(
            *self.command(code), cwd=self.folder, env=self.settings | settings, before=before
        )
        if self.is_stub:
            assert [name for _, name in stub.launches(result.stderr)] == list(kernels)
        return result

    def error_of(self, code, **settings):
        result = run(
            *self.command(code), cwd=self.folder, env=self.settings | settings, check=False
        )
        assert result.returncode == 1 and not stub.launches(result.stderr)
        return result.stderr.split("BuildError: ")[1]

    def binaries(self):
        return {path: path.stat().st_ino for path in self.cache.glob("nvrtc-*/sm_*/*/*")}

    def without_nvcc(self):
        """Settings. The usual place is searched too, and so the search itself is replaced."""
        self.write(
            "sitecustomize.py", "import opgen; opgen._build.toolchain.find_nvcc = lambda: None"
        )
        return {"PYTHONPATH": f"{self.folder}:{self.settings['PYTHONPATH']}"}


@pytest.fixture(params=["stub", pytest.param("gpu", marks=pytest.mark.gpu)])
def machine(request, tmp_path):
    if request.param == "gpu":
        request.getfixturevalue("gpu"), pytest.importorskip("cupy")
    return Machine(tmp_path, request.param)


def test_a_kernel_is_compiled_once_and_outlives_an_edit_of_another_line(machine):
    machine.run("gain(build())", MAP, **machine.without_nvcc())
    compiled = machine.binaries()
    assert len(compiled) == 1
    machine.write("ops.def", "\n\n" + OTHERS.replace("+= 1", "+= 2") + GAIN)
    machine.run("gain(build())", MAP)
    assert machine.binaries() == compiled and not list(machine.cache.glob("*/instances"))


def test_a_whole_build_needs_no_nvcc_either(machine):
    machine.write("ops.def", GAIN)
    machine.run("gain(build(lazy=False, cpu_arch='native'))", MAP, **machine.without_nvcc())


def test_an_edited_header_is_seen_by_the_next_build_and_by_no_earlier_one(machine):
    (machine.folder / "more").mkdir()
    machine.write("more/inner.h", "#pragma once\n#define GAIN (4 * MY_FLAG)")
    machine.write(
        "more/outer.h", '\ufeff#include <math.h>\n#include "inner.h"\n#include "../more/inner.h"'
    )
    machine.write("ops.def", 'INCLUDE("more/outer.h")\n' + GAIN.replace("3 *", "GAIN * K *"))
    code = """
        earlier = build(defines={"K": 1, "MY_FLAG": 2})
        open("more/inner.h", "w").write("#define GAIN 5")
        gain(earlier, 8), gain(build(defines={"K": 1, "MY_FLAG": 2}), 5)
    """
    machine.run(code, MAP, MAP, **machine.without_nvcc())
    assert len(machine.binaries()) == 2


def test_a_new_batch_size_compiles_nothing(machine):
    code = """
        ops = build()
        for rows in (7, 8, 33, 100):
            x = array(np.ones((rows, 768), "f"))
            expect(ops.centre(x, out=x), [[0] * 768] * rows)
    """
    machine.run(code, *[ROW] * 4)
    assert len(machine.binaries()) == 1


def test_calls_that_the_general_kernels_do_sooner(tmp_path):
    """A ROW's choice must not depend on the number of rows, since its bits would."""
    machine = Machine(tmp_path, "stub")
    machine.write("ops.def", FOLDS + "ROW(centre, f16, (in T x, out T y), y = x - row_mean(x))")
    code = """
        ops, rows = build(), lambda *shape, t="f": array(np.empty(shape, t))
        for count in (2, 1000):
            x, half = rows(count, 5001), rows(count, 5001, t="e")
            ops.total(x, axis=1, out=rows(count)), ops.running(x, axis=1, out=x)
            ops.centre(half, out=half)
    """
    small = "reduce_specialized", "scan_specialized", "row_staged"
    machine.run(code, *small, "reduce_rows", "scan_tiled", "row_staged")


def test_value_axes_choose_their_kernel(machine):
    machine.write("modes.h", "enum class Mode { low = -7, high = 300 };")
    machine.write(
        "ops.def",
        'INCLUDE("modes.h", global)\n'
        "MAP(add, f32, (inout T x), each(Mode M, Mode::low, Mode::high), x += int(M))",
    )
    code = """
        ops = build()
        expect(ops.add(array([1]), 300), [301]), expect(ops.add(array([1]), -7), [-6])
        try: ops.add(array([1]), 0)
        except ValueError as error: print(error)
    """
    assert "Mode::high (300), Mode::low (-7)" in machine.run(code, MAP, MAP).stdout


def test_an_error_in_a_body_points_at_its_line(machine):
    machine.write("ops.def", OTHERS + GAIN.replace("3 *", "oops *"))
    for settings in ({}, machine.without_nvcc()):
        error = machine.error_of("gain(build())", **settings)
        assert re.search(r'ops\.def\(4\): error: identifier "oops"', error)


@needs_nvcc
@pytest.mark.gpu
@pytest.mark.parametrize("how", ["a body", "no NVRTC", "specialize=False"])
def test_nvcc_compiles_what_nvrtc_does_not(gpu, tmp_path, how):
    """A batch runs each list once, though only its second type needs nvcc."""
    machine = Machine(tmp_path, "gpu")
    machine.write(
        "ops.def", "MAP(bump, f32, (inout T x), x += 1) MAP(bump, f64, (inout T x), x += ({ 1; }))"
    )
    code = f"""
        ops, arrays = build(specialize={how != "specialize=False"}), [array([1]), array(np.ones(1))]
        ops.bump(arrays), expect(arrays[0], [2]), expect(arrays[1], [2])
    """
    machine.run(code, **{"OPGEN_NVRTC": ""} if how == "no NVRTC" else {})
    assert len(list(machine.cache.glob("*/instances/*"))) == (1 if how == "a body" else 2)


def test_with_neither_compiler_it_says_what_to_install(machine):
    settings = machine.without_nvcc()
    assert "NVRTC would do too" in machine.error_of("build(cuda=True)", **settings, OPGEN_NVRTC="")
    file = machine.run("print(build().__file__)", **settings).stdout.strip()
    assert "install nvidia-cuda-nvrtc" in machine.error_of(
        f"gain(opgen.load({file!r}))", OPGEN_NVRTC=""
    )
    assert "specialize=False" in machine.error_of(f"gain(opgen.load({file!r}, specialize=False))")


# ---- Faults


def test_threads_and_processes_that_compile_at_once(machine):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(4).map(gain, [build()] * 4))
    """
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: machine.run(code, *[MAP] * 4), range(3)))
    assert len(machine.binaries()) == 1


def test_a_compile_that_is_killed(machine):
    code = (
        "ops = build(); x = array([1, 3]); print(flush=True); expect(ops.centre(x, out=x), [-1, 1])"
    )
    options = {
        "cwd": machine.folder,
        "env": os.environ | machine.settings,
        "start_new_session": True,
    }
    with subprocess.Popen(machine.command(code), stdout=subprocess.PIPE, **options) as process:
        process.stdout.readline()
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGKILL)
    machine.run(code, ROW)


def test_a_fork_during_a_compile_leaves_both_able_to_compile(machine):
    code = """
        import threading, time
        ops = build()
        entries = {entry.name: entry for entry in ops.opgen_origin().entries}
        x = array([1, 3])
        worker = threading.Thread(target=lambda: expect(ops.centre(x, out=x), [-1, 1]))
        worker.start(), time.sleep(0.15)
        if os.fork() == 0:  # which has no CUDA, but can still export
            opgen.export(ops, "from the child"), os._exit(0)
        worker.join()
        assert os.wait()[1] == 0
        gain(ops)
    """
    machine.run(code, ROW, MAP)
    assert len(list(machine.folder.glob("from the child/kernels/*/*/*"))) > 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-9] + b"?" * 9],
    ids=["cut short", "overwritten"],
)
def test_a_damaged_cache(machine, damage):
    code = "ops = build(); gain(ops); assert ops.gain(np.ones(1)) == 3"
    machine.run(code, MAP)
    files = [
        path
        for path in machine.cache.rglob("*")
        if path.is_file() and "opgen" not in path.relative_to(machine.cache).parts
    ]
    assert len(files) > 20
    for path in files:
        path.write_bytes(damage(path.read_bytes()))
    machine.run(code, MAP)


def test_a_cache_that_cannot_be_made(machine):
    machine.cache.write_text("a file, which not even root can write into")
    machine.run("ops = build(); gain(ops); assert ops.gain(np.ones(1)) == 3", MAP)


def test_a_cache_that_is_full(machine):
    code = """
        import resource, signal
        ops = build()
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
        gain(ops)
    """
    machine.run(code, MAP)
    assert not machine.binaries()  # no part of the kernel is left


@pytest.mark.parametrize(
    "mount", ["-t tmpfs -o size=64k none", "-t tmpfs -o ro none"], ids=["full", "read-only"]
)
def test_a_cache_on_a_disk_that_cannot_take_a_build(machine, mount):
    machine.cache.mkdir()
    inside = ["unshare", "-rm", "sh", "-c", f'mount {mount} cache && exec "$@"', "-"]
    if (
        not shutil.which("unshare")
        or run(*inside, "true", cwd=machine.folder, check=False).returncode
    ):
        pytest.skip("this process may not mount a disk of its own")
    command = machine.command("ops = build(); gain(ops); print(ops.gain(np.ones(1)))")
    assert run(*inside, *command, cwd=machine.folder, env=machine.settings).stdout == "[3.]\n"


@pytest.mark.gpu
def test_a_first_use_inside_a_capture_of_pytorchs(gpu, tmp_path):
    """That forbids more than CuPy's does."""
    pytest.importorskip("torch")
    code = """
        import torch
        ops, x, graph = build(), torch.tensor([[1.0, 3, 5, 7]]).cuda(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = ops.centre(ops.gain(ops.bump(x)))
        graph.replay(), graph.replay()
        expect(x, [[3, 5, 7, 9]]), expect(y, [[-9, -3, 3, 9]])
    """
    Machine(tmp_path, "gpu").run(code)


# ---- Export

USE_IN_C = """
#include <ops.h>
#include <stdio.h>
int main(void) {
    opgen_queue *gpu, *cpu;
    _Alignas(16) float x[2] = {1, 2}, *on_gpu;
    if (opgen_queue_create(&gpu, OPGEN_CUDA, 0, NULL) ||
        opgen_queue_create(&cpu, OPGEN_CPU, 0, NULL))
        return 1;
    opgen_alloc(gpu, (void **)&on_gpu, sizeof x);
    on_gpu = on_gpu ? on_gpu : x; /* the stub has no memory */
    if (opgen_copy(gpu, on_gpu, x, sizeof x) || ops_gain_f32(gpu, on_gpu, on_gpu, 2) ||
        opgen_copy(gpu, x, on_gpu, sizeof x) || ops_gain_f32(cpu, x, x, 2))
        return puts(opgen_last_error());
    printf("%g %d ", x[1], ops_bump_f32(gpu, on_gpu, 2));
    return puts(opgen_last_error()) < 0;
}
"""


def test_an_exported_folder_runs_elsewhere_with_no_compiler(machine):
    machine.run("ops = build(); gain(ops); ops.gain(np.ones(1, 'f'))", MAP)
    machine.run("opgen.export(build(), 'first')")  # all of it from the cache
    moved = (machine.folder / "first").rename(machine.folder / "moved here")
    shutil.rmtree(machine.cache)
    machine.write("use.c", USE_IN_C)
    flags = ["-I", moved / "include", "-L", moved, "-lops", "-lopgen", f"-Wl,-rpath,{moved}"]
    run("cc", "use.c", *flags, cwd=machine.folder)

    bare = {"OPGEN_NVRTC": "", "CC": "false", "CXX": "false"}
    from_c = run(machine.folder / "a.out", env=machine.settings | bare)
    assert re.match(
        rf"{6 if machine.is_stub else 18} 6 bump: .* opgen_queue_specialize", from_c.stdout
    )
    assert stub.launches(from_c.stderr) == [("cubin", MAP)] * machine.is_stub
    code = """
        ops = opgen.load("moved here")
        gain(ops)
        assert ops.gain(np.ones(1, "f")) == 3
        column, out = array(np.ones((2, 1), "f")), array(np.zeros((2, 3), "f"))
        expect(ops.gain(column, out=out), [[3] * 3] * 2)
    """
    machine.run(code, MAP, "map_flat", **bare)
    assert not machine.cache.exists()


def test_a_folder_that_was_exported_for_an_older_gpu_runs_its_ptx(machine):
    older = machine.settings | stub.environment() | {"DEVICE": "stub", "STUB_MAJOR": "8"}
    run(
        *machine.command("ops = build(gpu_arch=[80]); gain(ops); opgen.export(ops, 'old')"),
        cwd=machine.folder,
        env=older,
    )
    for newer in machine.folder.glob("old/kernels/sm_*"):
        if newer.name != "sm_80":
            shutil.rmtree(newer)
    result = machine.run("gain(opgen.load('old'))", "map_dense", OPGEN_NVRTC="")
    assert stub.launches(result.stderr) == [("ptx", "map_dense")] * machine.is_stub


# ---- Whole lists

ASKING_IN_C = """
#include <ops.h>
#include <stdio.h>
int main(void) {
    opgen_queue *q;
    float x;
    opgen_queue_create(&q, OPGEN_CUDA, 0, NULL);
    printf("%d", ops_gain_f32(q, &x, &x, 1));
    opgen_queue_specialize(q, true);
    return printf(" %d", ops_gain_f32(q, &x, &x, 1)) < 0;
}
"""


@pytest.mark.parametrize("name", ["ops.def", "src/lists/transformer.def", "tests/lists/probe.def"])
def test_nvrtc_compiles_every_operator(name, tmp_path):
    """In its last type, and its most used kernel. Of the tests' own, a fifth."""
    gradients = {"OPGEN_GRADIENTS": 1} if effort(name != "ops.def", True) else {}
    options = {"defines": gradients, "gpu_arch": [90], "progress": False}
    library = opgen.build(ROOT / name, cache=tmp_path, lazy=True, **options)
    entries = [entry for entry in library.opgen_origin().entries if entry.kind != "KERNEL"]
    entries = entries[:: effort(5, 1) if "probe" in name else 1]
    for entry in entries:
        opgen._build.lazy.compile_ahead(entry.address, len(entry.types) - 1, True)
    assert len(list(tmp_path.glob("nvrtc-*/sm_90/*/*"))) == 2 * len(entries)


def toolkits_nvrtc():
    nvcc = shutil.which("nvcc") or pytest.skip("there is no nvcc")
    found = sorted(Path(nvcc).resolve().parents[1].glob("lib*/libnvrtc.so.1?"))
    return found[0] if found else pytest.skip("the toolkit has no NVRTC")


@pytest.mark.parametrize("version", ["oldest", "toolkit's"])
def test_other_versions_of_nvrtc_compile_each_specialised_kernel(tmp_path, version):
    """The optimiser of 13.0 has hung on rows of several steps."""
    library = oldest("cuda") / "lib/libnvrtc.so.12" if version == "oldest" else toolkits_nvrtc()
    machine = Machine(tmp_path, "stub")
    machine.write("ops.def", GAIN + OTHERS + FOLDS)
    code = """
        ops, rows = build(), lambda *shape: array(np.zeros(shape, "f"))
        gain(ops)
        x, w, label = rows(900, 1000), rows(1000), array(np.zeros(900, "q"))
        ops.loss_backward(x, w, label, rows(900), out=(rows(900, 1000), rows(1000)))
        ops.total(x, axis=0, out=w), ops.running(x, axis=0, out=x)
    """
    kernels = MAP, ROW, "fold_partials", "reduce_specialized", "scan_specialized"
    machine.run(code, *kernels, OPGEN_NVRTC=str(library), **machine.without_nvcc())
    assert version != "oldest" or {path.parts[-4] for path in machine.binaries()} == {"nvrtc-12.1"}


@needs_nvcc
def test_meson_builds_no_kernel_and_follows_a_header(tmp_path):
    """And C compiles none unless it is asked to."""
    machine = Machine(tmp_path, "stub")
    machine.write("gain.h", "#define GAIN 3")
    text = 'INCLUDE("gain.h")' + GAIN.replace("3 *", "GAIN *")
    project = Project(tmp_path, "ops", text, "-Dkernels=on_demand")
    assert project.compile() == ["ops-program.c", "ops.c", "ops_gain.cpp"]
    machine.write("use.c", ASKING_IN_C)
    flags = [
        f"-I{ROOT}/src/include",
        "-Ibuild/gen",
        "-Lbuild",
        "-lops",
        "-lopgen",
        "-Wl,-rpath,build",
    ]
    run("cc", "use.c", *flags, cwd=tmp_path)
    for count in (1, 2):
        assert run("./a.out", cwd=tmp_path, env=machine.settings).stdout == "6 0"
        assert len(machine.binaries()) == count
        machine.write("gain.h", "#define GAIN 4")
        project.compile()
