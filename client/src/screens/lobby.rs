//! The lobby: ways into a match, who is waiting and online, live matches, and chat.

use ratatui::layout::Rect;
use tileduel_shared::protocol::{LiveMatch, Player};
use tileduel_shared::{Game, InviteCode, MatchId, Mode, Side};

use super::choosing::ChoiceRow;
use super::leaderboard::Leaderboards;
use super::profile::ProfileScreen;
use super::{Areas, Hints, Next, Role, Screen};
use crate::calendar::clock;
use crate::context::{Choice, Context};
use crate::input::Action;
use crate::online::{Request, Session, SessionEvent, Target, Waiting};
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, draw_chat, row};

const OFFER_BOT_AFTER_MS: u64 = 10_000;
/// The items of the player's own menu, which come before the seeks and the live matches.
const OWN_ITEMS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Seek,
    Choice(ChoiceRow),
    Bot,
    Invite,
    Join,
    Tv,
    Leaderboards,
    Profile,
    Accept(Game, Mode),
    Watch(MatchId),
}

#[derive(Default)]
pub(crate) struct Lobby {
    menu: Menu,
    /// When the wait began in which the offer of a bot was declined.
    declined: Option<u64>,
}

fn items(context: &Context) -> Vec<Item<Entry>> {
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
    let Some(session) = &context.session else { return items };
    for seek in session.lobby().waiting.iter().filter(|seek| Some(&seek.player.name) != session.name()) {
        let rating = seek.player.rating.map(|rating| format!(" {rating}")).unwrap_or_default();
        let wants = format!("waits for {} {}", seek.game, seek.mode);
        items.push(Item::new(Entry::Accept(seek.game, seek.mode), seek.player.label() + &rating).detail(wants));
    }
    items.extend(session.lobby().live.iter().map(|LiveMatch { id, game, mode, players, .. }| {
        let [first, second] = Side::BOTH.map(|side| players[side].label());
        Item::new(Entry::Watch(*id), format!("{first} v {second}")).detail(format!("{game} {mode}"))
    }));
    items
}

impl Lobby {
    pub fn enter(target: Target, context: &mut Context) -> Next {
        context.connect(target, false);
        Next::push(Lobby::default())
    }

    /// Takes up an invite, by its code or by the whole command that holds it.
    pub(super) fn join(typed: &str, context: &mut Context) {
        let code = InviteCode::from(typed.rsplit("--join").next().unwrap_or(typed).to_string());
        context.request(Request::Join { code });
    }

    fn offers_bot(&self, context: &Context) -> bool {
        let overdue = |waiting: &Waiting| waiting.invite.is_none() && context.now >= waiting.since + OFFER_BOT_AFTER_MS;
        context.waiting().is_some_and(|waiting| overdue(waiting) && self.declined != Some(waiting.since))
    }

    fn draw_waiting(&self, context: &Context, canvas: &mut Canvas, area: Rect, waiting: &Waiting) {
        let theme = canvas.theme;
        let waited = clock(context.now.saturating_sub(waiting.since));
        let inside = canvas.panel(area, &format!("{} {}", waiting.game, waiting.mode));
        let below = |offset| Rect { y: inside.y + offset, height: inside.height.saturating_sub(offset), ..inside };
        if let Some(code) = &waiting.invite {
            canvas.centre(row(inside, 1), "Give a friend this code:", theme.text);
            canvas.centre(row(inside, 3), &format!(" {code} "), theme.bright);
            let has_command =
                context.session.as_ref().is_some_and(|session| friend_command(context, session).is_some());
            let ending = if has_command { ", or run the command below." } else { " in this server's lobby." };
            canvas.paragraph(below(5), &format!("They enter it under \"Join with a code\"{ending}"), theme.dim);
            return;
        }
        canvas.centre(row(inside, 1), "Waiting for an opponent", theme.text);
        canvas.centre(row(inside, 2), &waited, theme.accent);
        if self.offers_bot(context) {
            let [yes, no] = [Action::Bot, Action::New].map(|action| context.keymap.label(action));
            canvas.centre(row(inside, 4), "Nobody yet. Play a bot?", theme.warning);
            for (offset, action, text) in [
                (6, Action::Bot, format!("{yes}: play level {}", context.choice.level)),
                (7, Action::New, format!("{no}: keep waiting")),
            ] {
                canvas.centre(row(inside, offset), &text, theme.text);
                canvas.hotspot(row(inside, offset), action);
            }
        }
    }

    fn act_in_menu(&mut self, action: Action, context: &mut Context) -> Next {
        let items = items(context);
        let top_of_list = if items.len() > OWN_ITEMS { OWN_ITEMS } else { 0 };
        if matches!(action, Action::Next | Action::Previous) {
            self.menu.selected = if self.menu.selected < OWN_ITEMS { top_of_list } else { 0 };
            return Next::Stay;
        }
        let outcome = self.menu.act(action, &items);
        // While waiting, the player's own menu is covered, and only the list can be used.
        if context.waiting().is_some() && self.menu.selected < OWN_ITEMS {
            self.menu.selected = top_of_list;
            return Next::Stay;
        }
        match outcome {
            Some(Outcome::Chosen(entry)) => return choose(entry, context),
            Some(Outcome::Adjusted(Entry::Choice(row), forward)) => row.step(context, forward),
            _ => {}
        }
        Next::Stay
    }
}

