// The shape that a list's arrays have in common, as in NumPy, and which of its axes are folded.
#include "folds.h"

#include <inttypes.h>

static bool shapes_the_frame(const opgen_op *op, int arg) {
    return has_extent(op, arg, OPGEN_EXTENT_ELEMENT) && !is_among(op->folded, arg);
}

static int64_t extent_from_end(const View *view, int from_end) {
    return from_end < view->rank ? view->shape[view->rank - 1 - from_end] : 1;
}

static Phrase shape_phrase(const View *view) {
    return opgen_tuple_phrase(view->shape, view->rank);
}

static opgen_status broadcast_axis(const opgen_op *op, const View *views, int from_end,
                                   int64_t *extent) {
    int decided_by = 0;
    *extent = 1;
    for (int arg = 0; arg < op->arg_count; arg++) {
        int64_t own = shapes_the_frame(op, arg) ? extent_from_end(&views[arg], from_end) : 1;
        if (own == 1 || own == *extent)
            continue;
        if (*extent != 1)
            return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                                "has shape %s, which does not broadcast with the %s of '%s'",
                                shape_phrase(&views[arg]).text,
                                shape_phrase(&views[decided_by]).text, op->args[decided_by].name);
        *extent = own;
        decided_by = arg;
    }
    return OPGEN_OK;
}

static opgen_status broadcast(const Call *call, const View *views, Frame *frame) {
    const opgen_op *op = call->op;
    frame->rank = -1;
    for (int arg = 0; arg < op->arg_count; arg++)
        if (shapes_the_frame(op, arg) && views[arg].rank > frame->rank)
            frame->rank = views[arg].rank;
    if (frame->rank < 0) { // there is no array
        *frame = (Frame){.rank = 1, .shape = {call->options.n}};
        return OPGEN_OK;
    }
    for (int axis = 0; axis < frame->rank; axis++)
        TRY(broadcast_axis(op, views, frame->rank - 1 - axis, &frame->shape[axis]));
    if (!opgen_is_countable(frame->shape, frame->rank))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the shape %s has too many elements",
                            opgen_tuple_phrase(frame->shape, frame->rank).text);
    return OPGEN_OK;
}

static unsigned default_axes(const opgen_op *op, int rank) {
    return !folds(op) ? 0 : has_trait(op, OPGEN_MAPS_ROWS) ? 1U << rank >> 1 : (1U << rank) - 1;
}

static Phrase frame_phrase(const Frame *frame, const char *spelt) {
    Phrase phrase = {""};
    if (spelt)
        opgen_add_to_phrase(&phrase, "%s", spelt);
    return spelt ? phrase : opgen_tuple_phrase(frame->shape, frame->rank);
}

// If the shape is `spelt`, the frame has only its rank.
static opgen_status choose_axes(const opgen_op *op, const opgen_options *options, Frame *frame,
                                const char *spelt) {
    frame->folded = options->axes ? 0 : default_axes(op, frame->rank);
    if (has_trait(op, OPGEN_FOLLOWS_ONE_AXIS) &&
        (options->axes ? options->naxes != 1 : __builtin_popcount(frame->folded) > 1))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL,
                            "the call must name one axis of the shape %s to %s",
                            frame_phrase(frame, spelt).text, opgen_kinds[op->kind].word);
    for (int64_t at = 0; options->axes && at < options->naxes; at++) {
        int named = options->axes[at], axis = named < 0 ? named + frame->rank : named;
        bool exists = axis >= 0 && axis < frame->rank;
        if (!exists || frame->folded >> axis & 1)
            return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "axis %d of the shape %s %s",
                                named, frame_phrase(frame, spelt).text,
                                exists ? "is named twice" : "does not exist");
        frame->folded |= 1U << axis;
    }
    return OPGEN_OK;
}

// A value for each row, or for each column, has the other axes with an extent of one, or not at
// all.
static opgen_shape_rule rule_for(opgen_extent extent, const Frame *frame, bool keeps_axes) {
    if (extent == OPGEN_EXTENT_FRONT || extent == OPGEN_EXTENT_SEGMENT)
        return (opgen_shape_rule){
            1, {extent == OPGEN_EXTENT_FRONT ? OPGEN_AXIS_ELEMENTS : OPGEN_AXIS_SEGMENTS}};
    opgen_shape_rule rule = {0};
    for (int axis = 0; axis < frame->rank && moves_with_axes(extent); axis++) {
        bool is_reduced = !(axes_of(extent, frame) >> axis & 1);
        bool is_sorted = extent == OPGEN_EXTENT_SORTED && frame->folded >> axis & 1;
        if (!is_reduced || keeps_axes)
            rule.source[rule.rank++] = (int8_t)(is_reduced  ? OPGEN_AXIS_ONE
                                                : is_sorted ? OPGEN_AXIS_FIRST
                                                            : axis);
    }
    return rule;
}

