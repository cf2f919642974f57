// The scheduler's thresholds, as a value. A device may bring its own.
#pragma once

#include <opgen/plan.h>

typedef struct opgen_tuning {
#define TUNE(name, value) int name;
#include "tuning.def"
} opgen_tuning;

static const opgen_tuning opgen_default_tuning = {
#define TUNE(name, value) .name = (value),
#include "tuning.def"
};

static inline const opgen_tuning *tuned(const opgen_plan *plan) {
    const opgen_tuning *given = opgen_queue_device(plan->queue)->tuning;
    return given ? given : &opgen_default_tuning;
}
