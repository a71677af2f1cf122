"""What `memboard serve` prints once the portal answers."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User


def greeting(address: str) -> str:
    address = settings.PUBLIC_URL or address
    script = Path(sys.executable).with_name("memboard")
    command = "memboard" if shutil.which("memboard") == str(script) else shlex.quote(str(script))
    if "MEMBOARD_DATA_DIR" in os.environ:
        command = f"MEMBOARD_DATA_DIR={shlex.quote(str(settings.DATA_DIR))} {command}"
    has_staff = User.objects.filter(is_staff=True).exists()
    account = "To add an account" if has_staff else "There is no account yet. To make one"
    return (
        f"\nMemboard is running at {address}/\n\n"
        f"  Submit a run:  {address}/submit/\n"
        f"  Maintainers:   {address}/admin/\n"
        f"                 {account}, in another terminal:\n"
        f"                 {command} manage createsuperuser\n"
        f"  Data:          {settings.DATA_DIR}\n\n"
        "Ctrl-C stops it."
    )
