"""These pages need an account: a team's runs, its comparisons, name claims and disputes."""
