CREATE TABLE schema_version (version BIGINT PRIMARY KEY);

CREATE TABLE players (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    -- The name without case or look-alike forms, as it looks in small letters and in capitals.
    look_small TEXT NOT NULL UNIQUE,
    look_capital TEXT NOT NULL UNIQUE,
    -- NULL once the host has freed the name.
    token_hash BYTES UNIQUE,
    bot BIGINT NOT NULL
);

CREATE TABLE ratings (
    player BIGINT NOT NULL,
    game TEXT NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    deviation DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    matches BIGINT NOT NULL,
    played_at BIGINT NOT NULL,
    -- These two repeat other tables, so that a leaderboard is one walk along an index.
    bot BIGINT NOT NULL,
    provisional BIGINT NOT NULL,
    PRIMARY KEY (player, game)
);
CREATE INDEX leaderboard ON ratings (game, bot, provisional, rating DESC);

-- The first opponents that a player met in rated matches, until there are enough.
CREATE TABLE opponents (
    player BIGINT NOT NULL,
    game TEXT NOT NULL,
    opponent BIGINT NOT NULL,
    PRIMARY KEY (player, game, opponent)
);

CREATE TABLE matches (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    mode TEXT NOT NULL,
    winner BIGINT,
    reason TEXT NOT NULL,
    played_at BIGINT NOT NULL,
    replay BYTES NOT NULL
);

-- Each player's history. `number` counts a player's matches from 1.
CREATE TABLE results (
    player BIGINT NOT NULL,
    number BIGINT NOT NULL,
    match_id TEXT NOT NULL,
    game TEXT NOT NULL,
    opponent_name TEXT NOT NULL,
    verdict TEXT NOT NULL,
    rating_before BIGINT,
    rating_after BIGINT,
    PRIMARY KEY (player, number)
);
CREATE INDEX rating_chart ON results (player, game, number, rating_after) WHERE rating_after IS NOT NULL;

CREATE TABLE pairs (
    player BIGINT NOT NULL,
    opponent BIGINT NOT NULL,
    wins BIGINT NOT NULL,
    draws BIGINT NOT NULL,
    losses BIGINT NOT NULL,
    -- The UTC day, counted from 1970, of the pair's last match, and how many were rated on it.
    day BIGINT NOT NULL,
    rated_that_day BIGINT NOT NULL,
    PRIMARY KEY (player, opponent)
);

CREATE TABLE journal (
    number BIGINT PRIMARY KEY,
    format BIGINT NOT NULL,
    rules BIGINT NOT NULL,
    body BYTES NOT NULL
);

CREATE TABLE bans (name TEXT NOT NULL, network TEXT);
