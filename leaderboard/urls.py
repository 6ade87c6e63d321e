from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path

from leaderboard.admin.registration import register_all
from leaderboard.api import documentation
from leaderboard.api.routes import api
from leaderboard.web import (
    boards,
    campaigns,
    humans,
    operations,
    pairs,
    submissions,
    teams,
    uploads,
)

register_all()

_PAIR = "pairs/<slug:first>/<slug:second>/"
_task = [
    path("", boards.board_page, name="board"),
    path("embed/", boards.embed, name="embed"),
    path("scores.svg", boards.score_chart, name="scores-chart"),
    path("significance/", boards.matrix_page, name="matrix"),
    path("folds/", boards.folds_page, name="folds"),
    path("tables/<slug:name>.<slug:extension>", boards.table, name="task-table"),
    path("files/<str:name>", boards.file, name="task-file"),
    path(_PAIR, pairs.pair_page, name="pair"),
    path(f"{_PAIR}<slug:name>.svg", pairs.pair_chart, name="pair-chart"),
    path(f"{_PAIR}tests.<slug:extension>", pairs.pair_table, name="pair-table"),
    path("human/", humans.human_page, name="human"),
    path("human/scores.svg", humans.human_chart, name="human-chart"),
    path("correlations/", humans.correlations_page, name="correlations"),
    path("correlations/scatter.svg", humans.scatter_chart, name="scatter-chart"),
    path("submit/", uploads.submit_page, name="submit"),
]
_campaign: list[URLPattern | URLResolver] = [
    path("", campaigns.campaign, name="campaign"),
    path("pages/<slug:slug>/", campaigns.page, name="page"),
    path("overall/", campaigns.overall_page, name="overall"),
    path("correlations/", campaigns.correlations_page, name="overview"),
    path("tables/<slug:name>.<slug:extension>", campaigns.table, name="campaign-table"),
    path("results/<int:number>/", campaigns.snapshot, name="snapshot"),
    path(
        "results/<int:number>/<int:name>.<slug:extension>",
        campaigns.snapshot_table,
        name="snapshot-table",
    ),
    path("team/", teams.team_page, name="team"),
    path("terms/", teams.terms_page, name="terms"),
    path("submit/", uploads.bundle_page, name="bundle"),
    path("tasks/<slug:task>/", include(_task)),
]
_submission = [
    path("", submissions.submission_page, name="submission"),
    path("<slug:name>.svg", submissions.chart, name="submission-chart"),
    path("tables/<slug:name>.<slug:extension>", submissions.table, name="submission-table"),
    path("files/<slug:name>", submissions.file, name="submission-file"),
]
urlpatterns = [
    path("", campaigns.home, name="home"),
    path("campaigns/<slug:campaign>/", include(_campaign)),
    path("submissions/<slug:key>/", include(_submission)),
    path("invitations/<slug:secret>/", teams.invitation_page, name="invitation"),
    path("accounts/tokens/", teams.tokens_page, name="tokens"),
    path("accounts/", include("allauth.urls")),
    path("api/v1/docs", documentation.page, name="api-docs"),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
    path("metrics", operations.metrics, name="metrics"),
]
