"""This module scores multiple-choice answers, and notes those that choose no single option."""

from contextlib import suppress
from string import ascii_lowercase

from validation.declared.chosen_options import chosen_options
from validation.declared.options import Options, read_options, right_letter
from validation.findings import Fault, Findings, Place
from validation.questionsets import field_names
from validation.questionsets.index import GOLD_SEPARATOR, IndexEntry, whole_question
from validation.questionsets.run import Item, Run, note_each
from validation.questionsets.values import Row
from validation.text import printable

_FEWEST_LETTERS = 5  # A question that lists no options is taken to have at least this many.
_LONGEST_SHOWN = 4000
_GOLD = field_names.GOLD | {"correct"}
_SHOWN = field_names.vocabulary("option choice candidate shuffled prompt input query")
_NOT_SHOWN = field_names.vocabulary("original orig unshuffled ranked sorted")
_SEVERAL = "Names several options"
_NONE = "Names no option"
_NOTES = {
    _SEVERAL: ("several_options", "More than one option is named in"),
    _NONE: ("no_option", "No option could be found in"),
}


def add_options(entry: IndexEntry, row: Row) -> None:
    """Add the question's options and its right letters to its entry, and to what a page shows."""
    options = read_options(row)
    entry["options"] = options
    entry["right"] = [right_letter(gold, options) for gold in entry["gold"]]
    if not options:
        return
    lettered = {letter: f"({letter}) {option}" for letter, option in options.items()}
    entry["gold_shown"] = printable(
        GOLD_SEPARATOR.join(map(lettered.__getitem__, entry["right"])), 1000
    )
    question = whole_question(entry)
    entry["whole_question"] = question
    if options != read_options({"question": question}):
        question = "\n".join([question, *lettered.values()])
    entry["shown"] = printable(question, _LONGEST_SHOWN)


def assume_letters(entries: list[IndexEntry]) -> None:
    """Give each question that lists no options all the letters that the release's golds reach."""
    highest = max((letter for entry in entries for letter in entry["right"]), default="a")
    letters = ascii_lowercase[: max(_FEWEST_LETTERS, ascii_lowercase.index(highest) + 1)]
    for entry in entries:
        entry["options"] = entry["options"] or dict.fromkeys(letters, "")


def judge(item: Item, question: IndexEntry) -> None:
    options = question["options"]
    as_asked = item.as_asked.get("options") or options
    choices = []
    readings = []
    item.scores = []
    item.extra["other_gold"] = False
    for own in item.passes or [item]:
        fields = own.rows[0] if own.rows else {}
        offered = _as_shuffled(as_asked, fields)
        right = {_as_offered(letter, options, offered) for letter in question["right"]}
        for given in own.answers or [""]:
            chosen = chosen_options(given, offered)
            choices.append(chosen)
            readings.append(_reading(chosen, is_shuffled=offered != as_asked))
            item.scores.append(float(len(chosen) == 1 and chosen <= right))
        if _stated_golds(fields, offered, choices[-1]) - right:
            item.extra["other_gold"] = True
    item.reason = " ".join(readings)
    unclear = [_SEVERAL if own else _NONE for own in choices if len(own) != 1]
    item.extra["unclear"] = unclear
    failure = unclear[0] if unclear else "Chose another option"
    item.extra["failure"] = "Partly right" if any(item.scores) else failure


def _as_shuffled(options: Options, fields: Row) -> Options:
    """Return the options in another order, if a field of the run's own row lists them so."""
    columns = {name.rpartition(".")[2].lower(): value for name, value in fields.items()}
    shown = [{"options": value} for path, value in fields.items() if _may_show_options(path)]
    for row in (columns, *shown):
        with suppress(Fault):
            listed = read_options({"question": ""} | row)
            if listed != options and sorted(listed.values()) == sorted(options.values()):
                return listed
    return options


def _may_show_options(path: str) -> bool:
    return field_names.has(path, _SHOWN) and not field_names.has(path, _NOT_SHOWN)


def _stated_golds(fields: Row, options: Options, chosen: set[str]) -> set[str]:
    """Return the letters that the run's own row gives as the right one."""
    values = [value for path, value in fields.items() if field_names.has(path, _GOLD)]
    plain = fields.get("answer")  # This is the gold, unless it repeats what the system chose.
    if type(plain) is str and plain.strip("(). ").lower() not in chosen:
        values.append(plain)
    return {value.strip("(). ").lower() for value in values if type(value) is str} & options.keys()


def _as_offered(letter: str, options: Options, offered: Options) -> str:
    """Return the letter that the run saw beside this option, or nothing if it was not offered.

    The two differ where the harness shuffled the options, or a corrected release changed them.
    """
    option = options[letter]
    if not option or offered.get(letter) == option:
        return letter
    moved_from = next((own for own, text in offered.items() if text == option), "")
    is_reworded = offered.get(letter) not in options.values()
    return moved_from or (letter if is_reworded else "")


def _reading(letters: set[str], is_shuffled: bool) -> str:
    named = " and ".join(f"({letter})" for letter in sorted(letters))
    order = ", in the run's own order of the options" if is_shuffled else ""
    return f"The answer was read as choosing {named or 'no option'}{order}."


def note_unclear_answers(run: Run, findings: Findings) -> None:
    answers = sum(len(item.scores) for item in run.items)
    for failure, (code, found) in _NOTES.items():
        keys = [item.id for item in run.items for own in item.extra["unclear"] if own == failure]
        message = f"{found} {len(keys):,} of {answers:,} answers. Such an answer counts as wrong."
        note_each(findings, keys, code, message)


def note_other_golds(run: Run, place: Place) -> None:
    """Add a note if the file's own right letters often differ from the release's.

    The note gives no count and no question, since the release's gold may be private.
    """
    if 10 * sum(item.extra["other_gold"] for item in run.items) > len(run.items):
        place.note(
            "options_reordered",
            "The file's right letters often differ from the release's, so the score may be far too "
            "low. If the options were shuffled, list them in each row as they were shown.",
        )
