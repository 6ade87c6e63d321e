"""The public WMT data that the benchmarks read, and how they print."""

import os
import sys
import timeit
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from scoring.readers.plain import read_lines

DATA = Path(os.environ.get("MTBOARD_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
PROGRAMS = Path(sys.executable).parent


def lines(path: Path) -> list[str]:
    return read_lines(path.read_bytes())


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str

    @property
    def folder(self) -> Path:
        if not (DATA / self.name).is_dir():
            sys.exit(f"Set MTBOARD_TEST_DATA to a folder that holds {self.name}.")
        return DATA / self.name

    @property
    def reference_files(self) -> list[Path]:
        return sorted(self.folder.glob("reference.*.txt"))

    @property
    def system_files(self) -> list[Path]:
        return sorted(self.folder.glob("systems/*.txt"))

    def references(self) -> list[list[str]]:
        return [lines(path) for path in self.reference_files]

    def systems(self) -> dict[str, list[str]]:
        return {path.stem: lines(path) for path in self.system_files}

    def documents(self) -> list[str]:
        return [line.split("\t")[1] for line in lines(self.folder / "documents.tsv")]


JA_EN = Corpus("wmt21-ja-en", "en")
EN_DE = Corpus("wmt24-en-de", "de")
EN_JA = Corpus("wmt24-en-ja", "ja")


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 20 else f"{ratio:,.0f}×"


def timed(function, *arguments, rounds=1):
    """The median time, in seconds."""
    return median(
        timeit.repeat(
            lambda: function(*arguments), "import gc; gc.enable()", number=1, repeat=rounds
        )
    )


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_memory(process="self"):
    """Linux's record of the most memory that a process has held."""
    status = Path(f"/proc/{process}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) / 1000:,.0f} MB"
