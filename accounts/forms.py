from typing import Any

from django import forms
from django.db.models import QuerySet


class LineField(forms.CharField):
    """A name or a label, which is one line wherever it is shown."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=80, **options)

    def to_python(self, value: Any) -> str:
        line = " ".join((super().to_python(value) or "").split())
        if not line.isprintable():
            raise forms.ValidationError("Use only characters that can be printed.")
        return line


class TeamForm(forms.Form):
    name = LineField(label="Team name")


class SecretForm(forms.Form):
    """A label is used once, so that sending the form again makes no second secret."""

    def __init__(self, *args: Any, existing: QuerySet, **options: Any) -> None:
        super().__init__(*args, **options)
        self.existing = existing

    def clean_label(self) -> str:
        label = self.cleaned_data["label"]
        if self.existing.filter(label=label).exists():
            raise forms.ValidationError(
                f"“{label}” is in the list already, and cannot be shown again. "
                "If you did not copy it, revoke it and make another."
            )
        return label


class TokenForm(SecretForm):
    prefix = "token"
    label = LineField(label="What will use it?")


class InvitationForm(SecretForm):
    prefix = "invitation"
    label = LineField(label="Who is it for?")
