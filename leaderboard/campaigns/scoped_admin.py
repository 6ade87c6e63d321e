"""What every admin of a campaign's rows shares: the scope, the audit log and confirmations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from leaderboard import models
from leaderboard.campaigns.changes import changing, record
from leaderboard.models.revisions import lock_and_invalidate
from leaderboard.policy import viewers
from leaderboard.policy.task_access import TaskAccess
from leaderboard.web.admin_site import user_of
from leaderboard.web.merging import MergingModelForm
from scoring.readers.files import File

_CAMPAIGN_OF: dict[type[Model], str] = {
    models.Campaign: "pk",
    models.Submission: "task__campaign_id",
    models.JudgmentFile: "task__campaign_id",
}
# What is deleted with a row: each kind, and its way to that row.
_CONTENTS: dict[type[Model], list[tuple[type[Model], str]]] = {
    models.Campaign: [
        (models.Snapshot, "campaign"),
        (models.Task, "campaign"),
        (models.Team, "campaign"),
        (models.Submission, "task__campaign"),
        (models.JudgmentFile, "task__campaign"),
    ],
    models.Task: [(models.Submission, "task"), (models.JudgmentFile, "task")],
    models.Team: [(models.Submission, "team"), (models.Member, "team"), (models.Extension, "team")],
}


def _path_to_campaign(model: type[Model]) -> str:
    return _CAMPAIGN_OF.get(model, "campaign_id")


def campaign_id(row: Model) -> int | None:
    """The id of the campaign that a row of any model belongs to."""
    attribute = _path_to_campaign(type(row)).replace("__", ".")
    return cast(int | None, attrgetter(attribute)(row))


def own(request: HttpRequest, rows: QuerySet[Any]) -> QuerySet[Any]:
    """Those of the rows that belong to a campaign which the user organizes."""
    user = user_of(request)
    if user.is_superuser:
        return rows
    lookup = f"{_path_to_campaign(rows.model)}__in"
    return rows.filter(**{lookup: viewers.organized(user).values("pk")})


class OwnChoices(admin.RelatedFieldListFilter):
    """A list filter that offers only rows of the user's own campaigns."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        rows = own(request, field.related_model.objects.all())
        return [(row.pk, str(row)) for row in rows]


