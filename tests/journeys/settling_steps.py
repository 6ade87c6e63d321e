"""Takes a site whose files the first release misread through its upgrade, and settles each task."""

import json

from django.conf import settings
from lxml import html

from leaderboard.models import Campaign, Job, JudgmentFile
from tests import needs
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.world import World, with_reports_at_once, work

TASKS = "/api/v1/campaigns/cup/tasks"
CASES = needs.ROOT / "tests" / "scoring" / "cli" / "reported"
SETTINGS = {
    "refused": {"reference_columns": "English", "output_column": "English"},
    "column": {"output_column": "Predicted Target"},
}


def boards(client, tasks):
    found = {}
    for task in tasks:
        assert client.get(task.get_absolute_url()).status_code == 200
        rows = client.get(f"{TASKS}/{task.slug}/leaderboard").json()["systems"]
        found[task.slug] = {
            row["name"]: round(next(iter(row["scores"].values()))["value"]) for row in rows
        }
    return found


def notices(world):
    page = world.organizer.get(f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/")
    boxes = html.fromstring(page.text).xpath("//div[p[contains(., 'Since the upgrade')]]")
    return [" ".join(box.text_content().split()) for box in boxes]


def send(member, task, path):
    response = member.send((CASES / path).read_bytes(), f"{TASKS}/{task}/submissions", name="new")
    return response.status_code, response.json().get("detail", "")


def main():
    settings.ALLOWED_HOSTS.append("testserver")
    world = World()
    world.campaign = Campaign.objects.get()
    tasks, member = list(world.campaign.tasks.all()), world.member("a")
    seen = {"before": boards(member, tasks)}
    seen["early uploads"] = [
        send(member, "refused", "csv-language-headings/results.csv"),
        send(member, "different", "label-named-like-a-heading/pred.txt"),
    ]
    work()
    seen["upgraded"], seen["notices"] = boards(member, tasks), notices(world)
    seen["failed"] = list(Job.objects.filter(status="failed").values_list("task__slug", "message"))
    seen["upload"] = send(member, "different", "label-named-like-a-heading/pred.txt")
    ids = {each.name: each.key for each in tasks[2].submissions.all()}
    with with_reports_at_once():
        seen["pairs"] = {
            name: "HARBOUR" in world.organizer.get(address).text
            for name in ("plain", "different")
            if (address := f"{tasks[2].get_absolute_url()}pairs/{ids['same']}/{ids[name]}/")
        }
    for task in tasks:
        review = saved(world.organizer, change(task), **SETTINGS.get(task.slug, {})).url
        work()
        if "review" in review:
            world.organizer.post(review, {"publish": 2})
    seen["human before its import"] = world.organizer.get(f"{TASKS}/judged/human").json()["systems"]
    saved(world.organizer, change(JudgmentFile.objects.get()), **{"import": "yes"})
    work()
    seen["settled"], seen["notices after"] = boards(member, tasks), notices(world)
    seen["human"] = world.organizer.get(f"{TASKS}/judged/human").json()["systems"]
    seen["versions"] = {task.slug: task.versions.count() for task in tasks}
    print(json.dumps(seen))
