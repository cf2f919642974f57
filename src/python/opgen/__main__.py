"""The opgen command, which is the generator itself."""

import os
import sys

from ._build.generator import GENERATOR


def main() -> None:
    os.execv(GENERATOR, ["opgen", *sys.argv[1:]])


if __name__ == "__main__":
    main()
