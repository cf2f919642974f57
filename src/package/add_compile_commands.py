#!/usr/bin/env python3
"""usage: add_compile_commands.py C_COMPILER GENERATOR ARGUMENTS...

Meson runs this once it has written compile_commands.json, which lacks the headers.
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def file_of(entry: dict[str, str]) -> str:
    return os.path.normpath(os.path.join(entry["directory"], entry["file"]))


def main(database: Path, compiler: str, command: list[str]) -> None:
    environment = {**os.environ, "OPGEN_CC": compiler}
    added = json.loads(os.fsdecode(subprocess.check_output(command, env=environment)))
    entries = json.loads(os.fsdecode(database.read_bytes()))
    known = set(map(file_of, entries))
    entries += [entry for entry in added if file_of(entry) not in known]
    database.write_bytes(os.fsencode(json.dumps(entries, indent=2, ensure_ascii=False)))


if __name__ == "__main__":
    found = Path(os.environ["MESON_BUILD_ROOT"], "compile_commands.json")
    if found.exists():  # only Ninja's back end writes one
        main(found, sys.argv[1], sys.argv[2:])
