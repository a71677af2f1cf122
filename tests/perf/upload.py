"""`memboard submit` beside boto3's `upload_file`, to the same SeaweedFS.

python -m tests.perf.upload [GIB]
"""

import random
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.perf.measure import cost_of, peak_mebibytes
from tests.support import services
from tests.support.runs import archive
from tests.support.stack import MEMBOARD, Stack
from validation.limits import MIB


def write_large_run(path, mebibytes):
    path.write_bytes(archive())
    block = random.Random(1).randbytes(64 * MIB)
    with (
        zipfile.ZipFile(path, "a") as packed,
        packed.open("ballast.bin", "w", force_zip64=True) as out,
    ):
        out.writelines([block] * (mebibytes // 64))


def main(mebibytes):
    with services.production() as running, tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "run.zip")
        write_large_run(file, mebibytes)
        with Stack(Path(folder), running, MEMBOARD_LEASE_SECONDS="30") as stack:
            stack.workers[0].stop()  # validation would compete for the cores
            stack.bucket().put_object(Bucket=stack.bucket_name, Key="warm-up", Body=bytes(32 * MIB))
            began = time.perf_counter()
            stack.bucket().upload_file(str(file), stack.bucket_name, "yardstick")
            theirs = time.perf_counter() - began
            ours = cost_of(*MEMBOARD, *stack.submit_arguments(file, "Large"), env=stack.env)
            assert ours.code == 0, ours.output
            web = max(map(peak_mebibytes, stack.web.children()))
    print(
        f"boto3 {mebibytes / theirs:.0f} MiB/s; "
        f"memboard submit {mebibytes / ours.seconds:.0f} MiB/s, "
        f"{theirs / ours.seconds:.0%} of it. "
        f"Peak memory: client {ours.mebibytes:.0f} MiB, web process {web:.0f} MiB"
    )


if __name__ == "__main__":
    main(int(float(sys.argv[1]) * 1024) if sys.argv[1:] else 5 * 1024)
