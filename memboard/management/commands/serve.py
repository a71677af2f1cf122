from memboard.management.base import OperatorCommand
from memboard.server.supervisor import serve


class Command(OperatorCommand):
    def handle(self, *, host: str, port: int, **options: object) -> None:
        serve(host, port)
