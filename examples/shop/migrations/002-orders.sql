CREATE TABLE orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES customers,
    product text NOT NULL,
    note text NOT NULL,
    gift boolean NOT NULL
);
CREATE INDEX ON orders (customer_id, id);

-- A balance is the sum of its charges, so two orders never wait for one row.
CREATE TABLE charges (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES customers,
    cents integer NOT NULL
);
CREATE INDEX ON charges (customer_id);

CREATE TABLE receipt_jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id bigint NOT NULL REFERENCES orders
);

CREATE TABLE receipts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id bigint NOT NULL REFERENCES orders
);
