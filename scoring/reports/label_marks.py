"""Where two outputs' label sets or word tags differ, and which of them the gold bears out."""

from scoring.metrics.label_lists import SetReader, gold_sets, gold_tags, tags_in
from scoring.metrics.scorer import Scorer
from scoring.metrics.values import KnownLabels
from scoring.reports.highlighting import Piece

Marked = tuple[list[Piece], list[Piece]]


def highlight_sets(first: str, second: str, gold: str, scorer: Scorer) -> Marked:
    """Each output's labels, with a mark on those that the other lacks."""
    known = scorer.references.derive(gold_sets, scorer.settings.labels)[0].known
    reader = SetReader(known)
    ours, theirs, wanted = (
        dict.fromkeys(_spelled(reader.labels(line), known)) for line in (first, second, gold)
    )

    def pieces(own: dict[str, None], other: dict[str, None]) -> list[Piece]:
        marked = [Piece(label, "" if label in other else _mark(label in wanted)) for label in own]
        return _between(", ", marked)

    return pieces(ours, theirs), pieces(theirs, ours)


def highlight_tags(first: str, second: str, gold: str, scorer: Scorer) -> Marked:
    """Each output's tags, with a mark on the scored words that the other tags differently."""
    settings = scorer.settings
    known = scorer.references.derive(gold_tags, settings.labels, settings.unlabelled).classes.known
    left_out = KnownLabels([] if settings.unlabelled is None else [settings.unlabelled])
    ours, theirs, wanted = (_spelled(tags_in(line), known) for line in (first, second, gold))

    def pieces(own: list[str], other: list[str]) -> list[Piece]:
        marked = []
        for tag, rival, right in zip(own, other, wanted, strict=True):
            is_marked = tag != rival and left_out.index(right) is None
            marked.append(Piece(tag, _mark(tag == right) if is_marked else ""))
        return _between(" ", marked)

    return pieces(ours, theirs), pieces(theirs, ours)


def _spelled(labels: list[str], known: KnownLabels) -> list[str]:
    """The labels as the task spells them."""
    return [label if (at := known.index(label)) is None else known.labels[at] for label in labels]


def _mark(is_right: bool) -> str:
    return "right" if is_right else "wrong"


def _between(separator: str, pieces: list[Piece]) -> list[Piece]:
    return [each for piece in pieces for each in (Piece(separator, ""), piece)][1:]
