"""What the command line's uploader takes over from an upload that was interrupted."""

import httpx
import pytest
from django.test import Client

from accounts.models import Team
from accounts.tokens import issue_token
from submissions.client.portal import Portal, Refused
from submissions.client.upload import Upload
from submissions.models import Submission
from submissions.models import Upload as Stage
from tests.accounts.people import member
from tests.support.portal import submit
from tests.support.runs import archive

pytestmark = pytest.mark.usefixtures("release")


def answer_in_process(request):
    answer = Client().generic(
        request.method,
        request.url.path,
        request.read(),
        "application/json",
        headers={"Authorization": request.headers.get("Authorization", "")},
    )
    return httpx.Response(answer.status_code, content=answer.content)


@pytest.fixture
def new_upload(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(tmp_path / "cache"))
    portal = Portal("http://testserver", 0, print)
    portal.http = httpx.Client(transport=httpx.MockTransport(answer_in_process))
    (tmp_path / "run.zip").write_bytes(archive(seed=5))
    with (tmp_path / "run.zip").open("rb") as file:

        def make(token="", private=False, **described):
            description = {"memory": "Recall", "harness": "Hermes", **described}
            target = {"benchmark": "dolphinbench", "release": "v1", "run": ""}
            request = {**target, "description": description, "private": private}
            return Upload(portal, file, request, token)

        yield make


@pytest.fixture
def token(db):
    team = Team.objects.create(name="Acme")
    return issue_token(team, "CI", member("founder", team))


@pytest.mark.parametrize("has_token", [True, False])
@pytest.mark.parametrize("stage", [Stage.UPLOADING, Stage.EXPIRED])
def test_a_private_upload_does_not_start_again_in_public(new_upload, token, has_token, stage):
    new_upload(token, private=True).begin()
    Submission.objects.update(upload=stage)
    with pytest.raises(Refused, match="began as private"):
        new_upload(token if has_token else "").begin()
    assert new_upload(token, private=True).begin() == (stage == Stage.UPLOADING)
    assert not Submission.objects.filter(submitted_run__kept_private=False).exists()


def test_a_finished_private_upload_no_longer_holds_its_file_back(new_upload, token):
    upload = new_upload(token, private=True)
    upload.begin()
    Submission.objects.update(upload=Stage.STORED)
    upload.send(print)
    new_upload().begin()
    assert Submission.objects.count() == 2


def test_a_resumed_upload_drops_what_only_the_earlier_command_set(new_upload):
    earlier = submit()
    new_upload(replaces=f"http://testserver{earlier.path}", run_name="First try").begin()
    again = new_upload()
    assert again.begin()
    resumed = Submission.objects.get(pk=again.receipt["id"])
    assert resumed.replaces is None
    assert resumed.submitted_run.run_name == ""


def test_statuses_of_several_runs_are_read_once_all_have_a_verdict(new_upload, monkeypatch):
    upload = new_upload()
    upload.receipt = {"token": ""}
    asked = []

    def ask(portal, method, path, token):
        asked.append(path)
        return {"status": "accepted", "summary": {"items": 1}, "ranks": len(set(asked)) > 1}

    monkeypatch.setattr(Portal, "ask", ask)
    assert all(status["ranks"] for status in upload.wait_for_runs(["first", "second"]))
