//! The generated functions that the matcher calls.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{
    Emitter, store,
    term::{Block, number},
};
use crate::{
    check::{Likeness, Term},
    names::{generated_at, text},
    plan::{Lane, Leaf, mirrored},
    syntax::Named,
};

impl<'a> Emitter<'a> {
    /// The rule or query at this place in the table of rules.
    pub(super) fn named(self, rule: u32) -> Option<&'a Named> {
        let (rules, queries, at) = (&self.model.rules, &self.model.queries, rule as usize);
        rules.get(at).map(|rule| &rule.written.named).or_else(|| Some(&queries.get(at - rules.len())?.written.named))
    }

    /// Each is named after its first rule, for profiles and backtraces.
    fn names(self, leaves: &'a [(Leaf, u32)], kind: &'static str) -> impl Iterator<Item = Ident> {
        leaves.iter().enumerate().map(move |(index, (_, rule))| {
            format_ident!("__{}_{kind}{index}", self.named(*rule).map(|rule| text(&rule.name)).unwrap_or_default())
        })
    }

    pub(super) fn leaf_names(self) -> impl Iterator<Item = Ident> {
        self.names(&self.plan.leaves, "")
    }

    pub(super) fn writer_names(self) -> impl Iterator<Item = Ident> {
        self.names(&self.plan.writers, "write")
    }

    /// None is `#[inline]`, which would copy them all into each codegen unit that reaches their table.
    pub(super) fn leaves(self) -> TokenStream {
        let lints = |rule: &u32| self.named(*rule).into_iter().flat_map(|named| &named.lints);
        let readers = self.plan.leaves.iter().zip(self.leaf_names()).map(|((leaf, rule), name)| {
            let (lints, body) = (lints(rule), self.leaf(leaf, false));
            quote! {
                #(#lints)*
                fn #name(__memory: &__Memory, __joins: &__Joins, __left: &[__rete::u32], __right: &[__rete::u32]) -> __rete::u64 {
                    #body
                }
            }
        });
        let writers = self.plan.writers.iter().zip(self.writer_names()).map(|((leaf, rule), name)| {
            let (lints, body) = (lints(rule), self.leaf(leaf, false));
            quote! {
                #(#lints)*
                fn #name(
                    __stores: &mut __Memory,
                    __values: &mut __rete::Values,
                    __joins: &__Joins,
                    __left: &[__rete::u32],
                    __target: __rete::u32,
                ) -> __rete::u64 {
                    let __memory = &*__stores;
                    #body
                }
            }
        });
        readers.chain(writers).collect()
    }

    /// Statements that have `__visit` visit the values of a key.
    pub(super) fn visits(self, key: &Leaf, in_query: bool) -> TokenStream {
        let (Leaf::Key(values), mut block) = (key, Block::new(self, in_query)) else {
            return quote!(__visit.stranger(););
        };
        let visits = values.iter().map(|(value, likeness)| {
            let value = block.value(value);
            let likeness = match likeness {
                Likeness::Identical => quote!(Identical),
                Likeness::Joined => quote!(Joined),
                Likeness::Equal => quote!(Equal),
            };
            quote!(__rete::key(#value, __rete::#likeness).visit(#value, __visit);)
        });
        let visits = visits.collect();
        self.naming_the_state(block.finish(visits))
    }

    /// An expression for what a member adds to a fold.
    pub(super) fn contribution(self, fold: u32, value: &Term, averaged: bool, in_query: bool) -> TokenStream {
        let (span, ty, mut block) =
            (generated_at(value.span), self.fold_type(fold, "Item"), Block::new(self, in_query));
        let item = if averaged {
            let value = block.value(value);
            quote_spanned!(span=> __rete::Number::to_f64(*#value))
        } else {
            let value = block.owned(value);
            quote_spanned!(span=> __rete::Keep::keep(#value))
        };
        // With the annotation, a value that borrows from a fact is reported at the aggregate's type.
        let item = block.finish(quote!(let __item: #ty = #item; __item));
        self.naming_the_state(quote!({ #item }))
    }

    /// A constant for whether an index can serve the way that `choose` (`pair` or `range`) finds.
    pub(super) fn is_indexed(self, sides: [&Term; 2], choose: TokenStream) -> TokenStream {
        let mut block = Block::new(self, false);
        let [a, b] = sides.map(|side| block.value(side));
        let way = block.finish(quote!(__rete::#choose(#a, #b).way()));
        self.naming_the_state(
            quote!(__rete::is_indexed(&|__memory: &__Memory, __joins: &__Joins, __left: &[__rete::u32]| { #way })),
        )
    }

    /// Statements that end in a leaf's result.
    pub(super) fn leaf(self, leaf: &Leaf, in_query: bool) -> TokenStream {
        let mut block = Block::new(self, in_query);
        let result = match leaf {
            Leaf::Test(tests) => {
                for test in tests {
                    let (span, holds) = (generated_at(test.span), block.test(test));
                    block.push(quote_spanned!(span=> let __holds: __rete::bool = #holds; if !__holds { return 1; }));
                }
                quote!(0)
            }
            Leaf::Hash(keys) => {
                block.push(quote!(let mut __hasher = __joins.hasher();));
                for key in keys {
                    let ([value], way) = block.sided(key, quote!(pair));
                    block.push(quote!(#way.hash(#value, &mut __hasher);));
                }
                quote!(__rete::Hasher::finish(&__hasher))
            }
            Leaf::Order(values) => {
                let ([a, b], way) = block.sided(values, quote!(range));
                quote!(__rete::order(#way.order(#a, #b)))
            }
            Leaf::Precedence { ty, value, descending, youngest_first } => {
                let (ty, reverse) = (number(*ty), youngest_first.then(|| quote!(.reverse())));
                let [a, b] = [value, &mirrored(value)].map(|value| ranked(&mut block, value));

                let by_age =
                    quote!(__rete::Ord::cmp(&__joins.birth(#ty, __left[0]), &__joins.birth(#ty, __right[0])) #reverse);
                quote_spanned!(a.span()=> __rete::precedence(#a, #b, #descending, || #by_age))
            }
            Leaf::Rank(values) => {
                let [a, b] = values.each_ref().map(|value| ranked(&mut block, value));
                quote_spanned!(a.span()=> __rete::rank(#a, #b))
            }
            Leaf::Unbounded => quote!(__rete::order(__rete::None)),
            Leaf::Nan(value) => {
                let value = ranked(&mut block, &mirrored(value));
                quote_spanned!(value.span()=> __rete::against_nan(#value))
            }
            Leaf::Elements(elements) => {
                let (span, elements) = (generated_at(elements.span), block.elements(elements));
                quote_spanned!(span=> let __count = #elements.list(__joins.most_elements(), &mut __values.elements); __count)
            }
            Leaf::Instant(time) => {
                let (span, time) = (generated_at(time.span), block.owned(time));
                quote_spanned!(span=> let __time: __rete::u64 = #time; __time)
            }
            Leaf::Count(count) => {
                let (span, count) = (generated_at(count.span), block.owned(count));
                quote_spanned!(span=> let __count: __rete::usize = #count; __count as __rete::u64)
            }
            Leaf::Salience(salience) => {
                let (span, salience) = (generated_at(salience.span), block.owned(salience));
                quote_spanned!(span=> let __salience: __rete::i64 = #salience; __salience.cast_unsigned())
            }
            Leaf::Calls { tests, values } => {
                for test in tests {
                    // In a block of its own, so that its variables hide no function from the rest.
                    let (span, holds) = (generated_at(test.span), block.inner(|block| block.test(test)));
                    block.push(quote_spanned!(span=> let __holds: __rete::bool = #holds;));
                }
                for (value, ty) in values {
                    let (span, ty) = (generated_at(value.span), ty.map(|ty| self.ty(ty)));
                    let unused = block.inner(|block| match (block.owned(value), ty) {
                        (fact, Some(ty)) => quote_spanned!(span=> let __fact: #ty = #fact;),
                        (value, None) => quote_spanned!(span=> match (#value) { _ => {} };),
                    });
                    block.push(unused);
                }
                quote!(0)
            }
            Leaf::Key(_) | Leaf::UniqueKey => {
                let visits = self.visits(leaf, in_query);
                quote!(let mut __key = __values.keys.visit(__joins.hasher(), __target); { let __visit = &mut __key; #visits } __key.finish())
            }
            Leaf::Digest(values) => {
                let values: Vec<_> = values.iter().map(|value| block.value(value)).collect();
                quote! {
                    __values.keys.digests = <__rete::Digests as __rete::Default>::default() #(
                        .with(__rete::hashed(#values).get(#values), __rete::printed(#values).get(#values))
                        )*;
                    0
                }
            }
            Leaf::Contribution { lane: Lane { fold, lane }, value, averaged } => {
                let (item, fold) = (self.contribution(*fold, value, *averaged, false), self.fold(*fold));
                // In a closure, a value that borrows from a fact is one error and not two.
                let borrow = quote!(&__Memory);
                quote_spanned! {fold.span()=>
                    let __give = |__memory: #borrow| #item;
                    let __item = __give(__memory);
                    __stores.folds.#fold.store(#lane, __target, __item);
                    0
                }
            }
            Leaf::Head(ty, fact) => {
                let (store, ty, span) = (store(*ty), self.ty(*ty), generated_at(fact.span));
                let fact = block.inner(|block| {
                    let fact = block.owned(fact);
                    quote_spanned!(span=> let __fact: #ty = #fact; __rete::inferred(__fact))
                });
                quote!(let __fact = #fact; __stores.#store.propose(__fact); 0)
            }
            Leaf::Case(..) => unreachable!("a route makes its own lookups"),
        };
        self.naming_the_state(block.finish(result))
    }
}

fn ranked(block: &mut Block<'_>, value: &Term) -> Ident {
    let value = block.value(value);
    block.local(value.span(), quote_spanned!(value.span()=> __rete::Ranked::borrowed(#value)))
}
