// The parts of kernel.c's Kind.
#pragma once

#include "emit/describe_interface.h"
#include "model/kind.h"

// parameters.c
bool parse_kernel_parameter(Span span, Argument *argument, Entry *entry);

// pairs.c
void cross_with_functors(const Entry *kernel, Operators listed, Entries *pairs);
void warn_of_unused_types(const Entry *kernel, Operators all);

// describe.c
void describe_kernel(Record *record, const Operator *op);
void describe_kernel_entry(Record *record, const Entry *entry);
void describe_cpp_call(Record *record, TypedCall *call);
