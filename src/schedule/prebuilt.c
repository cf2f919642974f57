// Kernels that nvcc has compiled into the library.
#include "schedule.h"

typedef struct {
    const opgen_prebuilt *prebuilt;
    int architecture; // of the device
} Source;

static opgen_status find_prebuilt(const Schedule *schedule, int config, opgen_kernel **kernel) {
    *kernel = (opgen_kernel *)schedule->source + config;
    return OPGEN_OK;
}

// Where there is no code for the device itself, the driver may choose any that is older.
static int surest_architecture(const int *built, int own) {
    for (const int *next = built; *next; next++)
        if (*next == 10 * own)
            return own;
    return built[0] / 10;
}

static opgen_status open_prebuilt(const void *context, bool is_widened, Schedule *schedule) {
    const Source *source = context;
    const opgen_prebuilt *own = is_widened ? source->prebuilt->widened : source->prebuilt;
    *schedule =
        (Schedule){own->traits, surest_architecture(own->architectures, source->architecture),
                   find_prebuilt, .source = own->kernels};
    return OPGEN_OK;
}

static opgen_status find_folder(const void *context, opgen_kernel **kernel) {
    *kernel = ((const Source *)context)->prebuilt->folder;
    return OPGEN_OK;
}

opgen_status opgen_run_prebuilt(const opgen_plan *plan, const opgen_prebuilt *prebuilt) {
    Source source = {prebuilt, opgen_queue_device(plan->queue)->architecture};
    return opgen_run_on_gpu(plan, &(GeneralKernels){open_prebuilt, find_folder, &source});
}
