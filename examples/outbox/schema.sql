-- An order's row is also the record of its key.
CREATE TABLE orders (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    customer text NOT NULL,
    key text NOT NULL,
    note text NOT NULL,
    UNIQUE (customer, key)
);

-- The calls that the provider is still owed. A row's id is its key there.
CREATE TABLE outbox (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    body text NOT NULL,
    tries integer NOT NULL DEFAULT 0,
    due_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON outbox (due_at);
