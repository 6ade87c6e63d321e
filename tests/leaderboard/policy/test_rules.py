"""Who sees and organizes a campaign. The expected values are those of docs/organizers.md."""

import pytest
from django.contrib.auth.models import User

from leaderboard.models import Campaign
from leaderboard.policy import viewers
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.viewers import Role, Viewer
from tests.leaderboard.policy.rules import (
    CLOSES,
    DURING,
    EVERYONE,
    EXTENDED,
    INSIDERS,
    OPENS,
    OWN_TEAM,
    TICK,
    update,
)


def who_finds_it(cup):
    return {who for who in EVERYONE if cup.campaign in viewers.campaigns(cup.viewer(who))}


@pytest.mark.parametrize(
    ("visibility", "expected"),
    [("draft", {"organizer"}), ("invited", INSIDERS | {"rival"}), ("public", EVERYONE)],
)
def test_who_finds_a_campaign(cup, visibility, expected):
    update(cup.campaign, visibility=visibility)
    assert who_finds_it(cup) == expected


@pytest.mark.parametrize(
    ("visibility", "is_accepted", "is_to_team", "expected"),
    [
        ("invited", True, False, True),
        ("invited", False, False, False),
        ("draft", True, False, False),
        # They joined a team, and were removed from it.
        ("invited", True, True, False),
    ],
)
def test_an_invitation_admits_once_accepted(cup, visibility, is_accepted, is_to_team, expected):
    update(cup.campaign, visibility=visibility)
    outsider = cup.users["outsider"]
    cup.campaign.invitations.create(
        account=outsider,
        accepted_by=outsider if is_accepted else None,
        team=cup.team if is_to_team else None,
    )
    assert ("outsider" in who_finds_it(cup)) == expected


@pytest.mark.parametrize(
    ("flags", "organizes", "creates", "deletes_frozen"),
    [
        ({}, False, False, False),
        ({"is_staff": True}, False, True, False),
        ({"is_superuser": True}, True, True, True),
    ],
)
def test_what_an_accounts_status_allows(cup, flags, organizes, creates, deletes_frozen):
    user = User.objects.create(username="someone", **flags)
    assert (cup.campaign in viewers.organized(user)) == organizes
    assert viewers.may_create_campaigns(user) == creates
    assert viewers.is_admitted_to_admin(user) == creates
    assert viewers.may_delete_frozen_results(user) == deletes_frozen


def test_an_organizer_has_that_campaign_alone(cup):
    other = Campaign.objects.create(slug="other", visibility="public")
    organizer = cup.users["organizer"]
    assert cup.who(lambda access: access.in_campaign.is_organizer) == {"organizer"}
    assert list(viewers.organized(organizer)) == [cup.campaign]
    assert not CampaignAccess(cup.viewer("organizer"), other).is_organizer
    assert viewers.is_admitted_to_admin(organizer)
    assert not viewers.may_create_campaigns(organizer)
    assert not viewers.may_delete_frozen_results(organizer)


def test_a_deactivated_account_organizes_nothing(cup):
    organizer = cup.users["organizer"]
    update(organizer, is_active=False, is_staff=True)
    assert not viewers.organized(organizer)
    assert not viewers.is_admitted_to_admin(organizer)


@pytest.mark.parametrize(("role", "is_organizer"), [(Role.ORGANIZER, True), (Role.VISITOR, False)])
def test_an_export_finds_a_draft_and_sees_it_as_its_role(cup, role, is_organizer):
    update(cup.campaign, visibility="draft")
    viewer = Viewer(None, DURING, role)
    assert cup.campaign in viewers.campaigns(viewer)
    assert CampaignAccess(viewer, cup.campaign).is_organizer == is_organizer


def test_who_belongs_to_a_team(cup):
    assert cup.who(lambda access: access.in_campaign.team) == OWN_TEAM | {"rival"}
    assert cup.who(lambda access: access.in_campaign.is_own(cup.team.pk)) == OWN_TEAM
    assert cup.who(lambda access: access.in_campaign.is_insider(cup.team.pk)) == INSIDERS


@pytest.mark.parametrize(
    ("anonymous", "baseline", "expected"),
    [(True, False, INSIDERS), (True, True, EVERYONE), (False, False, EVERYONE)],
)
def test_who_sees_names(cup, anonymous, baseline, expected):
    update(cup.campaign, anonymous=anonymous)
    assert cup.who(lambda access: access.in_campaign.sees_names(cup.team.pk, baseline)) == expected


@pytest.mark.parametrize(
    ("terms_now", "expected"),
    [
        ("", set()),
        ("Be fair.", EVERYONE - {"organizer", "owner"}),
        ("Be\n  fair.", EVERYONE - {"organizer", "owner"}),
        ("Be quick.", EVERYONE - {"organizer"}),
    ],
)
def test_each_person_accepts_each_wording_of_the_terms(cup, terms_now, expected):
    update(cup.campaign, terms="Be fair.")
    cup.accept_terms("owner")
    update(cup.campaign, terms=terms_now)
    assert cup.who(lambda access: access.in_campaign.owes_terms) == expected


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        (OPENS - TICK, OPENS),
        (OPENS + TICK, CLOSES),
        (CLOSES, CLOSES),
        (CLOSES + TICK, EXTENDED),
        (EXTENDED + TICK, None),
    ],
)
def test_the_next_change_is_any_teams(cup, at, expected):
    cup.extend(cup.add_phase())
    assert cup.in_campaign("visitor", at).next_change() == expected
