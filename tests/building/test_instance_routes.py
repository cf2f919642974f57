"""Instances in the builds that projects have: CMake, Meson, setuptools, and none of opgen's."""

import ctypes
import json
import os
import re
import shutil
import sys

import pytest
from support.instances import defined, write
from support.package import SITE, opgen
from support.paths import ROOT, SKIPPED, needs_nvcc, run
from support.project import Project

pytestmark = [pytest.mark.toolchain, needs_nvcc]

TOOLS = {"PATH": f"{SITE}/opgen/bin:{os.environ['PATH']}", "PYTHONPATH": str(SITE)}


def copy_example(name, folder):
    for part in (name, "instances"):
        shutil.copytree(ROOT / "examples" / part, folder / "my examples" / part)
    shutil.copy(ROOT / "examples/expect.hpp", folder / "my examples")
    return folder / "my examples" / name


def configure(folder, *options, check=True):
    package = run("opgen", "--cmake-dir", env=TOOLS).stdout.strip()
    result = run(
        "cmake", "-B", "build", f"-Dopgen_DIR={package}", *options, cwd=folder, check=check
    )
    return " ".join((result.stdout + result.stderr).split())


def assert_correct(*command, has_gpu, count, **settings):
    result = run(*command, check=False, **settings)
    assert result.returncode in (0, SKIPPED * (not has_gpu)), result.stdout + result.stderr
    assert not has_gpu or result.stdout.count("correct") == count


@pytest.fixture(params=["built", pytest.param("run", marks=pytest.mark.gpu)])
def has_gpu(request):
    """With one, what is built must also run."""
    if request.param == "run":
        request.getfixturevalue("gpu")
    return request.param == "run"


@pytest.mark.parametrize("route", ["Ninja", "Unix Makefiles", "Meson"])
def test_a_new_functor_and_its_call_need_no_other_edit(tmp_path, route, has_gpu):
    folder = copy_example("as_called", tmp_path)
    if route == "Meson":
        run("meson", "setup", "build", cwd=folder, env=TOOLS)
    else:
        configure(folder, "-G", route)

    def build(name=None, old="", new=""):
        """Returns how many .cu files it compiled."""
        if name:
            (folder / name).write_text((folder / name).read_text().replace(old, new))
        command = ["make" if "Make" in route else "ninja", "-C", "build"]
        return len(
            re.findall(
                r"(?i)(Compiling|Building) CUDA object", run(*command, cwd=folder, env=TOOLS).stdout
            )
        )

    assert (build(), build()) == (1, 0)
    assert_correct(folder / "build/blend", has_gpu=has_gpu, count=2)
    functor = "struct Mul { __device__ float operator()(float a, float b) { return a * b; } };"
    call = 'lib::blend(x, 2, Mul{}); expect(x.first() == 18, "a new one");'
    write(folder, blend_h=(folder / "blend.h").read_text() + functor)
    assert build("main.cpp", 'member");', f'member"); {call}') == 1
    assert_correct(folder / "build/blend", has_gpu=has_gpu, count=3)
    assert build("main.cpp", "x(1000, 1);", "x(500, 1); lib::blend(x, 0, Add{});") == 0
    assert build("kernels.def", "// Whatever", "\n// All that") == 0
    if route == "Meson":  # whose recipe applies the flags itself
        assert build("kernels.def", "as_called", 'flags("-DOWN_FLAG"), as_called') == 1
        assert "-DOWN_FLAG" in commands_in(folder / "build")["ops-instances-kernels.cu"]
    assert_correct(folder / "build/blend", has_gpu=has_gpu, count=3)


def test_checked_in_files_build_with_no_opgen(tmp_path, has_gpu):
    folder = copy_example("checked_in", tmp_path)
    run("nvcc", "main.cpp", *folder.glob("generated/*.cu"), cwd=folder)
    assert_correct(folder / "a.out", has_gpu=has_gpu, count=4)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
