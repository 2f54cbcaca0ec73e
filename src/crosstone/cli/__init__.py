"""The `crosstone` command: a thin layer over the Python interface."""

import gc
import io
import os
import sys

from crosstone.cli.commands import app
from crosstone.errors import CrosstoneError


def main() -> None:
    """Run the command. A user's mistake, or a fault of the machine, gets a message and status 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Idle BLAS threads spin, and would take cores from the networks' workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What imports make all stays, and full collections among them cost a tenth of a second.
    gc.set_threshold(10_000)
    try:
        app(prog_name="crosstone")
    except CrosstoneError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'a file'}: {error.strerror or error}")
    except MemoryError:
        sys.exit("Error: out of memory. `crosstone predict` streams a file of any size.")
    finally:
        gc.freeze()  # The last collection would go through them all once more.
