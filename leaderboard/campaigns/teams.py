"""Teams, invitations and terms."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from leaderboard.accounts import mail
from leaderboard.accounts.lookup import find_account
from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import RefusedError
from leaderboard.models import Acceptance, Campaign, Invitation, Member, Team
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.viewers import Viewer
from scoring.errors import InputError, quoted

_ONE_TEAM = "You are already in a team of this campaign."


def namesake(campaign: Campaign, name: str) -> Team | None:
    """The team of that name, or else one that differs in letter case or Unicode form alone."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold()

    teams = campaign.teams
    return teams.filter(name=name).first() or next(
        (team for team in teams.all() if folded(team.name) == folded(name)), None
    )


def team_called(campaign: Campaign, name: str) -> Team:
    """The team of that name, which is made if there is none."""
    return namesake(campaign, name) or campaign.teams.create(name=name)


def create_team(in_campaign: CampaignAccess, name: str, affiliation: str) -> Team:
    """Make a team, with the viewer as its first member."""
    campaign = in_campaign.campaign
    with changing(campaign.pk):
        if not in_campaign.user or campaign.members.filter(user=in_campaign.user).exists():
            raise RefusedError(_ONE_TEAM)
        if namesake(campaign, name):
            raise RefusedError("That name is taken. To join that team, ask it for an invitation.")
        approved = not campaign.approve_teams
        team = campaign.teams.create(name=name, affiliation=affiliation, approved=approved)
        Member.objects.create(team=team, campaign=campaign, user=in_campaign.user)
        record(campaign.pk, in_campaign.user, "created the team", team)
    return team


def invite(campaign: Campaign, team: Team | None, invitee: str | User, who: object) -> Invitation:
    """Invite an address, or an account without showing its address."""
    with changing(campaign.pk):
        invitation, _ = campaign.invitations.get_or_create(
            team=team, accepted_by=None, **_addressed_to(invitee)
        )
        send_invitation(invitation)
        record(campaign.pk, who, "invited", invitation, f"to the team {team}" if team else "")
    return invitation


def _addressed_to(invitee: str | User) -> dict[str, Any]:
    return {"email": invitee} if isinstance(invitee, str) else {"account": invitee}


def send_invitation(invitation: Invitation) -> None:
    what = f"the team {invitation.team} in " if invitation.team else ""
    body = (
        f"You are invited to {what}{invitation.campaign}. The link works once:\n\n{invitation.link}"
    )
    address = invitation.account.email if invitation.account else invitation.email
    mail.send_later(invitation.campaign, [address], "An invitation", body)


def revoke(in_campaign: CampaignAccess, invitation_id: int) -> None:
    """Delete an unused invitation to the viewer's team."""
    unused = in_campaign.campaign.invitations.filter(pk=invitation_id, accepted_by=None)
    if in_campaign.team and (invitation := unused.filter(team=in_campaign.team).first()):
        record(in_campaign.campaign.pk, in_campaign.user, "revoked the invitation of", invitation)
        invitation.delete()


def accept_invitation(viewer: Viewer, invitation: Invitation) -> None:
    """Use up an invitation, and join its team if it names one."""
    campaign = invitation.campaign
    with changing(campaign.pk):
        has_team = campaign.members.filter(user=viewer.user).exists()
        if not viewer.user or (invitation.team and has_team):
            raise RefusedError(_ONE_TEAM)
        if invitation.account not in (None, viewer.user):
            raise RefusedError("This invitation is for another account.")
        unused = campaign.invitations.filter(pk=invitation.pk, accepted_by=None)
        if not unused.update(accepted_by=viewer.user):
            raise RefusedError("This invitation has been used.")
        if invitation.team:
            Member.objects.create(team=invitation.team, campaign=campaign, user=viewer.user)
        record(campaign.pk, viewer.user, "joined", invitation.team or campaign)


def leave(in_campaign: CampaignAccess) -> None:
    """Take the viewer out of their team, and delete it if it is then empty.

    It is refused once the team has submitted, since a new team would bring a new quota.
    """
    team = in_campaign.team
    with changing(in_campaign.campaign.pk):
        if not team or team.submissions.exists():
            raise RefusedError(
                "Once a team has submitted, only an organizer can change its members."
            )
        team.members.filter(user=in_campaign.user).delete()
        record(in_campaign.campaign.pk, in_campaign.user, "left the team", team)
        if not team.members.exists():
            team.delete()


def find_people(team: Team, names: Sequence[str]) -> list[User | str]:
    """Each name as an account, or as an address to invite. No address is ever looked up."""
    members = team.members.select_related("user") if team.pk else ()
    known: dict[str, User] = {member.user.username: member.user for member in members}
    known |= {member.user.email: member.user for member in members}
    people: list[User | str] = []
    for name in names:
        if name in known or "@" not in name:
            people.append(known.get(name) or find_account(name))
            continue
        try:
            forms.EmailField(max_length=254).clean(name)
        except ValidationError:
            raise InputError(f"{quoted(name)} is neither a username nor an address.") from None
        people.append(name)
    return people


def propose_members(team: Team, people: Sequence[User | str], who: object) -> list[Invitation]:
    """Remove the members who are not named, and invite the others: people join by their own act."""
    accounts = [person for person in people if isinstance(person, User)]
    team.members.exclude(user__in=accounts).delete()
    members = {member.user for member in team.members.select_related("user")}
    waiting = team.invitations.filter(accepted_by=None)
    return [
        invite(team.campaign, team, person, who)
        for person in people
        if person not in members and not waiting.filter(**_addressed_to(person)).exists()
    ]


def set_members(team: Team, users: Sequence[User]) -> None:
    """Put accounts in a team unasked. For the site's operator, who can read the database anyway."""
    team.members.exclude(user__in=users).delete()
    for user in users:
        Member.objects.update_or_create(campaign=team.campaign, user=user, defaults={"team": team})


def approve(team: Team, who: object) -> None:
    """Let a team submit, and tell it so by mail."""
    with changing(team.campaign_id):
        if Team.objects.filter(pk=team.pk, approved=False).update(approved=True):
            record(team.campaign_id, who, "approved the team", team)
            mail.tell_team(team, "Your team is approved", f"{team} can now submit.")


def accept_terms(in_campaign: CampaignAccess, terms_digest: str) -> None:
    """Record that the viewer accepted the terms, if they still are as the page showed them."""
    if not in_campaign.user or terms_digest != in_campaign.terms_digest:
        raise RefusedError("The terms have just changed. Read them again.")
    Acceptance.objects.create(
        campaign=in_campaign.campaign, user=in_campaign.user, terms_digest=terms_digest
    )
    record(in_campaign.campaign.pk, in_campaign.user, "accepted the terms of", in_campaign.campaign)
