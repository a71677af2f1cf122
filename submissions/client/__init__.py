"""`memboard submit` uses this upload client, which needs no Django and runs on Windows."""
