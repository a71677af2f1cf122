from memboard.management.base import OperatorCommand
from memboard.server.supervisor import end_with_supervisor
from submissions.sweep import run_forever


class Command(OperatorCommand):
    def handle(self, **options: object) -> None:
        end_with_supervisor()
        run_forever()
