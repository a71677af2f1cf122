"""The browser and `memboard submit` both use this submission API."""
