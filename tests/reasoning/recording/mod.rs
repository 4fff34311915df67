//! Recordings, read back from their pages. `.ci/checks/recording` opens some of the same pages in a browser.

mod faithful;
mod limits;

use std::collections::BTreeMap;

use rete_runtime::record::Recording;
use serde_json::Value;

/// What the script of a page is given.
fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"<script id="data" type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// What a page shows at one step.
#[derive(Clone, Debug, Default)]
struct Shown {
    fired: Option<String>,
    /// The last change to each fact that is there, by its number.
    memory: BTreeMap<usize, Value>,
    /// As an `Activation` prints.
    agenda: Vec<String>,
}

/// Adds up the steps of a recording.
fn replay(recording: &Recording) -> Vec<Shown> {
    let data = data(&recording.html());
    let rule = |rule: &Value| data["rules"][index(rule)][0].as_str().unwrap().to_owned();
    let name = |fact: &Value| {
        let fact = &data["facts"][index(fact)];
        format!("{}#{}", fact[0].as_str().unwrap(), fact[1])
    };
    let activation = |each: &Value| {
        format!("{} [{}]", rule(&each[0]), list(&each[1]).iter().map(name).collect::<Vec<_>>().join(", "))
    };
    let mut shown = Shown::default();
    let step = |step: &Value| {
        shown.fired = step["firing"].get("rule").map(rule);
        for change in list(&step["changes"]) {
            match change.get("text") {
                Some(_) => shown.memory.insert(index(&change["fact"]), change.clone()),
                None => shown.memory.remove(&index(&change["fact"])),
            };
        }
        if let Some(agenda) = step["agenda"].as_array() {
            shown.agenda = agenda.iter().map(activation).collect();
        }
        shown.clone()
    };
    list(&data["steps"]).iter().map(step).collect()
}
