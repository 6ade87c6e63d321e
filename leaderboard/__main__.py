"""`python -m leaderboard`, which is the `mtboard` command."""

from leaderboard.management import main

main()
