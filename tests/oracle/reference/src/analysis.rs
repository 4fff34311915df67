//! What can be told from the text of a rule.

use crate::program::*;
use crate::schema::Kind;
use crate::strata::stratify;

impl Condition {
    /// The lists of conditions directly inside this one.
    pub fn blocks(&self) -> Vec<&[Condition]> {
        match self {
            Self::Not(inner) | Self::Exists(inner) => vec![inner],
            Self::Aggregate { over, .. } | Self::Best { over, .. } => vec![over],
            Self::Forall(left, right) => vec![left, right],
            Self::Either { branches, .. } => branches.iter().map(Vec::as_slice).collect(),
            _ => Vec::new(),
        }
    }

    /// Its pattern, if it is one.
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Pattern(pattern) | Self::Need(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// Its own tests and their parts.
    pub fn tests(&self) -> Vec<&Test> {
        let mut found: Vec<_> = match self {
            Self::Pattern(pattern) | Self::Need(pattern) => pattern.fields.iter().map(|(_, test)| test).collect(),
            Self::Let(test, _) => vec![test],
            _ => Vec::new(),
        };
        let mut index = 0;
        while let Some(&test) = found.get(index) {
            if let Test::Present(inner) | Test::First(inner) | Test::SpotX(inner) | Test::Second(inner) = test {
                found.push(inner);
            }
            index += 1;
        }
        found
    }

    /// Its own expressions and their parts.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut roots: Vec<&Expr> = match self {
            Self::Pattern(pattern) | Self::Need(pattern) => pattern.guard.iter().collect(),
            Self::If(expr) | Self::Let(_, expr) | Self::For(_, expr) | Self::After(expr) => vec![expr],
            Self::Aggregate { of, .. } => of.iter().collect(),
            Self::Best { of, top, .. } => top.iter().map(|top| &top.count).chain([of]).collect(),
            Self::During(from, until) => vec![from, until],
            _ => Vec::new(),
        };
        for test in self.tests() {
            if let Test::Compare(_, expr) = test {
                roots.push(expr);
            }
        }
        roots.into_iter().flat_map(Expr::parts).collect()
    }

    /// The variables that it uses itself, other than by binding them.
    pub fn uses(&self) -> Vec<Var> {
        let mut used: Vec<_> = self.expressions().into_iter().filter_map(Expr::var).collect();
        for test in self.tests() {
            if let Test::Same(var) = test {
                used.push(*var);
            }
        }
        if let Self::Aggregate { by, .. } | Self::Best { by, .. } = self {
            used.extend(by);
        }
        if let Self::Best { top: Some(top), .. } = self {
            used.extend(&top.by);
        }
        used
    }

    /// The variables that it binds itself.
    pub fn binds(&self) -> Vec<Var> {
        let in_tests = self.tests().into_iter().filter_map(|test| match test {
            Test::Bind(var) | Test::BindFrom(var, _) => Some(*var),
            _ => None,
        });
        let own = match self {
            Self::For(var, _) | Self::Aggregate { var, .. } => Some(*var),
            _ => self.pattern().and_then(|pattern| pattern.fact),
        };
        in_tests.chain(own).collect()
    }

    /// Whether it uses no variable from outside.
    pub fn is_closed(&self) -> bool {
        let all = flatten(std::slice::from_ref(self));
        let bound: Vec<_> = all.iter().flat_map(|each| each.binds()).collect();
        all.iter().flat_map(|each| each.uses()).all(|var| bound.contains(&var))
    }

    /// Whether it can add a `by` group to a match.
    pub fn holds_group(&self) -> bool {
        match self {
            Self::Aggregate { by, .. } | Self::Best { by, .. } if !by.is_empty() => true,
            Self::Either { .. } | Self::Best { .. } => self.blocks().into_iter().flatten().any(Self::holds_group),
            _ => false,
        }
    }

    /// Whether it can add a fact to a match.
    pub fn can_hold_fact(&self) -> bool {
        match self {
            Self::Pattern(_) => true,
            Self::Either { .. } | Self::Best { .. } => self.blocks().into_iter().flatten().any(Self::can_hold_fact),
            _ => false,
        }
    }
}

/// These conditions and all that are nested in them.
pub fn flatten(conditions: &[Condition]) -> Vec<&Condition> {
    let mut all = Vec::new();
    for condition in conditions {
        all.push(condition);
        all.extend(condition.blocks().into_iter().flat_map(flatten));
    }
    all
}

/// Whether a pattern at any depth names the type.
pub fn matches_kind(conditions: &[Condition], kind: Kind) -> bool {
    let mut patterns = flatten(conditions).into_iter().filter_map(Condition::pattern);
    patterns.any(|pattern| pattern.shape.kind == kind)
}

