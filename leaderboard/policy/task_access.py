"""What one viewer may see and do in a task, and when."""

from datetime import UTC, datetime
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
    """One viewer's standing in the published version of one task."""

    def __init__(self, in_campaign: CampaignAccess, version: TaskVersion) -> None:
        self.in_campaign = in_campaign
        self.version = version
        self.task = version.task
        self.campaign = in_campaign.campaign
        self.now = in_campaign.now

    @cached_property
    def phases(self) -> list[Phase]:
        """The phases that have this task, in the order of their opening."""
        return [
            phase
            for phase, task_ids in self.in_campaign.phases.items()
            if phase.all_tasks or self.task.pk in task_ids
        ]

    @cached_property
    def main_phase(self) -> Phase | None:
        """The official phase: the last evaluation, or else the last of any kind.

        Submissions that have no phase belong to it.
        """
        evaluations = [phase for phase in self.phases if phase.kind == Phase.Kind.EVALUATION]
        return next(reversed(evaluations or self.phases), None)

    @cached_property
    def board_phase(self) -> Phase | None:
        """The phase whose board opens first: the latest to begin, until the main one has."""
        begun = [phase for phase in self.phases if phase.opens <= self.now]
        if begun and self.main_phase not in begun:
            return begun[-1]
        return self.main_phase

    @property
    def is_unscheduled(self) -> bool:
        """Whether the campaign's phases all leave this task out, so that it is not yet open."""
        return self.in_campaign.has_schedule and not self.phases

    def extension(self, phase: Phase) -> Extension | None:
        """The extension that the viewer's team has in a phase."""
        for extension in self.in_campaign.extensions:
            if self.in_campaign.is_own(extension.team_id) and extension.phase_id == phase.pk:
                return extension
        return None

    def deadline(self, phase: Phase) -> datetime | None:
        """When a phase closes for the viewer, with any extension. None is never."""
        extension = self.extension(phase)
        if phase.closes and extension and extension.until:
            return max(phase.closes, extension.until)
        return phase.closes

    def is_shut(self, phase: Phase | None) -> bool:
        """Whether a phase is closed whatever its dates: by the organizers, or by a release."""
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
        """Whether the main phase has entries that a release could spoil.

        Without them, a task with no evaluation is for practice, on public references.
        """
        earlier = self.task.submissions.standing().filter(after_release=False, baseline=False)
        return earlier.filter(self._in_phase(self.main_phase)).exists()

    def is_open(self, phase: Phase | None) -> bool:
        """Whether a phase takes the viewer's uploads now. None is for a task without phases."""
        if self.is_shut(phase):
            return False
        if phase is None:
            return not self.in_campaign.has_schedule
        deadline = self.deadline(phase)
        return phase.opens <= self.now and (deadline is None or self.now <= deadline)

    @cached_property
    def extensions(self) -> list[Extension]:
        """The teams' own deadlines that are still to come, and later than their phase's."""
        closes = {
            phase.pk: phase.closes
            for phase in self.phases
            if phase.closes and not self.is_shut(phase)
        }
        return [
            extension
            for extension in self.in_campaign.extensions
            if extension.until
            and extension.until >= self.now
            and extension.phase_id in closes
            and extension.until > closes[extension.phase_id]
        ]

    @cached_property
    def open_phase(self) -> Phase | None:
        """Where an upload goes now. Of two that overlap, the one that ends first."""
        running = [phase for phase in self.phases if self.is_open(phase)]
        endless = datetime.max.replace(tzinfo=UTC)
        return min(running, key=lambda phase: phase.closes or endless, default=None)

    @property
    def is_open_now(self) -> bool:
        return self.is_open(self.open_phase)

    @cached_property
    def takes_submissions(self) -> bool:
        """Whether any team can still submit, now or later."""
        if not self.phases:
            return not self.is_shut(None)
        ends = [phase.closes for phase in self.phases if not self.is_shut(phase)]
        return bool(self.extensions) or any(not end or end >= self.now for end in ends)

    def why_not_submit(self) -> str:
        """Why the viewer cannot submit now; empty if they can. Quotas are checked elsewhere."""
        if not self.in_campaign.user:
            return "Sign in to submit."
        if not self.in_campaign.team:
            return "Create or join a team to submit."
        if not self.in_campaign.team.approved:
            return "Your team is waiting for an organizer's approval."
        if not self.is_open_now:
            has_begun = any(phase.opens <= self.now for phase in self.phases)
            if self.takes_submissions and not has_begun:
                return "This task is not open yet."
            if self.task.is_released and not self.task.closed:
                return "This task is closed to submissions: its references or outputs are out."
            return "This task is closed to submissions."
        if self.version.unsettled["test_set"]:
            return self.why_not_download() or UNSETTLED_TEST_SET
        return self.why_not_download()

    def why_not_download(self) -> str:
        """Why the viewer cannot have the task's files now; empty if they can."""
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
        """A filter for a phase's submissions. The main phase also has those that name none."""
        if phase == self.main_phase:
            return Q(phase=phase) | Q(phase=None)
        return Q(phase=phase)

    def _scores_visible(self, phase: Phase | None) -> Q:
        """A filter for those of a phase's submissions and baselines whose scores are shown."""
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
        """The submissions that the viewer may know of: their team's, and the visibly scored."""
        own = Q(team=self.in_campaign.team) if self.in_campaign.team else Q(pk__in=[])
        return self.task.submissions.filter(own | Q(pk__in=self.scored().values("pk")))

    @property
    def sees_exact_scores(self) -> bool:
        """Whether scores are unrounded. More decimals would let uploads probe the reference."""
        return self.in_campaign.is_organizer or not self.takes_submissions

    @property
    def sees_final_scores(self) -> bool:
        """Whether the viewer sees more than the scores on the public part."""
        has_public_part = bool(self.version.spec["public_part"])
        return self.in_campaign.is_organizer or self.task.results_published or not has_public_part

    def sees_subset(self, key: str, is_revealing: bool) -> bool:
        """Whether the viewer sees the board of a subset.

        A revealing subset gives away a few segments' score, alone or with the other subsets.
        """
        if not self.sees_final_scores:
            return key == PUBLIC_PART
        return not is_revealing or self.sees_references

    @property
    def sees_references(self) -> bool:
        return self._gets_files(self.task.references_released)

    @property
    def sees_details(self) -> bool:
        """Whether the viewer sees segment scores, n-gram counts, confusions and curves.

        Each of them is a probe of the reference.
        """
        return self.sees_references and self.sees_final_scores

    def sees_output(self, team_id: int) -> bool:
        """Whether the viewer may read the scored lines of that team's submissions."""
        return self.in_campaign.is_own(team_id) or self._gets_files(self.task.outputs_released)

    def sees_upload(self, submission: Submission) -> bool:
        """Whether the viewer may have the file as it was sent.

        A file that an organizer added may hold other systems, or the references.
        """
        is_theirs = self.in_campaign.is_own(submission.team_id) and not submission.by_organizer
        return self.in_campaign.is_organizer or is_theirs

    def _gets_files(self, released: bool) -> bool:
        """Whether the viewer gets files that are for organizers alone until they are released."""
        return self.in_campaign.is_organizer or (released and not self.why_not_download())

    @property
    def sees_human(self) -> bool:
        """Whether the viewer sees the human results."""
        return self.in_campaign.is_organizer or self.task.human_published

    def may_choose(self, submission: Submission) -> bool:
        """Whether the viewer may make a submission primary, or withdraw it.

        To pick a primary or withdraw after the deadline would be to pick with hindsight.
        """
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
