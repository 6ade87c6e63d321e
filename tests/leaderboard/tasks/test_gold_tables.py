"""A gold table gives nothing away through its order or its columns."""

import csv
import random
import re

import pytest
from django.core.management import call_command

from scoring import InputError
from tests.leaderboard.forms import ADMIN, change, problems, resubmit, saved
from tests.leaderboard.world import API, BOARD, systems, upload

_random = random.Random(1)
GOLD = {f"i{number}": _random.choice(["neg", "pos"]) for number in range(1, 61)}
BY_LABEL = sorted(_random.sample(list(GOLD), 60), key=GOLD.get)
WORDS = {"neg": "Quokkasad", "pos": "Quokkaglad"}


def table(*columns, ids=BY_LABEL):
    cells = {
        "id": str,
        "label": GOLD.get,
        "label_text": lambda key: WORDS[GOLD[key]],
        "rationale": lambda key: f"{WORDS[GOLD[key]]} because of {key}",
    }
    rows = ([cells.get(name, f"{name} of {{}}".format)(key) for name in columns] for key in ids)
    return list(map(",".join, [columns, *rows]))


def load(world, gold=("id", "label"), source=None, ids=BY_LABEL, **settings):
    task = {"slug": "de-en", "kind": "classification", "references": ["gold.csv"], **settings}
    files = {"gold.csv": table(*gold, ids=ids), "plain.txt": list(GOLD.values())}
    if source == gold:
        task["source"] = "gold.csv"
    elif source:
        task["source"], files["source.csv"] = "source.csv", table(*source, ids=ids)
    return world.load(tasks=[task], files=files)


def download(client, name):
    response = client.get(f"{BOARD}files/{name}")
    assert response.status_code == 200
    return list(csv.reader(response.text.splitlines()))


def accuracy(world):
    (system,) = systems(world.organizer).values()
    return system["scores"]["accuracy"]["value"]


