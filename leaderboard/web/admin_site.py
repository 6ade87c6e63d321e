"""The admin site: who is let in, its first page, and the addresses that no model owns."""

from typing import Any, cast

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from leaderboard.policy import viewers
from leaderboard.web.progress import progress_view

_MODEL_ORDER = (
    "Campaign",
    "Task",
    "Team",
    "Submission",
    "JudgmentFile",
    "Job",
    "AuditEntry",
    "Mail",
    "User",
)


def user_of(request: HttpRequest) -> User:
    """Return the user of an admin request, who is always signed in."""
    return cast(User, request.user)


class OrganizerSite(admin.AdminSite):
    site_header = site_title = f"{settings.SITE_NAME} for organizers"
    index_title = "Your campaigns"
    index_template = "web/admin/index.html"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and viewers.is_admitted_to_admin(user_of(request))

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Send visitors to the site's own sign-in, which has the rate limits."""
        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next", reverse("admin:index")))
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")

    def get_urls(self) -> Any:
        # view_on_site redirects to any object's address by its number, whoever's it is.
        inherited = [
            url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"
        ]
        return [path("progress/", self.admin_view(progress_view), name="progress"), *inherited]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> Any:
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda model: _MODEL_ORDER.index(model["object_name"]))
        # Django sorts by name, which puts the accounts before the campaigns.
        return apps[::-1]

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        user = user_of(request)
        context = {
            "campaigns": viewers.organized(user),
            "may_create": viewers.may_create_campaigns(user),
        }
        return super().index(request, context)
