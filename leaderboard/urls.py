"""Wiring: the address of every page."""

from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path

from leaderboard.accounts import views as accounts
from leaderboard.admin import register_all
from leaderboard.api import api, docs_page
from leaderboard.campaigns.views import campaigns, teams
from leaderboard.exchange import views as exchange
from leaderboard.judgments import views as judgments
from leaderboard.operations import views as operations
from leaderboard.results.views import boards, overall, pairs
from leaderboard.submissions.views import submissions, uploads
from leaderboard.tasks import views as tasks

register_all()

_PAIR = "pairs/<slug:first>/<slug:second>/"
_task = [
    path("", boards.board_page, name="board"),
    path("embed/", boards.embed, name="embed"),
    path("scores.svg", boards.score_chart, name="scores-chart"),
    path("significance/", boards.matrix_page, name="matrix"),
    path("folds/", boards.folds_page, name="folds"),
    path("tables/<slug:name>.<slug:extension>", exchange.task_table_file, name="task-table"),
    path("files/<str:name>", tasks.download, name="task-file"),
    path(_PAIR, pairs.pair_page, name="pair"),
    path(f"{_PAIR}<slug:name>.svg", pairs.pair_chart, name="pair-chart"),
    path(f"{_PAIR}tests.<slug:extension>", pairs.pair_table, name="pair-table"),
    path("human/", judgments.human_page, name="human"),
    path("human/scores.svg", judgments.human_chart, name="human-chart"),
    path("correlations/", judgments.correlations_page, name="correlations"),
    path("correlations/scatter.svg", judgments.scatter_plot, name="scatter-chart"),
    path("submit/", uploads.submit_page, name="submit"),
]
_campaign: list[URLPattern | URLResolver] = [
    path("", campaigns.campaign, name="campaign"),
    path("pages/<slug:slug>/", campaigns.page, name="page"),
    path("overall/", overall.overall_page, name="overall"),
    path("correlations/", judgments.overview_page, name="overview"),
    path(
        "tables/<slug:name>.<slug:extension>", exchange.campaign_table_file, name="campaign-table"
    ),
    path("results/<int:number>/", exchange.snapshot, name="snapshot"),
    path(
        "results/<int:number>/<int:name>.<slug:extension>",
        exchange.snapshot_table,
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
    path("accounts/tokens/", accounts.tokens_page, name="tokens"),
    path("accounts/correct-email/", accounts.correction_page, name="correct-email"),
    path("accounts/", include("allauth.urls")),
    path("api/v1/docs", docs_page, name="api-docs"),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
    path("metrics", operations.metrics, name="metrics"),
]
