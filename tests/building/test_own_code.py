"""C++ that a project already has: its templates, and the headers that it shares with a list."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support.paths import BUILD, INCLUDE, ROOT, built_with_cuda, needs_nvcc, opgen, run
from support.project import Project

pytestmark = pytest.mark.toolchain

FLAGS = ["-std=c++17", "-I", INCLUDE, "-I."]


def generate(folder, text, **files):
    for name, code in files.items():
        (folder / name.replace("_", ".")).write_text(code)
    (folder / "ops.def").write_text("\n" + text)
    return opgen("ops.def", cwd=folder)


def symbols(library):
    return run("nm", "--demangle", "--defined-only", library).stdout


@needs_nvcc
def test_a_new_value_compiles_only_its_own_files(tmp_path):
    shutil.copytree(ROOT / "examples/instances", tmp_path, dirs_exist_ok=True)
    text = (tmp_path / "instances.def").read_text().split("INSTANCES(distance")[0]
    text = text.replace("__half, float", "float")
    own_flags = "-Dinstances_args=['-gencode=arch=compute_90a,code=sm_90a']"
    project = Project(tmp_path, "own", text, own_flags)
    assert len(project.compile()) == 1 + 1 + 3

    project.list.write_text(text.replace("D, 64", "D, 32, 64"))
    added = [name for name in project.compile() if name != "own.c"]
    assert len(added) == 2 and all("32" in name for name in added)

    with (tmp_path / "functors.def").open("a") as functors:
        functors.write("FUNCTOR(Mul, a * b)\n")
    assert len([name for name in project.compile() if name != "own.c"]) == 1
    library = next(project.build.rglob("libown_instances.a"))
    assert "void blend<Mul>(float, float*, Mul)" in symbols(library)
    assert symbols(library).count(" set_gain(float)") == 1
    assert b"sm_90a" in library.read_bytes()
    assert "opgen" not in run("nm", "--undefined-only", library).stdout


TEMPLATES = """
    #pragma once
    namespace lib {
    enum class Side { left, right = 5 };
    template <class A, class B> struct Pair {};
    template <class T, int D> struct Tile { int size() const; };
    template <class T, Side S> int side(const T);
    template <class T> int width();
    template <class T> T same(T x) { return x; }
    }
"""
DEFINITIONS = """
    #include "lib.h"
    template <class T, int D> int lib::Tile<T, D>::size() const { return D * sizeof(T); }
    template <class T, lib::Side S> int lib::side(const T) { return int(S); }
"""
ENTRIES = """
    #define OWN from("lib.cu"), declared("lib.h")
    INSTANCES(tile, OWN, each(T, short), each(int D, 2, 3), struct lib::Tile<T, D>)
    INSTANCES(side, OWN, each(T, char *, lib::Pair<int, float>),
              each(lib::Side S, lib::Side::left, lib::Side::right), int lib::side<T, S>(const T))
    INSTANCES(same, OWN, each(T, char), auto lib::same(T) -> T)
    INSTANCES(width, OWN, each(T, char), int lib::width<T>() { return 1; })
    INSTANCES(width, OWN, each(T, unsigned long), int lib::width<T>() { return sizeof(T); })
"""
CALLER = """
    #include <ops_side.hpp>
    #include <ops_tile.hpp>
    #include <ops_width.hpp>
    #include <cstdio>
    #include <iterator>
    int main() {
        printf("%d %zu ", lib::Tile<short, 3>().size(), std::size(ops::tile::combinations));
        printf("%d ", ops::side::find<char *>(lib::Side::right)(nullptr));
        printf("%d ", ops::side::find<lib::Pair<int, float>>(lib::Side::left)({}));
        printf("%d %d ", !ops::side::find<int>(lib::Side::left), !ops::width::find("size_t"));
        printf("%d %d", ops::width::find("char")(), ops::width::find("unsigned long")());
    }
"""


@needs_nvcc
def test_classes_enumerators_pointers_and_entries_that_share_a_name(tmp_path):
    generate(tmp_path, ENTRIES, lib_h=TEMPLATES, lib_cu=DEFINITIONS, use_cpp=CALLER)
    run("c++", *FLAGS, "-Wall", "-Wextra", "-Werror", "-c", "use.cpp", cwd=tmp_path)
    run("nvcc", *FLAGS, "use.o", *tmp_path.glob("ops-instances-*.cu"), cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "6 2 5 0 1 1 1 8"


OWN = """
    template <class T> __global__ void kernel(int n, T alpha) {}
    template <class T> void host(T *) {}
