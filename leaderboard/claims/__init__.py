"""This package handles a team's claim to a memory system's name, and reports that dispute a run."""
