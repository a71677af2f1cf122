"""What a benchmark declares. Other packages work from the declaration, never from its name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, Protocol

from validation.limits import MIB, Limits
from validation.report import ItemOutcome, Report

# A compiled release: plain JSON values, in a shape that is the benchmark's own. Databases keep
# indexes without their source files, so an engine must go on reading every shape it has written.
Index = dict[str, Any]
Progress = Callable[[float], None]  # is told the share done, from 0 to 1

SUBSET_KEY = "questions"  # of the cohort field that marks a run over only some of the items
OFFICIAL = "official"  # in place of a release's path or name, the one that can be downloaded


class ReleaseError(Exception):
    """The release cannot be used, so there is no verdict on any run."""


@dataclass(frozen=True)
class Metric:
    key: str  # in a summary's `metrics`
    label: str
    column: bool = False  # shown on the board, and not only on a result's page
    unit: str = "%"
    # Whether it is recomputed here or rests on a recorded judge, where a benchmark has both.
    basis: str = ""
    meaning: str = ""  # one sentence, where the label does not explain itself


@dataclass(frozen=True)
class Question:
    """One question or test of a release. Every field is safe to print and to store."""

    id: str  # as in `ItemOutcome`
    group: str  # as in `ItemOutcome`
    text: str
    gold: str  # the expected answer; empty where the benchmark has none


@dataclass(frozen=True)
class CohortField:
    """A condition that results must share to be ranked together."""

    key: str
    label: str
    vocabulary: str = ""  # "harness" or "model", for values that have aliases
    asked: bool = False  # by the form, since a file may not hold it
    # What no value means, where that is itself a condition. Otherwise no value matches nothing.
    absent: str = ""
    phrase: str = "{}"  # how it reads in a cohort's label
    quiet: bool = False  # left out of the label while it has its `absent` value
    hint: str = ""
    choices: tuple[str, ...] = ()  # suggested by the form; any value is taken
    # Cohort ids were stored before the field existed, so its `absent` value must not change them.
    added_later: bool = False
    # Other spellings to the usual value. They are compared with case and punctuation set aside.
    spellings: Mapping[str, str] = field(default_factory=dict)
    unsaid: str = ""  # a value that a cohort's label leaves out
    of_judging: bool = False  # it describes the submitter's judge, so the site judge ignores it


@dataclass(frozen=True)
class Links:
    """Where a benchmark is at home. Any may be empty."""

    paper: str = ""
    repository: str = ""
    guide: str = ""


@dataclass(frozen=True)
class Download:
    """A benchmark's official release, at a pinned address."""

    address: str
    sha256: str  # of the file at that address, which is the release's hash too
    licence: str
    name: str = OFFICIAL  # of the release that the published rows belong to
    most_bytes: int = 256 * MIB  # of any one file
    # If that file is a manifest: reads the path and hash of each file that lies beside it.
    listed_files: Callable[[Path], Mapping[str, str]] | None = None

    @property
    def file_name(self) -> str:
        return self.address.rpartition("/")[2]


@dataclass(frozen=True)
class OfficialRun:
    """A run as the benchmark's maintainers recorded it."""

    name: str  # where it is in a checkout
    memory: str = ""
    conditions: Mapping[str, str] = field(default_factory=dict)  # by the key of a `CohortField`
    outcomes: list[ItemOutcome] = field(default_factory=list)
    fault: str = ""  # why it cannot be read


@dataclass(frozen=True)
class OfficialRuns:
    """The records of the runs behind the official rows, which lie beside a release's files."""

    read: Callable[[Path], Iterable[OfficialRun]]  # takes the release's path
    source: str  # in words
    address: str  # of a checkout that has them
    commit: str  # of that checkout
    files: tuple[tuple[str, ...], ...]  # the paths that are read, run by run
    most_bytes: int  # of any one file


