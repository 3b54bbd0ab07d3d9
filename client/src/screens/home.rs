//! The first screen.

use ratatui::layout::Rect;

use super::daily::DailySetup;
use super::lesson::{self, Learn};
use super::records::RecordsScreen;
use super::replays::Replays;
use super::servers::Servers;
use super::settings::Settings;
use super::setup::{BotSetup, SoloSetup};
use super::{Areas, Hints, Lobby, Next, Screen};
use crate::context::{Command, Context};
use crate::input::Action;
use crate::online::Target;
use crate::widgets::{Canvas, Item, Menu, Outcome, centred, row};

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Bot,
    Online,
    Host,
    Solo,
    Daily,
    Replays,
    Settings,
    Records,
    Learn,
}

#[derive(Default)]
pub(crate) struct Home {
    menu: Menu,
}

fn items(context: &Context) -> Vec<Item<Entry>> {
    let online = if context.confined { "this server's lobby" } else { "join a server" };
    let items = [
        Item::new(Entry::Bot, "Play a bot").detail("a duel, or a Royale"),
        Item::new(Entry::Online, "Play online").detail(online),
        Item::new(Entry::Host, "Host a game").detail(if context.hosted.is_some() {
            "you are hosting"
        } else {
            "for friends"
        }),
        Item::new(Entry::Solo, "Solo").detail("at ease, or a sprint"),
        Item::new(Entry::Daily, "Daily puzzle").detail(crate::calendar::date(context.unix_time())),
        Item::new(Entry::Replays, "Replays"),
        Item::new(Entry::Settings, "Settings"),
        Item::new(Entry::Records, "Records"),
        Item::new(Entry::Learn, "Learn to play").detail("lessons and rules"),
    ];
    items.into_iter().filter(|item| item.id != Entry::Host || context.can_host).collect()
}

impl Screen for Home {
    fn title(&self, _: &Context) -> String {
        "tileduel".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let theme = canvas.theme;
        let area = centred(areas.body, 63, 19);
        for (place, letter) in (0..).zip(["T", "I", "L", "E", "D", "U", "E", "L"]) {
            let tile = Rect::new(area.x + 8 * place, area.y, 7, 3);
            let style = theme.tile(4 << place);
            canvas.fill(tile, " ", style);
            if !theme.coloured {
                canvas.outline(tile, style);
            }
            canvas.centre(row(tile, 1), letter, style);
        }
        canvas.centre(row(area, 4), "Head-to-head 2048 and match-3", theme.dim);
        self.menu.draw(canvas, centred(Rect { y: area.y + 7, height: 9, ..area }, 39, 9), &items(context));
        if lesson::is_new_here(context) {
            lesson::draw_offer(context, canvas, row(area, 17), "New here? Learn a Battle by playing, in a minute.");
        }
    }

    fn hints(&self, _: &Context) -> Hints {
        super::menu_hints().into_iter().filter(|&(action, _)| action != Action::Back).collect()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match action {
            Action::Yes if lesson::is_new_here(context) => return Next::push(Learn::default()),
            Action::New if lesson::is_new_here(context) => lesson::decline(context),
            _ => {}
        }
        let Some(Outcome::Chosen(entry)) = self.menu.act(action, &items(context)) else { return Next::Stay };
        match (entry, context.hosted.clone()) {
            (Entry::Bot, _) => Next::push(BotSetup::default()),
            (Entry::Online, _) if context.confined => Lobby::enter(Target::InProcess, context),
            (Entry::Online, _) => Next::push(Servers::new(context)),
            (Entry::Host, Some(hosted)) => Lobby::enter_as_host(hosted.address, context),
            (Entry::Host, None) => {
                context.commands.push(Command::Host(context.preferences.host_at));
                Next::Stay
            }
            (Entry::Solo, _) => Next::push(SoloSetup::new(context)),
            (Entry::Daily, _) => Next::push(DailySetup::new(context)),
            (Entry::Replays, _) => Next::push(Replays::new(context)),
            (Entry::Settings, _) => Next::push(Settings::default()),
            (Entry::Records, _) => Next::push(RecordsScreen::new(context)),
            (Entry::Learn, _) => Next::push(Learn::default()),
        }
    }
}
