"""Keeping secrets out of the logs, whoever writes the line."""

import logging
import re

SECRETS = re.compile(
    r"(?P<kept>/receipts/[^/\s]+/|/signed/\w+/|X-Amz-(?:Signature|Credential)=|Bearer )[\w:%.~-]+"
    r"|(?P<login>://[^/\s:@]*:)[^\s/]+(?=@)"
)


def redact(text: str) -> str:
    return SECRETS.sub(lambda match: f"{match['kept'] or match['login']}***", text)


class Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
