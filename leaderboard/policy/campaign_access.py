"""What one viewer may see and do in a campaign."""

from datetime import datetime
from functools import cached_property

from leaderboard.models import Campaign, Extension, Phase, Team
from leaderboard.policy.viewers import Role, Viewer, organized
from leaderboard.storage import digest_of


class CampaignAccess:
    """One viewer's standing in a campaign that they may see."""

    def __init__(self, viewer: Viewer, campaign: Campaign) -> None:
        self.viewer = viewer
        self.campaign = campaign
        self.user = viewer.user
        self.now = viewer.now

    @cached_property
    def is_organizer(self) -> bool:
        return (
            self.viewer.role is Role.ORGANIZER
            or organized(self.user).filter(pk=self.campaign.pk).exists()
        )

    @cached_property
    def team(self) -> Team | None:
        return self.campaign.teams.filter(members__user=self.user).first() if self.user else None

    @cached_property
    def terms_digest(self) -> str:
        """Identifies the terms' wording, so that a change of it needs a new acceptance."""
        return digest_of(" ".join(self.campaign.terms.split()).encode())

    @cached_property
    def owes_terms(self) -> bool:
        """Whether the viewer has yet to accept the current terms."""
        if not self.campaign.terms or self.is_organizer:
            return False
        accepted = self.campaign.acceptances.filter(terms_digest=self.terms_digest)
        return not (self.user and accepted.filter(user=self.user).exists())

    @cached_property
    def phases(self) -> dict[Phase, set[int]]:
        """Each phase with the ids of the tasks that it names."""
        phases: dict[Phase, set[int]] = {phase: set() for phase in self.campaign.phases.all()}
        if phases:
            by_id = {phase.pk: tasks for phase, tasks in phases.items()}
            links = Phase.tasks.through.objects.filter(phase__in=by_id)
            for phase, task in links.values_list("phase", "task"):
                by_id[phase].add(task)
        return phases

    @property
    def has_schedule(self) -> bool:
        """Whether tasks open in phases only. It stays so when the last phase is deleted."""
        return self.campaign.phases_only or bool(self.phases)

    @cached_property
    def extensions(self) -> list[Extension]:
        """Those of every team, since any of them keeps a task taking submissions."""
        return list(Extension.objects.filter(phase__in=self.phases).select_related("team"))

    def next_change(self) -> datetime | None:
        """When the clock alone may next change what someone sees."""
        moments = [moment for phase in self.phases for moment in (phase.opens, phase.closes)]
        moments += [extension.until for extension in self.extensions]
        return min((moment for moment in moments if moment and moment >= self.now), default=None)

    def is_own(self, team_id: int) -> bool:
        """Whether that is the viewer's team."""
        return self.team is not None and self.team.pk == team_id

    def is_insider(self, team_id: int) -> bool:
        """Whether the viewer sees that team's file names, warnings, answers and failures."""
        return self.is_organizer or self.is_own(team_id)

    def sees_names(self, team_id: int, baseline: bool = False) -> bool:
        """Whether the viewer sees a submission's real names, description and exact time."""
        return baseline or not self.campaign.anonymous or self.is_insider(team_id)
