"""A store keeps an upload's parts, and joins them into an archive."""

from functools import cache

from django.conf import settings

from submissions.uploads.stores.base import PartStore, StoreError, UploadLost

__all__ = ["PartStore", "StoreError", "UploadLost", "part_store"]


def part_store() -> PartStore:
    return _store(bool(settings.S3))


@cache
def _store(in_s3: bool) -> PartStore:
    if in_s3:
        # It is imported here, since boto3 takes 30 MiB that a site without S3 need not spend.
        from submissions.uploads.stores.s3 import S3Store

        return S3Store()
    from submissions.uploads.stores.folder import FolderStore

    return FolderStore()
