// The table alone. Each launcher is filled in once it has been compiled.
#include <opgen/plan.h>
EACH(STRUCTS, `extern const opgen_struct opgen_struct_`'SYMBOL;
')m4_dnl
EACH(OPERATORS, `
IF(HAS_CPU, `static opgen_launcher opgen_cpu_`'STEM[INSTANCE_COUNT];
')IF(HAS_CUDA, `static opgen_launcher opgen_gpu_`'STEM[INSTANCE_COUNT];
')TEMPLATE(`interface/op')')
OPGEN_API TEMPLATE(`interface/library')m4_dnl
