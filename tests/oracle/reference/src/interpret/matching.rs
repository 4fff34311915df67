//! Finds every match of a list of conditions by trying every fact.

use std::collections::BTreeSet;

use super::aggregate::aggregate;
use super::evaluate::{Bindings, World, watched_part};
use crate::analysis::flatten;
use crate::program::{Condition, Expr, Function, Pattern, Rule, Test, Top, Var};
use crate::schema::Kind;
use crate::value::{Id, Value, instant, places};

/// One of the things that tell a match from the others of its rule.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Fact(Kind, Id),
    /// The value of an element, and how many equal ones come before it.
    Element(Value, usize),
    Group(Vec<Value>),
    /// The values that come out of an `either`.
    Out(Vec<Value>),
    /// A branch whose matches merge with no others.
    Branch(usize),
}

/// The facts type by type, the elements and the groups, each in the order written. No branch shows in that.
pub fn canonical(parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
    let mut parts = Vec::from_iter(parts);
    parts.sort_by_key(|part| {
        (matches!(part, Part::Group(_)), if let Part::Fact(kind, _) = part { Some(*kind) } else { None })
    });
    parts
}

/// What one of a rule's own conditions adds to a match.
#[derive(Clone)]
pub struct Share {
    pub identity: Vec<Part>,
    pub lasting: Vec<Part>,
    /// The stamp of the last change to its facts, in any branch that holds it.
    pub changed: u64,
    /// The values of its aggregates, in any branch that holds it.
    pub aggregates: Vec<(Var, Value)>,
    /// The facts of their members, or of the one that gives a `min` or `max`, with their stamps.
    pub members: Vec<(Id, u64)>,
}

/// Whether a branch's matches hold a `by` group whose key stays inside. They then equal no others.
fn hides_group(branch: &[Condition], out: &[Var]) -> bool {
    branch.iter().any(|condition| match condition {
        Condition::Aggregate { by, .. } | Condition::Best { by, .. } if by.iter().any(|key| !out.contains(key)) => true,
        Condition::Either { .. } | Condition::Best { .. } => {
            condition.blocks().into_iter().any(|block| hides_group(block, out))
        }
        _ => false,
    })
}

/// A `by` group: where its condition is, and the lasting identity of what it was formed for, with its key.
pub type GroupName = (*const Var, Vec<Part>);

#[derive(Clone, Default)]
pub struct Match {
    pub bindings: Bindings,
    /// Those of the conditions that it has got past.
    pub shares: Vec<Share>,
    pub identity: Vec<Part>,
    /// The identity that `#[once]` remembers, which no change of a field can alter.
    lasting: Vec<Part>,
    /// Where in `lasting` the innermost condition that uses no outer variable began.
    home: usize,
    /// Its `by` groups.
    pub groups: Vec<GroupName>,
    /// Ages, branches and positions as written. The least is the oldest match.
    pub age: Vec<u64>,
    /// Its facts, with the stamps of their patterns.
    pub facts: Vec<(Id, u64)>,
    /// As in the [`Share`] that is being made.
    changed: u64,
    aggregates: Vec<(Var, Value)>,
    members: Vec<(Id, u64)>,
    /// The stamp that `mea` looks at first.
    pub lead: u64,
}

/// The fields that a rule reads through each fact variable. `None` stands for all of them.
pub type Watched = BTreeSet<(Var, Option<usize>)>;

pub fn watched(rule: &Rule) -> Watched {
    let read = |expr: &Expr| match *expr {
        Expr::Field(var, _, field) => Some((var, Some(field))),
        Expr::Digest(var) => Some((var, None)),
        _ => None,
    };
    rule.watching_expressions().into_iter().filter_map(read).collect()
}

/// One search, with what it came across on the way.
pub struct Matcher<'a> {
    world: World<'a>,
    watched: &'a Watched,
    /// The `by` groups that it formed.
    groups: BTreeSet<GroupName>,
    /// The inputs that patterns on `Price` asked about, and that `need` looks at.
    pub goals: BTreeSet<Value>,
}

impl<'a> Matcher<'a> {
    pub fn new(world: World<'a>, watched: &'a Watched) -> Self {
        Self { world, watched, groups: BTreeSet::new(), goals: BTreeSet::new() }
    }

