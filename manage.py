#!/usr/bin/env python3
import sys

from memboard.cli import manage

if __name__ == "__main__":
    sys.exit(manage(sys.argv))
