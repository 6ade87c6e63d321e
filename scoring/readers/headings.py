"""The usual headings of a table's columns, in their simplified spelling."""

import re

# Of several in one table, the earliest is the id.
IDS = ("id", "guid", "uid", "idx", "index", "item", "segment", "line", "row")
GOLD = ("gold", "truth", "reference", "ref")
GOLD_LABELS = ("label", "labels", "goldlabel", "truelabel", "ytrue", "class", "tags")
GOLD_TEXTS = ("target", "translation")
PREDICTIONS = ("prediction", "predictions", "predicted", "pred", "predictedlabel", "ypred")
# A data set's own columns are called so too.
OUTPUT_TEXTS = ("hypothesis", "hyp", "output", "mt")
SCORES = ("score", "probability", "prob", "proba", "confidence")
SOURCES = ("source", "src")
TEXTS = ("text", "sentence", *SOURCES)
SUBSETS = ("domain", "genre", "fold", "subset", "split", "part")
DOCUMENTS = ("document", "documentid", "docid", "doc")
GROUPS = (*SUBSETS, *DOCUMENTS)
ANY_GOLD = (*GOLD, *GOLD_LABELS, *GOLD_TEXTS)
USUAL = frozenset((*IDS, *ANY_GOLD, *PREDICTIONS, *OUTPUT_TEXTS, *SCORES, *TEXTS))

_ENDS_IN_ID = re.compile(r"(?:[\W_][iI][dD]|[a-z]I[dD]|(?i:item|seg|sentence|pair|tweet)id)$")


def simplified(heading: str) -> str:
    """A heading without case and punctuation: `Seg_ID`, `seg id` and `segId` are one name."""
    name = re.sub(r"[\W_]", "", heading).casefold()
    # It is how pandas names a column that has no heading.
    return "" if re.fullmatch(r"unnamed\d+", name) else name


def ends_in_id(heading: str) -> bool:
    """Whether its last word is id, as in `tweet_id` and `PassengerId`, but not `valid`."""
    return bool(_ENDS_IN_ID.search(heading[-20:])) and simplified(heading) not in DOCUMENTS
