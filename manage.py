#!/usr/bin/env python
from leaderboard.management import main

if __name__ == "__main__":
    main()
