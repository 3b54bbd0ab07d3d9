//! Prints the balance table and the level ladders: `balance [table|battle|race] [MATCHES] [SEED] [GAME]`.
//!
//! With no arguments it prints all three. It fails if a target does.
//!
//! The table has 2,000 matches a pairing, on the real match machine. The ladders have 400 in a Battle and 100 in a
//! Race; `battle 2000 2048 blast` gives Blast's published figures. `bots/lab/trial.rs` has the pairings and targets,
//! and `bots/lab/player.rs` the players. `cargo test -p tileduel-shared --test bots --test balance` is a short form.

use std::error::Error;

use indicatif::{ProgressBar, ProgressStyle};
use tileduel_shared::bots::lab::{Target, Trial};
use tileduel_shared::{Game, Mode};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let part = arguments.next();
    let matches = arguments.next().map(|typed| typed.parse::<u32>()).transpose()?;
    let seed = arguments.next().map_or(Ok(2048), |typed| typed.parse())?;
    let game = arguments.next().map(|typed| typed.parse::<Game>()).transpose()?;
    let parts = [
        ("table", Trial::balance(), 2_000),
        ("battle", Trial::ladder(Mode::Battle), 400),
        ("race", Trial::ladder(Mode::Race), 100),
    ];
    let mut trials = Vec::new();
    for (_, listed, usual) in parts.into_iter().filter(|(name, ..)| part.as_ref().is_none_or(|part| part == name)) {
        trials.extend(listed.into_iter().map(|trial| (trial, matches.unwrap_or(usual))));
    }
    trials.retain(|(trial, _)| game.is_none_or(|game| game == trial.game));
    if trials.is_empty() {
        return Err("choose table, battle or race".into());
    }

    let bar = ProgressBar::new(trials.iter().map(|&(_, matches)| u64::from(matches)).sum());
    bar.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} matches")?);
    let mut failed = 0;
    for (trial, matches) in trials {
        let figure = trial.measure(matches, seed, || bar.inc(1));
        let (found, wanted) = match trial.target {
            Target::Wins(least) => (format!("{figure:.1}%"), format!("at least {least}%")),
            Target::Lasts(least, most) => (format!("{figure:.0} s"), format!("{least}-{most} s")),
            Target::HugeHits(most) => (format!("{figure:.1}%"), format!("under {most}%")),
        };
        let holds = trial.target.holds(figure);
        failed += u32::from(!holds);
        let verdict = if holds { "holds" } else { "FAILS" };
        bar.suspend(|| println!("{trial:78} {found:>6} of {matches:<5} {wanted:13} {verdict}"));
    }
    bar.finish_and_clear();
    if failed > 0 { Err(format!("targets that fail: {failed}").into()) } else { Ok(()) }
}
