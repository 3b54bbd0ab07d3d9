//! Other players: the list of them, and what can be done with one.

mod card;
mod list;
mod moderate;

use tileduel_shared::bots::Level;
use tileduel_shared::protocol::{Contacts, Doing, OnlinePlayer};
use tileduel_shared::{Game, Name};

use super::profile::ProfileScreen;
use super::{Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::widgets::Item;
use card::PlayerCard;
use list::PeopleList;

/// Takes the keys and clicks that lead to a player from any screen.
pub(crate) fn meet(action: Action, screen: &dyn Screen, context: &mut Context) -> Next {
    let mut names = screen.names(context);
    let challenger = context.social().and_then(|social| social.received.first());
    match action {
        Action::Answer => match challenger.map(|standing| standing.offer.from.clone()) {
            Some(name) if screen.role() == Role::Player => Next::replace(PlayerCard::open(name, context)),
            Some(name) => open_player(name, context),
            None => Next::Stay,
        },
        Action::PickName(place) if place < names.len() => open_player(names.swap_remove(place), context),
        _ if matches!(screen.role(), Role::People | Role::Player) => Next::Stay,
        _ => {
            names.retain(|name| name != context.own_name() && Level::of_bot(name).is_none());
            match <[Name; 1]>::try_from(names) {
                Ok([name]) => open_player(name, context),
                Err(_) if !context.has_version_2() => {
                    context.toast("This server has no list of players; ask the host to update tileduel.");
                    Next::Stay
                }
                Err(names) => Next::push(PeopleList::new(names)),
            }
        }
    }
}

/// A player's card, or only their profile where nothing else can be done.
pub(super) fn open_player(name: Name, context: &mut Context) -> Next {
    if let Some(level) = Level::of_bot(&name) {
        context.toast(format!("That is a built-in bot of level {level}."));
        Next::Stay
    } else if context.is_offline() {
        Next::Stay
    } else if name == *context.own_name() || !context.has_version_2() {
        Next::push(ProfileScreen::open(name, context))
    } else {
        Next::push(PlayerCard::open(name, context))
    }
}

fn doing_in_words(doing: Doing) -> &'static str {
    match doing {
        Doing::Waiting => "waiting",
        Doing::Playing => "playing",
        Doing::Watching => "watching",
        Doing::InParty => "in party",
        _ => "free",
    }
}

fn starred(name: &Name, contacts: &Contacts) -> String {
    format!("{}{name}", if contacts.starred.contains(name) { "★ " } else { "" })
}

/// A row of a list, with the rating in one game.
pub(super) fn item(player: &OnlinePlayer, game: Game, contacts: &Contacts) -> Item<Name> {
    let rating = player.ratings.iter().find(|&&(own, _)| own == game).map(|(_, rating)| format!("{rating} "));
    let doing = if contacts.blocked.contains(&player.name) { "blocked" } else { doing_in_words(player.doing) };
    let label = starred(&player.name, contacts) + if player.bot { " (bot)" } else { "" };
    Item::new(player.name.clone(), label).detail(format!("{}{doing:>8}", rating.unwrap_or_default()))
}
