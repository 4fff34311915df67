//! Reads what matches and inferred facts rest on, for explanations.

use alloc::vec::Vec;

use crate::{
    matcher::{FactRef, Facts, Ground},
    network::{Candidate, Code, Ingredient, Network, infer::Derivation},
    plan::{Join, Kind, Part, Reduction, Witness},
    program::{fact, reduction, token},
};

impl Network {
    /// The rules whose actions inserted a stated fact, and last changed it.
    pub(crate) fn authors(&self, fact: u32) -> (Option<u32>, Option<u32>) {
        (self.arena[fact + fact::AUTHOR].checked_sub(1), self.arena[fact + fact::EDITOR].checked_sub(1))
    }

    pub(crate) fn reduction_of(&self, reduction: u32) -> Reduction {
        self.reduction_kind(self.arena.consumer(reduction))
    }

    /// The facts of a match, in the order of their patterns.
    pub(crate) fn facts_of(&self, rule: u32, row: u32) -> Vec<FactRef> {
        let mut facts = Vec::new();
        self.ingredients(self, self.rule(rule).parts, row, &mut |ingredient| {
            if let Ingredient::Fact { token, .. } = ingredient {
                facts.push(self.place_of(token));
            }
        });
        facts
    }

    /// Of the members of an aggregate, it takes no more once it has `most` facts.
    pub(crate) fn grounds_of_match(&self, code: &mut dyn Code, of: Candidate, most: usize) -> Vec<Ground> {
        Reading { network: self, code, most }.grounds(self.rule(of.rule()).parts, self.row_of(of.port))
    }

    /// The rule and the match that hold up a fact, unless it is stated.
    pub(crate) fn grounds_of_inference(
        &mut self,
        code: &mut dyn Code,
        fact: u32,
        most: usize,
    ) -> Option<(u32, Vec<Ground>)> {
        let Derivation { rule, left, right } = self.support_of(fact)?;
        // The last join of an `infer` rule makes no token, so the row of the match is put together here.
        let (row, (start, width)) = (self.program.scratch_row, self.row_in(left));
        self.arena.copy(start, row, width);
        if right != 0 {
            let (start, length) = self.row_in(right);
            self.arena.copy(start + length - 1, row + width, 1);
        }
        Some((rule, Reading { network: self, code, most }.grounds(self.rule(rule).parts, row)))
    }

    /// The address and width of a token's row.
    pub(in crate::network) fn row_in(&self, token: u32) -> (u32, u32) {
        let shape = self.program.node(self.arena[token + token::NODE]);
        (token + shape.row, shape.width)
    }

    /// The facts that a row rests on.
    pub(super) fn facts_in(&self, code: &mut dyn Code, parts: &'static [Part], row: u32) -> Vec<FactRef> {
        Reading { network: self, code, most: usize::MAX }.facts(parts, row)
    }

    /// Each fact once, oldest first.
    pub(super) fn in_order_of_age(&self, mut facts: Vec<FactRef>) -> Vec<FactRef> {
        facts.sort_unstable_by_key(|&fact| self.handle(fact));
        facts.dedup();
        facts
    }
}

/// Finds the grounds of rows.
struct Reading<'a> {
    network: &'a Network,
    code: &'a mut dyn Code,
    /// The facts that are enough for one aggregate.
    most: usize,
}

impl Reading<'_> {
    fn grounds(&mut self, parts: &'static [Part], row: u32) -> Vec<Ground> {
        let (network, mut grounds) = (self.network, Vec::new());
        for part in parts {
            let condition = |text, facts| Ground::Condition { text, aggregate: None, facts };
            match *part {
                Part::Fact { column, ty, .. } => {
                    grounds.push(Ground::Fact(FactRef { ty, slot: network.cell(row, column) }))
                }
                Part::Either { column, merged, arms } => {
                    let port = network.arm_of(row, column, merged);
                    grounds.extend(self.grounds(arms[network.branch_of(port) as usize].parts, network.row_of(port)));
                }
                Part::Best { column, text, .. } => {
                    grounds.push(condition(text, self.member(network.best_member(network.cell(row, column)))));
                }
                Part::Value { column, text } => {
                    let reduction = network.cell(row, column);
                    grounds.push(Ground::Condition {
                        text,
                        aggregate: Some(reduction),
                        facts: self.members(reduction),
                    });
                }
                Part::Holds { text, witness } => {
                    grounds
                        .push(condition(text, witness.map(|witness| self.witness(witness, row)).unwrap_or_default()));
                }
                // A group comes with its reduction, which has the same members.
                Part::Element { .. } | Part::Group { .. } => {}
            }
        }
        grounds
    }

    fn facts(&mut self, parts: &'static [Part], row: u32) -> Vec<FactRef> {
        self.grounds(parts, row).iter().flat_map(Ground::facts).copied().collect()
    }

    fn member(&mut self, port: u32) -> Vec<FactRef> {
        match *self.network.program.kind(self.network.arena.consumer(port)) {
            Kind::Member { parts, .. } => self.facts(parts, self.network.row_of(port)),
            _ => unreachable!("reductions hold only members"),
        }
    }

    fn members(&mut self, reduction: u32) -> Vec<FactRef> {
        let (network, mut facts) = (self.network, Vec::new());
        for port in network.arena.sorted(reduction + reduction::MEMBERS) {
            if facts.len() >= self.most {
                break;
            }
            facts.extend(self.member(port));
        }
        network.in_order_of_age(facts)
    }

    fn witness(&mut self, witness: Witness, row: u32) -> Vec<FactRef> {
        let network = self.network;
        match witness {
            Witness::Member { column } => self.member(network.best_member(network.cell(row, column))),
            Witness::Entry { join, column } => match *network.program.kind(join) {
                Kind::Join(Join { probes, .. }) => network.facts_found(self.code, probes, row + column, true),
                _ => unreachable!("a join finds the entry"),
            },
        }
    }
}
