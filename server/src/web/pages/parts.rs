//! The pieces that several pages share.

use maud::{Markup, html};
use tileduel_shared::Name;
use tileduel_shared::bots::Level;
use tileduel_shared::daily::Day;
use tileduel_shared::link::Page;
use tileduel_shared::protocol::Verdict;

use crate::identity::{erased_name, is_guests};
use crate::web::visit::Visit;

/// A name may be written from right to left, and must not turn what stands around it.
pub(super) fn name(name: &Name) -> Markup {
    html! { bdi { (&**name) } }
}

/// Guests, built-in bots and the erased have no page.
pub(super) fn player_link(visit: &Visit, player: &Name) -> Markup {
    if is_guests(player) || *player == erased_name() || Level::of_bot(player).is_some() {
        return name(player);
    }
    html! { a href=(visit.to(Page::Player(player.clone()))) { (name(player)) } }
}

pub(super) fn motd(visit: &Visit) -> Markup {
    html! { @if let Some(motd) = &visit.motd { blockquote dir="auto" { (&**motd) } } }
}

pub(super) fn terminal_ways(visit: &Visit) -> Markup {
    html! {
        @if let Some((host, port)) = &visit.ssh {
            h2.small { "In a terminal, with nothing to install" }
            pre { "ssh -p " (port) " " (host) }
        }
        h2.small { "With the terminal client" }
        pre { "tileduel play " (visit.server) "\ntileduel watch " (visit.server) " --tv" }
    }
}

/// Without a page, a script fills it in.
pub(super) fn share(visit: &Visit, page: Option<Page>) -> Markup {
    html! {
        p.share {
            input readonly aria-label="The link to share" value=[page.map(|page| format!("{}{page}", visit.site))];
            button type="button" data-copy { "Copy link" }
        }
    }
}

/// `page` is this one's, from 0. `query` ends in `?` or `&`.
pub(super) fn pager(query: &str, page: u32, has_more: bool) -> Markup {
    html! {
        @if page > 0 || has_more {
            p.actions {
                @if page > 0 { a.button rel="prev" href={ (query) "page=" (page) } { "Previous" } }
                @if has_more { a.button rel="next" href={ (query) "page=" (u64::from(page) + 2) } { "Next" } }
            }
        }
    }
}

pub(super) fn verdict(verdict: Verdict) -> Markup {
    match verdict {
        Verdict::Won => html! { b.good { "Won" } },
        Verdict::Lost => html! { b.bad { "Lost" } },
        Verdict::Drew => html! { b { "Drew" } },
        Verdict::Aborted => html! { span.dim { "Aborted" } },
    }
}

pub(super) fn rating(rating: i32, is_provisional: bool) -> String {
    format!("{rating}{}", if is_provisional { "?" } else { "" })
}

pub(super) fn date(unix_time: u64) -> String {
    Day::of(unix_time).to_string()
}

/// Such as `2:05`.
pub(super) fn clock(ms: u32) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}

/// Such as `1 player` or `2 players`.
pub(super) fn count(number: u32, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
