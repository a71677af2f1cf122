"""This package stores a release's questions, their known errors, and how the runs did on each."""
