//! Makes conditions, nested in each other.

use super::scope::{Builder, Variable};
use crate::{
    program::{Condition, Expr, Function, Pattern, Test, Top, Var},
    schema::{Shape, Type},
    value::{Op, Value},
};

/// How many lists of conditions may lie around a condition.
const MAX_DEPTH: usize = 2;

impl Builder<'_> {
    /// At least `count` conditions, which bring their variables into scope.
    pub fn conditions(&mut self, count: usize, depth: usize) -> Vec<Condition> {
        let mut list = Vec::new();
        while list.len() < count {
            let opening = list.is_empty() && (depth > 0 || self.scope.visible.is_empty());
            if self.palette.flat && self.palette.timers && self.dice.percent(if opening { 5 } else { 30 }) {
                list.push(self.timer());
            } else if self.palette.flat {
                list.extend(self.flat_conditions(opening));
            } else if opening && self.dice.percent(if depth == 0 { 10 } else { 2 }) {
                list.extend(self.bridged(depth));
            } else if self.dice.percent(if opening { 75 } else { 30 }) {
                let shape = self.shape();
                list.push(Condition::Pattern(self.pattern(shape)));
            } else if !self.palette.telling && self.var_of(Type::Roles).is_some() && self.dice.percent(25) {
                list.push(self.each());
            } else if !self.palette.telling
                && self.scope.visible.iter().any(|own| own.ty == Type::Str)
                && self.dice.percent(15)
            {
                list.extend(self.pieces().into_iter().flatten());
            } else if self.var_of(Type::Amount).is_some() && self.dice.percent(25) {
                list.extend(self.test().map(Condition::If));
            } else if self.palette.timers && self.dice.percent(35) {
                list.push(self.timer());
            } else if depth < MAX_DEPTH && self.dice.percent(if self.palette.ranges { 75 } else { 10 }) {
                list.extend(self.in_range());
            } else if depth < MAX_DEPTH && self.dice.percent(if self.palette.groups { 20 } else { 5 }) {
                list.extend(self.aggregates_on_one_key());
            } else if self.dice.percent(3) {
                list.extend(self.guarded_division().into_iter().flatten());
            } else {
                list.extend(self.other_condition(depth));
            }
        }
        list
    }

    fn flat_conditions(&mut self, opening: bool) -> Vec<Condition> {
        let pattern = |this: &mut Self| {
            let ranged = this.dice.percent(25).then(|| this.ranged()).flatten();
            let shape = this.shape();
            Condition::Pattern(ranged.map_or_else(|| this.pattern(shape), |(pattern, _)| pattern))
        };
        let negated = |this: &mut Self| {
            let pattern = pattern(this);
            Vec::from_iter(
                [pattern].into_iter().chain(this.dice.percent(15).then(|| this.test()).flatten().map(Condition::If)),
            )
        };
        if opening && self.scope.next == 0 && self.dice.percent(12) {
            return self.triangle().unwrap_or_default();
        }
        if opening && self.scope.next == 0 && self.dice.percent(20) {
            return self.pairing();
        }
        match if opening && self.dice.percent(85) { 0 } else { self.dice.below(26) } {
            // The interpreter tries every tuple, so long rules are few.
            20..22 if self.scope.next < 4 => (0..self.dice.pick(&[2, 3])).flat_map(|_| self.keyed(false)).collect(),
            20..22 => Vec::new(),
            22..25 => Vec::from_iter(self.keyed(true)),
            25.. => Vec::from_iter(self.guarded_key()),
            0..9 => vec![pattern(self)],
            9..13 => vec![Condition::Not(self.hidden(negated))],
            13..15 => vec![Condition::Exists(self.hidden(negated))],
            15..18 => Vec::from_iter(self.test().map(Condition::If)),
            18 => Vec::from_iter(self.binding()),
            _ => self.guarded_division().into_iter().flatten().collect(),
        }
    }

    /// Two patterns, with `not`s that are each about one of them, and come right after it or at the end.
    fn pairing(&mut self) -> Vec<Condition> {
        let (mut list, mut late, is_joined) = (Vec::new(), Vec::new(), self.dice.percent(75));
        for _ in 0..2 {
            let (shape, earlier) = (self.shape(), self.var_of(Type::Int).filter(|_| is_joined));
            let Some(field) = shape.fields().iter().position(|(_, ty)| *ty == Type::Int) else { continue };
            let own = self.bind(Type::Int);
            let mut pattern = self.plain_pattern(shape, vec![(field, Test::Bind(own))]);
            pattern.guard =
                earlier.map(|other| Expr::Compare(self.op(), Expr::Var(own).into(), Expr::Var(other).into()));
            list.push(Condition::Pattern(pattern));

            let shape = self.shape();
            let field = shape.fields().iter().rposition(|(_, ty)| *ty == Type::Int).filter(|_| self.dice.percent(75));
            let test = if self.dice.percent(75) { Test::Same(own) } else { Test::Compare(Op::Gt, Expr::Var(own)) };
            let blocker = field.map(|field| self.hidden(|this| this.plain_pattern(shape, vec![(field, test)])));
            let negation = blocker.map(|blocker| Condition::Not(vec![Condition::Pattern(blocker)]));
            if self.dice.percent(50) { &mut list } else { &mut late }.extend(negation);
        }
        [list, late].concat()
    }

    /// Three patterns, each joined to both others.
    fn triangle(&mut self) -> Option<Vec<Condition>> {
        let numbers =
            |shape: Shape| Vec::from_iter((0..shape.fields().len()).filter(|&at| shape.fields()[at].1 == Type::Int));
        let shapes = [(); 3].map(|()| self.shape());
        let fields =
            shapes.iter().map(|&shape| numbers(shape).first_chunk().copied()).collect::<Option<Vec<[usize; 2]>>>()?;
        let [a, b, c] = [(); 3].map(|()| self.bind(Type::Int));
        let tests = [[Test::Bind(a), Test::Bind(b)], [Test::Same(a), Test::Bind(c)], [Test::Same(b), Test::Same(c)]];
        let pattern = |((shape, fields), tests): ((Shape, [usize; 2]), [Test; 2])| {
            Condition::Pattern(self.plain_pattern(shape, fields.into_iter().zip(tests).collect()))
        };
        Some(shapes.into_iter().zip(fields).zip(tests).map(pattern).collect())
    }

    /// A pattern that is joined to the first number in scope, by a field or by a value that is computed from that.
    fn keyed(&mut self, is_computed: bool) -> Option<Condition> {
        let key = self.scope.visible.iter().find(|each| each.ty == Type::Int)?.var;
        let shape = self.shape();
        let field = shape.fields().iter().position(|(_, ty)| *ty == Type::Int)?;
        let own = is_computed.then(|| self.bind(Type::Int));
        let mut pattern = self.plain_pattern(shape, vec![(field, own.map_or(Test::Same(key), Test::Bind))]);
        let computed = |own| Expr::Add(Expr::Var(own).into(), Expr::Const(Value::Int(1)).into());
        pattern.guard = own.map(|own| Expr::Compare(Op::Eq, computed(own).into(), Expr::Var(key).into()));
        Some(Condition::Pattern(pattern))
    }

    fn other_condition(&mut self, depth: usize) -> Option<Condition> {
        let forks = !self.palette.telling;
        let first = if self.palette.groups && depth < MAX_DEPTH && self.dice.percent(60) { 21 } else { 0 };
        Some(match first + self.dice.below(if depth < MAX_DEPTH { 42 - first } else { 8 }) {
            0..3 => Condition::If(self.test()?),
            3..5 => self.binding()?,
            5..8 if forks => self.each(),
            8..15 => Condition::Not(self.hidden(|this| this.block(depth))),
            15..18 => Condition::Exists(self.hidden(|this| this.block(depth))),
            18..21 => self.hidden(|this| {
                let all = this.block(depth);
                let test =
                    (matches!(all[0], Condition::For(..)) || this.dice.percent(30)).then(|| this.test()).flatten();
                Condition::Forall(all, test.map_or_else(|| this.block(depth), |test| vec![Condition::If(test)]))
            }),
            21..27 if forks => self.either(depth),
            27..37 => self.aggregate(depth)?,
            37..42 => self.best(depth)?,
            _ => return None,
        })
    }

    /// Two patterns that share no variable, and a later one that links them.
    fn bridged(&mut self, depth: usize) -> Vec<Condition> {
        let (mut list, mut links) = (Vec::new(), Vec::new());
        for field in 0..2 {
            let (earlier, shape) = (std::mem::take(&mut self.scope.visible), self.shape());
            list.push(Condition::Pattern(self.pattern(shape)));
            links.extend(self.var_of(Type::Int).map(|var| (field, Test::Same(var))));
            self.scope.visible.splice(..0, earlier);
        }
        if self.dice.percent(20) {
            list.extend(self.other_condition(depth));
        }
        let mut bridge = self.plain_pattern(self.palette.kinds[0].shape(), links);
        bridge.guard = self.dice.percent(30).then(|| self.test()).flatten();
        list.push(Condition::Pattern(bridge));
        list
    }

    /// Perhaps a condition of which a query for one answer lists only the first matches.
    pub fn with_shortcut(&mut self) -> Option<Condition> {
        match self.dice.below(4) {
            0 | 1 => self.ranged().map(|(pattern, _)| Condition::Pattern(pattern)),
            2 if !self.palette.telling && !self.palette.flat => Some(self.either(0)),
            _ => None,
        }
    }

    /// A search that an ordered index serves.
    fn in_range(&mut self) -> Option<Condition> {
        let outer = self.scope.visible.len();
        let (pattern, variable) = if self.dice.percent(25) { self.of_key() } else { self.ranged() }?;
        let (over, of, by) = (vec![Condition::Pattern(pattern)], Expr::Var(variable.var), Vec::new());
        let (form, highest) = (self.dice.below(6), self.dice.percent(50));
        if form > 2 {
            self.scope.visible.truncate(outer);
        }
        Some(match form {
            0 => over[0].clone(),
            1 | 2 => Condition::Best { highest, of, over, by, top: None },
            3 => Condition::Not(over),
            4 => Condition::Exists(over),
            _ => {
                let ty = if variable.ty == Type::Float { Type::Measure } else { variable.ty };
                let (result, function) = (self.fresh(ty), if highest { Function::Max } else { Function::Min });
                Condition::Aggregate { var: self.show(result), ty, function, of: Some(of), over, by }
            }
        })
    }

    /// A pattern that is joined by one number alone, so that many rows share its facts, and another number of it.
    fn of_key(&mut self) -> Option<(Pattern, Variable)> {
        let (key, shape) = (self.var_of(Type::Int)?, self.shape());
        let mut numbers = (0..shape.fields().len()).filter(|&field| shape.fields()[field].1 == Type::Int);
        let (keyed, other, value) = (numbers.next()?, numbers.next()?, self.fresh(Type::Int));
        let fields = vec![(keyed, Test::Same(key)), (other, Test::Bind(self.show(value)))];
        Some((self.plain_pattern(shape, fields), value))
    }

    /// Aggregates in a row that share a scope: an earlier variable, or the `by` of the first. A test may follow,
    /// perhaps against a threshold from a pattern that stands apart, or against a total.
    fn aggregates_on_one_key(&mut self) -> Vec<Condition> {
        let mut key = self.dice.percent(50).then(|| self.var_of(Type::Int)).flatten();
        let (mut list, mut threshold) = (Vec::new(), None);
        if self.dice.percent(35) {
            let (earlier, shape) = (std::mem::take(&mut self.scope.visible), self.shape());
            list.push(Condition::Pattern(self.pattern(shape)));
            threshold = self.var_of(Type::Int);
            self.scope.visible.splice(..0, earlier);
        }
        let mut last = None;
        for _ in 0..self.dice.pick(&[1, 2, 2, 3]) {
            let shape = self.shape();
            let mut numbers = (0..shape.fields().len()).filter(|&field| shape.fields()[field].1 == Type::Int);
            let Some(keyed) = numbers.next() else { continue };
            let (group, value) =
                (self.fresh(Type::Int), numbers.next().map(|field| (field, self.fresh(Type::Int).var)));
            let fields = [(keyed, key.map_or(Test::Bind(group.var), Test::Same))].into_iter();
            let fields = fields.chain(value.map(|(field, var)| (field, Test::Bind(var)))).collect();
            let over = vec![Condition::Pattern(self.hidden(|this| this.plain_pattern(shape, fields)))];
            let by = Vec::from_iter(key.is_none().then(|| self.show(group)));
            key = key.or(Some(group.var));
            let of = value.filter(|_| self.dice.percent(75)).map(|(_, var)| Expr::Var(var));
            let (function, ty) = match of {
                Some(_) if self.dice.percent(12) => (Function::Mean, Type::Measure),
                Some(_) => (self.dice.pick(&[Function::Sum, Function::Sum, Function::Max]), Type::Int),
                None => (Function::Count, Type::Count),
            };
            let result = Variable { wide: true, ..self.fresh(ty) };
            list.push(Condition::Aggregate { var: self.show(result), ty, function, of, over, by });
            let value = if ty == Type::Count { Expr::Signed(result.var) } else { Expr::Var(result.var) };
            last = (ty != Type::Measure).then_some(value);
        }
        if threshold.is_none()
            && last.is_some()
            && self.dice.percent(40)
            && let Some((var, total)) = self.total()
        {
            threshold = Some(var);
            list.insert(if self.dice.percent(50) { 0 } else { list.len() }, total);
        }
        if let Some((value, threshold)) = last.zip(threshold) {
            list.push(Condition::If(Expr::Compare(self.op(), value.into(), Expr::Var(threshold).into())));
        }
        list.extend(self.dice.percent(40).then(|| self.test()).flatten().map(Condition::If));
        list
    }

    /// A sum over all facts of one type.
    fn total(&mut self) -> Option<(Var, Condition)> {
        let (shape, each) = (self.shape(), self.fresh(Type::Int).var);
        let field = shape.fields().iter().rposition(|(_, ty)| *ty == Type::Int)?;
        let pattern = self.hidden(|this| this.plain_pattern(shape, vec![(field, Test::Bind(each))]));
        let (result, over) = (Variable { wide: true, ..self.fresh(Type::Int) }, vec![Condition::Pattern(pattern)]);
        let (var, of) = (self.show(result), Some(Expr::Var(each)));
        Some((var, Condition::Aggregate { var, ty: Type::Int, function: Function::Sum, of, over, by: Vec::new() }))
    }

    fn timer(&mut self) -> Condition {
        let start = self.int();
        if self.dice.percent(50) {
            return Condition::After(start);
        }
        let length = Expr::Const(Value::Int(self.dice.pick(&[0, 1, 1, 2, 2, 3])));
        Condition::During(start.clone(), Expr::Add(start.into(), length.into()))
    }

    fn block(&mut self, depth: usize) -> Vec<Condition> {
        if !self.palette.telling && self.var_of(Type::Int).is_some() && self.dice.percent(14) {
            // With no pattern, nothing but its outer variables can change what it gives.
            return Vec::from_iter([self.each()].into_iter().chain(self.test().map(Condition::If)));
        }
        let count = self.dice.pick(if depth == 0 { &[1, 1, 2, 2, 2] } else { &[1, 1, 1, 1, 2] });
        self.conditions(count, depth + 1)
    }

    /// Makes something whose variables stay inside it.
    pub fn hidden<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let (visible, owed) = (self.scope.visible.clone(), std::mem::take(&mut self.owed));
        let made = make(self);
        (self.scope.visible, self.owed) = (visible, owed);
        made
    }

    fn guarded_division(&mut self) -> Option<[Condition; 2]> {
        let divisor = self.var_of(Type::Int)?;
        let guard = Expr::Compare(Op::Ne, Expr::Var(divisor).into(), Expr::Const(Value::Int(0)).into());
        let test = Expr::Compare(self.dice.pick(&[Op::Ge, Op::Ne]), Expr::SixOver(divisor).into(), self.int().into());
        Some([Condition::If(guard), Condition::If(test)])
    }

    /// A `not` or `exists` whose key would panic unless the test before it has found a fact.
    fn guarded_key(&mut self) -> Option<Condition> {
        let (divisor, shape) = (self.var_of(Type::Int)?, self.shape());
        let field = shape.fields().iter().position(|(_, ty)| *ty == Type::Int).filter(|_| !shape.is_tuple())?;
        let is_positive =
            self.has_open_constants(shape).then_some(Test::Compare(Op::Ge, Expr::Const(Value::Int(0))))?;
        let tests = [
            is_positive,
            Test::Compare(Op::Lt, Expr::Var(divisor)),
            Test::Compare(Op::Eq, Expr::Wrap(Expr::SixOver(divisor).into())),
        ];
        let over = self.hidden(|this| {
            vec![Condition::Pattern(this.plain_pattern(shape, Vec::from(tests.map(|test| (field, test)))))]
        });
        Some(if self.dice.percent(70) { Condition::Not(over) } else { Condition::Exists(over) })
    }

    fn binding(&mut self) -> Option<Condition> {
        if let Some(maybe) = self.var_of(Type::MaybeInt) {
            return Some(Condition::Let(Test::Present(Test::Bind(self.bind(Type::Int)).into()), Expr::Var(maybe)));
        }
        let value = Expr::Wrap(self.computed()?.into());
        let var = self.bind(Type::Int);
        Some(Condition::Let(if self.dice.percent(20) { Test::BindFrom(var, 0) } else { Test::Bind(var) }, value))
    }

    fn each(&mut self) -> Condition {
        let set =
            self.var_of(Type::Roles).map(|var| if self.dice.percent(30) { Expr::Halves(var) } else { Expr::Var(var) });
        let list = set.or_else(|| self.var_of(Type::List).map(Expr::Var)).or_else(|| self.field_of(Type::List));
        let items = list.unwrap_or_else(|| match self.dice.percent(50) {
            true => Expr::UpTo(Expr::Wrap(self.int().into()).into()),
            false => Expr::Array(vec![Expr::Wrap(self.int().into()), self.field_value(Type::Int)]),
        });
        let is_collected = !matches!(items, Expr::UpTo(_) | Expr::Halves(_)) && self.dice.percent(25);
        let items = if is_collected { Expr::Distinct(items.into()) } else { items };
        Condition::For(self.bind(Type::Int), items)
    }

    /// A `for` over the pieces of a string. Only their lengths are used, since a piece is no `String`.
    fn pieces(&mut self) -> Option<[Condition; 2]> {
        let (text, piece) = (self.var_of(Type::Str)?, self.fresh(Type::Str).var);
        let length = Condition::Let(Test::Bind(self.bind(Type::Int)), Expr::Length(piece));
        Some([Condition::For(piece, Expr::Pieces(text)), length])
    }

    fn either(&mut self, depth: usize) -> Condition {
        let shape = self.shape();
        let fields =
            shape.fields().iter().map(|(_, ty)| *ty).filter(|ty| matches!(ty, Type::Int | Type::Str | Type::Colour));
        let types: Vec<_> = fields.chain([Type::Fact(shape)]).filter(|_| self.dice.percent(35)).collect();
        let visible = self.scope.visible.len();
        for ty in types {
            self.bind(ty);
        }
        let out = self.scope.visible.split_off(visible);
        let count = self.dice.pick(&[2, 2, 2, 3]);
        // Branches that start with the same type often hold the same fact, and so merge.
        let alike = out.iter().any(|each| each.ty != Type::Int) || self.dice.percent(45);
        // Branches that hold no fact always merge.
        let reasons = !alike && self.dice.percent(30);
        let twins = alike && self.dice.percent(20);
        let branch = |this: &mut Self| {
            this.owed = out.clone();
            let mut list = Vec::new();
            // With two facts of one type, branches can hold the same facts under other names.
            let twin = twins.then(|| this.hidden(|this| Condition::Pattern(this.pattern(shape))));
            if alike {
                let mut pattern = this.pattern(shape);
                for owed in this.owed.extract_if(.., |owed| owed.ty != Type::Int) {
                    if let Some(field) = shape.fields().iter().position(|(_, ty)| *ty == owed.ty) {
                        pattern.fields.push((field, Test::Bind(owed.var)));
                    } else {
                        // The branch must not use the name that this replaces.
                        let replaced = pattern.fact.replace(owed.var);
                        this.scope.visible.retain(|each| Some(each.var) != replaced);
                        pattern.guard = None;
                    }
                }
                list.push(Condition::Pattern(pattern));
            }
            if let Some(twin) = twin {
                list.insert(this.dice.below(2), twin);
            }
            if reasons || alike && this.dice.percent(25) {
                list.extend(this.hidden(|this| this.reason(depth + 1)));
            } else if !alike || this.dice.percent(45) {
                let count = if alike { 1 } else { this.dice.pick(&[1, 1, 2]) };
                list.extend(this.conditions(count, depth + 1));
            }
            for owed in std::mem::take(&mut this.owed) {
                list.push(Condition::Let(Test::Bind(owed.var), Expr::Wrap(this.int().into())));
            }
            list
        };
        let branches = (0..count).map(|_| self.hidden(branch)).collect();
        Condition::Either { branches, out: out.into_iter().map(|each| self.show(each)).collect() }
    }

    /// Conditions that add no fact to a match.
    fn reason(&mut self, depth: usize) -> Vec<Condition> {
        if depth <= MAX_DEPTH && self.dice.percent(15) {
            let branches = (0..2).map(|_| self.hidden(|this| this.reason(depth + 1))).collect();
            return vec![Condition::Either { branches, out: Vec::new() }];
        }
        let pattern = |this: &mut Self| {
            let shape = this.shape();
            vec![Condition::Pattern(this.pattern(shape))]
        };
        let (over, then) = self.hidden(|this| (pattern(this), pattern(this)));
        match self.dice.below(8) {
            0 => vec![Condition::Exists(over)],
            1 => vec![Condition::Not(over)],
            2 => vec![Condition::Forall(over, then)],
            3 => vec![Condition::Exists([over, vec![Condition::Not(then)]].concat())],
            _ => {
                let (var, limit) = (self.bind(Type::Count), Expr::Const(self.constant(Type::Count)));
                let enough = Expr::Compare(self.op(), Expr::Var(var).into(), limit.into());
                let (ty, function) = (Type::Count, Function::Count);
                vec![Condition::Aggregate { var, ty, function, of: None, over, by: Vec::new() }, Condition::If(enough)]
            }
        }
    }

    /// A variable of one of these types that was bound after the first `outer` ones.
    fn inner(&mut self, outer: usize, types: &[Type]) -> Option<Variable> {
        self.dice.any(self.scope.visible[outer..].iter().copied().filter(|each| types.contains(&each.ty)))
    }

    fn keys(&mut self, outer: usize) -> Vec<Variable> {
        let count = self.dice.pick(if self.palette.groups { &[0, 1, 1, 1, 1, 1, 2] } else { &[0, 0, 0, 1, 1, 1, 2] });
        let types = [Type::Int, Type::Str, Type::Colour];
        let mut keys: Vec<_> = (0..count).filter_map(|_| self.inner(outer, &types)).collect();
        keys.dedup_by_key(|key| key.var);
        keys
    }

    fn aggregate(&mut self, depth: usize) -> Option<Condition> {
        use Function::*;
        let outer = self.scope.visible.len();
        let (over, of, keys) = self.hidden(|this| {
            let over = this.block(depth);
            (over, this.inner(outer, &[Type::Int, Type::Float, Type::Str, Type::Colour]), this.keys(outer))
        });
        let functions: &[Function] = match of {
            Some(Variable { ty: Type::Int, wide: true, .. }) => &[Sum, Min, Max],
            Some(Variable { ty: Type::Int, .. }) => &[CountDistinct, Sum, Collect, Min, Max, Mean, Squares, Spread],
            Some(Variable { ty: Type::Float, .. }) => &[Sum, Sum, Min, Max],
            Some(_) => &[CountDistinct, Min, Max],
            None if self.dice.percent(15) => &[Count],
            None => return None,
        };
        let function = if self.dice.percent(12) { Count } else { self.dice.pick(functions) };
        let ty = match (function, of.map(|of| of.ty)) {
            (Count | CountDistinct, _) | (_, None) => Type::Count,
            (Collect, _) => Type::List,
            (Mean, _) | (_, Some(Type::Float)) => Type::Measure,
            (_, Some(ty)) => ty,
        };
        let by = keys.into_iter().map(|key| self.show(key)).collect();
        let result = Variable { wide: true, ..self.fresh(ty) };
        let of = of.filter(|_| function != Count).map(|of| Expr::Var(of.var));
        Some(Condition::Aggregate { var: self.show(result), ty, function, of, over, by })
    }

    fn best(&mut self, depth: usize) -> Option<Condition> {
        let (outer, owed) = (self.scope.visible.len(), self.owed.clone());
        let mut over = self.block(depth);
        over.extend(match self.dice.below(10) {
            0 if depth + 1 < MAX_DEPTH => Some(Condition::Not(self.hidden(|this| this.block(depth + 1)))),
            1 | 2 if depth + 1 < MAX_DEPTH && !self.palette.telling => Some(self.either(depth + 1)),
            3 if depth + 1 < MAX_DEPTH => self.aggregate(depth + 1),
            _ => None,
        });
        let Some(of) = self.inner(outer, &[Type::Int, Type::Float, Type::Count, Type::Colour, Type::Amount]) else {
            self.scope.visible.truncate(outer);
            self.owed = owed;
            return None;
        };
        let by: Vec<Var> = self.keys(outer).iter().map(|key| key.var).collect();
        let (highest, of) = (self.dice.percent(50), Expr::Var(of.var));
        if self.dice.percent(55) {
            return Some(Condition::Best { highest, of, over, by, top: None });
        }
        let known = self.scope.visible[..outer].iter().filter(|own| own.ty == Type::Int).map(|own| Expr::Var(own.var));
        let count = self.dice.any(known).filter(|_| self.dice.percent(50));
        let count = count.unwrap_or_else(|| Expr::Const(Value::Int(self.dice.pick(&[-1, 0, 0, 1]))));
        Some(Condition::Best { highest, of, over, by: Vec::new(), top: Some(Top { count, by }) })
    }
}
