"""Create or update a campaign from its file: all of it, or nothing."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction

from leaderboard.accounts.lookup import find_account
from leaderboard.campaigns import teams
from leaderboard.campaigns.changes import record
from leaderboard.campaigns.phases import rescheduling
from leaderboard.errors import RefusedError
from leaderboard.exchange import campaign_format
from leaderboard.exchange.campaign_format import Table
from leaderboard.exchange.campaign_sources import Source
from leaderboard.exchange.task_import import TaskImport
from leaderboard.models import Campaign, Extension, Invitation, Team
from leaderboard.models.revisions import lock_and_invalidate
from leaderboard.policy import viewers
from leaderboard.tasks.switches import remember_releases
from scoring.errors import InputError, about, quoted

_LISTS = ("tasks", "pages", "phases", "questions", "teams", "organizers", "invited")


def import_campaign(
    source: Source,
    user: User | None = None,
    publish: bool = True,
    progress: Callable[[float, str], object] = lambda percent, step: None,
) -> Campaign:
    """Read and check all of a source's files, then save the campaign in one transaction.

    `user` is None on the command line. Without `publish`, changed tasks wait for review.
    """
    table = source.table
    who = user or "the campaign file"
    campaign = _unsaved_campaign(table, user)
    imports = []
    task_tables = campaign_format.tables(table, "tasks")
    for number, task_table in enumerate(task_tables):
        name = f"task {task_table.get('slug', number + 1)}"
        with about(name):
            progress(100 * number / len(task_tables), f"Reading {name}")
            imports.append(TaskImport(campaign, task_table, source))

    with transaction.atomic():
        lock_and_invalidate(campaign.pk)
        is_new = campaign.pk is None
        before = None if is_new else _described(Campaign.objects.get(pk=campaign.pk))
        # Only what the file names, since reading it took a while.
        campaign.save(
            update_fields=None if is_new else campaign_format.fields_named(Campaign, table)
        )
        campaign.refresh_from_db()
        if user:
            campaign.organizers.add(user)
        for name in campaign_format.texts(table, "organizers"):
            campaign.organizers.add(find_account(name, by_address=user is None))
        for task_import in imports:
            task_import.save(campaign, who, publish)
        _save_rules(campaign, table, user, who)
        # Looked up once for all tasks, since other writers wait meanwhile.
        team_called = cache(partial(teams.team_called, campaign))
        for task_import in imports:
            with about(f"task {task_import.task.slug}"):
                task_import.save_contents(who, team_called)
        remember_releases(campaign.pk)
        if before != _described(campaign):
            action = "created by import" if is_new else "changed by import"
            record(campaign.pk, who, action, campaign)
        lock_and_invalidate(campaign.pk)
    return campaign


def _unsaved_campaign(table: Table, user: User | None) -> Campaign:
    """The stored campaign of that slug, or a new one, with the file's top-level keys set."""
    slug = campaign_format.text(table, "slug", required=True)
    campaign = Campaign.objects.filter(slug=slug).first()
    if user and not _may_import(user, campaign):
        raise RefusedError(f"You cannot create or change a campaign with the slug {quoted(slug)}.")
    if campaign is None:
        campaign = Campaign(
            title=slug,
            visibility=Campaign.Visibility.DRAFT if user else Campaign.Visibility.PUBLIC,
            # With no phases, it is an open leaderboard rather than a competition.
            anonymous="phases" in table,
        )
    campaign_format.assign(campaign, table, _LISTS)
    campaign_format.validate(campaign)
    return campaign


def _may_import(user: User, existing: Campaign | None) -> bool:
    if existing:
        return viewers.organized(user).filter(pk=existing.pk).exists()
    return viewers.may_create_campaigns(user)


