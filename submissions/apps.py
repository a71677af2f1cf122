from django.apps import AppConfig

from accounts.signals import team_ending


class SubmissionsConfig(AppConfig):
    name = "submissions"

    def ready(self) -> None:
        team_ending.connect(_before_team_ends)


def _before_team_ends(**arguments: object) -> None:
    from submissions.actions.team_deletion import before_team_ends

    before_team_ends(**arguments)  # type: ignore[arg-type]
