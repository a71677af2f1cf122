"""This package installs a benchmark's releases, manages them and looks them up."""
