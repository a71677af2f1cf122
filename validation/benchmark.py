"""This module defines what a benchmark declares. Other packages use that, and never its name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, Protocol

from validation.limits import MIB, Limits
from validation.report import ItemOutcome, Report
from validation.spelling import usual_spelling

# An index is a compiled release: JSON values, in a shape that is the benchmark's own. Databases
# keep indexes without their source files, so an engine must go on reading every shape it has
# written.
Index = dict[str, Any]
Progress = Callable[[float], None]  # It is told the share that is done, from 0 to 1.

SUBSET_KEY = "questions"  # This cohort field marks a run over only some of the items.
OFFICIAL = "official"  # In place of a release's path or name, this means the one to download.


class ReleaseError(Exception):
    """The release cannot be used, so there is no verdict on any run."""


@dataclass(frozen=True)
class Metric:
    key: str  # This is its key in a summary's `metrics`.
    label: str
    column: bool = False  # If so, the board shows it, and not only a result's page.
    unit: str = "%"
    # This says whether it is recomputed or rests on a recorded judge, where a benchmark has both.
    basis: str = ""
    meaning: str = ""  # This is one sentence, where the label does not explain itself.


@dataclass(frozen=True)
class Question:
    """This is one question or test of a release. Every field is safe to print and to store."""

    id: str  # `ItemOutcome` has the same value.
    group: str  # `ItemOutcome` has the same value.
    text: str
    gold: str  # This is the expected answer, or empty where the benchmark has none.


@dataclass(frozen=True)
class CohortField:
    """A cohort field is a condition that results must share to be ranked together."""

    key: str
    label: str
    vocabulary: str = ""  # This is "harness" or "model" if the values have aliases.
    asked: bool = False  # If so, the form asks for it, since a file may not hold it.
    # A missing value means this. If this is empty, a missing value matches nothing.
    absent: str = ""
    phrase: str = "{}"  # A cohort's label words the value like this.
    quiet: bool = False  # If so, the label leaves it out while it has its `absent` value.
    hint: str = ""
    choices: tuple[str, ...] = ()  # The form suggests these, but takes any value.
    # Cohort ids were stored before the field existed, so its `absent` value must not change them.
    added_later: bool = False
    # This maps other spellings to the usual value, ignoring case and punctuation.
    spellings: Mapping[str, str] = field(default_factory=dict)
    unsaid: str = ""  # A cohort's label leaves this value out.
    of_judging: bool = False  # If so, it describes the submitter's judge and not the site's.
    splits: bool = True  # If not, a run states it, but ranks with runs that have other values.


@dataclass(frozen=True)
class Links:
    """These are the addresses of a benchmark's own pages. Any may be empty."""

    paper: str = ""
    repository: str = ""
    guide: str = ""


@dataclass(frozen=True)
class Download:
    """A download is a benchmark's official release, at a pinned address."""

    address: str
    sha256: str  # This is the hash of the file, and so of the release.
    licence: str
    name: str = OFFICIAL  # The published rows belong to the release of this name.
    most_bytes: int = 256 * MIB  # No one file may be larger.
    # If the file is a manifest, this reads the path and hash of each file beside it.
    listed_files: Callable[[Path], Mapping[str, str]] | None = None

    @property
    def file_name(self) -> str:
        return self.address.rpartition("/")[2]


@dataclass(frozen=True)
class OfficialRun:
    """This is a run as the benchmark's maintainers recorded it."""

    name: str  # This is its path in a checkout.
    memory: str = ""
    conditions: Mapping[str, str] = field(default_factory=dict)  # A key names a `CohortField`.
    outcomes: list[ItemOutcome] = field(default_factory=list)
    fault: str = ""  # This says why the run cannot be read, if it cannot.


@dataclass(frozen=True)
class OfficialRuns:
    """This says where to get the records of the runs behind the official rows, and reads them."""

    read: Callable[[Path], Iterable[OfficialRun]]  # It takes the release's path.
    source: str  # This names the source for a reader.
    address: str  # A checkout at this address has the records.
    commit: str
    files: tuple[tuple[str, ...], ...]  # These paths are read, run by run.
    most_bytes: int  # No one file may be larger.


@dataclass(frozen=True)
class Job:
    """A job holds all the inputs of one validation, except for the file."""

    index: Index
    name: str = "submission"  # A problem with the whole file calls it this.
    limits: Limits = field(default_factory=Limits)
    strict: bool = False
    run: str = ""  # This names the run to read, where a file holds several.
    progress: Progress = lambda share: None
    # This has the dotted path of each role's field, and the submitter's answers to `DECISIONS`.
    fields: Mapping[str, str] = field(default_factory=dict)
    partial: bool = False  # If so, a run that is not finished is validated as far as it goes.
    # Rows with these ids, which the release lacks, are left out. For a correction, use `own_index`.
    dropped: tuple[str, ...] = ()
    quotes_release: bool = True  # If so, a message may quote the release's questions and gold.
    # An engine sets this if it compares the answers with the gold itself, and so reads no verdict.
    ignores_verdicts: bool = False
    # The next three fields serve the site judge.
    takes_unjudged: bool = False  # If so, answers alone are accepted, with no summary.
    wants_cases: bool = False
    # Each item has a verdict for each of its cases. They count in place of the run's own.
    verdicts: Mapping[str, list[bool]] | None = None
    # If `index` is of a corrected release, this is of the release that the run was made on.
    own_index: Index | None = None
    # An engine sets this if each row records a score up to this, and not just right or wrong.
    maximum_score: float | None = field(default=None, kw_only=True)


