"""A script's view of the API."""

from django.test import Client
from django.urls import resolve

from dropturk.tokens.actions import create_token, roles_on_offer
from tests.access.table import ROUTES


class Api:
    """Calls with a new token of `user`, holding all their roles unless some are named."""

    def __init__(self, user, *roles):
        self.token, self.secret = create_token(user, "Test", roles or roles_on_offer(user))
        self.client = Client(
            headers={"Authorization": f"Bearer {self.secret}"}, enforce_csrf_checks=True
        )

    def send(self, method, path, data=None, *, upload=False):
        options = {} if upload or method == "get" else {"content_type": "application/json"}
        return getattr(self.client, method)(f"/api/v1/{path}", data or {}, **options)

    def get(self, path, **query):
        return succeeded(self.send("get", path, query))

    def list(self, path, **query):
        return self.get(path, **query)["results"]

    def post(self, path, **body):
        return succeeded(self.send("post", path, body))

    def patch(self, path, **body):
        return succeeded(self.send("patch", path, body))

    def upload(self, path, **form):
        return succeeded(self.send("post", path, form, upload=True))

    def delete(self, path):
        return succeeded(self.send("delete", path))

    def refusal(self, path, **body):
        response = self.send("post", path, body)
        assert response.status_code == 400
        return response.json()["error"]


def succeeded(response):
    assert response.status_code < 300, response.content
    if response.status_code == 204:
        return None
    is_json = response["Content-Type"] == "application/json" and not response.streaming
    return response.json() if is_json else response.getvalue()


def operations(world):
    """Each method of each route: the method, a path to a row of the world, and its `Operation`."""
    for route in ROUTES:
        view = resolve(url := route.url(world)).func
        for method in route.methods:
            if action := getattr(view, "actions", {}).get(method):
                yield method, url.removeprefix("/api/v1/"), view.cls.operation_of(action)
