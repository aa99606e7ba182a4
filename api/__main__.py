"""`python -m screensim`, the same as the screensim command."""

import sys

from screensim.simulator.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
