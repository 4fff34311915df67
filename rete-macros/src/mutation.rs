//! Deletes, swaps and repeats tokens in valid rule sets. The macros must answer every result, and never panic.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::{
    editor, expand_rules,
    tokens::{is_word, regroup, trees},
};

/// Between them these use every construct. Each is small, so that most mutations reach the later stages.
fn valid() -> Vec<TokenStream> {
    let items = [
        quote! {
            #[salience(total as i64)] #[once]
            rule confirm {
                order @ Order { id, customer, total, total: > 100, status: Status::New | Status::Held } if id != 0,
                Customer { id: customer, name, tags: [first, ..], address: Address { city: "Oslo" } },
                not Hold { customer },
                => { modify!(order { status: Status::Done, total: total - 1 }); self.log(format!("{name}{first}"))?; }
            }
        },
        quote! {
            rule nested {
                Order { id, items },
                for Item { sku, count: n @ 1..=5 } in items,
                let (a, Some(b)) = split(n),
                forall { Part { sku, part } => exists Stock { part, left: >= a } },
                either { Vip(id, x) } or { Coupon { order: id }, let x = b },
                => { insert!(Ship(id, x)); return; }
            }
        },
        quote! {
            rule totals {
                let spent: u64 = sum(total) over { Order { customer, total, at }, during at..at + 60 } by customer,
                let n = count_distinct(sku) over Line { customer, sku },
                highest(percent) over Offer { customer, percent },
                if spent > 5 && n < percent,
                => infer Good { customer }, Level(n)
            }
            query best(customer: u32) -> Option<&Offer> { offer @ Offer { customer } => offer }
        },
        quote! {
            backward Reach { from };
            backward Price { sku };
            rule step { Edge(from, to) => infer Reach { from, to } }
            rule further { Edge(from, via), Reach { from: via, to } => infer Reach { from, to } }
            rule fetch { need Price { sku } => insert!(Price { sku, cents: 1 }) }
            query reaches(from: u32, to: u32) -> bool { Reach { from, to }, not Price { sku: == to } }
        },
        quote! {
            facts Reading<f64>, a::Order as AOrder;
            group late {
                #[auto_focus] #[allow(never_matches)]
                rule expire { e @ Event::Login { at }, Phase(2), after at + 9 => { retract!(e); focus!(late); halt!() } }
                #[repeat]
                rule bump { a @ Cell { n }, b @ Cell, if handle!(a) < handle!(b) => modify!(a, |a| a.n += n + now!()) }
            }
            rule hurry { Rush => prefer rules not changing Cell by -3 }
            rule calm { Night => block rules(bump) }
        },
    ];
    let sets = items.into_iter().map(|items| quote!(#[strategy(mea, random(7))] pub struct Shop; #items));
    let gathered = [
        quote!(fragment loyalty; include other::part; rule gold { Gold(id) => infer Good(id) }),
        quote!(struct Shop; include a::b; group g { #[cfg(test)] #[cfg_attr(unix, once)] rule r { A => {} } }),
    ];
    sets.chain(gathered).collect()
}

fn size(tokens: &TokenStream) -> usize {
    let each = tokens.clone().into_iter().map(|token| match token {
        TokenTree::Group(group) => 1 + size(&group.stream()),
        _ => 1,
    });
    each.sum()
}

/// Changes the token that is `skip` tokens in, counting those within brackets.
fn mutate(tokens: TokenStream, skip: &mut Option<usize>, random: &mut fastrand::Rng) -> TokenStream {
    let mut tokens = trees(tokens);
    for at in 0..tokens.len() {
        let Some(left) = *skip else { break };
        *skip = left.checked_sub(1);
        if left == 0 {
            let other = random.usize(..tokens.len());
            match random.u8(..5) {
                0 => drop(tokens.remove(at)),
                1 => tokens.swap(at, at.saturating_sub(1)),
                2 => tokens.swap(at, other),
                3 => tokens.insert(at, tokens[at].clone()),
                _ => tokens[at] = tokens[other].clone(),
            }
        } else if let TokenTree::Group(group) = &mut tokens[at] {
            *group = regroup(group, mutate(group.stream(), skip, random));
        }
    }
    tokens.into_iter().collect()
}

fn has_errors(expansion: &TokenStream) -> bool {
    expansion.clone().into_iter().any(|token| match token {
        TokenTree::Group(block) => block.stream().into_iter().any(|token| is_word(&token, "compile_error")),
        _ => false,
    })
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

#[test]
fn mutated_rule_sets_never_panic_or_hang() {
    let (first, count) = (setting("RETE_MUTATION_SEED", 0), setting("RETE_MUTATIONS", 2000));
    let valid = valid();
    for input in &valid {
        let expansion = expand_rules(input.clone());
        assert!(!has_errors(&expansion), "{input}\ngives {expansion}");
    }
    let mut refused = 0;
    for seed in first..first + count {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut input = valid[random.usize(..valid.len())].clone();
        for _ in 0..random.usize(1..=2) {
            let mut skip = Some(random.usize(..size(&input)));
            input = mutate(input, &mut skip, &mut random);
        }
        let expand = || (editor::typed_copy(input.clone()), expand_rules(input.clone()));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(expand));
        let (_, expansion) = outcome.unwrap_or_else(|_| panic!("seed {seed} panics on: {input}"));
        refused += u64::from(has_errors(&expansion));
    }
    assert!((count / 2..count).contains(&refused), "most mutations are mistakes, but not all: {refused} of {count}");
}

#[test]
fn deep_nesting_is_refused_without_recursing_on_it() {
    let cases = [
        format!("{} A {} => {{}}", "not { ".repeat(2000), "} ".repeat(2000)),
        format!("{} A => {{}}", "not ".repeat(20_000)),
        format!("{} A => {{}}", "let _n = count() over ".repeat(20_000)),
        format!("A {{ x: {} 1 }} => {{}}", "_y @ ".repeat(20_000)),
        format!("if {} true => {{}}", "!".repeat(20_000)),
        format!("A => {} {}", "(".repeat(2000), ")".repeat(2000)),
    ];
    for body in cases {
        let expansion = expand_rules(format!("struct S; rule deep {{ {body} }}").parse().unwrap());
        assert!(expansion.to_string().contains("this nests more than 64 deep"), "{}", &body[..40]);
    }
}
