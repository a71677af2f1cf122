"""This admin page sets the site's name, logo, texts and choice of benchmarks."""

import hashlib
from typing import Any

from django import forms
from django.contrib import admin
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import EmailValidator, FileExtensionValidator, URLValidator
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.admin.base import ActionAdmin
from leaderboard.board_lock import changing_board
from leaderboard.models import Site
from leaderboard.site import known_benchmarks
from validation.text import size

LARGEST_LOGO = 256 * 1024
# Each file extension has a media type, and a signature that the file's first bytes must hold.
LOGO_FORMATS = {
    "png": ("image/png", b"\x89PNG"),
    "jpg": ("image/jpeg", b"\xff\xd8\xff"),
    "jpeg": ("image/jpeg", b"\xff\xd8\xff"),
    "webp": ("image/webp", b"WEBP"),
    "svg": ("image/svg+xml", b"<svg"),
}


class SiteForm(forms.ModelForm):
    new_logo = forms.FileField(
        label="Logo",
        required=False,
        validators=[FileExtensionValidator(list(LOGO_FORMATS))],
        help_text=f"PNG, JPEG, WebP or SVG, up to {size(LARGEST_LOGO)}.",
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    benchmarks = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=lambda: [(key, each.name) for key, each in known_benchmarks().items()],
        help_text="Tick the benchmarks that the site should offer, or none to offer them all. If "
        "you tick only one, its board becomes the home page. A benchmark that is not "
        "offered takes no uploads and is not listed, but links to it still work.",
    )

    class Meta:
        model = Site
        fields = ("name", "introduction", "rules", "contact", "benchmarks")

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def clean_contact(self) -> str:
        contact = self.cleaned_data["contact"].removeprefix("mailto:")
        if "://" in contact:
            URLValidator(("http", "https"))(contact)
        elif contact:
            EmailValidator("Give an email address, or a link that starts with https://.")(contact)
        return contact

    def clean_new_logo(self) -> None:
        file: UploadedFile | None = self.cleaned_data["new_logo"]
        if not file:
            return
        content = file.read(LARGEST_LOGO + 1)
        if len(content) > LARGEST_LOGO:
            raise forms.ValidationError(f"It is past the limit of {size(LARGEST_LOGO)}.")
        ending = str(file.name).rpartition(".")[2].lower()
        media_type, signature = LOGO_FORMATS[ending]
        if signature not in content[:4096]:
            raise forms.ValidationError(f"It is not a {ending.upper()} picture.")
        self._set_logo(content, media_type)

    def clean_remove_logo(self) -> None:
        if self.cleaned_data["remove_logo"] and not self.files:
            self._set_logo(b"", "")

    def _set_logo(self, content: bytes, media_type: str) -> None:
        self.instance.logo = content
        self.instance.logo_type = media_type
        self.instance.logo_hash = hashlib.sha256(content).hexdigest()[:16] if content else ""


@admin.register(Site)
class SiteAdmin(admin.ModelAdmin):
    form = SiteForm
    fields = ("name", "new_logo", "remove_logo", "introduction", "rules", "contact", "benchmarks")

    has_add_permission = ActionAdmin.has_add_permission
    has_delete_permission = ActionAdmin.has_delete_permission

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.has_change_permission(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_change_permission(request):
            return super().changelist_view(request)
        site, _ = Site.objects.get_or_create(pk=1)
        return redirect("admin:leaderboard_site_change", site.pk)

    def save_model(self, request: HttpRequest, obj: Site, form: Any, change: bool) -> None:
        with changing_board():
            obj.save()
