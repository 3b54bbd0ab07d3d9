//! Starting and stopping: the data directory, the database, and the tasks around the event loop.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use crate::clock::unix_time;
use crate::errands::{Askers, Errands};
use crate::event_loop::{EventLoop, Inbox};
use crate::mail::Mail;
use crate::metrics::Metrics;
use crate::nats::{self, Nats};
use crate::net::{Connections, accept_forever, descriptors};
use crate::readiness::Readiness;
use crate::reloader::{ReloadRequest, Reloader};
use crate::router::Router;
use crate::site::{CurrentSite, Site, tls};
use crate::storage::{GuestFiles, OpenDatabase};
use crate::web::Web;
use crate::workers::Workers;
use crate::{Door, Error, Settings, Stop, admin, bot_thread, data_directory};

/// Other tasks wait when this much mail is unread.
const MAILBOX: usize = 1024;
/// How long a stopping server waits for its peers.
const FAREWELLS_WITHIN: Duration = Duration::from_millis(1_500);

pub struct Server {
    router: Router,
    metrics: Arc<Metrics>,
    site: watch::Sender<Arc<Site>>,
    reloads: Option<mpsc::Sender<ReloadRequest>>,
    door: Door,
    settings: Settings,
    database: Option<OpenDatabase>,
    nats: Option<Nats>,
    admin_socket: Option<admin::Socket>,
    mail: mpsc::Sender<Mail>,
    inbox: Inbox,
    _lock: Option<File>,
}

impl Server {
    /// Takes the data directory, opens the database, and loads the matches that were live when it last stopped.
    pub async fn open(settings: Settings) -> Result<Server, Error> {
        check_cluster(&settings)?;
        let site = watch::Sender::new(Arc::new(Site::new(&settings)?));
        let lock = |data| data_directory::lock(data, "stop it, or choose another with --data");
        let lock = settings.data.as_deref().map(lock).transpose()?;
        let (database, remembered) = match &settings.data {
            Some(data) => Some(OpenDatabase::new(data, &settings).await?).unzip(),
            None => (None, None),
        };
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|cause| Error(format!("the system gives no random numbers: {cause}")))?;

