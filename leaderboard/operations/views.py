"""The page that Prometheus reads, for a superuser who is signed in."""

from django.http import Http404, HttpRequest, HttpResponse

from leaderboard.operations.prometheus import has_token, queue_figures


def metrics(request: HttpRequest) -> HttpResponse:
    if not has_token(request) and not getattr(request.user, "is_superuser", False):
        raise Http404
    return queue_figures()
