"""This package compares two runs question by question, for `memboard compare` and for the site.

`pairing.py` works out the figures, and `conditions.py` says whether the runs were made alike.
`answer.py` gives the figures as JSON, and `page.py` shows them as HTML.
"""
