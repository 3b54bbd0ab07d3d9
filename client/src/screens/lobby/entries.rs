//! The lobby's three lists: the player's own menu, what there is to join or watch, and who is online.

use std::ops::Range;

use tileduel_shared::protocol::{ListedParty, ListedTournament, LiveMatch, LiveRoyale, Offer, Phase};
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name, Side, TournamentId};

use crate::calendar::hours_and_minutes;
use crate::context::Context;
use crate::online::Session;
use crate::screens::choosing::ChoiceRow;
use crate::screens::people;
use crate::widgets::Item;

#[derive(Clone, PartialEq)]
pub(super) enum Entry {
    Seek,
    Choice(ChoiceRow),
    Bot,
    Invite,
    Join,
    OpenTournament,
    Tv,
    Leaderboards,
    Profile,
    Challenger(Name),
    Party(InviteCode),
    Tournament(TournamentId),
    Accept(Game, Mode),
    Watch(MatchId),
    Player(Name),
}

/// They are one menu, in three parts.
pub(super) struct Entries {
    pub items: Vec<Item<Entry>>,
    pub own: Range<usize>,
    pub open: Range<usize>,
    pub online: Range<usize>,
}

impl Entries {
    pub fn of(context: &Context) -> Entries {
        let mut items = own_menu(context);
        let own = 0..items.len();
        items.extend(context.session.iter().flat_map(|session| open_to_all(session, context.unix_time())));
        let open = own.end..items.len();
        items.extend(context.session.iter().flat_map(|session| online(session, context.choice.game)));
        Entries { online: open.end..items.len(), items, own, open }
    }

    /// The top of the part after, or before, the one that has this item. `None` if there is no other.
    pub fn next_part(&self, item: usize, forward: bool, with_own: bool) -> Option<usize> {
        let parts = [&self.own, &self.open, &self.online];
        let current = parts.iter().position(|part| part.contains(&item))?;
        let mut others = (1..3).map(|step| (current + if forward { step } else { 3 - step }) % 3);
        others.find(|&part| !parts[part].is_empty() && (with_own || part > 0)).map(|part| parts[part].start)
    }
}

fn own_menu(context: &Context) -> Vec<Item<Entry>> {
    let choice = |row: ChoiceRow| row.item(context.choice, Entry::Choice);
    let mut items = vec![
        Item::new(Entry::Seek, "Find an opponent"),
        choice(ChoiceRow::Game),
        choice(ChoiceRow::Mode),
        Item::new(Entry::Bot, "Play a bot"),
        choice(ChoiceRow::Level),
        Item::new(Entry::Invite, "Invite a friend"),
        Item::new(Entry::Join, "Join with a code"),
        Item::new(Entry::Tv, "Watch TV"),
        Item::new(Entry::Leaderboards, "Leaderboards"),
        Item::new(Entry::Profile, "My profile"),
    ];
    items.extend(context.has_version_2().then(|| Item::new(Entry::OpenTournament, "Open a tournament")));
    items
}

/// The player's own comes first, listed or not.
fn tournaments(session: &Session, unix_time: u64) -> Vec<Item<Entry>> {
    let when = |phase, starts_at: u64| match phase {
        Phase::Upcoming => format!("in {}", hours_and_minutes(starts_at.saturating_sub(unix_time).div_ceil(60))),
        Phase::Finished => "is over".into(),
        Phase::Cancelled => "called off".into(),
        _ => "is on".into(),
    };
    let own = session.tournament().latest().filter(|own| own.you.is_some() || own.opener.as_ref() == session.name());
    let mut items = Vec::from_iter(own.map(|own| {
        let label = format!("Your tournament: {}", own.name);
        Item::new(Entry::Tournament(own.id), label).detail(when(own.phase, own.starts_at))
    }));
    for ListedTournament { id, name, game, phase, starts_at, .. } in &session.newer_lists().tournaments {
        if own.is_none_or(|own| own.id != *id) {
            items.push(
                Item::new(Entry::Tournament(*id), format!("Tournament: {name}"))
                    .detail(format!("{game}, {}", when(*phase, *starts_at))),
            );
        }
    }
    items
}

fn open_to_all(session: &Session, unix_time: u64) -> Vec<Item<Entry>> {
    let mut items = Vec::new();
    for Offer { from, game, mode, .. } in session.social().received.iter().map(|standing| &standing.offer) {
        items.push(
            Item::new(Entry::Challenger(from.clone()), format!("{from} challenges you"))
                .detail(format!("{game} {mode}")),
        );
    }
    items.extend(tournaments(session, unix_time));
    for ListedParty { code, host, game, mode, members } in &session.newer_lists().parties {
        items.push(
            Item::new(Entry::Party(code.clone()), format!("{host}'s party of {members}"))
                .detail(format!("{game} {mode}")),
        );
    }
    for seek in session.lobby().waiting.iter().filter(|seek| Some(&seek.player.name) != session.name()) {
        let rating = seek.player.rating.map(|rating| format!(" {rating}")).unwrap_or_default();
        let wants = format!("waits for {} {}", seek.game, seek.mode);
        items.push(Item::new(Entry::Accept(seek.game, seek.mode), seek.player.label() + &rating).detail(wants));
    }
    for LiveRoyale { id, game, mode, first, players } in &session.newer_lists().royales {
        items.push(
            Item::new(Entry::Watch(*id), format!("{first}'s Royale of {players}")).detail(format!("{game} {mode}")),
        );
    }
    for LiveMatch { id, game, mode, players, .. } in &session.lobby().live {
        let [first, second] = Side::BOTH.map(|side| players[side].label());
        items.push(Item::new(Entry::Watch(*id), format!("{first} v {second}")).detail(format!("{game} {mode}")));
    }
    items
}

/// Those whom the player has starred come first.
fn online(session: &Session, game: Game) -> Vec<Item<Entry>> {
    if !session.has_version_2() {
        let players = session.lobby().online.iter();
        return players.map(|player| Item::new(Entry::Player(player.name.clone()), player.label())).collect();
    }
    let contacts = &session.social().contacts;
    let mut players = Vec::from_iter(&session.newer_lists().people);
    players.sort_by_key(|player| !contacts.starred.contains(&player.name));
    players.into_iter().map(|player| people::item(player, game, contacts).map(Entry::Player)).collect()
}
