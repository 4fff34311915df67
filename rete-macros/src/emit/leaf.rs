//! The generated functions that the network calls.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{
    Emitter, store,
    term::{Block, number},
};
use crate::{
    check::{Likeness, Op, Term},
    names::{fingerprint, generated_at, text},
    plan::Leaf,
    syntax::{Constant, Known, Named},
};

impl<'a> Emitter<'a> {
    /// The rule or query at this place in the table of rules.
    pub(super) fn named(self, rule: u32) -> Option<&'a Named> {
        let (rules, queries, at) = (&self.model.rules, &self.model.queries, rule as usize);
        rules.get(at).map(|rule| &rule.written.named).or_else(|| Some(&queries.get(at - rules.len())?.written.named))
    }

    /// Each is named after its first rule, for profiles and backtraces.
    pub(super) fn leaf_names(self) -> impl Iterator<Item = Ident> {
        self.plan.network.leaves.iter().enumerate().map(move |(index, (leaf, rule))| {
            let rule = self.named(*rule).filter(|_| !matches!(leaf, Leaf::Case(..)));
            format_ident!("__{}_{index}", rule.map_or_else(|| "lookup".to_owned(), |rule| text(&rule.name)))
        })
    }

    pub(super) fn leaves(self) -> TokenStream {
        let function = |((leaf, rule), name): (&(Leaf, u32), Ident)| {
            let (lints, body) = (self.named(*rule).into_iter().flat_map(|rule| &rule.lints), self.leaf(leaf, false));
            let bindings = (!matches!(leaf, Leaf::Head(..))).then(|| quote!(let __memory = &*__stores;));
            quote! {
                #(#lints)*
                fn #name(
                    __stores: &mut __Memory,
                    __values: &mut __Values,
                    __network: &__rete::Network,
                    __left: __rete::u32,
                    __right: __rete::u32,
                ) -> __rete::u64 {
                    let __home = __network;
                    #bindings
                    #body
                }
            }
        };
        self.plan.network.leaves.iter().zip(self.leaf_names()).map(function).collect()
    }

    /// Statements that end in a leaf's result.
    pub(super) fn leaf(self, leaf: &Leaf, in_query: bool) -> TokenStream {
        let mut block = Block::new(self, in_query);
        let result = match leaf {
            Leaf::Test(stages) => {
                for (tests, stage) in stages.iter().zip((1_u32..).map(number)) {
                    for test in tests {
                        let (span, holds) = (generated_at(test.span), block.test(test));
                        block.push(
                            quote_spanned!(span=> let __holds: __rete::bool = #holds; if !__holds { return #stage; }),
                        );
                    }
                }
                quote!(0)
            }
            Leaf::Address(place) => {
                let place = block.place(place);
                quote!(#place as __rete::u64)
            }
            Leaf::Hash(keys) => {
                block.push(quote!(let mut __hasher = __network.hasher();));
                for key in keys {
                    let ([value], way) = block.sided(key, quote!(pair));
                    block.push(quote!(#way.hash(#value, &mut __hasher);));
                }
                quote!(__rete::Hasher::finish(&__hasher))
            }
            Leaf::Same(keys) => {
                for key in keys {
                    let ([a, b], way) = block.sided(key, quote!(pair));
                    block.push(quote!(if !#way.same(#a, #b) { return 0; }));
                }
                quote!(1)
            }
            Leaf::Order(values) => {
                let ([a, b], way) = block.sided(values, quote!(range));
                quote!(__rete::order(#way.order(#a, #b)))
            }
            Leaf::NoOrder => quote!(__rete::order(__rete::None)),
            Leaf::Precedence { ty, values, descending, youngest_first } => {
                let (ty, reverse) = (number(*ty), youngest_first.then(|| quote!(.reverse())));
                let mut ordering =
                    quote!(__rete::Ord::cmp(&__home.birth(#ty, __left), &__home.birth(#ty, __right)) #reverse);
                if let Some(values) = values {
                    let [a, b] = values.each_ref().map(|value| ranked(&mut block, value));
                    let by_value = quote_spanned!(a.span()=> __rete::precedence(#a, #b, #descending));
                    ordering = quote!(#by_value.then_with(|| #ordering));
                }
                quote!(__rete::order(__rete::Some(#ordering)))
            }
            Leaf::Rank(values) => {
                let [a, b] = values.each_ref().map(|value| ranked(&mut block, value));
                quote_spanned!(a.span()=> __rete::rank(#a, #b))
            }
            Leaf::Elements(elements) => {
                let (span, elements) = (generated_at(elements.span), block.elements(elements));
                quote_spanned!(span=> let __count = #elements.list(__network.limit(), &mut __values.elements); __count)
            }
            Leaf::Instant(time) => {
                let (span, time) = (generated_at(time.span), block.owned(time));
                quote_spanned!(span=> let __time: __rete::u64 = #time; __time)
            }
            Leaf::Salience(salience) => {
                let (span, salience) = (generated_at(salience.span), block.owned(salience));
                quote_spanned!(span=> let __salience: __rete::i64 = #salience; __salience.cast_unsigned())
            }
            Leaf::Key(values) => key(&mut block, values),
            Leaf::UniqueKey => quote!(__values.keys.visit(__network.hasher(), __right).unique()),
            Leaf::Digest(values) => {
                let values: Vec<_> = values.iter().map(|value| block.value(value)).collect();
                quote! {
                    __values.keys.digests = <__rete::Digests as __rete::Default>::default() #(
                        .with(__rete::hashed(#values).get(#values), __rete::printed(#values).get(#values))
                        .with_form(
                            __rete::change(__rete::type_of(#values)).has_forms(),
                            __rete::describe(&#values).get(&#values),
                        )
                    )*;
                    0
                }
            }
            Leaf::Contribution { fold: number, value, averaged } => {
                let (fold, ty) = (self.fold(*number), self.fold_item(*number));
                let item = block.inner(|block| contribution(block, value, &ty, *averaged));
                quote!(let __item = #item; #fold.store(__item))
            }
            Leaf::Head(ty, fact) => {
                let (store, ty, span) = (store(*ty), self.ty(*ty), generated_at(fact.span));
                let fact = block.inner(|block| {
                    block.push(quote!(let __memory = &*__stores;));
                    let fact = block.owned(fact);
                    quote_spanned!(span=> let __fact: #ty = #fact; __rete::inferred(__fact))
                });
                quote!(let __fact = #fact; __stores.#store.propose(__fact); 0)
            }
            Leaf::Case(subject, tests) => case(&mut block, subject, tests),
        };
        self.naming_the_state(block.finish(result))
    }
}

fn ranked(block: &mut Block<'_>, value: &Term) -> Ident {
    let value = block.value(value);
    block.local(value.span(), quote_spanned!(value.span()=> __rete::Ranked::borrowed(#value)))
}

fn key(block: &mut Block<'_>, values: &[(Term, Likeness)]) -> TokenStream {
    let visits = values.iter().map(|(value, likeness)| {
        let value = block.value(value);
        let likeness = match likeness {
            Likeness::Identical => quote!(Identical),
            Likeness::Joined => quote!(Joined),
            Likeness::Equal => quote!(Equal),
        };
        quote!(__rete::key(#value, __rete::#likeness).visit(#value, &mut __visit);)
    });
    let visits: TokenStream = visits.collect();
    quote!(let mut __visit = __values.keys.visit(__network.hasher(), __right); #visits __visit.finish())
}

fn contribution(block: &mut Block<'_>, value: &Term, ty: &TokenStream, averaged: bool) -> TokenStream {
    let span = generated_at(value.span);
    let item = if averaged {
        let value = block.value(value);
        quote_spanned!(span=> __rete::Number::to_f64(*#value))
    } else {
        let value = block.owned(value);
        quote_spanned!(span=> __rete::Keep::keep(#value))
    };
    // With the annotation, a value that borrows from a fact is reported at the aggregate's type.
    quote!(let __item: #ty = #item; __item)
}

fn case(block: &mut Block<'_>, subject: &Term, tests: &[Term]) -> TokenStream {
    let scrutinee = if matches!(tests[0].op, Op::IsText(_)) {
        let (span, value) = (generated_at(subject.span), block.value(subject));
        quote_spanned!(span=> __rete::fingerprint(__rete::Str::str(#value)))
    } else {
        block.matched(subject)
    };
    let arms = tests.iter().zip((0_u32..).map(number)).map(|(test, case)| {
        let pattern = match &test.op {
            Op::IsText(text) => {
                let text = fingerprint(text);
                quote!(#text)
            }
            _ => block.pattern(test),
        };
        (pattern, case)
    });
    let ((patterns, cases), past_the_end): ((Vec<_>, Vec<_>), _) = (arms.unzip(), number(tests.len()));
    // One `match` takes constants that differ in their bits to be unequal, which `0.0` and `-0.0` are not.
    let may_be_float =
        |test: &Term| matches!(test.op, Op::IsConstant(Constant { known: Known::Named(_) | Known::Opaque(_), .. }));
    if tests.iter().any(may_be_float) {
        return quote!(#(match #scrutinee { #patterns if __left <= #cases => return #cases, _ => {} })* #past_the_end);
    }
    quote!(match #scrutinee { #(#patterns if __left <= #cases => #cases,)* _ => #past_the_end })
}
