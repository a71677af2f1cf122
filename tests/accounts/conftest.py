import pytest

from accounts.models import Team
from accounts.signals import team_ending
from tests.accounts.people import member


@pytest.fixture
def team(db):
    return Team.objects.create(name="Acme")


@pytest.fixture
def founder(team):
    return member("founder", team)


@pytest.fixture
def colleague(team):
    return member("colleague", team)


@pytest.fixture
def mails(db, settings, mailoutbox):
    """Turns mail on, as MEMBOARD_EMAIL_URL does."""
    settings.SENDS_MAIL = True
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    return mailoutbox


@pytest.fixture
def ended():
    """The names of the teams that were announced to end, as stored at that moment."""
    names = []

    def note(team, **kwargs):
        names.append(Team.objects.get(pk=team.pk).name)

    team_ending.connect(note)
    yield names
    team_ending.disconnect(note)
