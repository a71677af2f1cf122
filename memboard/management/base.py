from argparse import ArgumentParser

from django.core.management import BaseCommand, CommandError

from memboard.cli.arguments import COMMANDS
from memboard.exits import COULD_NOT_TELL


def command_error(message: str) -> CommandError:
    return CommandError(message, returncode=COULD_NOT_TELL)


class OperatorCommand(BaseCommand):
    """Takes its help and options from the `memboard` command that has its module's name."""

    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        command = COMMANDS[self.__module__.rpartition(".")[2]]
        parser.description = command.description
        command.add_arguments(parser)
