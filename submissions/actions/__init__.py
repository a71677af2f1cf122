"""Actions are what a receipt's holder, a team or a maintainer can do to a submission."""
