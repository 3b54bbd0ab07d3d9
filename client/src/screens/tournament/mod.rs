//! A tournament's screen: the player's own part in it, the standings, its live matches and its chat.

mod entries;
mod outlook;
mod podium;
mod projector;
mod setup;
mod standings;
mod top_match;
mod words;

use ratatui::layout::Rect;
use tileduel_shared::Direction;
use tileduel_shared::protocol::{ClientMessage, EntrantState, Phase, STANDINGS_A_PAGE, Tournament};

pub(crate) use projector::Projector;
pub(super) use setup::TournamentSetup;

use super::{Areas, Hints, Next, Role, Screen, people};
use crate::context::Context;
use crate::input::Action;
use crate::online::{Request, SessionEvent};
use crate::widgets::{Canvas, LiveMenu, Outcome, below, centred, draw_chat, draw_link_under, row};
use crate::words::own_standing;
use entries::{Entries, Entry};
use top_match::TopMatch;

fn pages(tournament: &Tournament) -> u32 {
    tournament.entrants.div_ceil(STANDINGS_A_PAGE as u32).max(1)
}

/// An entrant or an opener goes on hearing of it, wherever they are.
fn close(tournament: &Tournament, context: &mut Context) -> Next {
    let takes_part =
        tournament.you.as_ref().is_some_and(|own| own.state != EntrantState::Left) || context.has_opened(tournament);
    if let Some(session) = &mut context.session {
        if session.activity().is_beside_standings() {
            session.leave();
        }
        if !takes_part || tournament.phase.is_over() {
            session.hide_tournament();
        }
    }
    Next::Back
}

#[derive(Default)]
pub(crate) struct TournamentScreen {
    menu: LiveMenu<Entry>,
    top_match: TopMatch,
    asks_to_call_off: bool,
}

impl TournamentScreen {
    fn choose(&mut self, entry: Entry, tournament: &Tournament, context: &mut Context) -> Next {
        let id = tournament.id;
        match entry {
            Entry::Enter => context.tell(ClientMessage::EnterTournament { id }),
            Entry::Pause => context.tell(ClientMessage::PauseTournament { id }),
            Entry::Leave => context.tell(ClientMessage::LeaveTournament { id }),
            Entry::CallOff => self.asks_to_call_off = true,
            Entry::Back => return close(tournament, context),
            Entry::Entrant(name) => return people::open_player(name, context),
            Entry::Match(id) => context.request(Request::Watch { id }),
        }
        Next::Stay
    }

    /// What is on, or what is to come, or how it ended. Gives the rows that are left.
    fn draw_event(
        &self,
        tournament: &Tournament,
        entries: &Entries,
        context: &Context,
        canvas: &mut Canvas,
        area: Rect,
    ) -> Rect {
        let top = Rect { height: if area.height < 30 { area.height - 11 } else { area.height * 2 / 3 }, ..area };
        if tournament.phase == Phase::Upcoming || tournament.phase.is_over() {
            let top = Rect { height: (top.height + 4).min(16), ..top };
            outlook::draw_panel(tournament, context, canvas, top);
            return below(area, top.height);
        }
        self.top_match.draw(context, canvas, top);
        let rest = below(area, top.height);
        let list = Rect { height: (rest.height - 1) / 2, ..rest };
        let inside = canvas.panel(list, &format!("Live matches ({})", tournament.live_count));
        self.menu.menu.draw_part(canvas, inside, &entries.items, entries.matches_from..entries.items.len());
        below(rest, list.height)
    }
}

impl Screen for TournamentScreen {
    fn title(&self, context: &Context) -> String {
        let Some(tournament) = context.tournament() else { return "Tournament".into() };
        format!(
            "{} · {} · {} {}",
            words::clock_in_words(tournament, context),
            tournament.name,
            tournament.game,
            tournament.mode
        )
    }

