"""This project, built in a scratch folder from a list of the test's own. That is in a copy, whose
relative paths are the main build's, so that ccache has most of its objects."""

import json
import re
import shutil

from .paths import BUILD, ROOT, run


def copy_checkout(to):
    ignored = shutil.ignore_patterns("build", "build-*", ".*", BUILD.name)
    return shutil.copytree(ROOT, to, ignore=ignored, dirs_exist_ok=True)


class Project:
    def __init__(self, folder, prefix, text, *options):
        self.list, self.build = folder / "my list é.def", folder / "build"
        self.list.write_text(text)
        self.prefix = prefix
        settings = [f"-Dops={self.list}", f"-Dops_prefix={prefix}", "-Dwerror=true"]
        settings += ["-Dcpu_arch=native", *options]
        run("meson", "setup", self.build, copy_checkout(folder), *settings)

    def compile(self):
        """Returns the generated sources that were compiled."""
        output = run("meson", "compile", "-C", self.build).stdout
        return sorted(re.findall(r"Compiling \S+ object \S+_gen_(\S+)\.o", output))

    def compile_at_once(self):
        """The operators' .cu files, as one that reads the headers only once. Returns what
        nvcc said."""
        run("meson", "compile", "-C", self.build, f"{self.prefix}-sources")
        entries = json.loads((self.build / "compile_commands.json").read_text())
        own = [each for each in entries if re.search(r"\.so\.p/.*\.cu\.o$", each.get("output", ""))]
        (self.build / "all.cu").write_text("".join(f'#include "{each["file"]}"\n' for each in own))
        command = re.sub(r" -M[DQFT]\b( \S+\.[od])?| -o .*", "", own[0]["command"])
        return run("sh", "-c", f"{command} -c all.cu 2>&1", cwd=self.build).stdout
