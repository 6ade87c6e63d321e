"""Who may see or do what, and when. Pages, API, charts, exports and downloads all ask here."""

from datetime import datetime
from functools import cached_property

from django.db.models import Q

from leaderboard.models import (
    Extension,
    Phase,
    Submission,
    TaskVersion,
)
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.campaign_access import CampaignAccess

PUBLIC_PART = "public"
UNSETTLED = (
    "Since an upgrade of the site, {} is no longer read as it was. The scores stand; all else has"
    " to wait until the organizers publish a new version of the task."
)
UNSETTLED_TEST_SET = UNSETTLED.format("this task's test set")
# A score on fewer segments than this is all but a segment's score.
SMALLEST_PUBLIC_SUBSET = 5


class TaskAccess:
    """The same, for the published version of one task."""

    def __init__(self, in_campaign: CampaignAccess, version: TaskVersion) -> None:
        self.in_campaign, self.version, self.task = in_campaign, version, version.task
        self.campaign, self.now = in_campaign.campaign, in_campaign.now

    @cached_property
    def phases(self) -> list[Phase]:
        every = self.in_campaign.phases.items()
        return [phase for phase, tasks in every if phase.all_tasks or self.task.pk in tasks]

    @cached_property
    def main_phase(self) -> Phase | None:
        """The official one. Submissions that have no phase belong to it."""
        evaluations = [phase for phase in self.phases if phase.kind == Phase.Kind.EVALUATION]
        return next(reversed(evaluations or self.phases), None)

    @cached_property
    def board_phase(self) -> Phase | None:
        begun = [phase for phase in self.phases if phase.opens <= self.now]
        return begun[-1] if begun and self.main_phase not in begun else self.main_phase

    @property
    def is_unscheduled(self) -> bool:
        """A task that a campaign's phases all leave out is not yet open."""
        return self.in_campaign.has_schedule and not self.phases

    def extension(self, phase: Phase) -> Extension | None:
        mine = (
            each for each in self.in_campaign.extensions if self.in_campaign.is_own(each.team_id)
        )
        return next((each for each in mine if each.phase_id == phase.pk), None)

    def deadline(self, phase: Phase) -> datetime | None:
        """The viewer's own, with any extension."""
        extension = self.extension(phase)
        if phase.closes and extension and extension.until:
            return max(phase.closes, extension.until)
        return phase.closes

    def is_shut(self, phase: Phase | None) -> bool:
        """Closed whatever the dates: by the organizers, or, if official, by a release."""
        return self.task.closed or self.has_ended_by_release(phase)

    def has_ended_by_release(self, phase: Phase | None) -> bool:
        """Whether its board is the official one, and the references or outputs are out."""
        if not self.task.is_released:
            return False
        if phase is None or phase.kind == Phase.Kind.EVALUATION:
            return True
        return phase == self.main_phase and self._has_entries_from_before_release

    @cached_property
    def _has_entries_from_before_release(self) -> bool:
        """Without them, a task with no evaluation is for practice, on public references."""
        earlier = self.task.submissions.standing().filter(after_release=False, baseline=False)
        return earlier.filter(self._in_phase(self.main_phase)).exists()

    def is_open(self, phase: Phase | None) -> bool:
        if self.is_shut(phase):
            return False
        if phase is None:
            return not self.in_campaign.has_schedule
        return phase.opens <= self.now <= (self.deadline(phase) or self.now)

    @cached_property
    def extensions(self) -> list[Extension]:
        """The teams' own deadlines that are still to come, and later than their phase's."""
        closes = {phase.pk: phase.closes for phase in self.phases if not self.is_shut(phase)}
        return [
            each
            for each in self.in_campaign.extensions
            if each.until
            and each.until >= self.now
            and each.until > (closes.get(each.phase_id) or each.until)
        ]

    @cached_property
    def open_phase(self) -> Phase | None:
        """Where an upload goes now. Of two that overlap, the one that ends first."""
        running = [phase for phase in self.phases if self.is_open(phase)]
        return min(
            running, key=lambda phase: (not phase.closes, phase.closes or self.now), default=None
        )

    @property
    def is_open_now(self) -> bool:
        return self.is_open(self.open_phase)

    @cached_property
    def takes_submissions(self) -> bool:
        """Now or later, from anyone."""
        if not self.phases:
            return not self.is_shut(None)
        ends = [phase.closes for phase in self.phases if not self.is_shut(phase)]
        return bool(self.extensions) or any(not end or end >= self.now for end in ends)

    def why_not_submit(self) -> str:
        if not self.in_campaign.user:
            return "Sign in to submit."
        if not self.in_campaign.team:
            return "Create or join a team to submit."
        if not self.in_campaign.team.approved:
            return "Your team is waiting for an organizer's approval."
        if not self.is_open_now:
            if self.takes_submissions and not any(each.opens <= self.now for each in self.phases):
                return "This task is not open yet."
            if self.task.is_released and not self.task.closed:
                return "This task is closed to submissions: its references or outputs are out."
            return "This task is closed to submissions."
        if self.version.unsettled["test_set"]:
            return self.why_not_download() or UNSETTLED_TEST_SET
        return self.why_not_download()

    def why_not_download(self) -> str:
        if self.in_campaign.is_organizer:
            return ""
        if self.is_unscheduled or (self.phases and self.now < self.phases[0].opens):
            return "The test set is not out yet."
        return "Accept the campaign's terms first." if self.in_campaign.owes_terms else ""

    def shows(self, phase: Phase | None) -> str:
        """What those outside the organizers see of a phase."""
        if self.task.results_published or not self.in_campaign.has_schedule:
            return Phase.Shows.EVERYTHING
        return phase.shows if phase else Phase.Shows.VALIDATION

    def _in_phase(self, phase: Phase | None) -> Q:
        return Q(phase=phase) | Q(phase=None) if phase == self.main_phase else Q(phase=phase)

    def _scores_visible(self, phase: Phase | None) -> Q:
        """Among a phase's submissions and the baselines."""
        shows = Phase.Shows.EVERYTHING if self.in_campaign.is_organizer else self.shows(phase)
        rows = self._in_phase(phase) | Q(baseline=True)
        if shows == Phase.Shows.EVERYTHING:
            return rows
        if shows == Phase.Shows.OWN and self.in_campaign.team:
            return self._in_phase(phase) & Q(team=self.in_campaign.team)
        return Q(pk__in=[])

    def ranked(self, phase: Phase | None) -> SubmissionQuerySet:
        """The rows of a phase's board."""
        return self.task.submissions.standing().filter(self._scores_visible(phase))

    def scored(self) -> SubmissionQuerySet:
        """The submissions whose scores the viewer may see."""
        if self.in_campaign.is_organizer:
            return self.task.submissions.all()
        visible = self._scores_visible(self.main_phase)
        for phase in self.phases:
            visible |= self._scores_visible(phase)
        rows = self.task.submissions.filter(visible)
        return rows.standing() | rows.filter(team=self.in_campaign.team)

    def submissions(self) -> SubmissionQuerySet:
        """Those that the viewer may know of."""
        own = Q(team=self.in_campaign.team) if self.in_campaign.team else Q(pk__in=[])
        return self.task.submissions.filter(own | Q(pk__in=self.scored().values("pk")))

    @property
    def sees_exact_scores(self) -> bool:
        """Further decimals would let a team probe the reference with its uploads."""
        return self.in_campaign.is_organizer or not self.takes_submissions

    @property
    def sees_final_scores(self) -> bool:
        has_public_part = bool(self.version.spec["public_part"])
        return self.in_campaign.is_organizer or self.task.results_published or not has_public_part

    def sees_subset(self, key: str, is_revealing: bool) -> bool:
        """A revealing subset gives away a few segments' score, alone or with the other subsets."""
        if not self.sees_final_scores:
            return key == PUBLIC_PART
        return not is_revealing or self.sees_references

    @property
    def sees_references(self) -> bool:
        return self._has(self.task.references_released)

    @property
    def sees_details(self) -> bool:
        """Segment scores, n-gram counts, confusions and curves, each a probe of the reference."""
        return self.sees_references and self.sees_final_scores

    def sees_output(self, team_id: int) -> bool:
        return self.in_campaign.is_own(team_id) or self._has(self.task.outputs_released)

    def sees_upload(self, submission: Submission) -> bool:
        """A file that an organizer added may hold other systems, or the references."""
        is_theirs = self.in_campaign.is_own(submission.team_id) and not submission.by_organizer
        return self.in_campaign.is_organizer or is_theirs

    def _has(self, released: bool) -> bool:
        return self.in_campaign.is_organizer or (released and not self.why_not_download())

    @property
    def sees_human(self) -> bool:
        return self.in_campaign.is_organizer or self.task.human_published

    def may_choose(self, submission: Submission) -> bool:
        """To pick a primary or withdraw after the deadline would be to pick with hindsight."""
        phase = submission.phase or self.main_phase
        return (
            self.in_campaign.is_own(submission.team_id)
            and self.is_open(phase)
            and self.task.submissions.standing().filter(pk=submission.pk).exists()
        )

    def peers(self, submission: Submission) -> SubmissionQuerySet:
        """The team's submissions among which one is primary."""
        same_phase = self._in_phase(submission.phase or self.main_phase)
        return self.task.submissions.filter(same_phase, team=submission.team_id)
