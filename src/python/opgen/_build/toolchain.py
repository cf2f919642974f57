"""The programs and flags that turn generated sources into a library, as a Ninja file."""

import functools
import os
import re
import shlex
import shutil
import sys
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from .. import _native
from .forks import run
from .generator import BuildError, Manifest, read_manifest

LIBRARY = "library.so"
NEEDS_NVCC = "GPU kernels need nvcc, and it is not on the PATH or under CUDA_HOME"


def find_nvcc() -> str | None:
    """Under CUDA_HOME, on the PATH, in the usual place, or from NVIDIA's Python packages."""
    folders = [f"{home}/bin" for home in [os.environ.get("CUDA_HOME")] if home]
    folders += [*os.get_exec_path(), "/usr/local/cuda/bin"]
    folders += [f"{folder}/nvidia/cu13/bin" for folder in sys.path]
    found = shutil.which("nvcc", path=os.pathsep.join(folders))
    return found and os.path.abspath(found)


def suggest_nvrtc() -> None:
    """That of NVIDIA's Python packages comes first, since it is the frameworks' own."""
    places = ["nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"]
    files = [os.path.abspath(f"{folder or '.'}/{place}") for place in places for folder in sys.path]
    _native.suggest_nvrtc(os.fsencode(":".join(filter(os.path.exists, files))))


def has_nvrtc() -> bool:
    suggest_nvrtc()
    return _native.nvrtc_version() > 0


def _release_of(nvcc: str) -> str | None:
    found = re.search(r"release (\d+\.\d+)", run([nvcc, "--version"], text=True).stdout)
    return found and found[1]


def is_at_least(nvcc: str, version: str) -> bool:
    """One that does not say is taken to be."""
    own, wanted = ([*map(int, text.split("."))] for text in (_release_of(nvcc) or version, version))
    return own >= wanted


def _check_age(nvcc: str, oldest: str) -> None:
    if not is_at_least(nvcc, oldest):
        raise BuildError(f"opgen needs CUDA {oldest} or later, and {nvcc} is {_release_of(nvcc)}")


def native_architectures() -> list[int]:
    smi = shutil.which("nvidia-smi")
    return _ask_architectures(smi) if smi else []


@functools.cache
def _ask_architectures(smi: str) -> list[int]:
    query = [smi, "--query-gpu=compute_cap", "--format=csv,noheader"]
    words = run(query, text=True).stdout.split()
    numbers = [word.replace(".", "") for word in words]
    return sorted({int(number) for number in numbers}) if all(map(str.isdigit, numbers)) else []


