"""The real validator without its child process, whose start would be most of a test's time."""

import io
import json
import os
from dataclasses import asdict

from django.conf import settings

from submissions.queue import child_process
from validation.child import carry_out
from validation.report import Report


def run_in_this_process(file, job, progress, must_end):
    """The order and the report pass through JSON, as they do to and from the child."""
    order = json.loads(json.dumps({**job, "limits": asdict(settings.LIMITS)}))
    data = os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)
    said = json.dumps(asdict(carry_out(order, io.BytesIO(data), progress)))
    return child_process._Ending(Report.from_dict(json.loads(said)), 0, "", peak_memory=0)
