//! How a command reaches the lobby and each server, of which there may be one or many.

use std::time::Duration;

use futures::future::{join_all, try_join_all};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::events::{Errand, HostRequest, Question, Reply, ServerId};
use crate::mail::{self, Mail};

const SAVE_WITHIN: Duration = Duration::from_secs(5);

/// Each method fails with words for the host.
pub(super) struct Servers<'a>(pub &'a mpsc::Sender<Mail>);

impl Servers<'_> {
    /// Gives the lobby's report, or its refusal.
    pub async fn ask_lobby(&self, request: HostRequest) -> Result<Result<String, String>, String> {
        self.report(Question::Host(request)).await
    }

    /// Waits until the database has all that the lobby has done so far.
    pub async fn flush_lobby(&self) -> Result<(), String> {
        self.flush(self.ids().await?[0]).await
    }

    /// The same for every result and live match too.
    pub async fn flush_all(&self) -> Result<(), String> {
        try_join_all(self.ids().await?.into_iter().map(|server| self.flush(server))).await.map(drop)
    }

    /// Each server reads its own config.
    pub async fn reload(&self) -> Result<String, String> {
        let reports = self.on_each(Errand::Reload).await?;
        if let [(ServerId::ALONE, report)] = &reports[..] {
            return report.clone();
        }
        let mut lines = Vec::new();
        for (server, Ok(report) | Err(report)) in &reports {
            lines.extend(report.lines().map(|line| format!("server {}: {line}", server.0)));
        }
        if reports.iter().all(|(_, report)| report.is_ok()) { Ok(lines.join("\n")) } else { Err(lines.join("; ")) }
    }

    pub async fn list(&self) -> Result<String, String> {
        let mut lines = Vec::new();
        for (server, report) in self.on_each(Errand::Describe).await? {
            let role = if lines.is_empty() { " (lobby)" } else { "" };
            lines.push(format!("server {}\t{}{role}", server.0, report.as_deref().unwrap_or("does not answer")));
        }
        Ok(lines.join("\n"))
    }

    async fn flush(&self, server: ServerId) -> Result<(), String> {
        let flushed = timeout(SAVE_WITHIN, self.report(Question::Errand(server, Errand::Flush))).await;
        flushed.map_err(|_| "the database is failing")??.map(drop)
    }

    async fn on_each(&self, errand: Errand) -> Result<Vec<(ServerId, Result<String, String>)>, String> {
        let run = async |server| (server, self.report(Question::Errand(server, errand)).await.flatten());
        Ok(join_all(self.ids().await?.into_iter().map(run)).await)
    }

    /// The lobby's first. There is at least one.
    async fn ids(&self) -> Result<Vec<ServerId>, String> {
        match mail::ask(self.0, Question::Servers).await? {
            Reply::Servers(servers) if !servers.is_empty() => Ok(servers),
            _ => Err("this server has yet to join its cluster; try again soon, or on another".into()),
        }
    }

    async fn report(&self, question: Question) -> Result<Result<String, String>, String> {
        match mail::ask(self.0, question).await? {
            Reply::Report(report) => Ok(report),
            _ => Err("the server has given no report".into()),
        }
    }
}
