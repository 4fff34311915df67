//! Tests of how large an expansion is, and of showing it.

use std::process::Command;

use crate::expand_rules;

fn expand(items: &str) -> String {
    let expansion = expand_rules(format!("struct Shop; {items}").parse().unwrap()).to_string();
    assert!(!expansion.contains("compile_error"), "{expansion}");
    expansion
}

#[test]
fn alternatives_in_several_fields_do_not_multiply_routes() {
    let fields = ["a", "b", "c", "d"].map(|field| format!("{field}: 0 | 1 | 2 | 3 | 4")).join(", ");
    let rules = [1, 2].map(|n| format!("rule r{n} {{ Row {{ {fields}, x }} if x > {n} => {{}} }}"));
    assert_eq!(expand(&rules.concat()).matches(". concerns (").count(), 2 * 5);
}

#[test]
fn a_named_constant_is_checked_once_against_all_patterns() {
    let rule = |n: u32| format!("rule r{n} {{ Stage {{ k: K{} }} => infer Stage {{ k: K{} }} }}", n % 10, n % 10 + 1);
    let rules: String = (0..30).map(rule).collect();
    assert_eq!(expand(&rules).matches("spell the two alike").count(), 10);
}

#[test]
fn rete_expand_shows_the_rule_set_that_it_names() {
    // The variable is set for a second process, which runs a test that expands `Shop`.
    let shown = |name: &str| {
        let mut test = Command::new(std::env::current_exe().unwrap());
        let output = test.args(["do_not_multiply_routes", "--nocapture"]).env("RETE_EXPAND", name).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(shown("Shop").starts_with("struct Shop;\n"));
    assert_eq!(shown("Other"), "");
}
