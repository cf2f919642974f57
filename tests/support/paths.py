"""Where the sources and the build are, and how to run what is there."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("OPGEN_BUILD", "build")
INCLUDE = ROOT / "src" / "include"
GENERATED = BUILD / "gen"
SKIPPED = 77  # the exit status of a test program that cannot run here


def run(*command, cwd=None, env=None, check=True, before=None):
    # Under the sanitizers Python needs their runtime preloaded, and its children do not.
    inherited = {k: v for k, v in os.environ.items() if k not in ("LD_PRELOAD", "ASAN_OPTIONS")}
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=inherited | (env or {}),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=1800,
        preexec_fn=before,
    )
    assert not check or result.returncode == 0, (result.stdout + result.stderr)[-6000:]
    return result


def built_with_cuda():
    return "cuda" in json.loads((BUILD / "meson-info/intro-compilers.json").read_text())["host"]


needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
needs_cuda_build = pytest.mark.skipif(
    not (shutil.which("nvcc") and built_with_cuda()), reason="no nvcc, or built without CUDA"
)


def oldest(name):
    """The folder of the oldest supported CUDA, or of a Python with old packages."""
    folder = ROOT / ".tools/oldest" / name
    if not folder.exists():
        pytest.skip("./run oldest installs the oldest supported versions")
    return folder


def is_sanitized():
    return "libasan" in os.environ.get("LD_PRELOAD", "")


def run_program(path, *arguments):
    """Runs a built program that checks itself."""
    if not (BUILD / path).exists() and not built_with_cuda():
        pytest.skip("built without CUDA")
    result = run(BUILD / path, *arguments, check=False)
    if result.returncode == SKIPPED:
        pytest.skip(result.stdout.strip())
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def opgen(*arguments, **options):
    return run(GENERATED / "opgen", *arguments, **options)
