//! A party between its matches: what comes next, who is here with the evening's results, and the chat.

mod outlook;
mod settings;
mod table;

use ratatui::layout::Rect;
use tileduel_shared::Name;
use tileduel_shared::link::Page;
use tileduel_shared::protocol::{ClientMessage, Party, PartySettings};

use super::lobby::friend_command;
use super::{Areas, Hints, Next, Role, Screen, match_screen, people};
use crate::context::Context;
use crate::input::Action;
use crate::online::{MatchView, Royale, Session, SessionEvent};
use crate::widgets::{Canvas, Item, LiveMenu, Outcome, Qr, below, centred, draw_chat, draw_link, draw_link_under};
use settings::Setting;

const MENU_WIDTH: u16 = 30;
const LEAST_CHAT_ROWS: u16 = 7;
const LEAST_TABLE_WIDTH: u16 = 50;
/// The smallest window has this many above the link.
const MOST_QR_ROWS: u16 = 20;
/// How long a changed setting is shown on trust, so that the next change builds on it.
const TRUSTED_MS: u64 = 2_000;

#[derive(Clone, PartialEq)]
enum Entry {
    Ready,
    Start,
    End,
    Setting(Setting),
    Part,
    Match,
    QrCode,
    Player(Name),
}

#[derive(Default)]
pub(crate) struct PartyScreen {
    menu: LiveMenu<Entry>,
    asks_to_leave: bool,
    /// What the host has just asked for, and until when.
    wanted: Option<(PartySettings, u64)>,
    is_alone: bool,
    /// In place of the table and the chat, where it has no room beside them.
    shows_qr_code: bool,
}

impl PartyScreen {
    fn settings(&self, party: &Party, now: u64) -> PartySettings {
        self.wanted.filter(|&(_, until)| now < until).map_or(party.settings, |(wanted, _)| wanted)
    }

    /// The player's own menu and then the table, and where the table begins.
    fn items(&self, party: &Party, context: &Context) -> (Vec<Item<Entry>>, usize) {
        let mut items = Vec::new();
        let own = party.member(context.own_name());
        if let Some(own) = own.filter(|own| own.plays) {
            items.push(Item::new(Entry::Ready, if own.ready { "Not ready after all" } else { "Ready" }));
        }
        let is_host = party.host == *context.own_name();
        if is_host && party.live.is_none() {
            items.push(Item::new(Entry::Start, "Start now"));
            items.extend(
                settings::items(self.settings(party, context.now)).into_iter().map(|item| item.map(Entry::Setting)),
            );
        }
        if is_host && context.view().and_then(MatchView::royale).is_some_and(Royale::is_left_to_bots) {
            items.push(Item::new(Entry::End, "End it: only bots play"));
        }
        if let Some(view) = context.view() {
            items.push(Item::new(Entry::Match, if view.is_over() { "The last match" } else { "Watch the match" }));
        }
        items.push(Item::value(
            Entry::Part,
            "I will",
            if own.is_some_and(|own| own.watches) { "watch" } else { "play" },
        ));
        if qr_code(party, context).is_some_and(|code| !has_room_beside(&code, context.width)) {
            items.push(Item::new(
                Entry::QrCode,
                if self.shows_qr_code { "Hide the QR code" } else { "QR code for phones" },
            ));
        }
        let own_items = items.len();
        let blocked = context.social().map_or(&[][..], |social| &social.contacts.blocked);
        items.extend(table::items(party, blocked).into_iter().map(|item| item.map(Entry::Player)));
        (items, own_items)
    }

    fn choose(&mut self, outcome: Outcome<Entry>, party: &Party, context: &mut Context) -> Next {
        let own = party.member(context.own_name());
        let message = match outcome {
            Outcome::Chosen(Entry::Ready) if own.is_some_and(|own| own.ready) => ClientMessage::Unready,
            Outcome::Chosen(Entry::Ready) => ClientMessage::Ready,
            Outcome::Chosen(Entry::Start | Entry::End) => ClientMessage::StartParty,
            Outcome::Chosen(Entry::Match) => return match_screen(context).map_or(Next::Stay, Next::Push),
            Outcome::Chosen(Entry::QrCode) => {
                self.shows_qr_code = !self.shows_qr_code;
                return Next::Stay;
            }
            Outcome::Chosen(Entry::Player(name)) => return people::open_player(name, context),
            Outcome::Adjusted(Entry::Setting(setting), forward) => {
                let settings = setting.step(self.settings(party, context.now), forward);
                self.wanted = Some((settings, context.now + TRUSTED_MS));
                ClientMessage::SetParty(settings)
            }
            _ => ClientMessage::SitOut { watch: !own.is_some_and(|own| own.watches) },
        };
        context.tell(message);
        Next::Stay
    }

    fn draw_status(&self, party: &Party, context: &Context, canvas: &mut Canvas, line: Rect) {
        let theme = canvas.theme;
        if self.asks_to_leave {
            let question = context.keymap.question("Leave this party?");
            canvas.centre(line, &format!(" {question} "), theme.bad.reversed());
        } else if context.session.as_ref().is_some_and(Session::is_restarting) {
            canvas.text(line, "The server is restarting. The party is saved; reconnecting…", theme.warning);
        } else {
            let (lead, invitation) = invitation(party, context);
            draw_link(canvas, line, lead, &invitation);
        }
    }
}

