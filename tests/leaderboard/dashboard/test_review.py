"""The review of a new version shows all that it would change."""

import pytest
from lxml import html

from tests import needs
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.world import (
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    in_days,
    phase,
    systems,
    upload,
    work,
)


def reviewed(world, **changes):
    """Each table of the review page by its title, and each row by its first cell."""
    address = saved(world.organizer, change(world.task), **changes).url
    work()
    page = html.fromstring(world.organizer.get(address).text)
    return {
        region.get("aria-label"): {
            row[0].text_content(): [cell.text_content() for cell in row[1:]]
            for row in region.xpath(".//tbody/tr")
        }
        for region in page.xpath("//*[@role='region']")
    }


def test_a_second_reference_that_is_dropped_is_named(world):
    world.load({"references": ["ref.txt", "fair.txt"], "systems": ["good.txt"]})
    changes = reviewed(world, references=upload(REFERENCE, "ref.txt"), lowercase="on")
    changes = changes["What changes"]
    assert changes["References scored against"] == ["A, B", "A"]
    assert ["fair.txt" in files for files in changes["Files: references"]] == [True, False]
    assert changes["Lowercase"] == ["no", "yes"]
    assert "Metrics" not in changes


def test_every_metric_is_shown_when_people_rank_the_task(world):
    files = {"Kestrel.txt": GOOD, "Word-by-word.txt": POOR}
    task = {"systems": list(files), "judgments": [{"file": "j.csv"}], "ranked_by": "human"}
    world.load(task, files | {"j.csv": (needs.DEMO / "de-en/judgments.csv").read_bytes()})
    tables = reviewed(world, references=upload(POOR), metrics="bleu, ter")
    assert tables["BLEU"]["Word-by-word"][-3:] == ["1", "100.00", "+1"]
    assert tables["TER"]["Word-by-word"][1:] == ["–", "–", "1", "0.00", "–"]
    assert tables["chrF"]["Kestrel"][-3:] == ["–"] * 3


@pytest.mark.parametrize("public_part", ["", "50%"])
def test_every_phases_board_is_shown(world, public_part):
    phases = [phase(slug="dev", kind="development"), phase(opens=in_days(-0.5), closes=in_days(3))]
    member = world.load(
        {"systems": ["good.txt"], "public_part": public_part}, phases=phases
    ).member("a")
    member.submit(FAIR, name="in development")
    tables = reviewed(world, references=upload(FAIR))
    assert list(tables["test, BLEU"]) == ["good"]
    for title in ["dev, BLEU", *["dev, public part, BLEU"] * bool(public_part)]:
        assert tables[title]["in development"][-2] == "100.00"


def test_a_task_can_be_scored_again_unchanged(world, client):
    world.load({"systems": ["good.txt"]})
    before = systems(client)
    action = {"action": "score_again", "_selected_action": world.task.pk}
    # The second takes the place of the first, as it would of one that an earlier release scored.
    for _ in range(2):
        world.organizer.post(f"{ADMIN}/task/", action)
        work()
    review = f"{ADMIN}/task/{world.task.pk}/review/"
    assert "BLEU: no change" in world.organizer.get(review).text
    world.organizer.post(review, {"publish": 3})
    assert (world.task.versions.get(state="published").number, systems(client)) == (3, before)
