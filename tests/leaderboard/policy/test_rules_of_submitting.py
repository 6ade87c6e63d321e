"""When a task is open, and to whom. The expected values are "Rules" in docs/organizers.md."""

import pytest

from tests.leaderboard.policy.rules import (
    CLOSES,
    DAY,
    DURING,
    EXTENDED,
    OPENS,
    OWN_TEAM,
    TICK,
    update,
)

TEAMS = OWN_TEAM | {"rival"}
RELEASES = ["references_released", "outputs_released", "was_released"]


def may_submit(access):
    return not access.why_not_submit()


@pytest.mark.parametrize(
    ("phases_only", "closed", "is_open"),
    [(False, False, True), (False, True, False), (True, False, False)],
)
def test_without_phases_a_task_is_open_until_closed(cup, phases_only, closed, is_open):
    update(cup.campaign, phases_only=phases_only)
    update(cup.task, closed=closed)
    access = cup.access("owner")
    assert access.in_campaign.has_schedule == access.is_unscheduled == phases_only
    assert access.is_shut(None) == closed
    assert access.is_open_now == is_open
    assert cup.who(may_submit) == (TEAMS if is_open else set())


@pytest.mark.parametrize(
    ("all_tasks", "is_ticked", "is_open"),
    [(True, False, True), (False, True, True), (False, False, False)],
)
def test_a_task_in_no_phase_is_not_open(cup, all_tasks, is_ticked, is_open):
    phase = cup.add_phase(all_tasks=all_tasks)
    phase.tasks.add(cup.task if is_ticked else cup.campaign.tasks.create(slug="other"))
    access = cup.access("owner")
    assert access.phases == ([phase] if is_open else [])
    assert access.is_unscheduled != is_open
    assert may_submit(access) == is_open


@pytest.mark.parametrize(
    ("until", "at", "expected", "takes_submissions"),
    [
        (None, OPENS - TICK, set(), True),
        (None, OPENS, TEAMS, True),
        (None, CLOSES, TEAMS, True),
        (None, CLOSES + TICK, set(), False),
        (EXTENDED, OPENS - TICK, set(), True),
        (EXTENDED, CLOSES + TICK, OWN_TEAM, True),
        (EXTENDED, EXTENDED, OWN_TEAM, True),
        (EXTENDED, EXTENDED + TICK, set(), False),
        # An extension never shortens a phase.
        (DURING, CLOSES, TEAMS, True),
    ],
)
def test_deadlines(cup, until, at, expected, takes_submissions):
    cup.extend(cup.add_phase(), until)
    assert cup.who(may_submit, at) == expected
    assert cup.access("visitor", at).takes_submissions == takes_submissions


def test_an_extension_is_for_one_team_and_one_phase(cup):
    test = cup.add_phase()
    other = cup.add_phase("other")
    extension = cup.extend(test)
    assert cup.who(lambda access: access.extension(test) == extension) == OWN_TEAM
    assert cup.access("owner").deadline(test) == EXTENDED
    assert cup.access("owner").deadline(other) == CLOSES
    assert cup.access("rival").deadline(test) == CLOSES


@pytest.mark.parametrize(
    ("closes", "until", "is_running"),
    [(CLOSES, CLOSES + TICK, True), (CLOSES, CLOSES, False), (None, EXTENDED, False)],
)
def test_a_running_extension_outlasts_its_phase(cup, closes, until, is_running):
    cup.extend(cup.add_phase(closes=closes), until)
    assert bool(cup.access("organizer").extensions) == is_running


def test_a_phase_without_a_deadline_stays_open_until_the_task_is_closed(cup):
    cup.extend(cup.add_phase(closes=None))
    later = EXTENDED + 1000 * DAY
    assert cup.who(may_submit, later) == TEAMS
    update(cup.task, closed=True)
    assert cup.who(may_submit, later) == set()
    assert not cup.access("owner", later).takes_submissions


@pytest.mark.parametrize(
    ("at", "open_phase", "board_phase"),
    [
        (OPENS - 9 * DAY - TICK, None, "test"),
        (OPENS - TICK, "practice", "practice"),
        (OPENS, "test", "test"),
        (CLOSES, "test", "test"),
        (CLOSES + TICK, "after", "test"),
        (EXTENDED + TICK, "practice", "test"),
    ],
)
def test_which_of_several_phases_counts(cup, at, open_phase, board_phase):
    phases = {
        None: None,
        "practice": cup.add_phase("practice", OPENS - 9 * DAY, None, kind="development"),
        "test": cup.add_phase(),
        "after": cup.add_phase("after", CLOSES, EXTENDED, kind="post-evaluation"),
    }
    access = cup.access("owner", at)
    assert access.main_phase == phases["test"]
    assert access.open_phase == phases[open_phase]
    assert access.board_phase == phases[board_phase]


