//! Looks up, makes and forgets tokens for a session, which touches no file itself.

use tileduel_shared::{Name, Secret};

use super::Store;
use super::files::Lock;
use crate::Address;
use crate::online::{Session, SessionEvent, TokenAnswer};

/// Serves one session. Until it is dropped, no other client on this machine can take that session's name.
#[derive(Debug, Default)]
pub struct Keyring {
    lock: Option<Lock>,
}

impl Keyring {
    /// Does what the event asks for, if it is about a token.
    pub fn serve(&mut self, event: &SessionEvent, session: &mut Session, store: &mut Store) {
        match event {
            SessionEvent::NeedsToken { server, name } => session.give_token(self.claim(server, name, store)),
            SessionEvent::ForgetToken { server, name } => store.identities(server).forget(name),
            SessionEvent::KeepToken { server, name, token } => {
                let mut identities = store.identities(server);
                if identities.token(name).is_ok_and(|kept| kept.is_none()) {
                    identities.keep(name, token);
                }
            }
            _ => {}
        }
    }

    fn claim(&mut self, server: &Address, name: &Name, store: &mut Store) -> TokenAnswer {
        let mut identities = store.identities(server);
        // Its own earlier claim must not stand in the way.
        self.lock = None;
        self.lock = identities.lock(name);
        if self.lock.is_none() {
            return TokenAnswer::NameInUse;
        }
        match identities.token(name) {
            Ok(Some(token)) => return TokenAnswer::Stored(token),
            Ok(None) => {}
            Err(cause) => return TokenAnswer::Unreadable(cause),
        }
        let mut random = [0; 24];
        if getrandom::fill(&mut random).is_err() {
            return TokenAnswer::Unavailable;
        }
        let token = Secret::from_bytes(&random);
        identities.keep(name, &token);
        TokenAnswer::Created(token)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;
    use tileduel_shared::protocol::{ClientMessage, Hello};

    use super::*;
    use crate::online::{Credentials, LinkCommand, LinkEvent, Target};

    struct Client {
        session: Session,
        keyring: Keyring,
        store: Store,
    }

    impl Client {
        fn new(directory: &Path) -> Client {
            let session = Session::new(Target::Remote(Address::default()), Credentials::new(Name::fitting("ana")));
            Client { session, keyring: Keyring::default(), store: Store::in_directory(directory.into()) }
        }

        fn hello_after(&mut self, event: LinkEvent) -> Hello {
            self.session.on_link(event, 0);
            while let Some(event) = self.session.next_event() {
                self.keyring.serve(&event, &mut self.session, &mut self.store);
            }
            match self.session.take_commands().pop() {
                Some(LinkCommand::Send(ClientMessage::Hello(hello))) => hello,
                other => panic!("{other:?} is no hello"),
            }
        }
    }

    fn token_on_disk(directory: &Path, name: &str) -> Option<Secret> {
        Store::in_directory(directory.into()).identities(&Address::default()).token(&Name::fitting(name)).unwrap()
    }

    #[test]
    fn a_new_token_is_on_disk_before_it_is_sent_and_is_used_the_next_time() {
        let directory = tempfile::tempdir().unwrap();
        let first = Client::new(directory.path()).hello_after(LinkEvent::Opened);
        assert!(first.token.is_some());
        assert_eq!(token_on_disk(directory.path(), "ana"), first.token);
        assert_eq!(Client::new(directory.path()).hello_after(LinkEvent::Opened), first);
    }

    #[test]
    fn a_second_client_on_one_machine_gets_a_numbered_name() {
        let directory = tempfile::tempdir().unwrap();
        let mut clients = [Client::new(directory.path()), Client::new(directory.path())];
        assert_eq!(clients.each_mut().map(|client| client.hello_after(LinkEvent::Opened).name), ["ana", "ana-2"]);
    }

    #[test]
    fn a_refused_name_leaves_no_token_and_no_lock() {
        let directory = tempfile::tempdir().unwrap();
        let mut client = Client::new(directory.path());
        client.hello_after(LinkEvent::Opened);
        let taken = json!({"error": {"code": "name_taken", "message": "taken", "about": "hello"}});
        assert_eq!(client.hello_after(LinkEvent::Message(serde_json::from_value(taken).unwrap())).name, "ana-2");
        assert_eq!(token_on_disk(directory.path(), "ana"), None);
        assert_eq!(Client::new(directory.path()).hello_after(LinkEvent::Opened).name, "ana");
    }

    fn claim(directory: &Path, server: &str) -> TokenAnswer {
        Keyring::default().claim(
            &server.parse().unwrap(),
            &Name::fitting("ana"),
            &mut Store::in_directory(directory.into()),
        )
    }

    #[test]
    fn a_url_with_no_port_and_with_the_webs_share_a_token() {
        for pair in [["wss://h/x", "wss://h:443/x"], ["wss://h:443/x", "https://h/x/"], ["ws://h", "http://h:80"]] {
            let directory = tempfile::tempdir().unwrap();
            let TokenAnswer::Created(token) = claim(directory.path(), pair[0]) else { panic!("it is new") };
            assert_eq!(claim(directory.path(), pair[1]), TokenAnswer::Stored(token), "{pair:?}");
            assert!(matches!(claim(directory.path(), "wss://h:8443/x"), TokenAnswer::Created(_)));
        }
    }

    #[test]
    fn an_identity_that_is_newer_or_cannot_be_read_just_now_is_neither_moved_nor_replaced() {
        let directory = tempfile::tempdir().unwrap();
        let TokenAnswer::Created(token) = claim(directory.path(), "h") else { panic!("it is new") };
        let mut files =
            std::fs::read_dir(directory.path().join("identities")).unwrap().map(|file| file.unwrap().path());
        let file = files.find(|file| file.extension().unwrap() == "toml").unwrap();
        let whole = std::fs::read_to_string(&file).unwrap();
        let newer = whole.replace("version = 1", "version = 2");
        std::fs::write(&file, &newer).unwrap();
        assert!(
            matches!(claim(directory.path(), "h"), TokenAnswer::Unreadable(cause) if cause.to_string().contains("newer"))
        );
        assert_eq!(std::fs::read_to_string(&file).unwrap(), newer);
        std::fs::remove_file(&file).unwrap();
        std::fs::create_dir(&file).unwrap();
        assert!(matches!(claim(directory.path(), "h"), TokenAnswer::Unreadable(_)));
        std::fs::remove_dir(&file).unwrap();
        std::fs::write(&file, whole).unwrap();
        assert_eq!(claim(directory.path(), "h"), TokenAnswer::Stored(token));
    }
}
