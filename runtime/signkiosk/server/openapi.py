"""The OpenAPI description in openapi.yaml. A test holds it to the routes, and the guard holds queries to it."""

from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import compile_path


@cache
def description() -> dict[str, Any]:
    """The whole document."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    document: dict[str, Any] = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), loader)
    document["info"]["version"] = metadata.version("signkiosk")
    return document


def query_options(method: str, path: str) -> list[str]:
    """The names that a request's query may have, beside `token`."""
    for template, operations in description()["paths"].items():
        if compile_path(template)[0].match(path):
            operation = operations.get("get" if method == "HEAD" else method.lower(), {})
            return [option["name"] for option in operation.get("parameters", []) if option["in"] == "query"]
    return []


async def serve_description(request: Request) -> Response:
    """`GET /api/openapi.json`"""
    return JSONResponse(description())
