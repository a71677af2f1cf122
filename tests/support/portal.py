"""Using the portal in this process, through Django's test client."""

import hashlib
import io
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.test import Client

from leaderboard.imports.applying import apply_import
from leaderboard.imports.reading import check_rows
from submissions.models import Submission
from submissions.uploads import protocol
from submissions.uploads.stores import part_store
from submissions.validation_worker import work_off_queue
from tests.support.runs import archive

API = "/api/v1/submissions"


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@dataclass
class Receipt:
    id: str
    token: str
    path: str
    data: bytes

    def call(self, method, suffix="", body=None):
        client = Client(headers={"Authorization": f"Bearer {self.token}"})
        send = getattr(client, method)
        return send(f"{API}/{self.id}{suffix}", body, content_type="application/json")

    def status(self):
        return self.call("get").json()

    @property
    def submission(self):
        return Submission.objects.get(pk=self.id)

    @property
    def result(self):
        return self.submission.result

    @property
    def run(self):
        return self.submission.submitted_run

    def part(self, number):
        size = self.submission.part_size
        return self.data[(number - 1) * size : number * size]

    def url_for(self, number):
        part = {"number": number, "sha256": hashlib.sha256(self.part(number)).hexdigest()}
        return self.call("post", "/parts", {"parts": [part]}).json()["urls"][str(number)]

    def send(self, *numbers):
        for number in numbers or range(1, self.submission.part_count + 1):
            assert Client().put(self.url_for(number), self.part(number)).status_code == 200
        return self

    def store(self):
        """Stores the parts and completes the upload, for a test that is not about the requests."""
        submission = self.submission
        for number in range(1, submission.part_count + 1):
            start = (number - 1) * submission.part_size
            part = self.data[start : start + submission.part_size]
            submission.parts.create(number=number, sha256=hashlib.sha256(part).hexdigest())
            part_store().receive(submission, number, io.BytesIO(part).read)
        protocol.complete(submission)
        return self


def create(size, description=None, meta=None, **fields):
    description = {"memory": "Recall", "harness": "hermes", **(description or {})}
    body = {
        "benchmark": "dolphinbench",
        "release": "v1",
        "size": size,
        "description": description,
        **fields,
    }
    return Client().post(API, body, content_type="application/json", **(meta or {}))


def begin(data=None, fields=None, **description):
    data = data or archive()
    response = create(len(data), description, **(fields or {}))
    assert response.status_code == 201, response.content
    created = response.json()
    return Receipt(created["id"], created["token"], urlsplit(created["receipt_url"]).path, data)


def upload(data=None, fields=None, **description):
    return begin(data, fields, **description).store()


def submit(data=None, fields=None, **description):
    """Uploads, then does the worker's job."""
    receipt = upload(data, fields, **description)
    work_off_queue()
    return receipt


def publish(release, *rows):
    """Imports official rows of the reference cohort, unless a row says otherwise."""
    common = {"harness": "Hermes", "model": "gpt-5.6-luna", "effort": "high", "items": 60}
    common |= {"trust": "official", "source": "A test"}
    file = check_rows(release.spec, enumerate(common | row for row in rows))
    changes = apply_import(release, file)
    assert not file.errors
    return [change.result for change in changes]


def board(benchmark="dolphinbench", **query):
    """Cohort label to its rows' memory systems and ranks, from the API."""
    answer = Client().get(f"/api/v1/benchmarks/{benchmark}/results", query).json()
    return {
        cohort["label"]: [(row["memory"], row["rank"]) for row in cohort["rows"]]
        for cohort in answer["cohorts"]
    }


def act(client, action, *chosen, model="submissions/submission", **answers):
    form = {
        "action": action,
        "index": 0,
        "_selected_action": chosen,
        "confirmed": 1,
        "reason": "A test",
        **answers,
    }
    return client.post(f"/admin/{model}/", form, follow=True)


def review_queue(maintainer, needs):
    """Gives the ids of the submissions that wait for this kind of review."""
    page = maintainer.get("/admin/submissions/submission/", {"needs": needs})
    return [submission.pk for submission in page.context["cl"].result_list]
