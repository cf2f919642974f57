"""This project, built in a scratch folder from a list of the test's own."""

import re
import shutil

from .paths import BUILD, ROOT, run


def copy_checkout(to):
    return shutil.copytree(
        ROOT, to, ignore=shutil.ignore_patterns("build", "build-*", ".*", BUILD.name)
    )


class Project:
    def __init__(self, folder, prefix, text, *options):
        self.list, self.build = folder / "my list é.def", folder / "build"
        self.list.write_text(text)
        settings = [f"-Dops={self.list}", f"-Dops_prefix={prefix}", "-Dwerror=true", *options]
        run("meson", "setup", self.build, ROOT, *settings)

    def compile(self):
        """Returns the generated sources that were compiled."""
        output = run("meson", "compile", "-C", self.build).stdout
        return sorted(re.findall(r"Compiling \S+ object \S+_gen_(\S+)\.o", output))
