import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.results.columns.computed import forget_boards
from tests.leaderboard.policy.test_secrecy import Scene
from tests.leaderboard.world import FAIR, TASK


def test_no_pages_queries_grow_with_its_rows(world, settings):
    def counts():
        found = {}
        for name, client in people.items():
            responses = scene.responses(client, ["get"])
            while True:
                forget_boards()
                with CaptureQueriesContext(connection) as queries:
                    _, address, _ = next(responses, (None, None, None))
                if address is None:
                    break
                found[name, address] = len(queries)
                connection.queries_log.clear()
        return found

    def add_rows(start, stop):
        for at in range(start, stop):
            world.member(f"more{at}").submit(FAIR)
            scene.member.submit(FAIR)

    def add_tasks(start, stop):
        tasks = [TASK | {"slug": f"more{at}", "systems": ["good.txt"]} for at in range(start, stop)]
        world.load(tasks=tasks)

    settings.MAILERS = {"default": {"BACKEND": "leaderboard.accounts.outbox.OutboxBackend"}}
    scene = Scene(world)
    world.set_campaign(terms="")
    people = {"member": scene.member, "organizer": world.organizer}
    add_rows(0, 1)
    add_tasks(0, 1)
    before = counts()
    add_rows(1, 4)
    after = counts()
    assert [key for key in after if after[key] > before[key]] == []
    add_tasks(1, 4)
    grown = [address for (who, address), n in counts().items() if n > after[who, address]]
    # These read a board for each task, which is a column of theirs.
    assert [each for each in grown if not re.search("overall|correlations", each)] == []
