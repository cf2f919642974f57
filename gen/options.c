#include "options.h"

#include "model/names.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "usage: opgen [options] FILE\n"
    "Writes CUDA and CPU sources, headers and a dispatch table for the operators in FILE.\n"
    "\n"
    "  -o DIR              where to write (default: the current folder)\n"
    "  --prefix NAME       starts every generated name (default: ops)\n"
    "  -D NAME[=VALUE]     defines a macro for the list\n"
    "  -I DIR              looks there for the files that the list names\n"
    "  --no-cuda           leaves out the GPU kernels\n"
    "  --on-demand         writes the GPU kernels as text, for NVRTC to compile at their first "
    "use\n"
    "  --lazy              writes sources that are compiled a type at a time, for opgen.build\n"
    "  --check             reports errors and writes nothing\n"
    "  --list              prints the operators, one name a line\n"
    "  --manifest          prints the files, and how to compile them; with no FILE, only how.\n"
    "                      With -o it also writes them\n"
    "  --gpu-arch N,...    the architectures for --manifest\n"
    "  --inputs            prints only the files that the list is read from\n"
    "  --outputs           prints only the names of the files that would be written\n"
    "  --cflags            prints only the -I and -D options to compile those files with\n"
    "  --compile-commands  prints a compile_commands.json for editors\n"
    "  --help, --version\n"
    "\n"
    "OPGEN_CC and OPGEN_M4 name the C compiler and GNU m4 (default: cc and m4).\n";

static const struct option long_options[] = {
    {"prefix", required_argument, NULL, 'p'},
    {"no-cuda", no_argument, NULL, 'n'},
    {"on-demand", no_argument, NULL, 'd'},
    {"lazy", no_argument, NULL, 'l'},
    {"gpu-arch", required_argument, NULL, 'a'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {"check", no_argument, NULL, ACTION_CHECK},
    {"list", no_argument, NULL, ACTION_LIST},
    {"inputs", no_argument, NULL, ACTION_INPUTS},
    {"outputs", no_argument, NULL, ACTION_OUTPUTS},
    {"cflags", no_argument, NULL, ACTION_CFLAGS},
    {"manifest", no_argument, NULL, ACTION_MANIFEST},
    {"compile-commands", no_argument, NULL, ACTION_COMPILE_COMMANDS},
    {0},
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
    Library *library = &options->library;
    switch (letter) {
    case 'o':
        options->output_folder = value;
        break;
    case 'p':
        library->prefix = value;
        break;
    case 'I':
    case 'D':
        PUSH(*(letter == 'I' ? &library->include_folders : &library->definitions), value);
        PUSH(options->preprocessor_flags, format("-%c%s", letter, value));
        break;
    case 'n':
        library->has_cuda = false;
        break;
    case 'd':
        library->is_on_demand = true;
        break;
    case 'l':
        library->is_lazy = true;
        break;
    case 'a':
        options->architectures = value;
        break;
    case 'h':
        print_and_exit(usage);
    case 'v':
        print_and_exit("opgen " OPGEN_VERSION "\n");
    case '?':
        misuse(NULL); // getopt has named the cause
    default:
        options->action = (Action)letter;
    }
}

Options parse_options(int count, char **words) {
    Options options = {.architectures = "", .library = {.prefix = "ops", .has_cuda = true}};
    for (int letter; (letter = getopt_long(count, words, "o:D:I:h", long_options, NULL)) != -1;)
        apply_option(&options, letter, optarg);
    if (optind != count - 1 && !(optind == count && options.action == ACTION_MANIFEST))
        misuse("expected exactly one list");
    if (!is_valid_prefix(options.library.prefix))
        misuse(format("'%s' cannot be the prefix: it must be a C name that C++, CUDA and opgen "
                      "do not use",
                      options.library.prefix));
    options.library.list_path = words[optind];
    return options;
}
