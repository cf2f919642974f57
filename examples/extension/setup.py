"""python setup.py build_ext --inplace && python check.py"""

from pathlib import Path

import opgen
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

sources = ["rows.cpp", *opgen.sources("rows.def", "generated")]
extension = CUDAExtension("rows", sources, include_dirs=[str(Path("generated").resolve())])
setup(name="rows", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
