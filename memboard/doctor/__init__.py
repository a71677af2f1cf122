"""`memboard doctor` tries a deployment as a visitor would, and names what to change."""
