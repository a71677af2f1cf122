"""A release is one exact version of a benchmark's questions."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from validation.benchmark import Benchmark
from validation.lookup import benchmark_for


class Disclosure(models.TextChoices):
    """A release's disclosure says what the public may read of it."""

    ALL = "all", "Questions and gold"
    QUESTIONS = "questions", "Questions, without their gold"
    NOTHING = "nothing", "Neither"
    # Releases from format version 1 have this. Question pages show neither, but evidence is whole.
    UNSAID = "", "Not said yet"


class Release(models.Model):
    benchmark = models.CharField(max_length=40)
    name = models.CharField(max_length=60)
    sha256 = models.CharField(
        "SHA-256", max_length=64, blank=True, help_text="Empty if its publishers gave none."
    )
    installed_at = models.DateTimeField(null=True, blank=True)
    is_current = models.BooleanField(default=False, help_text="The benchmark's board opens on it.")
    is_synthetic = models.BooleanField(default=False)
    is_demo = models.BooleanField(default=False)
    same_as = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="equivalents"
    )
    declaration = models.TextField(blank=True)  # the TOML of a benchmark added without Python
    disclosure = models.CharField("public", max_length=10, choices=Disclosure, blank=True)
    closed_on = models.DateField(null=True, blank=True)  # the first day without uploads, in UTC
    closing_note = models.TextField(blank=True)
    successor = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ("benchmark", "-is_current", "is_synthetic", "name")
        constraints = [
            models.UniqueConstraint(fields=("benchmark", "name"), name="release_name"),
            models.UniqueConstraint(
                fields=("benchmark", "sha256"), condition=~Q(sha256=""), name="release_hash"
            ),
            models.UniqueConstraint(
                fields=("benchmark",), condition=Q(is_current=True), name="release_current"
            ),
        ]
        default_permissions = ("view",)
        permissions = [
            ("promote_release", "Can make a release the current one"),
            ("equate_release", "Can declare releases equivalent"),
            ("close_release", "Can close and reopen a release"),
            ("disclose_release", "Can make a release's questions public or private"),
            ("freeze_release", "Can freeze a release's board as a snapshot"),
        ]

    def __str__(self) -> str:
        return f"{self.spec.name} {self.name}"

    def get_absolute_url(self) -> str:
        board = reverse("board", args=[self.benchmark])
        return board if self.is_current else f"{board}?{urlencode({'release': self.name})}"

    @property
    def spec(self) -> Benchmark:
        return benchmark_for(self.benchmark, self.declaration)

    @property
    def shows_questions(self) -> bool:
        return self.disclosure in (Disclosure.ALL, Disclosure.QUESTIONS)

    @property
    def shows_gold(self) -> bool:
        return self.disclosure == Disclosure.ALL

    @property
    def guards_gold(self) -> bool:
        """Return whether the gold is private. If so, evidence is too, as it would leak gold."""
        return self.disclosure in (Disclosure.QUESTIONS, Disclosure.NOTHING)

    @property
    def is_closed(self) -> bool:
        return self.closed_on is not None and self.closed_on <= timezone.localdate()

    @property
    def board_id(self) -> int:
        """Return the id of the release whose cohorts this release's results join."""
        return self.same_as_id or self.pk

    def with_equivalents(self) -> "models.QuerySet[Release]":
        return Release.objects.filter(Q(pk=self.board_id) | Q(same_as=self.board_id))


class ReleaseIndex(models.Model):
    """Holds what the validator needs of a release, in its own table so that no page loads it."""

    release = models.OneToOneField(Release, models.CASCADE, primary_key=True, related_name="index")
    compressed_json = models.BinaryField()
    compiler = models.CharField(max_length=40, blank=True)  # the validator version that made it

    def __str__(self) -> str:
        return f"Index of {self.release}"


class ReleaseFiles(models.Model):
    """Holds the files that an index was compiled from. Format version 1 did not keep them."""

    release = models.OneToOneField(Release, models.CASCADE, primary_key=True, related_name="files")
    packed = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Files of {self.release}"


class Question(models.Model):
    """A question or test of a release. Outcomes are stored by its position, which never changes."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="questions")
    position = models.PositiveIntegerField()  # from 0, without gaps
    key = models.TextField()  # the benchmark's own id
    group = models.TextField()
    text = models.TextField(blank=True)
    gold = models.TextField(blank=True)

    class Meta:
        ordering = ("position",)
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=("release", "position"), name="question_position"),
            models.UniqueConstraint(fields=("release", "key"), name="question_key"),
        ]

    def __str__(self) -> str:
        return self.key


class KnownError(models.Model):
    """A known error is a fault that somebody has found in a question or its gold."""

    question = models.OneToOneField(Question, models.CASCADE, related_name="known_error")
    kind = models.CharField(max_length=60, blank=True)
    finding = models.TextField()
    correct_answer = models.TextField(blank=True)
    source = models.TextField()
    spoils_gold = models.BooleanField(default=True)  # If so, a second score omits the question.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Error in {self.question}"


def why_closed(release: Release) -> str:
    """Return a message that the release is closed, or an empty string while it is open."""
    if not release.is_closed:
        return ""
    sentences = [f"{release} closed on {release.closed_on:%Y-%m-%d}.", release.closing_note]
    if release.successor:
        sentences.append(f"Its successor is “{release.successor.name}”.")
    return " ".join(filter(None, sentences))
