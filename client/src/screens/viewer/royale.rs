//! The replay of a Royale, with its boards as a spectator sees them.

use tileduel_shared::protocol::Player;
use tileduel_shared::replay::{Replay, RoyaleReplay};
use tileduel_shared::versus::royale::{Report, Royale};
use tileduel_shared::{Direction, Game};

use super::SEEK_MS;
use super::pace::Pace;
use crate::calendar::clock;
use crate::context::Context;
use crate::input::Action;
use crate::screens::{Areas, Hints, Next, Screen, link_lead};
use crate::widgets::{Canvas, Crowd, Featured, SideInfo, draw_link};
use crate::words::royale_outcome;

struct RoyaleViewer {
    replay: RoyaleReplay,
    reports: Vec<Report>,
    crowd: Crowd,
    /// How many of the reports are showing.
    shown: usize,
    time: u32,
    pace: Pace,
    /// The side that whoever is watching played, if any.
    you: Option<usize>,
    enlarged: Option<usize>,
    link: Option<String>,
}

pub(super) fn open(replay: RoyaleReplay, link: Option<String>, context: &mut Context) -> Next {
    let reports = match replay.play() {
        Ok((_, reports)) => reports,
        Err(cause) => {
            context.toast(format!("Cannot play that replay: {cause}."));
            return Next::Stay;
        }
    };
    let you = replay.names.iter().position(|name| name == context.own_name());
    let (crowd, pace) = (opening(&replay), Pace::playing(context.now));
    Next::push(RoyaleViewer { replay, reports, crowd, shown: 0, time: 0, pace, you, enlarged: you, link })
}

fn opening(replay: &RoyaleReplay) -> Crowd {
    let game = Royale::new(replay.setup, replay.names.len());
    let players = replay.names.iter().map(|name| Player { name: name.clone(), bot: false, rating: None }).collect();
    let views = game.lanes().iter().map(|lane| lane.view()).collect();
    Crowd::new((replay.setup.game, replay.setup.mode), players, views, game.exits().clone())
}

impl RoyaleViewer {
    fn length(&self) -> u32 {
        self.reports.last().map_or(0, Report::at)
    }

    fn is_at_end(&self) -> bool {
        self.shown == self.reports.len()
    }

    fn go_to(&mut self, time: u32, now: u64, animate: bool) {
        if time < self.time {
            (self.crowd, self.shown) = (opening(&self.replay), 0);
        }
        self.time = time.min(self.length());
        for report in self.reports[self.shown..].iter().take_while(|report| report.at() <= self.time) {
            self.crowd.show(report, now, animate);
            self.shown += 1;
        }
        if self.is_at_end() {
            self.crowd.places = Some(self.replay.places.clone());
            self.pace.pause();
        }
    }

    /// What is passed over is long past, so nothing of it is called out.
    fn seek(&mut self, time: u32) {
        self.go_to(time, 0, false);
    }
}

impl Screen for RoyaleViewer {
    fn title(&self, _: &Context) -> String {
        let position = format!("{} / {}", clock(self.time.into()), clock(self.length().into()));
        let state = if self.is_at_end() { royale_outcome(&self.replay) } else { self.pace.in_words() };
        format!("Replay · {} Royale · {position} · {state}", self.replay.setup.game)
    }

    fn is_game(&self) -> bool {
        true
    }

    fn game(&self, _: &Context) -> Game {
        self.replay.setup.game
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let feature = |side: usize| Featured {
            side,
            info: SideInfo::new(self.crowd.players[side].clone(), self.you == Some(side)),
        };
        self.crowd.draw(canvas, areas.body, self.enlarged.map(feature).as_ref(), self.time, context.now);
        if let Some(link) = &self.link {
            draw_link(canvas, areas.status, &link_lead(context), link);
        }
    }

    fn to_share(&self, _: &Context) -> Option<String> {
        self.link.clone()
    }

    fn hints(&self, _: &Context) -> Hints {
        vec![
            (Action::Select, if self.pace.is_playing() { "pause" } else { "play" }),
            (Action::Go(Direction::Left), "board"),
            (Action::Go(Direction::Down), "speed"),
            (Action::Back, "back"),
            (Action::Rewind, "-10s"),
            (Action::Forward, "+10s"),
            (Action::Export, "save"),
        ]
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match action {
            Action::Select | Action::Pause if self.pace.is_playing() => self.pace.pause(),
            Action::Select | Action::Pause => {
                if self.is_at_end() {
                    self.seek(0);
                }
                self.pace.play(context.now);
            }
            Action::Go(Direction::Up) => self.pace.change_speed(1),
            Action::Go(Direction::Down) => self.pace.change_speed(-1),
            Action::Go(way) => self.enlarged = self.crowd.step(self.enlarged, way == Direction::Right),
            Action::Pick(side) => self.enlarged = Some(side).filter(|&side| Some(side) != self.enlarged),
            Action::Forward => self.seek(self.time.saturating_add(SEEK_MS)),
            Action::Rewind => self.seek(self.time.saturating_sub(SEEK_MS)),
            Action::Export => context.export(&Replay::Royale(self.replay.clone())),
            _ => return Next::unless_back(action),
        }
        Next::Stay
    }

    fn tick(&mut self, context: &mut Context) -> Next {
        if let Some(step) = self.pace.step(context.now) {
            self.go_to(self.time.saturating_add(step), context.now, context.animation);
        }
        Next::Stay
    }

    fn wake_at(&self, context: &Context) -> Option<u64> {
        let motion = self.enlarged.and_then(|side| self.crowd.wake_at(side, context.now));
        motion.into_iter().chain(self.pace.wake_at(context.now)).min()
    }
}
