"""Starts the `heatfold` program. It stands outside the package, which is slow to import."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "heatfold", "bin", "heatfold")
    os.execv(program, [program, *sys.argv[1:]])
