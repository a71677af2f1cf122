from argparse import ArgumentParser, ArgumentTypeError


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError("a whole number from 1 is expected")
    return int(text)


def add_judge_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    test = actions.add_parser("test", help="see how the judge takes right and wrong answers")
    test.add_argument("benchmark", type=str.lower, metavar="BENCHMARK")
    test.add_argument("--release", default="", metavar="NAME", help="the current one by default")
    test.add_argument(
        "--questions",
        type=_positive,
        default=50,
        metavar="N",
        help="how many to try, at three calls each (default: 50)",
    )
    actions.add_parser("work", help="judge runs and validate none; memboard worker starts this")
