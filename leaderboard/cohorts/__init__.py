"""This package decides which results may be ranked together, and gives them their ranks."""
