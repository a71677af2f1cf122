"""The options of `memboard judge`."""

from argparse import ArgumentParser


def add_judge_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    test = actions.add_parser("test", help="see how the judge takes right and wrong answers")
    test.add_argument("benchmark", type=str.lower, metavar="BENCHMARK")
