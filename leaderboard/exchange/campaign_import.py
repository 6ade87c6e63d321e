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
from leaderboard.exchange import campaign_format as form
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
    progress: Callable[[float, str], None] = lambda percent, step: None,
) -> Campaign:
    """`user` is None on the command line. Without `publish`, changed tasks wait for review."""
    table, who = source.table, user or "the campaign file"
    slug = form.text(table, "slug", required=True)
    campaign = Campaign.objects.filter(slug=slug).first()
    if user and not (
        viewers.organized(user).filter(slug=slug).exists()
        if campaign
        else viewers.may_create_campaigns(user)
    ):
        raise RefusedError(f"You cannot create or change a campaign with the slug {quoted(slug)}.")
    # With no phases, it is an open leaderboard rather than a competition.
    visibility = Campaign.Visibility.DRAFT if user else Campaign.Visibility.PUBLIC
    campaign = campaign or Campaign(title=slug, visibility=visibility, anonymous="phases" in table)
    form.assign(campaign, table, _LISTS)
    form.validate(campaign)

    imports = []
    for number, each in enumerate(task_tables := form.tables(table, "tasks")):
        with about(name := f"task {each.get('slug', number + 1)}"):
            progress(100 * number / len(task_tables), f"Reading {name}")
            imports.append(TaskImport(campaign, each, source))

    with transaction.atomic():
        lock_and_invalidate(campaign.pk)
        is_new, before = (
            campaign.pk is None,
            campaign.pk and _described(Campaign.objects.get(pk=campaign.pk)),
        )
        # Only what the file names, since reading it took a while.
        campaign.save(update_fields=None if is_new else form.fields_named(Campaign, table))
        campaign.refresh_from_db()
        campaign.organizers.add(*filter(None, [user]))
        for name in form.texts(table, "organizers"):
            campaign.organizers.add(find_account(name, by_address=user is None))
        for each_import in imports:
            each_import.save(campaign, who, publish)
        _save_rules(campaign, table, user, who)
        # Looked up once for all tasks, since other writers wait meanwhile.
        team_called = cache(partial(teams.team_called, campaign))
        for each_import in imports:
            with about(f"task {each_import.task.slug}"):
                each_import.save_contents(who, team_called)
        remember_releases(campaign.pk)
        if before != _described(campaign):
            record(
                campaign.pk, who, "created by import" if is_new else "changed by import", campaign
            )
        lock_and_invalidate(campaign.pk)
    return campaign


def _described(campaign: Campaign) -> list[object]:
    """All that an import may change, to tell whether it did."""
    related = (campaign.tasks, campaign.pages, campaign.phases, campaign.questions, campaign.teams)
    return [
        form.table_of(campaign),
        *([row | {"revision": ""} for row in rows.values()] for rows in related),
        list(Extension.objects.filter(team__campaign=campaign).order_by("pk").values()),
        campaign.tasks.aggregate(models.Count("submissions")),
    ]


def _upsert(rows: Any, table: Table, others: tuple[str, ...] = ()) -> Any:
    """The campaign's row that has the table's slug, made or updated."""
    slug = form.text(table, "slug", required=True)
    row = rows.filter(slug__iexact=slug).first() or rows.model(campaign=rows.instance)
    return _update(row, slug, table, others)


def _update(row: Any, name: str, table: Table, others: tuple[str, ...]) -> Any:
    with about(f"{row._meta.verbose_name} {name}"):
        form.assign(row, table, others)
        form.validate(row)
        row.save()
    return row


def _save_rules(campaign: Campaign, table: Table, user: User | None, who: object) -> None:
    for each in form.tables(table, "pages"):
        _upsert(campaign.pages, each)
    for each in form.tables(table, "questions"):
        choices = {"choices": "\n".join(form.texts(each, "choices"))} if "choices" in each else {}
        _upsert(campaign.questions, each | choices)
    with rescheduling(campaign):
        for each in form.tables(table, "phases"):
            _save_phase(campaign, each)
    listed = [form.text(each, "name", required=True) for each in form.tables(table, "teams")]
    for name, each in zip(listed, form.tables(table, "teams"), strict=True):
        team = teams.namesake(campaign, name)
        # A package may list two teams that differ in case alone.
        if team is None or (team.name != name and team.name in listed):
            team = Team(campaign=campaign)
        _save_team(_update(team, name, each, ("members", "extensions")), each, user)
    for address in form.texts(table, "invited"):
        with about(f"invited: {quoted(address)}"), form.validation_explained():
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
    """Naming tasks makes it theirs alone. With neither key, it keeps the tasks that it has."""
    slugs, implied = form.texts(table, "tasks"), {"title": table.get("slug", "")}
    if slugs and table.get("all_tasks"):
        raise InputError(f"phase {table.get('slug')}: Give either all_tasks = true or its tasks.")
    if "tasks" in table:
        implied["all_tasks"] = not slugs
    phase = _upsert(campaign.phases, implied | table, ("tasks",))
    if "tasks" in table or phase.all_tasks:
        phase.tasks.set([_find(campaign.tasks, "task", slug) for slug in slugs])


def _save_team(team: Team, table: Table, user: User | None) -> None:
    names = form.texts(table, "members")
    if "members" in table and user:
        teams.propose_members(team, teams.find_people(team, names), user)
    elif "members" in table:
        teams.set_members(team, [find_account(name, by_address=True) for name in names])
    for each in form.tables(table, "extensions"):
        phase = _find(team.campaign.phases, "phase", form.text(each, "phase", required=True))
        extension = team.extensions.filter(phase=phase).first() or Extension(team=team, phase=phase)
        form.assign(extension, each, ("phase",))
        form.validate(extension)
        extension.save()
