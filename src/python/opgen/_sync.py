"""A `require` that failed on a GPU, and that no later call has raised."""

import atexit
import sys

from . import _native


def sync() -> None:
    """Waits for the GPUs that opgen has used, and raises ValueError if a `require` has failed."""
    _native.sync()


@atexit.register
def _print_failures() -> None:
    while True:
        try:
            return sync()
        except ValueError as failure:
            print(f"opgen: a call failed, and nothing collected that: {failure}", file=sys.stderr)
        except RuntimeError:  # CUDA's own, which the framework reports
            return None
