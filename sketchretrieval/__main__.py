import sys

from sketchretrieval.cli.main import main

sys.exit(main())
