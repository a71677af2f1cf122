from collections.abc import Callable

from django.conf import settings
from django.core.management import CommandError

from memboard.doctor import services, visit
from memboard.doctor.diagnosis import diagnose
from memboard.doctor.judge import try_site_judge
from memboard.management.base import OperatorCommand
from validation.text import counted


class Command(OperatorCommand):
    def handle(self, *, url: str, mail_to: str, **options: object) -> None:
        site = url.rstrip("/") or settings.SITE_URL
        trials: dict[str, Callable[[], str]] = {
            "database": services.try_database,
            "broker": services.try_broker,
            "worker": services.try_worker,
            "site": lambda: visit.try_site(site),
            "upload": lambda: visit.try_upload(site),
            "mail": lambda: services.try_mail(mail_to),
        }
        if settings.JUDGE:
            trials["judge"] = try_site_judge
        broken = 0
        for part, trial in trials.items():
            diagnosis = diagnose(part, trial)
            self.stdout.write(str(diagnosis))
            if not diagnosis.works:
                broken += 1
        if broken:
            raise CommandError(f"{counted(broken, 'part')} of this deployment did not work.")
