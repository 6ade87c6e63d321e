"""The name of the system that a file's name stands for."""

import re
from pathlib import PurePosixPath

from scoring.readers.files import plain_stem

# Test set, language pair, hyp or ref, name, and the language of the text.
_WMT_FILE = re.compile(r"[^.]+\.[^.-]+-[^.]+\.(hyp|ref)\.(.+)\.[A-Za-z_-]{2,12}")


def system_name(file_name: str) -> str:
    """`runs/GPT-4.txt` and `generaltest2022.en-liv.hyp.GPT-4.liv.txt` both give `GPT-4`."""
    return name_in_wmt_file(file_name) or plain_stem(file_name)


def name_in_wmt_file(file_name: str) -> str:
    """NAME for WMT's `….hyp.NAME.liv`, refA for its `….ref.A.liv`, and nothing for other names."""
    name = PurePosixPath(file_name.replace("\\", "/")).name
    match = _WMT_FILE.fullmatch(name.removesuffix(".gz").removesuffix(".txt"))
    if not match:
        return ""
    role, system = match.groups()
    return system if role == "hyp" else f"ref{system.removeprefix('ref')}"
