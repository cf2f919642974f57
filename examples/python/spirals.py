"""The model of docs/tutorial.md, which learns to tell three spirals apart."""

from pathlib import Path

import opgen
import torch

ops = opgen.build(Path(__file__).with_name("spirals.def"), lazy=True)
torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)


def spirals(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    labels, radius = torch.randint(3, (count,)), 0.2 + torch.rand(count)
    angle = 4 * radius + 2 * torch.pi / 3 * labels + 0.2 * torch.randn(count)
    return torch.stack([radius * angle.cos(), radius * angle.sin()], 1), labels


first, second, last = torch.nn.Linear(2, 64), torch.nn.Linear(64, 64), torch.nn.Linear(64, 3)
gain = torch.ones(64, requires_grad=True)
weights = [*first.parameters(), *second.parameters(), *last.parameters(), gain]
speeds = [torch.zeros_like(w) for w in weights]


def model(points: torch.Tensor) -> torch.Tensor:
    hidden = ops.norm(ops.leaky(first(points)), gain)
    logits: torch.Tensor = last(ops.leaky(second(hidden)))
    return logits


for _ in range(300):
    points, labels = spirals(256)
    gradients = torch.autograd.grad(ops.loss(model(points), labels).mean(), weights)
    with torch.no_grad():
        ops.descend(weights, speeds, gradients, rate=0.05)

points, labels = spirals(10_000)
print(f"{(model(points).argmax(1) == labels).float().mean():.1%} of new points are right")
