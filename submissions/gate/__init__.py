"""The gate tells a team's CI job whether its run is worse than an earlier one."""
