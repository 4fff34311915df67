//! Writes terms as statements. A place is a number, and a value is a reference in a local of its own.
//!
//! The statements use `__memory`, `__joins`, and the rows `__left` and `__right`.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{Emitter, code::Surroundings, lifetime::kept, shape, store};
use crate::{
    check::{Binding, FieldName, Op, Term, TypeId},
    names::generated_at,
    plan::Sided,
    syntax::{Code, Operator},
};

/// The statements of one generated function.
pub struct Block<'a> {
    emitter: Emitter<'a>,
    /// Whether a query's parameters are in scope. An index names them only for their types.
    has_parameters: bool,
    statements: TokenStream,
    /// The local that holds each term so far, by the term's hash.
    locals: HashMap<u64, Ident>,
    count: usize,
    /// Within an arm whose value is a reference: the locals outside it that own what it computes.
    owners: Option<Vec<Ident>>,
    /// Whether they are in a closure that a `?` can leave.
    is_trying: bool,
}

pub fn parameter(index: usize) -> Ident {
    format_ident!("__parameter{index}")
}

/// The list in which a query keeps the values of one aggregate.
pub fn kept_values(list: usize) -> Ident {
    format_ident!("__values{list}")
}

pub fn number(value: impl TryInto<u64>) -> Literal {
    Literal::u64_unsuffixed(value.try_into().unwrap_or(u64::MAX))
}

/// The parts of a term that are computed whenever it is.
fn certain_parts<'t>(term: &'t Term, seen: &mut HashSet<u64>, parts: &mut Vec<&'t Term>) {
    if seen.insert(term.hash) {
        let certain = if matches!(term.op, Op::Branch(_) | Op::Choose | Op::All | Op::Any) { 1 } else { usize::MAX };
        term.args.iter().take(certain).for_each(|arg| certain_parts(arg, seen, parts));
        parts.push(term);
    }
}

/// The operator, and the runtime's method that applies it.
fn operator(operator: Operator, span: Span) -> [TokenStream; 2] {
    match operator {
        Operator::Equal => [quote_spanned!(span=> ==), quote_spanned!(span=> Equates::equal)],
        Operator::NotEqual => [quote_spanned!(span=> !=), quote_spanned!(span=> Equates::not_equal)],
        Operator::Less => [quote_spanned!(span=> <), quote_spanned!(span=> Orders::less)],
        Operator::LessOrEqual => [quote_spanned!(span=> <=), quote_spanned!(span=> Orders::less_or_equal)],
        Operator::Greater => [quote_spanned!(span=> >), quote_spanned!(span=> Orders::greater)],
        Operator::GreaterOrEqual => [quote_spanned!(span=> >=), quote_spanned!(span=> Orders::greater_or_equal)],
    }
}

impl<'a> Block<'a> {
    pub fn new(emitter: Emitter<'a>, has_parameters: bool) -> Self {
        Self {
            emitter,
            has_parameters,
            statements: TokenStream::new(),
            locals: HashMap::new(),
            count: 0,
            owners: None,
            is_trying: false,
        }
    }

