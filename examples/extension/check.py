"""Checks each instance of the extension that setup.py has built here."""

import sys
from pathlib import Path

import torch

torch.ops.load_library(str(next(Path(__file__).parent.glob("rows.*.so"))))
if not torch.cuda.is_available():
    print("no GPU")
    sys.exit(77)

for dtype in (torch.float32, torch.float16, torch.bfloat16):
    for size in range(1, 17):
        x = torch.randn(1000, size, device="cuda").to(dtype)
        torch.testing.assert_close(torch.ops.rows.sum(x), x.float().sum(1))
try:
    torch.ops.rows.sum(torch.ones(2, 17, device="cuda"))
except RuntimeError as error:
    print(f"48 instances are correct, and another is refused: {error}")
else:
    sys.exit("an instance that is not listed was called")
