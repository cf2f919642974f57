"""When the generator's surroundings fail it, nothing is left that a later build would trust."""

import ctypes
import os
import re
import resource
import subprocess
import time

import pytest
from support.paths import GENERATED, opgen

OLD = "MAP(a, f32, (out T y), y = 1)\nMAP(b, f32, (out T y), y = 1)\n"
NEW = OLD.replace("f32", "f64")


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".tmp"}


@pytest.fixture
def out(tmp_path):
    """Holds the old list's files. Afterwards it still must, and the next run must mend it."""
    folder, source = tmp_path / "out", tmp_path / "list.def"
    source.write_text(OLD)
    opgen("-o", folder, source)
    old = files(folder)
    source.write_text(NEW)
    yield folder
    assert files(folder) == old
    opgen("-o", folder, source)
    opgen("-o", tmp_path / "fresh", source)
    assert files(folder) == files(tmp_path / "fresh") != old
    assert not list(folder.glob("*.tmp"))


def failure(out, **options):
    result = opgen("-o", out, out.parent / "list.def", check=False, **options)
    assert result.returncode == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("variable", "script", "message"),
    [
        ("OPGEN_M4", None, "cannot run '.*': No such file"),
        ("OPGEN_CC", None, "cannot run '.*': No such file"),
        ("OPGEN_M4", "echo trouble >&2; exit 1", "trouble\nopgen: error: m4 failed"),
        ("OPGEN_M4", 'm4 "$@" | head -n 150', "m4 failed"),
        ("OPGEN_M4", 'm4 "$@"; kill -9 $$', "Killed\nopgen: error: m4 failed"),
        ("OPGEN_CC", 'cc "$@"; exit 1', "the C preprocessor refused"),
        ("OPGEN_CC", "exit 0", "gave no preprocessed text"),
    ],
)
def test_a_helper_program_is_missing_or_fails(out, variable, script, message):
    program = out.parent / "program"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    assert re.search(message, failure(out, env={variable: str(program)}))


def test_the_disk_fills_among_the_outputs(out):
    (out / "ops_b.cu.tmp").symlink_to("/dev/full")
    assert "ops_b.cu: No space left on device" in failure(out)


@pytest.mark.parametrize("room", [100, 4000])
def test_the_disk_fills_among_the_temporary_files(out, room):
    errors = failure(out, before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert re.search("File (size limit|too large)", errors)


def test_the_folder_is_read_only(out):
    def lose_roots_right_to_write_anywhere():
        capbset_drop, dac_override = 24, 1
        ctypes.CDLL(None).prctl(capbset_drop, dac_override, 0, 0, 0)

    out.chmod(0o555)
    try:
        assert "Permission denied" in failure(out, before=lose_roots_right_to_write_anywhere)
    finally:
        out.chmod(0o755)


def test_a_kill_in_mid_run(out):
    os.mkfifo(out / "ops_b.cu.tmp")  # where it stops, with the earlier drafts written
    command = [GENERATED / "opgen", "-o", out, out.parent / "list.def"]
    process = subprocess.Popen(command, env={"PATH": os.environ["PATH"]})
    while process.poll() is None and not (out / "ops_b.hpp.tmp").exists():
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -9
    (out / "ops_b.cu.tmp").unlink()
