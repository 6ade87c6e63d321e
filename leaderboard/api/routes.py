from leaderboard.api import results, submitting
from leaderboard.api.base import api

__all__ = ["api"]

api.add_router("", results.router)
api.add_router("", submitting.router)
