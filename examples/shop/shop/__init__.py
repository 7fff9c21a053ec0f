"""A small shop on Flask and PostgreSQL."""
