// Headers as NVRTC gets them. It finds one only by the exact name in an #include, so each has one
// name here, and every #include of it is rewritten to that.
#pragma once

#include "model/library.h"
#include "render.h"

typedef struct Embedded {
    const char *name, *text;
    const char *path; // NULL if it is generated
    LIST(struct Embedded *) includes;
} Embedded;

typedef struct {
    const Library *library;
    Map generated, by_name;
    LIST(Embedded *) all;
} Embedder;

Embedder new_embedder(const Library *library, Files generated);

// Also embeds all that the header includes, but for the system's headers. NULL if it is one of
// those.
Embedded *embed(Embedder *embedder, const char *name);

// The headers of opgen's that NVRTC may be asked to start with.
Strings nvrtc_headers(const Library *library, const Operator *op);

// The user's headers and sources that the list names, and all that they include but the system's.
Strings header_files(const Library *library);
