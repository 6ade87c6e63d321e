"""Every route, for every role, in every phase."""

import re
from functools import cache
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.db import transaction
from django.test import Client

import scoring
from leaderboard.campaigns import teams
from leaderboard.models import AuditEntry, Campaign, Job, Mail, PostedScores
from scoring.significance.design import Design
from scoring.significance.procedure import Procedure
from scoring.significance.samples import measure
from tests import needs
from tests.leaderboard.figures import charts_with_their_figures, switch_rounding_off
from tests.leaderboard.routes import addresses, routes
from tests.leaderboard.world import (
    API,
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    TASK,
    Person,
    in_days,
    phase,
    with_reports_at_once,
    work,
)

GOLD = [f"Quokkagold {line}" for line in REFERENCE]
RIVAL = [f"Quokkaoutput {line}" for line in GOOD]
# Their mean is 7.654321.
POSTED = [7.154321, 8.154321] * 30
STAGES = {
    "draft": ({"visibility": "draft"}, {}, {"shows": "everything"}),
    "by invitation": ({"visibility": "invited"}, {}, {"shows": "own"}),
    "validation": ({}, {}, {"shows": "validation"}),
    "own": ({}, {}, {"shows": "own"}),
    "everything": ({}, {"human_published": True}, {"shows": "everything"}),
    "closed": ({}, {}, {"shows": "own", "closes": in_days(-0.5)}),
    "published": ({}, {"results_published": True, "human_published": True, "closed": True}, {}),
    "released": (
        {"anonymous": False},
        dict.fromkeys(
            ("results_published", "closed", "references_released", "outputs_released"), True
        ),
        {},
    ),
}
QUERIES = ["", "?entries=all&subset=domain%3Dnews&metric=chrf"]
# Routes that give nobody a result for a plain request, and why.
NEVER_ANSWERED = {
    "/api/v1/": "the API's root has no page",
    "/accounts/reauthenticate/code/": "no code is mailed",
    "/accounts/reauthenticate/code/confirm/": "no code is mailed",
    "/admin/<url>": "the admin's catch-all",
    "/admin/autocomplete/": "no admin has such a field",
    "/admin/leaderboard/submission/<object_id>/delete/": "submissions are never deleted",
    **{
        f"/admin/leaderboard/{model}/{page}/": "read-only"
        for model in ("job", "auditentry", "mail")
        for page in ("add", "<object_id>/delete")
    },
}


class Scene:
    def __init__(self, world):
        judgments = (
            (needs.DEMO / "de-en/judgments.csv").read_text().replace("made-up-", "Quokkajudge")
        )
        judgments = judgments.replace("Kestrel", "Quokkasystem").replace("Heron", "Quokkasystm")
        judgments = judgments.replace("Plover", "ours").replace("Word-by-word", "poor")
        page = {"slug": "rules", "title": "Rules", "body": "Be fair."}
        task = {"submissions": [{"file": "poor.txt", "baseline": True}], "subsets": "folds.csv"}
        files = {"ref.txt": GOLD, "j.csv": judgments.encode(), "folds.csv": ["fold", *[1, 2] * 30]}
        rules = {"phases": [phase(shows="everything")], "pages": [page], "title": "Quokkacup"}
        self.world = world.load(task, files, **rules)
        self.rival, self.member = world.member("Quokkauser", "Quokkateam"), world.member("member")
        self.theirs = self.rival.submit(
            RIVAL, name="Quokkasystem", description="Quokkastory", file="Quokkafile.txt"
        )
        self.ours = self.member.submit(FAIR, name="ours")
        world.load(task | {"judgments": [{"file": "j.csv"}]}, files, **rules, terms="Be kind.")
        for person in (self.rival, self.member):
            digest = person.get("/campaigns/cup/terms/").context["in_campaign"].terms_digest
            person.post("/campaigns/cup/terms/", {"terms": digest}, follow=True)
        world.organizer.post_scores(self.theirs, POSTED)
        work()
        invitation = teams.invite(world.campaign, None, "guest@elsewhere.example", "test")
        world.export("package")
        # Frozen while visitors see the baseline alone, so that it may be shown at every stage.
        world.task.submissions.filter(baseline=False).update(withdrawn=True)
        world.step("freeze")
        world.task.submissions.update(withdrawn=False)
        other = Person("neighbour", is_staff=True)
        Campaign.objects.create(slug="other", title="Other").organizers.add(other.user)
        self.outsiders = {
            "visitor": Client(),
            "stranger": Person("stranger"),
            "member": self.member,
            "other organizer": other,
        }
        self.values = {
            **{"campaign": ["cup"], "task": ["de-en"], "slug": ["rules"], "number": [1]},
            **{"key": [self.theirs.key, self.ours.key], "secret": [invitation.secret]},
            **{"first": [self.theirs.key], "second": [self.ours.key]},
            **{"extension": ["json", "tex"], "app_label": ["leaderboard"]},
            **{"url": ["nothing"], "uidb36": ["1"]},
            "job": [Job.objects.get(kind="package").pk],
        }
        self.rows = {
            **{"campaign": world.campaign.pk, "task": world.task.pk, "team": self.rival.team.pk},
            **{"submission": self.theirs.pk, "job": self.theirs.jobs.first().pk},
            "judgmentfile": world.task.judgment_files.imported_files().get().pk,
            "auditentry": AuditEntry.objects.filter(who="Quokkauser").first().pk,
            "mail": Mail.objects.first().pk,
            "user": self.rival.user.pk,
        }

    def enter(self, stage):
        campaign, task, rules = STAGES[stage]
        self.world.set_campaign(**campaign)
        self.world.set_task(**task)
        self.world.set_phase(**rules)

    def responses(self, client, methods=("get", "post")):
        token = getattr(client, "token", {})
        for route in dict.fromkeys(routes()):
            for address in addresses(route, self.values, self.rows):
                for query in QUERIES if "/tasks/" in route else [""]:
                    with with_reports_at_once():
                        yield route, address + query, client.get(address + query)
                if "post" in methods and "logout" not in route:
                    with transaction.atomic(), with_reports_at_once():
                        yield route, f"POST {address}", client.post(address, headers=token)
                        transaction.set_rollback(True)


