CREATE TABLE tournaments (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL,
    name TEXT NOT NULL,
    game TEXT NOT NULL,
    mode TEXT NOT NULL,
    minutes BIGINT NOT NULL,
    private BIGINT NOT NULL,
    rated BIGINT NOT NULL,
    guests BIGINT NOT NULL,
    bots BIGINT NOT NULL,
    -- Both are NULL for the server's host.
    opener_token_hash BYTES,
    opener_name TEXT,
    starts_at BIGINT NOT NULL,
    phase TEXT NOT NULL,
    -- How far its clock has run.
    played_ms BIGINT NOT NULL
);

-- `player` is NULL for a guest. `number` counts a tournament's entrants from 0.
CREATE TABLE entrants (
    tournament TEXT NOT NULL,
    token_hash BYTES NOT NULL,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    player BIGINT,
    bot BIGINT NOT NULL,
    rating BIGINT NOT NULL,
    participation TEXT NOT NULL,
    PRIMARY KEY (tournament, token_hash)
);

-- Written with the match. Every entrant's points follow from these rows alone.
CREATE TABLE tournament_results (
    tournament TEXT NOT NULL,
    match_id TEXT NOT NULL,
    played_at BIGINT NOT NULL,
    first_token_hash BYTES NOT NULL,
    first_name TEXT NOT NULL,
    first_verdict TEXT NOT NULL,
    second_token_hash BYTES NOT NULL,
    second_name TEXT NOT NULL,
    second_verdict TEXT NOT NULL,
    PRIMARY KEY (tournament, match_id)
);

CREATE TABLE podiums (
    player BIGINT NOT NULL,
    tournament TEXT NOT NULL,
    place BIGINT NOT NULL,
    entrants BIGINT NOT NULL,
    PRIMARY KEY (player, tournament)
);
