"""A submitter describes a run in this form, which the page and the API both use."""

from collections.abc import Mapping

from django import forms
from django.core.validators import URLValidator

from accounts.addresses import require_mailable
from accounts.models import Team
from leaderboard.models import Cohort, Description, Release, Run, Visibility, Vocabulary
from leaderboard.runs.lineages import public_after
from submissions import receipt_links
from submissions.details import Details
from submissions.models import Submission
from validation.text import printable

MOST_SUGGESTED = 50


class Text(forms.CharField):
    def to_python(self, value: object) -> str:
        text = super().to_python(value) or ""
        if isinstance(self.widget, forms.Textarea):
            return text.replace("\r\n", "\n")
        return " ".join(text.split())


def require_a_name(text: str) -> None:
    if not any(map(str.isalnum, text)):
        raise forms.ValidationError("A name needs a letter or a digit.")


def require_plain(text: str) -> None:
    if printable(text, len(text)) != text:
        raise forms.ValidationError("It holds control characters. Type it as plain text.")


class AddressForm(forms.Form):
    """A submitter who has lost a receipt asks for new links with this form."""

    contact = forms.EmailField(label="The contact address that you gave", max_length=254)


class DescriptionForm(forms.Form):
    """The form gains a field for each cohort field that the release's benchmark asks for."""

    memory = Text(
        label="Memory system", max_length=120, help_text="Give the name that the board should show."
    )
    run_name = Text(
        max_length=120, required=False, help_text="A short label tells this run from your others."
    )
    harness_version = Text(
        max_length=60,
        required=False,
        help_text="The version is shown, but does not affect the rank.",
    )
    method = Text(
        label="Method note", max_length=5000, required=False, widget=forms.Textarea({"rows": 4})
    )
    link = forms.URLField(
        max_length=500,
        required=False,
        assume_scheme="https",
        validators=[URLValidator(("http", "https"))],
        error_messages={"invalid": "Enter an http or https address."},
        help_text="Link to your code or write-up.",
    )
    contact = forms.EmailField(
        label="Contact address",
        max_length=254,
        required=False,
        validators=[require_mailable],
        help_text="Only the maintainers see this email address.",
    )
    replaces = forms.CharField(
        label="Receipt of the run that this replaces",
        max_length=500,
        required=False,
        help_text="To update an earlier run, paste the link to its receipt. "
        "This run then takes its place on the board.",
    )

    def __init__(
        self,
        release: Release,
        data: Mapping[str, str] | None = None,
        editing: Submission | None = None,
        team: Team | None = None,
    ) -> None:
        super().__init__(data)
        self.team = editing.submitted_run.team if editing else team
        self.release = release
        self.editing = editing
        self.asked = [field for field in release.spec.cohort_fields if field.asked]
        for field in self.asked:
            self.fields[field.key] = Text(
                label=field.label,
                max_length=120,
                required=field.vocabulary == Vocabulary.HARNESS,
                help_text=field.hint,
                widget=forms.TextInput({"list": f"{field.key}-choices"}),
            )
        for entry in self.fields.values():
            entry.validators.append(require_plain)
        self.essential = ["memory", *(field.key for field in self.asked)]
        self.order_fields([*self.essential, "run_name", "harness_version", "link", "contact"])
        if editing:
            self._start_from(editing)

    def _start_from(self, submission: Submission) -> None:
        run = submission.submitted_run
        self.initial = {
            "memory": run.memory,
            "run_name": run.run_name,
            "harness_version": run.harness_version,
            "method": run.method,
            "link": run.link,
            "contact": submission.contact,
            **run.declared,
        }
        if run.harness_confirmed:
            harness = self.fields["harness"]
            harness.disabled = True
            harness.help_text = "A maintainer has confirmed the harness, so it cannot be changed."

    def basics(self) -> list[forms.BoundField]:
        return [self["memory"], self["harness"]]

    def conditions(self) -> list[forms.BoundField]:
        """Return the fields that a rank needs, besides the harness. The file may state them."""
        return [self[field.key] for field in self.asked if field.key != "harness"]

    def extras(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.essential]

    def suggestions(self) -> dict[str, list[str]]:
        """Suggest for each field the benchmark's usual values, then those of ranked cohorts."""
        choices = {field.key: list(field.choices) for field in self.asked}
        choices["harness"][:0] = self.release.spec.protocols
        cohorts = Cohort.objects.with_rows().filter(
            release=self.release.board_id, judge="", author=""
        )
        for cohort in cohorts.exclude(kind=Cohort.Kind.APART)[:MOST_SUGGESTED]:
            in_use = cohort.conditions | {"harness": cohort.harness}
            for key, values in choices.items():
                values.append(in_use.get(key, ""))
        return {key: list(dict.fromkeys(filter(None, values))) for key, values in choices.items()}

    def clean_memory(self) -> str:
        require_a_name(self.cleaned_data["memory"])
        return self.cleaned_data["memory"]

    def clean_replaces(self) -> Submission | None:
        if not self.cleaned_data["replaces"]:
            return None
        earlier = receipt_links.from_link(self.cleaned_data["replaces"], self.team)
        if earlier is None:
            raise forms.ValidationError(
                "No receipt has this link. Paste the whole address of the earlier receipt."
            )
        if earlier == self.editing or earlier.result is None or earlier.submitted_run.kept_private:
            raise forms.ValidationError(
                "That receipt must be of another run, which has a row on the board."
            )
        if earlier.submitted_run.visibility == Visibility.REMOVED:
            raise forms.ValidationError("A maintainer has removed that run: it has no row to take.")
        if self._is_anothers_row(earlier.submitted_run):
            raise forms.ValidationError(
                "A maintainer has given that run's row to a newer run. Paste that one's receipt."
            )
        if not earlier.submitted_run.results.on_board(self.release.board_id).exists():
            raise forms.ValidationError(f"That run is on another release: {earlier.release}.")
        return earlier

    def _is_anothers_row(self, earlier: Run) -> bool:
        """Return whether a maintainer has linked the run to a newer one than this."""
        newer = public_after(earlier) if earlier.linked_by_maintainer else None
        own = self.editing.result if self.editing else None
        return newer is not None and newer != own

    def details(self) -> Details:
        given = self.cleaned_data
        description = Description(
            memory=given["memory"],
            run_name=given["run_name"],
            harness_version=given["harness_version"],
            method=given["method"],
            link=given["link"],
            declared={field.key: given[field.key] for field in self.asked},
        )
        return Details(description, given["contact"], given["replaces"])
