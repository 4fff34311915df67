//! Puts rules together into a rule set.

use super::dice::Dice;
use super::scope::{Builder, Palette, Scope};
use crate::program::*;
use crate::schema::{Kind, Type};
use crate::strata::stratify;

/// What a rule set is mostly about. All of them have rules with actions.
#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Actions,
    /// `by` groups, `either` and `#[once]`, whose meetings are otherwise rare.
    Groups,
    /// Searches of ordered indexes.
    Ranges,
    Steering,
    Time,
    Inference,
    Recursion,
    Backward,
    Need,
    /// A `need` whose answers come later.
    Deferral,
    /// `?` in conditions, saliences and heads.
    Failures,
    /// Shortest paths, with `#[fact(min)]`.
    Best,
    /// Only patterns, negations and timers, with longer rules and more of them.
    Flat,
}

pub struct Composer {
    dice: Dice,
    theme: Theme,
    palette: Palette,
    program: Program,
    /// The starts of earlier rules, for later ones to share.
    prefixes: Vec<(Vec<Condition>, Scope)>,
}

impl Composer {
    pub fn new(mut dice: Dice, theme: Theme, first: Option<Criterion>, last: Option<Criterion>) -> Self {
        use Kind::*;
        let mut kinds = vec![
            dice.pick(&[Item, Item, Pair, Account]),
            dice.pick(&[Note, Note, Bag, Bag, Kit, Kit, Kit, Cell, Event, Paint, Paint]),
        ];
        kinds.push(dice.pick(&[Item, Pair, Flag, Event, Account, Cell, Edge, Tag, Mark, Shade]));
        let concluded = match theme {
            Theme::Inference | Theme::Recursion => {
                vec![dice.pick(&[Edge, Link]), dice.pick(&[Mark, Mark, Link, Alarm, Tag, Shade])]
            }
            Theme::Failures | Theme::Best => vec![dice.pick(&[Mark, Link])],
            Theme::Flat => Vec::new(),
            _ if dice.percent(25) => vec![dice.pick(&[Mark, Link, Alarm])],
            _ => Vec::new(),
        };
        kinds.extend(&concluded);
        let strategy: Vec<_> = first.into_iter().chain(last.filter(|last| first != Some(*last))).collect();
        let telling = strategy.contains(&Criterion::Random);
        let timers = theme == Theme::Time
            || matches!(theme, Theme::Recursion | Theme::Backward | Theme::Failures | Theme::Flat) && dice.percent(25);
        if timers && matches!(theme, Theme::Time | Theme::Flat) && dice.percent(70) {
            kinds[0] = Ticket;
            kinds.extend(dice.percent(50).then_some(Lease));
        }
        let program = Program { kinds: kinds.clone(), strategy, ..Program::default() };
        let palette = Palette {
            kinds,
            concluded,
            timers,
            telling,
            groups: theme == Theme::Groups,
            ranges: theme == Theme::Ranges,
            fallible: theme == Theme::Failures,
            flat: theme == Theme::Flat,
        };
        Self { dice, theme, palette, program, prefixes: Vec::new() }
    }

    /// The rule set, and an unrelated rule that could be added to it.
    pub fn compose(mut self) -> (Program, Rule) {
        self.add_goals();
        self.add_paths();
        self.add_inference();
        let grouped = self.theme == Theme::Steering || !self.program.fetches() && self.dice.percent(20);
        let groups = if grouped { self.dice.pick(&[1, 2, 2]) } else { 0 };
        let (flat, count) = (self.palette.flat, self.dice.pick(&[2, 3, 3, 4]).max(groups + 1));
        for _ in 0..count + if flat { 2 } else { 0 } {
            let (conditions, mut builder) = self.conditions(true, 50);
            let mut rule = builder.action_rule(conditions, groups);
            rule.edit = (0..4).find_map(|_| builder.edit(&rule));
            self.add_anywhere(rule);
        }
        self.add_leaf();
        if !flat {
            self.add_meta_rules();
        }
        self.assign_groups(groups);
        self.palette.fallible = false;
        if self.program.backward.is_some() || self.dice.percent(60) {
            self.add_query(self.program.backward);
        }
        if self.program.fetches() || flat && self.dice.percent(40) {
            self.add_query(None);
        }
        let (conditions, mut builder) = self.conditions(false, 100);
        let unrelated = Rule::new(conditions, Consequence::Infer(vec![builder.template(Kind::Aside)]));
        self.program.kinds.sort();
        self.program.kinds.dedup();
        if self.dice.percent(30) {
            let stated = self.program.kinds.iter().copied().filter(|&kind| !self.program.concludes(kind));
            self.program.reference = stated.filter(|_| self.dice.percent(60)).collect();
        }
        (self.program, unrelated)
    }

    fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.dice, &self.palette)
    }

    /// Conditions that start like an earlier rule's with the given chance.
    fn conditions(&mut self, may_ask: bool, sharing: usize) -> (Vec<Condition>, Builder<'_>) {
        let mut builder = Builder::new(&mut self.dice, &self.palette);
        let mut conditions = Vec::new();
        if builder.dice.percent(sharing)
            && let Some(prefix) = builder
                .dice
                .any(&self.prefixes[..self.prefixes.len().min(if self.palette.flat { 3 } else { usize::MAX })])
        {
            (conditions, builder.scope) = prefix.clone();
        }
        let count = if builder.dice.percent(2) { 0 } else { builder.dice.pick(&[1, 2, 2, 2, 3, 3, 3, 4]) };
        let count = if self.palette.flat && builder.dice.percent(30) { count + 1 } else { count };
        while conditions.len() < count {
            conditions.extend(builder.conditions(1, 0));
            if conditions.len() < 3 {
                self.prefixes.push((conditions.clone(), builder.scope.clone()));
            }
        }
        if let Some(backward) = self.program.backward.filter(|_| may_ask && builder.dice.percent(70)) {
            conditions.extend(builder.questions(backward));
        }
        (conditions, builder)
    }

    /// Adds the rule unless that would close a cycle through a negation, or one that is not wanted.
    fn add_anywhere(&mut self, rule: Rule) {
        let place = self.dice.below(self.program.rules.len() + 1);
        self.program.rules.insert(place, rule);
        let may_recurse = matches!(self.theme, Theme::Recursion | Theme::Backward | Theme::Best);
        let strata = stratify(&self.program.rules);
        if !strata.is_some_and(|strata| may_recurse || strata.iter().all(|stratum| !stratum.recursive)) {
            self.program.rules.remove(place);
        }
    }

    /// Adds a base case and a left, right or doubly recursive case for the closure of a relation.
    fn add_closure(&mut self, kind: Kind, both_ways: bool) {
        let edge = self.palette.kinds[0];
        // Only a path that starts with an edge has an input for its recursion whichever end is given.
        let recursive =
            if both_ways { [edge, kind] } else { self.dice.pick(&[[kind, edge], [edge, kind], [kind, kind]]) };
        for path in [&[edge][..], &recursive] {
            let count = self.program.rules.len();
            while self.program.rules.len() == count {
                let rule = self.builder().path_rule(kind, path);
                self.add_anywhere(rule);
            }
        }
    }

    fn add_goals(&mut self) {
        let backward = match self.theme {
            Theme::Backward => {
                let inputs = self.dice.pick::<&[usize]>(&[&[], &[0], &[0], &[0], &[0, 1], &[0, 1]]);
                self.add_closure(Kind::Reach, inputs.len() > 1);
                Backward { kind: Kind::Reach, inputs }
            }
            Theme::Need | Theme::Deferral => {
                let defers = self.theme == Theme::Deferral;
                let rule = self.builder().need_rule(defers);
                self.add_anywhere(rule);
                Backward { kind: Kind::Price, inputs: &[0] }
            }
            _ => return,
        };
        self.program.kinds.push(backward.kind);
        self.program.backward = Some(backward);
    }

    /// Adds any rules that give costs from stated facts, and one that takes them along links that are not negative.
    fn add_paths(&mut self) {
        if self.theme != Theme::Best {
            return;
        }
        let others = std::mem::replace(&mut self.palette.kinds, vec![Kind::Item, Kind::Pair]);
        for _ in 0..self.dice.pick(&[1, 2]) {
            let (conditions, mut builder) = self.conditions(false, 0);
            let head = builder.template(Kind::Cost);
            self.add_anywhere(Rule::new(conditions, Consequence::Infer(vec![head])));
        }
        let pattern = |kind: Kind, tests: &[Test]| {
            let fields = tests.iter().cloned().enumerate().collect();
            Condition::Pattern(Pattern { shape: kind.shape(), fact: None, fields, guard: None })
        };
        let conditions = vec![
            pattern(Kind::Cost, &[Test::Bind(0), Test::Bind(1)]),
            pattern(Kind::Item, &[Test::Same(0), Test::Bind(2), Test::BindFrom(3, 0)]),
        ];
        let fields = vec![Expr::Var(2), Expr::Add(Expr::Var(1).into(), Expr::Var(3).into())];
        self.add_anywhere(Rule::new(
            conditions,
            Consequence::Infer(vec![Template { shape: Kind::Cost.shape(), fields }]),
        ));
        self.palette.kinds = [&[Kind::Item, Kind::Cost, Kind::Cost], &others[1..]].concat();
        self.program.kinds.extend([Kind::Item, Kind::Pair, Kind::Cost]);
    }

    fn add_inference(&mut self) {
        let concluded = self.palette.concluded.clone();
        if self.theme == Theme::Recursion && self.dice.percent(70) {
            self.add_closure(concluded[0], false);
        }
        let count = if concluded.len() > 1 { self.dice.pick(&[2, 3, 4]) } else { concluded.len() };
        let count = if self.theme == Theme::Best { count + self.program.rules.len() } else { count };
        while self.program.rules.iter().filter(|rule| !rule.heads().is_empty()).count() < count {
            let (conditions, mut builder) = self.conditions(false, 30);
            let head = |_| {
                let kind = builder.dice.pick(&concluded);
                builder.template(kind)
            };
            let heads = (0..if conditions.len() == 2 { 2 } else { 1 }).map(head).collect();
            self.add_anywhere(Rule::new(conditions, Consequence::Infer(heads)));
        }
    }

    /// Adds a forward rule that infers from a backward type. Nothing reads what it concludes.
    fn add_leaf(&mut self) {
        if self.theme == Theme::Backward && !self.palette.kinds.contains(&Kind::Link) {
            let (conditions, mut builder) = self.conditions(true, 30);
            let head = builder.template(Kind::Link);
            self.add_anywhere(Rule::new(conditions, Consequence::Infer(vec![head])));
            self.program.kinds.push(Kind::Link);
        }
    }

    fn add_meta_rules(&mut self) {
        let count =
            if self.theme == Theme::Steering { self.dice.pick(&[1, 2]) } else { usize::from(self.dice.percent(10)) };
        for _ in 0..count {
            let (conditions, _) = self.conditions(false, 40);
            let rules = &self.program.rules;
            let steerable = || (0..rules.len()).filter(|&index| rules[index].acts() && !rules[index].needs());
            let selection = self.dice.retry(|dice| {
                let relation = dice.pick(&[Relation::Matching, Relation::Changing, Relation::Mentioning]);
                let selection = match dice.percent(20) {
                    true => Selection::Named(steerable().filter(|_| dice.percent(50)).collect()),
                    false => {
                        Selection::ByType { negated: dice.percent(30), relation, kind: dice.pick(&self.palette.kinds) }
                    }
                };
                steerable().any(|index| selection.selects(index, &rules[index])).then_some(selection)
            });
            let consequence = match self.dice.percent(60) {
                true => Consequence::Prefer(selection, self.dice.pick(&[-2, -1, 1, 2])),
                false => Consequence::Block(selection),
            };
            // Last, so that the rules which a selection names keep their places.
            self.program.rules.push(Rule::new(conditions, consequence));
        }
    }

    fn assign_groups(&mut self, groups: usize) {
        let mut rules = self.program.rules.iter_mut();
        for group in 0..groups {
            let room = rules.len() - (groups - group);
            for rule in rules.by_ref().take(self.dice.pick(&[1, 2]).min(room)) {
                rule.group = Some(group);
                rule.auto_focus = rule.acts() && !self.palette.flat && self.dice.percent(45);
            }
        }
    }

    fn add_query(&mut self, backward: Option<Backward>) {
        let mut builder = self.builder();
        let parameters =
            builder.dice.pick(&[&[][..], &[Type::Int], &[Type::Int], &[Type::Int, Type::Int], &[Type::Int, Type::Str]]);
        for &ty in parameters {
            builder.bind(ty);
        }
        // Which backward answer is the oldest is left open.
        let first = if backward.is_some() { Returns::All } else { Returns::First };
        let returns = builder.dice.pick(&[Returns::All, Returns::All, first, Returns::Whether]);
        let stops_early = returns != Returns::All && backward.is_none();
        let mut conditions = Vec::from_iter(stops_early.then(|| builder.with_shortcut()).flatten());
        let count =
            builder.dice.pick(if backward.is_some() || !conditions.is_empty() { &[0, 0, 1] } else { &[1, 2, 3] });
        conditions.extend(builder.conditions(count, 0));
        conditions.extend((stops_early && builder.dice.percent(30)).then(|| builder.with_shortcut()).flatten());
        conditions.extend(backward.into_iter().flat_map(|backward| builder.questions(backward)));
        let row = if returns == Returns::Whether { Vec::new() } else { builder.logged().0 };
        self.program.queries.push(Query { parameters: parameters.to_vec(), conditions, returns, row });
    }
}
