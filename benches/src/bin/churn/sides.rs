//! What both programs of the workload do for each side.

use rete_bench::{NO_SUCH_SIDE, Result, Run, Sample, Side};

use super::{plain, script::Script};

pub fn measure(run: &Run, with_rules: fn(&Script) -> Result<Sample>) -> Result<String> {
    let script = Script::generate(run.size.unwrap_or(1_000_000));
    match run.side {
        Side::Rules => Ok(with_rules(&script)?.to_string()),
        Side::Plain => Ok(plain::run(&script)?.to_string()),
        Side::Input => Ok(script.to_csv()),
        Side::Ascent | Side::Variant => Err(NO_SUCH_SIDE.into()),
    }
}