"""
FROM = 'from("own.cuh")'


@needs_nvcc
@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (f"INSTANCES(i, {FROM}, each(T, int), void host<T>(T, T))", "error.*no instance"),
        (f"KERNEL(kernel, f32, (i32 n, T alpha), {FROM})", "error.*must be configured"),
        (f"KERNEL(host, f32, (T *x), {FROM}, grid(1), block(1))", "error.*cannot be configured"),
    ],
    ids=["no such template", "no grid", "a grid for a host function"],
)
def test_an_entry_that_contradicts_its_template_is_blamed(tmp_path, entry, said):
    generate(tmp_path, entry, own_cuh=OWN)
    result = run("nvcc", *FLAGS, "-c", *tmp_path.glob("*.cu"), cwd=tmp_path, check=False)
    assert re.search(rf"^ops\.def[(:]2\b\S* {said}", result.stderr, re.M), result.stderr


@needs_nvcc
def test_swapped_arguments_are_an_error_that_names_their_line(tmp_path):
    generate(
        tmp_path, f"KERNEL(kernel, f32, (T alpha, i32 n), {FROM}, grid(1), block(1))", own_cuh=OWN
    )
    result = run("nvcc", *FLAGS, "-c", *tmp_path.glob("*.cu"), cwd=tmp_path, check=False)
    assert re.search(r"error.*a float to an integer.*line 2 of ops\.def", result.stderr, re.S)


def output_of(folder):
    """Of use.cpp, with the CPU's side of the list."""
    linked = [f"-L{BUILD}", f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}", "-lopgen-plan", "-lopgen"]
    opgen("--no-cuda", "ops.def", cwd=folder)
    run("cc", "-I", INCLUDE, "-c", "ops.c", cwd=folder)
    run("c++", *FLAGS, "ops.o", *folder.glob("*.cpp"), *linked, cwd=folder)
    return run(folder / "a.out").stdout


def test_a_global_header_is_the_same_header_everywhere(tmp_path):
    generate(
        tmp_path,
        'INCLUDE("own.h", global) MAP(count, i32, (T by), counter += by)',
        own_h="#pragma once\ninline int counter;",
        other_cpp='#include "own.h"\nint seen() { return counter; }',
        use_cpp="""
            #include <ops.hpp>
            #include "own.h"
            #include <cstdio>
            int seen();
            int main() {
                opgen_queue *q;
                opgen_queue_create(&q, OPGEN_CPU, 0, nullptr);
                ops_count_i32(q, 7, 1);
                counter++;
                printf("%d %d", counter, seen());
            }
        """,
    )
    assert output_of(tmp_path) == "8 8"


@needs_nvcc
def test_a_namespace_that_a_header_and_a_kernel_both_open_is_one(tmp_path):
    generate(
        tmp_path,
        f"""INCLUDE("own.h") MAP(gain, f32, (in T x, out T y), y = lib::twice(x))
            KERNEL(each, f32, (T *x, T f(T)), {FROM}, grid(1), block(1))""",
        own_h="#pragma once\nnamespace lib { OPGEN_FN float twice(float x) { return 2 * x; } }",
        own_cuh="""
            namespace lib { __device__ inline float one() { return 1; } }
            template <class F> __global__ void each(float *x, F f) {
                *x = f(lib::twice(lib::one()));
            }
        """,
    )
    run("nvcc", *FLAGS, "-ptx", "ops_each_gain.cu", cwd=tmp_path)
    assert f", {0x40800000};" in (tmp_path / "ops_each_gain.ptx").read_text()  # 4, as a float


@pytest.mark.skipif(not built_with_cuda(), reason="built without CUDA")
def test_a_caller_that_gxx_compiles_is_told_where_cudas_headers_are():
    """It may well find them unaided, which proves nothing."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    command = next(own["command"] for own in commands if own["file"].endswith("/blend.cpp"))
    folders = re.findall(r"-isystem ?(\S+)", command)
    assert any(Path(folder, "cuda_runtime.h").exists() for folder in [*folders, "/usr/include"])
