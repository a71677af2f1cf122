"""The screen: holding a run's recorded verdicts against the text of its answers, with no model.

Start with `screening.py`. One odd verdict shows nothing, so every finding is a share over many.
"""
