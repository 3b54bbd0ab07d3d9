-- `body` is JSON of that format, which `storage/parties.rs` describes.
CREATE TABLE parties (code TEXT PRIMARY KEY, format BIGINT NOT NULL, body TEXT NOT NULL);

-- Whom a player has starred and blocked, one name to a line, and who may challenge them.
CREATE TABLE contacts (
    player BIGINT PRIMARY KEY,
    starred TEXT NOT NULL,
    blocked TEXT NOT NULL,
    offers_from TEXT NOT NULL
);
