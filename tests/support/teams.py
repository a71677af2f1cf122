"""A team with a member and a token, which submits runs of the made-up benchmark."""

import hashlib
from urllib.parse import urlsplit

from django.test import Client

from accounts.models import Team
from accounts.tokens import issue_token
from submissions.validation_worker import work_off_queue
from tests.accounts.people import member
from tests.support.portal import Receipt, create
from tests.support.recall import PROTOCOL, results


class TeamAtWork:
    def __init__(self, name):
        self.team = Team.objects.create(name=name)
        self.user = member(hashlib.sha256(name.encode()).hexdigest()[:8], self.team)
        self.browser = self.user.client
        self.token = issue_token(self.team, "CI", self.user)
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.api = Client(headers=self.headers)

    def create(self, size=10, private=True, description=None, address="127.0.0.1", **fields):
        fields = {"benchmark": "recall", "private": private, **fields}
        meta = {"headers": self.headers, "REMOTE_ADDR": address}
        return create(size, {"harness": PROTOCOL, **(description or {})}, meta, **fields)

    def send(self, data=None, private=True, fields=None, **description):
        data = data or results()
        response = self.create(len(data), private, description, **(fields or {}))
        assert response.status_code == 201, response.content
        created = response.json()
        path = urlsplit(created["receipt_url"]).path
        receipt = Receipt(created["id"], created["token"], path, data)
        receipt.store()
        work_off_queue()
        receipt.page = f"/runs/{receipt.id}/"
        return receipt

    def publish(self, receipt, **form):
        return self.browser.post(receipt.page, {"action": "publish", **form})

    def gate(self, receipt, wanted="last"):
        return self.api.get(f"/api/v1/submissions/{receipt.id}/comparison", {"with": wanted}).json()
