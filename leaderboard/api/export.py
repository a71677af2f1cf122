"""Serve results as a CSV file."""

from django.http import HttpResponse
from django.utils import timezone

from leaderboard.cohorts.ranking import Row
from leaderboard.tables.records import csv_columns, csv_text, record_of
from validation.benchmark import Benchmark


def as_csv(benchmark: Benchmark, rows: list[Row]) -> HttpResponse:
    columns = csv_columns(benchmark, timezone.localdate())
    records = (record_of(row, columns) for row in rows)
    return csv_download(csv_text(columns, records), f"{benchmark.key}-results")


def csv_download(text: str, file_stem: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{file_stem}.csv"'}
    return HttpResponse(text, "text/csv; charset=utf-8", headers=headers)
