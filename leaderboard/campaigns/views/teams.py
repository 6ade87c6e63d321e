"""A participant's pages in a campaign: their team, its invitations, and the terms."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from leaderboard.accounts.rate_limits import rate_limit
from leaderboard.campaigns import teams
from leaderboard.errors import RefusedError
from leaderboard.models import Campaign, Invitation
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task, viewer_of
from leaderboard.results.cards import cards
from leaderboard.web.pages import campaign_page, campaign_view, posted_id

PAGE_SIZE = 50


class TeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=100)
    affiliation = forms.CharField(max_length=200, required=False)


class InvitationForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=254)


@login_required
@campaign_view
def team_page(request: HttpRequest, in_campaign: CampaignAccess) -> HttpResponse:
    """The viewer's team with its submissions, or else the form that creates one."""
    team = in_campaign.team
    form_class = InvitationForm if team else TeamForm
    form = form_class(request.POST or None, label_suffix="")
    if request.method == "POST" and (response := _handle_post(request, in_campaign, form)):
        return response
    tasks = each_task(in_campaign)
    context: dict[str, object] = {
        "form": form,
        "team": team,
        "tasks": [access for access in tasks if access.is_open_now],
    }
    if team:
        submissions = team.submissions.select_related("team", "phase")
        page = Paginator(submissions, PAGE_SIZE).get_page(request.GET.get("page"))
        listed = cards(tasks, page)
        context |= {
            "members": team.members.select_related("user"),
            "invitations": team.invitations.filter(accepted_by=None).select_related("account"),
            "page": page,
            "cards": listed,
            "is_pending": any(card.is_pending for card in listed),
        }
    else:
        offers = in_campaign.campaign.invitations.filter(account=in_campaign.user, accepted_by=None)
        context["offers"] = offers.select_related("team")
    return campaign_page(request, in_campaign, "campaigns/team.html", context)


def _handle_post(
    request: HttpRequest, in_campaign: CampaignAccess, form: forms.Form
) -> HttpResponse | None:
    """Do what a button of the team's page asks. None means that the form has errors to show."""
    if "leave" in request.POST:
        teams.leave(in_campaign)
        return redirect("home")
    if "revoke" in request.POST:
        teams.revoke(in_campaign, posted_id(request, "revoke"))
        return redirect(request.path)
    if not form.is_valid():
        return None
    try:
        if team := in_campaign.team:
            rate_limit(request, "invite")
            teams.invite(in_campaign.campaign, team, form.cleaned_data["email"], in_campaign.user)
            messages.success(
                request, "The invitation is on its way. You can also pass on its link."
            )
        else:
            teams.create_team(in_campaign, **form.cleaned_data)
    except RefusedError as error:
        form.add_error(None, str(error))
        return None
    return redirect(request.path)


@campaign_view
def terms_page(request: HttpRequest, in_campaign: CampaignAccess) -> HttpResponse:
    if not in_campaign.campaign.terms:
        raise Http404("This campaign has no terms.")
    if request.method == "POST":
        teams.accept_terms(in_campaign, request.POST.get("terms", ""))
        messages.success(request, "You have accepted the terms.")
        return redirect(in_campaign.campaign)
    return campaign_page(request, in_campaign, "campaigns/terms.html", {})


@login_required
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    unused = Invitation.objects.filter(accepted_by=None).exclude(
        campaign__visibility=Campaign.Visibility.DRAFT
    )
    invitation = get_object_or_404(unused, secret=secret)
    if request.method == "POST":
        teams.accept_invitation(viewer_of(request), invitation)
        return redirect("team", invitation.campaign.slug)
    return render(request, "campaigns/invitation.html", {"invitation": invitation})
