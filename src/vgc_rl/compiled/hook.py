"""The build hook that compiles on install. With no C compiler, the source runs as plain Python."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parents[2]))  # The package is not installed yet.

from vgc_rl import compiled
from vgc_rl.compiled.build import build


class CompileHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if os.environ.get(compiled.SWITCH):
            return
        try:
            folder = build()
        except subprocess.CalledProcessError as error:
            said = error.stdout.decode(errors="replace")[-2000:]
            self.app.display_warning(f"Nothing was compiled, so training will be slower:\n{said}")
            return
        if version != "editable":
            build_data["force_include"][str(folder)] = f"vgc_rl/compiled/binaries/{folder.name}"
            build_data |= {"pure_python": False, "infer_tag": True}