    /// The matches of a whole rule or query, oldest first.
    pub fn all(&mut self, conditions: &[Condition], bindings: Bindings) -> Vec<Match> {
        let leading = conditions.iter().position(Condition::can_hold_fact);
        let mut matches = vec![Match { bindings, ..Match::default() }];
        for place in 0..conditions.len() {
            for from in std::mem::take(&mut matches) {
                for mut found in self.solve(&conditions[place..=place], &from) {
                    if leading == Some(place) {
                        found.lead = found.facts.first().map_or(0, |(_, stamp)| *stamp);
                    }
                    found.shares.push(Share {
                        identity: found.identity[from.identity.len()..].to_vec(),
                        lasting: found.lasting[from.lasting.len()..].to_vec(),
                        changed: std::mem::take(&mut found.changed),
                        aggregates: std::mem::take(&mut found.aggregates),
                        members: std::mem::take(&mut found.members),
                    });
                    matches.push(found);
                }
            }
        }
        matches
    }

    /// The `by` groups that exist. One that uses no outer variable does so whatever stands before it.
    pub fn groups(mut self, conditions: &[Condition]) -> BTreeSet<GroupName> {
        self.solve(conditions, &Match::default());
        for condition in flatten(conditions).into_iter().filter(|each| each.holds_group() && each.is_closed()) {
            self.extend(condition, &Match::default());
        }
        self.groups
    }

    /// Every way to extend a match by these conditions, oldest first.
    fn solve(&mut self, conditions: &[Condition], from: &Match) -> Vec<Match> {
        let Some((first, rest)) = conditions.split_first() else {
            return vec![from.clone()];
        };
        let mut partials = match first.holds_group() && first.is_closed() {
            true => self.extend(first, &Match { home: from.lasting.len(), ..from.clone() }),
            false => self.extend(first, from),
        };
        partials.iter_mut().for_each(|partial| partial.home = from.home);
        if rest.is_empty() {
            return partials;
        }
        partials.iter().flat_map(|partial| self.solve(rest, partial)).collect()
    }

    /// Solves conditions whose facts and groups do not become part of the match.
    fn inside(&mut self, conditions: &[Condition], from: &Match) -> Vec<Match> {
        self.solve(conditions, &Match { bindings: from.bindings.clone(), ..Match::default() })
    }

    fn extend(&mut self, condition: &Condition, from: &Match) -> Vec<Match> {
        let world = self.world;
        let value = |expr| world.value(expr, &from.bindings);
        let reached = |time| world.now >= instant(value(time).int());
        let passes = |test: &mut dyn FnMut() -> bool| world.attempt(test) == Some(true);
        let keep_if = |holds: bool| if holds { vec![from.clone()] } else { Vec::new() };
        match condition {
            Condition::Pattern(pattern) => self.pattern(pattern, from),
            Condition::Need(pattern) => self.need(pattern, from),
            Condition::If(test) => keep_if(passes(&mut || world.holds(test, &from.bindings))),
            Condition::Let(test, expr) => {
                let mut next = from.clone();
                if passes(&mut || world.fits(&value(expr), test, &mut next.bindings)) { vec![next] } else { Vec::new() }
            }
            Condition::For(var, items) => {
                let Some(items) = world.attempt(|| value(items)) else { return Vec::new() };
                let element = |(position, item): (usize, &Value)| {
                    world.exert();
                    let count = items.list()[..position].iter().filter(|&earlier| earlier == item).count();
                    let mut next = from.with(Part::Element(item.clone(), count));
                    next.age.push(position as u64);
                    next.bindings.bind(*var, item.clone());
                    next
                };
                items.list().iter().enumerate().map(element).collect()
            }
            Condition::Not(inner) => keep_if(self.inside(inner, from).is_empty()),
            Condition::Exists(inner) => keep_if(!self.inside(inner, from).is_empty()),
            Condition::Forall(left, right) => {
                keep_if(self.inside(left, from).iter().filter(|case| self.inside(right, case).is_empty()).count() == 0)
            }
            Condition::Either { branches, out } => self.either(branches, out, from),
            Condition::Aggregate { var, ty, function, of, over, by } => {
                let mut members = self.inside(over, from);
                members.retain(|member| {
                    world.attempt(|| of.as_ref().map(|of| world.value(of, &member.bindings))).is_some()
                });
                let summarise = |(mut next, members): (Match, Vec<Match>)| {
                    let contribution =
                        |member: &Match| of.as_ref().map_or(Value::Int(1), |of| world.value(of, &member.bindings));
                    let result = aggregate(*function, *ty, members.iter().map(contribution).collect())?;
                    next.aggregates.push((*var, result.clone()));
                    match function {
                        Function::Min | Function::Max => {
                            let winner = members.iter().find(|member| contribution(member) == result);
                            next.members.extend(winner.into_iter().flat_map(|member| &member.facts));
                        }
                        _ => next.members.extend(members.iter().flat_map(|member| &member.facts)),
                    }
                    next.bindings.bind(*var, result);
                    Some(next)
                };
                self.group(members, by, from, 0).into_iter().filter_map(summarise).collect()
            }
            Condition::Best { highest, of, over, top: Some(top), .. } => self.top(*highest, of, over, top, from),
            Condition::Best { highest, of, over, by, .. } => self.best(*highest, of, over, by, from),
            Condition::After(time) => keep_if(passes(&mut || reached(time))),
            Condition::During(start, end) => keep_if(passes(&mut || reached(start) & !reached(end))),
        }
    }

