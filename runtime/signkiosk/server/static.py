"""The page's files."""

from collections.abc import Callable
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

_PAGE = Path(__file__).with_name("page")
# Python would ask the system, and Windows's registry may call a script text/plain, which browsers refuse to run.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".toml": "text/plain",
}


def page_routes() -> list[Route]:
    """A route for each file. A page has no suffix in its address, and index.html is `/`."""
    files = sorted(file for file in _PAGE.rglob("*") if file.suffix in _MEDIA_TYPES)
    return [Route(_address(file), _sender(file), include_in_schema=file.suffix == ".html") for file in files]


def _address(file: Path) -> str:
    return "/" + file.relative_to(_PAGE).as_posix().removesuffix("index.html").removesuffix(".html")


def _sender(file: Path) -> Callable[[Request], Response]:
    return lambda _: FileResponse(file, media_type=_MEDIA_TYPES[file.suffix])
