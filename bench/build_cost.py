"""What building costs, on two cores and for sm_90, in a fresh copy of this checkout.

usage: python bench/build_cost.py [demo] [lazy] [generator] [instances] [find]
                                 [row_beside_map] [instruction_sets] [shipped]
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import opgen
from opgen._build import generator as _generator
from opgen._build.lazy import compile_ahead

ROOT = Path(__file__).resolve().parents[1]
LINE = "MAP(leaky{0}, FLOATS, (in T x, out T y, T slope), y = x < {0} ? slope * x : x)\n"
ROW_LINE = """ROW(norm{0}, FLOATS, (in T x, in column T w, in column T b, out T y, T eps),
    T d = x - row_mean(x); y = d * rsqrt(row_mean(d * d) + eps) * w + b)
"""
NORM = """ROW(rms_norm, FLOATS, (in T x, in column T w, out T y),
    y = x * rsqrt(row_mean(x * x) + {0}.5e-6) * w)
GRADIENT(rms_norm)
"""
REDUCE_LINE = "REDUCE(squares{0}, FLOATS, (in T x, out T r), load(x * x), combine(add))\n"
CUB_FILE = """
#include <cub/cub.cuh>
struct leaky {
    float slope;
    __device__ float operator()(float x) const { return x < 0 ? slope * x : x; }
};
cudaError_t run(const float *x, float *y, float slope, int n) {
    return cub::DeviceTransform::Transform(x, y, n, leaky{slope});
}
"""
MANY = """INSTANCES(mul, from("mul.h"), declared("mul.h"), each(T, char, int, long, float, double),
    each(int N, 1 ... 1000), file("mul"), void mul<T, N>(T *))
"""
SEARCH = """#include "mul/ops_mul.hpp"
auto found(int n) { return ops::mul::find<float>(n); }
bool ran(const char *t, int n) { return ops::mul::visit(t, n, [](auto run) { run(nullptr); }); }
"""
ROUNDS = 5


def shell(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def report(what: str, figure: str, goal: str = "") -> None:
    print(f"{what:58}{figure:>24}  {goal and 'at most ' + goal}", flush=True)


def add_line(number: int) -> None:
    with Path("ops.def").open("a") as file:
        file.write(LINE.format(number))


def race_with_cub(what: str, after_edit: Callable[[int], object], goal: str) -> None:
    """Medians of rounds in which a new line and a file that calls CUB take turns."""
    Path("cub.cu").write_text(CUB_FILE)
    original, ours, theirs = Path("ops.def").read_text(), [], []
    for number in range(ROUNDS):
        add_line(number)
        ours.append(seconds_of(partial(after_edit, number)))
        theirs.append(seconds_of(partial(shell, "nvcc", "-O3", "-arch=sm_90", "-c", "cub.cu")))
    Path("ops.def").write_text(original)
    own, other = statistics.median(ours), statistics.median(theirs)
    report(what, f"{own:.2f} s, {own / other:.0%} of {other:.1f} s", f"{goal} of the CUB file")


def demo() -> None:
    os.environ.update(OPGEN_BUILD="build-demo", OPGEN_SETUP="-Dgpu_arch=90")
    report("./run demo", f"{seconds_of(partial(shell, './run', 'demo')):.0f} s", "60 s")


def lazily(list_file: str, **options: Any) -> opgen.Library:
    return opgen.build(
        list_file, cache="cache", gpu_arch=[90], lazy=True, progress=False, **options
    )


def first_kernel(ops: opgen.Library, name: str, instance: int) -> None:
    """As far as the kernel's binary in memory, which takes no GPU."""
    (entry,) = (entry for entry in ops.opgen_origin().entries if entry.name == name)
    compile_ahead(entry.address, instance, True)


def new_map(list_file: str, number: int) -> None:
    if list_file != "ops.def":
        Path(list_file).write_text(LINE.format(number + ROUNDS))
        number += ROUNDS
    first_kernel(lazily(list_file), f"leaky{number}", 1)


