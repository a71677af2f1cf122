"""Names that belong to a team, and reports that dispute a run."""
