from memboard.installation import prepare
from memboard.management.base import OperatorCommand


class Command(OperatorCommand):
    def handle(self, **options: object) -> None:
        prepare()
        self.stdout.write("The database and the storage are ready.")
