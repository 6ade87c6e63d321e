"""Call the official packages, which need NumPy 1 and so live in an environment of their own."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYTHON = Path(os.environ.get("MTBOARD_ORACLES", ROOT / ".venv-oracles")) / "bin" / "python"
# The settings that wmt22-comet-da, wmt22-cometkiwi-da and XCOMET-XL are published with.
REGRESSION = {
    "layer": "mix",
    "layer_transformation": "sparsemax",
    "layer_norm": False,
    "pool": "avg",
    "hidden_sizes": [3072, 1024],
    "activations": "Tanh",
}
KIWI = {"sent_layer": "mix", "layer_norm": False, "input_segments": ["mt", "src"]}
KIWI_STATES = {"layer_transformation": "sparsemax_patch"}
XCOMET = {"sent_layer": "mix", "layer_norm": False, "encoder_model": "XLM-RoBERTa"}


class Oracle:
    """Each function of `oracle_program.py` is a method."""

    def __init__(self, device="cpu"):
        self.device = device

    def __enter__(self):
        program = Path(__file__).with_name("oracle_program.py")
        pipe = subprocess.PIPE
        command = [PYTHON, program, self.device]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def __getattr__(self, name):
        def call(**arguments):
            print(json.dumps([name, arguments], default=str), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

        return call


def samples(source, output, reference=None):
    """Texts as unbabel-comet takes them."""
    columns = {"src": source, "mt": output} | ({"ref": reference} if reference else {})
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
