// Operators to the records that templates see. Every decision is made here: m4 only lays out text.
#pragma once

#include "model/library.h"
#include "record.h"

void describe_library(const Library *library, Definitions *definitions);
