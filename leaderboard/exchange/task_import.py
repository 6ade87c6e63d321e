"""One task of a campaign file. All reading and checking comes before any writing."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import starmap

from django.conf import settings
from django.db.models import Q

from leaderboard import storage
from leaderboard.exchange import campaign_format
from leaderboard.exchange.campaign_format import Table
from leaderboard.exchange.campaign_sources import Source
from leaderboard.judgments import importing, posted_files
from leaderboard.models import Campaign, Job, JudgmentFile, Submission, Task, Team
from leaderboard.policy.finding import as_organizer
from leaderboard.submissions import accepting, editing
from leaderboard.submissions.checks import Checked, check_systems, checked
from leaderboard.tasks import examining, pins, saving
from leaderboard.tasks.files import require_size, set_files
from leaderboard.tasks.loading import load_version
from leaderboard.tasks.offers import is_learned
from scoring.errors import InputError, about, quoted
from scoring.readers.bundles import bundled
from scoring.readers.files import File, member_of
from scoring.readers.system_names import system_name

_LISTS = (
    "preset",
    "columns",
    "systems",
    "submissions",
    "judgments",
    "posted_scores",
    "model_revisions",
    *campaign_format.SINGLE_FILES,
    *campaign_format.FILE_LISTS,
)
_LINKS = ("file", "team", "phase", "label")
_REVISION = re.compile("[0-9a-f]{16,64}")
_NAMED_FILE = re.compile(r"(synonyms|model|prompt)=(?!wordnet\b|none\b)([^:]+)")


@dataclass
class _Entry:
    """A submission to be. `table` is empty for a file under `systems`."""

    name: str
    team: str
    result: Checked
    digest: str
    table: Table = field(default_factory=dict)


class TaskImport:
    """Reads and checks a task when it is made. `save` and `save_contents` then write it."""

    def __init__(self, campaign: Campaign, table: Table, source: Source) -> None:
        self.source = source
        slug = campaign_format.text(table, "slug", required=True)
        stored = campaign.tasks.filter(slug=slug).first() if campaign.pk else None
        self.task = task = stored or Task(title=slug)
        # The file alone says how to score, so a key that it leaves out is back at its default.
        blank = Task()
        for name in set(Task.SCORING_FIELDS) - {"split_seed", "keeps_file_order"}:
            setattr(task, name, getattr(blank, name))
        campaign_format.assign(task, table, _LISTS)
        task.columns = _columns(table)
        self.fields = campaign_format.fields_named(Task, table) | set(Task.SCORING_FIELDS)
        are_usual = saving.fill_in_metrics(task, campaign_format.text(table, "preset"))
        campaign_format.validate(task)
        self._read_files(table)
        facts = saving.settle_metrics_and_examine(task, are_usual)
        # A findings package names the seed of its split, and is to give the results that it has.
        if "split_seed" not in table:
            examining.require_large_parts(task, facts)
        self.revisions = _revisions(table, task)
        self.loaded = load_version(examining.spec_of(task))
        self.entries = [
            *self._systems(table),
            *map(self._submission, campaign_format.tables(table, "submissions")),
        ]
        self.judgments = [
            self._judgments(each) for each in campaign_format.tables(table, "judgments")
        ]
        self.posted = [
            (file.name, posted_files.read_posted(file))
            for pattern in campaign_format.texts(table, "posted_scores")
            for file in source.files(pattern)
        ]

    def _read_files(self, table: Table) -> None:
        paths = {
            role: campaign_format.texts(table, role)
            for role in (*campaign_format.SINGLE_FILES, *campaign_format.FILE_LISTS)
        }
        if not paths["resources"]:
            paths["resources"] = _files_in_options(self.task)
        for role, patterns in paths.items():
            files = [file for pattern in patterns for file in self.source.files(pattern)]
            if role in campaign_format.SINGLE_FILES and len(files) > 1:
                raise InputError(f"{role} must name one file.")
            set_files(self.task, role, files)

    def _systems(self, table: Table) -> Iterator[_Entry]:
        seen = set()
        for pattern in campaign_format.texts(table, "systems"):
            for file in self.source.files(pattern):
                systems = list(check_systems(self.loaded, file))
                digest = storage.store(file.data)
                for name, result in systems:
                    if name.casefold() in seen:
                        raise InputError(f"Two systems would be called {quoted(name)}. Rename one.")
                    seen.add(name.casefold())
                    yield _Entry(name=name, team=name, result=_without_bytes(result), digest=digest)

    def _submission(self, table: Table) -> _Entry:
        path = campaign_format.text(table, "file", required=True)
        file = self.source.file(path)
        if path.startswith("data/uploads/"):
            # A findings package that does not say is of format 1, which read by the gold's rows.
            table = {"in_gold_order": True} | table
        submission = Submission(name=system_name(file.name) or file.name)
        campaign_format.assign(submission, table, _LINKS)
        campaign_format.validate(submission)
        require_size(file)
        inner = member_of(file, submission.member, settings.LIMITS)
        output = self.loaded.read(inner, submission.system, submission.in_gold_order)
        result = _without_bytes(checked(self.loaded, file, submission.member, output))
        team = campaign_format.text(table, "team") or submission.name
        return _Entry(
            name=submission.name,
            team=team[:100],
            result=result,
            digest=storage.store(file.data),
            table=table,
        )

    def _judgments(self, table: Table) -> tuple[JudgmentFile, File]:
        file = bundled(self.source.files(campaign_format.text(table, "file", required=True)))
        wanted = JudgmentFile()
        campaign_format.assign(wanted, table, ("file",))
        campaign_format.validate(wanted)
        importing.require_name(self.task, wanted.holds, wanted.name)
        importing.read_file(file, importing.choices_of(wanted), self.loaded.test_set)
        return wanted, file

    def save(self, campaign: Campaign, who: object, publish: bool) -> None:
        """Save the task itself. With `publish`, a new version needs no review."""
        self.task.campaign = campaign
        saving.save_task(self.task, self.fields, who, publish_when_scored=publish)
        newest = self.task.versions.latest("number")
        for spec, revisions in self.revisions.items():
            pins.pin(newest, spec, revisions)

    def save_contents(self, who: object, team_called: Callable[[str], Team]) -> None:
        """Save the submissions and judgments, once the campaign's phases are saved."""
        task = self.task
        access = as_organizer(self.task)
        phases = {phase.slug: phase for phase in access.in_campaign.phases}
        by_name: dict[str, int] = {}
        for entry in self.entries:
            team = team_called(entry.team)
            wanted = Submission(task=task, team=team, name=entry.name, primary=not entry.table)
            campaign_format.assign(wanted, entry.table, _LINKS)
            if (slug := campaign_format.text(entry.table, "phase")) and slug not in phases:
                raise InputError(f"{entry.name}: there is no phase {quoted(slug)}.")
            wanted.phase = phases.get(slug)
            saved = self._find(wanted, entry) or accepting.add_for_team(
                wanted, entry.result, entry.digest, access
            )
            by_name[entry.name] = by_name[campaign_format.text(entry.table, "label")] = saved.pk
        for name, posted in self.posted:
            with about(name):
                posted_files.save_posted(task, self.loaded, posted, by_name, who)
        for wanted_file, file in self.judgments:
            with about(file.name):
                self._save_judgments(wanted_file, file, by_name, who)

    def _find(self, wanted: Submission, entry: _Entry) -> Submission | None:
        """The submission that an earlier import made, brought up to date."""
        same_name = self.task.submissions.filter(team=wanted.team, name=wanted.name)
        same_text = Q(text_digest=entry.result.text_digest)
        if "in_gold_order" not in entry.table:
            # The same file is still read as it was when it was first imported.
            same_text |= Q(digest=entry.digest, in_gold_order=True)
        if "received" in entry.table:
            same_name = same_name.filter(received=wanted.received)
        else:
            # A file that has changed takes the place of its earlier contents.
            outdated = same_name.filter(by_organizer=True).exclude(same_text)
            if outdated.filter(withdrawn=False).update(withdrawn=True, primary=False):
                same_name.filter(same_text).update(withdrawn=False)
        earlier = same_name.filter(same_text).first()
        if earlier is None:
            return None
        given = entry.table.keys() - {"file", "label", "member", "system"}
        changed = [name for name in given if getattr(earlier, name) != getattr(wanted, name)]
        if changed:
            for name in changed:
                setattr(earlier, name, getattr(wanted, name))
            earlier.save(update_fields=changed)
            editing.follow_organizer_edit(earlier, changed)
        return earlier

    def _save_judgments(
        self, wanted: JudgmentFile, file: File, by_name: dict[str, int], who: object
    ) -> None:
        known = dict(self.task.submissions.values_list("name", "pk")) | by_name
        if unknown := [name for name in wanted.names.values() if name and name not in known]:
            raise InputError(f"names: there is no submission {quoted(unknown[0])}.")
        wanted.names = {
            judged: known[name] if name else None for judged, name in wanted.names.items()
        }
        staged = importing.stage(self.task, file, wanted.holds, wanted.name)
        is_waiting = staged.job and staged.job.status in Job.UNFINISHED
        choices = importing.choices_of(wanted)
        if (staged.applied or is_waiting) and importing.choices_of(staged) == choices:
            return
        for name, value in choices.items():
            setattr(staged, name, value)
        # A corrected file takes the place of the one of the same name.
        same_name = self.task.judgment_files.filter(file_name=staged.file_name, name=staged.name)
        current = [storage.digest_of(listed.data) for _, listed in self.judgments]
        for outdated in same_name.exclude(digest__in=current):
            importing.remove(outdated, who)
        importing.apply(staged, who, priority=Job.Priority.LATER)


