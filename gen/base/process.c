#include "process.h"

#include "bounds.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, NOT_STARTED = 127 };

// Files stand in for pipes, so neither side can stall the other.
static FILE *temporary_file(Text contents) {
    FILE *file = tmpfile();
    if (!file || fwrite(string_of(contents), 1, contents.length, file) != contents.length ||
        fseek(file, 0, SEEK_SET) != 0)
        fail("cannot write a temporary file: %s", strerror(errno));
    return file;
}

static Text contents_of(FILE *file) {
    Text contents = {0};
    if (fseek(file, 0, SEEK_SET) != 0 || !read_stream(file, &contents))
        fail("cannot read a temporary file: %s", strerror(errno));
    fclose(file);
    return contents;
}

static void lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur > most)
        setrlimit(resource, &(struct rlimit){most, limit.rlim_max});
}

static _Noreturn void become(Program program, FILE *const streams[STREAMS]) {
    for (int stream = 0; stream < STREAMS; stream++)
        dup2(fileno(streams[stream]), stream);
    setenv("LC_ALL", "C", true);
    signal(SIGXFSZ, SIG_DFL); // or it would go on working, with nowhere to write
    PUSH(program.command, NULL);
    if (program.is_bounded) {
        lower_limit(RLIMIT_FSIZE, MAX_TEXT_BYTES + 1);
        lower_limit(RLIMIT_DATA, MAX_MEMORY_BYTES);
        lower_limit(RLIMIT_CPU, MAX_PREPROCESSOR_SECONDS);
        lower_limit(RLIMIT_CORE, 0);
    }
    if (!program.folder || chdir(program.folder) == 0)
        execvp(program.command.items[0], (char **)program.command.items);
    fputs(strerror(errno), stderr);
    _exit(NOT_STARTED);
}

Outcome run_program(Program program) {
    const char *name = program.command.items[0];
    FILE *const streams[STREAMS] = {temporary_file(program.input), temporary_file((Text){0}),
                                    temporary_file((Text){0})};
    pid_t child = fork();
    if (child == 0)
        become(program, streams);
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail("cannot run '%s': %s", name, strerror(errno));
    fclose(streams[STDIN_FILENO]);

    Outcome outcome = {status == 0, contents_of(streams[STDOUT_FILENO]),
                       contents_of(streams[STDERR_FILENO])};
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED)
        fail("cannot run '%s': %s", name, string_of(outcome.errors));
    if (WIFSIGNALED(status))
        append_format(&outcome.errors, "%s: %s\n", name, strsignal(WTERMSIG(status)));
    return outcome;
}
