"""The queue takes a stored archive to its verdict, through attempts that workers lease."""
