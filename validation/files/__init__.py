"""Reading what people upload, whatever the benchmark: ZIPs, tables, and the two ends of a file."""
