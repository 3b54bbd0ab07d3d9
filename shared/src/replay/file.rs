//! A replay as it is stored. The order of the fields and variants here is the format, so it never changes.

use serde::{Deserialize, Serialize};

use super::{Replay, RoyaleReplay, RulesVersion, SoloReplay, VersusReplay};
use crate::log::Log;
use crate::solo::Settings;
use crate::versus::royale::RoyaleLog;
use crate::versus::{Outcome, Reason, Setup};
use crate::{Game, Invalid, MatchId, Mode, Name, Side, Sides, binary};

const MAGIC: &[u8] = b"TDRP";
/// Format 2 is format 1 with Blast and Royale. A file names the oldest that holds it, so that an older tileduel
/// opens all that it can, and takes the rest for newer, not for damaged.
const FORMAT: u16 = 2;
/// The largest replay file. The longest game that the rules allow fits.
pub const MAX_BYTES: usize = 1 << 20;
/// The ending of a replay file's name.
pub const EXTENSION: &str = "tdr";

#[derive(Serialize, Deserialize)]
enum Body {
    Versus(StoredVersus),
    Solo(StoredSolo),
    Royale(StoredRoyale),
}

#[derive(Serialize, Deserialize)]
struct StoredVersus {
    id: MatchId,
    played_at: u64,
    names: Sides<Name>,
    game: Game,
    mode: Mode,
    seed: u64,
    winner: Option<Side>,
    reason: Reason,
    scores: Sides<u32>,
    reached: Sides<u32>,
    log: Log,
}

#[derive(Serialize, Deserialize)]
struct StoredSolo {
    played_at: u64,
    game: Game,
    fours: u32,
    start_tiles: u32,
    winning_tile: u32,
    swaps: Option<u32>,
    seed: u64,
    score: u32,
    assisted: bool,
    daily: bool,
    log: Log,
}

#[derive(Serialize, Deserialize)]
struct StoredRoyale {
    id: MatchId,
    played_at: u64,
    names: Vec<Name>,
    game: Game,
    mode: Mode,
    seed: u64,
    places: Vec<u8>,
    reason: Reason,
    scores: Vec<u32>,
    reached: Vec<u32>,
    log: RoyaleLog,
}

pub(super) fn write(replay: &Replay) -> Vec<u8> {
    let (rules, body) = match replay {
        Replay::Versus(versus) => (versus.rules, Body::Versus(StoredVersus::of(versus))),
        Replay::Solo(solo) => (solo.rules, Body::Solo(StoredSolo::of(solo))),
        Replay::Royale(royale) => (royale.rules, Body::Royale(StoredRoyale::of(royale))),
    };
    let format: u16 = match replay.game() {
        _ if matches!(replay, Replay::Royale(_)) => 2,
        Game::Classic | Game::Chain | Game::Match3 => 1,
        Game::Blast => 2,
    };
    let mut bytes = [MAGIC, &format.to_le_bytes(), &rules.number().to_le_bytes(), &binary::pack(&body)].concat();
    let checksum = crc32fast::hash(&bytes);
    bytes.extend(checksum.to_le_bytes());
    bytes
}

/// Versions count up from 1, so one that needs its second byte is damage.
pub(super) fn is_newer(bytes: &[u8]) -> bool {
    let Some(&[format, 0, rules, 0, ..]) = bytes.strip_prefix(MAGIC) else { return false };
    u16::from(format) > FORMAT || u16::from(rules) > RulesVersion::CURRENT.number()
}

