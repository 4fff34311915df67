//! A loan decision on a clone of an engine that holds many reference facts, and on a new engine that holds none.

use std::process::ExitCode;

use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, Knows, rules};

const REQUESTS: usize = 50_000;

#[derive(Fact, Clone)]
struct Zip {
    #[fact(key)]
    code: u32,
    state: String,
    risk: u32,
    median: u32,
}

#[derive(Fact, Clone, Copy)]
struct Loan {
    zip: u32,
    amount: u32,
    income: u32,
}

#[derive(Fact, Clone, Copy)]
struct Debt {
    monthly: u32,
    late: bool,
}

#[derive(Fact, Clone)]
#[fact(set)]
struct Concern(&'static str);

macro_rules! lender {
    ($name:ident, $($item:tt)*) => {
        rules! {
            #[derive(Clone)]
            struct $name { points: u64 }
            $($item)*

            rule unknown { Loan { zip }, not Zip { code: zip } => infer Concern("unknown") }
            rule risky { Loan { zip }, Zip { code: zip, risk: > 80 } => infer Concern("risky") }
            rule unlicensed { Loan { zip }, Zip { code: zip, state: "AK" } => infer Concern("unlicensed") }
            rule large { Loan { zip, amount }, Zip { code: zip, median: < amount } => infer Concern("large") }
            rule late { exists Debt { late: true } => infer Concern("late") }
            rule indebted {
                Loan { income },
                let owed: u32 = sum(monthly) over Debt { monthly },
                if owed * 30 > income,
                => infer Concern("indebted")
            }

            rule base { Loan { zip }, Zip { code: zip, risk } => self.points += u64::from(risk) }
            rule surcharge { Concern(name) => self.points += name.len() as u64 }
            rule clean { Loan, not Concern => self.points += 1_000 }
        }
    };
}

lender!(Sharing, reference Zip;);
lender!(Alone,);

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| match run.side {
        Side::Rules => Ok(measure(run.size.unwrap_or(100_000))?.to_string()),
        _ => Err(NO_SUCH_SIDE.into()),
    })
}

fn measure(rows: u32) -> Result<Sample> {
    let mut random = fastrand::Rng::with_seed(1);
    let zips = Vec::from_iter((0..rows).map(|code| Zip {
        code,
        state: ["AK", "CA", "NY", "OH", "TX"][random.usize(..5)].into(),
        risk: random.u32(..100),
        median: random.u32(100_000..900_000),
    }));
    let requests = Vec::from_iter((0..REQUESTS).map(|_| {
        let loan = Loan { zip: random.u32(..rows), amount: random.u32(..500_000), income: random.u32(..200_000) };
        (loan, [(); 3].map(|()| Debt { monthly: random.u32(..1_500), late: random.u8(..10) == 0 }))
    }));

    let mut shared = Engine::new(Sharing { points: 0 });
    shared.extend(zips.iter().cloned());
    shared.run()?;
    let (sample, points) = serve(&requests, |_| shared.clone(), |state| state.points)?;
    // It is handed the one row that it needs, so that it comes to the same decision.
    let start = |loan: Loan| {
        let mut engine = Engine::new(Alone { points: 0 });
        engine.insert(zips[loan.zip as usize].clone());
        engine
    };
    let (alone, expected) = serve(&requests, start, |state| state.points)?;
    if points != expected {
        return Err("the two engines decide differently".into());
    }
    Ok(sample.result(points).with("alone", alone.seconds()))
}

fn serve<R: Knows<Loan> + Knows<Debt>>(
    requests: &[(Loan, [Debt; 3])],
    start: impl Fn(Loan) -> Engine<R>,
    points: impl Fn(&R) -> u64,
) -> Result<(Sample, u64)> {
    Sample::measure(|| {
        requests.iter().try_fold(0, |total, &(loan, debts)| {
            let mut engine = start(loan);
            engine.insert(loan);
            engine.extend(debts);
            engine.run()?;
            Ok(total + points(engine.state()))
        })
    })
}
