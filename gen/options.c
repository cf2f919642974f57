#include "options.h"

#include "names.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "usage: opgen [options] FILE\n"
    "Writes CUDA and CPU sources, headers and a dispatch table for the operators in FILE.\n"
    "\n"
    "  -o DIR           where to write (default: the current folder)\n"
    "  --prefix NAME    starts every generated name (default: ops)\n"
    "  -D NAME[=VALUE]  defines a macro for the list\n"
    "  -I DIR           looks there for the files that the list names\n"
    "  --no-cuda        leaves out the GPU kernels\n"
    "  --check          reports errors and writes nothing\n"
    "  --list           prints the operators, one name a line\n"
    "  --inputs         prints the files that the list is read from, for a build system\n"
    "  --outputs        prints the names of the files that would be written\n"
    "  --cflags         prints the -I and -D options to compile those files with\n"
    "  --help, --version\n"
    "\n"
    "OPGEN_CC and OPGEN_M4 name the C compiler and GNU m4 (default: cc and m4).\n";

static const struct option long_options[] = {
    {"prefix", required_argument, NULL, 'p'},     {"no-cuda", no_argument, NULL, 'n'},
    {"check", no_argument, NULL, ACTION_CHECK},   {"list", no_argument, NULL, ACTION_LIST},
    {"inputs", no_argument, NULL, ACTION_INPUTS}, {"outputs", no_argument, NULL, ACTION_OUTPUTS},
    {"cflags", no_argument, NULL, ACTION_CFLAGS}, {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},          {0},
};

static _Noreturn void misuse(const char *cause) {
    if (cause)
        fprintf(stderr, "opgen: error: %s\n", cause);
    fputs("usage: opgen [options] FILE; see 'opgen --help'\n", stderr);
    exit(2);
}

static _Noreturn void print_and_exit(const char *text) {
    fputs(text, stdout);
    exit(0);
}

static void apply_option(Options *options, int letter, const char *value) {
    if ((letter == 'o' || letter == 'D' || letter == 'I') && !*value)
        misuse(format("-%c needs a value", letter));
    switch (letter) {
    case 'o':
        options->output_folder = value;
        break;
    case 'p':
        options->prefix = value;
        break;
    case 'I':
    case 'D':
        PUSH(*(letter == 'I' ? &options->include_folders : &options->definitions), value);
        PUSH(options->preprocessor_flags, format("-%c%s", letter, value));
        break;
    case 'n':
        options->has_cuda = false;
        break;
    case ACTION_CHECK:
    case ACTION_LIST:
    case ACTION_INPUTS:
    case ACTION_OUTPUTS:
    case ACTION_CFLAGS:
        options->action = (Action)letter;
        break;
    case 'h':
        print_and_exit(usage);
    case 'v':
        print_and_exit("opgen " OPGEN_VERSION "\n");
    default:
        misuse(NULL); // getopt has named the cause
    }
}

Options parse_options(int count, char **words) {
    Options options = {.output_folder = ".", .prefix = "ops", .has_cuda = true};
    for (int letter; (letter = getopt_long(count, words, "o:D:I:h", long_options, NULL)) != -1;)
        apply_option(&options, letter, optarg);
    if (optind != count - 1)
        misuse("expected exactly one list");
    if (!is_valid_prefix(options.prefix))
        misuse(format("'%s' cannot be the prefix: it must be a C name that C++, CUDA and opgen "
                      "do not use",
                      options.prefix));
    options.list_path = words[optind];
    return options;
}
