"""Serve static files under names made from their content, so that browsers keep them for good."""

import fcntl
import hashlib

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.management import call_command
from whitenoise.storage import CompressedManifestStaticFilesStorage


class HashedStorage(CompressedManifestStaticFilesStorage):
    support_js_module_import_aggregation = True

    def stored_name(self, name: str) -> str:
        """Fall back on the plain name, since a shell or test may not have collected files."""
        return super().stored_name(name) if self.hashed_files else name


def collect_static_files() -> None:
    """Collect the static files if they have changed. Each web server does this as it starts."""
    if settings.DEBUG:
        return
    stamp = settings.STATIC_ROOT / ".stamp"
    with (settings.DATA_DIR / "static.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        sources = _hash_of_sources()
        if not stamp.exists() or stamp.read_text() != sources:
            # Without `clear`, a file that an upgrade dates earlier would not be copied.
            call_command("collectstatic", clear=True, interactive=False, verbosity=0)
            stamp.write_text(sources)


def _hash_of_sources() -> str:
    digest = hashlib.sha256()
    for finder in finders.get_finders():
        for name, storage in sorted(finder.list([]), key=lambda found: found[0]):
            with storage.open(name) as file:
                digest.update(name.encode() + file.read())
    return digest.hexdigest()
