m4_dnl Which files make a library, and from which templates.
OUTPUT(PREFIX.h, `interface.h')m4_dnl
OUTPUT(PREFIX.hpp, `interface.hpp')m4_dnl
IF(HAS_CUDA, `OUTPUT(PREFIX.cuh, `interface.cuh')')m4_dnl
OUTPUT(PREFIX.c, `table.c')m4_dnl
OUTPUT(PREFIX-scope.hpp, `scope.hpp')m4_dnl
EACH(OUTLINES, `OUTPUT(OUTLINE, `outline.hpp')')m4_dnl
EACH(OPERATORS, `m4_dnl
CASE(KIND, `kernel', `m4_dnl
IF(HAS_CUDA, `OUTPUT(STEM.cu, `kernel.cu')')m4_dnl
', `m4_dnl
OUTPUT(STEM.hpp, `operator.hpp')m4_dnl
IF(HAS_CUDA, `OUTPUT(STEM.cu, `gpu.cu')')m4_dnl
OUTPUT(STEM.cpp, `cpu.cpp')m4_dnl
')')m4_dnl
@end
