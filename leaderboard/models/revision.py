from django.db import models


class Revision(models.Model):
    """One row, renewed with every change that the public can see. Pages are cached under it."""

    token = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.token
