"""Trains a Llama-style model twice, with plain PyTorch and with llama.def, and compares the losses.

python llama.py                                        # small, with random weights
python llama.py HuggingFaceTB/SmolLM2-135M-Instruct    # needs huggingface_hub, safetensors
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import opgen
import torch
from torch.nn.functional import cross_entropy, linear, rms_norm, scaled_dot_product_attention, silu

Weights = dict[str, Any]
LEARNING_RATE, DECAY = 3e-4, 0.01
TABLE = "embed_tokens"  # which also makes the logits


@dataclass
class Config:
    vocab_size: int = 512
    hidden_size: int = 96
    intermediate_size: int = 256
    num_hidden_layers: int = 2
    num_attention_heads: int = 3
    num_key_value_heads: int = 1
    rms_norm_eps: float = 1e-5
    rope_theta: float = 1e5


class PlainOperations:
    def embed(self, table: Any, tokens: Any) -> Any:
        return torch.nn.functional.embedding(tokens, table)

    def rms_norm(self, x: Any, w: Any, eps: float) -> Any:
        return rms_norm(x, w.shape, w, eps)

    def add_rms_norm(self, x: Any, residual: Any, w: Any, eps: float) -> Any:
        total = x + residual
        return self.rms_norm(total, w, eps), total

    def rope(self, q: Any, k: Any, c: Any, s: Any) -> Any:
        halves = (x.chunk(2, -1) for x in (q, k))
        return [torch.cat([a * c - b * s, b * c + a * s], -1) for a, b in halves]

    def swiglu(self, gate: Any, x: Any) -> Any:
        return silu(gate) * x

    def loss(self, logits: Any, labels: Any) -> Any:
        return cross_entropy(logits.flatten(0, 1).float(), labels.flatten())

    def optimiser(self, weights: list[Any]) -> Callable[[], Any]:
        adamw = torch.optim.AdamW(weights, LEARNING_RATE, weight_decay=DECAY, fused=True)
        step: Callable[[], Any] = adamw.step
        return step


class GeneratedOperations(PlainOperations):
    def __init__(self) -> None:
        self.ops = opgen.build(Path(__file__).with_suffix(".def"), lazy=True)

    def embed(self, table: Any, tokens: Any) -> Any:
        return self.ops.embed(table.flatten(), tokens, shape=(*tokens.shape, table.shape[1]))

    def rms_norm(self, x: Any, w: Any, eps: float) -> Any:
        return self.ops.rms_norm(x, w, eps)

    def add_rms_norm(self, x: Any, residual: Any, w: Any, eps: float) -> Any:
        return self.ops.add_rms_norm(x, residual, w, eps)

    def rope(self, q: Any, k: Any, c: Any, s: Any) -> Any:
        pairs = (x.unflatten(-1, (2, -1)).mT for x in (q, k))  # of a head's two halves
        return [self.ops.rope(x, c, s, order="K").mT.flatten(-2) for x in pairs]

    def swiglu(self, gate: Any, x: Any) -> Any:
        return self.ops.swiglu(gate, x)

    def loss(self, logits: Any, labels: Any) -> Any:
        return self.ops.mean(self.ops.cross_entropy(logits, labels))

    def optimiser(self, weights: list[Any]) -> Callable[[], Any]:
        moments = [[torch.zeros_like(own, dtype=torch.float32) for own in weights] for _ in "mv"]
        count = 0

        def step() -> None:
            nonlocal count
            count += 1
            biases = 1 - 0.9**count, 1 - 0.999**count
            with torch.no_grad():
                self.ops.adamw(
                    weights, *moments, [w.grad for w in weights], LEARNING_RATE, DECAY, *biases
                )

        return step


class Llama:
    def __init__(self, config: Config, weights: Weights, do: PlainOperations, length: int) -> None:
        self.config, self.do = config, do
        self.weights = {name: own.clone().requires_grad_() for name, own in weights.items()}
        self.step = do.optimiser(list(self.weights.values()))
        self.head_size = config.hidden_size // config.num_attention_heads
        rates = config.rope_theta ** -(torch.arange(0, self.head_size, 2) / self.head_size)
        angles = torch.outer(torch.arange(length), rates)[None, :, None]
        self.turns = [own.to(weights[TABLE]) for own in (angles.cos(), angles.sin())]

    def project(self, x: Any, name: str) -> Any:
        return linear(x, self.weights[f"{name}_proj"])

    def attend(self, x: Any, name: str) -> Any:
        q, k, v = (
            self.project(x, f"{name}.{own}").unflatten(-1, (-1, self.head_size)) for own in "qkv"
        )
        q, k, v = (own.transpose(1, 2) for own in (*self.do.rope(q, k, *self.turns), v))
        mixed = scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        return self.project(mixed.transpose(1, 2).flatten(2), f"{name}.o")

    def feed(self, x: Any, name: str) -> Any:
        gated = self.do.swiglu(self.project(x, f"{name}.gate"), self.project(x, f"{name}.up"))
        return self.project(gated, f"{name}.down")

    def loss(self, tokens: Any) -> Any:
        do, weights, eps = self.do, self.weights, self.config.rms_norm_eps
        layers = [f"layers.{number}" for number in range(self.config.num_hidden_layers)]
        norms = [*(f"{layer}.input_layernorm" for layer in layers), "norm"]
        stream = do.embed(weights[TABLE], tokens[:, :-1])
        x = do.rms_norm(stream, weights[norms[0]], eps)
        for layer, following in zip(layers, norms[1:], strict=True):
            between = weights[f"{layer}.post_attention_layernorm"]
            x, stream = do.add_rms_norm(self.attend(x, f"{layer}.self_attn"), stream, between, eps)
            x, stream = do.add_rms_norm(
                self.feed(x, f"{layer}.mlp"), stream, weights[following], eps
            )
        return do.loss(linear(x, weights[TABLE]), tokens[:, 1:])

    def learn(self, loss: Any) -> Any:
        loss.backward()
        self.step()
        for own in self.weights.values():
            own.grad = None
        return loss.detach()


def random_weights(config: Config) -> Weights:
    wide, inner = config.hidden_size, config.intermediate_size
    keys = wide // config.num_attention_heads * config.num_key_value_heads
    matrices = {
        "self_attn.q": (wide, wide),
        "self_attn.k": (keys, wide),
        "self_attn.v": (keys, wide),
        "self_attn.o": (wide, wide),
        "mlp.gate": (inner, wide),
        "mlp.up": (inner, wide),
        "mlp.down": (wide, inner),
    }
    weights = {TABLE: 0.02 * torch.randn(config.vocab_size, wide), "norm": torch.ones(wide)}
    for number in range(config.num_hidden_layers):
        for name, shape in matrices.items():
            weights[f"layers.{number}.{name}_proj"] = 0.02 * torch.randn(shape)
        for name in ("input", "post_attention"):
            weights[f"layers.{number}.{name}_layernorm"] = torch.ones(wide)
    return weights


def downloaded(model: str) -> tuple[Config, Weights]:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    listed = json.loads(Path(hf_hub_download(model, "config.json")).read_text())
    if not listed["tie_word_embeddings"] or listed.get("rope_scaling"):
        sys.exit(f"{model}: this example needs tied embeddings, and RoPE with no scaling")
    weights = load_file(hf_hub_download(model, "model.safetensors"))
    named = {name.removeprefix("model.").removesuffix(".weight"): weights[name] for name in weights}
    return Config(**{own.name: listed[own.name] for own in fields(Config)}), named


def main(model: str | None = None, steps: int = 6, length: int = 48) -> None:
    torch.manual_seed(0)
    config, weights = downloaded(model) if model else (Config(), random_weights(Config()))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    weights = {name: own.to(device, torch.float32) for name, own in weights.items()}
    tokens = torch.randint(config.vocab_size, (2, length + 1), device=device)
    losses = []
    for operations in (PlainOperations(), GeneratedOperations()):
        llama = Llama(config, weights, operations, length)
        losses.append(torch.stack([llama.learn(llama.loss(tokens)) for _ in range(steps)]))
        print(f"{type(operations).__name__:20}", *(f"{loss:8.4f}" for loss in losses[-1]))
    torch.testing.assert_close(*losses, rtol=1e-3, atol=0)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
