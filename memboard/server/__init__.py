"""Running the portal: its web server, its static files, and the supervisor behind `serve`."""
