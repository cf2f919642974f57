#include "process.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

// Files stand in for pipes, so neither side can stall the other.
static FILE *temporary_file(Text contents) {
    FILE *file = tmpfile();
    if (!file || fwrite(string_of(contents), 1, contents.length, file) != contents.length ||
        fseek(file, 0, SEEK_SET) != 0)
        fail("cannot write a temporary file: %s", strerror(errno));
    return file;
}

static pid_t spawn(Strings command, FILE *input, FILE *output) {
    PUSH(command, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child;
    const char *program = command.items[0];
    int error = posix_spawnp(&child, program, &actions, NULL, (char **)command.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail("cannot run '%s': %s", program, strerror(error));
    return child;
}

bool run_program(Strings command, Text input, Text *output) {
    FILE *in = temporary_file(input);
    FILE *out = temporary_file((Text){0});
    int status;
    if (waitpid(spawn(command, in, out), &status, 0) < 0)
        fail("cannot wait for '%s': %s", command.items[0], strerror(errno));
    if (WIFSIGNALED(status))
        fail("'%s' was stopped: %s", command.items[0], strsignal(WTERMSIG(status)));
    if (fseek(out, 0, SEEK_SET) != 0 || !read_stream(out, output))
        fail("cannot read the output of '%s': %s", command.items[0], strerror(errno));
    fclose(in);
    fclose(out);
    return WEXITSTATUS(status) == 0;
}
