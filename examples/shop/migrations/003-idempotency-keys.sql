CREATE TABLE idempotency_keys (
    scope text NOT NULL,
    key text NOT NULL,
    fingerprint text NOT NULL,
    token uuid NOT NULL,
    -- The end of the lease while there is no answer, and the end of the retention after that.
    held_until timestamptz NOT NULL,
    answer json,
    PRIMARY KEY (scope, key)
);
