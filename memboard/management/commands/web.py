from memboard.management.base import OperatorCommand
from memboard.server.supervisor import end_with_supervisor
from memboard.server.web import run_web_server


class Command(OperatorCommand):
    def handle(self, *, host: str, port: int, **options: object) -> None:
        end_with_supervisor()
        run_web_server(host, port)
