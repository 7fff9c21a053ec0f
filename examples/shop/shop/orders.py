"""Orders and what follows from them: a charge now, and a receipt later."""

from dataclasses import dataclass

from werkzeug.exceptions import BadRequest

from shop.database import Database, Row

PRICE_CENTS = {"tea": 500, "teapot": 3200}
PAGE_SIZE = 100


@dataclass(frozen=True)
class Account:
    """One customer's part of the shop."""

    db: Database
    customer: int

    def place_order(self, product: str, note: str, gift: bool) -> Row:
        """Store the order, charge for it and queue its receipt, in the caller's transaction."""
        if product not in PRICE_CENTS:
            raise BadRequest("no such product")
        [order] = self.db.run(
            """INSERT INTO orders (customer_id, product, note, gift)
               VALUES (%(customer)s, %(product)s, %(note)s, %(gift)s)
               RETURNING id, product, note, gift""",
            customer=self.customer, product=product, note=note, gift=gift,
        )
        self.charge(PRICE_CENTS[product])
        self.db.run(
            "INSERT INTO receipt_jobs (order_id) VALUES (%(id)s); NOTIFY receipt_jobs",
            id=order["id"],
        )
        return order

    def charge(self, cents: int) -> None:
        self.db.run(
            "INSERT INTO charges (customer_id, cents) VALUES (%(customer)s, %(cents)s)",
            customer=self.customer, cents=cents,
        )

    def balance(self) -> Row:
        return self.db.run(
            """SELECT coalesce(sum(cents), 0) AS owed_cents FROM charges
               WHERE customer_id = %(customer)s""",
            customer=self.customer,
        )[0]

    def orders(self, after: int) -> list[Row]:
        return self.db.run(
            """SELECT id, product, note, gift FROM orders
               WHERE customer_id = %(customer)s AND id > %(after)s ORDER BY id LIMIT %(size)s""",
            customer=self.customer, after=after, size=PAGE_SIZE,
        )

    def receipts(self, after: int) -> list[Row]:
        return self.db.run(
            """SELECT receipts.id, order_id, note FROM receipts JOIN orders ON orders.id = order_id
               WHERE customer_id = %(customer)s AND receipts.id > %(after)s
               ORDER BY receipts.id LIMIT %(size)s""",
            customer=self.customer, after=after, size=PAGE_SIZE,
        )
