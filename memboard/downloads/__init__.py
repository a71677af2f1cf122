"""Downloading a benchmark's official release and runs. No Django, and it works on Windows."""