@pytest.mark.parametrize("release", RELEASES)
def test_a_release_ends_the_evaluation_and_its_extensions(cup, release):
    cup.extend(cup.add_phase())
    update(cup.task, **{release: True})
    assert cup.who(may_submit) == set()
    assert "references or outputs are out" in cup.access("owner").why_not_submit()
    assert not cup.access("owner").takes_submissions


@pytest.mark.parametrize("release", RELEASES)
def test_a_release_closes_a_task_without_phases(cup, release):
    update(cup.task, **{release: True})
    assert cup.who(may_submit) == set()


@pytest.mark.parametrize("kind", ["development", "post-evaluation"])
def test_other_phases_go_on_after_a_release(cup, kind):
    test = cup.add_phase()
    other = cup.add_phase("other", kind=kind)
    cup.add_submission(phase=test)
    update(cup.task, references_released=True)
    access = cup.access("owner")
    assert access.has_ended_by_release(test)
    assert access.open_phase == other


@pytest.mark.parametrize(
    ("entry", "has_ended"),
    [
        ({}, True),
        ({"after_release": True}, False),
        ({"baseline": True}, False),
        ({"withdrawn": True}, False),
    ],
)
def test_without_an_evaluation_a_release_ends_a_last_phase_with_entries(cup, entry, has_ended):
    first = cup.add_phase("first", OPENS - DAY, kind="development")
    last = cup.add_phase("last", kind="development")
    cup.add_submission(phase=first)
    cup.add_submission(phase=last, **entry)
    update(cup.task, references_released=True)
    assert cup.access("owner").is_open(last) != has_ended
    assert cup.access("owner").is_open(first)


@pytest.mark.parametrize(
    ("who", "at", "reason"),
    [
        ("visitor", DURING, "Sign in"),
        ("outsider", DURING, "join a team"),
        ("organizer", DURING, "join a team"),
        ("rival", DURING, "approval"),
        ("teammate", DURING, "terms"),
        ("owner", OPENS - TICK, "not open yet"),
        ("owner", CLOSES + TICK, "closed"),
        ("owner", DURING, "Since an upgrade"),
    ],
)
def test_a_refusal_says_why(cup, who, at, reason):
    cup.add_phase()
    update(cup.campaign, terms="Be fair.")
    cup.accept_terms("owner")
    update(cup.rivals, approved=False)
    update(cup.version, facts={"unsettled": {"test_set": "It is read differently."}})
    assert reason in cup.access(who, at).why_not_submit()


def test_submitting_needs_the_terms(cup):
    update(cup.campaign, terms="Be fair.")
    cup.accept_terms("owner")
    assert cup.who(may_submit) == {"owner"}


@pytest.mark.parametrize(
    ("entry", "until", "at", "expected"),
    [
        ({}, None, CLOSES, OWN_TEAM),
        ({}, None, CLOSES + TICK, set()),
        ({}, EXTENDED, EXTENDED, OWN_TEAM),
        ({}, EXTENDED, EXTENDED + TICK, set()),
        ({"withdrawn": True}, None, DURING, set()),
        ({"disqualified": "Copied."}, None, DURING, set()),
    ],
)
def test_teams_pick_and_withdraw_until_the_deadline(cup, entry, until, at, expected):
    phase = cup.add_phase()
    cup.extend(phase, until)
    cup.add_phase("after", CLOSES, None, kind="post-evaluation")
    submission = cup.add_submission(phase=phase, **entry)
    assert cup.who(lambda access: access.may_choose(submission), at) == expected


def test_a_team_has_one_primary_in_each_phase(cup):
    test = cup.add_phase()
    official = {cup.add_submission(phase=test), cup.add_submission(phase=None)}
    practice = cup.add_submission(phase=cup.add_phase("practice", kind="development"))
    cup.add_submission(team=cup.rivals, phase=test)
    access = cup.access("owner")
    for submission in official:
        assert set(access.peers(submission)) == official
    assert set(access.peers(practice)) == {practice}
