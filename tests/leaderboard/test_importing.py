import hashlib
import json

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.imports.reading import read_import
from tests.support.portal import act, board, publish, signed_in, submit
from validation.dolphinbench import DOLPHINBENCH

CLEAN = """memory,harness,model,effort,score,items,cost_usd,trust,source
Mem0,Hermes,gpt-5.6-luna,high,70.5,1540,1096.21,official,"A paper, table 2"
Zep,Hermes,gpt-5.6-luna,high,60,600,,,A post
"""
AS_SAVED = """Published figures;;;
;;;\r
 Memory ;HARNESS;Model;Effort;Score;Items;Cost (USD);Trust;Source;\r
Mem0;Hermes;gpt-5.6-luna;high;70,5 %;1.540;1.096,21;Official;A paper, table 2;\r
\r
Zep;Hermes;gpt-5.6-luna;high;60;600.0;n/a;;A post\r
"""


def rows(text):
    file = read_import(DOLPHINBENCH, text)
    assert file.errors == []
    return [row for _, row in file.rows]


def test_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one():
    assert rows(AS_SAVED) == rows(CLEAN)
    assert [(row.score, row.items, row.cost) for row in rows(CLEAN)] == [
        (70.5, 1540, 1096.21),
        (60, 600, None),
    ]


def test_json_reads_like_csv():
    common = {"harness": "Hermes", "model": "gpt-5.6-luna", "effort": "high"}
    first = {
        "memory": "Mem0",
        "score": 70.5,
        "items": 1540,
        "cost_usd": 1096.21,
        "trust": "official",
    }
    second = {"Memory": "Zep", "score": 60, "items": 600, "cost_usd": None, "source": "A post"}
    objects = [common | first | {"source": "A paper, table 2"}, common | second]
    assert rows(json.dumps(objects, indent=1)) == rows(CLEAN)
    assert rows("\n".join(map(json.dumps, objects))) == rows(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("70.5", "0.705", "Line 2: score is 0.705, which could be a fraction"),
        ("1096.21", '"1,096"', 'Line 2: in cost_usd, "1,096" could have a decimal comma'),
        (",60,", ",160,", "Line 3: score is 160"),
        ("A post", "", "Line 3: source is empty"),
        ("A post", "A post, page 2", "Line 3 has 10 cells"),
        ("official", "verified", 'Line 2: trust is "verified"'),
        ("memory,", "system,", "No line near the top"),
    ],
)
def test_errors_name_their_line(old, new, error):
    [found] = read_import(DOLPHINBENCH, CLEAN.replace(old, new)).errors
    assert found.startswith(error)


def test_preview_then_import_then_import_again(release, maintainer):
    def preview(text):
        form = {
            "release": release.pk,
            "reason": "Published",
            "file": SimpleUploadedFile("f.csv", text.encode("utf-8-sig")),
        }
        return maintainer.post("/admin/leaderboard/result/import/", form)

    def confirm(text):
        form = {"release": release.pk, "reason": "Published", "previewed": text, "confirmed": 1}
        return maintainer.post("/admin/leaderboard/result/import/", form, follow=True).text

    assert [change.kind for change in preview(CLEAN).context["changes"]] == ["new", "new"]
    assert "same result as line 3" in confirm(CLEAN + CLEAN.splitlines()[-1])
    assert board() == {}
    assert "Rows: 2 new." in confirm(CLEAN)
    assert "score 70.5 becomes 71.0" in preview(CLEAN.replace("70.5", "71")).text
    assert "Rows: 1 changed, 1 already here." in confirm(AS_SAVED.replace("70,5", "71"))
    assert list(board().values()) == [[("Mem0", 1), ("Zep", None)]]


def confirm_import(client, release, text):
    form = {"release": release.pk, "reason": "Published", "previewed": text, "confirmed": 1}
    return client.post("/admin/leaderboard/result/import/", form, follow=True)


def test_the_sites_own_export_imports_without_its_uploads(release, maintainer):
    submit()
    export = "/api/v1/benchmarks/dolphinbench/results.csv"
    page = confirm_import(maintainer, release, maintainer.get(export).text)
    assert "Every row of the file was scored here" in page.text

    publish(release, {"memory": "Mem0", "passes": 9})
    before = maintainer.get(export).text
    assert read_import(DOLPHINBENCH, before).skipped == 1
    assert "Rows: 1 already here." in confirm_import(maintainer, release, before).text
    assert maintainer.get(export).text == before


def test_staff_who_may_only_import_are_told_that_it_went_through(release):
    importer = User.objects.create_user("importer", is_staff=True)
    importer.user_permissions.add(Permission.objects.get(codename="import_result"))
    page = confirm_import(signed_in(importer), release, CLEAN)
    assert page.status_code == 200
    assert "Rows: 2 new." in page.text


def test_importing_again_keeps_a_maintainers_correction(release, maintainer):
    row = {"memory": "Mem0", "passes": 9, "harness": "Hermes (bridge)"}
    [result] = publish(release, row)
    act(maintainer, "confirm_harness", result.pk, model="leaderboard/result", harness="Hermes")
    publish(release, row)
    assert list(board(harness="hermes").values()) == [[("Mem0", 1)]]


def test_identity_of_an_imported_row_is_that_of_stored_rows(release):
    [row] = publish(release, {"memory": "Mem 0+", "passes": 9})
    stated = '{"effort": "high", "harness": "hermes", "memory": "mem0plus", "model": "gpt5.6luna"}'
    assert (
        row.scored_run.import_key
        == hashlib.sha256(f"[{release.pk}, {stated}]".encode()).hexdigest()
    )
