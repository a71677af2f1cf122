"""What a board shows: its filters, sections and charts, and the lock under which it changes."""
