// The choice of the CPU's instruction set, for every generated library in the process.
#include "instructions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

opgen_instructions opgen_instruction_set;

static const char *const names[] = {
    [OPGEN_BASELINE] = "baseline",
    [OPGEN_AVX2] = "avx2",
    [OPGEN_AVX512] = "avx512",
};

static char refused[40];

// Every CPU with AVX2 has F16C, which older compilers cannot ask for.
static opgen_instructions best_of_this_cpu(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return OPGEN_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return OPGEN_AVX2;
#endif
    return OPGEN_BASELINE;
}

__attribute__((constructor)) static void choose(void) {
    const char *wanted = getenv("OPGEN_CPU_INSTRUCTIONS");
    opgen_instruction_set = best_of_this_cpu();
    if (!wanted)
        return;
    for (opgen_instructions set = OPGEN_BASELINE; set <= opgen_instruction_set; set++)
        if (strcmp(wanted, names[set]) == 0) {
            opgen_instruction_set = set;
            return;
        }
    snprintf(refused, sizeof refused, "%s", wanted);
}

opgen_status opgen_check_instructions(void) {
    if (!*refused)
        return OPGEN_OK;
    return opgen_fail(OPGEN_ERROR_VALUE,
                      "OPGEN_CPU_INSTRUCTIONS is '%s'. It takes baseline, avx2 or avx512, and the "
                      "best that this CPU has is %s",
                      refused, opgen_cpu_instructions());
}

const char *opgen_cpu_instructions(void) {
    return names[opgen_instruction_set];
}
