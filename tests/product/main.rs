//! The whole product, with real processes, sockets, pseudo-terminals and databases.
#![cfg(unix)]

mod api;
mod arena;
mod bad_input;
mod bad_link;
mod blast;
mod cluster;
mod commands;
mod connecting;
mod crashes;
mod daily;
mod evening;
mod first_release;
mod fixtures;
mod hosting;
mod http;
mod limits;
mod lobby;
mod manners;
mod matches;
mod operating;
#[cfg(target_os = "linux")]
mod outage;
mod pages;
mod parties;
mod people;
mod playing;
mod privacy;
mod records;
mod rig;
mod ssh;
mod ssh_login;
mod storage_faults;
mod websocket;
