//! The elements of a `for`: how they are listed, and how a match finds its own again.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::term::Block;
use crate::{
    check::{Op, Term},
    names::generated_at,
};

/// An expression for the two halves of an element, with no reference in the way.
fn halves(element: TokenStream, span: Span) -> TokenStream {
    quote_spanned! {span=> {
        let __whole = __rete::peel(#element).get(#element);
        let (__first, __second) = __rete::halves(__whole).get(__whole);
        (__rete::peel(__first).get(__first), __rete::peel(__second).get(__second))
    }}
}

impl Block<'_> {
    /// One evaluation of what a `for` goes through. The `match` keeps its temporaries alive.
    pub fn elements(&mut self, term: &Term) -> TokenStream {
        let (span, all) = (generated_at(term.span), self.owned(term));
        let text = if let Op::Code(code, ..) = &term.op { code.split_text() } else { None };
        let whole =
            text.map_or(quote_spanned!(span=> ()), |text| quote_spanned!(span=> __rete::whole(&#text).get(&#text)));
        let [a, b] = [quote_spanned!(span=> __a), quote_spanned!(span=> __b)].map(|element| halves(element, span));
        quote_spanned! {span=> (match (#all) { __all => {
            let __items = __rete::IntoIterator::into_iter(__rete::Iterable::checked(__all));
            let __walk = __rete::walk(&__items).get();
            __rete::Elements::new(
                __items,
                #whole,
                __walk,
                move |__a| {
                    let (__a0, __a1) = #a;
                    __rete::element_hash(__rete::hashed(__a0).get(__a0), __rete::hashed(__a1).get(__a1), __walk)
                },
                |__a, __b| {
                    let ((__a0, __a1), (__b0, __b1)) = (#a, #b);
                    __rete::sorted(__a0).get(__a0, __b0)
                        .then_with(|| __rete::Ord::cmp(&__rete::printed(__a0).get(__a0), &__rete::printed(__b0).get(__b0)))
                        .then_with(|| __rete::sorted(__a1).get(__a1, __b1))
                },
            )
        }})}
    }

    /// The value of an [`Op::Element`].
    pub fn element(&mut self, term: &Term) -> TokenStream {
        let (span, all) = (generated_at(term.span), &term.args[0]);
        // A variable of a `let` is computed again at each use.
        let is_computed = |variable: &Term| variable.any(&mut |part| matches!(part.op, Op::Code(..)));
        let is_stored =
            matches!(&all.op, Op::Code(code, ..) if code.is_sequence_in_place()) && !all.args.iter().any(is_computed);
        let (elements, place) = (self.elements(all), self.place(&term.args[1]));
        quote_spanned! {span=> {
            let mut __search = false;
            loop {
                match #elements.get(__rete::Element::at(#place), #is_stored, __search) {
                    __rete::Some(__item) => break __item,
                    __rete::None if __search => __rete::impure(),
                    __rete::None => __search = true,
                }
            }
        }}
    }
}
