// A MAP with no array, called both ways.
#include "check.h"

#include <probe.h>

int main(int count, char **words) {
    CHECK(count == 2);
    opgen_queue *q = queue_or_skip(words[1]);
    SUCCEEDS(probe_greet_i32(q, 1, 70000));
    SUCCEEDS(opgen_sync(q));
    opgen_arg last = opgen_arg_int(2);
    SUCCEEDS(opgen_call(q, opgen_find(probe_library(), "greet"), &last, 1, &OPGEN_OPTIONS(.n = 5)));
    SUCCEEDS(opgen_sync(q));
    return opgen_queue_destroy(q);
}