    fn role(&self) -> Role {
        Role::Tournament
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let Some(tournament) = context.tournament() else { return };
        let body = draw_link_under(canvas, areas.body, "Its page: ", words::link(tournament, context));
        let area = centred(body, 160, 45);
        let left = Rect { width: 44 + (area.width - 80) / 4, ..area };
        let right = Rect { x: left.right(), width: area.width - left.width, ..area };
        let entries = Entries::of(tournament, usize::from(left.width - 34), context);
        let Entries { items, standings_from, matches_from } = &entries;

        let own = Rect { height: *standings_from as u16 + 2, ..left };
        let title = match (tournament.phase, own_standing(tournament)) {
            (_, None) => "You have not entered".into(),
            (Phase::Upcoming, Some(_)) => "You have entered".into(),
            (_, Some(standing)) => format!("You are {standing}"),
        };
        let inside = canvas.panel(own, &title);
        self.menu.menu.draw_part(canvas, inside, items, 0..*standings_from);

        let table = below(left, own.height);
        let inside = canvas.panel(table, &format!("Standings ({})", tournament.entrants));
        canvas.right(Rect { y: table.y, ..inside }, " results    points ", canvas.theme.dim);
        if pages(tournament) > 1 {
            let page = format!(" page {} of {} ", tournament.page + 1, pages(tournament));
            canvas.centre(row(table, table.height - 1), &page, canvas.theme.dim);
        }
        self.menu.menu.draw_part(canvas, inside, items, *standings_from..*matches_from);

        let rest = self.draw_event(tournament, &entries, context, canvas, right);
        let inside = canvas.panel(rest, if context.muted { "Chat (muted)" } else { "Chat" });
        draw_chat(canvas, inside, context.tournament_chat());

        if self.asks_to_call_off {
            let question = context.keymap.question("Call it off for everyone, with no podium?");
            canvas.centre(areas.status, &format!(" {question} "), canvas.theme.bad.reversed());
        } else if let Some(entrant) =
            self.menu.menu.selected.checked_sub(*standings_from).and_then(|row| tournament.standings.get(row))
        {
            outlook::draw_entrant(entrant, canvas, areas.status);
        } else {
            outlook::draw_status(tournament, context, canvas, areas.status);
        }
    }

    fn to_share(&self, context: &Context) -> Option<String> {
        let tournament = context.tournament()?;
        let command = || (!tournament.phase.is_over()).then(|| words::how_to_enter(tournament, context));
        words::link(tournament, context).or_else(command)
    }

    fn hints(&self, context: &Context) -> Hints {
        if self.asks_to_call_off {
            return vec![(Action::Yes, "yes"), (Action::New, "no, go on")];
        }
        let has_pages = context.tournament().is_some_and(|tournament| pages(tournament) > 1);

        let all = [
            (true, Action::Select, "select"),
            (true, Action::Next, "lists"),
            (has_pages, Action::Go(Direction::Left), "page"),
            (true, Action::Chat, "chat"),
            (self.to_share(context).is_some(), Action::Copy, "copy link"),
            (true, Action::Back, "back"),
            (true, Action::Help, "help"),
            (true, Action::Quit, "quit"),
        ];
        all.into_iter().filter_map(|(shown, action, meaning)| shown.then_some((action, meaning))).collect()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        let Some(tournament) = context.tournament().cloned() else { return Next::unless_back(action) };
        let (id, entries) = (tournament.id, Entries::of(&tournament, 0, context));
        if std::mem::take(&mut self.asks_to_call_off) {
            if action == Action::Yes {
                context.tell(ClientMessage::CancelTournament { id });
            }
            return Next::Stay;
        }
        match action {
            Action::Back => return close(&tournament, context),
            Action::Pause if tournament.you.is_some() && entries.items[0].id != Entry::Back => {
                return self.choose(entries.items[0].id.clone(), &tournament, context);
            }

            Action::Next | Action::Previous => {
                self.menu.select(entries.next_part(self.menu.menu.selected, action == Action::Next), &entries.items);
            }
            Action::Go(way @ (Direction::Left | Direction::Right)) if pages(&tournament) > 1 => {
                let step = if way == Direction::Right { 1 } else { pages(&tournament) - 1 };
                context.tell(ClientMessage::ShowTournament { id, page: (tournament.page + step) % pages(&tournament) });
            }
            _ => {
                if let Some(Outcome::Chosen(entry)) = self.menu.act(action, &entries.items) {
                    return self.choose(entry, &tournament, context);
                }
            }
        }
        Next::Stay
    }

    fn on_session_event(&mut self, event: &SessionEvent, context: &Context) {
        self.top_match.on_session_event(event, context);
        if matches!(event, SessionEvent::Ended) && context.played_tournament().is_some() {
            self.menu = LiveMenu::default();
            self.asks_to_call_off = false;
        }
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        let Some(tournament) = context.tournament() else { return Next::Back };
        let items = Entries::of(tournament, 0, context).items;
        match self.menu.lost(&items) {
            None | Some(Entry::Match(_)) => self.menu.follow(&items),
            Some(_) => self.menu.select(0, &items),
        }
        self.top_match.tick(context);
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        words::next_second(context).into_iter().chain(self.top_match.wake_at(context)).min()
    }
}
