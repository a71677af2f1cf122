"""The site judge is one model that judges the answers of every public run."""
