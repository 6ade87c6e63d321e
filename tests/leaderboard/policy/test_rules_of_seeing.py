"""Who sees what of a task. The expected values are "What others see" in docs/organizers.md."""

import pytest

from leaderboard.policy.task_access import PUBLIC_PART
from tests.leaderboard.policy.rules import (
    CLOSES,
    EVERYONE,
    EXTENDED,
    INSIDERS,
    OPENS,
    OWN_TEAM,
    TICK,
    update,
)

ORGANIZER = {"organizer"}


def may_download(access):
    return not access.why_not_download()


@pytest.mark.parametrize(
    ("shows", "published", "of_entry", "of_baseline"),
    [
        ("everything", False, EVERYONE, EVERYONE),
        ("own", False, INSIDERS, ORGANIZER),
        ("validation", False, ORGANIZER, ORGANIZER),
        ("own", True, EVERYONE, EVERYONE),
        ("validation", True, EVERYONE, EVERYONE),
    ],
)
def test_scores_are_as_the_phase_says_until_published(cup, shows, published, of_entry, of_baseline):
    phase = cup.add_phase(shows=shows)
    entry = cup.add_submission(phase=phase)
    baseline = cup.add_submission(team=cup.campaign.teams.create(name="Hosts"), baseline=True)
    update(cup.task, results_published=published)
    assert cup.access("visitor").shows(phase) == ("everything" if published else shows)
    assert cup.who(lambda access: entry in access.ranked(phase)) == of_entry
    assert cup.who(lambda access: entry in access.scored()) == of_entry
    assert cup.who(lambda access: entry in access.submissions()) == of_entry | OWN_TEAM
    assert cup.who(lambda access: baseline in access.ranked(phase)) == of_baseline


@pytest.mark.parametrize(("phases_only", "expected"), [(False, EVERYONE), (True, ORGANIZER)])
def test_without_phases_the_board_is_public_unless_it_had_some(cup, phases_only, expected):
    update(cup.campaign, phases_only=phases_only)
    entry = cup.add_submission()
    assert cup.who(lambda access: entry in access.ranked(None)) == expected


def test_each_phase_has_its_own_board_with_every_baseline(cup):
    test = cup.add_phase(shows="own")
    practice = cup.add_phase("practice", kind="development", shows="everything")
    official = cup.add_submission(phase=None)
    trial = cup.add_submission(phase=practice)
    baseline = cup.add_submission(team=cup.rivals, baseline=True)
    assert set(cup.access("organizer").ranked(test)) == {official, baseline}
    assert set(cup.access("visitor").ranked(practice)) == {trial, baseline}
    assert set(cup.access("visitor").scored()) == {trial, baseline}


@pytest.mark.parametrize(
    "fields", [{"withdrawn": True}, {"disqualified": "Copied."}, {"after_release": True}]
)
def test_a_submission_that_does_not_stand_is_on_no_board(cup, fields):
    phase = cup.add_phase(shows="everything")
    entry = cup.add_submission(phase=phase, **fields)
    assert cup.who(lambda access: entry in access.ranked(phase)) == set()
    assert cup.who(lambda access: entry in access.scored()) == INSIDERS
    assert cup.who(lambda access: entry in access.submissions()) == INSIDERS


@pytest.mark.parametrize(
    ("until", "at", "expected"),
    [
        (None, CLOSES, ORGANIZER),
        (None, CLOSES + TICK, EVERYONE),
        (EXTENDED, EXTENDED, ORGANIZER),
        (EXTENDED, EXTENDED + TICK, EVERYONE),
    ],
)
def test_scores_are_rounded_while_any_team_can_submit(cup, until, at, expected):
    cup.extend(cup.add_phase(), until)
    update(cup.task, results_published=True)
    assert cup.who(lambda access: access.sees_exact_scores, at) == expected


@pytest.mark.parametrize(
    ("public_part", "published", "expected"),
    [("", False, EVERYONE), ("30%", False, ORGANIZER), ("30%", True, EVERYONE)],
)
def test_the_public_part_gives_the_scores_until_published(cup, public_part, published, expected):
    update(cup.version, spec={"public_part": public_part})
    update(cup.task, results_published=published, references_released=True)
    assert cup.who(lambda access: access.sees_final_scores) == expected
    assert cup.who(lambda access: access.sees_details) == expected
    assert cup.who(lambda access: access.sees_subset("", False)) == expected
    assert cup.who(lambda access: access.sees_subset("domain=news", False)) == expected
    assert cup.who(lambda access: access.sees_subset(PUBLIC_PART, False)) == EVERYONE


@pytest.mark.parametrize(
    ("at", "expected"), [(OPENS - TICK, ORGANIZER), (OPENS, EVERYONE), (EXTENDED, EVERYONE)]
)
def test_the_source_is_out_from_the_first_phase(cup, at, expected):
    cup.add_phase(kind="development")
    cup.add_phase("later", CLOSES, EXTENDED)
    assert cup.who(may_download, at) == expected


def test_the_source_of_a_task_in_no_phase_is_not_out(cup):
    cup.add_phase(all_tasks=False)
    assert cup.who(may_download) == ORGANIZER


@pytest.mark.parametrize(
    ("switch", "references", "outputs", "human"),
    [
        ("closed", ORGANIZER, INSIDERS, ORGANIZER),
        ("results_published", ORGANIZER, INSIDERS, ORGANIZER),
        ("was_released", ORGANIZER, INSIDERS, ORGANIZER),
        ("references_released", EVERYONE, INSIDERS, ORGANIZER),
        ("outputs_released", ORGANIZER, EVERYONE, ORGANIZER),
        ("human_published", ORGANIZER, INSIDERS, EVERYONE),
    ],
)
def test_each_switch_shows_its_own_thing_alone(cup, switch, references, outputs, human):
    update(cup.task, **{switch: True})
    assert cup.who(lambda access: access.sees_references) == references
    assert cup.who(lambda access: access.sees_details) == references
    assert cup.who(lambda access: access.sees_subset("tiny=1", is_revealing=True)) == references
    assert cup.who(lambda access: access.sees_output(cup.team.pk)) == outputs
    assert cup.who(lambda access: access.sees_human) == human


def test_released_files_still_need_the_terms(cup):
    update(cup.campaign, terms="Be fair.")
    update(cup.task, references_released=True, outputs_released=True)
    cup.accept_terms("rival")
    assert cup.who(may_download) == {"organizer", "rival"}
    assert cup.who(lambda access: access.sees_references) == {"organizer", "rival"}
    assert cup.who(lambda access: access.sees_output(cup.team.pk)) == INSIDERS | {"rival"}


@pytest.mark.parametrize(("by_organizer", "expected"), [(False, INSIDERS), (True, ORGANIZER)])
def test_a_file_as_it_was_sent_is_never_released(cup, by_organizer, expected):
    update(cup.task, outputs_released=True)
    submission = cup.add_submission(by_organizer=by_organizer)
    assert cup.who(lambda access: access.sees_upload(submission)) == expected
