//! Serves decisions over HTTP. Each request gets a clone of its tenant's engine, and leaves a line in the audit log.

use std::{mem, net::Ipv4Addr, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::StatusCode,
    routing::post,
};
use rete_runtime::{Engine, explain::Proof};
use serde::Serialize;
use tokio::{net::TcpListener, runtime::Runtime, time::timeout};

use crate::{
    Result, bureau,
    rules::{CreditFile, Decision, Lookup, Request, Underwriting},
    tenants::Tenants,
};

const BODY_BYTES: usize = 4 * 1024;
const ATTEMPTS: u32 = 3;
/// How long one attempt may take.
const PATIENCE: Duration = Duration::from_secs(1);

type Failure = (StatusCode, String);

#[derive(Default, Serialize)]
struct Audit {
    tenant: String,
    request: u32,
    bureau_calls: u32,
    /// One for each decision. A request can be refused for several reasons.
    proofs: Vec<Proof>,
    error: Option<String>,
}

pub fn serve(port: u16, tenants: Tenants) -> Result<()> {
    let routes = Router::new().route("/{tenant}/decisions", post(respond)).layer(DefaultBodyLimit::max(BODY_BYTES));
    Runtime::new()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        eprintln!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener, routes.with_state(Arc::new(tenants))).await?)
    })
}

async fn respond(
    State(tenants): State<Arc<Tenants>>,
    Path(tenant): Path<String>,
    Json(request): Json<Request>,
) -> Result<Json<Vec<Decision>>, Failure> {
    let engine = tenants.get(&tenant).ok_or((StatusCode::NOT_FOUND, format!("there is no tenant {tenant:?}")))?.clone();
    // A task of its own outlives a client that hangs up, so that each call to the bureau is audited.
    let audited = tokio::spawn(async move {
        let mut audit = Audit { tenant, request: request.id, ..Audit::default() };
        let decisions = decide(engine, request, &mut audit).await;
        audit.error = decisions.as_ref().err().map(|(_, cause)| cause.clone());
        println!("{}", serde_json::to_string(&audit).map_err(internal)?);
        decisions.map(Json)
    });
    audited.await.map_err(internal)?
}

async fn decide(
    mut engine: Engine<Underwriting>,
    request: Request,
    audit: &mut Audit,
) -> Result<Vec<Decision>, Failure> {
    engine.insert(request);
    while engine.run().map_err(internal)?.waiting > 0 {
        for Lookup { id, ssn, pending } in mem::take(&mut engine.state_mut().lookups) {
            audit.bureau_calls += 1;
            let answer = timeout(PATIENCE, bureau::score(&ssn, audit.bureau_calls)).await;
            match answer.unwrap_or(Err("it does not answer")) {
                Ok(score) => {
                    engine.insert(CreditFile { id, score });
                    engine.resume(pending).map_err(internal)?;
                }
                // The next run asks again.
                Err(_) if audit.bureau_calls < ATTEMPTS => drop(pending),
                Err(cause) => return Err((StatusCode::SERVICE_UNAVAILABLE, format!("the bureau failed: {cause}"))),
            }
        }
    }
    let (handles, decisions): (Vec<_>, Vec<_>) =
        engine.entries::<Decision>().map(|(handle, decision)| (handle, decision.clone())).unzip();
    audit.proofs = handles.into_iter().map(|handle| engine.why(handle)).collect::<Result<_, _>>().map_err(internal)?;
    Ok(decisions)
}

fn internal(error: impl ToString) -> Failure {
    (StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
}