@dataclass(frozen=True)
class Job:
    """One validation's inputs, the file aside."""

    index: Index
    name: str = "submission"  # what problems with the whole file call it
    limits: Limits = field(default_factory=Limits)
    strict: bool = False
    run: str = ""  # which run, where a file holds several
    progress: Progress = lambda share: None
    # The dotted path of the field that has each role, where the file alone leaves that unclear.
    fields: Mapping[str, str] = field(default_factory=dict)
    partial: bool = False  # whether to validate a run that is not finished
    # Ids that the release lacks, whose rows are left out. `own_index` suits a corrected release.
    dropped: tuple[str, ...] = ()
    quotes_release: bool = True  # whether a message may quote its questions and gold
    # Set by an engine that matches the answers with the gold itself: no field is then a verdict.
    ignores_verdicts: bool = False
    # For the site judge.
    takes_unjudged: bool = False  # a file of answers alone is accepted, with no summary
    wants_cases: bool = False
    # By item, one for each of its cases. They count in place of the run's own.
    verdicts: Mapping[str, list[bool]] | None = None
    # Where `index` is of a corrected release, the index of the release that the run was made on.
    own_index: Index | None = None


class Engine(Protocol):
    """The code behind a benchmark: a module or an object."""

    def identify(self, path: Path) -> tuple[str, list[Path]]:
        """A release's hash, and the other files that the hash vouches for."""

    def compile_release(self, path: Path) -> Index:
        """Verifies a release and keeps what validation needs."""

    def release_files(self, path: Path) -> dict[str, Path]:
        """The files that compiling reads, each by a relative name to keep it under."""

    def compile_unpacked(self, folder: Path) -> tuple[str, Index]:
        """The hash and index of a release whose `release_files` are in the folder, by name."""

    def questions(self, index: Index) -> list[Question]:
        """In the order of a report's outcomes."""

    def count_items(self, index: Index) -> int:
        """How many tests or questions a full run has."""

    def inspect(self, file: IO[bytes], limits: Limits) -> None:
        """Raises `Fault` for what the two ends of a file give away, before it is uploaded."""

    def validate(self, file: IO[bytes], job: Job) -> Report: ...


class CompactForm(Protocol):
    """A smaller way to write a run. Both directions raise `Fault` for one that they cannot read."""

    def compact(
        self, source: IO[bytes], target: IO[bytes], limits: Limits, progress: Progress
    ) -> None: ...

    def expand(
        self, source: IO[bytes], target: IO[bytes], limits: Limits, progress: Progress
    ) -> None: ...


class FolderForm(Protocol):
    """The output folder of a benchmark's own runner, which may still be writing there."""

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
        """Raises `Fault` for a file that it cannot use, or an unfinished run unless `partial`."""


@dataclass(frozen=True)
class Demo:
    """A synthetic release and sample runs, for trying the portal without the real release."""

    write_release: Callable[[Path], None]
    build_sample: Callable[[str], bytes]
    samples: Mapping[str, str]  # file name to description


@dataclass(frozen=True)
class Benchmark:
    key: str
    name: str
    description: str
    file_hint: str  # what to upload
    coverage: str  # what validation does and does not establish here
    item_noun: str
    group_noun: str
    score_label: str
    metrics: tuple[Metric, ...]
    cohort_fields: tuple[CohortField, ...]
    # Loads the engine on demand, so that listing the benchmarks imports no parser. Define this
    # function beside the declaration: the validator version follows that module's imports.
    engine: Callable[[], Engine]
    demo: Callable[[], Demo] | None = None
    compact_form: Callable[[], CompactForm] | None = None
    # The conditions of the cohort that is shown first.
    reference: Mapping[str, str] = field(default_factory=dict)
    baseline: str = ""  # the memory system that lift is measured from
    # The keys of a summary that hold `PhaseTotals`, in the order in which the phases run.
    phases: tuple[str, ...] = ()
    # The conditions that each named harness fixes. They count where neither the file nor the form
    # has a value.
    protocols: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # The conditions under which a run is handed the evidence.
    ceiling_when: Mapping[str, str] = field(default_factory=dict)
    has_runs: bool = False  # whether one file may hold several runs
    costs_differ_by_harness: bool = False  # harnesses count them in ways that do not compare
    plain_sample: str = ""  # a few made-up lines of the plain CSV layout
    folder_form: Callable[[], FolderForm] | None = None
    links: Links = Links()
    download: Download | None = None
    official_runs: Callable[[], OfficialRuns] | None = None
    questions_from: str = ""  # a sentence on where to get them, if there is no download
    # The text of its declaration file, for a benchmark that was added without Python.
    declaration: str = ""
    # What the site judge is asked: every answer, or a sample of the recorded judge questions.
    site_judging: Literal["", "answers", "sample"] = ""
    # For a sample: the verdict in a reply to a recorded judge question, or None if it has none.
    read_judge_reply: Callable[[str], bool | None] | None = None
