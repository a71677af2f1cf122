"""Spell an operator's command so that it works as printed, even in another terminal."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from django.conf import settings


def operator_command(*words: str) -> str:
    script = Path(sys.executable).with_name("memboard")
    program = "memboard" if shutil.which("memboard") == str(script) else str(script)
    command = shlex.join([program, *words])
    if "MEMBOARD_DATA_DIR" in os.environ:
        return f"MEMBOARD_DATA_DIR={shlex.quote(str(settings.DATA_DIR))} {command}"
    return command
