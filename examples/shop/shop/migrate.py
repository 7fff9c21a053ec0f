"""Applies the migrations that the database has not seen, in order."""

from contextlib import closing
from pathlib import Path

from shop.database import Database

MIGRATIONS = Path(__file__).parent.parent / "migrations"


def main() -> None:
    with closing(Database()) as db, db.transaction():
        db.run("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)")
        applied = {row["name"] for row in db.run("SELECT name FROM migrations")}
        for file in sorted(MIGRATIONS.glob("*.sql")):
            if file.name not in applied:
                db.run(file.read_text())
                db.run("INSERT INTO migrations VALUES (%(name)s)", name=file.name)


if __name__ == "__main__":
    main()
