// An operator's row of the dispatch table.
#pragma once

#include "model/library.h"
#include "record.h"

// `typed` has one instance for each typed call.
void describe_table_row(Record *record, const Operator *op, Instances typed);

// That instance's part of the table of types.
const char *type_row(const Entry *entry, Instance instance);
