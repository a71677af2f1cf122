"""This package reads ZIPs, tables and the two ends of a file, whatever the benchmark."""
