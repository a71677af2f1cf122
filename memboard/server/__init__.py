"""This package runs the portal: its web server, and the supervisor behind `memboard serve`."""
