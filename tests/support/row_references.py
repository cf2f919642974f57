"""What the shipped ROW operators and Philox should give, in f64 and in Python's integers."""

import numpy as np


def log_softmax(x):
    with np.errstate(invalid="ignore"):
        shifted = x - x.max(-1, keepdims=True)
        return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def softmax(x):
    return np.exp(log_softmax(x))


def rms_norm(x, w, eps):
    return x / np.sqrt(np.square(x).mean(-1, keepdims=True) + eps) * w


def layer_norm(x, w, b, eps):
    centred = x.astype(np.longdouble) - x.astype(np.longdouble).mean(-1, keepdims=True)
    return (rms_norm(centred, w, eps) + b).astype(np.float64)


def cross_entropy(x, labels):
    n = x.shape[-1]
    picked = np.take_along_axis(log_softmax(x), labels.clip(0, n - 1)[..., None], -1)[..., 0]
    return np.where(labels < 0, 0, -picked)


def philox(counter, key):
    """Philox4x32-10 of four words and two. Each may be an array of u64."""
    (a, b, c, d), (low, high), word = counter, key, 2**32 - 1
    for _ in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b, c, d = second >> 32 ^ b ^ low, second & word, first >> 32 ^ d ^ high, first & word
        low, high = (low + 0x9E3779B9) & word, (high + 0xBB67AE85) & word
    return a, b, c, d


def random_bits(seed, k):
    seed, k = np.broadcast_arrays(np.asarray(seed, np.uint64), np.asarray(k, np.uint64))
    block = philox((k >> 2 & 2**32 - 1, k >> 34, 0 * k, 0 * k), (seed & 2**32 - 1, seed >> 32))
    return np.choose((k % 4).astype(int), block).astype(np.uint32)


def random_uniform(seed, k):
    return ((random_bits(seed, k) >> 9) + 0.5) / 2**23
