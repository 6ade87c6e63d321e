"""What a viewer asked for. It lives in the address, for pages, API and exports alike."""

from dataclasses import dataclass, fields

from django.http import HttpRequest, QueryDict


@dataclass(frozen=True)
class Selection:
    """The filters in an address's query. An empty one stands for its default."""

    metric: str = ""
    # A subset as column=value, a single reference as reference=A, or public.
    subset: str = ""
    phase: str = ""
    # constrained or unconstrained
    track: str = ""
    # all, for contrastive submissions too
    entries: str = ""
    criterion: str = ""
    # System types and submission ids to leave out of correlations.
    without: tuple[str, ...] = ()
    # judged, for metrics computed on the judged segments alone
    segments: str = ""
    method: str = ""
    statistic: str = ""

    @classmethod
    def from_query(cls, query: QueryDict) -> Selection:
        single = {
            field.name: query.get(field.name, "")
            for field in fields(cls)
            if field.name != "without"
        }
        return cls(**single, without=tuple(sorted(filter(None, query.getlist("without")))))


def selected(request: HttpRequest) -> Selection:
    return Selection.from_query(request.GET)
