"""Wiring: the API, made of each feature's routes; its page; and how its errors read."""

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.csp import CSP
from django.utils.functional import lazy
from django.views.decorators.csp import csp_override
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError

from leaderboard.accounts.api_auth import BearerToken, anyone
from leaderboard.campaigns.api import router as campaigns
from leaderboard.errors import PendingError, UnavailableError
from leaderboard.exchange.api import router as exchange
from leaderboard.judgments.api import router as judgments
from leaderboard.judgments.api import scores_router as scores
from leaderboard.results.api import router as results
from leaderboard.submissions.api import router as submissions
from leaderboard.tasks.api import router as tasks
from scoring.errors import InputError
from scoring.version import VERSION

_DESCRIPTION = """\
Reading what is public needs no token. For the rest, [make one]({tokens}) and send it as
`Authorization: Bearer TOKEN`. To try a request on this page, give the token to **Authorize**.

An error has a `detail` that says what to do. 202 means that a result is still being computed: ask
again shortly.

## Submit from a terminal

Use `mtboard submit` or curl:

```
export MTBOARD_URL={site} MTBOARD_TOKEN=…
mtboard submit CAMPAIGN/TASK output.txt --primary

curl -H "Authorization: Bearer $MTBOARD_TOKEN" -F file=@output.txt \\
  $MTBOARD_URL/api/v1/campaigns/CAMPAIGN/tasks/TASK/submissions
```
"""


def _description() -> str:
    return _DESCRIPTION.format(site=settings.SITE_URL, tokens=settings.SITE_URL + reverse("tokens"))


api = NinjaAPI(
    title="mtboard",
    version=VERSION,
    # Lazy, since neither the URLs nor the port of `mtboard serve` are known at import.
    description=lazy(_description, str)(),
    urls_namespace="api",
    auth=[BearerToken(), anyone],
    docs=Swagger(
        settings={
            # Without a validator there is no badge, which another host would serve.
            "validatorUrl": None,
            # It puts a link inside each request's button, which screen readers cannot reach.
            "deepLinking": False,
        }
    ),
    # `docs_page` serves it, under the name that templates use.
    docs_url=None,
)

for _router in (campaigns, tasks, submissions, results, judgments, scores, exchange):
    api.add_router("", _router)


# Swagger UI's style sheet has its icons as data: addresses.
@csp_override(settings.SECURE_CSP | {"img-src": [CSP.SELF, "data:"]})
def docs_page(request: HttpRequest) -> HttpResponse:
    """Show Ninja's page of the API, where each request can be tried."""
    return api.docs.render_page(request, api)


def _problem(detail: str, status: int) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


def _ask_again(reason: str, status: int) -> HttpResponse:
    response = _problem(f"{reason} Ask again shortly.", status)
    response["Retry-After"] = "2"
    return response


@api.exception_handler(InputError)
def _refused(request: HttpRequest, error: InputError) -> HttpResponse:
    return _problem(str(error), getattr(error, "status", 400))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return _problem(str(error) or "Not found.", 404)


@api.exception_handler(AuthenticationError)
def _no_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return _problem("Send a token, as Authorization: Bearer TOKEN.", 401)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = (f"{each['loc'][-1]}: {each['msg']}." for each in error.errors)
    return _problem(" ".join(problems), 400)


@api.exception_handler(PendingError)
def _pending(request: HttpRequest, error: PendingError) -> HttpResponse:
    return _ask_again("It is being computed.", 202)


@api.exception_handler(UnavailableError)
@api.exception_handler(OperationalError)
@api.exception_handler(InterfaceError)
def _unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    return _ask_again("The site cannot reach its storage.", 503)
