//! The network as data, as a list, as DOT and as Mermaid.

use rete_runtime::{
    Fact,
    picture::{Graph, NodeKind},
    rules,
};

use crate::keep;

#[derive(Fact)]
struct Order {
    id: u32,
    customer: u32,
    total: u64,
    note: String,
    items: Vec<u32>,
}

#[derive(Fact)]
struct Limit {
    customer: u32,
    most: u64,
}

#[derive(Fact)]
struct Hold(u32);

struct Card {
    issuer: String,
}

#[derive(Fact)]
#[expect(dead_code, reason = "only the network is looked at")]
enum Event {
    Paid { amount: u64, card: Option<Card> },
    Left,
}

#[derive(Fact)]
#[fact(set)]
struct Refers {
    from: u32,
    to: u32,
}

rules! {
    struct Credit;

    rule over { Order { customer, total, total: > 100 }, Limit { customer, most: < total } => {} }
    rule held { Order { customer: who, total: > 100 }, not Hold(who) => {} }
    rule large { Event::Paid { amount: 1000.., card: Some(Card { issuer: "A" }) } => {} }
    query limit(customer: u32) -> Option<u64> { Limit { customer, most } => most }
}

#[test]
fn the_list_shows_tests_indexes_and_sharing() {
    let graph = Credit::network();
    let list = graph.to_string();
    // The planner is free to number the nodes as it likes.
    let at = |text: &str| graph.nodes.iter().position(|node| node.text == text).unwrap_or_else(|| panic!("{list}"));
    let [order, back, range, join] =
        ["total > 100", "customer, total", "customer, most", "Limit { customer, most: < total }"].map(at);
    let limit = graph.edges.iter().find(|edge| edge.to == range).unwrap().from;
    for line in [
        format!("{order}  Order: total > 100  [shared by over, held]"),
        format!("{limit}  Limit"),
        format!("{range}  hashed and ordered index ({limit}): customer, most"),
        format!("{join}  join ({back}, {range}): Limit {{ customer, most: < total }}"),
        format!("rule over ({join})"),
        format!("not ({order}, {}): Hold(who)", at(".0")),
        "): customer  [for queries]".to_owned(),
        r#"Event: Event::Paid, amount: 1000.., card: Some, card.0: Card, card.0.issuer: "A""#.to_owned(),
    ] {
        assert!(list.lines().any(|each| each.ends_with(&line)), "no `{line}` in {list}");
    }
}

rules! {
    struct Everything;
    backward Refers { from };

    rule always { => {} }
    rule onward { Refers { from, to: via }, Refers { from: via, to } => infer Refers { from, to } }
    rule referred { Hold(from), Refers { from, to }, exists Limit { customer: to } => {} }
    rule spent { let all: u64 = sum(total) over Order { customer, total } by customer, if all > 5, not Hold(customer) => {} }
    rule best { Limit { customer }, highest(total) over Order { customer, total } => {} }
    rule either_way { Order { id, customer }, either { Hold(id) } or { Hold(customer) } => {} }
    rule covered { Hold(customer), forall { Order { customer, total } => Limit { most: >= total } } => {} }
    rule late { Order { total, items }, for item in items, if item > 1, after total => {} }
    rule apart { Hold(_), Limit { .. } => {} }
    rule calm { Hold(0) => block rules(late, apart) }
}

#[test]
fn every_kind_of_condition_is_drawn_and_leads_to_its_rule() {
    use NodeKind::*;
    let graph = Graph::of::<Everything>();
    keep("everything.dot", &graph.dot());
    keep("everything.mmd", &graph.mermaid());
    for kind in [Start, Source("Hold"), Join, Not, Exists, Test, For, Timer, Group, Either, Aggregate, Rule("calm")] {
        assert!(graph.nodes.iter().any(|node| node.kind == kind), "no {kind} in {graph}");
    }
    assert!(graph.edges.iter().all(|edge| edge.from < edge.to));
    for (at, node) in graph.nodes.iter().enumerate() {
        let is_fed = graph.edges.iter().any(|edge| edge.to == at);
        assert_eq!(is_fed, !matches!(node.kind, Start | Source(_)), "{at} in {graph}");
        let onward: Vec<_> =
            graph.edges.iter().filter(|edge| edge.from == at).map(|edge| &graph.nodes[edge.to]).collect();
        let goes_on =
            |rule: &&'static str| node.kind == Rule(rule) || onward.iter().any(|next| next.rules.contains(rule));
        assert!(!node.rules.is_empty() && node.rules.iter().all(goes_on), "{at} in {graph}");
    }
}

rules! {
    #[unoptimised]
    struct Plain;

    rule first { Order { customer }, Limit { customer } => {} }
    rule second { Order { customer }, Limit { customer } => halt!() }
}

#[test]
fn the_picture_is_of_the_network_that_runs() {
    let graph = Plain::network();
    assert!(graph.nodes.iter().all(|node| node.rules.len() <= 1), "{graph}");
    assert_eq!(graph.to_string().matches("scanned list").count(), 4, "{graph}");
}

rules! {
    struct Hostile;

    rule markup { Order { note: "<b>x</b>&lt;<img/src=x>" } => {} }
    rule quotes { Order { note: "\"];n0->n0;\\N\n" } => {} }
    rule markdown { Order { note: "`**a**`_b_#35;$$x$$" } => {} }
    rule directive { Order { note: "%%{init:{}}%%fa:fa-car" } => {} }
    rule mail { order @ Order { note: "ada@example.com mailto:ada@example.com" } => _ = order }
    rule hosts { Order { note: "see www.example.com (WWW.example.com)" } => {} }
    rule urls { Order { note: "http://a.example ftp://b.example [c](d) <https://e.example>" } => {} }
    rule keywords { Order { note: "direction LR" } => {} }
    rule placeholders { Order { note: "ﬂ°lt¶ß" } => {} }
}

/// `.ci/checks/recording` has Graphviz and Mermaid draw these, and reads the texts back.
#[test]
fn texts_cannot_leave_their_labels() {
    let graph = Hostile::network();
    let (dot, mermaid) = (graph.dot(), graph.mermaid());
    let texts: Vec<&str> = graph.nodes.iter().map(|node| node.text.as_str()).filter(|text| !text.is_empty()).collect();
    assert_eq!(texts[0], r#"note: "<b>x</b>&lt;<img/src=x>""#);
    assert!(dot.contains(r#"\"\\\"];n0->n0;\\\\N\\n\""#) && dot.contains("&amp;lt;"), "{dot}");
    assert!(["<b", "<img", "`", "*", "%%", "$", "fa:"].iter().all(|sign| !mermaid.replace("<br>", "").contains(sign)));
    assert!(["#36;#36;", "#92;n", "#58;fa-"].iter().all(|codes| !mermaid.contains(codes)), "{mermaid}");
    let signs = ["ada@", "www.", "WWW.", "#58;//", "#93;(", "direction ", "ﬂ°", "¶ß"];
    assert!(
        signs.iter().all(|sign| !mermaid.contains(sign) && mermaid.replace('\u{2060}', "").contains(sign)),
        "{mermaid}"
    );
    keep("hostile.dot", &dot);
    keep("hostile.mmd", &mermaid);
    keep("hostile.json", &serde_json::to_string(&texts).unwrap());
}
