"""What a team says about a submission, checked the same way for the form and the API."""

from collections.abc import Collection
from typing import Any

from django import forms

from leaderboard.models import Campaign, Submission
from leaderboard.models.fields import random_secret
from leaderboard.web.merging import MergingForm
from scoring.errors import InputError

_ANSWER = "answer_"


class DescriptionForm(forms.Form):
    """What a team may change at any time, with a field for each of the campaign's questions."""

    name = forms.CharField(
        label="System name", max_length=100, required=False, help_text="Empty: the file's name."
    )
    system_type = forms.ChoiceField(
        choices=[("", "Not stated"), *Submission.SystemType.choices], required=False
    )
    description = forms.CharField(
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        help_text="How it works, for the findings paper. You can add it later.",
    )

    def __init__(
        self, campaign: Campaign, data: Any = None, files: Any = None, **options: Any
    ) -> None:
        super().__init__(data, files, label_suffix="", **options)
        for question in campaign.questions.all():
            lines = [line.strip() for line in question.choices.splitlines()]
            choices = [(line, line) for line in lines if line]
            shared: dict[str, Any] = {"label": question.text, "required": question.required}
            self.fields[_ANSWER + question.slug] = (
                forms.ChoiceField(choices=[("", "Choose one"), *choices], **shared)
                if choices
                else forms.CharField(max_length=2000, **shared)
            )

    @staticmethod
    def answer_fields(answers: dict[str, str]) -> dict[str, str]:
        """Answers by their questions' slugs, as data for this form."""
        return {_ANSWER + slug: answer for slug, answer in answers.items()}

    def details(self, only: Collection[str] | None = None) -> dict[str, Any]:
        """What was sent, as fields of `Submission`. `only` names the form's fields to take.

        A form that is not valid raises an `InputError` with all its errors.
        """
        if not self.is_valid():
            problems = [
                f"{name}: {' '.join(map(str, errors))}" for name, errors in self.errors.items()
            ]
            raise InputError(" ".join(problems))
        data = {
            name: value for name, value in self.cleaned_data.items() if only is None or name in only
        }
        known = ("name", "system_type", "description", "constrained", "primary")
        answers = {
            key.removeprefix(_ANSWER): value
            for key, value in data.items()
            if key.startswith(_ANSWER)
        }
        return {key: data[key] for key in known if key in data} | {"answers": answers}


class RedescriptionForm(MergingForm, DescriptionForm):
    """For a submission's page, which teammates may have open at the same time."""


class DetailsForm(DescriptionForm):
    """All that is asked with an upload, but for the file."""

    constrained = forms.BooleanField(required=False, help_text="It uses only the permitted data.")
    primary = forms.BooleanField(
        required=False, help_text="Your team's official entry. If you pick none, it is your latest."
    )
    # Makes a double click one submission.
    nonce = forms.CharField(
        required=False, max_length=200, widget=forms.HiddenInput, initial=random_secret
    )
