"""The description against the routes, and against what they really take and give."""

from typing import get_args

import cv2
import jsonschema
import pytest
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient

from signkiosk.live.events import EventKind, Reason
from signkiosk.server.app import create_app
from signkiosk.server.openapi import description
from tests.support import hand

OPERATIONS = {
    (method.upper(), path): operation
    for path, operations in description()["paths"].items()
    for method, operation in operations.items()
}
JPEG = cv2.imencode(".jpg", hand("l"))[1].tobytes()

pytestmark = pytest.mark.usefixtures("eager_workers")


@pytest.fixture(scope="module")
def client(letters):
    with TestClient(create_app(letters), "http://127.0.0.1") as client:
        yield client


def strict(part):
    """With references followed, and with no room for a property that is not described."""
    if isinstance(part, list):
        return list(map(strict, part))
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        _, _, kind, name = part["$ref"].split("/")
        return strict(description()["components"][kind][name])
    closed = {"additionalProperties": False} if "properties" in part else {}
    return closed | {key: strict(value) for key, value in part.items()}


def check(value, described):
    jsonschema.validate(value, strict(described)["content"]["application/json"]["schema"])


def test_it_lists_every_route_and_no_other(client):
    routes = set()
    for route in client.app.routes:
        if isinstance(route, WebSocketRoute):
            routes.add(("GET", route.path_format, True))
        elif route.include_in_schema:
            routes |= {(method, route.path_format, False) for method in route.methods - {"HEAD"}}
    assert {(*key, "x-websocket" in operation) for key, operation in OPERATIONS.items()} == routes
    assert len({operation["operationId"] for operation in OPERATIONS.values()}) == len(OPERATIONS)
    assert client.get("/api/openapi.json").json() == description()


@pytest.mark.parametrize(("method", "path"), [key for key in OPERATIONS if "x-websocket" not in OPERATIONS[key]])
def test_each_example_gets_an_answer_that_is_described(client, method, path):
    operation, body = OPERATIONS[method, path], {}
    if takes := operation.get("requestBody"):
        example = takes["content"].get("application/json", {}).get("example")
        body = {"content": JPEG} if example is None else {"json": example}
        if example is not None:
            check(example, takes)
    answer = client.request(method, path, **body)
    described = strict(operation["responses"][str(answer.status_code)])
    media_type = answer.headers["content-type"].partition(";")[0]
    assert media_type in described["content"]
    if media_type == "application/json":
        check(answer.json(), described)
    refused = client.request(method, f"{path}?allow=a", **body)
    assert (refused.status_code, refused.json()["error"].split(";")[0]) == (400, "unknown query option 'allow'")
    check(refused.json(), operation["responses"]["default"])


def test_the_sockets_send_what_is_described(client):
    client.post("/api/expect", json={})
    with client.websocket_connect("ws://127.0.0.1/api/events") as events:
        with client.websocket_connect("ws://127.0.0.1/api/screen") as screen:
            for _ in range(100):
                check(state := screen.receive_json(), OPERATIONS["GET", "/api/screen"]["responses"]["101"])
                if state["transcript"]:
                    break
                screen.send_bytes(JPEG)
        assert state["transcript"]
        event = {}
        while event.get("event") != "leave":
            check(event := events.receive_json(), OPERATIONS["GET", "/api/events"]["responses"]["101"])


def test_it_names_every_event_and_reason():
    schemas = description()["components"]["schemas"]
    assert set(schemas["Event"]["properties"]["event"]["enum"]) == set(get_args(EventKind.__value__))
    own, problem = get_args(Reason.__value__)
    assert set(schemas["Reason"]["enum"]) == {*get_args(own), *get_args(problem.__value__)}
