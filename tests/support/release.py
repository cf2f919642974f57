"""The last release, from git's history."""

import fcntl
import functools
import shutil

import pytest

from .paths import BUILD, ROOT, built_with_cuda, run

COMMIT = "c88b39d"
FOLDER = BUILD / f"release-{COMMIT}"


def git(*arguments, check=False):
    return run("git", *arguments, cwd=ROOT, check=check).returncode == 0


@functools.cache
def is_at_hand():
    return bool(shutil.which("git")) and git("cat-file", "-e", COMMIT)


def once(name, make):
    """Makes FOLDER/name, once for all processes and runs."""
    if not is_at_hand():
        pytest.skip(f"git's history lacks {COMMIT}")
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (FOLDER / f"{name}.done").exists():
            shutil.rmtree(FOLDER / name, ignore_errors=True)
            make(FOLDER / name)
            (FOLDER / f"{name}.done").touch()
    return FOLDER / name


def sources():
    def unpack(folder):
        git("archive", f"--output={folder}.tar", COMMIT, check=True)
        folder.mkdir()
        run("tar", "-xf", f"{folder}.tar", "-C", folder)

    return once("sources", unpack)


def build():
    """Its generator, its runtime, and libold.so of its tests/lists/golden.def."""

    def compile(folder):
        cuda = "enabled" if built_with_cuda() else "disabled"
        options = ["-Dops=tests/lists/golden.def", "-Dops_prefix=old", f"-Dcuda={cuda}"]
        run("meson", "setup", folder, sources(), *options, "-Ddefault_library=shared")
        run("meson", "compile", "-C", folder)

    return once("build", compile)


def each_version_of(path):
    """Parametrizes `examples` with a folder as it is, and as it was released if that differs."""
    finders = {"today": lambda: ROOT / path}
    if is_at_hand() and not git("diff", "--quiet", COMMIT, "--", path):
        finders["released"] = lambda: sources() / path
    return pytest.mark.parametrize("examples", finders.values(), ids=list(finders))
