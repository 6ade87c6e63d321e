"""Reading each format at WMT's size, and at ten times that."""

import json
from xml.sax.saxutils import escape

from benchmarks.data import EN_DE, duration, print_header, print_row, timed, times
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from tests.files import SAVED_AS, table_file, text_file, workbook


def files(copies):
    lines = [" ".join(line.split()) for line in EN_DE.references()[0]] * copies
    documents = {f"d{at}": lines[at : at + 5] for at in range(0, len(lines), 5)}

    def marked(pattern):
        return [
            pattern.format(
                name, "".join(f'<seg id="{at}">{escape(x)}</seg>\n' for at, x in enumerate(part))
            )
            for name, part in documents.items()
        ]

    rows = [("id", "translation"), *enumerate(lines)]
    objects = (
        {"doc_id": name, "hypothesis": "\n\n".join(part)} for name, part in documents.items()
    )
    plain = text_file("a.txt", lines)
    return {
        "text": plain,
        "gzip": SAVED_AS["gzip"](plain),
        "zip": SAVED_AS["zip"](plain),
        "XML": text_file(
            "a.xml", ["<dataset>", *marked('<doc id="{}"><hyp>{}</hyp></doc>'), "</dataset>"]
        ),
        "SGML": text_file("a.sgm", ["<tstset>", *marked('<DOC docid="{}">{}</DOC>'), "</tstset>"]),
        "JSON Lines": text_file("a.jsonl", map(json.dumps, objects)),
        "CSV": table_file("a.csv", rows),
        "TSV": table_file("a.tsv", rows, "\t"),
        "xlsx": workbook("a.xlsx", rows),
    }


def main():
    sizes = files(1), files(10)
    print_header("format", "998 paragraphs", "9,980 paragraphs", "ratio")
    for name in sizes[0]:
        small, large = (
            timed(read_output, each[name], read_test_set([each[name]]), rounds=7) for each in sizes
        )
        print_row(name, duration(small), duration(large), times(large / small))


if __name__ == "__main__":
    main()
