"""Data-parallel training, in which each rank updates its own share of the parameters.

    torchrun --standalone --nproc-per-node 2 data_parallel.py [FILE FOR THE RESULT]

It uses NCCL where each rank can have a GPU, and Gloo on the CPU otherwise.
"""

import os
import sys
from pathlib import Path

import opgen
import torch
import torch.distributed as dist
from torch import Tensor

STEPS, SAMPLES = 5, 240
LIMIT, LEARNING_RATE, MOMENTUM = 0.5, 0.1, 0.9


def make_problem(device: torch.device) -> tuple[torch.nn.Module, Tensor, Tensor]:
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(16, 64), torch.nn.Tanh(), torch.nn.Linear(64, 4))
    x = torch.randn(SAMPLES, 16)
    return model.to(device), x.to(device), (3 * x[:, :4].sin()).to(device)


def join_ranks() -> torch.device:
    has_gpus = torch.cuda.device_count() >= int(os.environ["LOCAL_WORLD_SIZE"])
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if has_gpus else "cpu")
    dist.init_process_group("nccl" if has_gpus else "gloo", device_id=device if has_gpus else None)
    return device


def step(ops: opgen.Library, parameters: list[Tensor], momenta: list[Tensor]) -> Tensor:
    """Parameter k belongs to rank k % ranks, which alone has its momentum. Returns the norm."""
    rank, ranks = dist.get_rank(), dist.get_world_size()
    for k, parameter in enumerate(parameters):
        dist.reduce(parameter.grad, dst=k % ranks)
    own = parameters[rank::ranks]
    gradients = [parameter.grad for parameter in own]

    squares = parameters[0].new_zeros(len(own))
    ops.squares(gradients, out=list(squares))
    squared_norm = squares.sum()
    dist.all_reduce(squared_norm)

    ops.clipped_sgd(own, momenta, gradients, squared_norm, LIMIT, LEARNING_RATE, MOMENTUM)
    for k, parameter in enumerate(parameters):
        dist.broadcast(parameter, src=k % ranks)
    return squared_norm.sqrt()


def main() -> None:
    ops = opgen.build(Path(__file__).with_name("step.def"))  # one rank compiles, and the rest wait
    model, x, y = make_problem(join_ranks())
    own = slice(dist.get_rank(), None, dist.get_world_size())
    parameters = list(model.parameters())
    momenta = [torch.zeros_like(parameter) for parameter in parameters[own]]
    norms = []
    for _ in range(STEPS):
        model.zero_grad()
        ((model(x[own]) - y[own]).square().sum() / SAMPLES).backward()
        with torch.no_grad():
            norms.append(step(ops, parameters, momenta))
    if dist.get_rank() == 0:
        print(f"{dist.get_backend()}: gradient norms", *(f"{norm:.4f}" for norm in norms))
        for file in sys.argv[1:]:
            torch.save((model.state_dict(), torch.stack(norms)), file)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
