//! Writes out the rule sets that are too long to keep as source.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(rules, values("100", "1000"))"#);
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("pricing.rs"), pricing())?;
    for count in [10, 100, 1000] {
        fs::write(out.join(format!("wide_{count}.rs")), wide(count))?;
        fs::write(out.join(format!("shapes_{count}.rs")), shapes(count))?;
    }
    Ok(())
}

/// Four rules for each of 50 categories. `request::plain` has the same terms as a table.
fn pricing() -> String {
    let rules: String = (0..50)
        .map(|category| {
            let (bulk, tier, floor) = (2 + category % 4, category % 3, 10 * category);
            let (partner, code, percent) = ((category + 7) % 50, category % 10, 2 + category % 5);
            format!(
                r#"
    rule bulk_{category} {{
        Item {{ category: {category}, quantity, quantity: >= {bulk}, price }},
        => self.discount += quantity * price * {percent}
    }}
    rule member_{category} {{
        Customer {{ tier: {tier} }},
        Item {{ category: {category}, price, price: > {floor} }},
        => self.discount += price * 5
    }}
    rule bundle_{category} {{
        Item {{ category: {category}, price }},
        Item {{ category: {partner}, price: < price }},
        => self.discount += price * 3
    }}
    rule coupon_{category} {{
        Coupon {{ code: "SAVE{code}" }},
        Item {{ category: {category}, price }},
        not Excluded {{ category: {category} }},
        => self.discount += price * 10
    }}
"#
            )
        })
        .collect();
    format!("rules! {{\n    struct Pricing {{ discount: u32 }}\n{rules}}}\n")
}

/// One three-pattern rule for each kind of reading.
fn wide(count: u32) -> String {
    let rules: String = (0..count)
        .map(|kind| {
            let (threshold, level, weight) = (kind % 10 * 10, 1 + kind % 2, kind + 2);
            format!(
                "
    rule alarm_{kind} {{
        Reading {{ kind: {kind}, sensor, value, value: > {threshold} }},
        Sensor {{ id: sensor, zone }},
        Zone {{ id: zone, level: >= {level} }},
        => self.checksum += value * {weight}
    }}
"
            )
        })
        .collect();
    format!(
        "const RULES: u32 = {count};\n\
         rules! {{\n    struct Alarms {{ checksum: u64 }}\n{rules}}}\n"
    )
}

const TYPES: u32 = 12;

/// Rules of one to five patterns over types with five fields.
fn shapes(count: u32) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let rules: String = (1..=count).map(|number| shape(number, &mut random)).collect();
    let each_type = |text: fn(u32) -> String| (0..TYPES).map(text).collect::<String>();
    let types = each_type(|ty| format!("#[derive(Fact)] struct T{ty} {{ a: u32, b: u32, c: u32, d: u32, e: u32 }}\n"));
    let inserts = each_type(|ty| format!("    engine.insert(T{ty} {{ a, b, c, d, e }});\n"));
    let names = each_type(|ty| format!("T{ty}, "));
    format!(
        "{types}rules! {{\n    struct Shapes {{ checksum: u64 }}\n    facts {};\n{rules}}}\n\
         fn insert_one_of_each(engine: &mut Engine<Shapes>, [a, b, c, d, e]: [u32; 5]) {{\n{inserts}}}\n",
        names.trim_end_matches(", ")
    )
}

/// Each pattern is joined to an earlier one by a key. It may have a comparison and a constant, and the last a `not`.
fn shape(number: u32, random: &mut fastrand::Rng) -> String {
    let (length, mut patterns, mut variables) =
        ([1, 2, 2, 2, 3, 3, 3, 4, 4, 5][random.u32(..10) as usize], vec![], vec![]);
    for at in 0..length {
        let (mut fields, mut tests) = (['a', 'b', 'c', 'd', 'e'], Vec::new());
        random.shuffle(&mut fields);
        if at > 0 {
            tests.push(format!("{}: v{}", fields[0], random.u32(..at)));
            tests.extend((random.u32(..10) < 3).then(|| format!("{}: > v{}", fields[1], random.u32(..at))));
        }
        tests.extend((random.u32(..10) < 6).then(|| format!("{}: {}", fields[2], random.u32(..20))));
        let is_negated = at > 0 && at + 1 == length && random.u32(..10) < 4;
        if !is_negated {
            tests.push(format!("{}: v{at}", fields[3]));
            variables.push(format!("v{at}"));
        }
        let not = if is_negated { "not " } else { "" };
        patterns.push(format!("{not}T{} {{ {} }}", random.u32(..TYPES), tests.join(", ")));
    }
    format!(
        "    #[allow(duplicate_rule, never_matches)]\n    rule r{number} {{ {} => self.checksum += {number} + u64::from({}) }}\n",
        patterns.join(", "),
        variables.join(" ^ ")
    )
}