    pub fn push(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    pub fn finish(self, value: TokenStream) -> TokenStream {
        let statements = self.statements;
        quote!(#statements #value)
    }

    fn fresh(&mut self, span: Span) -> Ident {
        self.count += 1;
        format_ident!("__{}", self.count, span = generated_at(span))
    }

    pub fn local(&mut self, span: Span, value: TokenStream) -> Ident {
        let name = self.fresh(span);
        self.push(quote!(let #name = #value;));
        name
    }

    /// A block within this one, whose value `write` gives.
    pub fn inner(&mut self, write: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let (statements, locals) = (mem::take(&mut self.statements), self.locals.clone());
        let value = write(self);
        let inner = mem::replace(&mut self.statements, statements);
        self.locals = locals;
        quote!({ #inner #value })
    }

    pub fn place(&mut self, term: &Term) -> TokenStream {
        let of = term.args.first().map(|of| self.place(of));
        match term.op {
            Op::Left => quote!(__left),
            Op::Right => quote!(__right),
            Op::Column(column) => {
                let column = number(column);
                quote!(#of[#column])
            }
            Op::Offset(0) => quote!(#of),
            Op::Offset(column) => {
                let column = number(column);
                quote!((&#of[#column..]))
            }
            Op::Follow(method, collector) => {
                let method = format_ident!("{method}");
                quote!(__joins.#method(#collector, #of))
            }
            _ => unreachable!("planning fills each hole with a place"),
        }
    }

    /// The local that refers to a term's value.
    pub fn value(&mut self, term: &Term) -> Ident {
        let span = generated_at(term.span);
        if let Some(known) = self.locals.get(&term.hash) {
            return Ident::new(&known.to_string(), span);
        }
        let reference = match &term.op {
            Op::Fact(ty) => {
                let (store, slot) = (store(*ty), self.place(&term.args[0]));
                // As a path, which rustc checks sooner than a method.
                quote_spanned!(span=> __rete::Store::at(&__memory.#store, #slot))
            }
            Op::Parameter(index, _) if self.has_parameters => {
                let parameter = parameter(*index);
                quote!(#parameter)
            }
            Op::Parameter(_, Code { tokens, .. }) => quote!(__rete::never::<#tokens>()),
            Op::Folded(fold, lane) => {
                let (fold, group) = (self.emitter.fold(*fold), self.place(&term.args[0]));
                quote_spanned!(fold.span()=> __memory.folds.#fold.value(#lane, #group))
            }
            Op::Kept(list, _) if self.has_parameters => {
                let (list, at) = (kept_values(*list), self.place(&term.args[0]));
                quote!(&#list[#at as __rete::usize])
            }
            Op::Kept(_, fold) => {
                let ty = self.emitter.fold_type(*fold, "Output");
                quote!(__rete::never::<#ty>())
            }
            Op::Constant(Code { tokens, .. }) => quote_spanned!(span=> &(#tokens)),
            Op::Decoy => quote!(&()),
            Op::Code(_, _, None) if self.owners.is_none() => {
                let value = self.owned(term);
                quote_spanned!(span=> &(#value))
            }
            // A variable may be a copy that ends with the arm, so its fields are borrowed from the original.
            Op::Code(code, bindings, None) if let Some((name, members)) = code.as_place() => {
                let variable = bindings.iter().position(|binding| binding.name == name);
                let root = variable.map_or(name, |at| self.value(&term.args[at]));
                quote_spanned!(span=> &#root #(.#members)*)
            }
            Op::Code(..)
            | Op::AsInput(..)
            | Op::Element
            | Op::Number
            | Op::Count(..)
            | Op::Counted
            | Op::Goal(..)
            | Op::Handle => self.borrow_of_owned(term),
            Op::Branch(_) | Op::Choose => self.alternatives(term),
            _ => self.projection(term, span),
        };
        let local = self.local(span, reference);
        self.locals.insert(term.hash, local.clone());
        local
    }

    /// A reference that is made from another.
    fn projection(&mut self, term: &Term, span: Span) -> TokenStream {
        let of = if let Op::Part(_) = term.op { self.unboxed(&term.args[0]) } else { self.value(&term.args[0]) };
        match &term.op {
            Op::Field(FieldName(member)) => quote_spanned!(span=> &#of.#member),
            Op::Part(part) => {
                let name = Ident::new("__part", Span::call_site());
                let pattern = shape::binding(part, &name, span);
                quote_spanned!(span=> match #of { #pattern => #name, _ => __rete::impure() })
            }
            Op::Slice => quote_spanned!(span=> &#of[..]),
            Op::Input(index, answer, member) => {
                let input = self.input(*answer, member);
                quote_spanned!(span=> #input.get(#of, #index))
            }
            Op::Peel => quote_spanned!(span=> __rete::peel(#of).get(#of)),
            Op::Typed(Code { tokens, span, .. }) => {
                let (of, ty) = (Ident::new(&of.to_string(), generated_at(*span)), kept(tokens));
                quote_spanned!(of.span()=> __rete::Gives::<#ty>::typed(#of))
            }
            Op::GroupKey => quote_spanned!(span=> __rete::group_key(__rete::pair(#of, #of).way().view(#of))),
            _ => unreachable!("a value is expected"),
        }
    }

    pub fn input(&self, answer: TypeId, FieldName(member): &FieldName) -> TokenStream {
        let (answer, span) = (self.emitter.ty(answer), generated_at(syn::spanned::Spanned::span(member)));
        quote_spanned!(span=> __rete::InputOf::new::<#answer>(|__fact| { let __input = &__fact.#member; __rete::GoalInput::borrowed(__input) }))
    }

    fn borrow_of_owned(&mut self, term: &Term) -> TokenStream {
        let (value, owner) = (self.owned(term), self.fresh(term.span));
        let declare = match &mut self.owners {
            Some(owners) => {
                owners.push(owner.clone());
                None
            }
            None => Some(quote!(let)),
        };
        self.push(quote!(#declare #owner = #value;));
        quote!(&#owner)
    }

    /// An expression for a term's value itself where that is computed, and for a reference to it where it is stored.
    pub fn owned(&mut self, term: &Term) -> TokenStream {
        let span = generated_at(term.span);
        match &term.op {
            Op::Peel if matches!(term.args[0].op, Op::Code(..)) => self.owned(&term.args[0]),
            Op::Constant(code) => code.tokens.clone(),
            Op::Code(code, bindings, ty) => {
                self.bind(bindings.iter().cloned().zip(&term.args));
                let code = match (Surroundings::default().code(code), code.question_mark()) {
                    (code, Some(_)) if !self.is_trying => {
                        quote_spanned!(span=> __rete::succeeded(|| __rete::Ok(#code)))
                    }
                    (code, _) => code,
                };
                match ty {
                    Some(Code { tokens, .. }) => quote_spanned!(span=> { let __value: #tokens = #code; __value }),
                    None => code,
                }
            }
            Op::AsInput(answer, member) => {
                let (input, value) = (self.input(*answer, member), self.owned(&term.args[0]));
                quote_spanned!(span=> #input.typed(#value))
            }
            Op::Failure => {
                let outcome = self.attempt(&term.args[0]);
                quote_spanned!(span=> __rete::failure(#outcome))
            }
            Op::Element => self.element(term),
            Op::Number => self.place(&term.args[0]),
            Op::Count(collector, accumulator) => {
                let group = self.place(&term.args[0]);
                quote_spanned!(span=> __joins.count_of(#collector, #accumulator, #group))
            }
            Op::Counted => {
                let count = self.place(&term.args[0]);
                quote!((#count as __rete::usize))
            }
            Op::Handle => {
                let fact = self.value(&term.args[0]);
                quote_spanned!(span=> __rete::handle(__memory, __joins, #fact))
            }
            Op::Goal(answer, members) => {
                let empty = quote!(<__rete::Goal<_> as __rete::Default>::default());
                members.iter().zip(&term.args).fold(empty, |goal, (member, value)| {
                    let (input, span, value) = (self.input(*answer, member), value.span, self.owned(value));
                    let value = self.local(span, value);
                    quote_spanned!(value.span()=> #input.push(#goal, #value))
                })
            }
            _ => {
                let value = self.value(term);
                quote!(#value)
            }
        }
    }

    /// Brings variables into scope under the user's names.
    pub fn bind<'t>(&mut self, variables: impl Iterator<Item = (Binding, &'t Term)>) {
        let values: Vec<_> = variables.map(|(binding, term)| (binding, self.value(term))).collect();
        for (Binding { name, is_fact }, value) in values {
            let value = if is_fact { quote!(#value) } else { quote!(__rete::bind(#value).get(#value)) };
            self.push(quote!(#[allow(unused_variables)] let #name = #value;));
        }
    }

    /// The value of the branch that was taken, or of the alternative that fits.
    fn alternatives(&mut self, term: &Term) -> TokenStream {
        let is_branch = matches!(term.op, Op::Branch(_));
        if is_branch {
            self.hoist_common(&term.args[1..]);
        }
        let outermost = self.owners.is_none();
        self.owners.get_or_insert_default();
        let arm = |block: &mut Self, value: &Term| {
            block.inner(|block| {
                let value = block.value(value);
                quote!(#value)
            })
        };
        let choice = if is_branch {
            let branch = self.place(&term.args[0]);
            let (numbers, arms) = ((0_u32..).map(number), term.args[1..].iter().map(|value| arm(self, value)));
            let arms = numbers.zip(arms).map(|(number, arm)| quote!(#number => #arm));
            quote!(match #branch { #(#arms)* _ => __rete::unplanned() })
        } else {
            let arms = term.args.chunks(2).map(|pair| {
                let (test, value) = (self.inner(|block| block.test(&pair[0])), arm(self, &pair[1]));
                quote!(if #test #value else)
            });
            quote!(#(#arms)* { __rete::impure() })
        };
        if outermost {
            let owners = self.owners.take().unwrap_or_default();
            self.push(quote!(#(let #owners;)*));
        }
        choice
    }

    /// Computes once what every arm would. Else each `either` that uses the one before doubles the code.
    fn hoist_common(&mut self, arms: &[Term]) {
        let parts_of = |arm| {
            let (mut seen, mut parts) = (HashSet::new(), Vec::new());
            certain_parts(arm, &mut seen, &mut parts);
            (seen, parts)
        };
        let all: Vec<_> = arms.iter().map(parts_of).collect();
        for part in all[0].1.iter().filter(|part| matches!(part.op, Op::Branch(_))) {
            if all.iter().all(|(seen, _)| seen.contains(&part.hash)) {
                self.value(part);
            }
        }
    }

    /// An expression for whether a test holds.
    pub fn test(&mut self, test: &Term) -> TokenStream {
        let span = generated_at(test.span);
        match &test.op {
            Op::Fits(_) | Op::IsConstant(_) => {
                let subject = match test.op {
                    Op::Fits(_) => self.unboxed(&test.args[0]).into_token_stream(),
                    _ => self.matched(&test.args[0]),
                };
                let pattern = self.pattern(test);
                quote_spanned!(span=> match #subject { #pattern => true, _ => false })
            }
            Op::IsText(text) => {
                let value = self.unboxed(&test.args[0]);
                quote_spanned!(span=> __rete::Str::str(#value) == #text)
            }
            Op::Compare(comparison) => self.comparison(*comparison, span, &test.args[0], &test.args[1]),
            Op::All | Op::Any => {
                let tests = test.args.iter().map(|test| self.inner(|block| block.test(test)));
                if matches!(test.op, Op::All) { quote!(true #(&& #tests)*) } else { quote!(false #(|| #tests)*) }
            }
            Op::Not => {
                let test = self.inner(|block| block.test(&test.args[0]));
                quote_spanned!(span=> { let __holds: __rete::bool = #test; !__holds })
            }
            Op::Computes => {
                let value = self.owned(&test.args[0]);
                quote_spanned!(span=> match (#value) { _ => true })
            }
            Op::Tried | Op::Fails => {
                let outcome = self.attempt(&test.args[0]);
                if matches!(test.op, Op::Tried) { quote!(#outcome.unwrap_or(false)) } else { quote!(#outcome.is_err()) }
            }
            Op::Remembered(ty, at) => {
                let (ty, slot, test) =
                    (number(*ty), self.place(&test.args[1]), self.inner(|block| block.test(&test.args[0])));
                quote_spanned!(span=> __joins.remembered((#ty, #at), #slot, || -> __rete::bool #test))
            }
            Op::Code(code, ..) if code.is_let_chain() => {
                let chain = self.owned(test);
                quote_spanned!(span=> if #chain { true } else { false })
            }
            _ => self.owned(test),
        }
    }

    /// An expression for whether a test holds, or else for the error that a `?` in it meets.
    fn attempt(&mut self, test: &Term) -> TokenStream {
        let outer = (mem::replace(&mut self.is_trying, true), self.owners.take());
        let (span, holds) = (generated_at(test.span), self.inner(|block| block.test(test)));
        (self.is_trying, self.owners) = outer;
        quote_spanned!(span=> __rete::attempt(|| { let __holds: __rete::bool = #holds; __rete::Ok(__holds) }))
    }

    /// The local that refers to what a pattern looks at: the value, or what a `Box`, an `Rc` or an `Arc` holds.
    pub fn unboxed(&mut self, term: &Term) -> Ident {
        let value = self.value(term);
        if term.is_fact() || matches!(term.op, Op::Slice) {
            return value;
        }
        self.local(term.span, quote_spanned!(value.span()=> __rete::unboxed(#value).get(#value)))
    }

    /// What constants are matched against: a place, since a named one does not see through a reference.
    pub fn matched(&mut self, subject: &Term) -> TokenStream {
        let value = self.value(subject);
        quote_spanned!(value.span()=> *__rete::matched(#value).get(#value))
    }

    pub fn pattern(&mut self, test: &Term) -> TokenStream {
        match &test.op {
            Op::Fits(fitted) => shape::fitting(fitted, generated_at(test.span)),
            Op::IsConstant(constant) => {
                // A misspelt name would be a new binding, which fits anything.
                if let Some(name) = constant.as_name() {
                    self.push(quote!(let _ = &#name;));
                }
                constant.tokens.clone()
            }
            _ => unreachable!("a pattern is expected"),
        }
    }

    fn comparison(&mut self, comparison: Operator, span: Span, left: &Term, right: &Term) -> TokenStream {
        let (a, [operator, method]) = (self.value(left), operator(comparison, span));
        if let (Op::Peel, [constant]) = (&right.op, &right.args[..])
            && let Op::Constant(number) = &constant.op
            && number.is_number()
        {
            let (a, number) = (self.unboxed(left), &number.tokens);
            return quote_spanned!(a.span()=> *#a #operator #number);
        }
        let b = self.value(right);
        let way = self.local(left.span, quote!(__rete::pair(#a, #b).way()));
        // An error belongs on the comparison, not where its sides were bound.
        let [a, b, way] = [a, b, way].map(|local| Ident::new(&local.to_string(), span));
        quote_spanned!(span=> __rete::#method(#way.view(#a), #way.view(#b), __rete::Comparison))
    }

    /// The locals of the values, and of the way to treat them that `choose` (`pair` or `range`) finds.
    pub fn sided<const N: usize>(&mut self, sided: &Sided<N>, choose: TokenStream) -> ([Ident; N], Ident) {
        let values = sided.values.each_ref().map(|value| self.value(value));
        let witness = self.inner(|block| {
            let [a, b] = sided.sides.each_ref().map(|side| block.value(side));
            quote!(__rete::#choose(#a, #b).way())
        });
        (values, self.local(sided.sides[0].span, quote!(if false #witness else { __rete::Default::default() })))
    }
}
