//! The lobby: ways into a match, who is waiting and online, live matches, and chat.

mod entries;

use ratatui::layout::Rect;
use tileduel_shared::link;
use tileduel_shared::protocol::ClientMessage;
use tileduel_shared::{InviteCode, Name};

use super::leaderboard::Leaderboards;
use super::tournament::TournamentSetup;
use super::{Areas, Hints, Next, Role, Screen, people};
use crate::Address;
use crate::calendar::clock;
use crate::context::{Choice, Context};
use crate::input::Action;
use crate::online::{Request, SessionEvent, Target, Waiting};
use crate::widgets::{Canvas, LiveMenu, Outcome, below, centred, draw_chat, row};
use entries::{Entries, Entry};

const OFFER_BOT_AFTER_MS: u64 = 10_000;

#[derive(Default)]
pub(crate) struct Lobby {
    menu: LiveMenu<Entry>,
    /// When the wait began in which the offer of a bot was declined.
    declined: Option<u64>,
}

fn followed(context: &Context) -> Option<&Name> {
    context.session.as_ref()?.activity().followed()
}

/// Whether the player's own menu is covered by what they wait for.
fn is_waiting(context: &Context) -> bool {
    context.waiting().is_some() || followed(context).is_some()
}

impl Lobby {
    pub fn enter(target: Target, context: &mut Context) -> Next {
        context.connect(target, false);
        Next::push(Lobby::default())
    }

    /// Opens a party at once. It is listed, so that a friend who has only the address finds it.
    pub fn enter_as_host(address: Address, context: &mut Context) -> Next {
        let Choice { game, mode, .. } = context.choice;
        let lobby = Lobby::enter(Target::Remote(address), context);
        context.request(Request::OpenParty { game, mode, public: true });
        lobby
    }

    /// Takes up an invite, by its code, its link, or the whole command that holds either.
    pub(super) fn join(typed: &str, context: &mut Context) {
        let code = || InviteCode::from(typed.rsplit("--join").next().unwrap_or(typed).to_string());
        context.request(match typed.split_whitespace().find_map(link::split) {
            Some((_, page)) => page.to_play().into(),
            None => Request::Join { code: code() },
        });
    }

    fn offers_bot(&self, context: &Context) -> bool {
        let overdue = |waiting: &Waiting| waiting.invite.is_none() && context.now >= waiting.since + OFFER_BOT_AFTER_MS;
        context.waiting().is_some_and(|waiting| overdue(waiting) && self.declined != Some(waiting.since))
    }