    fn pattern(&mut self, pattern: &Pattern, from: &Match) -> Vec<Match> {
        let world = self.world;
        if pattern.shape.kind == Kind::Price {
            self.goals.insert(match &pattern.fields[0].1 {
                Test::Is(value) => value.clone(),
                Test::Same(var) => from.bindings.get(*var).clone(),
                Test::Compare(_, expr) => world.value(expr, &from.bindings),
                other => unreachable!("{other:?} gives a goal no input"),
            });
        }
        let mut matches = Vec::new();
        for (&id, entry) in world.memory.entries.iter().filter(|(_, entry)| entry.fact.shape == pattern.shape) {
            world.exert();
            let mut bindings = from.bindings.clone();
            if let Some(var) = pattern.fact {
                bindings.bind(var, Value::Fact(id));
            }
            let fits = || {
                pattern.fields.iter().all(|(field, test)| world.fits(&entry.fact.fields[*field], test, &mut bindings))
                    && pattern.guard.iter().all(|guard| world.holds(guard, &bindings))
            };
            if world.attempt(fits) == Some(true) {
                let seen = entry.changes.iter().filter(|(_, field, values)| self.sees(pattern, *field, values));
                let stamp = seen.map(|(stamp, ..)| *stamp).fold(entry.stamp, u64::max);
                let mut next = Match { bindings, ..from.with(Part::Fact(pattern.shape.kind, id)) };
                next.age.push(id);
                next.facts.push((id, stamp));
                next.changed = next.changed.max(if stamp > id { stamp } else { 0 });
                matches.push(next);
            }
        }
        matches
    }

    /// Whether a pattern reads what changed when a field went from one value to another.
    fn sees(&self, pattern: &Pattern, field: usize, [old, new]: &[Value; 2]) -> bool {
        let through = |var| self.watched.contains(&(var, Some(field))) || self.watched.contains(&(var, None));
        pattern.fields.iter().any(|(named, test)| *named == field && watched_part(old, test) != watched_part(new, test))
            || pattern.fact.is_some_and(through)
    }

    fn need(&self, pattern: &Pattern, from: &Match) -> Vec<Match> {
        let facts = || self.world.memory.entries.values().map(|entry| &entry.fact);
        let open = |goal: &&Value| !facts().any(|fact| fact.shape == pattern.shape && fact.fields[0] == **goal);
        let fit = |goal: &Value| {
            let mut next = from.with(Part::Out(vec![goal.clone()]));
            self.world.fits(goal, &pattern.fields[0].1, &mut next.bindings).then_some(next)
        };
        self.goals.iter().filter(open).filter_map(fit).collect()
    }

