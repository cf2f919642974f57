// What a derived backward has of its forward, for templates/operator/gradient.m4.
#pragma once

#include "model/library.h"
#include "record.h"

void describe_primal(Record *record, const Entry *entry);

// What the bodies of a library with such entries must see.
void describe_duals(Record *root, const Library *library);
