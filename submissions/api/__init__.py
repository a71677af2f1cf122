"""The submission API. The browser and `memboard submit` both use it."""
