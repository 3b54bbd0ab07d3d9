//! Who is banned, and who is muted.

use std::net::IpAddr;

use tileduel_shared::Name;
use tileduel_shared::protocol::ErrorCode;

use crate::events::{Ban, Refusal};
use crate::identity::NameSkeleton;

#[derive(Default)]
pub(super) struct Sanctions {
    bans: Vec<(NameSkeleton, Ban)>,
    muted: Vec<NameSkeleton>,
}

impl Sanctions {
    pub fn bans(&self) -> Vec<Ban> {
        self.bans.iter().map(|(_, ban)| ban.clone()).collect()
    }

    pub fn ban(&mut self, ban: Ban) {
        self.bans.push((NameSkeleton::of(&ban.name), ban));
    }

    /// Says whether the name was banned.
    pub fn unban(&mut self, name: &Name) -> bool {
        let skeleton = NameSkeleton::of(name);
        let before = self.bans.len();
        self.bans.retain(|(banned, _)| !banned.is_like(&skeleton));
        self.bans.len() < before
    }

    pub fn is_banned(&self, name: &Name, network: IpAddr) -> bool {
        let skeleton = NameSkeleton::of(name);
        self.bans.iter().any(|(banned, ban)| banned.is_like(&skeleton) || ban.network == Some(network))
    }

    pub fn mute(&mut self, name: &Name) {
        self.muted.push(NameSkeleton::of(name));
    }

    pub fn unmute(&mut self, name: &Name) {
        let skeleton = NameSkeleton::of(name);
        self.muted.retain(|muted| !muted.is_like(&skeleton));
    }

    pub fn check_not_muted(&self, name: &Name) -> Result<(), Refusal> {
        if self.is_muted(name) { Err(Refusal::new(ErrorCode::Muted, "the host has muted you")) } else { Ok(()) }
    }

    fn is_muted(&self, name: &Name) -> bool {
        let skeleton = NameSkeleton::of(name);
        self.muted.iter().any(|muted| muted.is_like(&skeleton))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ban_holds_for_a_look_alike_name_and_for_its_address_until_it_is_lifted() {
        let [banned, other]: [IpAddr; 2] = [[192, 0, 2, 1].into(), [192, 0, 2, 2].into()];
        let [eve, twin, ana] = ["eve", "ЕVЕ", "ana"].map(Name::fitting);
        let mut sanctions = Sanctions::default();
        sanctions.ban(Ban { name: eve, network: Some(banned) });
        let cases = [(&twin, other), (&ana, banned), (&ana, other)];
        assert_eq!(cases.map(|(name, network)| sanctions.is_banned(name, network)), [true, true, false]);
        assert_eq!([sanctions.unban(&ana), sanctions.unban(&twin)], [false, true]);
        assert!(!sanctions.is_banned(&twin, banned));
    }

    #[test]
    fn a_mute_holds_in_any_case_until_it_is_lifted() {
        let mut sanctions = Sanctions::default();
        sanctions.mute(&Name::fitting("eve"));
        assert!(sanctions.is_muted(&Name::fitting("EVE")) && !sanctions.is_muted(&Name::fitting("ana")));
        sanctions.unmute(&Name::fitting("Eve"));
        assert!(!sanctions.is_muted(&Name::fitting("eve")));
    }
}
