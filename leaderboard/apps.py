"""The Django app, and the admin that takes the place of Django's own."""

import django_stubs_ext
from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps

# Lets Django's classes take type parameters, as in ModelForm[Task].
django_stubs_ext.monkeypatch()


class LeaderboardConfig(AppConfig):
    default = True
    name = "leaderboard"
    verbose_name = "Shared tasks"


class OrganizerAdminConfig(admin_apps.SimpleAdminConfig):
    default = False
    default_site = "leaderboard.web.admin_site.OrganizerSite"
