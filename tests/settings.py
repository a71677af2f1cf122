"""The project's settings, on a throwaway data folder and without the developer's variables."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("MEMBOARD_", "AWS_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
if "TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]
_folder = tempfile.mkdtemp(prefix="memboard-tests-")
os.environ["MEMBOARD_DATA_DIR"] = _folder
os.environ["MEMBOARD_CACHE_DIR"] = _folder
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from memboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RENEW_SECONDS = 60  # a lease's thread cannot see into a test's transaction
WHITENOISE_AUTOREFRESH = True  # or every test client would list the static files again
