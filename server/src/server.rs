//! Starting and stopping: the data directory, the database, and the tasks around the event loop.

use std::fs::{DirBuilder, File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::{FutureExt, TryFutureExt};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::event_loop::{EventLoop, Inbox, Workers};
use crate::mail::Mail;
use crate::metrics::Metrics;
use crate::net::{accept_forever, descriptors};
use crate::router::Router;
use crate::site::Site;
use crate::storage::{GuestFiles, OpenDatabase};
use crate::web::Web;
use crate::{Door, Error, Settings, Stop, admin, bot_thread};

/// Other tasks wait when this much mail is unread.
const MAILBOX: usize = 1024;
/// How long a stopping server waits for its peers.
const FAREWELLS_WITHIN: Duration = Duration::from_millis(1_500);

pub struct Server {
    router: Router,
    metrics: Arc<Metrics>,
    site: Site,
    door: Door,
    settings: Settings,
    database: Option<OpenDatabase>,
    admin_socket: Option<admin::Socket>,
    mail: mpsc::Sender<Mail>,
    inbox: Inbox,
    _lock: Option<File>,
}

impl Server {
    /// Takes the data directory, opens the database, and loads the matches that were live when it last stopped.
    pub async fn open(settings: Settings) -> Result<Server, Error> {
        let site = Site::new(&settings)?;
        let lock = settings.data.as_deref().map(lock).transpose()?;
        let (database, remembered) = match &settings.data {
            Some(data) => Some(OpenDatabase::new(data, settings.database.as_ref()).await?).unzip(),
            None => (None, None),
        };
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|cause| Error(format!("the system gives no random numbers: {cause}")))?;
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let router = Router::new(&settings, key, unix_time, remembered);
        let metrics = Arc::new(Metrics::new());
        let (mail, mail_inbox) = mpsc::channel(MAILBOX);
        let (sockets, socket_inbox) = mpsc::channel(MAILBOX);
        let inbox = Inbox { sockets: socket_inbox, mail: mail_inbox };
        let door = Door::new(settings.limits, metrics.clone(), sockets, mail.clone());
        // Before the caller says that the server has started, so that a command which follows at once finds it.
        let admin_socket =
            settings.data.as_deref().and_then(|data| admin::Socket::bind(data).map_err(warn_of_no_admin).ok());
        Ok(Server { router, metrics, site, door, settings, database, admin_socket, mail, inbox, _lock: lock })
    }

    pub fn door(&self) -> Door {
        self.door.clone()
    }

    /// For this project's SSH server. `None` on a server that stores nothing.
    #[doc(hidden)]
    pub fn guest_files(&self) -> Option<GuestFiles> {
        self.database.as_ref().map(OpenDatabase::for_guests)
    }

    /// Serves the listener, if any, and the door until `shutdown`. Then it tells everyone and saves every live match.
    ///
    /// It is quickest on a runtime with one thread.
    pub async fn run(self, listener: Option<TcpListener>, shutdown: impl Future<Output = ()>) {
        if let Err(cause) = self.run_until(listener, shutdown.map(|()| Stop::Restart)).await {
            tracing::error!("{cause}");
        }
    }

    /// The same, for a caller that says why the server stops. It fails if a match or a result could not be saved.
    pub async fn run_until(
        self,
        listener: Option<TcpListener>,
        shutdown: impl Future<Output = Stop>,
    ) -> Result<(), Error> {
        let mut services = JoinSet::new();
        let (bot_jobs, to_think) = mpsc::unbounded_channel();
        services.spawn(bot_thread::run(to_think, self.mail.clone()));
        let mut web = None;
        if let Some(listener) = listener {
            descriptors::warn_if_too_few(self.settings.limits.connections.get());
            let archive = self.database.as_ref().map(OpenDatabase::for_web);
            let site = Arc::new(self.site);
            let web = web.insert(Web::start(site.clone(), self.mail.clone(), archive, self.metrics.clone())?);
            services.spawn(accept_forever(listener, self.door.clone(), site, web.handle()));
        }
        if let (Some(socket), Some(database)) = (self.admin_socket, &self.database) {
            services.spawn(socket.serve(self.mail.clone(), database.for_admin()).unwrap_or_else(warn_of_no_admin));
        }

        let storage = self.database.map(|database| database.start(&self.mail, &self.metrics));
        let event_loop =
            EventLoop::new(self.router, Workers::new(self.settings.limits, storage, bot_jobs, self.metrics));
        // The event loop polls thousands of sockets in one task, and yields by itself.
        let (saved, farewells) = tokio::task::unconstrained(event_loop.run(self.inbox, shutdown)).await;
        services.shutdown().await;
        if let Some(web) = web {
            web.stop().await;
        }
        let _ = tokio::time::timeout(FAREWELLS_WITHIN, farewells.join_all()).await;
        saved
    }
}

fn warn_of_no_admin(cause: std::io::Error) {
    tracing::warn!(%cause, "\"tileduel admin\" cannot reach this server");
}

/// Makes the data directory if need be, for its owner alone, and locks it until the file is dropped.
fn lock(data: &Path) -> Result<File, Error> {
    let shown = data.display();
    let unusable =
        |cause| Error(format!("cannot use the data directory {shown} ({cause}); choose another with --data"));
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(data).map_err(unusable)?;
    let file = File::create(data.join("lock")).map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(cause)) => Err(unusable(cause)),
        Err(TryLockError::WouldBlock) => Err(Error(format!(
            "another server is using the data directory {shown}; stop it, or choose another with --data"
        ))),
    }
}
