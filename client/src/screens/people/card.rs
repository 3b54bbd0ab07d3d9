//! One other player, and all that can be done about them: challenge, follow, star, block.

use tileduel_shared::protocol::{ClientMessage, OnlinePlayer};
use tileduel_shared::{Name, Text, TournamentId};

use super::moderate::ModerateForm;
use crate::calendar::next_second;
use crate::context::{Choice, Context};
use crate::input::Action;
use crate::online::{Query, Request, SessionEvent};
use crate::screens::choosing::ChoiceRow;
use crate::screens::profile::ProfileScreen;
use crate::screens::setup::draw_form;
use crate::screens::{Areas, Hints, Next, Role, Screen, menu_hints};
use crate::widgets::{Canvas, Item, LiveMenu, Outcome};

/// For this long, Enter was meant for the item that was there before.
const SURPRISE_MS: u64 = 1_000;

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Accept,
    Decline,
    Challenge,
    Waiting,
    Choice(ChoiceRow),
    Follow,
    Profile,
    Star,
    Block,
    Moderate,
    Remove,
    RemoveEntrant(TournamentId),
}

pub(super) struct PlayerCard {
    name: Name,
    /// `None` until the server has answered, and then `Some(None)` if they are not online.
    found: Option<Option<OnlinePlayer>>,
    menu: LiveMenu<Entry>,
    /// It was opened to answer their challenge.
    is_answering: bool,
    /// When a challenge of theirs took the place of the first item.
    surprised_at: Option<u64>,
    asks_to_remove: Option<TournamentId>,
    /// Something may have happened to them, such as what this moderator has just done.
    is_stale: bool,
}

impl PlayerCard {
    pub fn open(name: Name, context: &mut Context) -> PlayerCard {
        context.query(Query::People { search: Text::new(&*name) });
        let is_answering = context.social().is_some_and(|social| social.offer_from(&name).is_some());
        PlayerCard {
            name,
            found: None,
            menu: LiveMenu::default(),
            is_answering,
            surprised_at: None,
            asks_to_remove: None,
            is_stale: false,
        }
    }

    fn items(&self, context: &Context) -> Vec<Item<Entry>> {
        let Some(social) = context.social() else { return Vec::new() };
        let seconds = |lapses_at: u64| format!("{} s", lapses_at.saturating_sub(context.now).div_ceil(1000));
        let is_blocked = social.contacts.blocked.contains(&self.name);
        let sent = social.sent.as_ref().filter(|sent| sent.offer.to == self.name);
        let mut items = Vec::new();
        if let Some(standing) = social.offer_from(&self.name) {
            let label = format!("Accept: {} {}", standing.offer.game, standing.offer.mode);
            items.push(Item::new(Entry::Accept, label).detail(seconds(standing.lapses_at)));
            items.push(Item::new(Entry::Decline, "Decline"));
        } else if let Some(sent) = sent {
            items.push(Item::new(Entry::Waiting, "Waiting for an answer").detail(seconds(sent.lapses_at)));
        } else if !is_blocked {
            items.push(Item::new(Entry::Challenge, "Challenge"));
            items.extend([ChoiceRow::Game, ChoiceRow::Mode].map(|row| row.item(context.choice, Entry::Choice)));
        }
        let is_starred = social.contacts.starred.contains(&self.name);
        items.extend([
            Item::new(Entry::Follow, "Follow").detail("watch all their matches"),
            Item::new(Entry::Profile, "Profile"),
            Item::new(Entry::Star, if is_starred { "Unstar" } else { "Star" }).detail("hear when they arrive"),
            Item::new(Entry::Block, if is_blocked { "Unblock" } else { "Block" }).detail("they are not told"),
        ]);
        if social.is_moderator {
            items.push(Item::new(Entry::Moderate, "Moderate").detail("mute, kick or ban"));
        }
        let hosted = context.party().filter(|party| party.host == *context.own_name());
        if hosted.is_some_and(|party| party.member(&self.name).is_some()) {
            items.push(Item::new(Entry::Remove, "Remove from the party").detail("for good"));
        }
        let opened = context.tournament().filter(|own| context.has_opened(own) && !own.phase.is_over());
        if let Some(opened) = opened.filter(|own| own.standings.iter().any(|entrant| entrant.name == self.name)) {
            items.push(Item::new(Entry::RemoveEntrant(opened.id), "Remove from the tournament").detail("for good"));
        }
        items
    }

    fn standing(&self) -> String {
        let player = match &self.found {
            None => return String::new(),
            Some(None) => return format!("{} is not online.", self.name),
            Some(Some(player)) => player,
        };
        let ratings = Vec::from_iter(player.ratings.iter().map(|(game, rating)| format!("{rating} in {game}")));
        let ratings = if ratings.is_empty() { "No rating yet".into() } else { format!("Rated {}", ratings.join(", ")) };
        format!("{} is online: {}. {ratings}.", self.name, super::doing_in_words(player.doing))
    }

