"""What a released version answered wrongly. Its records are corrected before comparing."""

import copy

EMO_BENCH = "emo-bench, judged by its eight judges"
CLAUDE_CODE = "Claude Code with Claude Sonnet 5, default effort"
SHIPPED_LATER = {"past.dev"}
LABELS = {
    # The runs' configuration says medium.
    CLAUDE_CODE: CLAUDE_CODE.replace("default", "medium"),
    # It could not be told from the other cohort of that name.
    EMO_BENCH: (
        f"{EMO_BENCH}, judge prompt official, labelling as in its README, "
        "showing pulse_v3 + cosine + hybrid + bm25"
    ),
}


def of_format_2(answer):
    return copy.deepcopy(answer)


def of_format_1(answer):
    answer = copy.deepcopy(answer)
    body = answer.get("json", {})
    for cohort in body.get("cohorts", []):
        if cohort["label"] == CLAUDE_CODE:
            cohort["conditions"]["effort"] = "medium"
            del cohort["id"]  # a hash of its conditions
        cohort["label"] = LABELS.get(cohort["label"], cohort["label"])
    for row in answer.get("rows", []):
        if row["cohort"] == CLAUDE_CODE:
            row["effort"] = "medium"
        row["cohort"] = LABELS.get(row["cohort"], row["cohort"])
    if "validations" in body:
        _correct_result(body)
    if "validations" in body or body.get("result_id"):
        for note in body["notes"]:
            _drop_file_name(note)
    return of_format_2(answer)


def without_later_rows(answer):
    """An upgrade adds the published rows that have been shipped since, which no record has."""
    if "rows" in answer:
        answer["rows"] = [row for row in answer["rows"] if row.get("memory") not in SHIPPED_LATER]
    body = answer.get("json", {})
    for cohort in list(body.get("cohorts", [])):
        later = [row for row in cohort.get("rows", []) if row["memory"] in SHIPPED_LATER]
        for row in later:
            cohort["rows"].remove(row)
            body["count"] -= 1
        if later and not cohort["rows"]:
            body["cohorts"].remove(cohort)
    return answer


def in_any_order(answer):
    """Exports now have the board's order. Each row's rank is still compared."""
    cohorts = answer.get("json", {}).get("cohorts", [])
    cohorts.sort(key=lambda cohort: min(row["id"] for row in cohort["rows"]))
    for rows in (answer.get("rows", []), *(cohort["rows"] for cohort in cohorts)):
        rows.sort(key=lambda row: row["id"])
    return answer


def _correct_result(result):
    result["cohort"] = LABELS.get(result["cohort"], result["cohort"])
    if result["memory"] in ("Synthetic replaced", "Synthetic linked"):
        result["unranked_because"] = "It was replaced."
        result["earlier_runs"] = 0  # the run that replaced it was counted


def _drop_file_name(note):
    if note["where"] == "submission":
        note["where"] = "the file"
        note["examples"] = ["the file"]
