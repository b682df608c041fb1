"""`python -m proofkit`, which is the same as `proofkit`."""

import os
import sys

if __name__ == "__main__":
    # Python has put the working folder first on the path. A stranger's `numpy.py` there must not be run.
    home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if not sys.flags.safe_path and sys.path[0] == os.getcwd() != home:
        del sys.path[0]

    from proofkit.cli import main

    main()
