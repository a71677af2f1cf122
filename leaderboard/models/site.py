from django.db import models

PRODUCT = "Memboard"


class Site(models.Model):
    """Holds the site's name, logo and texts, in one row. Without a row, the defaults apply."""

    name = models.CharField(max_length=60, default=PRODUCT)
    logo = models.BinaryField(blank=True, default=b"")
    logo_type = models.CharField(max_length=20, blank=True)
    logo_hash = models.CharField(max_length=16, blank=True)
    introduction = models.TextField(
        blank=True, help_text="This text opens the home page. Write it in Markdown."
    )
    rules = models.TextField(
        blank=True, help_text="The submission form links to these rules. Write them in Markdown."
    )
    contact = models.CharField(
        max_length=254,
        blank=True,
        help_text="Give an email address or a web page at which people can reach the maintainers.",
    )
    benchmarks = models.JSONField(default=list, blank=True)  # the keys on offer; empty for all

    class Meta:
        verbose_name = verbose_name_plural = "site"
        default_permissions = ("change",)

    def __str__(self) -> str:
        return self.name

    @property
    def contact_link(self) -> str:
        is_mail = "@" in self.contact and "://" not in self.contact
        return f"mailto:{self.contact}" if is_mail else self.contact
