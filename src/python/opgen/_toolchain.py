"""The programs and flags that turn generated sources into a library, as a Ninja file."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
GENERATOR = PACKAGE / "bin/opgen"
OLDEST_ARCHITECTURE = 75
LIBRARY = "library.so"


def find_nvcc() -> str | None:
    """On the PATH, in the usual place, or from NVIDIA's Python packages."""
    homes = [os.environ.get("CUDA_HOME", "/usr/local/cuda")]
    homes += [f"{folder}/nvidia/cu13" for folder in sys.path]
    return shutil.which("nvcc") or shutil.which("nvcc", path=":".join(f"{h}/bin" for h in homes))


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

    def ninja_file(self, generated: list[str], flags: list[str]) -> str:
        """For a folder that holds the generated files in gen/, and this package as opgen/."""
        commands = self._compilers(["-O3", "-Iopgen/include", *flags])
        sources = [Path("gen", name) for name in generated if Path(name).suffix in commands]
        lines = []
        for suffix, command in commands.items():
            lines += [
                f"rule compile{suffix}",
                f"  command = {_quoted(command)} -MD -MF $out.d -c $in -o $out",
                "  description = $in\n  depfile = $out.d\n  deps = gcc",
            ]
        lines += [f"build {source}.o: compile{source.suffix} {source}" for source in sources]
        objects = " ".join(f"{source}.o" for source in sources)
        linker = _quoted(self._linker())
        lines += [
            "rule link\n  description = linking",
            f"  command = {linker} $in -Lopgen/lib -l:libopgen.so.0 -o draft && mv draft $out",
            f"build {LIBRARY}: link {objects} opgen/lib/libopgen-plan.a",
        ]
        return "\n".join(lines) + "\n"

    def _compilers(self, flags: list[str]) -> dict[str, list[str]]:
        bodies = json.loads((PACKAGE / "flags.json").read_text())
        shared = ["-fPIC", "-fvisibility=hidden"]
        commands = {
            ".c": [*shlex.split(self.cc), *shared, *flags],
            ".cpp": [
                *shlex.split(self.cxx),
                "-std=c++17",
                *shared,
                *bodies["host"].split(),
                *flags,
            ],
        }
        if self.nvcc:
            targets = [f"arch=compute_{number},code=sm_{number}" for number in self.architectures]
            targets += ["arch=compute_{0},code=compute_{0}".format(max(self.architectures))]
            commands[".cu"] = [self.nvcc, "-std=c++17", f"-Xcompiler={','.join(shared)}"]
            commands[".cu"] += [f"-gencode={target}" for target in targets]
            commands[".cu"] += [*bodies["nvcc"].split(), *flags]
        return commands

    def _linker(self) -> list[str]:
        script = "--version-script=opgen/share/opgen/exports.map"
        if not self.nvcc:
            return [*shlex.split(self.cxx), "-shared", f"-Wl,{script}"]
        # NVIDIA's Python packages put their libraries in lib, and nvcc looks in lib64.
        folder = Path(self.nvcc).parents[1] / "lib"
        return [self.nvcc, "-shared", "-nodlink", f"-Xlinker={script}", f"-L{folder}"]


def _quoted(words: list[str]) -> str:
    return shlex.join(words).replace("$", "$$")