static int64_t extent_from(int source, const Frame *frame, int64_t segments) {
    int64_t product = 1;
    for (int axis = 0; source == OPGEN_AXIS_ELEMENTS && axis < frame->rank; axis++)
        product *= frame->shape[axis];
    return source >= 0                     ? frame->shape[source]
           : source == OPGEN_AXIS_SEGMENTS ? segments
           : source == OPGEN_AXIS_FIRST    ? frame->stored
                                           : product;
}

static Frame shape_of(opgen_extent extent, const Frame *frame, bool keeps_axes, int64_t segments) {
    opgen_shape_rule rule = rule_for(extent, frame, keeps_axes);
    Frame result;
    result.rank = rule.rank;
    for (int axis = 0; axis < rule.rank; axis++)
        result.shape[axis] = extent_from(rule.source[axis], frame, segments);
    return result;
}

bool opgen_have_same_shape(const View *a, const View *b) {
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == b->shape[axis];
    return same;
}

static bool is_like_an_input(const opgen_op *op, int arg) {
    return is_among(op->foldable & (op->folded | op->gradients), arg);
}

// The input whose shape such an output has by default.
static const View *view_like(const opgen_op *op, int arg, const View *views) {
    static const View single = {.size = 1};
    return op->like[arg] == OPGEN_LIKE_NONE ? &single : &views[op->like[arg]];
}

static opgen_status check_folded(const opgen_op *op, int arg, const View *view, const View *like) {
    if (extent_of_shape(op, arg) == OPGEN_EXTENT_SINGLE ? view->size == 1
                                                        : opgen_have_same_shape(view, like))
        return OPGEN_OK;
    return op->like[arg] == OPGEN_LIKE_NONE
               ? opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has shape %s, and folds to one value",
                              shape_phrase(view).text)
               : opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                              "has shape %s, and folds to the %s of '%s'", shape_phrase(view).text,
                              shape_phrase(like).text, op->args[op->like[arg]].name);
}

// Of any array but an input that has a value for each element, which has shaped the frame.
static opgen_status check_fit(const opgen_op *op, int arg, const View *view, const Frame *frame) {
    opgen_extent extent = op->extents[arg];
    bool is_row = extent == OPGEN_EXTENT_ROW, broadcasts = is_row && !is_written(op, arg);
    Frame wanted = shape_of(extent, frame, view->rank == frame->rank, 0);
    bool matches = view->rank == wanted.rank;
    for (int axis = 0; matches && axis < wanted.rank; axis++)
        matches = view->shape[axis] == wanted.shape[axis] || (broadcasts && view->shape[axis] == 1);
    // Any array of one element can take the result of reducing everything.
    bool is_whole = is_row && !axes_of(extent, frame) && !has_trait(op, OPGEN_MAPS_ROWS);
    if (matches || (is_whole && view->size == 1))
        return OPGEN_OK;
    const char *owner = is_written(op, arg) || extent == OPGEN_EXTENT_SORTED ? "the result"
                        : is_row ? "a value for each row"
                                 : "a value for each column";
    return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "has shape %s, and %s has %s",
                        shape_phrase(view).text, owner,
                        opgen_tuple_phrase(wanted.shape, wanted.rank).text);
}

static int64_t count_segments(const opgen_op *op, const View *views) {
    return segments_between(views[op->offsets].size);
}

static opgen_status check_ragged(const opgen_op *op, const View *views, const Frame *frame) {
    if (frame->rank != 1 || frame->folded != 1)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL,
                            "segments cut the one axis of 1-D arrays, and the shape is %s%s",
                            opgen_tuple_phrase(frame->shape, frame->rank).text,
                            frame->rank == 1 ? ", with no axis named" : "");
    for (int arg = 0; arg < op->arg_count; arg++)
        if (has_extent(op, arg, OPGEN_EXTENT_SEGMENT) &&
            views[arg].size != count_segments(op, views))
            return opgen_refuse(OPGEN_ERROR_VALUE, op, arg,
                                "has shape %s, and '%s' has the offsets of %" PRId64 " segments",
                                shape_phrase(&views[arg]).text, op->args[op->offsets].name,
                                count_segments(op, views));
    return OPGEN_OK;
}

