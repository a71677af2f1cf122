"""Render the API's manual from its OpenAPI schema, so that it needs no script and stays current."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memboard.api import api

Schema = dict[str, Any]


def _type_of(schema: Schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_type_of, schema["anyOf"]))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type_of, schema['prefixItems']))}]"
    if "items" in schema:
        return f"list of {_type_of(schema['items'])}"
    return schema.get("type", "any")


def _body(part: Schema) -> str:
    return _type_of(part["content"]["application/json"]["schema"]) if "content" in part else ""


def _fields(schema: Schema) -> list[tuple[str, str, str]]:
    fields = schema.get("properties", {}).items()
    return [(name, _type_of(field), field.get("description", "")) for name, field in fields]


def _route(path: str, method: str, route: Schema) -> dict[str, object]:
    in_query = [field for field in route["parameters"] if field["in"] == "query"]
    return {
        "method": method.upper(),
        "path": path,
        "summary": route["summary"],
        "needs_token": "security" in route,
        "takes": _body(route.get("requestBody", {})),
        "gives": _body(next(iter(route["responses"].values()))),
        "fields": [
            (field["name"], _type_of(field["schema"]), field.get("description", ""))
            for field in in_query
        ],
    }


@require_safe
def api_docs(request: HttpRequest) -> HttpResponse:
    schema = api.get_openapi_schema()
    routes = [
        _route(path, method, route)
        for path, methods in schema["paths"].items()
        for method, route in methods.items()
    ]
    shapes = {
        name: _fields(shape)
        for name, shape in schema["components"]["schemas"].items()
        if "properties" in shape and "Filters" not in name
    }
    return render(request, "memboard/api.html", {"routes": routes, "shapes": shapes})