fn choose(entry: Entry, context: &mut Context) -> Next {
    let Choice { game, mode, .. } = context.choice;
    let request = match entry {
        Entry::Seek | Entry::Choice(_) => Request::Seek { game, mode },
        Entry::Accept(game, mode) => Request::Seek { game, mode },
        Entry::Bot => context.choice.challenge(),
        Entry::Invite => Request::Invite { game, mode },
        Entry::Tv => Request::Tv { step: 0 },
        Entry::Watch(id) => Request::Watch { id },
        Entry::Leaderboards => return Next::push(Leaderboards::open(context)),
        Entry::Profile => {
            let name = context.session.as_ref().and_then(|session| session.name().cloned());
            return name.map_or(Next::Stay, |name| Next::push(ProfileScreen::open(name, context)));
        }
        Entry::Join => {
            context.ask("Invite code");
            return Next::Stay;
        }
    };
    context.request(request);
    Next::Stay
}

/// What a friend types to get here, where we know it.
fn friend_command(context: &Context, session: &Session) -> Option<String> {
    let Target::Remote(address) = session.target() else { return None };
    let hosted = context.hosted.as_ref().filter(|_| context.is_on_own_server()).map(|hosted| hosted.command.clone());
    match session.activity().invite_code() {
        Some(code) => Some(format!("{} --join {code}", hosted.unwrap_or_else(|| format!("tileduel play {address}")))),
        None => hosted,
    }
}

impl Screen for Lobby {
    fn title(&self, context: &Context) -> String {
        match context.session.as_ref().map(|session| (session.name(), session.target())) {
            Some((Some(name), Target::Remote(address))) => format!("Lobby · {name} on {address}"),
            Some((Some(name), _)) => format!("Lobby · {name}"),
            _ => "tileduel".into(),
        }
    }

    fn role(&self) -> Role {
        Role::Lobby
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let Some(session) = context.session.as_ref().filter(|session| session.name().is_some()) else {
            canvas.centre(row(areas.body, areas.body.height / 2), "Connecting…", theme.dim);
            return;
        };
        let area = centred(areas.body, 110, 34);
        let items = items(context);
        let top = OWN_ITEMS as u16 + 2 + (area.height - 21) / 2;
        let own = Rect { width: 30, height: top, ..area };
        let others = Rect { x: own.right(), width: area.width - own.width, ..own };
        let seeks = items.iter().filter(|item| matches!(item.id, Entry::Accept(..))).count();
        let inside = canvas
            .panel(others, &format!("Waiting and live matches ({})", seeks + session.lobby().live_count as usize));
        self.menu.draw_part(canvas, inside, &items, OWN_ITEMS..items.len());
        if items.len() == OWN_ITEMS {
            canvas.centre(row(inside, inside.height / 2), "Nobody else is waiting or playing.", theme.dim);
        }
        match context.waiting() {
            Some(waiting) => self.draw_waiting(context, canvas, own, waiting),
            None => {
                let inside = canvas.panel(own, "Play");
                self.menu.draw_part(canvas, inside, &items, 0..OWN_ITEMS);
            }
        }
        let lower = |column: Rect| Rect { y: column.bottom(), height: area.height - top, ..column };
        let inside = canvas.panel(lower(own), &format!("Online ({})", session.lobby().online_count));
        let names: Vec<String> = session.lobby().online.iter().map(Player::label).collect();
        canvas.paragraph(inside, &names.join(", "), theme.text);
        let inside = canvas.panel(lower(others), if context.muted { "Chat (muted)" } else { "Chat" });
        draw_chat(canvas, inside, context.chat(true));
        if session.is_restarting() {
            canvas.text(areas.status, "The server is restarting; reconnecting…", theme.warning);
        } else if let Some(command) = friend_command(context, session) {
            let rest = canvas.text(areas.status, "Friends type: ", theme.dim);
            canvas.text(rest, &command, theme.good);
        }
    }

    fn hints(&self, context: &Context) -> Hints {
        if context.waiting().is_some() {
            return vec![
                (Action::Back, "stop waiting"),
                (Action::Bot, "play a bot"),
                (Action::Chat, "chat"),
                (Action::Mute, "mute"),
                (Action::Quit, "quit"),
            ];
        }
        vec![
            (Action::Select, "select"),
            (Action::Next, "matches"),
            (Action::Chat, "chat"),
            (Action::Mute, "mute"),
            (Action::Back, "back"),
            (Action::Help, "help"),
            (Action::Quit, "quit"),
        ]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match (action, context.waiting().map(|waiting| waiting.since)) {
            (Action::Back, Some(_)) => context.leave(),
            (Action::Back, None) => return Next::Back,
            (Action::New, Some(since)) => self.declined = Some(since),
            (Action::Bot, _) => return choose(Entry::Bot, context),
            (Action::Yes, _) if self.offers_bot(context) => return choose(Entry::Bot, context),
            _ => return self.act_in_menu(action, context),
        }
        Next::Stay
    }

    fn typed(&mut self, line: &str, context: &mut Context) -> Next {
        Lobby::join(line, context);
        Next::Stay
    }

    fn on_session_event(&mut self, event: &SessionEvent, _: &Context) {
        if matches!(event, SessionEvent::Left) {
            self.menu.selected = 0;
        }
    }

    /// The time waited shows whole seconds.
    fn wake_at(&self, context: &Context) -> Option<u64> {
        let waited = context.now.saturating_sub(context.waiting()?.since);
        Some(context.now + 1000 - waited % 1000)
    }
}
