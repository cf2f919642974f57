"""What nvcc makes of the shipped kernels, which can be read with no GPU."""

import functools
import re
import tempfile
from pathlib import Path

import pytest
from support.paths import INCLUDE, ROOT, needs_cuda_build, opgen, run

pytestmark = [
    pytest.mark.toolchain,
    needs_cuda_build,
]
OPERATORS = ["add", "adamw", "gelu", "from_f32", "var", "recur", "histogram"]
LISTS = {"ops": "ops.def", "model": "examples/model.def", "sparse": "examples/sparse.def"}
LISTS["order"] = "tests/lists/order.def"
# A shipped operator is compiled in one type of each size, and another in bf16 if it has that.
FEW = r"_op<opgen::(u8|bf16|f32|f64)[,>]"


@functools.cache
def generated(prefix):
    folder = tempfile.TemporaryDirectory()
    opgen("--prefix", prefix, "-o", folder.name, ROOT / LISTS[prefix])
    return folder


@functools.cache
def kernels(name, prefix="ops"):
    """The PTX of each kernel, by its C++ name."""
    folder = Path(generated(prefix).name)
    head, *instances = (
        (folder / f"{prefix}_{name}.cu").read_text().split('extern "C"')[0].split("\ntemplate ")
    )
    chosen = [line for line in instances if re.search(FEW if prefix == "ops" else "bf16", line)]
    (folder / "chosen.cu").write_text("\ntemplate ".join([head, *(chosen or instances)]))
    flags = ["-std=c++17", "-arch=sm_90", "-ptx", "-I", INCLUDE, "-I", ROOT / "examples"]
    run("nvcc", *flags, "-o", "out.ptx", "chosen.cu", cwd=folder)
    ptx = (folder / "out.ptx").read_text()
    bodies = dict(re.findall(r"\.entry (\w+)\((.*?)^}", ptx, re.S | re.M))
    assert bodies
    return dict(zip(run("c++filt", *bodies).stdout.splitlines(), bodies.values(), strict=True))


def sums_in_double(kernel):
    """As its entry asks."""
    return "var_op<opgen::narrow_float" in kernel


@pytest.mark.parametrize("name", OPERATORS)
def test_the_widest_array_moves_16_bytes_at_a_time(name):
    access = r"\t(ld|st)(\.global)?\.(v4\.[ubf]32|v2\.[ubf]64)|\tcp\.async\.(cg|bulk)"
    for kernel, ptx in kernels(name).items():
        assert re.search(access, ptx) or "reduce_columns" in kernel, kernel


def test_a_fold_down_columns_loads_whole_words():
    """Its threads are neighbours in a row, which need not be aligned to more. Where its width is
    odd, a row of 16-bit elements is not even aligned to that."""
    own = {kernel: ptx for kernel, ptx in kernels("var").items() if "reduce_columns" in kernel}
    assert len(own) == 3
    for kernel, ptx in own.items():
        wanted = {"16", "32"} if "narrow" in kernel else {"64"} if "<double" in kernel else {"32"}
        assert set(re.findall(r"\tld\.global\.[a-z](\d+)", ptx)) == wanted, kernel


@pytest.mark.parametrize("name", OPERATORS)
def test_the_body_is_inlined_and_stays_in_registers(name):
    for kernel, ptx in kernels(name).items():
        assert not re.search(r"\bcall\b|\.local", ptx), kernel


@pytest.mark.parametrize("name", OPERATORS)
def test_no_load_can_pass_the_wait_for_the_previous_kernel(name):
    for kernel, ptx in kernels(name).items():
        first_access = re.search(r"\t(ld|st|atom|red|cp)\.(?!param)", ptx).start()
        assert ptx.index("griddepcontrol.wait") < first_access, kernel
        assert ".global.nc" not in ptx, kernel


@pytest.mark.parametrize("name", ["adamw", "gelu", "var", "histogram"])
def test_only_f64_kernels_compute_in_double(name):
    for kernel, ptx in kernels(name).items():
        assert (".f64" in ptx) == ("_op<double" in kernel or sums_in_double(kernel)), kernel


def kernel_of(name, prefix, pattern):
    (ptx,) = (ptx for kernel, ptx in kernels(name, prefix).items() if re.search(pattern, kernel))
    return ptx


def test_a_ragged_fold_leaves_the_cache_to_its_lookups():
    """nvcc drops a pointer's hint, with no warning, where it loses track of the pointer."""
    loads = re.findall(r"\tld\.global(\S*)\.v4", kernel_of("spmv", "sparse", "reduce_ragged"))
    assert set(loads) == {".L2::cache_hint"}


def philox_blocks(ptx):
    """Each has twenty wide products, of which a few may be shared or unused."""
    return round(ptx.count("mul.hi.u32") / 19)


def test_a_pack_shares_its_random_blocks():
    """With no sharing, the MAP would have 25, for three packs and a tail. The ROW would have 31,
    for two packs and a tail, since seven lanes of a pack keep one in reserve, for positions that
    fall otherwise.
    """
    assert philox_blocks(kernel_of("dropout", "model", "map_dense.*bf16")) <= 10
    assert philox_blocks(kernel_of("noisiest", "order", "row_staged.*bf16")) <= 21


def test_what_a_row_works_out_is_not_paid_by_each_element():
    """Once each for its scale, and for packs, unaligned packs and single elements."""
    assert kernel_of("quantize_fp8", "model", "row_staged.*bf16").count("div.rn.f32") <= 4


def test_a_rows_loads_wait_for_the_previous_kernel():
    for kernel, ptx in kernels("rms_norm").items():
        first_access = re.search(r"\t(ld|st|atom|red|cp)\.(?!param)", ptx).start()
        assert ptx.index("griddepcontrol.wait") < first_access and ".global.nc" not in ptx, kernel
