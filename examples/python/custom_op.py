"""An operator and its backward as PyTorch custom ops, for autograd and torch.compile."""

from pathlib import Path
from typing import Any

import opgen
import torch

ops = opgen.build(Path(__file__).with_name("mish.def"))

mish = torch.library.custom_op("my::mish", ops.mish, mutates_args=(), schema="(Tensor x) -> Tensor")
mish_backward = torch.library.custom_op(
    "my::mish_backward",
    ops.mish_backward,
    mutates_args=(),
    schema="(Tensor x, Tensor dy) -> Tensor",
)
mish.register_fake(lambda x: x.new_empty(x.shape))
mish_backward.register_fake(lambda x, dy: x.new_empty(x.shape))


def save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs)


mish.register_autograd(lambda ctx, dy: mish_backward(*ctx.saved_tensors, dy), setup_context=save)

if __name__ == "__main__":
    device = "cuda" if torch.cuda.is_available() else "cpu"
    x = torch.randn(5, 7, dtype=torch.float64, device=device, requires_grad=True)
    torch.testing.assert_close(mish(x), torch.nn.functional.mish(x))
    torch.autograd.gradcheck(mish, x)
    torch.library.opcheck(mish, (x,))
    print("ok")
