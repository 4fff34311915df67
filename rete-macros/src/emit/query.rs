//! Queries, as methods of a view and of a prover.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{
    Emitter,
    code::Surroundings,
    lifetime::borrowing,
    term::{Block, parameter},
};
use crate::{
    check::{Query, Term},
    names::{generated_at, text},
    plan,
    syntax::{self, Answers, Named},
};

/// The hidden method that answers a query from settled memory, and takes its parameters by reference.
fn answerer(index: usize, query: &syntax::Query) -> Ident {
    format_ident!("__{}_answer{index}", text(&query.named.name))
}

/// The parts of a query's methods that they have in common.
struct Signature {
    attributes: TokenStream,
    parameters: TokenStream,
    output: TokenStream,
    /// The arguments of the answerer.
    arguments: TokenStream,
}

impl Signature {
    fn new(query: &syntax::Query) -> Self {
        let (Named { name, docs, lints, .. }, output) = (&query.named, borrowing(&query.output));
        let (names, types): (Vec<_>, Vec<_>) = query.parameters.iter().map(|(name, ty)| (name, ty)).unzip();
        let fallback = docs.is_empty().then(|| format!("Asks `{name}`.")).into_iter();
        Self {
            attributes: quote!(#(#docs)* #(#[doc = #fallback])* #(#lints)*),
            parameters: quote!(#(#names: #types),*),
            output,
            arguments: quote!(#(&#names),*),
        }
    }
}

impl Emitter<'_> {
    pub(super) fn queries(self) -> TokenStream {
        let (mut views, mut provers) = (TokenStream::new(), TokenStream::new());
        let mut seen = std::collections::BTreeSet::new();
        for (index, (query, plan)) in self.model.queries.iter().zip(&self.plan.queries).enumerate() {
            views.extend(self.answerer(index, query, plan.as_ref()));
            // A name that is used twice has been reported.
            if seen.insert(&query.written.named.name) {
                views.extend(view_method(index, query));
                provers.extend(self.prover_method(index, query, plan.as_ref()));
            }
        }
        let (generics, state) = (self.borrowing_generics(), self.state());
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let (view, prover) = (self.shown_name("Queries"), self.shown_name("Prover"));
        quote_spanned! {view.span()=>
            use {#view as __View, #prover as __Prover};

            #[derive(__rete::Clone, __rete::Copy)]
            pub struct #view<'engine>(__rete::Reader<'engine, __Memory>);

            impl __rete::Debug for __View<'_> {
                fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __formatter.debug_struct("View").finish_non_exhaustive()
                }
            }

            #[allow(dead_code)]
            impl<'engine> __View<'engine> { #views }

            pub struct #prover #parameters(__rete::Proving<'engine, #state>) #bounds;

            #[allow(dead_code)]
            impl #parameters __Prover #arguments #bounds { #provers }
        }
    }

    /// Statements that add the answer of the row `__left`, whose variables have these values.
    fn note_answer(self, query: &Query<'_>, values: &[Term]) -> TokenStream {
        let (written, mut block) = (query.written, Block::new(self, true));
        block.bind_variables(&query.variables, values);
        let result = written.body.as_ref().and_then(|(_, result)| result.as_ref()).map(|result| {
            let (ty, result) =
                (written.answer.as_ref().map_or(quote!(_), borrowing), Surroundings::default().code(result));
            quote!({ let __answer: #ty = #result; __answer })
        });
        block.finish(match written.answers {
            Answers::All => quote!(__answers.push(#result);),
            Answers::First => quote!(__answers = __rete::Some(#result);),
            Answers::Any => quote!(__answers = true;),
        })
    }

    fn answerer(self, index: usize, query: &Query<'_>, plan: Option<&plan::Query>) -> TokenStream {
        let (written, name) = (query.written, answerer(index, query.written));
        let (lints, output) = (&written.named.lints, borrowing(&written.output));
        let parameters = written.parameters.iter().enumerate().map(|(index, (_, ty))| {
            let parameter = parameter(index);
            quote!(#parameter: &#ty)
        });
        let none = match written.answers {
            Answers::All => quote!(__rete::Vec::new()),
            Answers::First => quote!(__rete::None),
            Answers::Any => quote!(false),
        };
        let search = plan.map_or(
            quote!(if true {
                __rete::unplanned()
            }),
            |plan::Query { answer, .. }| {
                let then = match written.answers {
                    Answers::All => quote!(__question.allow(__answers.len());),
                    Answers::First | Answers::Any => quote!(if true {
                        return __answers;
                    }),
                };
                let note = self.naming_the_state(self.note_answer(query, &answer.values));
                self.question(index, answer, written.answers, quote!({ #note } #then))
            },
        );
        let body = quote!(let mut __answers: #output = #none; #search __answers);
        quote!(#(#lints)* fn #name(__reader: __rete::Reader<'engine, __Memory>, #(#parameters),*) -> #output { #body })
    }

    fn prover_method(self, index: usize, query: &Query<'_>, plan: Option<&plan::Query>) -> TokenStream {
        let Signature { attributes, parameters, output, arguments } = Signature::new(query.written);
        let (name, answerer) = (&query.written.named.name, answerer(index, query.written));
        let references = query.written.parameters.iter().enumerate().map(|(index, (name, _))| {
            let parameter = parameter(index);
            quote!(let #parameter = &#name;)
        });
        let demands =
            plan.into_iter().flat_map(|plan| &plan.demands).zip(&query.demands).map(|(question, (_, head))| {
                let mut block = Block::new(self, true);
                let (ty, goal) = (self.ty(head.ty), block.owned(&question.values[0]));
                let ask = self.question(
                    index,
                    question,
                    Answers::All,
                    self.naming_the_state(block.finish(quote!(__question.keep(&mut __goals, #goal);))),
                );
                quote!({
                    let (__reader, mut __goals) = (self.0.solve()?, __rete::Vec::<#ty>::new());
                    #ask
                    __grew |= self.0.want(__goals);
                })
            });
        let answer = if output.to_string().contains("'engine") {
            quote!(self.0.solve()?; __rete::Ok(__View::#answerer(self.0.into_reader(), #arguments)))
        } else {
            quote! {
                let __answers = __View::#answerer(self.0.solve()?, #arguments);
                self.0.finish()?;
                __rete::Ok(__answers)
            }
        };
        // Fetching an answer may change what earlier conditions match, and so which goals they set.
        quote! {
            #attributes
            pub fn #name(mut self, #parameters) -> __rete::Result<#output, __rete::Error> {
                #(#references)*
                loop {
                    #[allow(unused_mut)]
                    let mut __grew = false;
                    #(#demands)*
                    if !__grew { break; }
                }
                #answer
            }
        }
    }
}

fn view_method(index: usize, query: &Query<'_>) -> TokenStream {
    let Signature { attributes, parameters, output, arguments } = Signature::new(query.written);
    let (name, answerer) = (&query.written.named.name, answerer(index, query.written));
    let refusal = quote_spanned!(generated_at(name.span())=> where for<'any> Self: __rete::SetsGoals);
    let refusal = (!query.demands.is_empty()).then_some(refusal);
    quote! {
        #attributes
        #[must_use]
        pub fn #name(self, #parameters) -> #output #refusal {
            Self::#answerer(self.0, #arguments)
        }
    }
}
