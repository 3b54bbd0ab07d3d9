//! What a player of Blast sees: special gems, blasts, charges and stars.

use std::collections::BTreeSet;

use tileduel_shared::solo::{Settings, Solo};
use tileduel_shared::versus::Match;
use tileduel_shared::{Board, Cell, Game, Move, Side, Update};

use super::rig::{Rig, blast_with};
use crate::input::Action;
use crate::theme::{Colours, Theme, ThemeName};

const SWAP: Move = Move::Swap(Cell(4, 3), Cell(4, 4));

fn playing(set: &[(usize, usize, i64)]) -> Rig {
    Rig::in_match(&blast_with(set), Some(Side::First), 0)
}

/// The characters of each cell of the player's board, in reading order, without the gaps that the cursor uses.
fn faces(rig: &mut Rig) -> Vec<String> {
    let buffer = rig.app.draw();
    let face = |index| {
        let place = rig.place_of(Action::Press(Cell::at(index, 8)));
        let inside = place.positions().filter(|at| at.x + 1 < place.right() && at.y + 1 < place.bottom());
        inside.map(|at| buffer.glyph(at.x, at.y)).collect()
    };
    (0..64).map(face).collect()
}

#[test]
fn every_piece_has_a_face_of_its_own_with_no_colour_and_in_ascii() {
    let values = (0..4).flat_map(|kind| (1..=6).map(move |colour| 10 * kind + colour)).chain([40, -1]);
    let set: Vec<_> = values.enumerate().map(|(index, value)| (index / 8, index % 8, value)).collect();
    for ((width, height), ascii) in
        [(80, 24), (130, 40), (200, 55)].into_iter().flat_map(|size| [(size, false), (size, true)])
    {
        let mut rig = playing(&set).resized(width, height);
        rig.app.context.theme = Theme::new(ThemeName::Mono, Colours::None);
        rig.app.context.ascii = ascii;
        let faces = faces(&mut rig);
        assert_eq!(BTreeSet::from_iter(&faces[..set.len()]).len(), set.len(), "{}", rig.text());
        assert!(!faces.concat().contains('?'));
    }
}

#[test]
fn each_blast_lights_the_cells_that_it_hit_and_is_named() {
    let cases: [(&[_], &str, usize); 9] = [
        (&[(4, 3, 11), (3, 4, 1), (5, 4, 1)], "Row blast!", 8),
        (&[(4, 3, 21), (3, 4, 1), (5, 4, 1)], "Column blast!", 8),
        (&[(4, 3, 31), (3, 4, 1), (5, 4, 1)], "Bomb blast!", 9),
        // The last two leave a swap, or the callout would be about a new deal.
        (&[(4, 3, 40), (4, 4, 1), (0, 0, 1), (7, 0, 1), (7, 5, 2), (6, 7, 2)], "Prism blast!", 4),
        (&[(4, 3, 11), (4, 4, 21)], "Cross!", 15),
        (&[(4, 3, 11), (4, 4, 31)], "Wide cross!", 39),
        (&[(4, 3, 31), (4, 4, 31)], "Big bomb!", 25),
        (&[(4, 3, 40), (4, 4, 11), (0, 0, 1)], "Prism storm!", 16),
        (&[(4, 3, 40), (4, 4, 40)], "Whole board!", 64),
    ];
    for (set, name, hit) in cases {
        let lit = |rig: &mut Rig| faces(rig).iter().filter(|face| face.contains(['═', '║', '@', '/'])).count();
        let mut rig = playing(set).play(SWAP).see(name);
        assert!(lit(&mut rig) < hit, "{name} spreads");
        assert_eq!(lit(&mut rig.wait(400)), hit, "{name}");
    }
}

#[test]
fn charges_run_out_and_a_swap_then_waits_for_the_next() {
    let mut rig = playing(&[(4, 3, 1), (3, 4, 1), (5, 4, 1)]).see("charges ▬▬ ▬▬ ▬▬");
    let first_swap = |rig: &Rig| {
        let Board::Gems(grid) = rig.app.context.duel().unwrap().view(Side::First).board else { panic!() };
        grid.legal_swaps().map(|(a, b)| Move::Swap(a, b)).next().unwrap()
    };
    let mut spent_ms = 0;
    for shown in ["charges ▬▬ ▬▬ ··", "charges ▬▬ ·· ··", "no charge: next in"] {
        let lock = u64::from(rig.app.context.duel().unwrap().timeline.locked_ms());
        spent_ms += lock;
        let swap = first_swap(&rig);
        rig = rig.wait(lock).play(swap).see(shown);
    }
    assert_eq!(rig.sent().iter().filter(|message| message.name() == "play").count(), 3);
    let swap = first_swap(&rig);
    rig = rig.wait(2_499 - spent_ms).play(swap);
    assert_eq!(rig.sent(), []);
    assert_eq!(rig.wait(1).sent().len(), 1);
}

#[test]
fn a_solo_game_ends_with_its_stars_and_an_endless_one_has_none() {
    let mut solo = Solo::new(Settings::standard(Game::Blast), 1);
    let rig = Rig::solo(Game::Blast).see("Stars · · ·").see("2 stars at 1350").play_solo(&mut solo, 30, 3_000);
    assert!(solo.latest().score >= 1_350);
    rig.see(&format!("That earns {} of 3 stars.", if solo.latest().score >= 2_200 { 3 } else { 2 }));
    let settings = Settings { swaps: None, ..solo.settings() };
    assert!(!Rig::new(crate::Launch::Solo { settings, seed: None, daily: false }).text().contains("Stars"));
}

#[test]
fn the_clock_shows_the_factor_of_damage_once_there_is_one() {
    for (at, shown) in [(119_000, "1:59 / 5:00 3 watching"), (120_000, "2:00 / 5:00 ×2"), (180_000, "3:00 / 5:00 ×3")]
    {
        let setup = blast_with(&[]).setup();
        let views = blast_with(&[]).lanes().map(|lane| Update { at, ..lane.view() });
        Rig::in_match(&Match::set_up(setup, &views), None, 0).see(shown);
    }
}