impl Expr {
    /// This expression and all that are nested in it.
    pub fn parts(&self) -> Vec<&Expr> {
        let operands: Vec<&Expr> = match self {
            Self::Add(a, b) | Self::Compare(_, a, b) | Self::And(a, b) | Self::Or(a, b) => vec![a, b],
            Self::Wrap(a) | Self::UpTo(a) | Self::Fragile(a) | Self::Checked(a) | Self::Distinct(a) => vec![a],
            Self::Array(items) => items.iter().collect(),
            _ => Vec::new(),
        };
        let nested = operands.into_iter().flat_map(Self::parts);
        std::iter::once(self).chain(nested).collect()
    }

    /// The variable that it names directly.
    pub fn var(&self) -> Option<Var> {
        match *self {
            Self::Var(var)
            | Self::Field(var, ..)
            | Self::Digest(var)
            | Self::Handle(var)
            | Self::Signed(var)
            | Self::Length(var)
            | Self::Scale(var)
            | Self::Halves(var)
            | Self::Pieces(var)
            | Self::SixOver(var) => Some(var),
            _ => None,
        }
    }
}

impl Step {
    /// The step without the `if` around it.
    pub fn unconditional(&self) -> &Step {
        match self {
            Self::When(_, step) => step.unconditional(),
            step => step,
        }
    }

    /// The matched fact that it changes.
    pub fn target(&self) -> Option<Target> {
        match *self.unconditional() {
            Self::Retract(target) | Self::Write(target, _) | Self::Bump(target, ..) | Self::Overwrite(target, _) => {
                Some(target)
            }
            _ => None,
        }
    }
}

impl Rule {
    /// Whether it has an action, and so goes on the agenda.
    pub fn acts(&self) -> bool {
        matches!(self.consequence, Consequence::Act { .. })
    }

    /// Whether it has a `need`.
    pub fn needs(&self) -> bool {
        matches!(self.conditions.first(), Some(Condition::Need(_)))
    }

    /// The statements of its action.
    pub fn steps(&self) -> &[Step] {
        match &self.consequence {
            Consequence::Act { steps, .. } => steps,
            _ => &[],
        }
    }

    /// The facts that it infers.
    pub fn heads(&self) -> &[Template] {
        match &self.consequence {
            Consequence::Infer(heads) => heads,
            _ => &[],
        }
    }

    /// Every expression that watches what it reads: those in conditions, salience and heads.
    pub fn watching_expressions(&self) -> Vec<&Expr> {
        let heads = self.heads().iter().flat_map(|head| &head.fields);
        let outside = heads.chain(&self.salience).flat_map(Expr::parts);
        let inside = flatten(&self.conditions).into_iter().flat_map(Condition::expressions);
        inside.chain(outside).collect()
    }

    /// What `specificity` compares.
    pub fn specificity(&self) -> usize {
        let count = |condition: &Condition| match condition {
            Condition::Pattern(pattern) | Condition::Need(pattern) => {
                let tested = |(_, test): &&(usize, Test)| !matches!(test, Test::Any | Test::Bind(_));
                1 + pattern.fields.iter().filter(tested).count() + usize::from(pattern.guard.is_some())
            }
            Condition::If(_) => 1,
            _ => 0,
        };
        flatten(&self.conditions).into_iter().map(count).sum()
    }

    fn changes_kind(&self, kind: Kind) -> bool {
        self.steps().iter().any(|step| match step.unconditional() {
            Step::Insert(template) => template.shape.kind == kind,
            step => step.target().is_some_and(|target| !target.by_handle && target.shape.kind == kind),
        })
    }
}

impl Selection {
    /// Whether it takes in the rule that has this index.
    pub fn selects(&self, index: usize, rule: &Rule) -> bool {
        match *self {
            Self::Named(ref rules) => rules.contains(&index),
            Self::ByType { negated, relation, kind } => {
                let named = match relation {
                    Relation::Matching => matches_kind(&rule.conditions, kind),
                    Relation::Changing => rule.changes_kind(kind),
                    Relation::Mentioning => matches_kind(&rule.conditions, kind) || rule.changes_kind(kind),
                };
                named != negated
            }
        }
    }
}

impl Program {
    /// The rule set with its rules edited, but for those that a meta-rule would then select otherwise.
    pub fn edited(&self) -> Self {
        let mut edited = self.clone();
        for (index, rule) in self.rules.iter().enumerate() {
            let Some((conditions, labels)) = rule.edit.clone() else { continue };
            let new = Rule { conditions, labels, ..rule.clone() };
            let steers_alike = |meta: &Rule| match &meta.consequence {
                Consequence::Prefer(rules, _) | Consequence::Block(rules) => {
                    rules.selects(index, rule) == rules.selects(index, &new)
                }
                _ => true,
            };
            if self.rules.iter().all(steers_alike) {
                edited.rules[index] = new;
            }
        }
        edited
    }

    /// How many groups it has.
    pub fn groups(&self) -> usize {
        self.rules.iter().filter_map(|rule| rule.group).max().map_or(0, |last| last + 1)
    }

