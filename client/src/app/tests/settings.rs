//! The settings screens, and what they leave for the next start.

use super::rig::Rig;
use crate::context::Command;
use crate::{Launch, Store};

/// Changes the settings by these keys, and starts again.
fn after(keys: &str) -> (Rig, tempfile::TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let start = || Rig::with_store(Launch::Home, Store::in_directory(directory.path().into()));
    start().keys("ssssss\n").keys(keys);
    (start(), directory)
}

#[test]
fn an_action_takes_the_key_that_is_pressed_until_the_usual_keys_are_back() {
    let choose_z_for_up = "ssssss\n\nz";
    let (rig, _files) = after(choose_z_for_up);
    rig.keys("z\n").see("Battle with tiles");
    let (rig, _files) = after(&format!("{choose_z_for_up}w\n"));
    rig.keys("z\n").see("1 beginner");
}

#[test]
fn enter_cannot_be_given_away() {
    Rig::new(Launch::Home).keys("ssssss\nssssss\n\n\n").see("keep their jobs");
}

#[test]
fn no_action_loses_its_last_key() {
    let rig = Rig::new(Launch::Home).keys("ssssss\nssssss\n\nq").see("q is the only key for \"quit\"");
    rig.keys("ssssss\nzwwwwww\nq").see("and no longer \"quit\"");
}

#[test]
fn the_mouse_can_be_left_to_the_terminal() {
    let (mut rig, _files) = after("sssss\n");
    assert!(matches!(rig.app.take_commands()[..], [Command::Mouse(false)]));
}

#[test]
fn a_game_is_hosted_where_the_settings_say() {
    for (keys, address) in [("w\ns\n", "127.0.0.1:2048"), ("w\nw\n 3000\n", "0.0.0.0:3000")] {
        let (rig, _files) = after(keys);
        let commands = rig.keys("ss\n").app.take_commands();
        assert!(matches!(commands[..], [.., Command::Host(at)] if at == address.parse().ok()), "{commands:?}");
    }
}
