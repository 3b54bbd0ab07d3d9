//! The result in words: a banner, and one sentence on what decided it.

use ratatui::style::Style;
use tileduel_shared::protocol::End;
use tileduel_shared::versus::Reason;
use tileduel_shared::{Side, Sides};

use crate::calendar::clock;
use crate::context::Context;
use crate::online::Duel;
use crate::story::{Origin, Story};
use crate::widgets::Goal;
use crate::words::{Person, counted, short_name, source};

pub(super) fn people(duel: &Duel) -> Sides<Person> {
    Sides::from_fn(|side| Person::new(&duel.start.sides[side].name, duel.start.you == Some(side)))
}

/// In the player's tournament an abort has a loser, whom only the standings name.
fn no_show(duel: &Duel, end: &End, context: &Context) -> Option<Side> {
    let own = context.played_tournament().filter(|_| end.reason == Reason::Aborted)?.you.as_ref()?;
    let has_won = own.results.scores().last().filter(|_| own.playing.is_none())?.points > 0;
    duel.start.you.map(|you| if has_won { you.other() } else { you })
}

pub(super) fn banner(duel: &Duel, end: &End, context: &Context) -> (String, Style) {
    let theme = &context.theme;
    match (no_show(duel, end, context).map(Side::other).or(end.winner), duel.start.you) {
        (None, _) if end.reason.is_abort() => ("Aborted".into(), theme.warning),
        (None, _) => ("Draw".into(), theme.warning),
        (Some(winner), Some(you)) if winner == you => ("You win!".into(), theme.good),
        (Some(_), Some(_)) => ("You lose".into(), theme.bad),
        (Some(winner), None) => (format!("{} wins", short_name(&duel.start.sides[winner].name)), theme.good),
    }
}

/// A few words, for the line under the last boards.
pub(super) fn in_brief(duel: &Duel, end: &End) -> String {
    let people = people(duel);
    end.outcome().describe(Sides::from_fn(|side| people[side].subject())).replace("You was ", "You were ")
}

pub(super) fn sentence(duel: &Duel, end: &End, story: &Story, context: &Context) -> String {
    let people = people(duel);
    if let Some(absent) = no_show(duel, end, context) {
        return format!("{} never made a move, which in a tournament is a loss.", people[absent].subject());
    }
    let Some(won) = end.winner else { return undecided(duel, end, story, &people) };
    let lost = won.other();
    let (winner, loser) = (&people[won], &people[lost]);
    let goal = Goal::of(duel.start.game, duel.start.mode);
    let [ahead, behind] = [won, lost].map(|side| goal.measure(&story.sides[side].view).0);
    let scores = format!("{} to {}", end.scores[won], end.scores[lost]);
    let time = clock(story.length().into());
    let what = match (end.reason, goal) {
        (Reason::KnockedOut, Goal::Lives) => out_of_lives(story, lost, &people),
        (Reason::KnockedOut, _) => format!(
            "{} ran out of health, having cancelled {} of the {} damage that {} sent",
            loser.subject(),
            story.sides[lost].cancelled,
            story.sides[won].sent,
            winner.who(),
        ),
        (Reason::Goal, Goal::Tile(tile)) => {
            format!("{} made {tile} first, at {time}, when {} best tile was {behind}", winner.subject(), loser.whose())
        }
        (Reason::Goal, _) => format!("{} reached the goal first, at {time}, by {scores} points", winner.subject()),
        (Reason::Jammed, _) => {
            format!("{} jammed with no move left, and {} had the higher score, {scores}", loser.subject(), winner.who())
        }
        (Reason::Time, Goal::Lives | Goal::Health(_)) if ahead != behind => {
            let measure = if goal == Goal::Lives { "lives" } else { "health" };
            format!(
                "Time ran out, and {} had more {measure} left than {}, {ahead} to {behind}",
                winner.who(),
                loser.who()
            )
        }
        (Reason::Time, Goal::Lives | Goal::Health(_)) => {
            return format!(
                "Time ran out with neither ahead, so {} higher score decided it, {scores}.",
                winner.whose()
            );
        }
        (Reason::Time, _) => {
            format!("Time ran out short of the goal, and {} had the higher score, {scores}", winner.who())
        }
        (Reason::Forfeited, _) => {
            format!("{} made no valid move for 30 seconds, which forfeits a match", loser.subject())
        }
        (Reason::Disconnected, _) => format!("{} {} disconnected for 30 seconds in all", loser.subject(), loser.was()),
        _ => format!("{} resigned at {time}", loser.subject()),
    };
    let score_misleads = goal.is_battle() && end.scores[lost] > end.scores[won];
    match end.reason {
        Reason::KnockedOut | Reason::Time if score_misleads => {
            format!("{what}; {} higher score does not count.", loser.whose())
        }
        _ => format!("{what}."),
    }
}

fn out_of_lives(story: &Story, lost: Side, people: &Sides<Person>) -> String {
    let (winner, loser) = (&people[lost.other()], &people[lost]);
    let own = story.sides[lost].jams.iter().flat_map(|jam| &jam.in_the_way);
    let count = |origin: &Origin| own.clone().filter(|&other| other == origin).count() as u64;
    let chief = [Origin::Clock, Origin::Idle, Origin::Opponent].into_iter().max_by_key(count).unwrap_or(Origin::Clock);
    let all = own.clone().count() as u64;
    let stones = match count(&chief) {
        _ if all == 0 => String::new(),
        most if most == all => {
            format!(", with {} {} in the way,", counted(all, "stone", "stones"), source(chief, winner))
        }
        most => format!(", with {all} stones in the way, {most} of them {},", source(chief, winner)),
    };
    let kept = counted(story.sides[lost.other()].view.status.health, "life", "lives");
    format!(
        "{} jammed three times{stones} and ran out of lives while {} had {kept} left",
        loser.subject(),
        winner.who()
    )
}

fn undecided(duel: &Duel, end: &End, story: &Story, people: &Sides<Person>) -> String {
    let unmoved: Vec<Side> = Side::BOTH.into_iter().filter(|&side| story.sides[side].moves == 0).collect();
    let stopped = unmoved.iter().find(|&&side| story.sides[side].view.status.done);
    match stopped.or(duel.start.you.iter().find(|you| unmoved.contains(you))).or(unmoved.first()) {
        Some(&side) if end.reason == Reason::Aborted => {
            format!("{} never made a move, so this match counts for nobody.", people[side].subject())
        }
        _ => in_brief(duel, end),
    }
}
