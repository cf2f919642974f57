// The little that opgen needs of XLA's foreign function interface, whose layout only ever grows.
// Its own header would make every installation fetch jaxlib. A test compares the two.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { XLA_MAJOR = 0, XLA_MINOR = 1, XLA_ASKS_FOR_METADATA = 1, XLA_INVALID_ARGUMENT = 3 };

typedef struct {
    size_t size;
    struct XlaExtension *extension;
} XlaHead;

typedef struct {
    XlaHead head;
    int major, minor;
} XlaVersion;

typedef struct {
    size_t size;
    XlaVersion version;
    uint32_t traits;
} XlaMetadata;

typedef struct XlaExtension {
    size_t size;
    int type;
    void *next;
    XlaMetadata *metadata; // if that is its type
} XlaExtension;

typedef struct {
    XlaHead head;
    int type;
    void *data;
    int64_t rank, *shape;
} XlaBuffer;

typedef struct {
    XlaHead head;
    int64_t count;
    int *types;
    XlaBuffer **items;
} XlaBuffers;

typedef struct {
    int type;
    size_t count;
    const int64_t *words;
} XlaArray;

typedef struct {
    XlaHead head;
    int64_t count;
    int *types;
    void *names;
    XlaArray **items;
} XlaAttributes;

typedef struct {
    XlaHead head;
    const char *message;
    int code;
} XlaFailure;

// XLA fills in the answer.
typedef struct {
    XlaHead head;
    void *context;
    union {
        void *stream;
        int32_t device;
    } answer;
} XlaQuestion;

// Each function returns an error, or NULL.
typedef struct {
    XlaHead head;
    XlaVersion version;
    void *internal;
    void *(*new_error)(XlaFailure *);
    void *others[3];
    void *(*get_stream)(XlaQuestion *);
    void *more[12];
    void *(*get_device)(XlaQuestion *);
} XlaFunctions;

typedef struct {
    XlaHead head;
    const XlaFunctions *functions;
    void *context;
    int stage;
    XlaBuffers operands, results;
    XlaAttributes attributes;
} XlaFrame;