fn link(party: &Party, context: &Context) -> Option<String> {
    context.link_to(Page::Party(party.code.clone()))
}

fn qr_code(party: &Party, context: &Context) -> Option<Qr> {
    Qr::of(&link(party, context).filter(|_| !context.ascii)?).filter(|code| code.size().height <= MOST_QR_ROWS)
}

fn has_room_beside(code: &Qr, width: u16) -> bool {
    width >= MENU_WIDTH + LEAST_TABLE_WIDTH + code.size().width + 2
}

/// What to give a friend, with the words that lead up to it.
fn invitation(party: &Party, context: &Context) -> (&'static str, String) {
    match friend_command(Some(&party.code), context) {
        Some(command) => ("Friends type: ", command),
        None => ("Friends choose \"Join with a code\" in the lobby, and type: ", party.code.to_string()),
    }
}

impl Screen for PartyScreen {
    fn title(&self, context: &Context) -> String {
        context.party().map_or("Party".into(), |party| format!("Party {} · {}", party.code, context.own_name()))
    }

    fn role(&self) -> Role {
        Role::Party
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let Some(party) = context.party() else { return };
        let body = draw_link_under(canvas, areas.body, "Friends open: ", link(party, context));
        let code = qr_code(party, context);
        let code_width = code.as_ref().map_or(0, |code| code.size().width + 2);
        let has_room = code.as_ref().is_some_and(|code| has_room_beside(code, body.width));
        let mut area = centred(body, 110 + code_width, 34);
        if let Some(code) = code.as_ref().filter(|_| has_room) {
            area.width -= code_width;
            code.draw(canvas, Rect { x: area.right(), width: code_width, ..area });
        }
        let (items, own_items) = self.items(party, context);
        let left = Rect { width: MENU_WIDTH, ..area };
        let right = Rect { x: left.right(), width: area.width - MENU_WIDTH, ..area };

        let inside = canvas.panel(Rect { height: own_items as u16 + 2, ..left }, "Play");
        self.menu.menu.draw_part(canvas, inside, &items, 0..own_items);
        let inside = canvas.panel(below(left, own_items as u16 + 2), if party.live.is_some() { "Now" } else { "Next" });
        outlook::draw(canvas, inside, party, context.own_name());

        self.draw_status(party, context, canvas, areas.status);
        if let Some(code) = code.filter(|_| self.shows_qr_code && !has_room) {
            return code.draw(canvas, right);
        }

        let table_rows = ((items.len() - own_items) as u16 + 3).clamp(7, area.height - LEAST_CHAT_ROWS);
        let inside =
            canvas.panel(Rect { height: table_rows, ..right }, &format!("Tonight ({} here)", party.members.len()));
        canvas.right(inside, &table::heading(), canvas.theme.dim);
        self.menu.menu.draw_part(canvas, below(inside, 1), &items, own_items..items.len());
        let inside = canvas.panel(below(right, table_rows), if context.muted { "Chat (muted)" } else { "Chat" });
        draw_chat(canvas, inside, context.chat(false));
    }

    fn to_share(&self, context: &Context) -> Option<String> {
        let party = context.party()?;
        link(party, context).or_else(|| Some(invitation(party, context).1))
    }

    fn hints(&self, _: &Context) -> Hints {
        if self.asks_to_leave {
            return vec![(Action::Yes, "yes"), (Action::New, "no, stay")];
        }
        vec![
            (Action::Select, "select"),
            (Action::Chat, "chat"),
            (Action::Copy, "copy invite"),
            (Action::Next, "names"),
            (Action::Back, "leave"),
            (Action::Help, "help"),
            (Action::Quit, "quit"),
        ]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let Some(party) = context.party().cloned() else { return Next::unless_back(action) };
        if std::mem::take(&mut self.asks_to_leave) {
            if action == Action::Yes {
                context.leave();
            }
            return Next::Stay;
        }
        let (items, own_items) = self.items(&party, context);
        match action {
            Action::Back => self.asks_to_leave = true,
            Action::Rematch => context.tell(ClientMessage::Ready),

            Action::Next | Action::Previous => {
                self.menu.select(if self.menu.menu.selected < own_items { own_items } else { 0 }, &items);
            }
            _ => {
                return self
                    .menu
                    .act(action, &items)
                    .map_or(Next::Stay, |outcome| self.choose(outcome, &party, context));
            }
        }
        Next::Stay
    }

    /// After a match, Enter means "ready" again.
    fn on_session_event(&mut self, event: &SessionEvent, _: &Context) {
        if matches!(event, SessionEvent::Started { is_new: true }) {
            *self = PartyScreen::default();
        }
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        let Some(party) = context.party() else { return Next::Stay };
        self.menu.follow(&self.items(party, context).0);
        // Whoever waits for the first friend may be looking at another window.
        if std::mem::replace(&mut self.is_alone, party.members.len() == 1) && !self.is_alone {
            context.ring_bell();
        }
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        self.wanted.map(|(_, until)| until).filter(|&until| until > context.now)
    }
}
