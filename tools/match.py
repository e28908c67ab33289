#!/usr/bin/env python3
"""Play a match between two UCI engines. See docs/matches.md."""

import sys

if __name__ == "__main__":
    try:
        from matchplay.cli import main
    except ModuleNotFoundError as error:
        if error.name != "chess":
            raise
        sys.exit("match.py needs python-chess: python3 -m pip install chess")
    sys.exit(main())
