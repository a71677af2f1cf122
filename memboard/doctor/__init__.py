"""`memboard doctor`: trying a deployment as a visitor would, and naming what to change."""
