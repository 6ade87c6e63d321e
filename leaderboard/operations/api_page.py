"""The API's own page, written from its OpenAPI schema. It needs no script."""

from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.api import api


@cache
def _operations() -> list[dict[str, Any]]:
    found = []
    for path, methods in api.get_openapi_schema()["paths"].items():
        for method, operation in methods.items():
            fields = {
                each["name"]: each for each in operation["parameters"] if each["in"] == "query"
            }
            for content in operation.get("requestBody", {}).get("content", {}).values():
                fields |= content["schema"].get("properties", {})
            described = {name: field.get("description", "") for name, field in fields.items()}
            found.append(
                {
                    "method": method.upper(),
                    "path": path,
                    "text": operation["description"],
                    "fields": described,
                }
            )
    return found


def page(request: HttpRequest) -> HttpResponse:
    return render(
        request, "operations/api.html", {"operations": _operations(), "site": settings.SITE_URL}
    )
