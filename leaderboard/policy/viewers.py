"""Who is looking, and which campaigns they may see or organize."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from leaderboard.models import Campaign, Invitation, Member


class Role(Enum):
    """Whose view is taken by work that is done for no account, such as an export."""

    ORGANIZER = auto()
    VISITOR = auto()


class Patience(Enum):
    """How many seconds a viewer waits for figures that a worker has to compute."""

    # A page fills itself in later.
    PAGE = 1
    # A download, a chart or an API call cannot.
    DOWNLOAD = 20
    # A worker waits for no other, and computes them itself.
    WORKER = 0


@dataclass(frozen=True)
class Viewer:
    """Who is looking, and at what time. A visitor has no `user`."""

    user: User | None
    now: datetime
    role: Role | None = None
    patience: Patience = Patience.PAGE


def organized(user: User | None) -> QuerySet[Campaign]:
    """The campaigns that a user organizes. A superuser organizes all."""
    if user is None or not user.is_active:
        return Campaign.objects.none()
    return Campaign.objects.all() if user.is_superuser else user.organized.all()


def may_create_campaigns(user: User) -> bool:
    return user.is_active and (user.is_staff or user.is_superuser)


def may_delete_frozen_results(user: User) -> bool:
    """Only a superuser may: others cite them, so they are not one organizer's to remove."""
    return user.is_superuser


def is_admitted_to_admin(user: User) -> bool:
    return may_create_campaigns(user) or organized(user).exists()


def campaigns(viewer: Viewer) -> QuerySet[Campaign]:
    """The campaigns that a viewer may see: public ones, their own, and those that invited them."""
    if viewer.role:
        return Campaign.objects.all()
    visible = Q(visibility=Campaign.Visibility.PUBLIC)
    if user := viewer.user:
        invited = Invitation.objects.filter(accepted_by=user, team=None).values("campaign")
        joined = Member.objects.filter(user=user).values("campaign")
        visible |= Q(visibility=Campaign.Visibility.INVITED) & (
            Q(pk__in=invited) | Q(pk__in=joined)
        )
        visible |= Q(pk__in=organized(user).values("pk"))
    return Campaign.objects.filter(visible)
