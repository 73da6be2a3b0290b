"""`python -m swarmscope.app` is the `swarmscope` command."""

import sys

from .cli import main

sys.exit(main())
