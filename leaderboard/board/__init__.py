"""This package works out what a board shows: its filters, sections, charts and questions."""
