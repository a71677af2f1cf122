"""What a receipt's holder, a maintainer or an operator can do to submissions."""