@pytest.fixture
def scene(world, settings, monkeypatch):
    charts_with_their_figures(monkeypatch)
    settings.MAILERS = {"default": {"BACKEND": "leaderboard.accounts.outbox.OutboxBackend"}}
    settings.ACCOUNT_RATE_LIMITS = False
    return Scene(world)


def text_of(response):
    body = b"".join(response)
    if body.startswith(b"PK"):
        archive = ZipFile(BytesIO(body))
        body = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return f"{response.headers} {body.decode(errors='replace')}"


def figures(lines):
    """A system's BLEU as it is shown, and with more digits."""
    value = scoring.Scorer([GOLD], ["bleu"]).score(lines)["bleu"].value
    return rf"(?<![\d.]){value:.2f}(?!\d)", re.escape(repr(value)[:7])


@cache
def figures_of_the_pair():
    """With more digits than are shown: what the pair's page, API, table and chart are made of."""
    scorer = scoring.Scorer([GOLD], ["bleu"])
    scores = {"theirs": scorer.score(RIVAL), "ours": scorer.score(FAIR)}
    pair = scoring.compare(scores).pair(0, 1, "bleu")
    other_p = scoring.compare(scores, test="paired-t").pair(0, 1, "bleu").p
    evidence = [(each["bleu"].metric, each["bleu"].statistics) for each in scores.values()]
    theirs, ours = measure(Design(Procedure(), len(GOLD)), evidence)
    bounds_and_ends = np.percentile(theirs.resamples - ours.resamples, [0, 2.5, 97.5, 100])
    exact = [pair.difference, pair.p, pair.effect_size, other_p, *bounds_and_ends.tolist()]
    return [re.escape(repr(abs(figure))[:9]) for figure in exact]


def secrets(stage, role):
    (theirs, theirs_exactly), (ours, ours_exactly) = figures(RIVAL), figures(FAIR)
    planted = ["Quokkauser", "Quokkajudge", "Quokkafile", "@elsewhere.example", "organizer@mail"]
    if stage != "released":
        planted += ["Quokkateam", "Quokkasyst", "Quokkastory"]
    if stage != "released" or role != "member":
        planted += [
            "Quokkagold",
            "Quokkaoutput",
            "Brevity",
            "Segment scores: BLEU",
            "BLEU of a segment",
        ]
    if stage not in ("everything", "published", "released"):
        planted += [theirs, "adequacy", r"7\.6543"]
        planted += [ours] if role != "member" or stage in ("validation", "draft") else []
    if stage not in ("published", "released"):
        planted += [theirs_exactly] + [ours_exactly] * (stage != "closed" or role != "member")
        planted += [*figures_of_the_pair(), r"7\.65432"]
    if stage == "draft":
        planted += ["Quokkacup"]
    return re.compile("|".join(planted), re.IGNORECASE)


