//! The loops of a query. Its row is the array `__left`, of which each loop makes a longer copy.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Lifetime;

use crate::{
    check::{Fold, Term, TypeId},
    emit::{
        Emitter,
        term::{Block, kept_values, number},
    },
    names::generated_at,
    plan::{Ingredient, Leaf, Limit, Look, QueryBranch, QueryResult, QueryStep, Question, Reduction},
    syntax::Answers,
};

/// Writes the loops of one question.
#[derive(Clone, Copy)]
struct Loops<'a> {
    emitter: Emitter<'a>,
    width: usize,
    /// Whether the order of the rows matters.
    is_ordered: bool,
    wanted: Wanted,
}

/// How many of the rows of some loops are used.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    All,
    Few,
    One,
}

fn results(number: usize) -> Ident {
    format_ident!("__results{number}")
}

fn fact_columns(facts: &[(TypeId, u32)]) -> TokenStream {
    let facts =
        facts.iter().map(|&(ty, column)| (number(ty), number(column))).map(|(ty, column)| quote!((#ty, #column)));
    quote!(&[#(#facts),*])
}

impl Emitter<'_> {
    /// Statements that run `each` for the rows of the query with this number. It returns once it has its answers.
    pub(in crate::emit) fn question(
        self,
        query: usize,
        question: &Question,
        answers: Answers,
        each: TokenStream,
    ) -> TokenStream {
        let (query, width) = (number(self.model.rules.len() + query), question.width);
        let (is_ordered, wanted) =
            (answers != Answers::Any, if answers == Answers::All { Wanted::All } else { Wanted::One });
        let loops = Loops { emitter: self, width, is_ordered, wanted }.run(&question.steps, each);
        let (lists, types): (Vec<_>, Vec<_>) = question
            .folds
            .iter()
            .enumerate()
            .map(|(list, &fold)| (kept_values(list), self.fold_type(fold, "Output")))
            .unzip();
        let results = (0..question.nested).map(results);
        quote! {
            let __rete::Reader { memory: __memory, matcher: __joins } = __reader;
            let (__question, __left) = (__rete::Question { joins: __joins, query: #query }, &[0_u32; #width]);
            #(let mut #lists = __rete::Vec::<#types>::new();)*
            #(let mut #results = <__rete::Results<#width> as __rete::Default>::default();)*
            #loops
        }
    }
}

impl Loops<'_> {
    fn run(self, steps: &[QueryStep], each: TokenStream) -> TokenStream {
        let [step, rest @ ..] = steps else { return each };
        let inner = self.run(rest, each);
        match step {
            QueryStep::Test(test) => {
                let test = self.test(test);
                quote!(if #test { #inner })
            }
            QueryStep::During(start, end) => {
                let (start, end) = (
                    self.leaf(start),
                    end.as_ref().map_or(quote!(__rete::None), |end| {
                        let end = self.leaf(end);
                        quote!(__rete::Some({ #end }))
                    }),
                );
                quote!(if __question.is_during({ #start }, #end) { #inner })
            }
            QueryStep::Any(looks, is_wanted) => {
                let finds = looks.iter().map(|look| self.finds(look));
                quote!(if (#(#finds)&&*) == #is_wanted { #inner })
            }
            QueryStep::Each(ty, looks, ranked) => self.each(*ty, looks, ranked.as_ref(), inner),
            QueryStep::Unroll(column, elements) => {
                let mut block = Block::new(self.emitter, true);
                let (span, list) = (generated_at(elements.span), block.elements(elements));
                let list = self.emitter.naming_the_state(
                    block.finish(quote_spanned!(span=> let __count = #list.list(__most, __elements); __count)),
                );
                quote! {
                    for __element in __question.elements(|__most, __elements| { #list }) {
                        let __left = &__rete::with(__left, #column, &__element.to_words());
                        #inner
                    }
                }
            }
            QueryStep::Sorted(steps, _) if !self.is_ordered => self.run(steps, inner),
            QueryStep::Sorted(steps, facts) => {
                let (rows, facts) = (Self { is_ordered: false, ..self }.rows(steps), fact_columns(facts));
                quote!(let mut __all = #rows; __question.sort(&mut __all, #facts); for __left in &__all { #inner })
            }
            QueryStep::Nested { number, inputs, columns: Range { start, end }, result } => {
                let list = results(*number);
                let each = quote!(let __left = &__rete::with(__left, #start, &#list.rows[__at][#start..#end]); #inner);
                let results = match &**result {
                    QueryResult::Either(column, branches) if self.wanted == Wanted::One && rest.is_empty() => {
                        self.either(*column, branches, &list)
                    }
                    // Its rows are for this loop alone, so it lists a few, and more only if none of those will do.
                    QueryResult::Either(column, branches) if self.wanted != Wanted::All && inputs.is_none() => {
                        let results = Self { wanted: Wanted::Few, ..self }.either(*column, branches, &list);
                        return quote! {
                            for __quota in __rete::quotas() {
                                let __seen = #list.rows.drain(..).count();
                                let __is_whole = #results;
                                for __at in __seen..#list.rows.len() { #each }
                                if __is_whole { break; }
                            }
                        };
                    }
                    _ => self.results(result, &list),
                };
                let known = inputs.as_ref().map_or(quote!(__rete::None), |inputs| {
                    let visits = self.emitter.visits(inputs, true);
                    quote!(#list.find(__joins, |__visit| { __visit.word(0); #visits }))
                });
                quote! {
                    for __at in match #known { __rete::Some(__known) => __known, __rete::None => { #results; #list.close() } } {
                        #each
                    }
                }
            }
        }
    }

    /// An expression for the list of all rows of some loops.
    fn rows(self, steps: &[QueryStep]) -> TokenStream {
        let loops = Self { wanted: Wanted::All, ..self }.run(steps, quote!(__question.keep(&mut __rows, *__left);));
        let width = self.width;
        quote!({ let mut __rows = __rete::Vec::<[__rete::u32; #width]>::new(); #loops __rows })
    }

    /// Statements that add the results of a nested condition to a list.
    fn results(self, result: &QueryResult, list: &Ident) -> TokenStream {
        let (members, facts, by, reduction, value) = match result {
            QueryResult::Either(column, branches) => {
                return Self { wanted: Wanted::All, ..self }.either(*column, branches, list);
            }
            QueryResult::Reduce {
                members,
                facts,
                by,
                reduction: Some(Reduction::Best(rank)),
                count: Some(count),
                ..
            } => {
                let (rows, facts) = (Self { is_ordered: true, ..self }.rows(members), fact_columns(facts));
                let (visits, count, rank) =
                    (by.as_ref().map(|by| self.emitter.visits(by, true)), self.leaf(count), self.leaf(rank));
                return quote! {
                    let __best = __question.top(
                        &#rows, #facts, |__visit, __left| { __visit.word(0); #visits }, |__left| { #count }, |__left, __right| { #rank },
                    );
                    __rete::Extend::extend(&mut #list.rows, __best);
                };
            }
            QueryResult::Reduce { members, facts, by, reduction, value, .. } => {
                (members, fact_columns(facts), by, reduction, value)
            }
        };
        if let (None, None | Some(Reduction::Absent)) = (by, reduction) {
            let (loops, is_wanted) = (
                Self { is_ordered: false, wanted: Wanted::One, ..self }.run(
                    members,
                    quote!(if true {
                        return true;
                    }),
                ),
                reduction.is_none(),
            );
            return quote!(if __rete::holds(|| { #loops false }) == #is_wanted { #list.rows.push(*__left); });
        }
        let rows =
            Self { is_ordered: by.is_some() || !matches!(reduction, Some(Reduction::Count)), ..self }.rows(members);
        let (groups, first) = by.as_ref().map_or((quote!([#rows]), quote!(__left)), |by| {
            let visits = self.emitter.visits(by, true);
            (quote!(__question.groups(#rows, |__visit, __left| { #visits })), quote!(&__group[0]))
        });
        let best = |rank: &Leaf| {
            let rank = self.leaf(rank);
            quote!(__question.best(&__group, #facts, |__left, __right| { #rank }))
        };
        let row = match (reduction, value) {
            (Some(Reduction::Best(rank)), _) => best(rank),
            (Some(Reduction::Fold(kind, item, rank)), &Some((column, Some((kept, fold))))) => {
                let (kept, aggregate) = (kept_values(kept), self.emitter.aggregate(fold));
                let item = self.emitter.contribution(fold, item, matches!(kind, Fold::Mean), true);
                let members = rank.as_ref().map(best).map_or(quote!(&__group), |best| quote!(#best.as_slice()));
                quote!(__question.fold::<#aggregate, _>(#members, #facts, |__left| #item).map(|__value| {
                    let __place = #kept.len() as __rete::u32;
                    #kept.push(__value);
                    __rete::with(#first, #column, &[__place])
                }))
            }
            (_, Some((column, _))) => quote!([__rete::with(#first, #column, &[__group.len() as __rete::u32])]),
            (_, None) => quote!([__group[0]]),
        };
        quote!(for __group in #groups { __rete::Extend::extend(&mut #list.rows, #row); })
    }

    /// An expression that adds as many rows of an `either` as are wanted to a list, and gives whether those are all.
    fn either(self, column: usize, branches: &[QueryBranch], list: &Ident) -> TokenStream {
        let is_enough = match self.wanted {
            Wanted::All => quote!(false),
            Wanted::Few => quote!(__rows.len() == __quota),
            Wanted::One => quote!(true),
        };
        let label = Lifetime::new(&format!("'{list}"), list.span());
        let keep = quote!(__question.keep(&mut __rows, *__left); if #is_enough { break #label false; });
        let loops = branches.iter().zip(0_u32..).map(|((steps, _), branch)| {
            let loops = self.run(steps, keep.clone());
            quote!({ let __left = &__rete::with(__left, #column, &[#branch]); #loops })
        });
        let keys = branches.iter().zip(0_u32..).filter_map(|((_, key), branch)| {
            let (identity, values) =
                key.as_ref().map(|(identity, values)| (self.identity(identity), self.emitter.visits(values, true)))?;
            Some(quote!(#branch => { __visit.word(0); #identity #values }))
        });
        let distinct = match branches.iter().all(|(_, key)| key.is_none()) {
            true => quote!(__rows),
            false => quote! {
                __question.firsts(__rows, |__visit, __left| match __left[#column] { #(#keys)* _ => __visit.stranger() })
            },
        };
        let width = self.width;
        quote!({
            let mut __rows = __rete::Vec::<[__rete::u32; #width]>::new();
            let __is_whole = #label: { #(#loops)* true };
            __rete::Extend::extend(&mut #list.rows, #distinct);
            __is_whole
        })
    }

    fn identity(self, ingredients: &[Ingredient]) -> TokenStream {
        let place = |place| Block::new(self.emitter, true).place(place);
        let each = ingredients.iter().map(|ingredient| match ingredient {
            Ingredient::Fact(ty, slot) => {
                let (ty, slot) = (number(*ty), place(slot));
                quote!(__visit.word(__joins.birth(#ty, #slot));)
            }
            Ingredient::Element(columns) => {
                let columns = place(columns);
                quote!(__visit.word(__rete::Element::at(#columns).identity());)
            }
            Ingredient::Branches(branch, all) => {
                let (branch, numbers, all) =
                    (place(branch), 0..all.len() as u32, all.iter().map(|own| self.identity(own)));
                quote!(match #branch { #(#numbers => { #all })* _ => {} })
            }
        });
        each.collect()
    }

    fn each(self, ty: TypeId, looks: &[Look], ranked: Option<&Term>, inner: TokenStream) -> TokenStream {
        let (look, guards) = looks.split_last().expect("a pattern has a search");
        let (guards, mut found) = (guards.iter().map(|guard| self.finds(guard)), self.found(look));
        // The first fact is the best, unless it is a NaN or its type has only a partial order.
        let is_best = ranked.map(|value| {
            let is_total = self.emitter.is_indexed([value, value], quote!(range));
            let order = self.leaf(&Leaf::Rank([value.clone(), value.clone()]));
            quote!(#is_total && { let __left = &[__slot]; __rete::is_ordered({ #order }) })
        });
        if self.is_ordered && self.wanted != Wanted::All && look.by_age {
            found = self.found_by(quote!(oldest_between), look);
        } else if self.is_ordered && ranked.is_none() && look.limits.iter().any(Option::is_some) {
            let ty = number(ty);
            found = quote!(__joins.oldest_first(#ty, #found));
        }
        let (column, test, is_best) = (look.column, look.test.iter().map(|test| self.test(test)), is_best.into_iter());
        quote! {
            if true #(&& #guards)* {
                for __slot in #found {
                    let __left = &__rete::with(__left, #column, &[__slot]);
                    if true #(&& #test)* { #inner #(if #is_best { break; })* }
                }
            }
        }
    }

    /// An expression for whether a search finds a fact.
    fn finds(self, look: &Look) -> TokenStream {
        let (found, column, test) = (self.found(look), look.column, look.test.iter().map(|test| self.test(test)));
        quote!(#found.any(|__slot| { let __left = &__rete::with(__left, #column, &[__slot]); true #(&& #test)* }))
    }

    fn leaf(self, leaf: &Leaf) -> TokenStream {
        self.emitter.leaf(leaf, true)
    }

    fn test(self, test: &Leaf) -> TokenStream {
        let test = self.leaf(test);
        quote!(__plan::passes(|| { #test }))
    }

    /// An iterator over the slots that a search finds.
    fn found(self, look: &Look) -> TokenStream {
        self.found_by(quote!(between), look)
    }

    fn found_by(self, search: TokenStream, Look { index, key, limits, .. }: &Look) -> TokenStream {
        let key = key.as_ref().map_or(quote!(0), |key| self.leaf(key));
        let [from, to] = limits.each_ref().map(|limit| {
            let Some(Limit { order, inclusive }) = limit else { return quote!(__plan::UNLIMITED) };
            let order = self.leaf(order);
            quote!(__rete::Some(__plan::Limit { order: |__slot: __rete::u32| { let __right = &[__slot]; #order }, inclusive: #inclusive }))
        });
        quote!(__joins.#search(#index, || { #key }, #from, #to))
    }
}
