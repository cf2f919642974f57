"""opgen in other projects: the folders of examples/projects, and an installed library."""

import os
import re
import shutil

import pytest
from support.effort import IS_EXHAUSTIVE
from support.paths import ROOT, needs_nvcc, oldest, run
from support.project import copy_checkout

pytestmark = [
    pytest.mark.toolchain,
    needs_nvcc,
]

OWN_LIST = "\nMAP(twice, f32, (in T x, out T y), y = 2 * x)\n"
USE_IN_C = """
#include <ops.h>
int refuse, driver; /* names that a static library must leave to the program */
int main(void) {
    float x = 21;
    opgen_queue *q;
    return opgen_queue_create(&q, OPGEN_CPU, 0, NULL) || ops_twice_f32(q, &x, &x, 1) || x != 42;
}
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place and moved to another, with its checkout and its build gone."""
    folder = tmp_path_factory.mktemp("installation")
    checkout = copy_checkout(folder / "checkout")
    (checkout / "own.def").write_text(OWN_LIST)
    options = ["-Dops=own.def", f"--prefix={folder}/first", "--libdir=lib/deeper", "-Dwerror=true"]
    run("meson", "setup", "build", *options, cwd=checkout)
    run("meson", "install", "-C", "build", cwd=checkout)
    shutil.rmtree(checkout)
    return (folder / "first").rename(folder / "moved")


def finding(prefix):
    return {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/deeper/pkgconfig",
        "CMAKE_PREFIX_PATH": f"{prefix}/lib/deeper/cmake",
    }


def test_the_generator_runs_from_any_folder(prefix, tmp_path):
    awkward = tmp_path / "Zoë's `tools', $1"
    for part in ("bin", "include", "share"):
        shutil.copytree(prefix / part, awkward / part)
    (tmp_path / "link").symlink_to(awkward / "bin/opgen")
    (tmp_path / "ops.def").write_text(OWN_LIST)
    (tmp_path / "prelude.m4").write_text("a file of the user's, named like a template")
    assert "ops_twice.cu\n" in run("./link", "--outputs", "ops.def", cwd=tmp_path).stdout
    run("./link", "ops.def", cwd=tmp_path)
    assert (tmp_path / "ops_twice.cu").exists()
    for lost in ("templates", "lists"):
        shutil.rmtree(awkward / "share/opgen" / lost)
        assert (
            f"cannot read the {lost}" in run("./link", "ops.def", cwd=tmp_path, check=False).stderr
        )


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_pkg_config(prefix, tmp_path, is_static):
    query = ["pkg-config", "--cflags", "--libs", "ops", *["--static"] * is_static]
    flags = run(*query, env=finding(prefix)).stdout.split()
    if is_static:
        flags = [f"-l:lib{flag[2:]}.a" if flag in ("-lops", "-lopgen") else flag for flag in flags]
    (tmp_path / "use.c").write_text(USE_IN_C)
    run("cc", "use.c", *flags, *[f"-Wl,-rpath,{prefix}/lib/deeper"] * (not is_static), cwd=tmp_path)
    assert ("libop" in run("readelf", "-d", tmp_path / "a.out").stdout) != is_static
    run(tmp_path / "a.out")


def test_static_libraries_keep_to_their_prefix(prefix):
    for archive in ("libopgen.a", "libopgen-plan.a"):
        listing = run("nm", "-gj", "--defined-only", prefix / "lib/deeper" / archive).stdout
        # A vector form and a name in a namespace have a start of the ABI's. DW.ref is GCC's own.
        own = re.compile(r"(_ZGV[b-e]N\d+v+_)?opgen_|_ZN5opgen|DW\.ref\.")
        assert listing and not [name for name in listing.split() if not own.match(name)]


def test_the_installed_headers_are_whole(prefix, tmp_path):
    (tmp_path / "use.cu").write_text("#include <ops.cuh>\nfloat y = ops::twice<float>{}(1);")
    run("nvcc", "-std=c++17", "-I", prefix / "include", "-ptx", "use.cu", cwd=tmp_path)


