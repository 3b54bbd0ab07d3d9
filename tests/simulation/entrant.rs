//! What someone at a tournament does while they have no match at stake.

use tileduel_client::internals::{Request, Session};
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, TournamentPlan};
use tileduel_shared::{InviteCode, Rng, Text};

use crate::visitor::{Habits, name_of};

/// They are the first visitors, and the first of them is the organiser.
pub const ENTRANTS: usize = 6;

/// `codes` are those of the others' invites, parties and tournaments.
pub fn act(number: usize, session: &mut Session, habits: Habits, codes: &[InviteCode], rng: &mut Rng) {
    let Habits { game, mode, .. } = habits;
    if session.awaits_answer() || rng.chance(70) {
        return;
    }
    let Some(tournament) = session.tournament().latest().cloned() else {
        if number == 0 {
            let (starts_in_s, private) = (rng.below(10), rng.chance(30));
            let plan = TournamentPlan {
                starts_in_s,
                private,
                rated: true,
                guests: true,
                ..TournamentPlan::new("Cup", game, mode, 5)
            };
            session.request(Request::Tournament(ClientMessage::OpenTournament(plan)));
        } else if let Some(code) = codes.last() {
            session.request(Request::Join { code: code.clone() });
        }
        return;
    };
    let id = tournament.id;
    match (rng.below(400), tournament.live.first()) {
        (0..100, _) if !session.tournament().is_entered() => session.tell(ClientMessage::EnterTournament { id }),
        (100..110, _) => session.tell(ClientMessage::PauseTournament { id }),
        (110..115, _) => session.tell(ClientMessage::LeaveTournament { id }),
        (115..145, _) => session.leave(),
        (145..155, _) => session.request(Request::Seek { game, mode }),
        (155..160, _) => session.request(Request::OpenParty { game, mode, public: true }),
        (160..163, _) => session.request(Request::Challenge { game, mode, level: Level::ALL[0] }),
        (163..220, Some(live)) if session.party().is_none() => session.request(Request::TopMatch { id: live.id }),
        (220..240, _) => {
            let text = Text::new(format!("{} cheers {}", name_of(number), rng.next_u64()));
            session.tell(ClientMessage::TournamentChat { text });
        }
        (240..244, _) => session.tell(ClientMessage::RemoveEntrant { id, name: name_of(ENTRANTS - 1) }),
        (244, _) if rng.chance(30) => session.tell(ClientMessage::CancelTournament { id }),
        _ => {}
    }
}
