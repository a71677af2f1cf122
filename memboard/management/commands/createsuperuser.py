from django.contrib.auth.management.commands import createsuperuser

from memboard.installation import prepare_database


class Command(createsuperuser.Command):
    """This is Django's own command, extended to work before the portal's first start."""

    def execute(self, *args: object, **options: object) -> str | None:
        prepare_database()
        return super().execute(*args, **options)
