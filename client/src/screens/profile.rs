//! A player's profile: ratings with a chart, head-to-head records, podiums, and matches to replay.

use ratatui::layout::Rect;
use tileduel_shared::protocol::{ClientMessage, PastMatch, Podium, Profile, Rating, Verdict};
use tileduel_shared::{Direction, MatchId, Name, TournamentId};

use super::{Areas, Hints, Next, ReplayUse, Screen};
use crate::calendar::date;
use crate::context::Context;
use crate::input::Action;
use crate::online::{Query, Request, SessionEvent};
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, draw_chart, row};
use crate::words::ordinal;

#[derive(Clone)]
enum Entry {
    /// `None` if it is private.
    Tournament(Option<TournamentId>),
    Match(MatchId),
}

pub(super) struct ProfileScreen {
    name: Name,
    profile: Option<Profile>,
    podiums: Vec<Podium>,
    /// Which of the ratings is charted.
    charted: usize,
    menu: Menu,
}

impl ProfileScreen {
    pub fn open(name: Name, context: &mut Context) -> ProfileScreen {
        context.query(Query::Profile { name: name.clone() });
        ProfileScreen { name, profile: None, podiums: Vec::new(), charted: 0, menu: Menu::default() }
    }

    fn items(&self) -> Vec<Item<Entry>> {
        let matches = self.profile.iter().flat_map(|profile| &profile.history).map(|past| item(past).map(Entry::Match));
        self.podiums.iter().map(podium_item).chain(matches).collect()
    }
}

fn podium_item(podium: &Podium) -> Item<Entry> {
    let name = if podium.id.is_some() { &*podium.name } else { "a private tournament" };
    let label = format!("★ {} of {} in {name}", ordinal(podium.place as usize), podium.entrants);
    Item::new(Entry::Tournament(podium.id), label).detail(date(podium.starts_at))
}

fn item(past: &PastMatch) -> Item<MatchId> {
    let verdict = match past.verdict {
        Verdict::Won => "Won",
        Verdict::Drew => "Drew",
        Verdict::Lost => "Lost",
        Verdict::Aborted => "Aborted",
    };
    let change = past
        .rating
        .map(|change| format!("{:+}", i64::from(change.after) - i64::from(change.before)))
        .unwrap_or_default();
    let detail = format!("{:<15}{change:>5}  {}", format!("{} {}", past.game, past.mode), date(past.played_at));
    let private = if past.id == MatchId::PRIVATE { " (private)" } else { "" };
    Item::new(past.id, format!("{verdict:<7} v {}{private}", past.opponent)).detail(detail)
}

fn draw_rating(canvas: &mut Canvas, area: Rect, rating: &Rating) {
    let theme = canvas.theme;
    let provisional = if rating.provisional { "?" } else { "" };
    let inside =
        canvas.panel(area, &format!("{}: {}{provisional} after {} rated", rating.game, rating.rating, rating.matches));
    let (Some(&low), Some(&high)) = (rating.chart.iter().min(), rating.chart.iter().max()) else { return };
    canvas.text(inside, &high.to_string(), theme.dim);
    canvas.text(row(inside, inside.height - 1), &low.to_string(), theme.dim);
    let chart = Rect { x: inside.x + 5, width: inside.width - 5, ..inside };
    draw_chart(canvas, chart, |column| {
        let point = rating.chart[(usize::from(column + 1) * rating.chart.len() - 1) / usize::from(chart.width)];
        let share = if low == high { 0.5 } else { point.abs_diff(low) as f32 / high.abs_diff(low) as f32 };
        (share, theme.good)
    });
}

impl Screen for ProfileScreen {
    fn title(&self, _: &Context) -> String {
        let is_bot = self.profile.as_ref().is_some_and(|profile| profile.bot);
        format!("Profile · {}{}", self.name, if is_bot { " (bot)" } else { "" })
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, areas: Areas) {
        let Some(profile) = &self.profile else { return };
        let theme = canvas.theme;
        let area = centred(areas.body, 100, 34);
        let rivals = Rect { x: area.right() - 34, width: 34, height: 9, ..area };
        let ratings = Rect { width: area.width - rivals.width, height: 9, ..area };
        match profile.ratings.get(self.charted) {
            Some(rating) => draw_rating(canvas, ratings, rating),
            None => {
                let inside = canvas.panel(ratings, "Rating");
                canvas.centre(row(inside, 3), "No rated match yet.", theme.dim);
            }
        }
        let inside = canvas.panel(rivals, "Head to head: won-drew-lost");
        for (offset, record) in (0..inside.height).zip(&profile.head_to_head) {
            let rest = canvas.right(
                row(inside, offset),
                &format!("{}-{}-{}", record.wins, record.draws, record.losses),
                theme.text,
            );
            canvas.text(rest, &record.opponent, theme.text);
        }
        let title = if self.podiums.is_empty() { "Matches" } else { "Podiums and matches" };
        let inside = canvas.panel(Rect { y: area.y + 9, height: area.height - 9, ..area }, title);
        self.menu.draw(canvas, inside, &self.items());
    }

    fn hints(&self, _: &Context) -> Hints {
        let games = Action::Go(Direction::Left);
        let matches = Action::Go(Direction::Down);
        vec![(games, "game"), (matches, "match"), (Action::Select, "replay"), (Action::Back, "back")]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let games = self.profile.as_ref().map_or(1, |profile| profile.ratings.len().max(1));
        match (action, self.menu.act(action, &self.items())) {
            (_, Some(Outcome::Chosen(Entry::Match(id)))) => return Next::FetchReplay(id, ReplayUse::View),
            (_, Some(Outcome::Chosen(Entry::Tournament(Some(id))))) => {
                context.request(Request::Tournament(ClientMessage::ShowTournament { id, page: 0 }));
            }
            (Action::Go(Direction::Right), _) => self.charted = (self.charted + 1) % games,
            (Action::Go(Direction::Left), _) => self.charted = (self.charted + games - 1) % games,
            _ => {}
        }
        Next::unless_back(action)
    }

    fn on_session_event(&mut self, event: &SessionEvent, _: &Context) {
        match (event, &self.profile) {
            (SessionEvent::Profile(profile), None) => self.profile = Some(Profile::clone(profile)),
            (SessionEvent::Podiums(name, podiums), Some(profile)) if *name == profile.name => {
                self.podiums = podiums.clone()
            }
            _ => {}
        }
    }
}
