//! Writes out the rule sets that are too long to keep as source.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(rules, values("100", "1000"))"#);
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("pricing.rs"), pricing())?;
    for count in [10, 100, 1000] {
        fs::write(out.join(format!("wide_{count}.rs")), wide(count))?;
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
