#include "bins.h"

#include "../plan/planner.h"

#include <string.h>

enum {
    LOG_FEW_SLOTS = 10,
    TAG_BITS = 31,          // by which a slot tells its indices apart
    MOST_BYTES = 128 << 20, // for all the threads and targets
};

static size_t slot_bytes(const opgen_plan *plan, int arg) {
    return size_of(plan, arg) == 8 ? 16 : 8;
}

static size_t bytes_of(const Bins *bins, const opgen_plan *plan, int arg) {
    return ((slot_bytes(plan, arg) << bins->log_slots[arg]) + 63) / 64 * 64;
}

static int log_above(int64_t count) {
    int log = 0;
    while ((count - 1) >> log > 0)
        log++;
    return log;
}

void opgen_size_bins(Bins *bins, const opgen_plan *plan, int64_t threads, bool may_grow) {
    bins->bytes = 0;
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (role_of(plan->op, arg) != OPGEN_TARGET)
            continue;
        int64_t size = plan->operands[arg].size;
        int whole = log_above(size);
        bool grows = may_grow && size <= plan->n / threads && size < MOST_BYTES &&
                     (bins->bytes + (slot_bytes(plan, arg) << whole)) * threads <= MOST_BYTES;
        int least = whole > TAG_BITS + LOG_FEW_SLOTS ? whole - TAG_BITS : LOG_FEW_SLOTS;
        bins->log_slots[arg] = grows || whole < LOG_FEW_SLOTS ? whole : least;
        bins->bytes += bytes_of(bins, plan, arg);
    }
}

void opgen_open_bins(const Bins *bins, char *memory, opgen_sheet *sheet) {
    const opgen_plan *plan = sheet->plan;
    memset(memory, 0, bins->bytes);
    for (int arg = 0; arg < plan->op->arg_count; arg++) {
        if (role_of(plan->op, arg) != OPGEN_TARGET)
            continue;
        sheet->at[arg] = memory;
        sheet->next_step[arg] = bins->log_slots[arg];
        memory += bytes_of(bins, plan, arg);
    }
}
