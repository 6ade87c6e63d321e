"""The `mtscore` command: arguments and printing."""

import gc
import os
import sys


def main() -> None:
    # Loading Numba makes many objects and no garbage; collecting them is a fifth of a short run.
    gc.disable()
    # The matrices are small, and starting a pool of BLAS threads costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]

    from scoring.cli.commands import app
    from scoring.errors import InputError

    try:
        app(prog_name="mtscore")
    except InputError as error:
        print(f"mtscore: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        # It spares the last collection. Without that, torch's compiler reports leaks as it exits.
        if "torch" not in sys.modules:
            gc.freeze()