def test_a_kernel_that_another_file_launches_is_instantiated_as_called(tmp_path):
    write(
        tmp_path,
        own_h="#pragma once\ntemplate <class T> __global__ void set(T *x, T value);",
        own_cu='#include "own.h"\ntemplate <class T> __global__ void set(T *x, T v) { *x = v; }',
        main_cu="""#include "own.h"
            int main() { int *x; cudaMallocManaged(&x, 4); set<<<1, 1>>>(x, 7);
                         return cudaDeviceSynchronize() || *x != 7; }""",
        own_def='INSTANCES(all, from("own.cu"), as_called(set))',
        CMakeLists_txt=f"{START} add_executable(app main.cu)\nopgen_target_instances(app own.def)",
    )
    configure(tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    run(tmp_path / "build/app")


# ---- Flags

START = """cmake_minimum_required(VERSION 3.20)
    project(own CXX CUDA)
    find_package(opgen REQUIRED)
"""
TEMPLATE = """#pragma once
    template <int N> int value() { return N * 100 + SCALE + EXTRA; }
"""
LIST = """
    #if !defined(LATE) || !defined(LINKED) || !defined(IN_FLAGS) || CHOSEN != 2 || NOT_FOR_CUDA
    #error the list does not see the definitions
    #endif
    INSTANCES(plain, from("own.cuh"), each(int N, 1 ... 3), file("plain-", N),
        flags("-DEXTRA=1"), int value<N>())
    INSTANCES(hopper, from("own.cuh"), file("hopper"), arch(90a), flags("-DEXTRA=2"),
        int value<4>())
"""


def commands_in(build):
    entries = json.loads((build / "compile_commands.json").read_text())
    return {os.path.basename(own["file"]): own["command"] for own in entries if "command" in own}


def test_cmake_gives_the_instances_all_of_the_targets_flags(tmp_path):
    (tmp_path / "include").mkdir()
    write(tmp_path / "include", own_cuh=TEMPLATE)
    project = """
        add_library(base INTERFACE)
        target_compile_definitions(base INTERFACE $<BUILD_INTERFACE:LINKED>)
        add_library(own SHARED other.cu)
        opgen_target_instances(own own.def ONLY "plain: N != 2")
        target_link_libraries(own PRIVATE base)
        target_include_directories(own PRIVATE include)
        target_compile_options(own PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-use_fast_math>)
        target_compile_definitions(own PRIVATE SCALE=10 $<$<CONFIG:Release>:CHOSEN=2>
                                   $<$<COMPILE_LANGUAGE:CXX>:NOT_FOR_CUDA>
                                   $<$<PLATFORM_ID:Linux>:UNUSED>)
        add_compile_definitions(LATE)
    """
    write(tmp_path, own_def=LIST, other_cu="", CMakeLists_txt=START + project)
    options = ["-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Release"]
    configure(tmp_path, *options, "-DCMAKE_CUDA_FLAGS=-DIN_FLAGS", "-DCMAKE_CUDA_ARCHITECTURES=80")
    run("ninja", "-C", "build", cwd=tmp_path)
    wanted = {f"int value<{n}>()" for n in (1, 3, 4)}
    assert {name for name in defined(tmp_path / "build/libown.so") if "value" in name} == wanted
    flags = {
        name: {word for word in command.split() if word[0] == "-"}
        for name, command in commands_in(tmp_path / "build").items()
    }
    assert flags["plain-1.cu"] == flags["other.cu"] | {"-DEXTRA=1"}
    lost = {flag for flag in flags["other.cu"] - flags["hopper.cu"] if "compute_80" not in flag}
    assert not lost and flags["hopper.cu"] - flags["other.cu"] == {
        "-DEXTRA=2",
        "-gencode=arch=compute_90a,code=sm_90a",
    }

    configure(tmp_path, "-DCMAKE_CUDA_ARCHITECTURES=50")  # instances have no lowest one
    write(tmp_path, own_def=LIST + "#ifdef UNUSED\n#endif")
    assert "uses UNUSED, which own defines by a generator" in configure(tmp_path, check=False)


def test_cmake_finds_the_calls_of_other_targets_and_notices_a_late_definition(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    write(
        inner,
        own_cuh=TEMPLATE.replace("SCALE + EXTRA", "1"),
        own_def="""INSTANCES(all, from("own.cuh"), as_called(value))
            #ifdef MORE\nEXPAND(more, int x;)\n#endif""",
        calls_cpp="template <int> int value(); int one() { return value<1>(); }",
        main_cpp="""template <int> int value();
            int one(); int main() { return one() + value<2>() != 302; }""",
        CMakeLists_txt="""add_library(calls STATIC calls.cpp)
            add_executable(app main.cpp)
            target_link_libraries(app calls)
            opgen_target_instances(app own.def CALLERS calls)""",
    )
    write(
        tmp_path,
        CMakeLists_txt=START
        + "add_subdirectory(inner)\ntarget_compile_definitions(app PRIVATE ${LATE})",
    )
    configure(tmp_path, "-DLATE=OTHER")
    run("cmake", "--build", "build", "-j2", cwd=tmp_path)
    run(tmp_path / "build/inner/app")
    assert "app got -DMORE after its list was read" in configure(
        tmp_path, "-DLATE=MORE", check=False
    )


def test_meson_gives_each_file_its_options_and_keeps_a_subset(tmp_path):
    write(tmp_path, own_cuh=TEMPLATE)
    options = ["-Dinstances_args=['-DSCALE=10', '-arch', 'sm_80']", "-Dgpu_arch=50"]
    project = Project(tmp_path, "own", LIST.split("#endif")[1], *options, "-Donly=plain: N == 3")
    run("meson", "compile", "-C", project.build, "own_instances")
    library = project.build / "src/instances/libown_instances.a"
    assert defined(library) >= {"int value<3>()", "int value<4>()"}
    commands = {name.split("_")[-1]: own for name, own in commands_in(project.build).items()}
    assert "plain-1.cu" not in commands and "sm_80" in commands["plain-3.cu"]
    assert re.findall(r"sm_\w+|-DEXTRA=.", commands["hopper.cu"]) in (
        ["sm_90a", "-DEXTRA=2"],
        ["-DEXTRA=2", "sm_90a"],
    )


# ---- setuptools

SETUP = """
import opgen
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

class WithCu(build_ext):
    def build_extensions(self):
        self.compiler.src_extensions.append(".cu")
        self.compiler.set_executable("compiler_so", "c++ -fPIC -xc++")
        self.compiler.set_executable("compiler_so_cxx", "c++ -fPIC -xc++")
        super().build_extensions()

own = Extension("own", ["use.cpp", *opgen.sources("own.def", "gen")],
    extra_compile_args=["-DSCALE=10"])
setup(name="own", ext_modules=[own], cmdclass={"build_ext": WithCu})
"""


def test_setuptools_gives_each_file_its_flags_and_follows_the_calls(tmp_path):
    pytest.importorskip("setuptools")
    script = tmp_path / "bin/nvcc"  # one that needs no option for kernels, since g++ compiles these
    script.parent.mkdir()
    script.write_text("#!/bin/sh\necho release 12.1")
    script.chmod(0o755)
    write(
        tmp_path,
        setup_py=SETUP,
        own_cuh=TEMPLATE,
        own_def="""INSTANCES(listed, from("own.cuh"), flags("-DEXTRA=1"), int value<1>())
            INSTANCES(others, from("own.cuh"), flags("-DEXTRA=2"), as_called(value))""",
        use_cpp='template <int> int value(); extern "C" int use() { return value<5>(); }',
    )
    run(
        sys.executable,
        "setup.py",
        "build_ext",
        "--inplace",
        cwd=tmp_path,
        env=TOOLS | {"CUDA_HOME": str(tmp_path)},
    )
    library = ctypes.CDLL(next(tmp_path.glob("own.*.so")))
    assert (library.use(), library._Z5valueILi1EEiv()) == (512, 111)


def test_python_builds_a_subset(tmp_path):
    write(tmp_path, own_def="MAP(one, FLOATS, (out T y), y = 1)")
    options = {"cache": tmp_path, "lazy": True, "cuda": False, "progress": False}
    library = opgen.build(tmp_path / "own.def", only=["one: T == f32"], **options)
    assert "where T is f32:" in library.one.__doc__


def test_sources_reports_a_mistake(tmp_path):
    write(tmp_path, own_def="EXPAND(e, each(N, 1))")
    with pytest.raises(opgen.BuildError, match="own.def:1: error: 'e' needs a text"):
        opgen.sources(tmp_path / "own.def", tmp_path / "gen")


def test_a_pytorch_extension(tmp_path, has_gpu):
    if not pytest.importorskip("torch").version.cuda:
        pytest.skip("this PyTorch has no CUDA")
    folder = copy_example("extension", tmp_path)
    settings = TOOLS | {
        "TORCH_CUDA_ARCH_LIST": "" if has_gpu else "9.0",
        "CFLAGS": "-O0 -g0",
        "CXXFLAGS": "-O0 -g0",
    }
    run(sys.executable, "setup.py", "build_ext", "--inplace", cwd=folder, env=settings)
    assert_correct(sys.executable, "check.py", cwd=folder, has_gpu=has_gpu, count=1)
