"""A kernel of one's own, with a block size to choose and no functor, called from PyTorch."""

import struct
import sys
from pathlib import Path

import opgen
import torch

ops = opgen.build(Path(__file__).with_name("rows.def"), cuda=True)
if not torch.cuda.is_available():
    print("no GPU: it is built, and has not run")
    sys.exit(77)

for dtype in (torch.float16, torch.float32):
    x = torch.randint(-9, 9, (5, 1000), device="cuda").to(dtype)
    for block in (64, 256):
        sums = x.new_full((len(x),), torch.nan, dtype=torch.float32)
        ops.sum_rows(x, sums, struct.pack("ii", *x.shape), BLOCK=block)
        if not torch.equal(sums, x.float().sum(dim=1)):
            sys.exit(f"{dtype} in blocks of {block}: WRONG")
        print(f"{dtype} in blocks of {block}: correct")
