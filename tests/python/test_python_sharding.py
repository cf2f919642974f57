"""JAX's shard_map, on four devices. Each operator must act as JAX's own function does."""

import pytest
from support.package import output_of
from support.paths import BUILD, ROOT

pytest.importorskip("jax", minversion="0.7")

FIRST = """
    import os
    os.environ.update(JAX_PLATFORMS="cpu", XLA_FLAGS="--xla_force_host_platform_device_count=4")
"""
PROGRAM = """
    import jax, numpy
    from jax import numpy as jnp
    from jax.sharding import PartitionSpec as P
    ops = opgen.build({list!r}, include_dirs=[{root!r}], cache={cache!r}, lazy=True, progress=False,
                      cpu_arch='native')
    mesh = jax.sharding.Mesh(numpy.array(jax.devices()), "d")

    def scanned(relu, mul, x, w):
        return jax.lax.scan(lambda c, _: (mul(relu(c), w), None), x, length=2)[0]

    def compare(own):
        def gradients(*functions):
            def loss(x, w):
                return jax.lax.psum(own(*functions, x, w).sum(), "d")

            def mapped(function, out):
                return jax.shard_map(function, mesh=mesh, in_specs=(P("d"), P()), out_specs=out)

            values = jnp.arange(1.0, 5), jnp.full(1, 2.0)
            found = [
                *jax.grad(mapped(loss, P()), (0, 1))(*values),
                *jax.jit(mapped(jax.grad(loss, (0, 1)), (P("d"), P())))(*values),
            ]
            return [[shard.data.tolist() for shard in g.addressable_shards] for g in found]

        ours = gradients(ops.relu, ops.mul)
        print(ours == gradients(jax.nn.relu, jnp.multiply), ours[1])

    compare(lambda relu, mul, x, w: relu(x) * w)
    compare(lambda relu, mul, x, w: mul(x, w))
    compare(scanned)
"""


@pytest.mark.toolchain
def test_a_replicated_weight_has_one_gradient():
    places = {"list": ROOT / "tests/lists/gradients.def", "root": ROOT, "cache": BUILD / "cache"}
    output = output_of(FIRST, PROGRAM.format(**{name: str(own) for name, own in places.items()}))
    assert output.splitlines() == [f"True {[[total]] * 4}" for total in (10.0, 10.0, 40.0)]
