import json
from typing import Any

from django.db import transaction

from accounts.forms import TeamForm
from accounts.models import Team
from accounts.tokens import issue_token
from memboard.installation import prepare_database
from memboard.management.base import OperatorCommand, command_error

TOKEN_LABEL = "memboard team add"


class Command(OperatorCommand):
    """Always adds a new team, since an existing team of that name may be a stranger's."""

    def handle(self, **options: Any) -> None:
        form = TeamForm({"name": options["name"]})
        if not form.is_valid():
            problem = form.errors["name"][0]
            raise command_error(f"NAME is not usable. {problem}")
        prepare_database()
        with transaction.atomic():
            team = Team.objects.create(name=form.cleaned_data["name"])
            token = issue_token(team, TOKEN_LABEL)
        if Team.objects.filter(name=team.name).count() > 1:
            self.stderr.write(f"Another team has this name too. The new one's id is {team.pk}.")
        if options["json"]:
            self.stdout.write(json.dumps({"team": team.name, "id": team.pk, "token": token}))
        else:
            self.stdout.write(f"Added the team {team}. Its token is shown only now:\n{token}")
