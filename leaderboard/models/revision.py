from django.db import models


class Revision(models.Model):
    """This table's one row changes whenever the public board does. Pages are cached under it."""

    token = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.token
