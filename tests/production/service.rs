//! The underwriting example's service, as a process on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    path::Path,
    process::{Command, Stdio},
    thread::{self, JoinHandle},
};

use serde_json::{Value, json};

use crate::support::{Running, example};

struct Service {
    process: Running,
    address: SocketAddr,
    log: JoinHandle<Vec<String>>,
}

impl Service {
    fn start() -> Self {
        let mut command = Command::new(example("underwriting"));
        command.args(["--serve", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Running(command.spawn().unwrap());
        let mut messages = BufReader::new(process.0.stderr.as_mut().unwrap()).lines();
        let address: SocketAddr =
            messages.find_map(|line| line.unwrap().strip_prefix("listening on http://")?.parse().ok()).unwrap();
        assert!(address.ip().is_loopback());
        let output = BufReader::new(process.0.stdout.take().unwrap());
        Self { process, address, log: thread::spawn(|| output.lines().map(Result::unwrap).collect()) }
    }

    /// The status and body of the answer.
    fn post(&self, tenant: &str, body: impl ToString) -> (u16, String) {
        let (body, mut stream, mut answer) =
            (body.to_string(), TcpStream::connect(self.address).unwrap(), String::new());
        let headers = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        stream.write_all(format!("POST /{tenant}/decisions HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.into())
    }

    /// The reason for each decision.
    fn reasons(&self, tenant: &str, request: &Value) -> Vec<String> {
        let (status, body) = self.post(tenant, request);
        assert_eq!(status, 200, "{body}");
        let decisions: Vec<Value> = serde_json::from_str(&body).unwrap();
        assert!(decisions.iter().all(|decision| decision["id"] == request["id"]));
        decisions.iter().map(|decision| decision["reason"].as_str().unwrap().into()).collect()
    }

    /// Stops the service, and gives its audit in the order of the requests' ids.
    fn audit(self) -> Vec<Value> {
        drop(self.process);
        let mut lines = Vec::from_iter(self.log.join().unwrap().iter().map(|line| line.parse::<Value>().unwrap()));
        lines.sort_by_key(|line| line["request"].as_u64());
        lines
    }
}

/// The example's own request, with some fields changed.
fn request(id: u32, changes: Value) -> Value {
    let mut request: Value = include_str!("../../examples/underwriting/request.json").parse().unwrap();
    request["id"] = id.into();
    changes.as_object().unwrap().iter().for_each(|(field, value)| request[field] = value.clone());
    request
}

fn bureau_calls(audit: &[Value]) -> Vec<u64> {
    audit.iter().map(|line| line["bureau_calls"].as_u64().unwrap()).collect()
}

#[test]
fn tenants_have_their_own_rules_and_a_refusal_costs_no_call_to_the_bureau() {
    let service = Service::start();
    assert_eq!(service.reasons("inland", &request(1, json!({ "zip": 94_199 }))), ["in a flood zone"]);
    assert_eq!(service.reasons("coastal", &request(2, json!({ "zip": 94_199 }))), ["new year offer"]);
    let hopeless = request(3, json!({ "zip": 100_000, "income": 0 }));
    assert_eq!(service.reasons("coastal", &hopeless), ["unknown zip code", "more than twice the income"]);
    assert_eq!(bureau_calls(&service.audit()), [0, 1, 0]);
}

#[test]
fn the_audit_proves_each_decision_and_holds_no_secret() {
    let service = Service::start();
    service.reasons("inland", &request(1, json!({})));
    let unpriced = request(2, json!({ "zip": 10_001, "ssn": "900-12-3647" }));
    assert!(service.reasons("inland", &unpriced)[0].starts_with("no row fits"));
    let audit = service.audit();
    let steps = audit[0]["proofs"][0]["steps"].as_array().unwrap();
    assert_eq!((&audit[0]["tenant"], &steps[0]["rule"]["name"]), (&json!("inland"), &json!("by_row")));
    assert!(steps.iter().any(|step| step["fact"]["text"] == "CreditFile { id: 1, score: <redacted> }"), "{steps:?}");
    let text = json!(audit).to_string();
    assert!(["900-12", "64321", "760", "647"].iter().all(|secret| !text.contains(secret)), "{text}");
}

#[test]
fn requests_at_one_time_get_their_own_answers_whatever_the_bureau_does() {
    let service = Service::start();
    let answered = [
        ("900-00-0000", "too large for an applicant with no credit file"),
        ("900-00-0500", "credit score too low"),
        ("901-00-0710", "good score on Plus"),
        ("902-00-0600", "fair score"),
    ];
    thread::scope(|scope| {
        let service = &service;
        for (id, (ssn, cause)) in (0..).zip([("903", "it is out of service"), ("904", "it does not answer")]) {
            let expected = (503, format!("the bureau failed: {cause}"));
            scope.spawn(move || assert_eq!(service.post("inland", request(id, json!({ "ssn": ssn }))), expected));
        }
        for (id, (ssn, reason)) in (2..).zip(answered.repeat(8)) {
            scope.spawn(move || assert_eq!(service.reasons("coastal", &request(id, json!({ "ssn": ssn }))), [reason]));
        }
    });
    let audit = service.audit();
    assert_eq!(bureau_calls(&audit), [vec![3, 3], [1, 1, 1, 2].repeat(8)].concat());
    assert_eq!(
        (&audit[0]["proofs"], &audit[0]["error"]),
        (&json!([]), &json!("the bureau failed: it is out of service"))
    );
}

#[test]
fn a_bad_request_is_refused_with_its_cause_and_the_service_goes_on() {
    let service = Service::start();
    assert_eq!(service.post("nobody", request(1, json!({}))), (404, r#"there is no tenant "nobody""#.into()));
    let (status, message) = service.post("inland", r#"{"id": 1}"#);
    assert!(status == 422 && message.contains("missing field `ssn`"), "{message}");
    assert_eq!(service.post("inland", "{").0, 400);
    assert_eq!(service.reasons("inland", &request(1, json!({}))), ["new year offer"]);
}

#[test]
fn a_tenant_that_names_no_rule_stops_the_start() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tenants.toml");
    fs::write(&path, "[coastal]\noff = [\"flood\"]").unwrap();
    let output = Command::new(example("underwriting")).args(["--serve", "0"]).arg(path).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && errors.ends_with("tenant \"coastal\": there is no rule \"flood\"\n"),
        "{errors}"
    );
}