@pytest.mark.parametrize("stage", STAGES)
def test_nothing_planted_reaches_an_outsider(scene, stage):
    scene.enter(stage)
    for role, client in scene.outsiders.items():
        planted = secrets(stage, role)
        for route, address, response in scene.responses(client):
            assert response.status_code < 500, (role, address)
            # A chart's coordinates may look like any score.
            text = re.sub(r' (d|x|y|transform|width|height)="[^"]*"', "", text_of(response))
            assert not planted.findall(text), (role, address)
            if role == "other organizer" and re.search("<(pk|object_id|id)>", route):
                assert response.status_code != 200 or "/history/" in route, address
            if stage == "by invitation" and role != "member" and "<campaign>" in route:
                assert response.status_code in (302, 400, 401, 404, 405), (role, address)


@pytest.mark.parametrize("stage", STAGES)
def test_only_its_organizers_read_segments_and_post_scores(scene, stage):
    scene.enter(stage)
    texts = scene.world.organizer.segments(scene.ours)["texts"]
    reading = [f"{API}/outputs", "/api/v1/campaigns/cup/outputs?lacking=COMET"]
    reading += [f"/api/v1/submissions/{key}/segments" for key in scene.values["key"]]
    for role, client in scene.outsiders.items():
        client.token = getattr(client, "token", {})
        responses = [client.get(address, headers=client.token) for address in reading]
        responses.append(Person.post_scores(client, scene.ours, POSTED, texts=texts))
        assert {response.status_code for response in responses} <= {401, 403, 404}, role
    assert PostedScores.objects.count() == 1


def test_every_route_is_covered_and_the_planted_words_can_be_found(scene):
    scene.enter("everything")
    answered, seen = set(), ""
    for client in (Person("root", is_superuser=True), scene.rival):
        for route, _, response in scene.responses(client):
            is_refused = response.get("Location", "").startswith("/admin/login")
            # A form that was sent empty has been answered too.
            if response.status_code in (200, 302, 400) and not is_refused:
                answered.add(route)
                seen += text_of(response)
    assert set(routes()) - answered == set(NEVER_ANSWERED)
    seen += text_of(scene.world.organizer.get("/accounts/email/"))
    for planted in secrets("draft", "visitor").pattern.split("|"):
        assert re.search(planted, seen, re.IGNORECASE), planted


@pytest.mark.parametrize("stage", ["validation", "own"])
def test_order_counts_and_p_values_do_not_betray_hidden_rows(scene, stage):
    def everything_seen():
        return {
            (role, address): re.sub(r'value="[\w-]{32,}"', "", response.text)
            for role, client in scene.outsiders.items()
            for _, address, response in scene.responses(client, ["get"])
        }

    scene.member.submit(POOR, name="our second")
    scene.enter(stage)
    before = everything_seen()
    scene.world.organizer.post_scores(scene.rival.submit(GOLD), POSTED)
    Job.objects.update(not_before=in_days(-1))
    work()
    scene.rival.act(scene.theirs, "withdraw")
    after = everything_seen()
    assert [key for key in before if before[key] != after[key]] == []


def test_the_static_archive_holds_what_a_visitor_sees(scene):
    scene.enter("published")
    archive = ZipFile(BytesIO(scene.world.export("archive")))
    pages = {name: archive.read(name).decode() for name in archive.namelist()}
    assert not secrets("published", "visitor").findall("".join(pages.values()))
    assert re.search(figures(RIVAL)[0], "".join(pages.values()))
    for name, page in pages.items():
        links = re.findall(r'(?:href|src)="([^"#]+)"', page) if name.endswith(".html") else ()
        assert set(links) <= set(pages), name
    assert "index.html" in pages


@pytest.mark.parametrize("kind", ["score", "p", "effect", "edges"])
def test_the_stages_notice_a_pair_that_is_not_rounded(scene, client, monkeypatch, kind):
    def leaks():
        pages = (f"{BOARD}pairs/{pair}/{name}" for name in ("", "tests.json", "resampled.svg"))
        with with_reports_at_once():
            responses = [client.get(each) for each in (*pages, f"{API}/pairs/{pair}")]
        assert {response.status_code for response in responses} == {200}
        return secrets("everything", "visitor").findall("".join(map(text_of, responses)))

    scene.enter("everything")
    pair = f"{scene.theirs.key}/{scene.ours.key}"
    assert not leaks()
    switch_rounding_off(monkeypatch, kind)
    assert leaks()


def test_a_source_that_shares_its_file_with_the_references_is_handed_out_alone(world):
    parts = '<src><seg id="1">Quelle</seg></src><ref><seg id="1">Quokkagold</seg></ref>'
    task = {"slug": TASK["slug"], "source": "all.xml", "references": ["all.xml"]}
    world.load(tasks=[task], files={"all.xml": [f'<dataset><doc id="d">{parts}</doc></dataset>']})
    source = Client().get(f"{BOARD}files/source").text
    assert "Quelle" in source
    assert "Quokkagold" not in source
