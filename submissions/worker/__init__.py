"""The worker: it claims attempts, and validates each in a limited child process."""