    /// Whether an `infer` rule concludes the type.
    pub fn concludes(&self, kind: Kind) -> bool {
        self.rules.iter().flat_map(Rule::heads).any(|head| head.shape.kind == kind)
    }

    /// Whether the type is inferred only on demand.
    pub fn infers_on_demand(&self, kind: Kind) -> bool {
        self.backward.is_some_and(|backward| backward.kind == kind) && self.concludes(kind)
    }

    /// Whether the query reads a backward type, so that only `prove` can ask it.
    pub fn must_prove(&self, query: &Query) -> bool {
        self.backward.is_some_and(|backward| matches_kind(&query.conditions, backward.kind))
    }

    /// Whether goals decide how many matches the rule has.
    pub fn is_goal_driven(&self, rule: &Rule) -> bool {
        self.backward.is_some_and(|Backward { kind, .. }| {
            matches_kind(&rule.conditions, kind) || rule.heads().iter().any(|head| head.shape.kind == kind)
        })
    }

    /// Whether the rule with this index reads its own conclusions, directly or through others.
    pub fn is_recursive(&self, rule: usize) -> bool {
        stratify(&self.rules).into_iter().flatten().any(|stratum| stratum.recursive && stratum.rules.contains(&rule))
    }

    /// Whether `why_not` may count each way in which an `exists` or an `either` of the rule holds.
    pub fn counts_derivations(&self, rule: usize) -> bool {
        let has_ways = |each: &&Condition| matches!(each, Condition::Exists(_) | Condition::Either { .. });
        flatten(&self.rules[rule].conditions).iter().any(has_ways) && self.is_recursive(rule)
    }

    /// Whether any condition looks at the clock.
    pub fn has_timers(&self) -> bool {
        let rules = self.rules.iter().map(|rule| &rule.conditions);
        let lists = rules.chain(self.queries.iter().map(|query| &query.conditions));
        lists
            .flat_map(|list| flatten(list))
            .any(|condition| matches!(condition, Condition::After(_) | Condition::During(..)))
            || self.kinds.iter().any(|kind| kind.expires())
    }

    /// Whether a rule has the one aggregate that can be made to overflow.
    pub fn can_overflow(&self) -> bool {
        let mut conditions = self.rules.iter().flat_map(|rule| flatten(&rule.conditions));
        conditions.any(|condition| matches!(condition, Condition::Aggregate { function: Function::Squares, .. }))
    }

    /// Whether its strategy shuffles.
    pub fn is_random(&self) -> bool {
        self.strategy.contains(&Criterion::Random)
    }

    /// Whether the language leaves some of the agenda's order to the engine.
    pub fn has_open_agenda(&self) -> bool {
        self.is_random() || self.fetches()
    }

    /// Whether it has a rule with `need`.
    pub fn fetches(&self) -> bool {
        self.rules.iter().any(Rule::needs)
    }

    /// Whether `#[once]` may have to remember a match that holds no stated fact.
    pub fn remembers_without_facts(&self) -> bool {
        let is_stated = |pattern: &Pattern| !self.concludes(pattern.shape.kind);
        let holds_stated = |rule: &Rule| rule.conditions.iter().filter_map(Condition::pattern).any(is_stated);
        self.rules.iter().any(|rule| rule.once && !holds_stated(rule))
    }

    /// Whether what it infers or answers may depend on the ages of inferred facts.
    pub fn depends_on_inferred_ages(&self) -> bool {
        let inferring = self.rules.iter().filter(|rule| !rule.heads().is_empty()).map(|rule| &rule.conditions);
        let lists = inferring.chain(self.queries.iter().map(|query| &query.conditions));
        lists.into_iter().any(|list| self.reads_inferred_ages(list))
    }

    /// Whether the matches of these conditions may depend on the ages of inferred facts.
    pub fn reads_inferred_ages(&self, conditions: &[Condition]) -> bool {
        flatten(conditions).into_iter().any(|condition| match condition {
            Condition::Best { over, .. } | Condition::Aggregate { function: Function::Collect, over, .. } => {
                self.kinds.iter().any(|&kind| self.concludes(kind) && matches_kind(over, kind))
            }
            _ => false,
        })
    }
}

impl Program {
    /// Whether an action has `defer!`.
    pub fn defers(&self) -> bool {
        self.rules.iter().flat_map(Rule::steps).any(|step| matches!(step.unconditional(), Step::Defer))
    }
}

impl Rule {
    /// Whether a pattern on the type is within a `not` or a `forall`.
    pub fn negates(&self, kind: Kind) -> bool {
        let is_negation = |each: &&Condition| matches!(each, Condition::Not(_) | Condition::Forall(..));
        let mut negations = flatten(&self.conditions).into_iter().filter(is_negation);
        negations.any(|negation| matches_kind(std::slice::from_ref(negation), kind))
    }
}
