"""Lists of INSTANCES and EXPANDs. Where their templates are plain C++, g++ compiles the units."""

from .paths import opgen, run

GXX = ["c++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-Igen"]


def write(folder, **files):
    for name, code in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(code)


def generate(folder, text, *options, check=True, **files):
    write(folder, ops_def=text, **files)
    return opgen("--standalone", "-o", "gen", "ops.def", *options, cwd=folder, check=check)


def units(folder):
    return sorted(path.name for path in folder.glob("gen/*.cu"))


def compile_units(folder):
    """Returns their objects."""
    run(*GXX, "-c", "-xc++", *folder.glob("gen/*.cu"), cwd=folder)
    return [name.removesuffix("cu") + "o" for name in units(folder)]


def output_of(folder, *sources):
    run(*GXX, *sources, *compile_units(folder), cwd=folder)
    return run(folder / "a.out").stdout


def defined(path):
    lines = run("nm", "--demangle", "--defined-only", "--extern-only", path).stdout.splitlines()
    return {line.split(" ", 2)[2] for line in lines if line.count(" ") > 1}
