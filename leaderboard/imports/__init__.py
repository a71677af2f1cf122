"""Results that were published elsewhere: those shipped here, and a maintainer's imports."""
