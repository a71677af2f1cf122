"""The screen compares a run's recorded verdicts with the text of its answers, using no model.

Start with `screening.py`. One odd verdict shows nothing, so every finding is a share over many.
"""
