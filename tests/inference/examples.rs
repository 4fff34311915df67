//! Drives the examples as a user would.

#[path = "../../examples/access.rs"]
#[expect(dead_code, reason = "`main` only connects the terminal")]
mod access;
#[path = "../../examples/diagnosis.rs"]
#[expect(dead_code, reason = "`main` only connects the terminal")]
mod diagnosis;

use crate::unplaced;

#[test]
fn access_is_given_and_refused_with_reasons() {
    let mut output = Vec::new();
    access::demonstrate(&mut output).unwrap();
    let output = unplaced(String::from_utf8(output).unwrap());
    let [table, granted, denied, ungranted, later] = output.split("\n\n").collect::<Vec<_>>()[..] else {
        panic!("{output}")
    };
    let rows: Vec<_> = table.lines().collect();
    assert_eq!(
        rows,
        ["ada may open: handbook, source, production", "bo may open: handbook, source", "cy may open: handbook"]
    );
    assert!(granted.starts_with("ada may open source:\nAllowed"), "{granted}");
    assert!(granted.contains(r#"Member { member: "on-call", group: "engineering" }: stated"#), "{granted}");
    assert!(granted.ends_with("not Denied { user, resource }: holds"), "{granted}");
    assert!(denied.starts_with("bo may not open production, because a denial overrides any grant:"), "{denied}");
    assert!(denied.ends_with(r#"Deny { to: "contractors", resource: "production" }: stated"#), "{denied}");
    assert_eq!(ungranted, "cy may not open source, because it is granted to none of: cy, staff");
    assert!(later.contains("bo may open: handbook, source, production"), "{later}");
}

fn consult(replies: &str) -> String {
    let mut output = Vec::new();
    diagnosis::consult(replies.as_bytes(), &mut output).unwrap();
    unplaced(String::from_utf8(output).unwrap())
}

fn questions(transcript: &str) -> Vec<&str> {
    transcript.split_inclusive("? [yes/no/why] ").filter_map(|part| part.strip_suffix("? [yes/no/why] ")).collect()
}

#[test]
fn a_consultation_asks_only_what_its_goal_needs() {
    let flat = consult("no\nno\n");
    assert_eq!(questions(&flat), ["Does the starter turn the engine", "Do the headlights shine brightly"]);
    assert!(flat.contains("The battery is flat.\nFault(FlatBattery): inferred by `flat_battery`"), "{flat}");
    assert!(flat.contains("Answer { question: Cranks, yes: false }: stated"), "{flat}");

    let dry = consult("YES\r\nn\r\n");
    assert_eq!(questions(&dry), ["Does the starter turn the engine", "Does the gauge show any fuel"]);
    assert!(dry.contains("The tank is empty."), "{dry}");

    let unknown = consult("y\ny\ny\nn\n");
    assert_eq!(questions(&unknown).len(), 4);
    assert!(unknown.ends_with("These rules know no fault that fits.\n"), "{unknown}");
}

#[test]
fn a_consultation_says_why_it_asks() {
    let transcript = consult("no\nwhy\nperhaps\nno\n");
    let purpose = "`ask` needs an answer\n\
        ├─ for `flat_battery`\n\
        │  └─ given Answer { question: Cranks, yes: false }\n\
        └─ and that for `conclude`\n   \
           └─ given WillNotStart\n";
    assert!(transcript.contains(purpose), "{transcript}");
    assert!(transcript.contains("Please answer yes, no or why."), "{transcript}");
    assert!(transcript.contains("The battery is flat."), "{transcript}");
}

#[test]
fn a_consultation_that_is_cut_short_says_so() {
    let error = diagnosis::consult("yes\n".as_bytes(), Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), "the input ended before the consultation did");
}
