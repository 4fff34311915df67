//! A consultation on a car that will not start. It asks only the questions that its goal needs.
//!
//! Answer `why` to hear what a question is for. The diagnosis comes with its proof.

use std::{
    error::Error,
    io::{self, BufRead, Write},
};

use rete_runtime::{Engine, Fact, Handle, explain::Need, rules};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Cranks,
    Lights,
    Clicks,
    Fuel,
    Spark,
    Smell,
}

impl Question {
    fn text(self) -> &'static str {
        match self {
            Self::Cranks => "Does the starter turn the engine?",
            Self::Lights => "Do the headlights shine brightly?",
            Self::Clicks => "Is there a click when you turn the key?",
            Self::Fuel => "Does the gauge show any fuel?",
            Self::Spark => "Do the plugs spark?",
            Self::Smell => "Is there a smell of petrol?",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    FlatBattery,
    Starter,
    IgnitionSwitch,
    EmptyTank,
    Coil,
    Flooded,
}

impl Cause {
    fn text(self) -> &'static str {
        match self {
            Self::FlatBattery => "The battery is flat.",
            Self::Starter => "The starter motor is stuck.",
            Self::IgnitionSwitch => "The ignition switch is broken.",
            Self::EmptyTank => "The tank is empty.",
            Self::Coil => "The ignition coil has failed.",
            Self::Flooded => "The engine is flooded.",
        }
    }
}

#[derive(Fact, Debug)]
struct WillNotStart;

#[derive(Fact, Debug)]
#[fact(set)]
struct Answer {
    question: Question,
    yes: bool,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct IdleDespitePower;

#[derive(Fact, Debug)]
#[fact(set)]
struct TurnsWithFuel;

#[derive(Fact, Debug)]
#[fact(set)]
struct Fault(Cause);

rules! {
    #[derive(Default)]
    struct Garage {
        question: Option<Question>,
        diagnosis: Option<(Cause, Handle<Fault>)>,
    }

    // These rules run only for what is asked of them, and each asks for its conditions from left to right.
    backward Fault;
    backward IdleDespitePower;
    backward TurnsWithFuel;
    backward Answer { question };

    rule flat_battery {
        Answer { question: Question::Cranks, yes: false },
        Answer { question: Question::Lights, yes: false },
        => infer Fault(Cause::FlatBattery)
    }
    rule powered {
        Answer { question: Question::Cranks, yes: false },
        Answer { question: Question::Lights, yes: true },
        => infer IdleDespitePower
    }
    rule starter {
        IdleDespitePower,
        Answer { question: Question::Clicks, yes },
        => infer Fault(if yes { Cause::Starter } else { Cause::IgnitionSwitch })
    }
    rule empty_tank {
        Answer { question: Question::Cranks, yes: true },
        Answer { question: Question::Fuel, yes: false },
        => infer Fault(Cause::EmptyTank)
    }
    rule fuelled {
        Answer { question: Question::Cranks, yes: true },
        Answer { question: Question::Fuel, yes: true },
        => infer TurnsWithFuel
    }
    rule coil {
        TurnsWithFuel,
        Answer { question: Question::Spark, yes: false },
        => infer Fault(Cause::Coil)
    }
    rule flooded {
        TurnsWithFuel,
        Answer { question: Question::Spark, yes: true },
        Answer { question: Question::Smell, yes: true },
        => infer Fault(Cause::Flooded)
    }

    /// Hands the question to the program, which can take its time over the answer.
    rule ask {
        need Answer { question },
        => self.question = Some(question)
    }

    /// Sets the goal from which every question follows.
    rule conclude {
        WillNotStart,
        fault @ Fault(cause),
        => self.diagnosis = Some((cause, handle!(fault)))
    }
}

/// Asks until the reply is yes or no.
fn ask(
    question: Question,
    need: &Need,
    replies: &mut impl Iterator<Item = io::Result<String>>,
    out: &mut impl Write,
) -> Result<bool, Box<dyn Error>> {
    loop {
        write!(out, "{} [yes/no/why] ", question.text())?;
        out.flush()?;
        let reply = replies.next().ok_or("the input ended before the consultation did")??;
        match reply.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            "why" => writeln!(out, "{need}")?,
            _ => writeln!(out, "Please answer yes, no or why.")?,
        }
    }
}

/// Holds one consultation.
pub fn consult(input: impl BufRead, mut out: impl Write) -> Result<(), Box<dyn Error>> {
    let (mut engine, mut replies) = (Engine::new(Garage::default()), input.lines());
    engine.insert(WillNotStart);
    while let Some(need) = engine.why_needed()? {
        engine.step()?;
        let question = engine.state_mut().question.take().expect("`ask` has fired");
        engine.insert(Answer { question, yes: ask(question, &need, &mut replies, &mut out)? });
    }
    engine.run()?;
    match engine.state().diagnosis {
        Some((cause, fault)) => writeln!(out, "\n{}\n{}", cause.text(), engine.why(fault)?)?,
        None => writeln!(out, "\nThese rules know no fault that fits.")?,
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    consult(io::stdin().lock(), io::stdout())
}
