"""How this folder was made. It runs in a checkout of commit 0026921, and in no later one:

    LEADERBOARD_DATA_DIR=$(mktemp -d) PYTHONPATH=. python PATH/make.py

All texts are the demo's, which are model-written. `answers.json` has what that release answered.
"""

import csv
import hashlib
import json
import os
import shutil
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "leaderboard.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.contrib.sessions.models import Session  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from leaderboard.services.campaign_import import import_campaign  # noqa: E402
from leaderboard.services.campaign_sources import Source  # noqa: E402

from tests.leaderboard import world as small  # noqa: E402

HERE, DEMO = Path(__file__).parent, Path("leaderboard/demo")
API = "/api/v1/campaigns/cup/tasks"
settings.ALLOWED_HOSTS.append("testserver")
call_command("migrate", verbosity=0)


def column(name):
    _, *rows = csv.reader((DEMO / "reviews" / name).read_text().splitlines())
    return {row[0]: row[1] for row in rows}


texts, gold, wren = map(column, ("source.csv", "gold.csv", "systems/Wren.csv"))
by_label = sorted(gold, key=gold.get)
systems = ("Kestrel", "Heron", "Plover", "Word-by-word")
files = small.FILES | {
    f"{name}.txt": (DEMO / f"de-en/systems/{name}.txt").read_bytes() for name in systems
}
files |= {
    "judgments.csv": (DEMO / "de-en/judgments.csv").read_bytes(),
    "outside.csv": ["system,segment,score"]
    + [
        f"{name},{line},{(line * (at + 3) % 17) / 17 - at / 4:.3f}"
        for at, name in enumerate(systems[:3])
        for line in range(1, 61)
    ],
    "parts.csv": ["length", *["short"] * 3, *["middle"] * 17, *["long"] * 40],
    "small-documents.tsv": [f"{'ab'[at // 24 > 0]}\td{at // 3}" for at in range(60)],
    "sorted.csv": ["id,label", *(f"{key},{gold[key]}" for key in by_label)],
    "both.csv": ["id,text,label,label_text"]
    + [f'{key},"{texts[key]}",{gold[key]},is {gold[key]}' for key in by_label],
    "in-gold-order.txt": [wren[key] for key in by_label],
}
quick = {"samples": 100, "metrics": ["bleu", "chrf"]}
labels = {"kind": "classification", "samples": 100, "metrics": ["accuracy"]}
every_system = {"systems": [f"{name}.txt" for name in systems]}
tasks = [
    small.TASK
    | quick
    | every_system
    | {"subsets": "parts.csv", "human_published": True}
    | {
        "judgments": [
            {"file": "judgments.csv"},
            {"file": "outside.csv", "holds": "higher", "name": "Outside"},
        ]
    },
    small.TASK
    | quick
    | every_system
    | {"slug": "by-document", "unit": "document", "documents": "small-documents.tsv"}
    | {"judgments": [{"file": "outside.csv", "holds": "higher", "name": "Outside"}]},
    {"slug": "sorted", "references": ["sorted.csv"], "systems": ["in-gold-order.txt"], **labels},
    {"slug": "both", "source": "both.csv", "references": ["both.csv"], **labels},
    small.TASK | quick | {"slug": "later", "systems": ["fair.txt"], "public_part": "50%"},
]
first, last = datetime(2026, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC)
table = {
    "slug": "cup",
    "anonymous": False,
    "pages": [{"slug": "rules", "title": "Rules", "body": "Be fair."}],
    "questions": [{"slug": "data", "text": "Which data?"}],
    "phases": [
        {"slug": "test", "opens": first, "closes": last, "shows": "everything"}
        | {"tasks": [task["slug"] for task in tasks[:4]]},
        {"slug": "after", "kind": "post-evaluation", "opens": last},
    ],
    "teams": [{"name": "Équipe", "extensions": [{"phase": "test", "extra_quota": 2}]}],
    "tasks": tasks,
}


def load(publish):
    source = Source(
        table,
        lambda pattern: [name for name in files if fnmatch(name, pattern)],
        lambda name: small.as_bytes(files[name]),
    )
    world.campaign = import_campaign(source, None, publish)
    small.work()


world = small.World()
load(publish=True)
upper, lower = world.member("upper", "Équipe"), world.member("lower", "équipe")
upper.submit(small.GOOD, name="chosen", primary="true", description="Ours.", answer_data="web")
upper.submit(small.POOR, name="experiment")
lower.act(lower.submit(small.GOOD, name="withdrawn"), "withdraw")
lower.submit(small.FAIR, name="latest")
barred = lower.submit(small.REFERENCE, name="barred")
world.task.submissions.filter(pk=barred.pk).update(disqualified="It is the reference.")
upper.submit(files["both.csv"], path=f"{API}/both/submissions", file="ours.csv")
template_order = sorted(gold, key=lambda key: (len(key), key))
lower.submit([gold[key] for key in template_order], path=f"{API}/sorted/submissions", name="plain")
upper.post("/campaigns/cup/team/", {"email": "guest@mail.example"})
world.step("freeze")
tasks[4]["metrics"] = ["chrf"]
load(publish=False)

scores, downloads = {}, {}
for task in tasks:
    address = f"{API}/{task['slug']}"
    for subset in world.organizer.get(address).json()["subsets"]:
        for entries in ("", "all"):
            query = f"{address}/leaderboard?subset={subset}&entries={entries}"
            scores[query] = {
                each["id"]: [each["name"], each["team"], each["primary"]]
                + [[spec, score["value"], score["ci"]] for spec, score in each["scores"].items()]
                for each in world.organizer.get(query).json()["systems"]
            }
for address in [
    *(f"/campaigns/cup/results/1/1.{extension}" for extension in ("csv", "json", "tex")),
    *(f"{API}/de-en/files/{name}" for name in ("source", "reference-A")),
    *(f"/submissions/{each.key}/files/upload" for each in upper.team.submissions.all()),
]:
    downloads[address] = hashlib.sha256(world.organizer.get(address).content).hexdigest()
answers = {
    "tokens": {"organizer": world.organizer.token, "upper": upper.token, "lower": lower.token},
    "scores": scores,
    "downloads": downloads,
    "human": world.organizer.get(f"{API}/de-en/human").json()["systems"],
    "pairs": world.organizer.get(f"{API}/de-en/pairs").json()["pairs"],
    # It is left in the queue.
    "queued": upper.send(small.FAIR, name="queued").json()["id"],
}
(HERE / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n")

Session.objects.all().delete()
call_command("backup", HERE / "backup.zip")
connection.cursor().execute("VACUUM")
connection.close()
(settings.DATA_DIR / "secret-key").unlink()
shutil.make_archive(HERE / "site", "zip", settings.DATA_DIR)
