//! A reader of the HTTP API that holds every answer to the server's own OpenAPI description.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::Value;

use super::Host;

pub struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Answer {
    /// `headers` are whole lines.
    pub async fn to(host: &Host, path: &str, headers: &str) -> Answer {
        let whole = host.get(path, headers).await;
        let (head, body) = whole.split_once("\r\n\r\n").expect("it has a head");
        Answer { status: head[9..12].parse().expect("a status"), head: head.into(), body: body.into() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut pairs = self.head.lines().filter_map(|line| line.split_once(": "));
        pairs.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"), "{}", self.body);
        serde_json::from_str(&self.body).expect("it is JSON")
    }
}

pub struct Api<'a> {
    host: &'a Host,
    description: Value,
    /// The described paths that have answered with 200.
    answered: RefCell<BTreeSet<String>>,
}

impl<'a> Api<'a> {
    pub async fn of(host: &'a Host) -> Api<'a> {
        let description = Answer::to(host, "/api/openapi.json", "").await.json();
        Api { host, description, answered: RefCell::default() }
    }

    /// Gives the status and the body, once both are found to be as described.
    pub async fn ask(&self, path: &str) -> (u16, Value) {
        let answer = Answer::to(self.host, &format!("/api{path}"), "").await;
        let (bare_path, query) = path.split_once('?').unwrap_or((path, ""));
        let fits = |pattern: &&String| {
            let (wanted, parts) = (pattern.split('/'), bare_path.split('/'));
            wanted.clone().count() == parts.clone().count()
                && wanted.zip(parts).all(|(wanted, part)| wanted == part || wanted.starts_with('{'))
        };
        let pattern = self.described_paths().find(fits).unwrap_or_else(|| panic!("{path} is not described"));
        let operation = &self.description["paths"][pattern]["get"];
        for (name, _) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let mut described = operation["parameters"].as_array().into_iter().flatten();
            assert!(described.any(|parameter| parameter["name"] == name), "{name} of {pattern} is not described");
        }
        let mut schema =
            operation["responses"][answer.status.to_string()]["content"]["application/json"]["schema"].clone();
        assert!(schema.is_object(), "{} from {path} is not described: {}", answer.status, answer.body);
        schema["components"] = self.description["components"].clone();
        check(schema, &answer.json(), path);
        if answer.status == 200 {
            self.answered.borrow_mut().insert(pattern.clone());
        }
        (answer.status, answer.json())
    }

    pub async fn get(&self, path: &str) -> Value {
        let (status, body) = self.ask(path).await;
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// The entries of one list on every page, by following `next`.
    pub async fn all(&self, path: &str, list: &str) -> Vec<Value> {
        let (mut entries, mut page) = (Vec::new(), self.get(path).await);
        loop {
            entries.extend(page[list].as_array().expect("a list").iter().cloned());
            let Some(next) = page["next"].as_str() else { return entries };
            page = self.get(&format!("{}{next}", path.split('?').next().unwrap_or(path))).await;
        }
    }

    fn described_paths(&self) -> impl Iterator<Item = &String> {
        self.description["paths"].as_object().expect("it has paths").keys()
    }

    pub fn unanswered_paths(&self) -> Vec<&String> {
        self.described_paths().filter(|path| !self.answered.borrow().contains(*path)).collect()
    }
}

/// A field that the description lacks is a fault too.
fn check(mut schema: Value, body: &Value, path: &str) {
    for described in schema["components"]["schemas"].as_object_mut().expect("it has schemas").values_mut() {
        if described.get("properties").is_some() {
            described["additionalProperties"] = false.into();
        }
    }
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:answer", schema).expect("it is JSON");
    let compiled = compiler.compile("urn:answer", &mut schemas).expect("it is a JSON Schema");
    if let Err(cause) = schemas.validate(body, compiled) {
        panic!("{path} is not as described: {cause:#}");
    }
}
