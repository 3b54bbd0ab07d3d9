//! What the host can do to the people on the server.

use std::net::IpAddr;

use tileduel_shared::protocol::{ErrorCode, ServerMessage};
use tileduel_shared::{Name, Side, Text};

use super::{Hub, Peer, PeerId, Place, Refusal};
use crate::admin::Command;
use crate::identity::Looks;
use crate::storage::{Ban, Chore};

#[derive(Default)]
pub(super) struct Sanctions {
    bans: Vec<(Looks, Ban)>,
    muted: Vec<Looks>,
}

impl Sanctions {
    pub fn add_ban(&mut self, ban: Ban) {
        self.bans.push((Looks::of(&ban.name), ban));
    }

    pub fn is_banned(&self, looks: &Looks, network: IpAddr) -> bool {
        self.bans.iter().any(|(banned, ban)| banned.like(looks) || ban.network == Some(network))
    }

    pub fn is_muted(&self, looks: &Looks) -> bool {
        self.muted.iter().any(|muted| muted.like(looks))
    }

    fn ban_list(&self) -> Chore {
        Chore::KeepBans(self.bans.iter().map(|(_, ban)| ban.clone()).collect())
    }
}

fn lines(rows: impl Iterator<Item = String>, none: &str) -> String {
    let mut rows: Vec<String> = rows.collect();
    rows.sort();
    if rows.is_empty() { none.into() } else { rows.join("\n") }
}

impl Hub {
    /// Carries out a command. Gives what to tell the host, once the database has done the chore if there is one.
    pub(crate) fn administer(&mut self, command: Command) -> Result<(String, Option<Chore>), String> {
        let report = match command {
            Command::Players => {
                lines(self.peers.values().filter_map(|peer| self.describe(peer)), "nobody is connected")
            }
            Command::Matches => self.describe_matches(),
            Command::Bans => {
                let address = |ban: &Ban| ban.network.map(|network| format!("\t{network}")).unwrap_or_default();
                lines(
                    self.sanctions.bans.iter().map(|(_, ban)| format!("{}{}", ban.name, address(ban))),
                    "nobody is banned",
                )
            }
            Command::Kick(name) => {
                let id = self.connected(&name)?;
                self.expel(id, Refusal::new(ErrorCode::Kicked, "the host has removed you from the server"));
                format!("kicked {name}")
            }
            Command::Ban(name) => return Ok((self.ban(name), Some(self.sanctions.ban_list()))),
            Command::Unban(name) => {
                let (looks, before) = (Looks::of(&name), self.sanctions.bans.len());
                self.sanctions.bans.retain(|(banned, _)| !banned.like(&looks));
                if self.sanctions.bans.len() == before {
                    return Err(format!("{name} is not banned; \"tileduel admin bans\" lists who is"));
                }
                return Ok((format!("unbanned {name}"), Some(self.sanctions.ban_list())));
            }
            Command::Mute(name) => {
                self.sanctions.muted.push(Looks::of(&name));
                format!("muted {name} until the server restarts")
            }
            Command::Unmute(name) => {
                let looks = Looks::of(&name);
                self.sanctions.muted.retain(|muted| !muted.like(&looks));
                format!("unmuted {name}")
            }
            Command::Announce(text) => {
                self.tell_everyone(ServerMessage::Notice { text: Text::new(format!("Host: {text}")) }, |_| true);
                format!("told {} connected", self.online.len())
            }
            Command::Free(name) => {
                if let Ok(id) = self.connected(&name) {
                    self.expel(id, Refusal::new(ErrorCode::Kicked, "the host has freed your name"));
                }
                return Ok((
                    format!("freed {name}: the next to use it gets it, with its history"),
                    Some(Chore::Free(name)),
                ));
            }
            Command::Backup(path) => return Ok((format!("wrote {}", path.display()), Some(Chore::Backup(path)))),
        };
        Ok((report, None))
    }

    fn connected(&self, name: &Name) -> Result<PeerId, String> {
        let missing = || format!("{name} is not connected; \"tileduel admin players\" lists who is");
        self.find_by_name(&Looks::of(name)).ok_or_else(missing)
    }

    /// Removes a peer, who resigns a match that is on.
    fn expel(&mut self, id: PeerId, refusal: Refusal) {
        self.go_to_lobby(id);
        self.dismiss(id, refusal);
    }

    fn ban(&mut self, name: Name) -> String {
        let peer = self.connected(&name).ok();
        // Loopback is the host, or everyone behind a proxy that is not trusted.
        let network = peer.and_then(|id| Some(self.peers.get(&id)?.network)).filter(|network| !network.is_loopback());
        if let Some(id) = peer {
            self.expel(id, Refusal::new(ErrorCode::Banned, "you are banned from this server"));
        }
        let report = match (network, peer) {
            (Some(network), _) => format!("banned {name} and {network}"),
            (None, Some(_)) => format!("banned {name}"),
            (None, None) => format!("banned the name {name}; nobody of that name is connected, so check its spelling"),
        };
        self.sanctions.add_ban(Ban { name, network });
        report
    }

    fn describe(&self, peer: &Peer) -> Option<String> {
        let id_of = |room| self.rooms.get(room).map(|room| room.card.id.to_string()).unwrap_or_default();
        let place = match &peer.place {
            Place::Lobby => "in the lobby".into(),
            Place::Seeking | Place::Inviting(_) => "waiting for an opponent".into(),
            Place::Seated(room, _) if self.rooms.get(room).is_some_and(|room| !room.is_live()) => {
                format!("done with {}", id_of(room))
            }
            Place::Seated(room, _) => format!("playing {}", id_of(room)),
            Place::Watching(room) => format!("watching {}", id_of(room)),
        };
        Some(format!("{}\t{}\t{place}", peer.member.as_ref()?.identity.name, peer.network))
    }

    fn describe_matches(&self) -> String {
        let live = self.rooms.values().filter(|room| room.is_live()).map(|room| room.listing(self.out.now));
        let rows = live.map(|live| {
            let [first, second] = Side::BOTH.map(|side| format!("{} {}", live.players[side].name, live.scores[side]));
            format!("{}\t{} {}\t{first}\t{second}\t{} watching", live.id, live.game, live.mode, live.spectators)
        });
        lines(rows, "no match is on")
    }
}
