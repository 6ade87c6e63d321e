from leaderboard.management import main

main()