def _described(campaign: Campaign) -> list[object]:
    """All that an import may change, to tell whether it did."""
    related = (campaign.tasks, campaign.pages, campaign.phases, campaign.questions, campaign.teams)
    return [
        campaign_format.table_of(campaign),
        *([row | {"revision": ""} for row in rows.values()] for rows in related),
        list(Extension.objects.filter(team__campaign=campaign).order_by("pk").values()),
        campaign.tasks.aggregate(models.Count("submissions")),
    ]


def _upsert(rows: Any, table: Table, others: tuple[str, ...] = ()) -> Any:
    """The campaign's row that has the table's slug, made or updated."""
    slug = campaign_format.text(table, "slug", required=True)
    row = rows.filter(slug__iexact=slug).first() or rows.model(campaign=rows.instance)
    return _update(row, slug, table, others)


def _update(row: Any, name: str, table: Table, others: tuple[str, ...]) -> Any:
    with about(f"{row._meta.verbose_name} {name}"):
        campaign_format.assign(row, table, others)
        campaign_format.validate(row)
        row.save()
    return row


def _save_rules(campaign: Campaign, table: Table, user: User | None, who: object) -> None:
    """Save the pages, questions, phases, teams and invitations."""
    for page in campaign_format.tables(table, "pages"):
        _upsert(campaign.pages, page)
    for question in campaign_format.tables(table, "questions"):
        if "choices" in question:
            question = question | {"choices": "\n".join(campaign_format.texts(question, "choices"))}
        _upsert(campaign.questions, question)
    with rescheduling(campaign):
        for phase in campaign_format.tables(table, "phases"):
            _save_phase(campaign, phase)
    team_tables = campaign_format.tables(table, "teams")
    listed = [campaign_format.text(each, "name", required=True) for each in team_tables]
    for name, team_table in zip(listed, team_tables, strict=True):
        team = teams.namesake(campaign, name)
        # A package may list two teams that differ in case alone.
        if team is None or (team.name != name and team.name in listed):
            team = Team(campaign=campaign)
        _update(team, name, team_table, others=("members", "extensions"))
        _save_team(team, team_table, user)
    for address in campaign_format.texts(table, "invited"):
        with about(f"invited: {quoted(address)}"), campaign_format.validation_explained():
            Invitation(email=address).clean_fields(
                exclude=["campaign", "team", "account", "accepted_by"]
            )
        if not campaign.invitations.filter(team=None, email=address).exists():
            teams.invite(campaign, None, address, who)


def _find(rows: Any, what: str, slug: str) -> Any:
    if (row := rows.filter(slug=slug).first()) is None:
        raise InputError(f"There is no {what} {quoted(slug)}.")
    return row


def _save_phase(campaign: Campaign, table: Table) -> None:
    """Make or update a phase.

    Naming tasks makes it theirs alone. With neither key, it keeps the tasks that it has.
    """
    slugs = campaign_format.texts(table, "tasks")
    implied = {"title": table.get("slug", "")}
    if slugs and table.get("all_tasks"):
        raise InputError(f"phase {table.get('slug')}: Give either all_tasks = true or its tasks.")
    if "tasks" in table:
        implied["all_tasks"] = not slugs
    phase = _upsert(campaign.phases, implied | table, ("tasks",))
    if "tasks" in table or phase.all_tasks:
        phase.tasks.set([_find(campaign.tasks, "task", slug) for slug in slugs])


def _save_team(team: Team, table: Table, user: User | None) -> None:
    """Save a team's members and extensions. An upload invites; the command line adds."""
    names = campaign_format.texts(table, "members")
    if "members" in table and user:
        teams.propose_members(team, teams.find_people(team, names), user)
    elif "members" in table:
        teams.set_members(team, [find_account(name, by_address=True) for name in names])
    for extension_table in campaign_format.tables(table, "extensions"):
        phase = _find(
            team.campaign.phases,
            "phase",
            campaign_format.text(extension_table, "phase", required=True),
        )
        extension = team.extensions.filter(phase=phase).first() or Extension(team=team, phase=phase)
        campaign_format.assign(extension, extension_table, ("phase",))
        campaign_format.validate(extension)
        extension.save()
