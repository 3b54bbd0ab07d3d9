//! Older protocol versions. Every part speaks the newest, and this is the one place that knows the others.

use std::borrow::Cow;

use tileduel_shared::Text;
use tileduel_shared::protocol::{Audience, Lobby, LobbyChanges, ServerMessage};
use tileduel_shared::replay::Replay;

use crate::events::{Refusal, Vocabulary};

fn can_open(file: &[u8], known: &Vocabulary) -> bool {
    let is_known = |replay: Replay| match replay {
        Replay::Royale(_) if known.is_first_version() => false,
        _ => known.has(replay.game()),
    };
    (known.has_every_game() && !known.is_first_version()) || Replay::from_bytes(file).ok().is_none_or(is_known)
}

/// Whether a message came with version 2.
fn is_of_version_2(message: &ServerMessage) -> bool {
    use ServerMessage::*;
    matches!(message, LobbyChanged(_) | Renamed { .. } | Daily(_) | DailyReplay { .. } | Site { .. } | Role { .. })
        || matches!(message, Party(_) | PartyLeft { .. } | Chat { audience: Audience::Party, .. })
        || matches!(message, Royale(_) | RoyaleUpdate(_) | RoyaleAttack(_) | RoyaleExit { .. })
        || matches!(message, RoyaleEnd(_) | RoyaleLeft | Held { .. })
        || matches!(message, Offering(_) | Offered(_) | OfferEnded { .. } | Contacts(_) | People(_) | Following { .. })
        || matches!(
            message,
            Tournament(_) | Paired { .. } | Podiums { .. } | Chat { audience: Audience::Tournament, .. }
        )
}

/// A message as a client with this vocabulary can take it, or `None` if it has no use for it.
///
/// One unknown variant, however deep, makes a version 1 client drop its link. So a message that is not named here is
/// sent to nobody, and the tests fail until it is.
pub fn step_down<'a>(message: &'a ServerMessage, known: &Vocabulary) -> Option<Cow<'a, ServerMessage>> {
    use ServerMessage::*;
    let stepped = match message {
        Held { is_held: true } if known.is_first_version() => {
            Notice { text: Text::new("The match is paused until a server answers. Nobody loses by that.") }
        }
        _ if known.is_first_version() && is_of_version_2(message) => return None,

        LobbyChanged(changes) if !known.has_every_game() => LobbyChanged(known_changes(changes.clone(), known)),
        Matches(lobby) if !known.has_every_game() => Matches(known_lobby(lobby.clone(), known)),
        Profile(profile) if !known.has_every_game() => {
            let mut profile = profile.clone();
            profile.ratings.retain(|rating| known.has(rating.game));
            profile.history.retain(|past| known.has(past.game));
            Profile(profile)
        }
        Start(start) if !known.has(start.game) => Refusal::unknown_game().into(),
        Tournament(tournament) if !known.has(tournament.game) => Refusal::unknown_game().into(),
        Leaderboard(table) if !known.has(table.game) => Refusal::unknown_game().into(),
        Seeking { game, .. } | Invited { game, .. } if !known.has(*game) => Refusal::unknown_game().into(),
        Replay { file, .. } if !can_open(file, known) => Refusal::unknown_game().about("replay"),

        Welcome(_) | Error { .. } | Notice { .. } | Pong { .. } | Restarting => return Some(Cow::Borrowed(message)),
        Matches(_) | Seeking { .. } | Invited { .. } => return Some(Cow::Borrowed(message)),
        Start(_) | Update(_) | End(_) | Saved { .. } | Rematch { .. } => return Some(Cow::Borrowed(message)),
        Left { .. } | Spectators { .. } | Chat { .. } => return Some(Cow::Borrowed(message)),
        Leaderboard(_) | Profile(_) | Replay { .. } => return Some(Cow::Borrowed(message)),
        _ if is_of_version_2(message) => return Some(Cow::Borrowed(message)),
        _ => return None,
    };
    Some(Cow::Owned(stepped))
}

fn known_lobby(mut lobby: Lobby, known: &Vocabulary) -> Lobby {
    lobby.live.retain(|live| known.has(live.game));
    lobby.waiting.retain(|seek| known.has(seek.game));
    lobby
}

fn known_changes(mut changes: LobbyChanges, known: &Vocabulary) -> LobbyChanges {
    if let Some(live) = &mut changes.live {
        live.retain(|live| known.has(live.game));
    }
    if let Some(waiting) = &mut changes.waiting {
        waiting.retain(|seek| known.has(seek.game));
    }
    if let Some(royales) = &mut changes.royales {
        royales.retain(|royale| known.has(royale.game));
    }
    if let Some(parties) = &mut changes.parties {
        parties.retain(|party| known.has(party.game));
    }
    if let Some(tournaments) = &mut changes.tournaments {
        tournaments.retain(|tournament| known.has(tournament.game));
    }
    changes
}