class Permitted:
    """Whoever is let into the admin may change the rows that it shows them."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_authenticated

    has_change_permission = has_delete_permission = has_add_permission = has_view_permission


class ScopedAdmin(Permitted, admin.ModelAdmin[Any]):
    """An admin that shows organizers their own campaigns' rows, and logs what they change."""

    form: type[forms.ModelForm[Any]] = MergingModelForm
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    # Chosen when a row is made, and then kept.
    fixed_fields: tuple[str, ...] = ("campaign",)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return own(request, super().get_queryset(request))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allow the page's own filters only. Others could spell out a field that is not shown."""
        paths = [entry[0] if isinstance(entry, tuple) else entry for entry in self.list_filter]
        endings = ("", "__exact", "__id__exact", "__isnull")
        return any(lookup == f"{path}{ending}" for path in paths for ending in endings)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if not db_field.is_relation:
            return super().formfield_for_dbfield(db_field, request, **options)
        rows = own(request, db_field.related_model.objects.all())
        if db_field.related_model is models.Campaign:
            return db_field.formfield(queryset=rows)
        field = db_field.formfield(queryset=rows.select_related("campaign"))
        field.label_from_instance = lambda row: f"{row.campaign.slug}: {row}"
        return field

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any
    ) -> Any:
        form = super().get_form(request, obj, change, **options)
        for name in self.fixed_fields:
            if obj and name in form.base_fields:
                form.base_fields[name].disabled = True
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """Write only what was edited, so that a change made meanwhile is kept."""
        lock_and_invalidate(campaign_id(obj))
        stored = {field.name for field in obj._meta.concrete_fields}
        obj.save(update_fields=stored.intersection(form.changed_data) if change else None)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """Save the inlines, and put all of the page's changes into the audit log."""
        lines = describe_changes(form) if change else []
        for formset in formsets:
            lines += _describe_inline_changes(formset)
        super().save_related(request, form, formsets, change)
        row = form.instance
        if lines or not change:
            action = f"{'changed' if change else 'added'} the {row._meta.verbose_name}"
            record(campaign_id(row), request.user, action, row, "\n".join(lines))
        lock_and_invalidate(campaign_id(row))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Count what goes with the rows. Django would load and list every job and score too."""
        contents = {
            model: model._default_manager.filter(**{f"{path}__in": objs})
            for model, path in _CONTENTS.get(self.model, ())
        }
        listed = list(map(str, objs))
        protected = []
        counts = {model: count for model, rows in contents.items() if (count := rows.count())}
        if self.model is models.Team and models.Submission in counts:
            protected.append(f"{counts[models.Submission]:,} submissions")
        for snapshot in cast(Iterable[models.Snapshot], contents.get(models.Snapshot, ())):
            name = f"{snapshot}, which others may cite as {snapshot.get_absolute_url()}"
            if viewers.may_delete_frozen_results(user_of(request)):
                listed.append(name)
            else:
                protected.append(f"{name}. Only a superuser can delete frozen results.")
        summary = {model._meta.verbose_name_plural: count for model, count in counts.items()}
        return listed, summary, set(), protected

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        with changing(campaign_id(obj)):
            _, summary, _, _ = self.get_deleted_objects([obj], request)
            contents = ", ".join(f"{name}: {count:,}" for name, count in summary.items())
            action = f"deleted the {obj._meta.verbose_name}"
            record(campaign_id(obj), request.user, action, obj, contents)
            obj.delete()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)

    def page_url(self, route: str, view: Callable[..., Any], name: str) -> URLPattern:
        """The route of a further page of one row. The view gets the row."""

        def find(request: HttpRequest, pk: int, **arguments: Any) -> Any:
            if (row := self.get_object(request, str(pk))) is None:
                raise Http404
            return view(request, row, **arguments)

        return path(f"<int:pk>/{route}", self.admin_site.admin_view(find), name=name)

    def page(
        self, request: HttpRequest, template: str, title: str, context: Mapping[str, Any]
    ) -> TemplateResponse:
        """Render a template inside the admin's frame."""
        frame = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, frame | dict(context))

    def confirmation(
        self, request: HttpRequest, title: str, text: str, tasks: Iterable[TaskAccess] = ()
    ) -> TemplateResponse | None:
        """The page that asks, or None once the same request has come back confirmed."""
        if "confirmed" in request.POST:
            return None
        posted = [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name != "csrfmiddlewaretoken"
        ]
        return self.page(
            request,
            "web/admin/confirmation.html",
            title,
            {"text": text, "tasks": tasks, "posted": posted},
        )


def describe_changes(form: forms.ModelForm[Any]) -> list[str]:
    """A line for the audit log on each changed field, with its old and new value."""

    def short(value: object) -> str:
        parts = value if isinstance(value, list | QuerySet) else [value]
        text = ", ".join(part.name if isinstance(part, File) else str(part) for part in parts)
        return repr(text if len(text) <= 200 else text[:199] + "…")

    return [
        f"{name}: {short(form.initial.get(name, ''))} → {short(form.cleaned_data.get(name))}"
        for name in form.changed_data
    ]


def _describe_inline_changes(formset: Any) -> Iterator[str]:
    for form in formset.forms:
        name = form.instance._meta.verbose_name
        if form in formset.deleted_forms:
            if form.instance.pk:
                yield f"{name}: deleted {form.instance}"
        elif form.has_changed():
            yield f"{name} {form.instance}: {'; '.join(describe_changes(form))}"


class ReadOnlyAdmin(ScopedAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission
