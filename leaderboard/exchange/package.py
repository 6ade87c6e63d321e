"""The findings package: all that an overview paper is written from, and all that made it."""

from collections.abc import Iterator

from leaderboard.exchange.campaign_export import campaign_files
from leaderboard.exchange.tables import every_table
from leaderboard.jobs import queue
from leaderboard.judgments.charts import scatter_chart
from leaderboard.judgments.correlations import ALL, correlations
from leaderboard.judgments.ranking import criteria, human_ranking
from leaderboard.models import Job
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import charts
from leaderboard.results.boards import UNSCORED, board
from leaderboard.results.outputs import public_lines
from leaderboard.results.selection import Selection
from leaderboard.storage import store
from leaderboard.tasks.unsettled import load_settled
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


def build_package(job: Job, in_campaign: CampaignAccess) -> None:
    """Store the package as a zip, and finish the job. Unsettled files stop it."""
    refuse(
        (
            f"{access.task} is not settled"
            for access in each_task(in_campaign)
            if _is_unsettled(access)
        ),
        "Do what the dashboard asks for each, and make the package again.",
    )
    digest = store(zipped(_files(job, in_campaign)))
    queue.finish(
        job, outcome={"digest": digest, "name": f"{in_campaign.campaign.slug}-findings.zip"}
    )


def _is_unsettled(access: TaskAccess) -> bool:
    """Whether an upgrade reads a file that belongs in the package otherwise than before."""
    causes = access.version.unsettled
    outputs = access.task.submissions.standing().filter(key__in=list(causes["outputs"]))
    judgments = access.task.judgment_files.unsettled()
    return bool(causes["test_set"]) or outputs.exists() or judgments.exists()


def _files(job: Job, in_campaign: CampaignAccess) -> Iterator[File]:
    yield File("README.txt", _CONTENTS.encode())
    queue.report_progress(job, 5, "Writing the tables")
    for path, table in every_table(in_campaign, variants=True):
        yield from (table_file(table, f"tables/{path}", extension) for extension in ("tex", "csv"))
    tasks = each_task(in_campaign)
    signatures = []
    for number, access in enumerate(tasks):
        queue.report_progress(job, 30 + 60 * number / len(tasks), f"Adding {access.task.title}")
        for name, chart in _charts(access):
            for extension in ("svg", "pdf"):
                yield File(
                    f"plots/{access.task.slug}/{name}.{extension}", chart.render("light", extension)
                )
        yield from _texts(access)
        ranked = board(access, Selection())
        signatures += [
            f"{access.task.slug}, version {access.version.number}",
            f"  {ranked.comparison.method if ranked.metric else UNSCORED}",
        ]
        signatures += [
            f"  {metric.title}: {metric.signature}" for metric in ranked.metrics.values()
        ]
        signatures += [f"  {note}" for note in ranked.notes_on_coverage()]
    yield lines_file("signatures.txt", signatures)
    yield from _descriptions(in_campaign, tasks)
    yield from campaign_files(in_campaign)


def _charts(access: TaskAccess) -> Iterator[tuple[str, charts.Chart]]:
    ranked = board(access, Selection())
    if ranked.entries and ranked.metric:
        yield "scores", charts.score_chart(ranked.comparison, ranked.metric)
    for criterion in criteria(access):
        name = safe_name(criterion)
        yield (
            f"human.{name}",
            charts.score_chart(human_ranking(access, criterion).comparison, HUMAN),
        )
        correlated = correlations(access, Selection(criterion=criterion))
        for spec in correlated.agreements[ALL].points:
            yield f"scatter.{name}.{safe_name(spec)}", scatter_chart(correlated, spec)


def _texts(access: TaskAccess) -> Iterator[File]:
    loaded = load_settled(access.version)
    folder = f"text/{access.task.slug}"
    test_set = loaded.public.test_set
    if test_set.source:
        yield lines_file(f"{folder}/source.txt", test_set.source)
    for name, lines in zip(test_set.reference_names, test_set.references, strict=True):
        yield lines_file(f"{folder}/reference.{safe_name(name)}.txt", lines)
    for submission in access.task.submissions.standing().scored():
        name = f"{safe_name(submission.name)}.{submission.key}"
        yield lines_file(f"{folder}/outputs/{name}.txt", public_lines(access.version, submission))


def _descriptions(in_campaign: CampaignAccess, tasks: list[TaskAccess]) -> Iterator[File]:
    """systems.csv and systems.tex."""
    questions = list(in_campaign.campaign.questions.all())
    rows: list[list[Cell]] = []
    paragraphs: dict[tuple[str, str], None] = {}
    for access in tasks:
        entries = board(access, Selection(entries="all")).entries
        submissions = access.task.submissions.select_related("team").in_bulk(
            [entry.submission_id for entry in entries]
        )
        for entry in entries:
            submission = submissions[entry.submission_id]
            rows.append(
                [
                    access.task.slug,
                    entry.key,
                    entry.name,
                    entry.team,
                    submission.team.affiliation,
                    entry.role,
                    "yes" if entry.constrained else "no",
                    entry.system_type,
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
