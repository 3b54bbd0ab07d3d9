//! Reading the settings again while the server runs, and saying what needs a restart.

use std::num::NonZeroU32;

use tileduel_server::internals::Reloader;
use tileduel_server::{Limits, Settings};

use super::ServeArgs;
use super::log::Log;
use super::signals::Hangups;
use crate::{Failure, Result};

pub struct Reloading<'a> {
    /// Flags and the environment stay as they were at the start, and come before the file.
    pub flags: ServeArgs,
    /// These two are what the server started with.
    pub args: ServeArgs,
    pub settings: Settings,
    pub reloader: Reloader,
    pub log: &'a Log,
}

impl Reloading<'_> {
    /// Serves SIGHUP and `tileduel admin reload`.
    pub async fn run(mut self, mut hangups: Hangups) -> std::convert::Infallible {
        loop {
            let request = tokio::select! {
                () = hangups.next() => None,
                Some(request) = self.reloader.requests.recv() => Some(request),
            };
            let outcome = self.reload().await.map_err(Failure::into_cause);
            let outcome = outcome.map_err(|cause| format!("the old settings stay: {cause}"));
            match &outcome {
                Ok(report) if report.contains('\n') => tracing::warn!("{}", report.replace('\n', "; ")),
                Ok(report) => tracing::info!("{report}"),
                Err(cause) => tracing::error!("{cause}"),
            }
            if let Some(request) = request {
                let _ = request.send(outcome);
            }
        }
    }

    async fn reload(&self) -> Result<String> {
        let args = self.flags.clone().with_file()?;
        super::check_addresses(&args)?;
        let mut settings = args.settings(&args.data_directory()?)?;
        tileduel_server::Server::check(&settings)?;
        let fixed = self.keep_what_is_fixed(&args, &mut settings);
        let has_tls = settings.tls.is_some();
        self.reloader.apply(settings).await?;
        self.log.set_level(args.log_level.unwrap_or_default());
        let config = args.config.as_ref().map(|path| path.display().to_string());
        let read = Vec::from_iter(config.into_iter().chain(has_tls.then(|| "the certificate".into())));
        let mut lines = vec![match &read[..] {
            [] => "there is no config file or certificate to read again".into(),
            read => format!("reloaded {}", read.join(" and ")),
        }];
        if !fixed.is_empty() {
            lines.push(format!("these changes need a restart: {}", fixed.join(", ")));
        }
        Ok(lines.join("\n"))
    }

    /// Puts back what cannot change while the server runs, and gives the keys of those that differ.
    fn keep_what_is_fixed(&self, args: &ServeArgs, new: &mut Settings) -> Vec<&'static str> {
        let old = &self.settings;
        let toggles_tls = new.tls.is_some() != old.tls.is_some();
        let differences = [
            ("listen", args.listen != self.args.listen),
            ("ssh", args.ssh != self.args.ssh),
            ("data", new.data != old.data),
            ("database", new.database != old.database),
            ("nats", new.nats != old.nats),
            ("nats_ca", new.nats_ca != old.nats_ca),
            ("log_json", args.log_json.unwrap_or(false) != self.args.log_json.unwrap_or(false)),
            ("turning TLS on or off", toggles_tls),
        ];
        let mut fixed = Vec::from_iter(differences.into_iter().filter_map(|(key, differs)| differs.then_some(key)));
        let mut old_limits = old.limits;
        for ((key, new), (_, old)) in fixed_limits(&mut new.limits).into_iter().zip(fixed_limits(&mut old_limits)) {
            if std::mem::replace(new, *old) != *old {
                fixed.push(key);
            }
        }
        if toggles_tls {
            new.tls.clone_from(&old.tls);
        }
        new.ssh_port = old.ssh_port;
        new.own_address.clone_from(&old.own_address);
        fixed
    }
}

/// Those that every open connection is built on.
fn fixed_limits(limits: &mut Limits) -> [(&'static str, &mut NonZeroU32); 7] {
    [
        ("handshake_seconds", &mut limits.handshake_seconds),
        ("message_bytes", &mut limits.message_bytes),
        ("messages_per_second", &mut limits.messages_per_second),
        ("bytes_per_second", &mut limits.bytes_per_second),
        ("backlog_bytes", &mut limits.backlog_bytes),
        ("ssh_logins", &mut limits.ssh_logins),
        ("ssh_login_seconds", &mut limits.ssh_login_seconds),
    ]
}
