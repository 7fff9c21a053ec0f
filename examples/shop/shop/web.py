"""The shop's HTTP routes."""

import re

import psycopg2
from flask import Flask, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, HTTPException, Unauthorized

from shop import customers, idempotency
from shop.database import Database, Row
from shop.orders import PAGE_SIZE, Account

BEARER = re.compile("Bearer ([0-9a-f]+)")
QUOTED_KEY = re.compile(r'"(?:[ !#-\[\]-~]|\\["\\]){1,255}"')  # an RFC 8941 string
STORABLE_TEXT = re.compile("[^\0\ud800-\udfff]+")

app = Flask(__name__)


@app.before_request
def connect() -> None:
    g.db = Database()


@app.teardown_request
def disconnect(_error: BaseException | None) -> None:
    if "db" in g:
        g.db.close()


@app.errorhandler(HTTPException)
def refuse(error: HTTPException) -> ResponseReturnValue:
    return {"error": error.description}, error.code or 500


@app.errorhandler(psycopg2.Error)
def apologise(error: psycopg2.Error) -> ResponseReturnValue:
    app.logger.error("the database failed: %s", error)
    return {"error": "retry with the same key"}, 503


@app.get("/health")
def health() -> Row:
    return dict(g.db.run("SELECT count(*) AS jobs_waiting FROM receipt_jobs")[0])


@app.post("/customers")
def register() -> ResponseReturnValue:
    customers.register(g.db, _text("name"), _text("password"))
    return {"name": _text("name")}, 201


@app.post("/logins")
def log_in() -> ResponseReturnValue:
    return {"token": customers.log_in(g.db, _text("name"), _text("password"))}, 201


@app.post("/orders")
def place_order() -> ResponseReturnValue:
    account = _account()
    key = request.headers.get("Idempotency-Key", "")
    if not QUOTED_KEY.fullmatch(key):
        raise BadRequest("an Idempotency-Key of 1 to 255 ASCII characters in quotes is required")
    product, note, gift = _text("product"), _text("note"), request.args.get("gift") == "1"
    order = idempotency.run_once(
        g.db,
        scope=f"customer {account.customer}",
        key=key,
        request=[request.get_json(), gift],
        write=lambda: account.place_order(product, note, gift),
    )
    return order, 201, {"Location": f"/orders/{order['id']}"}


@app.get("/orders")
def orders() -> Row:
    return _page("orders", _account().orders(request.args.get("after", 0, type=int)))


@app.get("/receipts")
def receipts() -> Row:
    return _page("receipts", _account().receipts(request.args.get("after", 0, type=int)))


@app.get("/balance")
def balance() -> Row:
    return _account().balance()


def _account() -> Account:
    bearer = BEARER.fullmatch(request.headers.get("Authorization", ""))
    if not bearer:
        raise Unauthorized("log in first")
    return Account(g.db, customers.identify(g.db, bearer[1]))


def _text(member: str) -> str:
    body = request.get_json()
    value = body.get(member) if isinstance(body, dict) else None
    if not isinstance(value, str) or not STORABLE_TEXT.fullmatch(value):
        raise BadRequest(f"{member} must be a non-empty string")
    return value


def _page(endpoint: str, rows: list[Row]) -> Row:
    is_full = len(rows) == PAGE_SIZE
    return {"data": rows, "next": url_for(endpoint, after=rows[-1]["id"]) if is_full else None}
