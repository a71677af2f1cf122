"""`memboard runs` lists a team's runs, and `memboard baseline` sets the one to compare with."""

import json
from argparse import Namespace
from typing import Any
from urllib.parse import quote

from memboard.cli.output import print_table
from memboard.cli.server import NO_TOKEN, connected, team_token
from memboard.exits import CommandError
from submissions.client.portal import FIRST_CONTACT_SECONDS

HEADINGS = ["Id", "Date", "Benchmark", "Memory system", "Status", "Visibility", "Score", "Gate"]


def runs(args: Namespace) -> int:
    token = _required_token()
    found: list[dict[str, Any]] = []
    page = 1
    with connected(args.server) as portal:
        while page:
            answer = portal.ask("GET", f"runs?page={page}", token, patience=FIRST_CONTACT_SECONDS)
            found += answer["runs"]
            page = answer["next_page"]
    if args.json:
        print(json.dumps({"team": answer["team"], "runs": found}))
    elif found:
        print_table([HEADINGS, *map(_cells, found)])
    else:
        print("The team has no runs yet.")
    return 0


def baseline(args: Namespace) -> int:
    path = f"submissions/{quote(args.id, safe='')}/baseline"
    with connected(args.server) as portal:
        portal.ask("POST", path, _required_token(), patience=FIRST_CONTACT_SECONDS)
    print("The gate will compare the team's later runs with this one.")
    return 0


def _required_token() -> str:
    if token := team_token():
        return token
    raise CommandError(NO_TOKEN)


def _cells(run: dict[str, Any]) -> list[str]:
    return [
        run["id"],
        run["created_at"][:10],
        f"{run['benchmark']} {run['release']}",
        f"{run['memory']} ({run['run_name']})" if run["run_name"] else run["memory"],
        run["status"],
        run["visibility"],
        "" if run["score"] is None else f"{run['score']:.2f}%",
        "" if run.get("gate", "not_asked") == "not_asked" else run["gate"],
    ]
