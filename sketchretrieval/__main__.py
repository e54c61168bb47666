import sys

from sketchretrieval.cli import main

sys.exit(main())
