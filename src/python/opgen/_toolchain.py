"""The programs and flags that turn generated sources into a library, as a Ninja file."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
GENERATOR = PACKAGE / "bin/opgen"
OLDEST_CUDA = (12, 1)
OLDEST_ARCHITECTURE = 70
DEFAULT_ARCHITECTURE = 75  # the oldest that CUDA 13 compiles for
LIBRARY = "library.so"


def find_nvcc() -> str | None:
    """Under CUDA_HOME, on the PATH, in the usual place, or from NVIDIA's Python packages."""
    folders = [f"{home}/bin" for home in [os.environ.get("CUDA_HOME")] if home]
    folders += [*os.get_exec_path(), "/usr/local/cuda/bin"]
    folders += [f"{folder}/nvidia/cu13/bin" for folder in sys.path]
    found = shutil.which("nvcc", path=os.pathsep.join(folders))
    return found and os.path.abspath(found)


def cuda_version(nvcc: str) -> tuple[int, ...] | None:
    banner = subprocess.run([nvcc, "--version"], capture_output=True, text=True).stdout
    release = re.search(r"release (\d+)\.(\d+)", banner)
    return tuple(map(int, release.groups())) if release else None


def find_ninja() -> str:
    try:
        import ninja
    except ImportError:
        return "ninja"
    return shutil.which("ninja", path=ninja.BIN_DIR) or "ninja"


def native_architectures() -> list[int]:
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    words = subprocess.run(query, capture_output=True, text=True).stdout.split()
    numbers = [word.replace(".", "") for word in words]
    return sorted({int(number) for number in numbers}) if all(map(str.isdigit, numbers)) else []


@dataclass(frozen=True)
class Toolchain:
    cc: str
    cxx: str
    nvcc: str | None
    architectures: Sequence[int]

    @property
    def suffixes(self) -> list[str]:
        return [".c", ".cpp", ".cu"] if self.nvcc else [".c", ".cpp"]

    def ninja_file(self, objects: Mapping[str, str], flags: Sequence[str]) -> str:
        """For a folder that holds the generated files in gen/, and this package as opgen/."""
        lines = []
        for suffix in self.suffixes:
            command = _quoted(self._compiler(suffix, flags, self._targets()))
            lines += [
                f"rule compile{suffix}\n  description = $in",
                f"  command = {command} -c $in -o $out.draft && mv $out.draft $out",
            ]
        for source, target in objects.items():
            lines += [f"build {target}: compile{Path(source).suffix} gen/{source}"]
        linker = _quoted(self._linker())
        lines += [
            "rule link\n  description = linking",
            f"  command = {linker} $in -Lopgen/lib -l:libopgen.so.0 -o draft && mv draft $out",
            f"build {LIBRARY}: link {' '.join(objects.values())} opgen/lib/libopgen-plan.a",
        ]
        return "\n".join(lines) + "\n"

    def preprocessors(self, source: Path, flags: Sequence[str]) -> list[list[str]]:
        """A command for each pass that the compiler makes over a source."""
        if source.suffix != ".cu":
            return [[*self._compiler(source.suffix, flags, []), "-E", "-dD", "-P", str(source)]]
        passes = [[f"-arch=compute_{number}"] for number in self.architectures]
        passes += [[*passes[0], "-Xcompiler=-U__CUDA_ARCH__"]]
        ending = ["-E", "-Xcompiler=-dD,-P", str(source)]
        return [[*self._compiler(".cu", flags, targets), *ending] for targets in passes]

    def _targets(self) -> list[str]:
        """Machine code for each architecture, and PTX for the newest."""
        codes = [(number, "sm") for number in self.architectures]
        codes += [(number, "compute") for number in sorted(self.architectures)[-1:]]
        return [f"-gencode=arch=compute_{number},code={form}_{number}" for number, form in codes]

    def _compiler(self, suffix: str, flags: Sequence[str], targets: list[str]) -> list[str]:
        bodies = json.loads((PACKAGE / "flags.json").read_text())
        shared, ending = ["-fPIC", "-fvisibility=hidden"], ["-O3", "-Iopgen/include", *flags]
        if suffix == ".c":
            return [*shlex.split(self.cc), *shared, *ending]
        if suffix == ".cpp":
            return [*shlex.split(self.cxx), "-std=c++17", *shared, *bodies["host"].split(), *ending]
        options = ["-std=c++17", f"-Xcompiler={','.join(shared)}", *bodies["nvcc"].split()]
        return [*self._nvcc(), *options, *targets, *ending]

    def _nvcc(self) -> list[str]:
        """Its host compiler is one program: the g++ of "ccache g++ -Wall"."""
        programs = takewhile(lambda word: not word.startswith("-"), shlex.split(self.cxx))
        return [str(self.nvcc), "-ccbin", os.environ.get("NVCC_CCBIN") or [*programs][-1]]

    def _linker(self) -> list[str]:
        script = "--version-script=opgen/share/opgen/exports.map"
        if not self.nvcc:
            return [*shlex.split(self.cxx), "-shared", f"-Wl,{script}"]
        # NVIDIA's Python packages put their libraries in lib, and nvcc looks in lib64.
        folder = Path(self.nvcc).parents[1] / "lib"
        return [*self._nvcc(), "-shared", "-nodlink", f"-Xlinker={script}", f"-L{folder}"]


def _quoted(words: list[str]) -> str:
    return shlex.join(words).replace("$", "$$")