@dataclass(frozen=True)
class Toolchain:
    cc: str
    cxx: str
    nvcc: str | None
    rules: Manifest
    for_this_cpu: Sequence[str] = ()
    uses_nvrtc: bool = False

    @property
    def suffixes(self) -> list[str]:
        return [".c", ".cpp", ".cu"] if self.nvcc else [".c", ".cpp"]

    @property
    def architectures(self) -> list[int]:
        return list(map(int, self.rules["architecture"])) if self.nvcc or self.uses_nvrtc else []

    @property
    def gpus(self) -> list[str]:
        return [f"sm_{number}" for number in self.architectures]

    def without_cuda(self) -> "Toolchain":
        return replace(self, nvcc=None)

    def ninja_file(self, objects: Mapping[str, str], flags: Sequence[str]) -> str:
        """For a folder that holds the generated files in gen/, and this package as opgen/."""
        lines = []
        for suffix in self.suffixes:
            command = _quoted(self._compiler(suffix, flags, self.rules["gencode"]))
            lines += [
                f"rule compile{suffix}\n  description = $in",
                f"  command = {command} -c $in -o $out.draft && mv $out.draft $out",
            ]
        for source, target in objects.items():
            lines += [f"build {target}: compile{Path(source).suffix} gen/{source}"]
        linker = _quoted(self._linker({Path(source).suffix for source in objects}))
        lines += [
            "rule link\n  description = linking",
            f"  command = {linker} $in -Lopgen/lib -l:libopgen.so.0 -o draft && mv draft $out",
            f"build {LIBRARY}: link {' '.join(objects.values())} opgen/lib/libopgen-plan.a",
        ]
        return "\n".join(lines) + "\n"

    def preprocessors(self, source: Path, source_text: bytes, flags: Sequence[str]) -> list[list[str]]:
        """A command for each pass that the compiler makes over a source."""
        if source.suffix != ".cu":
            return [[*self._compiler(source.suffix, flags, []), "-E", "-dD", "-P", str(source)]]
        if not source_text:  # nvcc would read its own headers, which its version settles
            return [[*self._nvcc(), "--version"]]
        passes = [[f"-arch=compute_{number}"] for number in self.rules["architecture"]]
        passes += [[*passes[0], "-Xcompiler=-U__CUDA_ARCH__"]]
        ending = ["-E", "-Xcompiler=-dD,-P", str(source)]
        return [[*self._compiler(".cu", flags, targets), *ending] for targets in passes]

    def _compiler(self, suffix: str, flags: Sequence[str], targets: list[str]) -> list[str]:
        ending = ["-Iopgen/include", *flags]
        if suffix == ".c":
            return [*shlex.split(self.cc), "-fPIC", *self.rules["c"], *ending]
        if suffix == ".cpp":
            return [
                *shlex.split(self.cxx),
                "-std=c++17",
                "-O3",
                "-fPIC",
                *self.rules["cpp"],
                *self.for_this_cpu,
                *ending,
            ]
        return [
            *self._nvcc(),
            "-std=c++17",
            "-Xcompiler=-fPIC",
            *self.rules["cuda"],
            *targets,
            *map(_escaped_for_nvcc, ending),
        ]

    def _nvcc(self) -> list[str]:
        """Its host compiler is one program: the g++ of "ccache g++ -Wall"."""
        programs = takewhile(lambda word: not word.startswith("-"), shlex.split(self.cxx))
        return [str(self.nvcc), "-ccbin", os.environ.get("NVCC_CCBIN") or [*programs][-1]]

    def _linker(self, suffixes: set[str]) -> list[str]:
        """An exported library finds libopgen beside it."""
        options = "--version-script=opgen/share/opgen/exports-c.map,-rpath,$ORIGIN"
        if ".cu" not in suffixes:
            return [*shlex.split(self.cxx if ".cpp" in suffixes else self.cc), "-shared", f"-Wl,{options}"]
        # NVIDIA's Python packages put their libraries in lib, and nvcc looks in lib64.
        folder = Path(self._nvcc()[0]).parents[1] / "lib"
        return [*self._nvcc(), "-shared", "-nodlink", f"-Xlinker={options}", f"-L{folder}"]


def _escaped_for_nvcc(flag: str) -> str:
    """It would end a definition at a comma, and drop its backslashes."""
    return re.sub(r"[\\,]", r"\\\g<0>", flag) if flag.startswith("-D") else flag


def _quoted(words: list[str]) -> str:
    return shlex.join(words).replace("$", "$$")


def _native_options(toolchain: Toolchain) -> list[str]:
    """With a mark of what `native` stands for, since several machines may share a cache."""
    options = toolchain.rules["native"]
    macros = [*shlex.split(toolchain.cxx), *options, "-E", "-dM", "-xc++", os.devnull]
    machine = run(macros).stdout
    return [*options, f"-DOPGEN_MACHINE={zlib.crc32(machine)}"]


def choose_toolchain(
    cuda: bool | None, gpu_arch: Sequence[int], cpu_arch: str, lazy: bool, specialize: bool
) -> Toolchain:
    if cpu_arch not in ("all", "native"):
        raise ValueError(f"cpu_arch is 'all' or 'native', and not {cpu_arch!r}")
    found = _find_compilers(cuda, gpu_arch, lazy, specialize)
    return replace(found, for_this_cpu=_native_options(found)) if cpu_arch == "native" else found


@functools.cache
def _rules(cc: str, architectures: str) -> Manifest:
    return dict(read_manifest(["--gpu-arch", architectures], cc))


def _find_compilers(cuda: bool | None, gpu_arch: Sequence[int], lazy: bool, specialize: bool) -> Toolchain:
    cc, cxx = os.environ.get("CC") or "cc", os.environ.get("CXX") or "c++"
    architectures = [] if cuda is False else list(gpu_arch) or native_architectures()
    nvcc = find_nvcc() if architectures or cuda else None
    uses_nvrtc = bool(architectures or cuda) and specialize and (lazy or not nvcc) and has_nvrtc()
    if not (nvcc or uses_nvrtc):
        if cuda or (gpu_arch and cuda is None):
            raise BuildError(NEEDS_NVCC + "; NVRTC would do too" * specialize)
        return Toolchain(cc, cxx, None, _rules(cc, ""))
    try:
        rules = _rules(cc, ",".join(map(str, architectures)))
        if nvcc and not uses_nvrtc:
            _check_age(nvcc, rules["oldest-cuda"][0])
    except BuildError as error:
        raise BuildError(f"{error}; cuda=False builds for the CPU alone") from None
    return Toolchain(cc, cxx, nvcc, rules, uses_nvrtc=uses_nvrtc)
