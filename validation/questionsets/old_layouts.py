"""This module keeps released layouts for outside programs. Such files are now read by content."""

from validation.benchmark import Job
from validation.questionsets.content.catalogue import Catalogue
from validation.questionsets.content.reader import Content
from validation.questionsets.layouts import has_list, plain_layout
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.run import Item, Run
from validation.questionsets.values import answer, verdict


def _read_by_content(reading: Reading) -> Run:
    job = Job(reading.index, reading.document.name, reading.findings.limits)
    content = Content([reading.document], Catalogue(reading.index), job)
    runs = content.runs(with_file=False)
    if not runs:
        return Run([item for part in content.unjudged() for item in part.items])
    return content.read(runs[reading.choose(runs)], reading.findings)


AMB = Layout("AMB", lambda document: has_list(document, "results", "query_id"), _read_by_content)
PLAIN = plain_layout(lambda key, row: Item(key, answer(row, "answer"), verdict(row.get("verdict"))))