        let metrics = Arc::new(Metrics::new());
        let (mail, mail_inbox) = mpsc::channel(MAILBOX);
        let (router, nats) = match settings.nats.as_ref().zip(database.as_ref().and_then(|open| open.cluster.clone())) {
            Some((url, cluster)) => {
                let nats = Nats::connect(url, settings.nats_ca.as_deref(), cluster, mail.clone()).await?;
                *metrics.readiness() = Readiness::NoLease { takes_players: true };
                (Router::for_cluster(&settings, key), Some(nats))
            }
            None => (Router::new(&settings, key, unix_time(), remembered), None),
        };
        let (sockets, socket_inbox) = mpsc::channel(MAILBOX);
        let inbox = Inbox { sockets: socket_inbox, mail: mail_inbox };
        let door = Door::new(settings.limits, metrics.clone(), sockets, mail.clone());
        // Before the caller says that the server has started, so that a command which follows at once finds it.
        let admin_socket = settings
            .data
            .as_deref()
            .and_then(|data| admin::Socket::bind(data).map_err(admin::Service::warn_of_no_socket).ok());
        Ok(Server {
            router,
            metrics,
            site,
            reloads: None,
            door,
            settings,
            database,
            nats,
            admin_socket,
            mail,
            inbox,
            _lock: lock,
        })
    }

    /// Finds what [`Server::open`] would refuse in the settings themselves. It touches no database and takes no lock.
    #[doc(hidden)]
    pub fn check(settings: &Settings) -> Result<(), Error> {
        Site::new(settings)?;
        check_cluster(settings)?;
        settings.database.as_ref().map_or(Ok(()), OpenDatabase::check)
    }

    /// For this project's `serve` command.
    #[doc(hidden)]
    pub fn reloader(&mut self) -> Reloader {
        let (reloads, requests) = mpsc::channel(1);
        self.reloads = Some(reloads);
        Reloader { requests, site: self.site.clone(), door: self.door(), mail: self.mail.clone() }
    }

    pub fn door(&self) -> Door {
        self.door.clone()
    }

    /// For this project's SSH server: gives the fingerprint of the cluster's host key, which is `own` if it has had none.
    #[doc(hidden)]
    pub async fn cluster_host_key(&mut self, own: Option<&str>) -> Result<Option<String>, Error> {
        match &mut self.database {
            Some(database) => database.cluster_host_key(own).await,
            None => Ok(None),
        }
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
        let connections = Connections::new(self.settings.limits, self.metrics.clone())
            .map_err(|cause| Error(format!("cannot watch sockets: {cause}")))?;
        let mut services = JoinSet::new();
        let (bot_jobs, to_think) = mpsc::unbounded_channel();
        services.spawn(bot_thread::run(to_think, self.mail.clone()));
        let site = CurrentSite(self.site.subscribe());
        let mut web = None;
        if let Some(listener) = listener {
            descriptors::warn_if_too_few(self.settings.limits.connections.get());
            let archive = self.database.as_ref().map(OpenDatabase::for_web);

            let web = web.insert(Web::start(site.clone(), self.mail.clone(), archive, self.metrics.clone())?);
            services.spawn(accept_forever(listener, self.door.clone(), site.clone(), web.handle()));
        }
        let mut admin = None;
        if let (Some(data), Some(database)) = (self.settings.data, &self.database) {
            let (database, mail) = (database.for_admin(), self.mail.clone());
            let context = admin::Context { data, database, mail, site, long_job: Default::default() };
            admin = Some(admin::Service::start(self.admin_socket, context)?);
        }
        let storage = self.database.map(|database| database.start(&self.mail, &self.metrics));
        let Server { mail, metrics, reloads, nats, .. } = self;
        let workers = Workers {
            connections,
            storage,
            nats,
            bots: bot_jobs,
            errands: Errands {
                mail: mail.clone(),
                metrics: metrics.clone(),
                reloads,
                address: self.settings.own_address,
            },
            askers: Askers::default(),
            metrics,
        };
        let event_loop = EventLoop::new(self.router, workers);
        // It polls thousands of sockets, and yields by itself. In a task of its own, a move wakes nothing of the caller's.
        let mut playing = JoinSet::new();
        playing.spawn(tokio::task::unconstrained(event_loop.run(self.inbox)));
        let stopping = shutdown.then(|stop| mail.send(Mail::Stop(stop))).then(|_| std::future::pending());
        let ended = tokio::select! {
            Some(ended) = playing.join_next() => ended,
            never = stopping => never,
        };
        let (saved, farewells) = ended.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()));
        services.shutdown().await;
        if let Some(admin) = admin {
            admin.stop().await;
        }
        if let Some(web) = web {
            web.stop().await;
        }
        let _ = tokio::time::timeout(FAREWELLS_WITHIN, farewells.join_all()).await;
        saved
    }
}

fn check_cluster(settings: &Settings) -> Result<(), Error> {
    let Some(urls) = &settings.nats else { return Ok(()) };
    if settings.database.is_none() || settings.data.is_none() {
        return Err(Error("servers that are one need PostgreSQL; give --database too, or leave --nats out".into()));
    }
    if let Some(ca) = &settings.nats_ca {
        tls::read_certificates(ca)?;
    }
    nats::addresses(urls).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_server_can_be_opened_and_run_in_a_task() {
        let data = tempfile::tempdir().unwrap();
        let settings = Settings { data: Some(data.path().into()), ..Settings::default() };
        let server = tokio::spawn(Server::open(settings)).await.unwrap().unwrap();
        assert!(tokio::spawn(server.run_until(None, async { Stop::Close })).await.unwrap().is_ok());
    }
}
