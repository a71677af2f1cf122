"""A release's questions: how the runs did on each, and what is known to be wrong with them."""
