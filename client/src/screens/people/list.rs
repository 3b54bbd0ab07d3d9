//! Everyone who is online, with a search, and the player's stars and blocks.

use ratatui::layout::Rect;
use tileduel_shared::protocol::{ClientMessage, OffersFrom, People};
use tileduel_shared::{Name, Text};

use crate::context::Context;
use crate::input::Action;
use crate::online::{Query, Session, SessionEvent};
use crate::screens::choosing::ChoiceRow;
use crate::screens::{Areas, Hints, Next, Role, Screen};
use crate::widgets::{Canvas, Item, LiveMenu, Outcome, below, centred, cycle};

const OWN_ITEMS: usize = 3;
const REFRESH_MS: u64 = 5_000;
/// A search that is being typed is sent no more often than this.
const TYPING_MS: u64 = 700;

#[derive(Clone, PartialEq)]
enum Entry {
    Search,
    Ratings,
    OffersFrom,
    Player(Name),
}

pub(super) struct PeopleList {
    /// Those of the screen that led here.
    first: Vec<Name>,
    search: Text,
    /// What was last asked, and when.
    asked: Option<(Text, u64)>,
    people: Option<People>,
    menu: LiveMenu<Entry>,
    /// A search has been entered, and the selection goes to its first name once there is one.
    awaits_first: bool,
}

impl PeopleList {
    pub fn new(first: Vec<Name>) -> PeopleList {
        let menu = LiveMenu::default();
        PeopleList { first, search: Text::default(), asked: None, people: None, menu, awaits_first: false }
    }

    /// The list narrows as a search is typed.
    fn wanted(&self, context: &Context) -> Text {
        context.prompt.as_ref().map_or(self.search.clone(), |prompt| Text::new(prompt.typed.trim()))
    }

    fn ask_at(&self, context: &Context) -> u64 {
        let wait = |search: &Text| if *search == self.wanted(context) { REFRESH_MS } else { TYPING_MS };
        self.asked.as_ref().map_or(0, |(search, at)| at + wait(search))
    }

    fn items(&self, context: &Context) -> Vec<Item<Entry>> {
        let Some(session) = &context.session else { return Vec::new() };
        let contacts = &session.social().contacts;
        let allowed = match contacts.offers_from {
            OffersFrom::Starred => "my stars",
            OffersFrom::Nobody => "nobody",
            _ => "everyone",
        };
        let wanted = self.wanted(context);
        let online = self.people.as_ref().map_or(&[][..], |people| &people.found);
        let row = |name: &Name| match online.iter().find(|player| player.name == *name) {
            Some(player) => super::item(player, context.choice.game, contacts),
            None if contacts.blocked.contains(name) => Item::new(name.clone(), &**name).detail("blocked"),
            None => Item::new(name.clone(), super::starred(name, contacts)).detail("away"),
        };
        let mut items = vec![
            Item::new(Entry::Search, "Search").detail(&*wanted),
            Item::value(Entry::Ratings, "Ratings in", context.choice.game),
            Item::value(Entry::OffersFrom, "Who may challenge me", allowed),
        ];
        let names = self.first.iter().chain(online.iter().map(|player| &player.name));
        let wanted = wanted.to_lowercase();
        for name in names.chain(&contacts.starred).chain(&contacts.blocked) {
            let is_listed = items.iter().any(|item| matches!(&item.id, Entry::Player(listed) if listed == name));
            if !is_listed && name.to_lowercase().contains(&wanted) {
                items.push(row(name).map(Entry::Player));
            }
        }
        // A moderator may be after someone who has gone, or is banned.
        let is_found =
            items.iter().any(|item| matches!(&item.id, Entry::Player(name) if name.to_lowercase() == wanted));
        if session.social().is_moderator
            && !is_found
            && let Ok(name) = self.wanted(context).parse()
        {
            items.push(row(&name).map(Entry::Player));
        }
        items
    }
}

impl Screen for PeopleList {
    fn title(&self, _: &Context) -> String {
        "Players".into()
    }

    fn role(&self) -> Role {
        Role::People
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let items = self.items(context);
        let area = centred(areas.body, 56, 34);
        let own_rows = OWN_ITEMS as u16 + 2;
        let inside = canvas.panel(Rect { height: own_rows, ..area }, "");
        self.menu.menu.draw_part(canvas, inside, &items, 0..OWN_ITEMS.min(items.len()));
        let title = match &self.people {
            Some(people) if people.count as usize > people.found.len() => {
                format!("Online: {} of {}", people.found.len(), people.count)
            }
            Some(people) if !people.search.is_empty() => format!("Found online ({})", people.count),
            Some(people) => format!("Online ({})", people.count),
            None => "Online".into(),
        };
        let inside = canvas.panel(below(area, own_rows), &title);
        self.menu.menu.draw_part(canvas, inside, &items, OWN_ITEMS..items.len());
        if items.len() == OWN_ITEMS && self.people.is_some() {
            canvas.centre(below(inside, inside.height / 2), "Nobody here has such a name.", canvas.theme.dim);
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![(Action::Select, "select"), (Action::Slash, "search"), (Action::Back, "back"), (Action::Help, "help")]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        self.awaits_first = false;
        match (action, self.menu.act(action, &self.items(context))) {
            (Action::Slash, _) | (_, Some(Outcome::Chosen(Entry::Search))) => {
                self.search = Text::default();
                context.ask("Name");
            }
            (_, Some(Outcome::Chosen(Entry::Player(name)))) => return super::open_player(name, context),
            (_, Some(Outcome::Adjusted(Entry::Ratings, forward))) => ChoiceRow::Game.step(context, forward),
            (_, Some(Outcome::Adjusted(_, forward))) => {
                let now = context.social().map(|social| social.contacts.offers_from).unwrap_or_default();
                let from = cycle(&[OffersFrom::Everyone, OffersFrom::Starred, OffersFrom::Nobody], now, forward);
                context.tell(ClientMessage::AllowOffers { from });
            }
            _ => return Next::unless_back(action),
        }
        Next::Stay
    }

    fn typed(&mut self, line: &str, _: &mut Context) -> Next {
        self.search = Text::new(line.trim());
        self.awaits_first = true;
        Next::Stay
    }

    fn on_session_event(&mut self, event: &SessionEvent, _: &Context) {
        if let SessionEvent::People(people) = event
            && self.asked.as_ref().is_some_and(|(search, _)| *search == people.search)
        {
            self.people = Some(People::clone(people));
        }
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        if context.now >= self.ask_at(context) && context.session.as_ref().is_some_and(Session::is_up) {
            let search = self.wanted(context);
            self.asked = Some((search.clone(), context.now));
            context.query(Query::People { search });
        }
        let items = self.items(context);
        if self.awaits_first && items.len() > OWN_ITEMS {
            self.awaits_first = false;
            self.menu.select(OWN_ITEMS, &items);
        }
        self.menu.follow(&items);
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        Some(self.ask_at(context)).filter(|&at| at > context.now)
    }
}
