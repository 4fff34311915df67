//! Authorisation with nested groups, where a denial overrides any grant.
//!
//! The rules keep every decision up to date, so a check is one lookup, and any number of threads can make one.

use std::{error::Error, io::Write, thread};

use rete_runtime::{Engine, Fact, rules};

type Name = &'static str;

#[derive(Fact, Debug)]
struct User(Name);

/// A user or a group is in a group.
#[derive(Fact, Debug)]
struct Member {
    member: Name,
    group: Name,
}

#[derive(Fact, Debug)]
struct Grant {
    to: Name,
    resource: Name,
}

#[derive(Fact, Debug)]
struct Deny {
    to: Name,
    resource: Name,
}

/// What is granted or denied to `role` applies to `user`.
#[derive(Fact, Debug)]
#[fact(set)]
struct ActsAs {
    user: Name,
    role: Name,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct Denied {
    user: Name,
    resource: Name,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct Allowed {
    user: Name,
    resource: Name,
}

rules! {
    struct Policy;

    rule oneself { User(user) => infer ActsAs { user, role: user } }

    /// Groups nest to any depth, and may even contain each other.
    rule membership {
        ActsAs { user, role },
        Member { member: role, group },
        => infer ActsAs { user, role: group }
    }

    rule deny {
        ActsAs { user, role },
        Deny { to: role, resource },
        => infer Denied { user, resource }
    }

    rule allow {
        ActsAs { user, role },
        Grant { to: role, resource },
        not Denied { user, resource },
        => infer Allowed { user, resource }
    }

    query may_open(user: Name, resource: Name) -> bool { Allowed { user, resource } }
    query roles(user: Name) -> Vec<Name> { ActsAs { user, role } => role }
}

const USERS: [Name; 3] = ["ada", "bo", "cy"];
const RESOURCES: [Name; 3] = ["handbook", "source", "production"];

/// Checks each user on a thread of their own. The threads share one view, with no lock.
fn list_access(engine: &mut Engine<Policy>, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let policy = engine.query()?;
    let check = |user| RESOURCES.into_iter().filter(|resource| policy.may_open(user, resource)).collect::<Vec<_>>();
    thread::scope(|scope| {
        for (user, checking) in USERS.map(|user| (user, scope.spawn(move || check(user)))) {
            writeln!(out, "{user} may open: {}", checking.join().expect("a check does not panic").join(", "))?;
        }
        Ok(())
    })
}

fn explain(engine: &mut Engine<Policy>, user: Name, resource: Name) -> Result<String, rete_runtime::Error> {
    let roles = engine.query()?.roles(user).join(", ");
    Ok(if let Some(allowed) = engine.find::<Allowed>(&Allowed { user, resource }) {
        format!("{user} may open {resource}:\n{}", engine.why(allowed)?)
    } else if let Some(denied) = engine.find::<Denied>(&Denied { user, resource }) {
        format!("{user} may not open {resource}, because a denial overrides any grant:\n{}", engine.why(denied)?)
    } else {
        format!("{user} may not open {resource}, because it is granted to none of: {roles}")
    })
}

/// Sets up a small company, explains three decisions, and changes one.
pub fn demonstrate(mut out: impl Write) -> Result<(), Box<dyn Error>> {
    let mut engine = Engine::new(Policy);
    engine.extend(USERS.map(User));
    let members =
        [("ada", "on-call"), ("bo", "on-call"), ("cy", "staff"), ("on-call", "engineering"), ("engineering", "staff")];
    engine.extend(members.map(|(member, group)| Member { member, group }));
    let contract = engine.insert(Member { member: "bo", group: "contractors" });
    let grants = [("staff", "handbook"), ("engineering", "source"), ("on-call", "production")];
    engine.extend(grants.map(|(to, resource)| Grant { to, resource }));
    engine.insert(Deny { to: "contractors", resource: "production" });

    list_access(&mut engine, &mut out)?;
    for (user, resource) in [("ada", "source"), ("bo", "production"), ("cy", "source")] {
        writeln!(out, "\n{}", explain(&mut engine, user, resource)?)?;
    }

    engine.retract(contract)?;
    writeln!(out, "\nOnce bo is no longer a contractor:")?;
    list_access(&mut engine, &mut out)
}

fn main() -> Result<(), Box<dyn Error>> {
    demonstrate(std::io::stdout())
}
