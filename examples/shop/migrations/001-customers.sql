CREATE EXTENSION pgcrypto;

CREATE TABLE customers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    password_hash text NOT NULL
);

CREATE TABLE logins (
    token_hash bytea PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES customers,
    expires timestamptz NOT NULL
);
