//! Terminal manners: however the client ends or pauses, the terminal is given back.

use rustix::process::Signal;

use crate::rig::{BINARY, Home, Tty};

#[test]
fn quitting_and_every_signal_restore_mode_cursor_screen_and_mouse() {
    let home = Home::new();
    let running = || {
        let mut tty = home.tty(&["solo"]);
        tty.see("Score").until("a terminal that is taken over", |screen| (!Tty::is_plain(screen)).then_some(()));
        tty
    };
    for keys in ["q", "Q", "й", "\x03"] {
        assert_eq!(running().press(keys).finish(), 0, "{keys:?}");
    }
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        assert_eq!(running().signal(signal).finish(), 0, "{signal:?}");
    }
}

/// Not a test by itself: in a terminal, with the variable set, it runs the client into a panic for the test below.
fn panic_in_the_client() {
    use tileduel_client::{Colours, Launch, Network, Options, Store};
    let network = Network::new(|| async { Err(tileduel_client::Error::new("unused")) });
    let network = network.with_hosting(|| async { panic!("a planted fault") });
    let options = Options::new(Launch::Home, tileduel_shared::Name::fitting("ana"), Colours::Palette);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    let _ = runtime.block_on(tileduel_client::run_local(options, network, Store::in_memory()));
}

#[test]
fn a_panic_restores_the_terminal_before_its_message() {
    if std::env::var_os("PANIC_IN_THE_CLIENT").is_some() {
        return panic_in_the_client();
    }
    let home = Home::new();
    let this = std::env::current_exe().unwrap();
    let args = ["--nocapture", "a_panic_restores_the_terminal"];
    let mut tty = Tty::start(this.to_str().unwrap(), &args, home.path(), &[("PANIC_IN_THE_CLIENT", "1")]);
    assert_ne!(tty.see("Host a game").press("ss\r").finish(), 0);
    tty.see("a planted fault");
}

#[test]
fn ctrl_z_suspends_and_fg_repaints() {
    let home = Home::new();
    let mut shell = Tty::start("sh", &["-i"], home.path(), &[("PS1", "ready> ")]);
    shell.see("ready>").press(&format!("{BINARY} solo\r")).see("Score").press("\x1a").see("Stopped");
    shell.until("a restored terminal", |screen| Tty::is_plain(screen).then_some(()));
    shell.press("fg\r").see("Score").press("?").see("Help: 2048").press("q");
    shell.until("the shell", |screen| Tty::is_plain(screen).then_some(()));
}

#[test]
fn with_no_terminal_it_exits_with_a_message() {
    let (status, output) = Home::new().run(&[], "");
    assert!(status == 1 && output.contains("needs a terminal") && !output.contains('\x1b'), "{output}");
}

