"""Customers and their logins, which last an hour."""

import secrets

from werkzeug.exceptions import Conflict, Unauthorized

from shop.database import Database


def register(db: Database, name: str, password: str) -> None:
    if not db.run(
        """INSERT INTO customers (name, password_hash)
           VALUES (%(name)s, crypt(%(password)s, gen_salt('bf')))
           ON CONFLICT DO NOTHING RETURNING id""",
        name=name, password=password,
    ):
        raise Conflict("that name is taken")


def log_in(db: Database, name: str, password: str) -> str:
    """Return a new bearer token."""
    token = secrets.token_hex(16)
    if not db.run(
        """INSERT INTO logins (token_hash, customer_id, expires)
           SELECT digest(%(token)s, 'sha256'), id, now() + interval '1 hour' FROM customers
           WHERE name = %(name)s AND password_hash = crypt(%(password)s, password_hash)
           RETURNING customer_id""",
        token=token, name=name, password=password,
    ):
        raise Unauthorized("wrong name or password")
    return token


def identify(db: Database, token: str) -> int:
    """Return the id of the customer whose live login this is."""
    logins = db.run(
        """SELECT customer_id FROM logins
           WHERE token_hash = digest(%(token)s, 'sha256') AND now() < expires""",
        token=token,
    )
    if not logins:
        raise Unauthorized("log in first")
    return int(logins[0]["customer_id"])
