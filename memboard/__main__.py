import sys

from memboard.cli import main

sys.exit(main())
