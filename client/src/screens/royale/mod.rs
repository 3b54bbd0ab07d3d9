//! The screen of a Royale, for players, for those who are out and for spectators, from the countdown to the result.

mod drawing;
mod result;
mod verdict;

use tileduel_shared::versus::royale::Report;
use tileduel_shared::{Direction, Name};

use super::in_match::{Controls, LAST_BLOW_MS, next_steps, surround};
use super::{Areas, Hints, Next, Role, Screen};
use crate::context::Context;
use crate::input::Action;
use crate::online::{Royale, SessionEvent};
use crate::widgets::{Canvas, Crowd, Menu};

pub(super) struct RoyaleScreen {
    crowd: Crowd,
    controls: Controls,
    /// The side that someone with no board of their own has chosen to see at full size.
    enlarged: Option<usize>,
    /// Until when the boards show the player's last blow, or the match's.
    blow_until: u64,
    /// Of a match that has ended, in place of its result.
    shows_boards: bool,
    menu: Menu,
}

fn crowd_of(royale: &Royale) -> Crowd {
    let start = &royale.start;
    let players = start.sides.iter().map(|seat| seat.player()).collect();
    let views = (0..start.sides.len()).map(|side| royale.view(side)).collect();
    let mut crowd = Crowd::new((start.game, start.mode), players, views, start.exits.clone());
    crowd.places = royale.end.as_ref().map(|end| end.places.clone());
    crowd
}

fn royale(context: &Context) -> Option<&Royale> {
    context.view()?.royale()
}

impl RoyaleScreen {
    pub fn new(royale: &Royale) -> RoyaleScreen {
        RoyaleScreen {
            crowd: crowd_of(royale),
            controls: Controls::default(),
            enlarged: None,
            blow_until: 0,
            shows_boards: false,
            menu: Menu::default(),
        }
    }

    fn shows_result(&self, now: u64) -> bool {
        self.crowd.places.is_some() && !self.shows_boards && now >= self.blow_until
    }

    /// The player's own side while it plays, and for a moment after.
    fn featured(&self, royale: &Royale, now: u64) -> Option<usize> {
        let is_in = |&you: &usize| {
            royale.is_at_stake() || (now < self.blow_until && (!royale.is_over() || self.crowd.place(you) <= Some(2)))
        };
        self.enlarged.or(royale.you().filter(is_in))
    }

    fn act_as_spectator(&mut self, action: Action) {
        self.enlarged = match action {
            Action::Go(way) => self.crowd.step(self.enlarged, matches!(way, Direction::Right | Direction::Down)),
            Action::Select if self.enlarged.is_none() => self.crowd.step(None, true),
            Action::Select => None,
            Action::Pick(side) => {
                Some(side).filter(|&side| Some(side) != self.enlarged && side < self.crowd.players.len())
            }
            _ => self.enlarged,
        };
    }
}

impl Screen for RoyaleScreen {
    fn title(&self, context: &Context) -> String {
        let Some(royale) = royale(context) else { return "tileduel".into() };
        let left = format!(" · {} left", royale.start.exits.still_in());
        let state = match surround::seen_as(context) {
            "" | " · watching" if !royale.is_over() => &left,
            "" | " · watching" => "",
            channel => channel,
        };
        format!("{} {} Royale{state}", royale.start.game, royale.start.mode)
    }

    fn role(&self) -> Role {
        Role::Match
    }

    fn is_game(&self) -> bool {
        true
    }

    fn names(&self, _: &Context) -> Vec<Name> {
        self.crowd.players.iter().map(|player| player.name.clone()).collect()
    }

    fn to_share(&self, context: &Context) -> Option<String> {
        surround::link(context)
    }

    fn wants_pause(&self) -> bool {
        self.controls.wants_pause()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        if let Some((view, royale)) = context.view().zip(royale(context)) {
            drawing::RoyaleView { screen: self, context, view, royale }.draw(canvas, areas);
        }
    }

    fn hints(&self, context: &Context) -> Hints {
        let Some(view) = context.view().filter(|view| !view.is_at_stake()) else { return self.controls.hints(context) };
        let shows_result = self.shows_result(context.now);
        let looking = match self.enlarged {
            _ if shows_result => vec![],
            Some(_) => vec![(Action::Go(Direction::Left), "board"), (Action::Select, "all")],
            None => vec![(Action::Go(Direction::Left), "enlarge")],
        };
        [looking, next_steps::hints(view, shows_result, context)].concat()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        if context.is_at_stake() {
            return self.controls.act(action, context);
        }
        if let Some(next) = next_steps::act(action, context) {
            return next;
        }
        let shows_result = self.shows_result(context.now);
        match action {
            Action::Bot if self.crowd.places.is_some() => (self.shows_boards, self.blow_until) = (shows_result, 0),
            _ if shows_result => return result::act(&mut self.menu, action, context),
            // These are moves that came too late.
            _ if context.now < self.blow_until => {}
            _ => self.act_as_spectator(action),
        }
        Next::Stay
    }

    fn on_session_event(&mut self, event: &SessionEvent, context: &Context) {
        let Some(royale) = royale(context) else { return };
        match event {
            SessionEvent::Started { is_new: false } => self.crowd = crowd_of(royale),
            SessionEvent::Reported(report) => {
                self.crowd.show(report, context.now, context.animation);
                if matches!(report, Report::Exit(side, _) if Some(*side) == royale.you()) {
                    self.blow_until = context.now + LAST_BLOW_MS;
                }
            }
            SessionEvent::Ended if self.crowd.places.is_none() => {
                self.crowd.exits = royale.start.exits.clone();
                self.crowd.places = royale.end.as_ref().map(|end| end.places.clone());
                self.blow_until = context.now + LAST_BLOW_MS;
            }
            _ => {}
        }
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        self.controls.tick(context);
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        let (royale, now) = (royale(context)?, context.now);
        let featured = self.featured(royale, now);
        let counters = featured.and_then(|side| self.crowd.counters_change_in(side, royale.timeline.time()));
        let clock = surround::next_change(&royale.timeline, counters, now).filter(|_| !royale.is_over());
        let motion = featured.and_then(|side| self.crowd.wake_at(side, now));
        [clock, motion, Some(self.blow_until).filter(|&at| at > now)].into_iter().flatten().min()
    }
}