def new_backward(number: int, specialize: bool) -> None:
    Path("norm.def").write_text(NORM.format(number))
    first_kernel(lazily("norm.def", specialize=specialize), "rms_norm_backward", 1)


def lazy() -> None:
    report(
        "the shipped list, lazily, from nothing", f"{seconds_of(partial(lazily, 'ops.def')):.1f} s"
    )
    race_with_cub("a new MAP to its kernel, lazily", partial(new_map, "own.def"), "8%")
    race_with_cub("  as one more line of the shipped list", partial(new_map, "ops.def"), "8%")
    rounds = [
        [seconds_of(partial(new_backward, k, way)) for way in (True, False)] for k in range(ROUNDS)
    ]
    own, other = map(statistics.median, zip(*rounds, strict=True))
    report(
        "a derived rms_norm backward, likewise",
        f"{own:.2f} s, {own / other:.0%} of {other:.1f} s",
        "35% of nvcc's",
    )


def generator() -> None:
    for count in (1000, 10_000):
        Path("long.def").write_text("".join(map(LINE.format, range(count))))
        work = partial(shell, sys.executable, "-m", "opgen", "-o", f"long{count}", "long.def")
        report(f"the generator alone, on {count} entries", f"{seconds_of(work):.1f} s")


def instances() -> None:
    """The example's three functors, from a list and by hand. The two take turns."""
    folder, functors = Path("examples/instances"), ("Add", "Sub", "Mix")
    Path("blend.def").write_text(
        f'INSTANCES(blend, from("blend.cu"), each(F, {", ".join(functors)}),'
        " void blend<F>(float, float *, F))"
    )
    lines = [f"template void blend<{name}>(float, float *, {name});\n" for name in functors]
    Path("hand.cu").write_text((folder / "blend.cu").read_text() + "".join(lines))
    nvcc = partial(shell, "nvcc", "-arch=sm_90", f"-I{folder}", "-c")

    def from_the_list() -> None:
        shell(_generator.GENERATOR, "-o", "blend", f"-I{folder}", "blend.def")
        nvcc("blend/ops-instances-blend.cu", "-o", "listed.o")

    rounds = [
        (seconds_of(from_the_list), seconds_of(partial(nvcc, "hand.cu"))) for _ in range(ROUNDS)
    ]
    own, other = map(statistics.median, zip(*rounds, strict=True))
    report("INSTANCES, generated and compiled", f"{own / other:.0%} of {other:.2f} s", "120%")
    own, other = (Path(name).stat().st_size for name in ("listed.o", "hand.o"))
    report("  its object", f"{own / other:.0%} of {other / 1e3:.1f} kB", "120% of by hand")


def find() -> None:
    Path("mul.h").write_text("template <class T, int N> void mul(T *);")
    Path("mul.def").write_text(MANY)
    Path("mul.cpp").write_text(SEARCH)
    shell(_generator.GENERATOR, "--standalone", "-o", "mul", "mul.def")
    work = partial(shell, "c++", "-std=c++17", "-O2", "-c", "mul.cpp")
    seconds = statistics.median(seconds_of(work) for _ in range(ROUNDS))
    report("find and visit among 5,000 combinations, compiled", f"{seconds:.1f} s", "3 s")


def row_beside_map() -> None:
    """Both back ends' files of one line, in turns."""
    Path("both.def").write_text(LINE.format(0) + ROW_LINE.format(0))
    shell(_generator.GENERATOR, "-o", "both", "both.def")
    flags = ["-std=c++17", "-O3", "-arch=sm_90", "--expt-relaxed-constexpr", "-Isrc/include", "-c"]

    def seconds_for(name: str) -> float:
        files = (f"both/ops_{name}.{suffix}" for suffix in ("cu", "cpp"))
        return sum(seconds_of(partial(shell, "nvcc", *flags, file)) for file in files)

    rounds = [(seconds_for("norm0"), seconds_for("leaky0")) for _ in range(ROUNDS)]
    own, other = map(statistics.median, zip(*rounds, strict=True))
    report("a FLOATS ROW, compiled", f"{own / other:.0%} of {other:.1f} s", "200% of a MAP")


