-- Each name's first try at a daily puzzle. `day` is counted from 1970, and `number` counts a table's entries from 1.
CREATE TABLE daily (
    day BIGINT NOT NULL,
    game TEXT NOT NULL,
    player BIGINT NOT NULL,
    number BIGINT NOT NULL,
    score BIGINT NOT NULL,
    replay BYTES NOT NULL,
    PRIMARY KEY (day, game, player)
);
CREATE INDEX daily_table ON daily (day, game, score DESC, number);

-- The SSH keys that have files, by the hash of their token.
CREATE TABLE guest_keys (token_hash BYTES PRIMARY KEY, saved_at BIGINT NOT NULL);
CREATE INDEX guest_keys_by_age ON guest_keys (saved_at);

-- What the client would keep in its data directory.
CREATE TABLE guest_files (
    token_hash BYTES NOT NULL,
    name TEXT NOT NULL,
    content BYTES NOT NULL,
    PRIMARY KEY (token_hash, name)
);
