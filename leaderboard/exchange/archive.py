"""A static copy of a campaign's public pages, made by following their links as a visitor."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.staticfiles import finders
from django.http import Http404, HttpResponse
from django.test import RequestFactory
from django.urls import Resolver404, resolve
from lxml import html

from leaderboard.jobs import queue
from leaderboard.models import Job, Submission
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import VIEWER
from leaderboard.storage import digest_of, store
from leaderboard.web.responses import zipped
from scoring.errors import InputError
from scoring.readers.files import File
from scoring.reports.handouts import safe_name

# Pairs are left out, since their number grows with the square of the systems'.
_COPIED = {
    "campaign",
    "page",
    "overall",
    "overview",
    "campaign-table",
    "snapshot",
    "snapshot-table",
    "terms",
    "board",
    "scores-chart",
    "matrix",
    "folds",
    "human",
    "human-chart",
    "correlations",
    "scatter-chart",
    "task-table",
    "task-file",
    "submit",
    "submission",
    "submission-file",
}
_NEEDS_THE_SITE = "//form | //script | //source | //noscript | //*[@data-live]"


def build_archive(job: Job, in_campaign: CampaignAccess) -> None:
    """Store the copy as a zip, and finish the job."""
    digest = store(zipped(_Crawl(job, in_campaign).files()))
    queue.finish(job, outcome={"digest": digest, "name": f"{in_campaign.campaign.slug}-site.zip"})


class _Crawl:
    """Visits each address once. `names` has every address met so far, with its file's name."""

    def __init__(self, job: Job, in_campaign: CampaignAccess) -> None:
        campaign = in_campaign.campaign
        self.viewer = in_campaign.viewer
        self.job = job
        self.root = campaign.get_absolute_url()
        self.names = {self.root: "index.html"}
        self.waiting = deque([self.root])
        # Any other submission's page says no more than its board does.
        worth_copying = Submission.objects.filter(task__campaign=campaign).exclude(
            description="", task__outputs_released=False
        )
        self.submissions = set(worth_copying.values_list("key", flat=True))

    def files(self) -> Iterator[File]:
        """Yield the copy's files. Pages come last, once it is known which links lead anywhere."""
        pages = {}
        copied = set[str]()
        while self.waiting:
            address = self.waiting.popleft()
            if len(copied) % 50 == 0:
                queue.report_progress(
                    self.job, 100 * len(copied) / len(self.names), f"{len(copied)} files copied"
                )
            if (data := self.fetch(address)) is None:
                continue
            name = self.names[address]
            copied.add(name)
            if name.endswith(".html"):
                pages[name] = self.relinked(address, data)
            else:
                yield File(name, data)
        for name, data in pages.items():
            page = html.document_fromstring(data)
            for link in page.xpath("//a[@data-copy]"):
                if link.attrib.pop("data-copy") not in copied:
                    del link.attrib["href"]
            yield File(name, html.tostring(page, doctype="<!doctype html>", encoding="utf-8"))

    def fetch(self, address: str) -> bytes | None:
        """Call an address's view as the visitor. None if it shows them nothing."""
        path = urlsplit(address).path
        if path.startswith(settings.STATIC_URL):
            return Path(str(finders.find(path.removeprefix(settings.STATIC_URL)))).read_bytes()
        request = RequestFactory().get(address)
        request.META[VIEWER] = self.viewer
        request.user = AnonymousUser()
        match = request.resolver_match = resolve(path)
        try:
            response: HttpResponse = match.func(request, **match.kwargs)
        except Http404, InputError:
            return None
        return response.content

    def relinked(self, address: str, data: bytes) -> bytes:
        """A page without what needs the site, and with its links leading to files of the copy."""
        page = html.document_fromstring(data)
        for element in page.xpath(_NEEDS_THE_SITE):
            element.drop_tree()
        for element, attribute, link, _ in list(page.iterlinks()):
            if not link.startswith("#") and not urlsplit(link).netloc and not urlsplit(link).scheme:
                name = self.name_for(
                    urljoin(address, link) if link != "?" else urlsplit(address).path
                )
                element.set(attribute, name)
                if element.tag == "a":
                    element.set("data-copy", name)
        return bytes(html.tostring(page, encoding="utf-8"))

    def name_for(self, address: str) -> str:
        """An address's file in the copy, which is queued if it is new; empty if it is left out."""
        path = urlsplit(address).path
        query = dict(parse_qsl(urlsplit(address).query))
        address = f"{path}?{urlencode(sorted(query.items()))}" if query else path
        if address not in self.names:
            if not path.startswith(settings.STATIC_URL) and not self.is_copied(path, query):
                return ""
            stem = safe_name(path.removeprefix(self.root).removeprefix("tasks/")[-50:])
            suffix = ".html" if path.endswith("/") else Path(path).suffix or ".txt"
            self.names[address] = (
                f"{stem.removesuffix(suffix)}.{digest_of(address.encode())[:8]}{suffix}"
            )
            self.waiting.append(address)
        return self.names[address]

    def is_copied(self, path: str, query: dict[str, str]) -> bool:
        """Whether an address belongs in the copy. Of the filters, one at a time is followed."""
        try:
            match = resolve(path)
        except Resolver404:
            return False
        if "key" in match.kwargs:
            return match.url_name in _COPIED and match.kwargs["key"] in self.submissions
        filters = set(query) - {"page"}
        if match.url_name == "scatter-chart":
            filters.discard("metric")
        # Tables of all pairs are large, so they are copied for the main board alone.
        is_of_pairs = match.url_name == "matrix" or match.kwargs.get("name") in ("matrix", "pairs")
        is_ours = match.url_name in _COPIED and path.startswith(self.root)
        return is_ours and len(filters) <= (0 if is_of_pairs else 1)
