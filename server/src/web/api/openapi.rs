//! The API's routes together with their OpenAPI description, whose schemas come from the types that are sent.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::handler::Handler;
use axum::http::header;
use axum::routing::get;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};
use tileduel_shared::Game;

use crate::web::failure::{ErrorBody, Failure};
use crate::web::source::Source;

const FAILURES: [(&str, &str); 6] = [
    ("400", "A parameter is malformed"),
    ("401", "The server has a password, and the request has not brought it"),
    ("404", "Nothing has that id or name"),
    ("409", "The match is still on"),
    ("429", "Too many requests, or too many wrong passwords. Retry-After gives the seconds to wait"),
    ("503", "The server is busy or stopping, or cannot reach its database"),
];

#[derive(Clone, Copy)]
pub(super) enum Parameter {
    Page,
    Before,
    Bots,
    Date,
}

impl Parameter {
    fn describe(self) -> Value {
        let number = json!({ "type": "integer", "minimum": 1, "maximum": u32::MAX });
        let (name, schema, meaning) = match self {
            Parameter::Page => ("page", number, "From 1. A page past the last is empty"),
            Parameter::Before => ("before", number, "Only matches with a lower number"),
            Parameter::Bots => ("bots", json!({ "type": "boolean" }), "The table of declared bots"),
            Parameter::Date => ("date", json!({ "type": "integer" }), "Such as 20240229. Without it, today in UTC"),
        };
        json!({ "name": name, "in": "query", "schema": schema, "description": meaning })
    }
}

pub(super) struct Described {
    routes: Router<Arc<Source>>,
    paths: Map<String, Value>,
    schemas: SchemaGenerator,
}

impl Described {
    pub fn new() -> Described {
        let mut settings = SchemaSettings::draft2020_12().for_serialize();
        settings.definitions_path = "/components/schemas".into();
        Described { routes: Router::new(), paths: Map::new(), schemas: settings.into_generator() }
    }

    pub fn add<Body: JsonSchema, H: Handler<T, Arc<Source>>, T: 'static>(
        &mut self,
        path: &str,
        handler: H,
        query: &[Parameter],
        summary: &str,
    ) {
        self.routes = std::mem::take(&mut self.routes).route(&format!("/api{path}"), get(handler));
        let mut parameters = Vec::from_iter(query.iter().map(|parameter| parameter.describe()));
        for name in path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')) {
            let schema =
                if name == "game" { self.schemas.subschema_for::<Game>().into() } else { json!({ "type": "string" }) };
            parameters.push(json!({ "name": name, "in": "path", "required": true, "schema": schema }));
        }
        let mut responses = json!({
            "200": self.response::<Body>(summary),
            "304": { "description": "It still has the ETag that If-None-Match names" },
        });
        for (status, meaning) in FAILURES {
            responses[status] = self.response::<ErrorBody>(meaning);
        }
        let operation = json!({ "summary": summary, "parameters": parameters, "responses": responses });
        self.paths.insert(path.into(), json!({ "get": operation }));
    }

    fn response<Body: JsonSchema>(&mut self, meaning: &str) -> Value {
        json!({ "description": meaning, "content": { "application/json": { "schema": self.schemas.subschema_for::<Body>() } } })
    }

    pub fn into_routes(mut self) -> Router<Arc<Source>> {
        let known = Vec::from_iter(self.paths.keys().map(|path| &path[1..])).join(", ");
        let unknown = Failure::not_found(format!("the API has no such path; it has openapi.json, {known}"));
        let description = json!({
            "openapi": "3.1.0",
            "info": { "title": "tileduel", "version": env!("CARGO_PKG_VERSION") },
            "servers": [{ "url": "." }],
            "security": [{}, { "bearer": [] }, { "basic": [] }],
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": {
                    "bearer": { "type": "http", "scheme": "bearer", "description": "The server's password, if it has one" },
                    "basic": { "type": "http", "scheme": "basic", "description": "The same, with any user name" },
                },
            },
        });
        let description = ([(header::CONTENT_TYPE, "application/json")], Bytes::from(description.to_string()));
        let unknown = get(async move || unknown);
        let routes = self.routes.route("/api/openapi.json", get(async move || description));
        routes.route("/api", unknown.clone()).route("/api/", unknown.clone()).route("/api/{*path}", unknown)
    }
}
