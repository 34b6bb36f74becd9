"""Tokens, other sites' pages and proxies. Every request goes to the application in this process."""

import mimetypes

import pytest
from starlette.testclient import TestClient, WebSocketDenialResponse

import signkiosk
from signkiosk.server.access import Access
from signkiosk.server.app import create_app
from tests.support import cli

HERE, PUBLIC, APP = "http://127.0.0.1:8000", "https://kiosk.example", "https://app.example"
EVENTS = "ws://127.0.0.1:8000/api/events"
BEARER = {"authorization": "Bearer secret"}


def client(address=HERE, **access):
    return TestClient(create_app(signkiosk.load(threads=1), access=Access(**access)), address)


def refusal_of_socket(browser, address=EVENTS, **headers):
    with pytest.raises(WebSocketDenialResponse) as refused, browser.websocket_connect(address, headers=headers):
        pass
    return refused.value


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "127.0.0.1.other.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:9"},
        {"origin": f"{APP}:8443"},
        {"origin": f"{APP}.other.example"},
        {"origin": "null"},
        {"x-forwarded-for": "192.0.2.1"},
    ],
)
def test_foreign_hosts_origins_and_proxies_are_refused(headers):
    browser = client(allowed_origins=[APP])
    assert browser.get("/api/health", headers={"origin": HERE}).json()["status"] == "ok"
    refused = browser.get("/api/health", headers=headers)
    assert (refused.status_code, refused.headers.get("access-control-allow-origin")) == (403, None)
    assert refusal_of_socket(browser, **headers).status_code == 403


@pytest.mark.parametrize("option", [("--host", "0.0.0.0"), ("--public-name", "kiosk.example")])
def test_a_token_is_needed_off_loopback(option):
    assert "needs a token" in cli("serve", "--port", 0, *option, status=2).stderr


def test_a_refusal_says_what_is_wrong_with_the_token():
    browser = client(token="secret")
    causes = {"/": "needs its token", "/metrics?token=x": "token is wrong", "/?token=TOKEN": "replace TOKEN with"}
    for path, cause in causes.items():
        refused = browser.get(path)
        assert (refused.status_code, "set-cookie" in refused.headers) == (401, False)
        assert cause in refused.json()["error"]
    assert "cookie is wrong" in browser.get("/", headers={"cookie": "signkiosk_token=old"}).text
    assert "token is wrong" in refusal_of_socket(browser, authorization="Bearer x").json()["error"]
    assert browser.get("/api/health", headers={"authorization": "bearer secret"}).status_code == 200


def test_the_cookie_outlasts_the_browser_and_is_renewed():
    browser = client(token="secret")
    assert "Secure" not in browser.get("/?token=secret").headers["set-cookie"]
    assert [cookie.discard for cookie in browser.cookies.jar] == [False]
    assert "Max-Age=34560000" in browser.get("/").headers["set-cookie"]


@pytest.mark.parametrize("host", ["kiosk.example", "127.0.0.1:8000"], ids=["host kept", "host rewritten"])
def test_behind_a_tls_proxy(host):
    browser = client(PUBLIC, token="secret", public_names=["Kiosk.example:8443"])
    headers = {"host": host, "origin": f"{PUBLIC}:8443", "x-forwarded-for": "192.0.2.1"}
    assert browser.post("/api/clear", headers=headers).status_code == 401
    assert browser.get("/?token=secret", headers=headers).headers["set-cookie"].endswith("Secure")
    assert browser.post("/api/clear", headers=headers | BEARER).status_code == 200
    with browser.websocket_connect("wss://kiosk.example/api/screen", headers=headers | BEARER) as screen:
        assert screen.receive_json()["camera"] == "waiting"


def test_an_application_s_own_page():
    browser, page = client(token="secret", allowed_origins=["HTTPS://App.example:443/"]), {"origin": APP}
    asked = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,content-type"}
    answers = [
        browser.options("/api/expect", headers=page | asked),
        browser.post("/api/expect", json={}, headers=page),
        browser.post("/api/expect", json={}, headers=page | BEARER),
    ]
    assert [answer.status_code for answer in answers] == [200, 401, 200]
    assert {answer.headers["access-control-allow-origin"] for answer in answers} == {APP}
    assert answers[2].headers["content-security-policy"].endswith(f"frame-ancestors {APP}")
    with browser.websocket_connect("ws://127.0.0.1:8000/api/screen?token=secret", headers=page) as screen:
        assert screen.receive_json()["step"] == "free"


@pytest.mark.parametrize("origin", ["*", "null", "app.example", f"{APP}/page", "https://*.example", f"{APP} {APP}", ""])
def test_an_origin_is_one_site(origin):
    with pytest.raises(signkiosk.UsageError, match="--allow-origin takes one site"):
        Access(allowed_origins=[origin])


def test_a_query_s_options_are_known_and_single():
    browser = client()
    assert "this address takes token, top" in browser.post("/api/predict?tpo=3").json()["error"]
    assert "given twice" in browser.post("/api/predict?top=3&top=4").json()["error"]
    assert refusal_of_socket(browser, f"{EVENTS}?since=3").status_code == 400


def test_the_page_s_media_types_are_not_the_system_s(monkeypatch):
    mimetypes.init()
    monkeypatch.setattr(mimetypes.MimeTypes, "guess_type", lambda *_, **__: ("text/plain", None))
    browser = client()
    types = [browser.get(path).headers["content-type"].partition(";")[0] for path in ("/", "/kiosk.js", "/kiosk.css")]
    assert types == ["text/html", "text/javascript", "text/css"]