    fn draw_waiting(&self, context: &Context, canvas: &mut Canvas, area: Rect, waiting: &Waiting) {
        let theme = canvas.theme;
        let waited = clock(context.now.saturating_sub(waiting.since));
        let inside = canvas.panel(area, &format!("{} {}", waiting.game, waiting.mode));
        if let Some(code) = &waiting.invite {
            canvas.centre(row(inside, 1), "Give a friend this code:", theme.text);
            canvas.centre(row(inside, 3), &format!(" {code} "), theme.bright);
            let has_command = friend_command(Some(code), context).is_some();
            let ending = if has_command { ", or run the command below." } else { " in this server's lobby." };
            canvas.paragraph(below(inside, 5), &format!("They enter it under \"Join with a code\"{ending}"), theme.dim);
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
        let entries = Entries::of(context);
        let is_covered = |menu: &LiveMenu<Entry>| is_waiting(context) && entries.own.contains(&menu.menu.selected);
        let mut outcome = self.menu.act(action, &entries.items);
        if matches!(action, Action::Next | Action::Previous) || is_covered(&self.menu) {
            let part = entries.next_part(self.menu.menu.selected, action != Action::Previous, !is_waiting(context));
            self.menu.select(part.unwrap_or(self.menu.menu.selected), &entries.items);
            outcome = None;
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
    let Choice { game, mode, level, .. } = context.choice;
    let request = match entry {
        Entry::Seek | Entry::Choice(_) => Request::Seek { game, mode },
        Entry::Accept(game, mode) => Request::Seek { game, mode },
        Entry::Bot => Request::Challenge { game, mode, level },
        Entry::Invite => Request::OpenParty { game, mode, public: false },
        Entry::Party(code) => Request::Join { code },
        Entry::Tournament(id) => Request::Tournament(ClientMessage::ShowTournament { id, page: 0 }),
        Entry::OpenTournament => return Next::push(TournamentSetup::new(context)),
        Entry::Tv => Request::Tv { step: 0 },
        Entry::Watch(id) => Request::Watch { id },
        Entry::Leaderboards => return Next::push(Leaderboards::open(context)),
        Entry::Profile => return people::open_player(context.own_name().clone(), context),
        Entry::Player(name) | Entry::Challenger(name) => return people::open_player(name, context),
        Entry::Join => {
            context.ask("Invite code");
            return Next::Stay;
        }
    };
    context.request(request);
    Next::Stay
}

/// What a friend types to get here, or to this code, where we know it.
pub(super) fn friend_command(code: Option<&InviteCode>, context: &Context) -> Option<String> {
    let Target::Remote(address) = context.session.as_ref()?.target() else { return None };
    let hosted = context.hosted.as_ref().filter(|_| context.is_on_own_server()).map(|hosted| hosted.command.clone());
    match code {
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
        let Entries { items, own, open, online } = Entries::of(context);
        let menu = &self.menu.menu;
        let top = own.len() as u16 + 2 + (area.height - 21) / 2;
        let split =
            |rows: Rect, width| (Rect { width, ..rows }, Rect { x: rows.x + width, width: rows.width - width, ..rows });
        let (left, right) = split(Rect { height: top, ..area }, 30);
        let unlisted = (session.lobby().live_count as usize)
            .saturating_sub(session.lobby().live.len() + session.newer_lists().royales.len());
        let inside = canvas.panel(right, &format!("Waiting and live matches ({})", open.len() + unlisted));
        if open.is_empty() {
            canvas.centre(row(inside, inside.height / 2), "Nobody else is waiting or playing.", theme.dim);
        }
        menu.draw_part(canvas, inside, &items, open);
        match (context.waiting(), followed(context)) {
            (Some(waiting), _) => self.draw_waiting(context, canvas, left, waiting),
            (_, Some(name)) => {
                let inside = canvas.panel(left, "Following");
                canvas.paragraph(below(inside, 1), &format!("{name}'s next public match will open here."), theme.text);
            }
            _ => {
                let inside = canvas.panel(left, "Play");
                menu.draw_part(canvas, inside, &items, own);
            }
        }
        let (left, right) = split(below(area, top), 36 + (area.width - 80) / 3);
        let inside = canvas.panel(left, &format!("Online ({})", session.lobby().online_count));
        menu.draw_part(canvas, inside, &items, online);
        let inside = canvas.panel(right, if context.muted { "Chat (muted)" } else { "Chat" });
        draw_chat(canvas, inside, context.chat(true));
        if session.is_restarting() {
            canvas.text(areas.status, "The server is restarting; reconnecting…", theme.warning);
        } else if let Some(command) = friend_command(session.activity().invite_code(), context) {
            let rest = canvas.text(areas.status, "Friends type: ", theme.dim);
            canvas.text(rest, &command, theme.good);
        }
    }

    fn hints(&self, context: &Context) -> Hints {
        if is_waiting(context) {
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
            (Action::Next, "lists"),
            (Action::Players, "players"),
            (Action::Chat, "chat"),
            (Action::Mute, "mute"),
            (Action::Back, "back"),
            (Action::Help, "help"),
            (Action::Quit, "quit"),
        ]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match (action, context.waiting().map(|waiting| waiting.since)) {
            (Action::Back, _) if is_waiting(context) => context.leave(),
            (Action::Back, _) => return Next::Back,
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
        if matches!(event, SessionEvent::Left | SessionEvent::PartyLeft) {
            self.menu = LiveMenu::default();
        }
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        self.menu.follow(&Entries::of(context).items);
        Next::Stay
    }

    /// The time waited shows whole seconds, and that until a tournament whole minutes.
    fn wake_at(&self, context: &Context) -> Option<u64> {
        let Some(waiting) = context.waiting() else {
            let has_tournaments = !context.session.as_ref()?.newer_lists().tournaments.is_empty();
            return (has_tournaments || context.tournament().is_some()).then(|| context.next_minute());
        };
        let waited = context.now.saturating_sub(waiting.since);
        Some(context.now + 1000 - waited % 1000)
    }
}
