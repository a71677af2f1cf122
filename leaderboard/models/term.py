from django.db import models


class Vocabulary(models.TextChoices):
    HARNESS = "harness"
    MODEL = "model"


class Term(models.Model):
    """A term is a known harness or model. Its aliases are its other spellings."""

    vocabulary = models.CharField(max_length=10, choices=Vocabulary)
    name = models.CharField(
        max_length=120, help_text="The API uses this name. An example is gpt-5.6-luna."
    )
    label = models.CharField(
        max_length=120,
        blank=True,
        help_text="Pages show this label. Leave it empty to show the name.",
    )

    class Meta:
        verbose_name = "known harness or model"
        verbose_name_plural = "known harnesses and models"
        ordering = ("vocabulary", "name")
        constraints = [models.UniqueConstraint(fields=("vocabulary", "name"), name="term_name")]
        permissions = [("merge_term", "Can merge harnesses and models")]

    def __str__(self) -> str:
        return self.label or self.name


class Alias(models.Model):
    term = models.ForeignKey(Term, models.CASCADE, related_name="aliases")
    spelling = models.CharField(max_length=120)

    class Meta:
        verbose_name_plural = "aliases"

    def __str__(self) -> str:
        return self.spelling
