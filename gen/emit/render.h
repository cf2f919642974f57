// Definitions and templates, through m4, to the text of each generated file.
#pragma once

#include "model/library.h"
#include "record.h"

typedef struct {
    const char *name;
    Text text;
} File;

typedef LIST(File) Files;

Files render(const Definitions *definitions, const Library *library);
