"""The site judge: one model that judges the answers of every public run."""
