// The table behind an INSTANCES' `combinations`, `find` and `visit`.
#pragma once

#include "emit/record.h"
#include "model/library.h"

void describe_search(Record *record, const Operator *op);
