"""The tests' night of faults, at length. It stops with an error if an upload is lost or wrong."""

from benchmarks.data import duration, print_header, print_row
from tests.chaos import ClusterNight, Night


def main():
    print_header("site", "faults", "uploads, each scored once and rightly", "last one scored after")
    for title, kind, faults, uploads in (
        ("PostgreSQL, Redis, two workers", ClusterNight, 54, 1000),
        ("SQLite, embedded", Night, 15, 200),
    ):
        with kind() as night:
            night.set_up()
            seconds = night.play(faults, uploads, seed=2, pause=0.5, longest=600)
            print_row(title, faults, f"{len(night.acknowledged):,}", duration(seconds))


if __name__ == "__main__":
    main()
