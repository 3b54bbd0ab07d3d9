//! The form with which a player opens a tournament.

use tileduel_shared::Text;
use tileduel_shared::protocol::{ClientMessage, TournamentPlan};

use crate::context::{Choice, Context, Prompt, Purpose};
use crate::input::Action;
use crate::online::{Request, Session};
use crate::screens::choosing::ChoiceRow;
use crate::screens::setup::draw_form;
use crate::screens::{Areas, Hints, Next, Screen, menu_hints};
use crate::widgets::{Canvas, Item, Menu, Outcome, cycle};
use crate::words::counted;

const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;
/// In minutes.
const STARTS: &[u32] = &[
    1,
    2,
    5,
    10,
    15,
    20,
    30,
    45,
    HOUR,
    90,
    2 * HOUR,
    3 * HOUR,
    4 * HOUR,
    6 * HOUR,
    8 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    3 * DAY,
    7 * DAY,
];
const LENGTHS: &[u32] = &[5, 10, 15, 20, 30, 45, HOUR, 90, 2 * HOUR, 3 * HOUR];
/// Guests, and bots.
const ADMISSIONS: &[(bool, bool)] = &[(false, false), (true, false), (false, true), (true, true)];

#[derive(Clone, Copy)]
enum Field {
    Open,
    Name,
    Choice(ChoiceRow),
    Start,
    Length,
    Listed,
    Rated,
    Admission,
}

pub(in crate::screens) struct TournamentSetup {
    menu: Menu,
    /// The context has its game and its mode.
    plan: TournamentPlan,
}

impl TournamentSetup {
    pub fn new(context: &Context) -> TournamentSetup {
        let Choice { game, mode, .. } = context.choice;
        let name = format!("{}'s arena", context.own_name());
        let plan = TournamentPlan { starts_in_s: 300, ..TournamentPlan::new(&name, game, mode, 30) };
        TournamentSetup { menu: Menu::default(), plan }
    }

    fn items(&self, context: &Context) -> Vec<Item<Field>> {
        let plan = &self.plan;
        let admitted = match (plan.guests, plan.bots) {
            (false, false) => "named players",
            (true, false) => "guests too",
            (false, true) => "bots too",
            (true, true) => "guests and bots too",
        };
        vec![
            Item::new(Field::Open, "Open it"),
            Item::new(Field::Name, "Name").detail(&*plan.name),
            ChoiceRow::Game.item(context.choice, Field::Choice),
            ChoiceRow::Mode.item(context.choice, Field::Choice),
            Item::value(Field::Start, "Starts in", in_words(plan.starts_in_s / 60)),
            Item::value(Field::Length, "Lasts", in_words(plan.minutes)),
            Item::value(Field::Listed, "In the lobby", if plan.private { "hidden, by its code" } else { "listed" }),
            Item::value(Field::Rated, "Rated", if plan.rated { "yes" } else { "no" }),
            Item::value(Field::Admission, "Open to", admitted),
        ]
    }

    fn adjust(&mut self, field: Field, forward: bool, context: &mut Context) {
        let plan = &mut self.plan;
        match field {
            Field::Open | Field::Name => {}
            Field::Choice(row) => row.step(context, forward),
            Field::Start => plan.starts_in_s = 60 * cycle(STARTS, plan.starts_in_s / 60, forward),
            Field::Length => plan.minutes = cycle(LENGTHS, plan.minutes, forward),
            Field::Listed => plan.private = !plan.private,
            Field::Rated => plan.rated = !plan.rated,
            Field::Admission => (plan.guests, plan.bots) = cycle(ADMISSIONS, (plan.guests, plan.bots), forward),
        }
    }
}

fn in_words(minutes: u32) -> String {
    match minutes {
        _ if minutes.is_multiple_of(DAY) => counted(minutes / DAY, "day", "days"),
        _ if minutes.is_multiple_of(HOUR) => counted(minutes / HOUR, "hour", "hours"),
        _ => counted(minutes, "minute", "minutes"),
    }
}

impl Screen for TournamentSetup {
    fn title(&self, _: &Context) -> String {
        "Open a tournament".into()
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, areas: Areas) {
        let note = "It runs itself: everyone plays as many matches as the clock allows, and may come and go. You get a code \
                    to share, and can enter it too, or only organise.";
        draw_form(canvas, areas.body, &self.menu, &self.items(context), &[note]);
    }

    fn hints(&self, _: &Context) -> Hints {
        menu_hints()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Next {
        match self.menu.act(action, &self.items(context)) {
            Some(Outcome::Adjusted(field, forward)) => self.adjust(field, forward, context),
            Some(Outcome::Chosen(Field::Name)) => context.ask("Name"),
            Some(Outcome::Chosen(_)) if !context.session.as_ref().is_some_and(Session::awaits_answer) => {
                let Choice { game, mode, .. } = context.choice;
                context.request(Request::Tournament(ClientMessage::OpenTournament(TournamentPlan {
                    game,
                    mode,
                    ..self.plan.clone()
                })));
            }
            _ => {}
        }
        Next::unless_back(action)
    }

    /// A name that will not do goes back into the prompt.
    fn typed(&mut self, line: &str, context: &mut Context) -> Next {
        let plan = TournamentPlan { name: Text::new(line), ..self.plan.clone() };
        match plan.check() {
            Ok(()) => self.plan = plan,
            Err(cause) => {
                context.toast(cause.to_string());
                context.prompt.insert(Prompt::new("Name", Purpose::Screen)).paste(line);
            }
        }
        Next::Stay
    }
}
