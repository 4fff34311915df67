//! The service example, as a process on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    process::{Command, Stdio},
    thread,
};

use serde_json::{Value, json};

use crate::support::{Running, example};

fn start() -> (Running, SocketAddr) {
    let mut service = Running(Command::new(example("service")).arg("0").stdout(Stdio::piped()).spawn().unwrap());
    let greeting = BufReader::new(service.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address: SocketAddr = greeting.strip_prefix("listening on http://").unwrap().parse().unwrap();
    assert!(address.ip().is_loopback());
    (service, address)
}

/// The status and body of the answer.
fn quote(address: SocketAddr, body: impl ToString) -> (u16, String) {
    let (body, mut stream, mut answer) = (body.to_string(), TcpStream::connect(address).unwrap(), String::new());
    let head = format!("POST /quote HTTP/1.0\r\ncontent-type: application/json\r\ncontent-length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.into())
}

fn cart(sku: &str, quantities: &[u32]) -> Value {
    let items: Vec<_> = quantities.iter().map(|quantity| json!({ "sku": sku, "quantity": quantity })).collect();
    json!({ "id": 1, "items": items })
}

fn total((status, body): (u16, String)) -> Value {
    assert_eq!(status, 200, "{body}");
    serde_json::from_str::<Value>(&body).unwrap()["total"].take()
}

#[test]
fn requests_at_one_time_do_not_see_each_others_carts() {
    let (_service, address) = start();
    thread::scope(|scope| {
        for (mugs, price) in [(1, "7.99"), (2, "15.98"), (3, "15.98"), (4, "23.97")] {
            scope.spawn(move || (0..10).for_each(|_| assert_eq!(total(quote(address, cart("mug", &[mugs]))), price)));
        }
    });
}

#[test]
fn a_bad_request_is_refused_with_its_cause_and_the_service_goes_on() {
    let (_service, address) = start();
    assert_eq!(quote(address, cart("teapot", &[1])), (422, r#"unknown products: ["teapot"]"#.into()));
    assert_eq!(quote(address, cart("mug", &[u32::MAX, 1])), (422, "rule `line`: a sum overflows its type".into()));
    let (status, message) = quote(address, r#"{"id": 1}"#);
    assert!(status == 422 && message.contains("missing field `items`"), "{message}");
    assert_eq!(quote(address, "{").0, 400);
    assert_eq!(total(quote(address, cart("grinder", &[1]))), "89.00");
}
