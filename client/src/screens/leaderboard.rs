//! The leaderboards: one for each game, for people and for outside bots.

use ratatui::layout::Rect;
use tileduel_shared::protocol::Standing;
use tileduel_shared::{Direction, Game, Name};

use super::daily::DailyTable;
use super::people;
use super::{Areas, Hints, Next, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::online::{Query, SessionEvent};
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, cycle, row};

pub(super) struct Leaderboards {
    game: Game,
    bots: bool,
    menu: Menu,
    /// `None` until the server has answered.
    items: Option<Vec<Item<Name>>>,
}

impl Leaderboards {
    pub fn open(context: &mut Context) -> Leaderboards {
        Leaderboards::ask(context.choice.game, false, context)
    }

    pub fn ask(game: Game, bots: bool, context: &mut Context) -> Leaderboards {
        context.query(Query::Leaderboard { game, bots });
        Leaderboards { game, bots, menu: Menu::default(), items: None }
    }
}

fn item((rank, standing): (u32, &Standing)) -> Item<Name> {
    let (rank, mark) = if standing.provisional { (String::new(), "?") } else { (format!("{rank}."), " ") };
    Item::new(standing.name.clone(), format!("{rank:>4} {}", standing.name))
        .detail(format!("{}{mark} {:>8}", standing.rating, standing.matches))
}

impl Screen for Leaderboards {
    fn title(&self, _: &Context) -> String {
        "Leaderboards".into()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let title = format!("{}: {}", self.game, if self.bots { "bots" } else { "people" });
        let inside = canvas.panel(centred(areas.body, 56, 34), &title);
        canvas.right(inside, "Rating   Matches ", theme.dim);
        match &self.items {
            Some(items) if !items.is_empty() => {
                self.menu.draw(canvas, Rect { y: inside.y + 1, height: inside.height - 1, ..inside }, items)
            }
            Some(_) => canvas.centre(row(inside, inside.height / 2), "No rated match has been played yet.", theme.dim),
            None => {}
        }
        canvas.centre(areas.status, "? is provisional: a rank takes about 15 rated matches.", theme.dim);
    }

    fn hints(&self, context: &Context) -> Hints {
        let other = match self.bots {
            true => "people",
            false if context.has_version_2() => "daily puzzle",
            false => "bots",
        };
        vec![
            (Action::Go(Direction::Left), "game"),
            (Action::Next, other),
            (Action::Select, if context.has_version_2() { "player" } else { "profile" }),
            (Action::Back, "back"),
        ]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match (action, self.menu.act(action, self.items.as_deref().unwrap_or_default())) {
            (_, Some(Outcome::Chosen(name))) => return people::open_player(name, context),
            (Action::Go(way @ (Direction::Left | Direction::Right)), _) => {
                let game = cycle(&context.games(), self.game, way == Direction::Right);
                *self = Leaderboards::ask(game, self.bots, context);
            }
            (Action::Next, _) if !self.bots && context.has_version_2() => {
                return Next::replace(DailyTable::in_lobby(self.game, context));
            }
            (Action::Next | Action::Previous, _) => *self = Leaderboards::ask(self.game, !self.bots, context),
            _ => {}
        }
        Next::unless_back(action)
    }

    fn on_session_event(&mut self, event: &SessionEvent, _: &Context) {
        if let SessionEvent::Leaderboard(table) = event
            && (table.game, table.bots) == (self.game, self.bots)
        {
            self.items = Some((1..).zip(&table.standings).map(item).collect());
        }
    }
}
