"""The `playgraph` command as a process of its own, on this Python."""

import sys

COMMAND = [sys.executable, "-c", "import sys, playgraph.runtime.apps.cli as c; sys.exit(c.main())"]
