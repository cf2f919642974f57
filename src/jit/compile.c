// One run of NVRTC, on the headers that a library holds.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for asprintf
#include "compile.h"

#include "nvrtc.h"

#include <pthread.h>
#include <stdlib.h>

#define CONSTANT "opgen_constant"

typedef struct {
    const opgen_request *request;
    Program program;
    int result;
} Job;

static const struct {
    int since; // which version of NVRTC
    const char *text;
} fixed_options[] = {
    {0, "-std=c++17"},   {0, "-default-device"}, {0, "-w"}, {0, "-modify-stack-limit=false"},
    {1204, "-minimal"},  // Declaring textures and the runtime's API takes a third of a MAP's time.
    {1209, "-no-cache"}, // For its own cache it would initialise the driver, even in a child.
};
enum { OPTION_COUNT = sizeof fixed_options / sizeof *fixed_options };

// The caller frees it.
static char *source_of(const opgen_request *request) {
    char *text;
    // The PTX of a variable shows its bytes, so reading a constant takes no GPU.
    int length = asprintf(
        &text, "#include <opgen/gpu/nvrtc.hpp>\n#include <%s>\n#include \"%s\"\n%s%s%s%s",
        request->header, request->op->source->header, request->prelude ? request->prelude : "",
        request->is_constant ? "extern \"C\" { __device__ auto " CONSTANT " = " : "",
        request->is_constant ? request->expression : "", request->is_constant ? "; }\n" : "");
    return length < 0 ? NULL : text;
}

static int create(Job *job) {
    const opgen_file *files = job->request->op->source->program->files;
    int count = 0, result = -1;
    while (files[count].name)
        count++;
    const char **names = calloc(2 * (size_t)count + 1, sizeof *names);
    char *text = source_of(job->request);
    for (int at = 0; names && at < count; at++) {
        names[at] = files[at].name;
        names[count + at] = files[at].text;
    }
    if (names && text)
        result =
            opgen_nvrtc.CreateProgram(&job->program, text, "opgen.cu", count, names + count, names);
    free(text);
    free((void *)names);
    return result;
}

static void *run(void *context) {
    Job *job = context;
    const opgen_request *request = job->request;
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d", request->is_constant ? "compute" : "sm",
             request->architecture);
    const char *const *definitions = request->op->source->program->definitions;
    int count = 0;
    while (definitions[count])
        count++;
    const char *options[count + 1 + OPTION_COUNT];
    memcpy((void *)options, (const void *)definitions, count * sizeof *options);
    options[count++] = target;
    for (int at = 0; at < OPTION_COUNT; at++)
        if (opgen_nvrtc_version() >= fixed_options[at].since)
            options[count++] = fixed_options[at].text;
    job->result = create(job);
    if (job->result == 0 && !request->is_constant)
        job->result = opgen_nvrtc.AddNameExpression(job->program, request->expression);
    if (job->result == 0)
        job->result = opgen_nvrtc.CompileProgram(job->program, count, options);
    return NULL;
}

// Templates take more stack than the caller's thread may have.
static void run_on_a_deep_stack(Job *job) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 20);
    if (pthread_create(&thread, &attributes, run, job) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

// With a zero after its end, or NULL. The caller frees it.
static char *output_of(Program program, int (*get_size)(Program, size_t *),
                       int (*get)(Program, char *), size_t *size) {
    char *bytes = program && get_size(program, size) == 0 ? calloc(*size + 1, 1) : NULL;
    if (bytes && *size > 0)
        get(program, bytes);
    return bytes;
}

// Its errors point at their lines in the list. The rest of the log is about opgen's templates.
static opgen_status report(const Job *job) {
    size_t size, kept = 0;
    char *log = output_of(job->program, opgen_nvrtc.GetProgramLogSize, opgen_nvrtc.GetProgramLog,
                          &size),
         *rest;
    for (char *line = log ? strtok_r(log, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        if (line[0] != ' ' && (strstr(line, "error: ") || strstr(line, "error   : "))) {
            while (*line)
                log[kept++] = *line++;
            log[kept++] = '\n';
        }
    const char *name = job->request->op->name;
    if (kept)
        opgen_fail(OPGEN_ERROR_NOT_COMPILED, "%s: NVRTC cannot compile it:\n%.*s", name,
                   (int)kept - 1, log);
    else
        opgen_fail(OPGEN_ERROR_NOT_COMPILED, "%s: NVRTC failed with code %d", name, job->result);
    free(log);
    return OPGEN_ERROR_NOT_COMPILED;
}

// From ".b8 opgen_constant[24] = {1, 0, 7};", in place. One that is all zeros has no list.
static Bytes constant_in(char *ptx) {
    char *next = strstr(ptx, " " CONSTANT "[");
    size_t size = 0;
    for (next = next ? strpbrk(next, "{;") : NULL; next && (*next == '{' || *next == ',');)
        ptx[size++] = (char)strtol(next + 1, &next, 10);
    return (Bytes){ptx, size};
}

// A specialised kernel is only ever for its own architecture, and so keeps no PTX.
static opgen_binary *collect(const Job *job) {
    const opgen_request *request = job->request;
    size_t ptx_size = 0, cubin_size = 0;
    char *ptx = output_of(job->program, opgen_nvrtc.GetPTXSize, opgen_nvrtc.GetPTX, &ptx_size);
    char *cubin =
        output_of(job->program, opgen_nvrtc.GetCUBINSize, opgen_nvrtc.GetCUBIN, &cubin_size);
    const char *name = "";
    char origin[48];
    snprintf(origin, sizeof origin, "sm_%d with CUDA %d.%d", request->architecture,
             opgen_nvrtc_version() / 100, opgen_nvrtc_version() % 100);
    opgen_binary *binary = NULL;
    if (ptx && request->is_constant)
        binary = opgen_new_binary(request, (Bytes[]){constant_in(ptx), {"", 0}, {"", 0}, {"", 0}});
    else if (ptx && cubin &&
             opgen_nvrtc.GetLoweredName(job->program, request->expression, &name) == 0)
        binary = opgen_new_binary(request, (Bytes[]){{cubin, cubin_size},
                                                     {ptx, request->prelude ? 0 : ptx_size + 1},
                                                     {name, strlen(name) + 1},
                                                     {origin, strlen(origin) + 1}});
    free(ptx);
    free(cubin);
    return binary;
}

opgen_status opgen_compile(const opgen_request *request, opgen_binary **binary) {
    Job job = {request, NULL, -1};
    run_on_a_deep_stack(&job);
    *binary = job.result == 0 ? collect(&job) : NULL;
    opgen_status status = *binary ? OPGEN_OK : report(&job);
    if (job.program)
        opgen_nvrtc.DestroyProgram(&job.program);
    return status;
}
