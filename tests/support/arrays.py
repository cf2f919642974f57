"""Arrays in a queue's memory, between guard bytes."""

import numpy as np

from . import types

GUARD = 256  # bytes on each side, which also keeps the allocation's alignment
POISON = 0xA5


class Memory:
    def __init__(self, queue, values, offset):
        self.queue, self.address = queue, None
        self.start = GUARD + offset * values.itemsize
        self.end = self.start + values.nbytes
        self.initial = np.full(self.end + GUARD, POISON, np.uint8)
        self.initial[self.start : self.end] = np.ascontiguousarray(values).ravel().view(np.uint8)
        self.address = queue.alloc(self.initial.size)
        queue.copy(self.address, self.initial.ctypes.data, self.initial.size)

    def __del__(self):
        self.queue.free(self.address)

    def read(self):
        now = np.empty_like(self.initial)
        self.queue.copy(now.ctypes.data, self.address, now.size)
        assert (now[: self.start] == POISON).all(), "bytes before the array were written"
        assert (now[self.end :] == POISON).all(), "bytes after the array were written"
        return now


class Array:
    """Indexing and view() give views of the same memory, as in NumPy."""

    def __init__(self, memory, mirror):
        self.memory, self.mirror = memory, mirror  # the mirror has our layout, in memory.initial
        self.offset = mirror.ctypes.data - memory.initial.ctypes.data
        self.address = memory.address + self.offset
        self.shape, self.size = mirror.shape, mirror.size

    def view(self, change):
        return Array(self.memory, change(self.mirror))

    def __getitem__(self, index):
        return self.view(lambda mirror: mirror[index])

    def tensor(self):
        if self.mirror.dtype.names:
            shape, strides = (*self.shape, self.mirror.itemsize), (*self.mirror.strides, 1)
            return self.memory.queue.tensor(self.address, "u8", shape, strides)
        strides = [stride // self.mirror.itemsize for stride in self.mirror.strides]
        name = types.NAME[self.mirror.dtype]
        return self.memory.queue.tensor(self.address, name, self.shape, strides)

    def read(self):
        now, mirror = self.memory.read(), self.mirror
        if self.size == 0:
            return mirror.copy()
        return np.ndarray(self.shape, mirror.dtype, now, self.offset, mirror.strides).copy()

    def write(self):
        """After a change to the mirror."""
        memory = self.memory
        memory.queue.copy(memory.address, memory.initial.ctypes.data, memory.initial.size)

    def is_untouched(self):
        return np.array_equal(self.memory.read(), self.memory.initial)


def upload(queue, values, offset=0):
    """`offset` elements past a 16-byte boundary."""
    memory = Memory(queue, values, offset)
    mirror = memory.initial[memory.start : memory.end].view(values.dtype).reshape(values.shape)
    return Array(memory, mirror)


def given(queue, name, values, offset=0):
    return upload(queue, types.array(name, values), offset)


def poisoned(queue, name, shape, offset=0):
    values = np.empty(shape, types.dtype_of(name))
    values.reshape(-1).view(np.uint8)[:] = POISON
    return upload(queue, values, offset)


def evaluate(queue, op, t, *inputs, shape=None, **options):
    """Calls by table with every argument but the `out` ones. Returns what the operator wrote."""
    inputs = iter(inputs)
    arguments = []
    for role, name in zip(op.roles, op.types[t], strict=True):
        value = None if role == "out" else next(inputs)
        if role not in ("out", "scalar"):
            value = upload(queue, value if hasattr(value, "dtype") else types.array(name, value))
        arguments.append(value)
    if shape is None:
        walked = [a for a, role in zip(arguments, op.roles, strict=True) if role in ("in", "inout")]
        shape = np.broadcast_shapes(*(array.shape for array in walked))
    written = []
    for at, (role, name) in enumerate(zip(op.roles, op.types[t], strict=True)):
        if role == "out":
            arguments[at] = poisoned(queue, name, shape)
        if role in ("out", "inout", "target"):
            written.append(arguments[at])
    op(queue, *arguments, type=t, **options)
    results = [array.read() for array in written]
    return results[0] if len(results) == 1 else results
