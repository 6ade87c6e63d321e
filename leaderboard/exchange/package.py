"""The findings package: all that an overview paper is written from, and all that made it."""

from collections.abc import Iterator

from leaderboard.exchange.campaign_export import campaign_files
from leaderboard.exchange.exports import once_results_are_in
from leaderboard.exchange.tables import every_table
from leaderboard.jobs import queue
from leaderboard.judgments.charts import scatter_chart
from leaderboard.judgments.correlations import ALL, correlations
from leaderboard.judgments.ranking import criteria, human_ranking
from leaderboard.models import Run
from leaderboard.policy.campaign_access import Access
from leaderboard.policy.finding import acting_as, each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import charts
from leaderboard.results.boards import board
from leaderboard.results.outputs import public_lines
from leaderboard.results.selection import Selection
from leaderboard.storage import store
from leaderboard.tasks.unsettled import version_materials
from leaderboard.web.responses import table_file, zipped
from scoring.errors import refuse
from scoring.human.ranking import HUMAN
from scoring.readers.files import File
from scoring.reports.handouts import lines_file, safe_name
from scoring.reports.latex import write_paragraphs
from scoring.reports.table import Cell, Column, Table

_CONTENTS = """\
tables/        every table, as LaTeX (booktabs) and CSV
plots/         scores with intervals, and metrics against people, as PDF and SVG
signatures.txt how each score was computed
systems.csv    every submission, with its description and answers; systems.tex has the descriptions
text/          the scored source, references and outputs, a segment on each line
data/          the files as they were uploaded, judgments included
campaign.toml  the campaign; `mtboard import_campaign` on this zip gives the same results

It holds hidden references, real names and annotators' ids. Check before you pass it on.
"""


@once_results_are_in
def build_package(run: Run) -> None:
    assert run.campaign is not None
    access = acting_as("organizer", run.campaign)
    refuse(
        (f"{task.task} is not settled" for task in each_task(access) if _is_unsettled(task)),
        "Do what the dashboard asks for each, and make the package again.",
    )
    digest = store(zipped(_files(run, access)))
    queue.finish(run, result={"digest": digest, "name": f"{run.campaign.slug}-findings.zip"})


def _is_unsettled(task: TaskAccess) -> bool:
    """Whether an upgrade reads a file that belongs in the package otherwise than before."""
    causes = task.version.unsettled
    outputs = task.task.submissions.standing().filter(key__in=list(causes["outputs"]))
    judgments = task.task.judgment_files.unsettled()
    return bool(causes["test_set"]) or outputs.exists() or judgments.exists()


def _files(run: Run, access: Access) -> Iterator[File]:
    yield File("README.txt", _CONTENTS.encode())
    queue.report_progress(run, 5, "Writing the tables")
    for path, table in every_table(access, variants=True):
        yield from (table_file(table, f"tables/{path}", extension) for extension in ("tex", "csv"))
    tasks, signatures = each_task(access), []
    for number, task in enumerate(tasks):
        queue.report_progress(run, 30 + 60 * number / len(tasks), f"Adding {task.task.title}")
        for name, chart in _charts(task):
            for extension in ("svg", "pdf"):
                yield File(
                    f"plots/{task.task.slug}/{name}.{extension}", chart.render("light", extension)
                )
        yield from _texts(task)
        ranked = board(task, Selection())
        signatures += [
            f"{task.task.slug}, version {task.version.number}",
            f"  {ranked.comparison.method}",
        ]
        signatures += [f"  {each.title}: {each.signature}" for each in ranked.metrics.values()]
    yield lines_file("signatures.txt", signatures)
    yield from _descriptions(access, tasks)
    yield from campaign_files(access)


def _charts(task: TaskAccess) -> Iterator[tuple[str, charts.Chart]]:
    ranked = board(task, Selection())
    if ranked.entries:
        yield "scores", charts.score_chart(ranked.comparison, ranked.metric)
    for criterion in criteria(task):
        name = safe_name(criterion)
        yield f"human.{name}", charts.score_chart(human_ranking(task, criterion).comparison, HUMAN)
        found = correlations(task, Selection(criterion=criterion))
        for spec in found.agreements[ALL].points:
            yield f"scatter.{name}.{safe_name(spec)}", scatter_chart(found, spec)


def _texts(task: TaskAccess) -> Iterator[File]:
    loaded, folder = version_materials(task.version), f"text/{task.task.slug}"
    test_set = loaded.public.test_set
    if test_set.source:
        yield lines_file(f"{folder}/source.txt", test_set.source)
    for name, lines in zip(test_set.reference_names, test_set.references, strict=True):
        yield lines_file(f"{folder}/reference.{safe_name(name)}.txt", lines)
    for submission in task.task.submissions.standing().scored():
        name = f"{safe_name(submission.name)}.{submission.key}"
        yield lines_file(f"{folder}/outputs/{name}.txt", public_lines(task.version, submission))


def _descriptions(access: Access, tasks: list[TaskAccess]) -> Iterator[File]:
    questions = list(access.campaign.questions.all())
    rows: list[list[Cell]] = []
    paragraphs: dict[tuple[str, str], None] = {}
    for task in tasks:
        entries = board(task, Selection(entries="all")).entries
        submissions = task.task.submissions.select_related("team").in_bulk(
            [each.submission_id for each in entries]
        )
        for entry in entries:
            submission = submissions[entry.submission_id]
            rows.append(
                [
                    *(
                        task.task.slug,
                        entry.key,
                        entry.name,
                        entry.team,
                        submission.team.affiliation,
                    ),
                    *(entry.role, "yes" if entry.constrained else "no", entry.system_type),
                    submission.description,
                    *(submission.answers.get(question.slug, "") for question in questions),
                ]
            )
            if entry.role != "contrastive" and submission.description:
                paragraphs[f"{entry.name} ({entry.team})", submission.description] = None
    headings = [
        "Task",
        "Id",
        "System",
        "Team",
        "Affiliation",
        "Entry",
        "Constrained",
        "Type",
        "Description",
    ]
    columns = list(map(Column, [*headings, *(question.text for question in questions)]))
    yield table_file(Table("Systems", columns, rows), "systems", "csv")
    yield File("systems.tex", write_paragraphs(paragraphs).encode())