#[test]
fn a_terminal_that_vanishes_without_a_signal_ends_it() {
    use std::io::Read;
    let home = Home::new();
    let pair = portable_pty::native_pty_system().openpty(portable_pty::PtySize::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new(BINARY);
    command.env("HOME", home.path());
    command.env("TERM", "xterm");
    // Not being the controlling terminal, it sends no SIGHUP.
    command.set_controlling_tty(false);
    let mut child = pair.slave.spawn_command(command).unwrap();
    pair.master.try_clone_reader().unwrap().read_exact(&mut [0; 8]).unwrap();
    drop(pair);
    assert_eq!(child.wait().unwrap().exit_code(), 1);
}

#[test]
fn colours_are_chosen_by_what_the_terminal_says() {
    let home = Home::new();
    for (variable, wanted, unwanted) in [
        (("COLORTERM", "truecolor"), ";48;2;", ";48;5;"),
        (("TERM", "screen-256color"), ";48;5;", ";48;2;"),
        (("TERM", "xterm"), ";40m", ";48;"),
        (("NO_COLOR", "1"), ";7m", ";4"),
    ] {
        let mut tty = Tty::start(BINARY, &["solo", "--game", "match3"], home.path(), &[variable]);
        let raw = tty.see("quit").raw();
        let pens: String = raw
            .split('\x1b')
            .filter_map(|code| Some(&code[..=code.find(char::is_alphabetic)?]))
            .filter(|code| code.ends_with('m'))
            .collect();
        assert!(pens.contains(wanted) && !pens.contains(unwanted), "{variable:?}");
    }
}

#[test]
fn the_mouse_clicks_menus_and_a_paste_or_a_release_is_no_move() {
    let home = Home::new();
    let mut tty = home.tty(&["--ascii"]);
    let row = tty.until("the menu", |screen| screen.contents().lines().position(|line| line.contains("Solo"))) + 1;
    tty.press(&format!("\x1b[<0;30;{row}M\x1b[<0;30;{row}m")).see("Winning tile").press("\r").see("Moves");
    tty.press("\x1b[200~wasdwasd\x1b[201~\x1b[97;1:3u\x1b[100;1:3u").press("iy").see("Hint:");
    assert!(
        tty.text().lines().any(|line| line.contains("Moves") && line.trim_end().ends_with(" 0"))
            && tty.raw().is_ascii()
    );
}

#[test]
fn a_config_file_from_windows_sets_keys_and_a_mistake_is_reported_with_its_line() {
    let home = Home::new();
    home.write(".config/tileduel/config.toml", "\u{feff}theme = \"Color-Blind\"\r\n[keys]\r\nquit = \"Z\"\r\n");
    assert_eq!(home.tty(&[]).see("z quit").press("z").finish(), 0);
    for (file, cause) in [
        ("\r\ntheme = \"neon\"", "neon"),
        ("\nnmae = 'x'", "nmae"),
        ("\nbell = 'yes'", "bell must be true or false"),
        ("\nname = 7", "name must be text in quotes"),
        ("[keys]\njump = 'x'", "jump"),
        ("[keys]\nup = 'f13'", "f13"),
    ] {
        home.write(".config/tileduel/config.toml", file);
        let (status, output) = home.run(&[], "");
        assert!(status == 1 && output.contains("config.toml, line 2") && output.contains(cause), "{output}");
    }
}

#[test]
fn an_arrow_is_read_from_its_bytes_and_escape_is_not_lost_to_the_next_key() {
    let home = Home::new();
    let mut tty = home.tty(&[]);
    tty.see("Solo").press("\x1bOB\x1b[b\x1b[1;2B\r\n").see("Winning tile").press("\x1b?").see("Help: 2048");
    tty.press("\x1b").see("Host a game");
}

#[test]
fn solo_plays_with_a_warning_when_the_home_directory_cannot_be_entered() {
    use std::os::unix::fs::DirBuilderExt;
    let home = Home::new();
    let shut = home.path().join("shut");
    std::fs::DirBuilder::new().mode(0o000).create(&shut).unwrap();
    // Root enters anything, unless it gives that right up.
    let as_root = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", BINARY, "solo"];
    let command = if rustix::process::geteuid().is_root() { &as_root[..] } else { &as_root[2..] };
    let mut tty = Tty::start(command[0], &command[1..], home.path(), &[("HOME", shut.to_str().unwrap())]);
    // Word by word, as the length of the path decides where the line breaks.
    tty.see("Score").see("Permission").see("denied");
    assert_eq!(tty.press("q").finish(), 0);
    std::fs::remove_dir(shut).unwrap();
}

#[test]
fn plain_play_has_help_and_takes_cyrillic_keys() {
    let play = |input: &str| Home::new().run(&["solo", "--plain", "--seed", "1"], input).1;
    assert_eq!(play("ц\nф\nЫ\nв\nг\nй\n"), play("w\na\ns\nd\nu\nq\n"));
    let help = play("help\n");
    assert!(help.contains("Slide the tiles") && !help.contains("no move"), "{help}");
}
