//! A server's table of the daily puzzle. Opening it enters the player's own result.

use tileduel_shared::daily::Day;
use tileduel_shared::protocol::{self, DailyEntry};
use tileduel_shared::replay::Replay;
use tileduel_shared::{Direction, Game, Name, Text};

use crate::context::Context;
use crate::daily::latest_try;
use crate::input::Action;
use crate::online::{Query, Session, SessionEvent, Target};
use crate::screens::leaderboard::Leaderboards;
use crate::screens::servers::Servers;
use crate::screens::viewer::named_viewer;
use crate::screens::{Areas, Hints, Next, Role, Screen};
use crate::widgets::{Canvas, Item, Menu, Outcome, below, centred, cycle, row};
use crate::words::counted;

/// The table of the chosen game: this server's for an SSH guest, and otherwise that of a server to be chosen.
pub(super) fn open(day: Day, context: &mut Context) -> Next {
    if context.confined {
        Next::push(DailyTable::connect(Target::InProcess, day, context))
    } else {
        Next::push(Servers::for_daily(day, context))
    }
}

pub(in crate::screens) struct DailyTable {
    game: Game,
    day: Day,
    is_in_lobby: bool,
    /// The question has gone out on the link that is up.
    has_asked: bool,
    /// The player's result is on its way, and if that is refused the table is asked for alone.
    is_entering: bool,
    table: Option<Box<protocol::DailyTable>>,
    refusal: Option<Text>,
    menu: Menu,
    /// The entry that has come, to be watched.
    fetched: Option<(Name, Replay)>,
}

impl DailyTable {
    pub fn connect(target: Target, day: Day, context: &mut Context) -> DailyTable {
        context.connect(target, false).set_lobby_in_view(false);
        DailyTable::new(context.choice.game, day, false)
    }

    pub fn in_lobby(game: Game, context: &Context) -> DailyTable {
        DailyTable::new(game, Day::of(context.unix_time()), true)
    }

    fn new(game: Game, day: Day, is_in_lobby: bool) -> DailyTable {
        DailyTable {
            game,
            day,
            is_in_lobby,
            has_asked: false,
            is_entering: true,
            table: None,
            refusal: None,
            menu: Menu::default(),
            fetched: None,
        }
    }

    fn ask(&mut self, context: &mut Context) {
        let own = latest_try(self.game, &mut context.store).filter(|own| self.is_entering && own.day == self.day);
        self.is_entering = own.is_some();
        context.query(match own {
            Some(own) => Query::EnterDaily { file: Replay::Solo(own.replay).to_bytes() },
            None => Query::Daily { game: self.game, date: Some(self.day.date()) },
        });
    }

    fn items(&self) -> Vec<Item<Name>> {
        let Some(table) = &self.table else { return Vec::new() };
        let own = table.own.as_ref().filter(|own| !table.entries.contains(own));
        let item = |entry: &DailyEntry| {
            let mark = if Some(entry) == table.own.as_ref() {
                " (you)"
            } else if entry.bot {
                " (bot)"
            } else {
                ""
            };
            Item::new(entry.name.clone(), format!("{:>4}. {}{mark}", entry.place, entry.name))
                .detail(entry.score.to_string())
        };
        table.entries.iter().chain(own).map(item).collect()
    }
}

impl Screen for DailyTable {
    fn title(&self, _: &Context) -> String {
        "The day's table".into()
    }

    fn role(&self) -> Role {
        Role::DailyTable
    }

    fn names(&self, _: &Context) -> Vec<Name> {
        self.items().into_iter().skip(self.menu.selected).take(1).map(|item| item.id).collect()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let inside = canvas.panel(centred(areas.body, 56, 34), &format!("{}: daily puzzle {}", self.game, self.day));
        let middle = below(inside, inside.height / 2);
        let Some(table) = &self.table else {
            let is_too_old = context.session.as_ref().is_some_and(|session| !session.has_version_2());
            let words = match &self.refusal {
                Some(refusal) => refusal,
                None if is_too_old => "This server has no daily table; ask the host to update tileduel.",
                None => "Asking the server…",
            };
            canvas.centred_paragraph(middle, words, theme.dim);
            return;
        };
        canvas.right(inside, "Score ", theme.dim);
        self.menu.draw(canvas, below(inside, 1), &self.items());
        if table.entries.is_empty() {
            canvas.centre(row(middle, 0), "Nobody here has played it yet.", theme.dim);
        }
        let (words, style) = match (&self.refusal, &table.own) {
            (Some(refusal), _) => (refusal.to_string(), theme.warning),
            (None, Some(own)) => {
                (format!("You are number {} of {}.", own.place, counted(table.count, "player", "players")), theme.good)
            }
            (None, None) => ("Play this puzzle to enter the table, and to watch the others' tries.".into(), theme.dim),
        };
        canvas.centre(areas.status, &words, style);
    }

    fn hints(&self, context: &Context) -> Hints {
        let is_today = self.day == Day::of(context.unix_time());
        let mut hints =
            vec![(Action::Select, "watch"), (Action::Go(Direction::Left), "game"), (Action::Rewind, "day before")];
        hints.extend((!is_today).then_some((Action::Forward, "day after")));
        hints.extend(self.is_in_lobby.then_some((Action::Next, "bots")));
        hints.extend([(Action::Back, "back"), (Action::Players, "player")]);
        hints
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let today = Day::of(context.unix_time());
        let (game, day) = match action {
            Action::Go(way @ (Direction::Left | Direction::Right)) => {
                (cycle(&context.games(), self.game, way == Direction::Right), self.day)
            }
            Action::Rewind => (self.game, Day(self.day.0.saturating_sub(1))),
            Action::Forward => (self.game, Day(self.day.0 + 1).min(today)),
            Action::Next | Action::Previous if self.is_in_lobby => {
                return Next::replace(Leaderboards::ask(self.game, action == Action::Next, context));
            }
            _ => {
                if let Some(Outcome::Chosen(name)) = self.menu.act(action, &self.items()) {
                    context.query(Query::DailyReplay { game: self.game, date: self.day.date(), name });
                }
                return Next::unless_back(action);
            }
        };
        *self = DailyTable::new(game, day, self.is_in_lobby);
        Next::Stay
    }

    fn on_session_event(&mut self, event: &SessionEvent, _: &Context) {
        match event {
            SessionEvent::Daily(table) if (table.game, table.date) == (self.game, self.day.date()) => {
                let own_place = table.entries.iter().position(|entry| Some(entry) == table.own.as_ref());
                self.menu.selected = own_place.unwrap_or(0);
                self.table = Some(table.clone());
                self.is_entering = false;
            }
            SessionEvent::DailyRefused(cause) => {
                self.refusal = Some(cause.clone());
                self.has_asked = !std::mem::take(&mut self.is_entering);
            }
            SessionEvent::DailyReplay(name, replay) => self.fetched = Some((name.clone(), Replay::clone(replay))),
            _ => {}
        }
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        let is_ready = |session: &Session| session.is_up() && session.has_version_2();
        let can_ask = context.session.as_ref().is_some_and(is_ready);
        if can_ask && !self.has_asked {
            self.ask(context);
        }
        self.has_asked = can_ask;
        match self.fetched.take() {
            Some((name, replay)) => named_viewer(replay, &name, context),
            None => Next::Stay,
        }
    }
}
