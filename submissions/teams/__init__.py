"""A team's runs: private ones, publishing them, and comparing each with the last."""