SHAPES = {
    "gold alone": {},
    "one table": {"gold": ("id", "text", "label"), "source": ("id", "text", "label")},
    "a source with labels": {"source": ("id", "text", "label")},
    "a source that is sorted too": {"source": ("id", "text")},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_all_that_participants_get_is_in_one_order(world, shape):
    member = load(world, **SHAPES[shape], labels=["neg", "pos"]).member("a")
    for name in ["template", *["source"] * (shape != "gold alone")]:
        assert [row[0] for row in download(member, name)[1:]] == list(GOLD)

    def named(lines):
        detail = member.send(lines, f"{API}/validate", "out.csv").json()["detail"]
        return re.findall(r"\bi\d+", detail)

    first = list(GOLD)[:10]
    assert named(["id,prediction", "i59,pos", "i60,neg"]) == first
    assert named(["id,prediction", *(f"{key},unheard" for key in reversed(GOLD))]) == first

    submission = member.submit(list(GOLD.values()))
    assert accuracy(world) == 100
    world.set_task(references_released=True)
    for address in (f"{BOARD}files/reference-A", f"/submissions/{submission.key}/files/output"):
        assert member.get(address).text.split() == list(GOLD.values())


def test_segment_scores_are_numbered_by_the_public_order(world):
    lines = ["unheard", *list(GOLD.values())[1:]]
    key = load(world, metrics=["accuracy"]).member("a").submit(lines).key
    rows = world.organizer.get(f"/submissions/{key}/tables/segments.json").json()["rows"]
    assert [line for line, score in rows if not score] == [1]


def test_a_source_file_of_its_own_gives_the_order(world):
    ids = sorted(GOLD, reverse=True)
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"], "source": "s.csv"}
    files = {"g.csv": table("id", "label"), "s.csv": table("id", "text", "topic", ids=ids)}
    member = world.load(tasks=[task], files=files).member("a")
    assert member.get(f"{BOARD}files/source").text.splitlines() == files["s.csv"]
    assert [row[0] for row in download(member, "template")[1:]] == ids
    member.submit([GOLD[key] for key in ids])
    assert accuracy(world) == 100


def test_a_table_of_translations_is_joined_in_its_templates_order(world):
    references = {key: f"the sentence of {key}" for key in BY_LABEL}
    gold = ["id,reference", *map(",".join, references.items())]
    task = {"slug": "de-en", "references": ["g.csv"], "metrics": ["wer"]}
    member = world.load(tasks=[task], files={"g.csv": gold}).member("a")
    member.submit([references[row[0]] for row in download(member, "template")[1:]], name="ours")
    assert systems(member)["ours"]["scores"]["wer"]["value"] == 0


def test_an_organizer_is_told_in_which_order_their_lines_were_taken(db, tmp_path, capsys, client):
    (tmp_path / "gold.csv").write_text("\n".join(table("id", "label")))
    (tmp_path / "public.txt").write_text("\n".join(GOLD.values()))
    (tmp_path / "sorted.txt").write_text("\n".join(map(GOLD.get, BY_LABEL)))
    (tmp_path / "c.toml").write_text(
        'slug = "cup"\n[[tasks]]\nslug = "de-en"\nkind = "classification"\n'
        'references = "gold.csv"\nsystems = "public.txt"\n'
        '[[tasks.submissions]]\nfile = "sorted.txt"\nin_gold_order = true\n'
    )
    call_command("import_campaign", tmp_path / "c.toml", wait=True)
    assert re.findall(r"warning: (\w+): It has no ids", capsys.readouterr().err) == ["public"]
    assert [each["scores"]["accuracy"]["value"] for each in systems(client).values()] == [100, 100]


def test_organizers_are_told_if_the_ids_themselves_follow_the_labels(world):
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"]}
    gold = ["id,label", *(f"{at},{GOLD[key]}" for at, key in enumerate(BY_LABEL, 1))]
    dashboard = f"{ADMIN}/campaign/{world.load(tasks=[task], files={'g.csv': gold}).campaign.pk}"
    assert "equal labels stand together" in world.organizer.get(f"{dashboard}/dashboard/").text
    load(world)
    assert "equal labels stand together" not in world.organizer.get(f"{dashboard}/dashboard/").text


WIDE = ("id", "text", "topic", "label", "label_text", "rationale")


@pytest.mark.parametrize(
    ("gold", "source"),
    [(WIDE, WIDE), (("id", "label"), WIDE), (("id", "label"), ("id", "text", "label_text"))],
)
def test_of_a_table_with_gold_only_the_text_goes_out_unpicked(world, client, gold, source):
    load(world, gold, source)
    assert download(client, "source") == [["id", "text"], *([k, f"text of {k}"] for k in GOLD)]


def test_a_table_without_ids_hands_out_no_more(world, client):
    columns = ("text", "label", "rationale")
    load(world, columns, columns)
    assert "Quokka" not in str(download(client, "source"))


def test_the_organizer_picks_the_columns(world, client):
    columns = ("id", "premise", "claim", "label", "label_text")
    load(world, columns, columns)
    assert client.get(f"{BOARD}files/source").status_code == 404
    assert "Download the source" not in client.get(f"{BOARD}submit/").text
    dashboard = world.organizer.get(f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/")
    assert "do not get its columns premise, claim." in dashboard.text
    for picked, message in {"label_text": "gives the gold away", "claims": "'claim'"}.items():
        refusal = resubmit(world.organizer, change(world.task), source_columns=picked)
        assert message in problems(refusal)
    saved(world.organizer, change(world.task), source_columns=["claim", "premise"])
    assert download(client, "source")[:2] == [
        ["id", "claim", "premise"],
        ["i1", "claim of i1", "premise of i1"],
    ]
    assert "Download the source" in client.get(f"{BOARD}submit/").text
    with pytest.raises(InputError, match="gives the gold away"):
        load(world, columns, columns, source_columns=["label"])


def test_a_column_that_is_nearly_the_gold_stays_behind(world, client):
    corrected = [*table("id", "label")[:-1], f"{BY_LABEL[-1]},neg"]
    files = {"s.csv": table("id", "text", "label_text", ids=list(GOLD)), "g.csv": corrected}
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"], "source": "s.csv"}
    world.load(tasks=[task], files=files)
    assert download(client, "source")[0] == ["id", "text"]


def test_so_do_the_gold_numbers_in_another_spelling_and_their_order(world, client):
    ratings = {key: at / 10 for at, key in enumerate(BY_LABEL)}
    files = {
        "s.csv": [
            "id,text,rating",
            *(f"{key},words,{value:.2f}" for key, value in ratings.items()),
        ],
        "t.csv": ["id,text", *(f"{key},words" for key in ratings)],
        "g.csv": ["id,score", *(f"{key},{value}" for key, value in ratings.items())],
    }
    for source in ("s.csv", "t.csv"):
        task = {"slug": "de-en", "kind": "regression", "references": ["g.csv"], "source": source}
        world.load(tasks=[task], files=files)
        assert download(client, "source") == [["id", "text"], *([key, "words"] for key in GOLD)]


def test_an_input_that_is_named_like_a_gold_column_can_be_picked(world, client):
    load(world, source=("id", "text", "target"), source_columns=["target", "text"])
    assert download(client, "source")[0] == ["id", "target", "text"]


def test_the_picks_belong_to_a_version(world, client):
    picks = {"source_columns": ["premise"], "systems": ["plain.txt"]}
    load(world, source=("id", "premise", "label"), **picks)
    renamed = upload(table("id", "first", "label"), "s.csv")
    review = saved(world.organizer, change(world.task), source=renamed, source_columns="first").url
    assert "Source columns" in world.organizer.get(review).text
    assert download(client, "source")[0] == ["id", "premise"]
    world.organizer.post(review, {"discard": 2})
    assert world.task.source_columns == ["premise"]


def test_importing_again_reads_a_stored_output_as_it_was_read(world):
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"]}
    files = {"g.csv": table("id", "label"), "ours.txt": [GOLD[key] for key in BY_LABEL]}
    stored = {"submissions": [{"file": "ours.txt", "in_gold_order": True}]}
    world.load(tasks=[task | stored], files=files)
    world.load(tasks=[task | {"systems": ["ours.txt"]}], files=files)
    assert (accuracy(world), world.task.submissions.count()) == (100, 1)


@pytest.mark.parametrize(("labels", "values"), [(150, 150), (6, 48)])
def test_a_column_that_fixes_the_gold_goes_out_only_if_picked(world, client, labels, values):
    fine = random.Random(2).choices(range(values), k=200)
    files = {
        "s.csv": ["id,text,code", *(f"{at},t{at},c{value}" for at, value in enumerate(fine))],
        "g.csv": ["id,label", *(f"{at},l{value % labels}" for at, value in enumerate(fine))],
    }
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"], "source": "s.csv"}
    world.load(tasks=[task], files=files)
    assert download(client, "source")[0] == ["id", "text"]
    world.load(tasks=[task | {"source_columns": ["text", "code"]}], files=files)
    assert download(client, "source")[0] == ["id", "text", "code"]


def test_a_kept_order_lasts_only_as_long_as_the_rows_do(world, client):
    columns = ("id", "text", "label")
    load(world, columns, columns, keeps_file_order=True)
    load(world, (*columns, "topic"), (*columns, "topic"))
    assert [row[0] for row in download(client, "source")[1:]] == BY_LABEL
    load(world, columns, columns, ids=BY_LABEL[::-1])
    assert [row[0] for row in download(client, "source")[1:]] == list(GOLD)


@pytest.mark.parametrize("spelling", ["{label}/{at}.txt", "train/{label}/x{at}y.jpg", "{at}_{no}"])
def test_organizers_are_told_if_the_ids_spell_the_labels(world, spelling):
    rows = [
        f"{spelling.format(label=label, at=at, no=int(label == 'pos'))},{label}"
        for at, label in enumerate(GOLD.values(), 10)
    ]
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"]}
    world.load(tasks=[task], files={"g.csv": ["file,label", *rows]})
    pages = [f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/", change(world.task)]
    assert all("The ids give the labels away" in world.organizer.get(x).text for x in pages)
    load(world)
    assert not any("The ids give" in world.organizer.get(x).text for x in pages)


def test_organizers_are_told_that_a_gold_tables_text_stays_hidden_until_picked(world, client):
    dashboard = f"{ADMIN}/campaign/{load(world, ('text', 'label')).campaign.pk}/dashboard/"
    assert client.get(f"{BOARD}files/source").status_code == 404
    assert "in the order of the test set" in client.get(f"{BOARD}submit/").text
    assert "get no source, though" in world.organizer.get(dashboard).text
    saved(world.organizer, change(world.task), source_columns="text")
    assert "in the order of the source" in client.get(f"{BOARD}submit/").text
    assert "get no source, though" not in world.organizer.get(dashboard).text


def test_organizers_are_told_if_a_source_column_of_file_names_spells_the_labels(world):
    source = ["id,text,image", *(f"{key},a text,{label}/{key}.png" for key, label in GOLD.items())]
    task = {"slug": "de-en", "kind": "classification", "references": ["g.csv"], "source": "s.csv"}
    world.load(tasks=[task], files={"g.csv": table("id", "label"), "s.csv": source})
    assert "column image gives the labels away" in world.organizer.get(change(world.task)).text
