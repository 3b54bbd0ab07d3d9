//! The lobby's three lists: the player's own menu, what there is to join or watch, and who is online.

use std::ops::Range;

use tileduel_shared::protocol::{ListedParty, LiveMatch, LiveRoyale, Offer};
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Name, Side};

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
    Tv,
    Leaderboards,
    Profile,
    Challenger(Name),
    Party(InviteCode),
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
        items.extend(context.session.iter().flat_map(open_to_all));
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
    vec![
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
    ]
}

fn open_to_all(session: &Session) -> Vec<Item<Entry>> {
    let mut items = Vec::new();
    for Offer { from, game, mode, .. } in session.social().received.iter().map(|standing| &standing.offer) {
        items.push(
            Item::new(Entry::Challenger(from.clone()), format!("{from} challenges you"))
                .detail(format!("{game} {mode}")),
        );
    }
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
