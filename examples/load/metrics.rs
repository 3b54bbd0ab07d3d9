//! What a tileduel server says of itself in `/metrics`.

use std::collections::HashMap;

use crate::server::Server;
use crate::{Result, http};

pub struct Metrics(HashMap<String, f64>);

impl Metrics {
    pub async fn of(server: &Server) -> Result<Metrics> {
        let text = http::request(server.address(), "GET /metrics", "").await?;
        let metrics = text.lines().filter_map(|line| {
            let (name, value) = line.strip_prefix("tileduel_")?.split_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        });
        Ok(Metrics(metrics.collect()))
    }

    pub fn get(&self, name: &str) -> Result<f64> {
        self.0.get(name).copied().ok_or_else(|| format!("the server has no metric tileduel_{name}").into())
    }
}
