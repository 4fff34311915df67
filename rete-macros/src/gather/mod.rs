//! Brings a rule set's items together: drops those that `#[cfg]` turns off, and fetches the fragments that it includes.
//!
//! Only rustc can evaluate a `cfg` or find a macro by its path. So each round expands to a question, whose
//! answer is a call of a hidden macro, and the round with nothing left to ask compiles the rules.

mod cfg;
mod fragment;

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use crate::{
    diagnostics::Diagnostics,
    names::plumbing,
    syntax::{
        self,
        fragment::{included_path, is_header},
        outline::{self, Item},
    },
    tokens::trees,
};

/// What a round ends in.
pub enum Outcome {
    /// The struct and all of its items.
    Complete(TokenStream),
    /// Code that needs no compiling: the next round, or a fragment's definition.
    Expanded(TokenStream),
}

/// What is carried from round to round.
struct Round {
    /// See [`site`]. Each round is called from there, so its code has the user's hygiene.
    site: Span,
    items: Vec<Item>,
    /// The fragments fetched so far. Each comes in once, however many ways lead to it.
    included: Vec<Literal>,
}

/// The name of the struct or fragment, whose hygiene all of the user's tokens take. That of the call would mark them
/// as generated: rustc would suggest nothing, lints would be silent, and a panic would name the line of `rules!`.
pub fn site(input: &TokenStream) -> Span {
    outline::items(input.clone()).first().and_then(Item::name).map_or_else(Span::call_site, Ident::span)
}

pub fn begin(input: TokenStream, site: Span, diagnostics: &mut Diagnostics) -> Outcome {
    Round { site, items: outline::items(input), included: Vec::new() }.advance(diagnostics)
}

/// Goes on from the input of `gather!`: a round, then an identity and items for each fragment that it asked for.
pub fn resume(input: TokenStream, diagnostics: &mut Diagnostics) -> Outcome {
    let input = trees(input);
    let Some((mut round, fetched)) = Round::read(&input) else { return Outcome::Expanded(TokenStream::new()) };
    if fetched.is_empty() {
        return round.advance(diagnostics);
    }
    round.splice(fetched, diagnostics);
    Outcome::Expanded(round.call())
}

/// Goes on from a round whose `#[cfg]`s have been decided.
pub fn decided(round: TokenStream, ballot: TokenStream, diagnostics: &mut Diagnostics) -> Outcome {
    let round = Round::read(&trees(round)).map(|(round, _)| round);
    let round = round.and_then(|round| Some(Round { items: cfg::apply(&round.items, ballot)?, ..round }));
    round.map_or_else(|| Outcome::Expanded(TokenStream::new()), |round| round.advance(diagnostics))
}

impl Round {
    /// What [`Self::state`] wrote, and the tokens after it.
    fn read(tokens: &[TokenTree]) -> Option<(Self, &[TokenTree])> {
        let [TokenTree::Ident(site), TokenTree::Group(included), TokenTree::Group(items), rest @ ..] = tokens else {
            return None;
        };
        let included = included.stream().into_iter().filter_map(|id| syn::parse2(id.into_token_stream()).ok());
        Some((Self { site: site.span(), items: outline::items(items.stream()), included: included.collect() }, rest))
    }

    fn advance(self, diagnostics: &mut Diagnostics) -> Outcome {
        let Self { site, items, .. } = &self;
        if let Some(ballot) = cfg::ballot(items) {
            let (decided, state) = (self.macro_path("decided"), self.state());
            return Outcome::Expanded(quote_spanned!(*site=> #ballot #[#decided(#state)] struct Ballot;));
        }
        if let Some((header, items)) = items.split_first().filter(|(first, _)| is_header(first)) {
            return Outcome::Expanded(fragment::define(header, items, diagnostics));
        }
        let paths: Vec<_> = items.iter().filter_map(included_path).collect();
        let Some((first, others)) = paths.split_first() else { return Outcome::Complete(quote!(#(#items)*)) };
        let (gather, state) = (self.macro_path("gather"), self.state());
        Outcome::Expanded(quote_spanned!(*site=> #first! { #({ #others })* { #gather } #state }))
    }

    /// Puts each fragment's items in the place of its `include`.
    fn splice(&mut self, fetched: &[TokenTree], diagnostics: &mut Diagnostics) {
        let mut fetched = fetched.chunks(2);
        for item in std::mem::take(&mut self.items) {
            if included_path(&item).is_none() {
                self.items.push(item);
            } else if let Some([TokenTree::Literal(id), TokenTree::Group(items)]) = fetched.next()
                && !self.included.iter().any(|known| known.to_string() == id.to_string())
            {
                self.included.push(id.clone());
                self.items.extend(outline::items(syntax::normalise(items.stream(), self.site, diagnostics)));
            }
        }
    }

    fn macro_path(&self, name: &str) -> TokenStream {
        let (plumbing, name) = (plumbing(), Ident::new(name, self.site));
        let at_site = |mut token: TokenTree| {
            token.set_span(self.site);
            token
        };
        quote!(#plumbing::#name).into_iter().map(at_site).collect()
    }

    fn state(&self) -> TokenStream {
        let Self { site, items, included } = self;
        let site = Ident::new("site", *site);
        quote!(#site [#(#included)*] { #(#items)* })
    }

    fn call(&self) -> TokenStream {
        let (gather, state) = (self.macro_path("gather"), self.state());
        quote_spanned!(self.site=> #gather! { #state })
    }
}
