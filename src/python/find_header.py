"""Prints the folder in which an installed Python distribution keeps a C header."""

import sys
from importlib import metadata
from pathlib import Path


def folder_of(distribution: str, header: str) -> Path:
    for file in metadata.files(distribution) or []:
        if file.match(f"include/{header}"):
            return Path(file.locate()).parents[header.count("/")]
    sys.exit(f"{distribution} has no {header}")


if __name__ == "__main__":
    print(folder_of(*sys.argv[1:]))
