"""This module gives as many claimants as possible an option of their own (bipartite matching)."""

from collections import deque
from collections.abc import Sequence


def match(options: Sequence[Sequence[int]]) -> dict[int, int]:
    """Return the option that each served claimant gets, found by augmenting paths.

    Claimants are served in order, and one that is served stays so, perhaps with another option.
    Which are served does not depend on the path taken, so the search can be breadth first and need
    no recursion.
    """
    holder: dict[int, int] = {}
    held: dict[int, int] = {}
    for newcomer in range(len(options)):
        wanted_by: dict[int, int] = {}
        free = None
        queue = deque([newcomer])
        while queue and free is None:
            claimant = queue.popleft()
            for option in options[claimant]:
                if option not in wanted_by:
                    wanted_by[option] = claimant
                    if option not in holder:
                        free = option
                        break
                    queue.append(holder[option])
        while free is not None:
            claimant = wanted_by[free]
            given_up = held.get(claimant)
            holder[free] = claimant
            held[claimant] = free
            free = given_up
    return held
