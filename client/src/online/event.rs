//! What a session has to tell its owner.

use tileduel_shared::protocol::{DailyTable, Leaderboard, Offer, People, Podium, Profile};
use tileduel_shared::replay::Replay;
use tileduel_shared::versus::royale::Report;
use tileduel_shared::{MatchId, Name, Secret, Text, Update};

use super::Address;
use crate::Error;

#[derive(Debug, PartialEq)]
pub enum SessionEvent {
    /// The owner must reserve this name on its machine, and answer with [`super::Session::give_token`].
    NeedsToken {
        server: Address,
        name: Name,
    },
    /// The token that was made for this name is of no use, since the name is someone else's.
    ForgetToken {
        server: Address,
        name: Name,
    },
    /// The server knows the token by this name, as after the host has renamed its holder.
    KeepToken {
        server: Address,
        name: Name,
        token: Secret,
    },
    /// The session waits for [`super::Session::give_password`].
    NeedsPassword(Text),
    /// The first `welcome` of the session.
    Welcomed,
    /// A seek or an invite is open, or a player is followed who is in no match.
    Waiting,
    /// A match came into view, or the same one came again with a fresh snapshot.
    Started {
        is_new: bool,
    },
    /// A side of a duel changed on screen.
    Shown(Update),
    /// The same in a Royale.
    Reported(Report),
    Ended,
    /// There is no match in view any more.
    Left,
    PartyJoined,
    PartyLeft,
    /// Someone challenges the player.
    Offered(Offer),
    People(Box<People>),
    /// The tournament that was asked for has come.
    TournamentShown,
    /// It has begun or ended, and the player is in it.
    TournamentNews(Text),
    /// The player's next match in a tournament is about to start.
    Paired,
    Notice(Text),
    /// A [`super::Request`] was refused.
    Refused(Error),
    Leaderboard(Leaderboard),
    Profile(Box<Profile>),
    Podiums(Name, Vec<Podium>),
    Replay {
        id: MatchId,
        replay: Box<Replay>,
    },
    ReplayRefused(Text),
    Daily(Box<DailyTable>),
    DailyReplay(Name, Box<Replay>),
    /// A query about the daily table was refused.
    DailyRefused(Text),
    /// The session is over.
    Failed(Error),
}

/// What a message about the match in view comes to.
#[derive(PartialEq)]
pub(super) enum Heard {
    Nothing,
    /// Our copy has come apart from the server's, and needs a snapshot.
    Disagreement,
    End,
    /// The server has taken the player out of their seat.
    Unseated,
}
