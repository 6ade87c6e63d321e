"""Read files with little memory and time, each reading in a process of its own."""

import faulthandler
import os
import pickle
import resource
import signal
import subprocess
import sys
import traceback

from scoring import InputError
from scoring.readers.judgments import read_judgments
from scoring.readers.options import ReadingOptions
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from scoring.readers.warnings import find_warnings
from tests import needs
from tests.judged import for_fuzzing

MEMORY = 400 * 10**6
# Of processor time: twice what is promised, for slow and busy machines.
SECONDS = 4


def _test_set(file, kind):
    options = ReadingOptions(input_format="kaldi" if "kaldi" in file.name else "")
    return read_test_set([file], kind=kind, options=options)


def as_test_set(file, kind):
    return _test_set(file, kind).size


def as_output(file, reference, kind):
    test_set = _test_set(reference, kind)
    lines = read_output(file, test_set).lines
    return find_warnings(lines, test_set.source, "en", kind)


def as_judgments(file):
    return len(read_judgments(file, for_fuzzing(file)).rows)


def outcomes(readings):
    """For each (function, arguments): "read: RESULT", "refused: MESSAGE" or "failed: WHY"."""
    result = subprocess.run(
        [sys.executable, "-m", __name__],
        input=b"".join(pickle.dumps(pickle.dumps(each)) for each in readings),
        stdout=subprocess.PIPE,
        cwd=needs.ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        check=True,
    )
    return result.stdout.decode().split("\n")[:-1]


def _attempt(reading):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    # Where the time ran out is printed, and then the signal ends the process.
    faulthandler.register(signal.SIGPROF, chain=True)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    function, arguments = pickle.loads(reading)
    try:
        return f"read: {function(*arguments)}"
    except InputError as error:
        return f"refused: {error}"
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"failed: {type(error).__name__} at {place.filename}:{place.lineno}"


def _serve():
    while sys.stdin.buffer.peek(1):
        reading = pickle.load(sys.stdin.buffer)
        if not (child := os.fork()):
            os.write(1, f"{ascii(_attempt(reading))[1:-1][:1000]}\n".encode())
            os._exit(0)
        if status := os.waitpid(child, 0)[1]:
            why = "out of time" if status == signal.SIGPROF else f"ended with {status}"
            os.write(1, f"failed: {why}\n".encode())


if __name__ == "__main__":
    _serve()
