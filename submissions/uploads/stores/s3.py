"""This store keeps archives in an S3 bucket. Parts go straight to it, as a multipart upload."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import boto3
import httpx
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files.storage import storages
from django.utils.http import content_disposition_header

from submissions.client.proxies import ProxyAwareClient
from submissions.models import Submission
from submissions.uploads.stores.base import DOWNLOAD_SECONDS, StoreError, UploadLost
from validation.limits import SettingError

ABORT_AFTER_DAYS = 14  # This is well past the week that an upload may take.
DENIED = ("403", "AccessDenied")
# Each call needs this IAM action. A reply to HEAD has no body that could name it.
RIGHTS = {
    "AbortMultipartUpload": "s3:AbortMultipartUpload",
    "CompleteMultipartUpload": "s3:PutObject",
    "CreateBucket": "s3:CreateBucket",
    "CreateMultipartUpload": "s3:PutObject",
    "DeleteObject": "s3:DeleteObject",
    "GetBucketCors": "s3:GetBucketCORS",
    "GetBucketLifecycleConfiguration": "s3:GetLifecycleConfiguration",
    "GetObject": "s3:GetObject",
    "HeadBucket": "s3:ListBucket",
    "HeadObject": "s3:GetObject and s3:ListBucket",
    "ListParts": "s3:ListMultipartUploadParts (and kms:Decrypt, with SSE-KMS)",
    "PutBucketCors": "s3:PutBucketCORS",
    "PutBucketLifecycleConfiguration": "s3:PutLifecycleConfiguration",
    "UploadPartCopy": "s3:GetObject and s3:PutObject",
}
WITHOUT_RULE = {
    "CORSConfiguration": "MinIO has none, and allows every origin. memboard doctor tries it.",
    "LifecycleConfiguration": "It is only a backstop: the sweep frees abandoned uploads.",
}


@contextmanager
def _errors(*harmless: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"].get("Code")
        if code in harmless:
            return
        advice = ""
        if code in DENIED and (right := RIGHTS.get(error.operation_name)):
            advice = f". Check the keys, and that they have the right {right} on the bucket."
        raise StoreError(f"{error}{advice}") from error
    except (BotoCoreError, Boto3Error, OSError) as error:
        raise StoreError(str(error)) from error


def _client(endpoint: str | None, **options: Any) -> Any:
    s3 = settings.S3
    config = Config(**s3["client"]).merge(Config(**options))
    return boto3.client("s3", endpoint_url=endpoint, region_name=s3["region"], config=config)


class S3Store:
    def __init__(self) -> None:
        self._bucket = settings.S3["bucket"]
        self._s3 = _client(settings.S3["endpoint"])
        # Joining can take minutes.
        self._patient = _client(settings.S3["endpoint"], read_timeout=900)
        self._signer = _client(settings.S3["public_endpoint"])  # A signature covers the host.

    def _object(self, submission: Submission) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": submission.archive_key}

    def _upload(self, submission: Submission) -> dict[str, str]:
        return {**self._object(submission), "UploadId": submission.upload_handle}

    def prepare(self) -> list[str]:
        """Create the bucket and its rules, leaving alone any rules that it has already."""
        if not self._bucket_exists():
            self._create_bucket()
            self.check()
        cors = {
            "AllowedOrigins": [settings.PUBLIC_URL or "*"],
            "AllowedMethods": ["PUT"],
            "AllowedHeaders": ["*"],
            "MaxAgeSeconds": 3600,
        }
        lifecycle = {
            "ID": "abandoned-uploads",
            "Status": "Enabled",
            "Filter": {"Prefix": "archives/"},
            "AbortIncompleteMultipartUpload": {"DaysAfterInitiation": ABORT_AFTER_DAYS},
        }
        warnings = [
            self._add_rules("bucket_cors", "CORSConfiguration", {"CORSRules": [cors]}),
            self._add_rules(
                "bucket_lifecycle_configuration", "LifecycleConfiguration", {"Rules": [lifecycle]}
            ),
        ]
        return [warning for warning in warnings if warning]

    def _create_bucket(self) -> None:
        options = {}
        if settings.S3["region"] != "us-east-1":  # S3 refuses that region as a constraint.
            options["CreateBucketConfiguration"] = {"LocationConstraint": settings.S3["region"]}
        with _errors("BucketAlreadyOwnedByYou", "BucketAlreadyExists"):
            self._s3.create_bucket(Bucket=self._bucket, **options)

    def _add_rules(self, call: str, name: str, rules: object) -> str:
        """Set the rules if the bucket has none of this kind. Return a warning if that fails."""
        try:
            with _errors(f"NoSuch{name}"):
                getattr(self._s3, f"get_{call}")(Bucket=self._bucket)
                return ""
            with _errors():
                getattr(self._s3, f"put_{call}")(Bucket=self._bucket, **{name: rules})
        except StoreError as error:
            return f"Could not set the bucket's {name}. {WITHOUT_RULE[name]} {error}"
        return ""

    def _bucket_exists(self) -> bool:
        with _errors("404", "NoSuchBucket"):
            answer = self._s3.head_bucket(Bucket=self._bucket)
            self._check_region(answer.get("BucketRegion"))
            return True
        return False

    def _check_region(self, region: str | None) -> None:
        """Raise an error if URLs that are signed for the configured region would be refused.

        botocore follows a bucket to its region, but does not sign for it. The check tries a signed
        URL, since a store may accept more region names than it reports.
        """
        if region in (None, "", settings.S3["region"]):
            return
        url = self._s3.generate_presigned_url("head_bucket", {"Bucket": self._bucket})
        # Neither of these errors says anything about the region.
        with suppress(httpx.HTTPError, SettingError), ProxyAwareClient() as http:
            if http.head(url).status_code in (301, 400):
                raise StoreError(
                    f"The bucket is in {region}, and uploads are signed for "
                    f"{settings.S3['region']}. Set AWS_S3_REGION_NAME={region}."
                )

    def check(self) -> None:
        if not self._bucket_exists():
            raise StoreError("The bucket does not exist")

    def has_room(self, size: int) -> bool:
        return True

    @_errors()
    def begin(self, submission: Submission) -> str:
        return self._s3.create_multipart_upload(**self._object(submission))["UploadId"]

    @_errors()
    def part_url(self, submission: Submission, number: int) -> str:
        part = {
            **self._upload(submission),
            "PartNumber": number,
            "ContentLength": submission.part_length(number),
        }
        return self._signer.generate_presigned_url(
            "upload_part", part, ExpiresIn=settings.PART_URL_SECONDS
        )

    def _list(self, submission: Submission) -> list[dict[str, Any]] | None:
        with _errors("NoSuchUpload"):
            pages = self._s3.get_paginator("list_parts").paginate(**self._upload(submission))
            return [part for page in pages for part in page.get("Parts", ())]
        return None

    def stored_parts(self, submission: Submission) -> dict[int, int] | None:
        parts = self._list(submission)
        if parts is None or (not parts and self._is_forgotten(submission)):
            return None
        return {part["PartNumber"]: part["Size"] for part in parts}

    def _is_forgotten(self, submission: Submission) -> bool:
        """Ask whether the upload is lost, since SeaweedFS then lists no parts and no error."""
        with _errors(*DENIED, "NotImplemented"):  # Other stores do not need this check.
            found = self._s3.list_multipart_uploads(
                Bucket=self._bucket, Prefix=submission.archive_key
            )
            return not found.get("Uploads")
        return False

    def join(self, submission: Submission) -> None:
        parts = [
            {"PartNumber": part["PartNumber"], "ETag": part["ETag"]}
            for part in self._list(submission) or ()
        ]
        if len(parts) == submission.part_count:
            # Stores give these errors when another worker has completed the upload first.
            with _errors("NoSuchUpload", "InvalidPart"):
                self._patient.complete_multipart_upload(
                    **self._upload(submission), MultipartUpload={"Parts": parts}
                )
        if not self._is_joined(submission):
            raise UploadLost(
                f"The store has {len(parts)} of {submission.part_count} parts, and no archive"
            )

    @_errors()
    def reopen(self, submission: Submission, kept: list[int]) -> str:
        handle = self.begin(submission)
        archive = self._object(submission)
        for number in kept:
            first = (number - 1) * submission.part_size
            last = first + submission.part_length(number) - 1
            self._patient.upload_part_copy(
                **archive,
                UploadId=handle,
                PartNumber=number,
                CopySource=archive,
                CopySourceRange=f"bytes={first}-{last}",
            )
        return handle

    def abort(self, submission: Submission, handle: str) -> None:
        with _errors("NoSuchUpload"):
            self._s3.abort_multipart_upload(**self._object(submission), UploadId=handle)

    def _is_joined(self, submission: Submission) -> bool:
        with _errors("404", "NoSuchKey"):
            stored = self._s3.head_object(**self._object(submission))
            return stored["ContentLength"] == submission.size
        return False

    @_errors()
    def open(self, submission: Submission) -> IO[bytes]:
        stored: Any = storages["archives"].open(submission.archive_key)
        return stored.file  # Reading this attribute downloads the archive.

    @_errors()
    def download_url(self, submission: Submission) -> str:
        disposition = content_disposition_header(True, submission.download_name)
        headers = {
            "ResponseContentDisposition": disposition,
            "ResponseContentType": "application/octet-stream",
        }
        return self._signer.generate_presigned_url(
            "get_object", self._object(submission) | headers, DOWNLOAD_SECONDS
        )

    def delete(self, submission: Submission) -> None:
        if submission.upload_handle:
            self.abort(submission, submission.upload_handle)
        with _errors():
            self._s3.delete_object(**self._object(submission))
