"""Download a page's exports by following its links, as a reader would."""

import csv
import html
import io
import re

from django.test import Client


def links(page, label):
    """Return the addresses of the page's links whose text starts with the label."""
    text = Client().get(page).text
    return [html.unescape(found) for found in re.findall(rf'href="([^"]+)"[^>]*>{label}', text)]


def downloads(page, label):
    responses = [Client().get(address) for address in links(page, label)]
    assert [each.status_code for each in responses] == [200] * len(responses)
    return [each.text for each in responses]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def markdown_rows(text):
    """Return a table's rows, each as a map from a heading to its cell."""
    lines = [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("|")]
    return [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]
