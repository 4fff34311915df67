//! Serves the pricing rules over HTTP, with an engine for each request.
//!
//! ```text
//! cargo run --example service -- 8080
//! curl localhost:8080/quote --json '{"id": 1, "items": [{"sku": "mug", "quantity": 4}], "coupons": ["WELCOME5"]}'
//! ```
//!
//! It listens on loopback only. Port 0 takes any port that is free.

#[path = "../pricing/rules.rs"]
mod rules;

use std::{env, error::Error, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    routing::post,
};
use rete_runtime::{Engine, ErrorKind, Limits};
use tokio::{net::TcpListener, runtime::Runtime};

use crate::rules::{Cart, Catalogue, Pricing, Quote, Shelf};

/// Keeps a request short enough to be priced without leaving the executor's thread.
const BODY_BYTES: usize = 64 * 1024;

type Refusal = (StatusCode, String);

fn refusal(error: &rete_runtime::Error) -> Refusal {
    let status = match error.kind() {
        ErrorKind::Overflow | ErrorKind::MemoryLimit(_) => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, error.to_string())
}

async fn quote(State(catalogue): State<Arc<Catalogue>>, Json(cart): Json<Cart>) -> Result<Json<Quote>, Refusal> {
    let mut engine = Engine::new(Pricing);
    engine.set_limits(Limits { memory: 100_000, ..Limits::default() });
    engine.insert(Shelf(catalogue));
    let id = cart.id;
    engine.insert(cart);
    let view = engine.query().map_err(|error| refusal(&error))?;
    let unknown = || (StatusCode::UNPROCESSABLE_ENTITY, format!("unknown products: {:?}", view.unknown_products(id)));
    view.quote(id).map(Json).ok_or_else(unknown)
}

fn main() -> Result<(), Box<dyn Error>> {
    let port: u16 = env::args().nth(1).map_or(Ok(8080), |port| port.parse()).map_err(|_| "usage: service [PORT]")?;
    let routes = Router::new().route("/quote", post(quote)).layer(DefaultBodyLimit::max(BODY_BYTES));
    Runtime::new()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        println!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener, routes.with_state(Arc::new(Catalogue::sample()))).await?)
    })
}