    fn choose(&mut self, entry: Entry, context: &mut Context) -> Next {
        let name = self.name.clone();
        let Some(contacts) = context.social().map(|social| &social.contacts) else { return Next::Stay };
        let Choice { game, mode, .. } = context.choice;
        let message = match entry {
            Entry::Profile => return Next::push(ProfileScreen::open(name, context)),
            Entry::Moderate => return Next::push(ModerateForm::new(name)),
            Entry::Accept if self.surprised_at.is_some_and(|at| context.now < at + SURPRISE_MS) => return Next::Stay,
            Entry::Accept => {
                context.request(Request::Accept { from: name });
                return Next::Stay;
            }
            Entry::Follow => {
                context.request(Request::Follow { name });
                return Next::Back;
            }
            Entry::Waiting | Entry::Choice(_) => return Next::Stay,
            Entry::Decline => ClientMessage::Decline { from: name },
            Entry::Challenge => ClientMessage::Offer { to: name, game, mode },
            Entry::Star if contacts.starred.contains(&name) => ClientMessage::Unstar { name },
            Entry::Star => ClientMessage::Star { name },
            Entry::Block if contacts.blocked.contains(&name) => ClientMessage::Unblock { name },
            Entry::Block => ClientMessage::Block { name },
            Entry::Remove => ClientMessage::RemoveMember { name },
            Entry::RemoveEntrant(id) => {
                self.asks_to_remove = Some(id);
                return Next::Stay;
            }
        };
        context.tell(message);
        if entry == Entry::Remove { Next::Back } else { Next::Stay }
    }

    /// Whether the player's challenge can be taken back. `leave` would also end whatever else they are in.
    fn can_withdraw(&self, context: &Context) -> bool {
        let has_sent =
            context.social().and_then(|social| social.sent.as_ref()).is_some_and(|sent| sent.offer.to == self.name);
        has_sent && context.party().is_none() && context.view().is_none() && context.waiting().is_none()
    }
}

impl Screen for PlayerCard {
    fn title(&self, _: &Context) -> String {
        self.name.to_string()
    }

    fn role(&self) -> Role {
        Role::Player
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let caution = if context.party().is_some() {
            "A challenge that is accepted, or following, takes you out of your party."
        } else {
            ""
        };
        draw_form(canvas, areas.body, &self.menu.menu, &self.items(context), &[&self.standing(), caution]);
        if self.asks_to_remove.is_some() {
            let question = context.keymap.question(&format!("Remove {} for good?", self.name));
            canvas.centre(areas.status, &format!(" {question} "), canvas.theme.bad.reversed());
        }
    }

    fn hints(&self, context: &Context) -> Hints {
        let mut hints = menu_hints();
        if self.can_withdraw(context) {
            hints.insert(0, (Action::New, "withdraw"));
        }
        hints
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match (self.asks_to_remove.take(), action) {
            (Some(id), Action::Yes) => {
                context.tell(ClientMessage::RemoveEntrant { id, name: self.name.clone() });
                return Next::Back;
            }
            (Some(_), _) => return Next::Stay,
            (None, _) => {}
        }
        match self.menu.act(action, &self.items(context)) {
            Some(Outcome::Chosen(entry)) => return self.choose(entry, context),
            Some(Outcome::Adjusted(Entry::Choice(row), forward)) => row.step(context, forward),
            _ if action == Action::New && self.can_withdraw(context) => context.leave(),
            _ => {}
        }
        Next::unless_back(action)
    }

    fn on_session_event(&mut self, event: &SessionEvent, context: &Context) {
        match event {
            SessionEvent::People(people) if *people.search == *self.name => {
                self.found = Some(people.found.iter().find(|player| player.name == self.name).cloned());
            }
            SessionEvent::Offered(offer) if offer.from == self.name => self.surprised_at = Some(context.now),
            SessionEvent::Notice(_) => self.is_stale = context.social().is_some_and(|social| social.is_moderator),
            _ => {}
        }
    }

    /// Enter must not make a challenge when it was meant to answer one that has just gone.
    fn tick(&mut self, context: &mut Context) -> Next {
        let is_awaited = context.session.as_ref().is_some_and(|session| session.awaits_answer());
        if self.is_answering
            && !is_awaited
            && context.social().is_none_or(|social| social.offer_from(&self.name).is_none())
        {
            return Next::Back;
        }
        if std::mem::take(&mut self.is_stale) {
            context.query(Query::People { search: Text::new(&*self.name) });
        }
        self.menu.follow(&self.items(context));
        Next::Stay
    }

    /// A challenge counts down in whole seconds.
    fn wake_at(&self, context: &Context) -> Option<u64> {
        let social = context.social()?;
        let standing = social.offer_from(&self.name).or(social.sent.as_ref())?;
        next_second(standing.lapses_at.saturating_sub(context.now), context.now)
    }
}
