//! What the match screen says around and over the two boards.

use ratatui::layout::Rect;
use ratatui::style::Style;
use tileduel_shared::protocol::End;
use tileduel_shared::versus::rules;
use tileduel_shared::{Mode, Side, Sides, Update};

use super::{DuelScreen, Question, has_moved, wins};
use crate::calendar::clock;
use crate::context::Context;
use crate::input::Action;
use crate::online::{Duel, Session};
use crate::screens::Areas;
use crate::screens::choosing::goal;
use crate::widgets::{BoardPair, Canvas, Marks, Overlay, SideInfo, draw_chat};

/// A player who must move within this long is warned.
const WARN_WITHIN_MS: u32 = 10_000;
const CHAT_HISTORY_ROWS: u16 = 8;

pub(super) struct DuelView<'a> {
    pub screen: &'a DuelScreen,
    pub context: &'a Context,
    pub session: &'a Session,
    pub duel: &'a Duel,
}

impl DuelView<'_> {
    pub fn draw(&self, pair: &BoardPair, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let duel = self.duel;
        let limit = rules::time_limit(duel.start.mode);
        let time = duel.confirmed.iter().map(|view| view.at).fold(duel.time(), u32::max);
        let style = if time.saturating_add(30_000) >= limit { theme.bad } else { theme.text.bold() };
        canvas
            .spans(areas.header, &[(&clock(time.into()), style), (&format!(" / {}", clock(limit.into())), theme.dim)]);
        let sides = Sides::from_fn(|side| self.side_info(side, &pair.boards[side].view));
        let banner = pair.draw(canvas, areas.body, &sides, time, self.context.now);
        if let Some(end) = &duel.end {
            self.draw_result(end, canvas, banner);
        }
        match self.warning(canvas) {
            Some((warning, style)) => canvas.centre(areas.status, &warning, style),
            None => {
                let spare = areas.status.y.saturating_sub(banner.bottom());
                draw_chat(
                    canvas,
                    Rect { y: areas.status.y - spare, height: spare + 1, ..areas.status },
                    self.context.chat(false),
                );
            }
        }
        if self.context.is_chatting() && self.context.chat(false).next().is_some() {
            let half = areas.body.width / 2;
            let y = banner.y - CHAT_HISTORY_ROWS;
            let inside = canvas.panel(Rect::new(half, y, half, CHAT_HISTORY_ROWS), "Chat");
            draw_chat(canvas, inside, self.context.chat(false));
        }
    }

    fn side_info(&self, side: Side, view: &Update) -> SideInfo {
        let duel = self.duel;
        let now = self.context.now;
        let is_you = duel.start.you == Some(side);
        let seconds_until = |at: u32| at.saturating_sub(duel.time()).div_ceil(1000);
        let dealing = duel.start.game.merging().is_some() && view.at.saturating_add(view.locked_ms) > duel.time();
        let words = match view.status.away_until {
            _ if duel.is_over() || !duel.is_running(now) => None,
            _ if is_you && self.session.is_stalling(now) => Some("The link is stalling".into()),
            Some(until) if !view.status.done => Some(format!("Disconnected: loses in {} s", seconds_until(until))),
            _ if view.status.done && duel.start.mode == Mode::Race && is_jammed(view) => {
                Some("Jammed: the score stands".into())
            }
            _ if dealing => Some("Jammed! One life lost".into()),
            _ => None,
        };
        let counting = duel.start.paused_ms.is_none() && duel.countdown(now) > 0 && !duel.is_over();
        // The player's own board stays clear, to plan the first moves on.
        let countdown = (counting && !is_you).then(|| Overlay::Countdown(duel.countdown(now).div_ceil(1000)));
        let marks = Marks {
            cursor: (is_you && duel.is_at_stake()).then_some(self.screen.cursor),
            hint: duel.held_swap().filter(|_| is_you),
        };
        SideInfo {
            player: duel.start.sides[side].player(),
            is_you,
            marks,
            overlay: countdown.or(words.map(Overlay::Words)),
        }
    }

    fn draw_result(&self, end: &End, canvas: &mut Canvas, line: Rect) {
        let theme = canvas.theme;
        let you = self.duel.start.you;
        let names = Sides::from_fn(|side| &*self.duel.start.sides[side].name);
        let (verdict, style) = match end.winner {
            None if end.reason.is_abort() => (" Aborted ".into(), theme.warning),
            None => (" Draw ".into(), theme.warning),
            Some(winner) if you == Some(winner) => (" You win! ".into(), theme.good),
            Some(_) if you.is_some() => (" You lose ".into(), theme.bad),
            Some(winner) => (format!(" {} wins ", names[winner]), theme.good),
        };
        let rating = end.ratings.zip(you).map(|(ratings, you)| {
            let gain = i64::from(ratings[you].after) - i64::from(ratings[you].before);
            format!("  Rating {} ({gain:+})", ratings[you].after)
        });
        let is_rematch = self.duel.start.tally != Sides::default();
        let tally = wins(self.duel).filter(|_| is_rematch).map(|wins| format!("  Wins {wins}"));
        let reason = format!(" {}", end.outcome().describe(names));
        let figures = rating.unwrap_or_default() + &tally.unwrap_or_default();
        canvas.fill(line, " ", theme.text);
        canvas.spans(line, &[(&verdict, style.reversed()), (&reason, theme.text), (&figures, theme.accent)]);
    }

    /// The most pressing thing to say, which takes the place of the chat.
    fn warning(&self, canvas: &Canvas) -> Option<(String, Style)> {
        let theme = canvas.theme;
        let duel = self.duel;
        let now = self.context.now;
        let key = |action| self.context.keymap.label(action);
        let seconds = duel.countdown(now).div_ceil(1000);
        if let Some(question) = self.screen.question {
            let give_up = if has_moved(duel) { "Resign" } else { "Abort" };
            let and_quit = if question == Question::Quit { " and quit" } else { "" };
            return Some((
                format!(" {give_up} this match{and_quit}? ({}/{}) ", key(Action::Yes), key(Action::New)),
                theme.bad.reversed(),
            ));
        }
        let hurry = duel.lane().and_then(|lane| lane.must_move_by()).map(|by| by.saturating_sub(duel.time()));
        let offer = Side::BOTH.into_iter().find(|&side| duel.rematch[side]);
        let gone =
            Side::BOTH.into_iter().find(|&side| duel.left[side] && duel.start.you != Some(side) && duel.end.is_some());
        let text = match (hurry, offer, gone) {
            _ if self.session.is_restarting() && !duel.is_over() => {
                "The server is restarting. Your match is saved; reconnecting…".into()
            }
            _ if !self.session.is_up() => "Connection lost; reconnecting…".into(),
            _ if self.session.is_stalling(now) => {
                "The link is stalling. You can move again once the server answers.".into()
            }
            _ if duel.missed => "The match ended while you were away.".into(),
            _ if duel.end.as_ref().is_some_and(|end| end.unsaved) => {
                "This result is not saved yet: the server's database is down.".into()
            }
            _ if duel.start.paused_ms.is_some() && !duel.is_over() => {
                format!("The server is back. Waiting {seconds} s for both players…")
            }
            _ if seconds > 0 && !duel.is_over() && duel.start.clock_ms > 0 => {
                return Some((format!("Starting in {seconds}, from where the match stood."), theme.accent));
            }
            _ if seconds > 0 && !duel.is_over() => {
                let goal = goal(duel.start.game, duel.start.mode);
                return Some((format!("Starting in {seconds}. {goal}."), theme.accent));
            }
            (Some(ms @ ..WARN_WITHIN_MS), ..) => {
                let fate = if has_moved(duel) { "you forfeit" } else { "the match is aborted" };
                return Some((format!(" Move within {} s, or {fate}! ", ms.div_ceil(1000)), theme.bad.reversed()));
            }
            (_, _, Some(gone)) => format!("{} has left, so there is no rematch.", duel.start.sides[gone].name),
            (_, Some(side), _) if duel.start.you == Some(side) => "Rematch offered…".into(),
            (_, Some(side), _) if duel.start.you.is_some() => {
                format!("{} wants a rematch: press {}.", duel.start.sides[side].name, key(Action::Rematch))
            }
            _ => return None,
        };
        Some((text, theme.warning))
    }
}

fn is_jammed(view: &Update) -> bool {
    matches!(view.board, tileduel_shared::Board::Tiles(grid) if !grid.can_move())
}