@pytest.mark.parametrize(
    ("nvcc", "architectures", "outcome"),
    [
        ("usual", "52", "built for sm_70"),
        ("usual", "80;61-real", "needs sm_70 or later, and CMAKE_CUDA_ARCHITECTURES has 61"),
        ("oldest", "", "built for sm_70"),
    ],
)
def test_cmake_and_old_architectures(prefix, tmp_path, nvcc, architectures, outcome):
    (tmp_path / "pair.h").write_text("constexpr int pair[] = {PAIR}, second = pair[1];")
    (tmp_path / "own.def").write_text('INCLUDE("pair.h")' + OWN_LIST)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(use C CXX CUDA)
        {f'set(CMAKE_CUDA_ARCHITECTURES "{architectures}")' if architectures else ""}
        find_package(opgen REQUIRED)
        opgen_add_library(own own.def DEFINITIONS PAIR=3,4)
    """)
    settings = finding(prefix) | (
        {"CUDACXX": f"{oldest('cuda')}/bin/nvcc"} if nvcc == "oldest" else {}
    )
    result = run("cmake", "-B", "build", cwd=tmp_path, env=settings, check=False)
    assert outcome in " ".join((result.stdout + result.stderr).split())
    assert (result.returncode == 0) == outcome.startswith("built")
    if nvcc == "oldest":
        run("cmake", "--build", "build", cwd=tmp_path)


def test_cmake_imports_the_installed_library_and_builds_for_the_cpu_alone(prefix, tmp_path):
    (tmp_path / "use.c").write_text(USE_IN_C)
    (tmp_path / "some more").mkdir()
    (tmp_path / "some more/body.h").write_text("#define BODY y = FACTOR * x")
    (tmp_path / "own.def").write_text('#include "body.h"' + OWN_LIST.replace("y = 2 * x", "BODY"))
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(use C CXX)
        find_package(opgen 0.1 REQUIRED)
        opgen_add_library(own own.def PREFIX ops
            DEFINITIONS FACTOR=2 INCLUDE_DIRECTORIES "some more")
        opgen_add_library(later own.def ON_DEMAND NATIVE DEFINITIONS FACTOR=2
            INCLUDE_DIRECTORIES "some more")
        add_executable(imported use.c)
        target_link_libraries(imported opgen::ops)
        add_executable(built use.c)
        target_link_libraries(built own)
    """)
    run("cmake", "-B", "build", cwd=tmp_path, env=finding(prefix))
    run("cmake", "--build", "build", cwd=tmp_path)
    run(tmp_path / "build/imported")
    run(tmp_path / "build/built")
    assert b"struct map_dense" in (tmp_path / "build/liblater.so").read_bytes()  # as text


@pytest.mark.parametrize("route", ["subproject", "installed", "cmake"])
def test_a_project_builds_and_follows_its_lists(route, tmp_path, request):
    projects = shutil.copytree(ROOT / "examples/projects", tmp_path / "my project")
    folder, settings = projects / route, {}
    if route == "subproject":
        copy_checkout(folder / "subprojects/opgen")
    else:
        settings = finding(request.getfixturevalue("prefix"))
    is_cmake = route == "cmake"
    run(*["cmake", "-B"] if is_cmake else ["meson", "setup"], "build", cwd=folder, env=settings)

    def build(check=True):
        command = ["cmake", "--build", "build", "-j2"] if is_cmake else ["ninja", "-C", "build"]
        result = run(*command, cwd=folder, env=settings, check=check)
        return result.stdout + result.stderr

    def edit(name, old, new):
        (projects / name).write_text((projects / name).read_text().replace(old, new))

    build()
    assert run(folder / "build/app").stdout == "peak 20.0, with 1 in dsp\n"
    assert run(folder / "build/caller").stdout == "float 64\nfloat 128\nint 64\nint 128\n"
    assert "libopgen" not in run("readelf", "-d", folder / "build/caller").stdout
    assert ".o" not in build().replace(str(tmp_path), "")
    if route == "subproject" and not IS_EXHAUSTIVE:  # test_build.py edits the lists of this one
        return

    edit("filters.def", "here.", "here.\nMAP(mute, f23, (out T y), y = 0)")
    assert "filters.def:2: error: unknown type 'f23'" in build(check=False)
    edit("filters.def", "f23", "f32")
    compiled = build()
    assert "dsp_mute.cu" in compiled and "dsp_amplify" not in compiled
    assert run(folder / "build/app").stdout == "peak 20.0, with 2 in dsp\n"

    edit("units.h", "/ 20", "/ 10")
    assert "stats_peak" not in build()
    assert run(folder / "build/app").stdout == "peak 200.0, with 2 in dsp\n"
    (library,) = (folder / "build").rglob("libdsp.so")
    exported = run("nm", "-Dj", "--defined-only", library).stdout.split()
    assert {name.split("_")[0] for name in exported} == {"dsp"}
