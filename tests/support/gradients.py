"""A library with gradients, compiled as it is called, and random arguments for any operator."""

import functools

import numpy as np

from .package import opgen
from .paths import BUILD, ROOT

ROWS, COLUMNS, TABLE = 3, 5, 20
SCALARS = {"lo": 0.8, "hi": 1.5, "P": 3, "K": 2, "n": COLUMNS}
SHAPES = {
    "ELEMENT": (ROWS, COLUMNS),
    "ROW": (ROWS,),
    "COLUMN": (COLUMNS,),
    "WHOLE": (TABLE,),
    "SINGLE": (),
}


def built(path):
    options = {"cache": BUILD / "cache", "lazy": True, "progress": False, "cpu_arch": "native"}
    return opgen.build(path, include_dirs=[ROOT], **options)


trained = built(ROOT / "tests/lists/gradients.def")


def entries_of(library):
    module = library.__reduce__()[1][0]
    return {own.name: own for own in opgen._table.ENTRIES.values() if own.library == module}


DIFFERENTIABLE = [name for name, entry in entries_of(trained).items() if entry.backward]
# The values of the others are coarser than their slopes, or they detach. Each has its own test.
SMOOTH = sorted(set(DIFFERENTIABLE) - {"quantize_fp8", "rounded", "helped", "mixed", "route"})


def random_value(argument, dtype, shape, rng):
    if not argument.is_array:
        return SCALARS.get(argument.name, argument.default or (0.3 if "float" in dtype else 2))
    if "float" in dtype:
        return rng.uniform(0.5, 1 if argument.name.endswith("_p") else 2, shape)
    return rng.integers(2 if dtype == "bool" else ROWS + 1, size=shape)


@functools.cache
def call_of(library, name, seed=0):
    """Its values with their types, in the instance that has most f64, and its keywords."""
    entry, rng, table = entries_of(library)[name], np.random.default_rng(seed), opgen._table
    widths = [{"f64": 2, "f32": 1}.get(own, 0) for own in table.TYPES]
    instance = max(
        range(len(entry.types)),
        key=lambda at: sum(widths[own.types[at]] for own in entry.arguments),
    )
    values = []
    for own in entry.given:
        dtype = table.DTYPE_NAMES[own.types[instance]]
        shape = SHAPES.get(table.Extent(own.extent).name, ())
        shape += tuple(SCALARS.get(size, size) for size in own.inner)
        values.append((random_value(own, dtype, shape, rng), dtype if own.is_array else None))
    keywords = {"axis": -1} if entry.folds_axes else {}
    if not any(own.is_whole for own in entry.given):
        keywords["shape"] = SHAPES["ELEMENT"]
    if entry.has_open_type:
        keywords["dtype"] = table.TYPES[entry.named_types[instance]]
    return values, keywords


def wanted_of(name):
    """The places of the values that have a gradient, by the backward's names."""
    entry = entries_of(trained)[name]
    names = {own.name for own in entry.backward.written}
    return [
        at for at, own in enumerate(entry.given) if f"grad_{own.name}" in names or own.is_written
    ]
