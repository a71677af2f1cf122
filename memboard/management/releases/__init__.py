"""The longer actions of `memboard release`, and what they tell the operator."""
