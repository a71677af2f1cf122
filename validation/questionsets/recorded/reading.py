"""This module reads all that a run's rows record, and adds it to the run and its items."""

from validation.benchmark import Job
from validation.questionsets.recorded.retrieved import Unit, find_retrieval
from validation.questionsets.recorded.row_fields import RowFields
from validation.questionsets.recorded.usage import Usage
from validation.questionsets.recorded.wrong_answers import why_wrong
from validation.questionsets.run import Run


def add_recorded(run: Run, job: Job, units: tuple[Unit, ...]) -> None:
    """Raise `Unclear` only for a field that the submitter named, and never for any other."""
    rows = RowFields(run)
    usage = Usage(rows, job.fields)
    run.figures = usage.figures(run.figures)
    run.evidence |= usage.evidence()
    retrieval = None
    # The kinds of failure would tell a submitter which ids are a private release's evidence.
    if units and job.quotes_release:
        retrieval, remarks = find_retrieval(rows, job.index["questions"], units, job.fields)
        run.evidence |= remarks
    for item in run.items:
        item.usage = usage.of_question(item.id)
        if retrieval:
            item.why_wrong = why_wrong(retrieval, item.id)
