"""For tests of judgments: test sets whose texts do not matter, and WMT22's results."""

from functools import cache

from scoring.readers.testset import read_test_set
from tests.files import text_file

LIVONIAN_TEST_SET = "wmt22-en-liv/wmttest2022.en-liv.all.xml"
LIVONIAN_RATINGS = "wmt22-en-liv/WMT22.Appraise.SegLvlLivSrc.20221031.filtered.csv"
LIVONIAN = {"refA": 74.3537, "TAL-SJTU": 46.2245, "HuaweiTSC": 36.8908, "TartuNLP": 36.2840}
LIVONIAN |= {"Liv4ever": 33.7816, "NiuTrans": 17.8673}


@cache
def of_lines(count, languages=("", "")):
    return read_test_set([text_file("ref.txt", ["x"] * count)], languages=languages)


def of_documents(lengths, languages=("", "")):
    """`lengths` has the number of segments in each document, by its id."""
    listing = [f"news\t{name}" for name, length in lengths.items() for _ in range(length)]
    reference = text_file("ref.txt", ["x"] * len(listing))
    return read_test_set([reference], None, text_file("docs.tsv", listing), languages=languages)


def for_fuzzing(file):
    """The three segments that the fuzzers' files of judgments are about."""
    return of_documents({"en-de_#_news_#_a" if ".jsonl" in file.name else "d": 3})
