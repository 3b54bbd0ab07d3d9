-- A rating is provisional by its deviation, so nobody's opponents are counted any more.
DROP TABLE opponents;

-- Leads from one player's row of a match to the other's.
CREATE INDEX results_by_match ON results (match_id);

-- A Royale is in nobody's history, and is found by this when one of its players' names changes.
CREATE TABLE royale_players (player BIGINT NOT NULL, match_id TEXT NOT NULL, PRIMARY KEY (player, match_id));

-- The bans and mutes that hold now. Each applies to whichever it has of a name, a token and a network.
CREATE TABLE sanctions (
    number BIGINT PRIMARY KEY,
    penalty TEXT NOT NULL,
    name TEXT,
    -- Whoever has that name, which keeps them off the leaderboards.
    player BIGINT,
    token_hash BYTES,
    network TEXT,
    reason TEXT NOT NULL,
    ends_at BIGINT,
    -- NULL for the host.
    moderator TEXT
);
INSERT INTO sanctions SELECT ROW_NUMBER() OVER (), 'ban', name, NULL, NULL, network, '', NULL, NULL FROM bans;
DROP TABLE bans;
CREATE VIEW banned AS SELECT player FROM sanctions WHERE penalty = 'ban' AND player IS NOT NULL;

CREATE TABLE moderators (player BIGINT PRIMARY KEY);

-- When each player was first and last here. Older databases know that only from their matches.
CREATE TABLE seen (player BIGINT PRIMARY KEY, first_at BIGINT NOT NULL, last_at BIGINT NOT NULL);
INSERT INTO seen SELECT player, MIN(played_at), MAX(played_at) FROM results JOIN matches ON id = match_id GROUP BY player;

-- Where each name, a guest's too, has lately connected from.
CREATE TABLE addresses (
    name TEXT NOT NULL,
    network TEXT NOT NULL,
    guest BIGINT NOT NULL,
    way TEXT NOT NULL,
    -- In milliseconds since 1970, which tells the latest address from one of the same second.
    first_ms BIGINT NOT NULL,
    last_ms BIGINT NOT NULL,
    PRIMARY KEY (name, network)
);
CREATE INDEX names_by_network ON addresses (network);

-- A player who has been renamed or erased, until nothing stored has their old name any more.
CREATE TABLE name_changes (player BIGINT PRIMARY KEY, old_name TEXT NOT NULL, token_hash BYTES);