pub(super) fn read(bytes: &[u8]) -> Result<Replay, Invalid> {
    if !bytes.starts_with(MAGIC) {
        return Err(Invalid::new("it is not a tileduel replay"));
    }
    if bytes.len() > MAX_BYTES {
        return Err(Invalid::new("it is over 1 MiB, which no replay is"));
    }
    let damaged = || Invalid::new("it is cut short or altered: its checksum does not match");
    let (summed, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let (header, body) = summed.split_first_chunk::<8>().ok_or_else(damaged)?;

    // The versions come before the checksum, which a later format may compute in another way.
    let format = u16::from_le_bytes([header[4], header[5]]);
    if !(1..=FORMAT).contains(&format) {
        return Err(unknown_version("format", format, FORMAT));
    }
    let rules = u16::from_le_bytes([header[6], header[7]]);
    let Some(rules) = RulesVersion::from_number(rules) else {
        return Err(unknown_version("rules", rules, RulesVersion::CURRENT.number()));
    };
    if crc32fast::hash(summed).to_le_bytes() != *checksum {
        return Err(damaged());
    }

    let body = binary::unpack(body).map_err(|cause| Invalid::new(format!("it is damaged: {cause}")))?;
    match body {
        Body::Versus(stored) => Ok(Replay::Versus(stored.into_replay(rules))),
        Body::Solo(stored) => stored.into_replay(rules).map(Replay::Solo),
        Body::Royale(stored) => stored.into_replay(rules).map(Replay::Royale),
    }
}

fn unknown_version(of: &str, version: u16, newest: u16) -> Invalid {
    if version > newest {
        Invalid::new(format!(
            "it has {of} version {version}, and this tileduel knows {newest}; install a newer tileduel"
        ))
    } else {
        Invalid::new(format!("it is damaged: it has {of} version {version}, which no tileduel writes"))
    }
}

impl StoredVersus {
    fn of(replay: &VersusReplay) -> StoredVersus {
        StoredVersus {
            id: replay.id,
            played_at: replay.played_at,
            names: replay.names.clone(),
            game: replay.setup.game,
            mode: replay.setup.mode,
            seed: replay.setup.seed,
            winner: replay.outcome.winner,
            reason: replay.outcome.reason,
            scores: replay.scores,
            reached: replay.reached,
            log: replay.log.clone(),
        }
    }

    fn into_replay(self, rules: RulesVersion) -> VersusReplay {
        let StoredVersus { id, played_at, names, game, mode, seed, winner, reason, scores, reached, log } = self;
        let setup = Setup { game, mode, seed };
        let outcome = Outcome { winner, reason };
        VersusReplay { id, played_at, names, setup, outcome, scores, reached, log, rules }
    }
}

impl StoredRoyale {
    fn of(replay: &RoyaleReplay) -> StoredRoyale {
        let RoyaleReplay { id, played_at, names, setup, places, reason, scores, reached, log, .. } = replay.clone();
        let Setup { game, mode, seed } = setup;
        StoredRoyale { id, played_at, names, game, mode, seed, places, reason, scores, reached, log }
    }

    fn into_replay(self, rules: RulesVersion) -> Result<RoyaleReplay, Invalid> {
        let StoredRoyale { id, played_at, names, game, mode, seed, places, reason, scores, reached, log } = self;
        let setup = Setup { game, mode, seed };
        let replay = RoyaleReplay { id, played_at, names, setup, places, reason, scores, reached, log, rules };
        replay.check_sides()?;
        Ok(replay)
    }
}

impl StoredSolo {
    fn of(replay: &SoloReplay) -> StoredSolo {
        let Settings { game, fours, start_tiles, winning_tile, swaps } = replay.settings;
        let SoloReplay { played_at, seed, score, assisted, daily, .. } = *replay;
        let log = replay.log.clone();
        StoredSolo { played_at, game, fours, start_tiles, winning_tile, swaps, seed, score, assisted, daily, log }
    }

    fn into_replay(self, rules: RulesVersion) -> Result<SoloReplay, Invalid> {
        let StoredSolo { played_at, game, fours, start_tiles, winning_tile, swaps, seed, score, assisted, daily, log } =
            self;
        let settings = Settings { game, fours, start_tiles, winning_tile, swaps };
        settings.check()?;
        Ok(SoloReplay { played_at, settings, seed, score, assisted, daily, log, rules })
    }
}
