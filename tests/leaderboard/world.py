"""A small campaign with people in it, and a worker that runs when a test says so."""

from datetime import timedelta
from fnmatch import fnmatch
from functools import cached_property
from unittest import mock

import tomli_w
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from leaderboard.accounts import tokens
from leaderboard.exchange.campaign_format import parse
from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import Source
from leaderboard.jobs import queue, reports
from leaderboard.jobs.performing import perform
from leaderboard.models import Campaign, Job, Member, Submission, Task
from leaderboard.models.revisions import lock_and_invalidate
from tests import needs

SOURCE, REFERENCE, DOCUMENTS, GOOD, FAIR, POOR = (
    (needs.DEMO / "de-en" / name).read_text().splitlines()
    for name in (
        *("source.txt", "reference.txt", "documents.tsv"),
        *("systems/Kestrel.txt", "systems/Plover.txt", "systems/Word-by-word.txt"),
    )
)
FILES = {"source.txt": SOURCE, "ref.txt": REFERENCE, "documents.tsv": DOCUMENTS}
FILES |= {"good.txt": GOOD, "fair.txt": FAIR, "poor.txt": POOR}
TASK = {"slug": "de-en", "source": "source.txt", "references": ["ref.txt"]}
TASK |= {"documents": "documents.tsv", "source_language": "de", "target_language": "en"}
BOARD = "/campaigns/cup/tasks/de-en/"
API = "/api/v1/campaigns/cup/tasks/de-en"


def in_days(days):
    return timezone.now() + timedelta(days=days)


def phase(**fields):
    return {"slug": "test", "opens": in_days(-1), "closes": in_days(1), **fields}


def as_bytes(content):
    return content if isinstance(content, bytes) else "".join(f"{x}\n" for x in content).encode()


def upload(content, name="output.txt"):
    return SimpleUploadedFile(name, as_bytes(content))


def claim(**filters):
    """The next job, of any queue."""
    return queue.claim(Job.objects.filter(**filters))


def work(**filters):
    while job := claim(**filters):
        perform(job)


def with_reports_at_once():
    """As if a worker took each report that a page waits for."""
    return mock.patch.object(reports, "_wait_for", lambda jobs, _: work(pk__in=jobs.values("pk")))


class Person(Client):
    """A browser and an API client in one."""

    def __init__(self, name, **fields):
        super().__init__()
        self.user = User.objects.create(username=name, email=f"{name}@mail.example", **fields)
        self.force_login(self.user)

    @cached_property
    def token(self):
        return {"Authorization": f"Bearer {tokens.issue_token(self.user, 'tests')}"}

    def send(self, content=GOOD, path=f"{API}/submissions", file="output.txt", key="", **fields):
        headers = self.token | {"Idempotency-Key": key}
        return self.post(path, {"file": upload(content, file), **fields}, headers=headers)

    def submit(self, content=GOOD, **fields):
        response = self.send(content, **fields)
        assert response.status_code == 201, response.content
        work()
        return Submission.objects.get(key=response.json()["id"])

    def segments(self, submission):
        response = self.get(f"/api/v1/submissions/{submission.key}/segments", headers=self.token)
        assert response.status_code == 200, response.content
        return response.json()

    def post_scores(self, submission, scores, **fields):
        body = {"metric": "COMET", "higher_is_better": True, "scores": scores} | fields
        body["texts"] = fields.get("texts") or self.segments(submission)["texts"]
        address = f"/api/v1/submissions/{submission.key}/scores"
        return self.post(address, body, "application/json", headers=self.token)

    def act(self, submission, action):
        return self.post(f"/api/v1/submissions/{submission.key}/{action}", headers=self.token)


def systems(client, **query):
    response = client.get(f"{API}/leaderboard", query)
    assert response.status_code == 200, response.content
    return {each["name"]: each for each in response.json()["systems"]}


class World:
    def load(self, task=None, files=None, user=None, publish=True, **fields):
        """Import the campaign `cup`, whose keys and task's keys can be replaced."""
        table = {"slug": "cup", "tasks": [TASK | (task or {})]} | fields
        every = FILES | (files or {})
        source = Source(
            parse(tomli_w.dumps(table).encode()),
            lambda pattern: [name for name in every if fnmatch(name, pattern)],
            lambda name: as_bytes(every[name]),
        )
        self.campaign = import_campaign(source, user, publish)
        work()
        return self

    @property
    def task(self):
        return self.campaign.tasks.first()

    def member(self, name, team=None):
        person = Person(name)
        person.team, _ = self.campaign.teams.get_or_create(name=team or f"Team {name}")
        Member.objects.create(campaign=self.campaign, team=person.team, user=person.user)
        return person

    @cached_property
    def organizer(self):
        person = Person("organizer")
        self.campaign.organizers.add(person.user)
        return person

    def set_campaign(self, **fields):
        Campaign.objects.filter(pk=self.campaign.pk).update(**fields)
        lock_and_invalidate(self.campaign.pk)

    def set_task(self, **fields):
        Task.objects.filter(campaign=self.campaign).update(**fields)
        lock_and_invalidate(self.campaign.pk)

    def set_phase(self, **fields):
        self.campaign.phases.update(**fields)
        lock_and_invalidate(self.campaign.pk)

    def step(self, name):
        """A button on the dashboard."""
        address = f"/admin/leaderboard/campaign/{self.campaign.pk}/dashboard/"
        assert self.organizer.post(address, {"step": name, "confirmed": "yes"}).status_code == 302
        work()

    def export(self, kind):
        self.step(kind)
        run = self.campaign.jobs.filter(kind=kind).latest("pk")
        assert run.status == "done", run.message
        address = f"/admin/leaderboard/campaign/{self.campaign.pk}/exports/{run.pk}/"
        return b"".join(self.organizer.get(address))