    fn either(&mut self, branches: &[Vec<Condition>], out: &[Var], from: &Match) -> Vec<Match> {
        let mut merged: Vec<Match> = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            let mut start = from.clone();
            start.age.push(index as u64);
            for mut found in self.solve(branch, &start) {
                if hides_group(branch, out) {
                    found.identity.push(Part::Branch(index));
                } else {
                    // Values count only if they come out of this `either`.
                    let own = found.identity.split_off(from.identity.len());
                    found
                        .identity
                        .extend(own.into_iter().filter(|part| !matches!(part, Part::Out(_) | Part::Group(_))));
                }
                found.identity.push(Part::Out(found.bindings.all(out)));
                match merged.iter_mut().find(|first| first.identity == found.identity) {
                    Some(first) => {
                        first.changed = first.changed.max(found.changed);
                        first.aggregates.extend(found.aggregates);
                    }
                    None => merged.push(found),
                }
            }
        }
        merged
    }

    fn best(&mut self, highest: bool, of: &Expr, over: &[Condition], by: &[Var], from: &Match) -> Vec<Match> {
        let (world, mut members) = (self.world, self.solve(over, from));
        members.retain(|member| world.attempt(|| world.value(of, &member.bindings)).is_some());
        let choose = |(group, members): (Match, Vec<Match>)| {
            let scored = members.into_iter().map(|member| (world.value(of, &member.bindings), member));
            let better = |best: (Value, Match), next: (Value, Match)| {
                let beats = if highest { next.0 > best.0 } else { next.0 < best.0 };
                if beats { next } else { best }
            };
            let (_, mut winner) = scored.filter(|(score, _)| !score.is_nan()).reduce(better)?;
            winner.age.splice(..from.age.len(), group.age);
            winner.identity.splice(..from.identity.len(), group.identity);
            winner.lasting.splice(..from.lasting.len(), group.lasting);
            winner.groups.splice(..from.groups.len(), group.groups);
            Some(winner)
        };
        self.group(members, by, from, from.age.len()).into_iter().filter_map(choose).collect()
    }

    /// The matches that fewer than `count` others with their key beat.
    fn top(&mut self, highest: bool, of: &Expr, over: &[Condition], top: &Top, from: &Match) -> Vec<Match> {
        let (world, mut members) = (self.world, self.solve(over, from));
        let score = |member: &Match| world.value(of, &member.bindings);
        members.retain(|member| world.attempt(|| score(member)).is_some_and(|score| !score.is_nan()));
        let count = places(world.value(&top.count, &from.bindings).int());
        let scored = Vec::from_iter(members.iter().map(|member| (member.bindings.all(&top.by), score(member))));
        let is_among_best = |at: usize| {
            let (key, own) = &scored[at];
            let beats = |&(place, (theirs, other)): &(usize, &(Vec<Value>, Value))| {
                world.exert();
                let (better, worse) = if highest { (other > own, other < own) } else { (other < own, other > own) };
                theirs == key && (better || !worse && place < at)
            };
            scored.iter().enumerate().filter(beats).take(count).count() < count
        };
        members.into_iter().enumerate().filter(|&(at, _)| is_among_best(at)).map(|(_, member)| member).collect()
    }

    /// Splits members by key, in the order of each group's oldest, and extends the match by each.
    /// The first `skipped` numbers of a member's age are those of the match.
    fn group(&mut self, members: Vec<Match>, by: &[Var], from: &Match, skipped: usize) -> Vec<(Match, Vec<Match>)> {
        if by.is_empty() {
            return vec![(from.clone(), members)];
        }
        let mut groups: Vec<(Match, Vec<Match>)> = Vec::new();
        for member in members {
            let key = member.bindings.all(by);
            if let Some((_, fellows)) = groups.iter_mut().find(|(next, _)| next.bindings.all(by) == key) {
                fellows.push(member);
                continue;
            }
            let mut next = from.with(Part::Group(key.clone()));
            next.age.extend(&member.age[skipped..]);
            for (&var, value) in by.iter().zip(key) {
                next.bindings.bind(var, value);
            }
            let name = (by.as_ptr(), canonical(next.lasting[next.home..].to_vec()));
            next.groups.push(name.clone());
            self.groups.insert(name);
            groups.push((next, vec![member]));
        }
        groups
    }
}

impl Match {
    fn with(&self, part: Part) -> Self {
        let mut next = self.clone();
        next.identity.push(part.clone());
        next.lasting.push(part);
        next
    }
}
