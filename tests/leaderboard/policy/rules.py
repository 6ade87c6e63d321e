"""A campaign of bare rows, and the people who look at it, for asking the policy directly."""

from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User

from leaderboard.models import Campaign, Extension, Member
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.policy.viewers import Viewer

TICK = timedelta(microseconds=1)
DAY = timedelta(days=1)
OPENS = datetime(2030, 7, 1, 12, tzinfo=UTC)
DURING = OPENS + DAY
CLOSES = OPENS + 7 * DAY
EXTENDED = CLOSES + 2 * DAY

OWN_TEAM = {"owner", "teammate"}
INSIDERS = OWN_TEAM | {"organizer"}
# An outsider has an account and no team; a rival is in another team.
EVERYONE = INSIDERS | {"visitor", "outsider", "rival"}


def update(row, **fields):
    type(row).objects.filter(pk=row.pk).update(**fields)
    row.refresh_from_db()


class Cup:
    """A public, anonymous campaign with one task, two teams and no phases. Nothing is scored."""

    def __init__(self):
        self.campaign = Campaign.objects.create(slug="cup", visibility="public")
        self.task = self.campaign.tasks.create(slug="de-en")
        self.version = self.task.versions.create(
            number=1, state="published", spec={"public_part": ""}, facts={}
        )
        self.users = {name: User.objects.create(username=name) for name in EVERYONE - {"visitor"}}
        self.users["visitor"] = None
        self.campaign.organizers.add(self.users["organizer"])
        self.team = self._team("Ours", members=OWN_TEAM)
        self.rivals = self._team("Theirs", members={"rival"})

    def _team(self, name, members):
        team = self.campaign.teams.create(name=name)
        for member in members:
            Member.objects.create(campaign=self.campaign, team=team, user=self.users[member])
        return team

    def add_phase(self, slug="test", opens=OPENS, closes=CLOSES, **fields):
        return self.campaign.phases.create(slug=slug, opens=opens, closes=closes, **fields)

    def add_submission(self, name="ours", team=None, **fields):
        """The owner's, unless it is for another team."""
        uploader = None if team else self.users["owner"]
        return self.task.submissions.create(
            name=name, team=team or self.team, uploader=uploader, **fields
        )

    def extend(self, phase, until=EXTENDED):
        return Extension.objects.create(team=self.team, phase=phase, until=until)

    def accept_terms(self, who):
        digest = self.in_campaign(who).terms_digest
        self.campaign.acceptances.create(user=self.users[who], terms_digest=digest)

    def viewer(self, who, at=DURING):
        return Viewer(self.users[who], at)

    def in_campaign(self, who, at=DURING):
        return CampaignAccess(self.viewer(who, at), self.campaign)

    def access(self, who, at=DURING):
        self.version.task = self.task
        return TaskAccess(self.in_campaign(who, at), self.version)

    def who(self, rule, at=DURING):
        """The people of whose `TaskAccess` a rule is true."""
        return {who for who in EVERYONE if rule(self.access(who, at))}
