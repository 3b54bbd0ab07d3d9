//! A session with no app and no screen, against a server that is played by hand.

mod activity;
mod connecting;
mod lobby;
mod matches;
mod rig;