def _columns(table: Table) -> dict[str, list[str]]:
    """By role, one heading or number, or a list of them."""
    columns = table.get("columns", {})
    if not isinstance(columns, dict):
        raise InputError('columns must be a table, as in { reference = "English" }.')
    return {role: campaign_format.texts(columns, role) for role in columns}


def _without_bytes(result: Checked) -> Checked:
    """The result without its file's bytes.

    They are in storage by now, and a campaign may have thousands of files.
    """
    return replace(result, file=File(result.file.name, b""))


def _files_in_options(task: Task) -> list[str]:
    """The files that its options name. A neural metric's model is the site's, and none of them."""
    files = [path for _, path in _NAMED_FILE.findall(task.tokenize)]
    for spec in task.metrics:
        named = _NAMED_FILE.findall(spec)
        files += [path for option, path in named if option != "model" or not is_learned(spec)]
    return files


def _revisions(table: Table, task: Task) -> dict[str, pins.Revisions]:
    """The revisions of its metrics' models, as a findings package names them."""
    named = table.get("model_revisions", {})

    def is_sound(spec: str, revisions: object) -> bool:
        return (
            spec in task.metrics
            and isinstance(revisions, dict)
            and len(revisions) > 0
            and revisions.keys() == pins.pinned_options(spec)
            and all(type(each) is str and _REVISION.fullmatch(each) for each in revisions.values())
        )

    if not isinstance(named, dict) or not all(starmap(is_sound, named.items())):
        raise InputError(
            "model_revisions must give some of the task's metrics the revisions in their"
            ' signatures, as in { comet = { model = "2760a2…" } }.'
        )
    return named
