// Whether strided arrays share a byte. That asks whether stride_1 x_1 + stride_2 x_2 + ... can land
// in an interval, with each x between zero and a limit: a search that real layouts cut short.
#include "planner.h"

enum { SEARCH_STEPS = 20000 }; // beyond them the answer is "maybe"

typedef struct {
    int64_t stride, limit;
    int64_t reach, divisor; // of this term and the smaller ones: their largest sum, and their gcd
} Term;

typedef struct {
    Term terms[2 * OPGEN_MAX_RANK]; // by rising stride
    int count;
} Sum;

static void add_term(Sum *sum, int64_t stride, int64_t limit) {
    if (stride == 0 || limit == 0)
        return;
    int at = sum->count++;
    for (; at > 0 && sum->terms[at - 1].stride > stride; at--)
        sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = (Term){.stride = stride, .limit = limit};
}

static int64_t gcd(int64_t a, int64_t b) {
    return b == 0 ? a : gcd(b, a % b);
}

// Two terms are one where the smaller fills every gap between the steps of the larger.
static void merge_terms(Sum *sum) {
    int kept = 0;
    for (int at = 0; at < sum->count; at++) {
        Term term = sum->terms[at], *last = kept ? &sum->terms[kept - 1] : NULL;
        if (last && term.stride % last->stride == 0 &&
            term.stride / last->stride <= last->limit + 1)
            last->limit += term.stride / last->stride * term.limit;
        else
            sum->terms[kept++] = term;
    }
    sum->count = kept;
}

static bool search(const Term *terms, int count, int64_t low, int64_t high, int *steps) {
    low = low < 0 ? 0 : low;
    if (count == 0 || high < low)
        return low == 0 && high >= 0;
    const Term *term = &terms[count - 1];
    if (low > term->reach || high / term->divisor * term->divisor < low)
        return false;
    int64_t smaller_reach = term->reach - term->stride * term->limit;
    int64_t x = high / term->stride < term->limit ? high / term->stride : term->limit;
    for (; x >= 0 && x * term->stride + smaller_reach >= low; x--)
        if (--*steps < 0 ||
            search(terms, count - 1, low - x * term->stride, high - x * term->stride, steps))
            return true;
    return false;
}

static bool may_land_in(Sum *sum, int64_t low, int64_t high) {
    merge_terms(sum);
    int64_t reach = 0, divisor = 0;
    for (Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        term->reach = reach += term->stride * term->limit;
        term->divisor = divisor = gcd(term->stride, divisor);
    }
    int steps = SEARCH_STEPS;
    return search(sum->terms, sum->count, low, high, &steps);
}

static void add_axes(Sum *sum, const View *view, int64_t element_size) {
    for (int axis = 0; axis < view->rank; axis++)
        add_term(sum, magnitude(view->strides[axis]) * element_size, view->shape[axis] - 1);
}

// Counting up from a's lowest element and down from b's highest, the two meet if the steps add up
// to the gap between those, give or take the bytes within an element.
bool opgen_may_overlap(const View *a, int64_t a_size, const View *b, int64_t b_size,
                       int64_t distance) {
    Sum sum;
    sum.count = 0;
    add_axes(&sum, a, a_size);
    add_axes(&sum, b, b_size);
    int64_t gap = a->below + distance + b->above - b_size;
    return may_land_in(&sum, gap - (a_size - 1), gap + (b_size - 1));
}

// The usual case, which needs no search: each axis steps over all that the smaller ones reach.
static bool axes_nest(const Sum *axes) {
    int64_t reach = 0;
    for (const Term *term = axes->terms; term < axes->terms + axes->count; term++) {
        if (term->stride <= reach)
            return false;
        reach += term->stride * term->limit;
    }
    return true;
}

// Whether steps along one axis can be undone by steps, in either direction, along smaller ones.
static bool may_be_undone(const Sum *axes, int largest) {
    const Term *own = &axes->terms[largest];
    Sum sum;
    sum.count = 0;
    add_term(&sum, own->stride, own->limit - 1);
    int64_t middle = -own->stride;
    for (const Term *term = axes->terms; term < own; term++) {
        add_term(&sum, term->stride, 2 * term->limit);
        middle += term->stride * term->limit;
    }
    return may_land_in(&sum, middle, middle);
}

bool opgen_may_overlap_itself(const View *view) {
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > 1 && view->strides[axis] == 0)
            return true;
    Sum axes;
    axes.count = 0;
    add_axes(&axes, view, 1);
    if (axes_nest(&axes))
        return false;
    for (int largest = 1; largest < axes.count; largest++)
        if (may_be_undone(&axes, largest))
            return true;
    return false;
}
