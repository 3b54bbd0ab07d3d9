-- Each server of a cluster has a journal of its own. One that is alone is server 0.
CREATE TABLE journals (
    number BIGINT NOT NULL,
    format BIGINT NOT NULL,
    rules BIGINT NOT NULL,
    body BYTES NOT NULL,
    server BIGINT NOT NULL,
    PRIMARY KEY (server, number)
);
INSERT INTO journals SELECT number, format, rules, body, 0 FROM journal;
DROP TABLE journal;
ALTER TABLE journals RENAME TO journal;

-- One row, once a cluster has used the database. Neither this table nor the next is backed up or moved.
CREATE TABLE cluster (
    id BIGINT PRIMARY KEY,
    -- In its subjects on NATS.
    name TEXT NOT NULL,
    -- Of the list of servers. It rises at each change.
    version BIGINT NOT NULL,
    -- The fingerprint of the SSH host key.
    host_key TEXT
);

-- The leases. Times are the database's, in milliseconds since 1970: of the last contact, and since when it has held.
CREATE TABLE servers (
    id BIGINT PRIMARY KEY,
    -- Of its packets.
    format BIGINT NOT NULL,
    database_at BIGINT NOT NULL,
    database_since BIGINT NOT NULL,
    nats_at BIGINT NOT NULL,
    nats_since BIGINT NOT NULL
);
