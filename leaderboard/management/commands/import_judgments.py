"""`mtboard import_judgments`: add judgments or an outside metric to a task."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from leaderboard.judgments import importing
from leaderboard.management.base import SiteCommand
from leaderboard.models import Job, JudgmentFile, Task
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.tasks import switches
from scoring.errors import InputError, quoted
from scoring.metrics.settings import read_local_file
from scoring.readers.bundles import read_bundle
from scoring.readers.files import File
from scoring.readers.judgment_choices import ROLES, parse_weights

WHO = "the command line"


class Command(SiteCommand):
    help = "Add human judgments, or the scores of an outside metric, to a task."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", metavar="CAMPAIGN/TASK")
        parser.add_argument(
            "files",
            nargs="+",
            metavar="FILE",
            help="Scores of comet-score or WMT25 may be in several files, or a folder.",
        )
        parser.add_argument(
            "--name",
            default="",
            help="The criterion; or the metric's name, which picks it from a file of several.",
        )
        parser.add_argument(
            "--metric",
            choices=["higher", "lower"],
            help="It is an outside metric; which is better.",
        )
        parser.add_argument(
            "--first-segment", type=int, choices=[0, 1], help="The number of the first line."
        )
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="ROLE=HEADING",
            help=f"ROLE is one of {', '.join(ROLES)}. HEADING may be a number, from 1.",
        )
        parser.add_argument(
            "--weight",
            action="append",
            default=[],
            metavar="NAME=NUMBER",
            help="An MQM error's weight; NAME is a severity, a category or severity:category.",
        )
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            metavar="NAME=SUBMISSION",
            help="A submission's name or id, or nothing for none.",
        )
        parser.add_argument(
            "--replace", action="store_true", help="Drop earlier files of the same criteria."
        )
        parser.add_argument("--preview", action="store_true", help="Report, and import nothing.")
        parser.add_argument(
            "--publish", action="store_true", help="Show the human results to everyone."
        )

    def handle(self, *, target: str, files: list[str], **options: Any) -> None:
        from leaderboard.jobs.waiting import run_until_done

        task = _find_task(target)
        row = _stage(task, files, options)
        if options["preview"]:
            job = importing.preview(row)
        else:
            job = importing.apply(row, WHO, replace=options["replace"])
        run_until_done(Job.objects.filter(pk=job.pk), "Reading")
        job.refresh_from_db()
        row.refresh_from_db()
        if not row.applied:
            importing.remove(row, WHO)
        if problem := job.message or row.report.get("problem"):
            raise InputError(problem)
        self.report(task, row.report)
        if options["publish"] and row.applied:
            switches.switch_on([task], "human_published", WHO)
        elif row.applied and row.holds == JudgmentFile.Holds.HUMAN and not task.human_published:
            self.stdout.write(
                "Only organizers see them until they are published: add --publish, or use the"
                " admin."
            )

    def report(self, task: Task, report: dict[str, Any]) -> None:
        criteria = ", ".join(name.removeprefix(HUMAN_PREFIX) for name in report["metrics"])
        lines = [f"{report['read']:,} rows read; {report['used']:,} judgments of {criteria}."]
        lines += report["reading"]
        names = dict(task.submissions.values_list("pk", "name"))
        lines += [
            f"  {quoted(name, 80)} is {quoted(names[pk]) if pk else 'no submission'}"
            for name, pk, _ in report["systems"]
        ]
        self.stdout.write("\n".join([*lines, *report["notes"]]))


def _find_task(target: str) -> Task:
    campaign, _, slug = target.partition("/")
    task = Task.objects.filter(campaign__slug=campaign, slug=slug).first()
    if task is None:
        raise InputError(
            f"There is no task {quoted(target)}. Write it as CAMPAIGN/TASK, as in wmt21/ja-en."
        )
    return task


def _stage(task: Task, paths: list[str], options: dict[str, Any]) -> JudgmentFile:
    """Store the files as one, with the options on top of any earlier choices for it."""
    names = {name: _submission(task, wanted) for name, wanted in _pairs(options["map"]).items()}
    columns = _pairs(options["column"])
    weights = parse_weights(options["weight"])
    holds = options["metric"] or JudgmentFile.Holds.HUMAN
    file = read_bundle(paths, lambda path: File(Path(path).name, read_local_file(path)))
    row = importing.stage(task, file, holds, options["name"])
    row.names |= names
    row.columns |= columns
    row.weights |= weights
    if options["first_segment"] is not None:
        row.first_segment = options["first_segment"]
    return row


def _pairs(texts: list[str]) -> dict[str, str]:
    if any("=" not in text for text in texts):
        raise InputError("--column and --map each take NAME=VALUE.")
    return dict(text.split("=", 1) for text in texts)


def _submission(task: Task, wanted: str) -> int | None:
    """The id of the submission with that key or name. An empty one means none."""
    if not wanted:
        return None
    matches = task.submissions.filter(key=wanted) or task.submissions.filter(name=wanted)
    if len(matches) != 1:
        raise InputError(
            f"{len(matches)} submissions are called {quoted(wanted)}. Give the id of one."
        )
    return matches[0].pk