// A derived gradient may have its input's shape, or else the one that its values have.
static opgen_status check_array(const opgen_op *op, int arg, const View *views,
                                const Frame *frame) {
    const View *own = &views[arg];
    if (is_among(op->folded, arg))
        return check_folded(op, arg, own, view_like(op, arg, views));
    if ((is_like_an_input(op, arg) && opgen_have_same_shape(own, view_like(op, arg, views))) ||
        (!is_written(op, arg) && shapes_the_frame(op, arg)))
        return OPGEN_OK;
    return check_fit(op, arg, own, frame);
}

static opgen_status shape_frame(const Call *call, const View *views, const opgen_operand *operands,
                                Frame *frame) {
    const opgen_op *op = call->op;
    TRY(broadcast(call, views, frame));
    TRY(choose_axes(op, &call->options, frame, NULL));
    if (!has_trait(op, OPGEN_SORTS))
        return opgen_check_inner_rank(op, frame->rank);
    int64_t n = frame->folded ? frame->shape[__builtin_ctz(frame->folded)] : 1;
    frame->stored = opgen_count_stored(op, operands, n);
    if (!frame->folded && frame->stored != 1)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the shape () has no axis to sort");
    return opgen_check_stored(op, operands, n);
}

opgen_status opgen_find_frame(const Call *call, const View *views, const opgen_operand *operands,
                              uint32_t absent, Frame *frame) {
    const opgen_op *op = call->op;
    TRY(shape_frame(call, views, operands, frame));
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_walked(op, arg) && !is_among(absent, arg))
            TRY(check_array(op, arg, views, frame));
    return op->is_ragged ? check_ragged(op, views, frame) : OPGEN_OK;
}

uint32_t opgen_find_folds(const opgen_op *op, const View *views, uint32_t absent,
                          const Frame *frame) {
    uint32_t found = (op->folded & ~absent) | updated_rows_of(op);
    for (uint32_t left = op->foldable & ~found & ~absent; left; left &= left - 1) {
        int arg = __builtin_ctz(left);
        int64_t values = 1;
        for (int axis = 0; axis < frame->rank; axis++)
            values *= axes_of(op->extents[arg], frame) >> axis & 1 ? frame->shape[axis] : 1;
        found |= (uint32_t)(views[arg].size != values) << arg;
    }
    return found;
}

opgen_status opgen_find_result_shapes(const Call *call, const View *views,
                                      const opgen_operand *operands, bool keeps_axes,
                                      opgen_result *results) {
    const opgen_op *op = call->op;
    Frame frame;
    TRY(shape_frame(call, views, operands, &frame));
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (role_of(op, arg) != OPGEN_OUT)
            continue;
        bool is_row = has_extent(op, arg, OPGEN_EXTENT_ROW);
        Frame result = shape_of(op->extents[arg], &frame, keeps_axes && is_row,
                                op->is_ragged ? count_segments(op, views) : 0);
        const View *like = is_like_an_input(op, arg) ? view_like(op, arg, views) : NULL;
        results->rank = like ? like->rank : result.rank;
        for (int axis = 0; axis < results->rank; axis++)
            results->shape[axis] = like ? like->shape[axis] : result.shape[axis];
        results++;
    }
    return OPGEN_OK;
}

opgen_status opgen_plan_shape_rules(const opgen_op *op, int rank, const char *shape,
                                    const opgen_options *options, opgen_shape_rules *rules) {
    if (rank > OPGEN_MAX_RANK)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "an array has at most %d axes",
                            OPGEN_MAX_RANK);
    Frame frame = {.rank = rank};
    TRY(choose_axes(op, options, &frame, shape));
    rules->folded = frame.folded;
    for (int extent = 0; extent < OPGEN_COUNT_OF(rules->of); extent++)
        for (int keeps_axes = 0; keeps_axes < 2; keeps_axes++)
            rules->of[extent][keeps_axes] = rule_for(extent, &frame, keeps_axes);
    return OPGEN_OK;
}
