//! What has changed in a party, as lines for its chat.

use tileduel_shared::protocol::Party;
use tileduel_shared::{Name, Text};

pub(super) fn between(before: &Party, after: &Party, own: &Name) -> Vec<Text> {
    let mut lines = Vec::new();
    lines.extend(missing_from(before, after).map(|name| format!("{name} has joined.")));
    lines.extend(missing_from(after, before).map(|name| format!("{name} has left.")));
    if after.host != before.host {
        lines.push(if after.host == *own {
            "You are the host now.".into()
        } else {
            format!("{} is the host now.", after.host)
        });
    }
    // A lost link takes that back, and so does a change of the settings.
    if is_ready(before, own) && !is_ready(after, own) && after.live == before.live {
        lines.push("You are no longer ready.".into());
    }
    lines.into_iter().map(Text::new).collect()
}

/// The members of `other` that `party` lacks.
fn missing_from<'a>(party: &Party, other: &'a Party) -> impl Iterator<Item = &'a Name> {
    let names = other.members.iter().map(|member| &member.name);
    names.filter(|name| party.member(name).is_none())
}

fn is_ready(party: &Party, name: &Name) -> bool {
    party.member(name).is_some_and(|member| member.ready)
}