def instruction_sets() -> None:
    """`meson compile` after a new line, with all of them and with this machine's alone, in turns.

    The list has nothing else, since a longer one would add to both times.
    """
    for cuda in ("enabled", "disabled"):
        Path("own.def").write_text("")
        builds = [f"build-{cuda}-{cpus}" for cpus in ("all", "native")]
        for build in builds:
            options = ["-Dops=own.def", "-Dgpu_arch=90", f"-Dcpu_arch={build.split('-')[-1]}"]
            shell("meson", "setup", build, f"-Dcuda={cuda}", *options)
            shell("meson", "compile", "-C", build)
        for kind, line in {"MAP": LINE, "REDUCE": REDUCE_LINE, "ROW": ROW_LINE}.items():
            rounds = []
            for number in range(ROUNDS):
                Path("own.def").write_text("\n" + line.format(number))
                rounds += [
                    [seconds_of(partial(shell, "meson", "compile", "-C", b)) for b in builds]
                ]
            own, other = map(statistics.median, zip(*rounds, strict=True))
            figure = f"{own / other:.0%} of {other:.1f} s"
            report(f"a new {kind} with every instruction set, CUDA {cuda}", figure, "133%")


def report_kinds(build: Path) -> None:
    """Each object's time is from Ninja's log, and so includes its waiting for a core."""
    log = (line.split("\t") for line in (build / ".ninja_log").read_text().splitlines()[1:])
    milliseconds = {file: int(end) - int(start) for start, end, _, file, _ in log}
    table = (build / "gen/ops.c").read_text()
    objects = defaultdict[str, list[str]](list)
    for name, kind in re.findall(r'\.name = "(\w+)".*?\.kind = OPGEN_(\w+)', table, re.S):
        objects[kind] += [
            file for file in milliseconds if re.search(rf"_ops_{name}\.c\w+\.o", file)
        ]
    total = sum(milliseconds.values())
    for kind, files in objects.items():
        share = sum(milliseconds[file] for file in files) / total
        size = sum((build / file).stat().st_size for file in files)
        report(f"  of which {kind}", f"{share:.0%}, {size / 1e6:.1f} MB of objects")


def from_nothing(build: str, kernels: str) -> float:
    setup = partial(shell, "meson", "setup", build, "-Dgpu_arch=90", f"-Dkernels={kernels}")
    return seconds_of(setup) + seconds_of(partial(shell, "meson", "compile", "-C", build))


def shipped() -> None:
    compile_it = partial(shell, "meson", "compile", "-C", "build")
    whole, on_demand = from_nothing("build", "prebuilt"), from_nothing("build-later", "on_demand")
    report("the shipped list from nothing", f"{whole:.0f} s", "220 s")
    report("  with -Dkernels=on_demand", f"{on_demand:.0f} s, {on_demand / whole:.0%}", "25%")
    report_kinds(Path("build"))
    report("libops.so", f"{Path('build/libops.so').stat().st_size / 1e6:.1f} MB", "16 MB")
    report("meson compile with no change", f"{seconds_of(compile_it):.1f} s")
    race_with_cub("meson compile after a new FLOATS line", lambda _: compile_it(), "50%")


def main(chosen: list[str]) -> None:
    os.environ["CCACHE_DISABLE"] = "1"
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns("build", "build-*", ".*")
        os.chdir(shutil.copytree(ROOT, Path(folder, "opgen"), ignore=ignored))
        for section in (
            demo,
            lazy,
            generator,
            instances,
            find,
            row_beside_map,
            instruction_sets,
            shipped,
        ):
            if not chosen or section.__name__ in chosen:
                section()


if __name__ == "__main__":
    main(sys.argv[1:])
