"""The upload client behind `memboard submit`. It needs no Django, and runs on Windows."""
