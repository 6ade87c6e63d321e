"""Takes the stored site through its upgrade in one process, whose caches live through it."""

import json
from collections import Counter
from itertools import pairwise
from unittest import mock

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from leaderboard.jobs.performing import perform
from leaderboard.models import Job, Task
from leaderboard.operations import upgrading
from leaderboard.tasks.saving import save_task
from scoring import Scorer
from tests.leaderboard.world import claim, upload, with_reports_at_once, work

API = "/api/v1/campaigns/cup/tasks/by-document"
PAGE = "/campaigns/cup/tasks/by-document/"
SUBSETS = ("", "domain=a", "domain=b")


def what_is_shown(client):
    shown = {}
    for subset in SUBSETS:
        query = {"subset": subset, "entries": "all"}
        shown[subset] = {
            "page": client.get(PAGE, query).text,
            "systems": client.get(f"{API}/leaderboard", query).json()["systems"],
            "pairs": [
                pair
                for metric in ("bleu", "chrf", "Outside")
                for pair in client.get(f"{API}/pairs", query | {"metric": metric}).json()["pairs"]
            ],
        }
    shown["many units"] = client.get("/api/v1/campaigns/cup/tasks/de-en/pairs").json()["pairs"]
    ids = {each["name"]: each["id"] for each in shown[""]["systems"]}
    with with_reports_at_once():
        shown["pair"] = client.get(f"{API}/pairs/{ids['Kestrel']}/{ids['Plover']}").json()
        for first, second in pairwise(ids.values()):
            page = client.get(f"{PAGE}pairs/{first}/{second}/", {"entries": "all"})
            assert page.status_code == 200
    return shown


def main(tokens, uploads):
    """Prints what an organizer is shown before the upgrade's runs, amid them, and after."""
    settings.ALLOWED_HOSTS.append("testserver")
    organizer, member = (Client(headers=tokens[who]) for who in ("organizer", "upper"))
    # A token opens the API alone.
    organizer.force_login(User.objects.create_superuser("reader"))

    def submit(name):
        sent = member.post(f"{API}/submissions", {"file": upload(uploads[name]), "name": name})
        assert sent.status_code == 201, sent.text
        perform(claim(submission__key=sent.json()["id"]))

    stages = {"before": what_is_shown(organizer)}
    submit("Wren")
    what_is_shown(organizer)
    # Each turn then does one output.
    upgrading.TURN = 0
    perform(claim(kind="upgrade", task__slug="by-document"))
    # The scores that the boards have just shown are replaced.
    what_is_shown(organizer)
    submit("Magpie")
    stages["amid"] = what_is_shown(organizer)
    work()
    submit("Wagtail")
    stages["after"] = what_is_shown(organizer)
    work()
    stages["unfinished"] = Job.objects.exclude(status="done").count()
    print(json.dumps(stages))


def count_scoring():
    """Prints how often each metric scores in a task's upgrade, and then when TER is added."""
    task, counts = Task.objects.get(slug="de-en"), []
    with mock.patch.object(Scorer, "score_one", autospec=True, side_effect=Scorer.score_one) as spy:
        work(task=task, kind="upgrade")
        counts.append(Counter(call.args[1] for call in spy.call_args_list))
        work(task=task)
        spy.reset_mock()
        task.metrics.append("ter")
        save_task(task, ["metrics"], "tests", publish_when_scored=True)
        work(task=task)
        counts.append(Counter(call.args[1] for call in spy.call_args_list))
    print(json.dumps(counts))
