"""Keep secrets out of the logs, whichever library writes the line."""

import logging
import re

BEFORE_A_SECRET = (
    r"/receipts/[^/\s]+/",
    r"/new-receipt/",
    r"/signed/\w+/",
    r"X-Amz-(?:Signature|Credential)=",
    r"Bearer ",
    r"\bmbt_",  # a team's token
    r"/invitations/",
    r"%2Finvitations%2F",  # as the page to return to after signing in
    r"/accounts/confirm-email/",
    r"/accounts/password/reset/key/",
    r"[?&](?:code|state)=",  # GitHub's answer
)
SECRETS = re.compile(
    rf"(?P<kept>{'|'.join(BEFORE_A_SECRET)})[\w:%.~-]+"
    r"|(?P<login>://[^/\s:@]*:)[^\s/]+(?=@)"
)


def redact(text: str) -> str:
    return SECRETS.sub(lambda match: f"{match['kept'] or match['login']}***", text)


class Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