class Engine(Protocol):
    """An engine is the code behind a benchmark. It may be a module or an object."""

    def identify(self, path: Path) -> tuple[str, list[Path]]:
        """Return a release's hash, and the other files that the hash vouches for."""

    def compile_release(self, path: Path) -> Index:
        """Verify a release, and return the index that validation needs."""

    def release_files(self, path: Path) -> dict[str, Path]:
        """Return the files that compiling reads, each by a relative name to keep it under."""

    def compile_unpacked(self, folder: Path) -> tuple[str, Index]:
        """Return the hash and index of a release whose `release_files` are in the folder."""

    def questions(self, index: Index) -> list[Question]:
        """Return the release's questions, in the order of a report's outcomes."""

    def count_items(self, index: Index) -> int:
        """Return how many tests or questions a full run has."""

    def inspect(self, file: IO[bytes], limits: Limits) -> None:
        """Raise `Fault` for anything wrong that a file's two ends show, before it is uploaded."""

    def validate(self, file: IO[bytes], job: Job) -> Report: ...


class CompactForm(Protocol):
    """This is a smaller way to write a run. Both methods raise `Fault` for an unreadable run."""

    def compact(
        self, source: IO[bytes], target: IO[bytes], limits: Limits, progress: Progress
    ) -> None: ...

    def expand(
        self, source: IO[bytes], target: IO[bytes], limits: Limits, progress: Progress
    ) -> None: ...


class FolderForm(Protocol):
    """This reads the output folder of a benchmark's runner, which may still be writing there."""

    def holds_run(self, folder: Path) -> bool: ...

    def validate(self, folder: Path, job: Job) -> Report: ...

    def pack(
        self,
        folder: Path,
        target: IO[bytes],
        limits: Limits,
        progress: Progress,
        compacted: bool = False,
        partial: bool = False,
    ) -> None:
        """Write a ZIP. Raise `Fault` for a bad file, or for an unfinished run unless `partial`."""


@dataclass(frozen=True)
class Demo:
    """A demo is a synthetic release with sample runs, for trying the portal without real data."""

    write_release: Callable[[Path], None]
    build_sample: Callable[[str], bytes]
    samples: Mapping[str, str]  # This describes each sample, by its file name.


@dataclass(frozen=True)
class Benchmark:
    key: str
    name: str
    description: str
    file_hint: str  # This says what to upload.
    coverage: str  # This says what validation does and does not establish.
    item_noun: str
    group_noun: str
    score_label: str
    metrics: tuple[Metric, ...]
    cohort_fields: tuple[CohortField, ...]
    # This loads the engine on demand, so that listing the benchmarks imports no parser. Define the
    # function beside the declaration: the validator version follows that module's imports.
    engine: Callable[[], Engine]
    demo: Callable[[], Demo] | None = None
    compact_form: Callable[[], CompactForm] | None = None
    # The cohort with these conditions is shown first.
    reference: Mapping[str, str] = field(default_factory=dict)
    baseline: str = ""  # Lift is measured from this memory system.
    # These keys of a summary hold `PhaseTotals`, in the order in which the phases run.
    phases: tuple[str, ...] = ()
    # Each named harness fixes these conditions, where neither the file nor the form has a value.
    protocols: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Under these conditions, a run is handed the evidence.
    ceiling_when: Mapping[str, str] = field(default_factory=dict)
    has_runs: bool = False  # If so, one file may hold several runs.
    costs_differ_by_harness: bool = False  # If so, costs do not compare across harnesses.
    plain_sample: str = ""  # These are a few made-up lines of the plain CSV layout.
    folder_form: Callable[[], FolderForm] | None = None
    links: Links = Links()
    download: Download | None = None
    official_runs: Callable[[], OfficialRuns] | None = None
    questions_from: str = ""  # This says where to get the questions, if there is no download.
    # This is the text of the declaration file, for a benchmark that was added without Python.
    declaration: str = ""
    # The site judge is asked about every answer, or a sample of the recorded judge questions.
    site_judging: Literal["", "answers", "sample"] = ""
    # For a sample, this returns the verdict in the judge's reply, or None if it has none.
    read_judge_reply: Callable[[str], bool | None] | None = None
    # A retrieval benchmark has no questions of its own. This is the key of the benchmark that does.
    uses_questions_of: str = ""
    # This is full marks, if a run records a score for each question and not just right or wrong.
    maximum_score: float | None = None
    # This has each group's label by its key, if the question file may name a group by either.
    group_labels: Mapping[str, str] = field(default_factory=dict)
    # This completes "That is …" after a run's score. It may hold {judge}, for who marked it.
    score_meaning: str = ""

    def explain_score(self, judge: str = "a judge") -> str:
        return self.score_meaning.replace("{judge}", judge)

    def label_of_group(self, group: str) -> str:
        """Return what a page calls the group that a question or an outcome has."""
        return usual_spelling(self.group_labels, group)

    @property
    def has_recorded_scores(self) -> bool:
        """Return whether a run records scores, which neither screen nor site judge checks."""
        return self.maximum_score is not None

    @property
    def ranks_by_harness(self) -> bool:
        return any(field.key == "harness" and field.splits for field in self.cohort_fields)
