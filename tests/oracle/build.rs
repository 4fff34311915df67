//! Prints the generated rule sets, each with the few lines that fit it to the harness.

use std::path::Path;
use std::{env, fs};

use rete_reference::program::Program;
use rete_reference::schema::Type;
use rete_reference::{generate, print};

fn main() -> std::io::Result<()> {
    let seed = setting("ORACLE_SEED").map_or(generate::DEFAULT_SEED, |seed| seed[0]);
    let count = setting("ORACLE_SETS").map_or(generate::SETS as u64, |count| count[0]);
    let numbers = setting("ORACLE_ONLY").unwrap_or_else(|| (0..count).collect());
    let (mut modules, mut builds) = (String::new(), String::new());
    for number in numbers {
        let case = generate::case(seed, number as usize);
        for (place, program) in case.builds.iter().chain(&case.edited).enumerate() {
            modules += &format!(
                "mod set_{number}_{place} {{\nuse super::*;\n{}\n{}}}\n\n",
                print::source(program),
                glue(program)
            );
        }
        for place in 0..case.builds.len() {
            let other = if case.edited.is_some() { case.builds.len() } else { place };
            let versions =
                [place, other].map(|place| format!("Version::of::<set_{number}_{place}::Rules>()")).join(", ");
            builds += &format!("    Build {{ case: {number}, place: {place}, versions: [{versions}] }},\n");
        }
    }
    let source = format!("{modules}pub const SEED: u64 = {seed};\npub const BUILDS: &[Build] = &[\n{builds}];\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("sets.rs"), source)
}

/// The numbers in an environment variable, separated by commas.
fn setting(name: &str) -> Option<Vec<u64>> {
    println!("cargo::rerun-if-env-changed={name}");
    let text = env::var(name).ok()?;
    let number = |each: &str| each.trim().parse().unwrap_or_else(|_| panic!("{name} must hold numbers, not {text:?}"));
    Some(text.split(',').map(number).collect())
}

fn glue(program: &Program) -> String {
    let stores: String = program.kinds.iter().map(|kind| format!("Store::of::<{kind:?}>(), ")).collect();
    let rules: String = (0..program.rules.len()).map(|index| format!("Self::R{index}, ")).collect();
    let groups: String = (0..program.groups()).map(|index| format!("Self::G{index}, ")).collect();
    let mut arms = String::new();
    for (index, query) in program.queries.iter().enumerate() {
        let argument = |(place, ty): (usize, &Type)| {
            format!("arguments[{place}].{}(), ", if *ty == Type::Str { "text" } else { "int" })
        };
        let call = format!("q{index}({})", query.parameters.iter().enumerate().map(argument).collect::<String>());
        arms += &format!("({index}, true) => Ok(engine.prove().{call}?.rows()), ");
        if !program.must_prove(query) {
            arms += &format!("({index}, false) => Ok(engine.query()?.{call}.rows()), ");
        }
    }
    format!(
        "impl Generated for Rules {{
    const STORES: &[Store<Self>] = &[{stores}];
    const RULES: &[RuleId<Self>] = &[{rules}];
    const GROUPS: &[GroupId<Self>] = &[{groups}];
    fn log(&mut self) -> &mut Log {{ &mut self.log }}
    fn ask(engine: &mut Engine<Self>, query: usize, arguments: &[Value], prove: bool) -> Result<Vec<Row>, Error> {{
        match (query, prove) {{ {arms}_ => unreachable!() }}
    }}
}}
"
    )
}
