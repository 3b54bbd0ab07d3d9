//! What one of a group of friends does while they have no match at stake.

use tileduel_client::internals::{Request, Session};
use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{ClientMessage, Party, PartySettings};
use tileduel_shared::{Game, InviteCode, Mode, Name, Rng, Text};

use crate::visitor::{Habits, name_of};

/// They are the first visitors.
pub const FRIENDS: usize = 5;

pub struct Friend<'a> {
    pub number: usize,
    pub session: &'a mut Session,
    pub habits: Habits,
    /// Of the others' invites and parties, and of the last party that this friend was in.
    pub codes: &'a [InviteCode],
    pub rng: &'a mut Rng,
}

impl Friend<'_> {
    pub fn act(mut self) {
        match self.session.party().cloned() {
            party if self.habits.whims == 0 => self.gather_for_royale(party),
            _ if self.rng.chance(70) => {}
            Some(party) if party.live.is_some() && self.rng.chance(80) => {}
            Some(party) if self.rng.chance(92) => self.act_in(&party),
            _ => self.act_outside(),
        }
    }

    fn gather_for_royale(self, party: Option<Party>) {
        let Habits { game, mode, .. } = self.habits;
        match (party, self.codes.first()) {
            (Some(party), _) if party.members.len() == FRIENDS && party.live.is_none() => {
                self.session.tell(ClientMessage::Ready);
            }
            (Some(_), _) => {}
            _ if self.session.awaits_answer() => {}
            (None, Some(code)) => self.session.request(Request::Join { code: code.clone() }),
            (None, None) if self.number == 0 => self.session.request(Request::OpenParty { game, mode, public: false }),
            (None, None) => {}
        }
    }

    fn act_in(&mut self, party: &Party) {
        let is_host = self.session.name() == Some(&party.host);
        let message = match self.rng.below(100) {
            0..3 => return self.session.leave(),
            3..6 => ClientMessage::Unready,
            6..12 => ClientMessage::SitOut { watch: self.rng.chance(40) },
            12..14 => ClientMessage::RemoveMember { name: self.someone() },
            14..40 if is_host => ClientMessage::SetParty(self.settings()),
            40..55 if is_host => ClientMessage::StartParty,
            _ => ClientMessage::Ready,
        };
        self.session.tell(message);
    }

    fn settings(&mut self) -> PartySettings {
        PartySettings {
            game: Game::ALL[self.rng.below(Game::ALL.len() as u32) as usize],
            mode: Mode::ALL[self.rng.below(2) as usize],
            wins: 1 + self.rng.below(2) as u8,
            bots: self.rng.below(4).saturating_sub(1) as u8,
            level: Level::ALL[0],
            public: self.rng.chance(60),
        }
    }

    fn act_outside(&mut self) {
        let Habits { game, mode, .. } = self.habits;
        let challenger = self.session.social().received.first().map(|standing| standing.offer.from.clone());
        // A star would take a block back, so the two are never for the same friend.
        let [liked, disliked] = [1, 2].map(|step| name_of((self.number + step) % FRIENDS));
        let code = self.codes.get(self.rng.below(self.codes.len().max(1) as u32) as usize).cloned();
        let command = match (self.rng.below(100), challenger, code) {
            (0..40, Some(from), _) => format!("/accept {from}"),
            (40..50, Some(from), _) => format!("/decline {from}"),
            (0..60, _, Some(code)) => return self.session.request(Request::Join { code }),
            (0..20 | 60..62, ..) => {
                return self.session.request(Request::OpenParty { game, mode, public: self.rng.chance(50) });
            }
            (62..65, ..) => {
                let players = 3 + self.rng.below(3) as u8;
                return self.session.request(Request::ChallengeBots { game, mode, level: Level::ALL[0], players });
            }
            (65..72, ..) => return self.session.request(Request::Seek { game, mode }),
            (72..74, ..) => return self.session.request(Request::Tv { step: 0 }),
            (74..78, ..) => format!("/follow {}", self.someone()),
            (78..82, ..) => format!("/star {liked}"),
            (82..84, ..) => format!("/unstar {liked}"),
            (84..94, ..) if self.number < 2 => format!("/block {disliked}"),
            _ => format!("/challenge {}", self.someone()),
        };
        self.session.chat(Text::new(command), game, mode);
    }

    fn someone(&mut self) -> Name {
        name_of(self.rng.below(FRIENDS as u32) as usize)
    }
}
