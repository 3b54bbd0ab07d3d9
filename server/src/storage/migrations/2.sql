-- A private match's id is shown only to its players.
ALTER TABLE results ADD COLUMN private BIGINT NOT NULL DEFAULT 0;

-- Schema 1 does not say which matches began by invite, so all that may have are taken to be private.
UPDATE results SET private = 1
WHERE rating_after IS NULL
  AND opponent_name NOT IN ('Pebble (bot 1)', 'Flint (bot 2)', 'Quartz (bot 3)', 'Granite (bot 4)', 'Diamond (bot 5)');
