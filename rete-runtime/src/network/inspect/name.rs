//! Names for matches and `#[once]` marks that mean the same in any engine, however its rules were compiled.

use alloc::{collections::BTreeMap, vec::Vec};
use core::{iter, slice};

use serde::{Deserialize, Serialize};

use crate::{
    network::{Ingredient, Network, once::Mark},
    plan::{Kind, NodeId, Part, Purpose},
    program::{Role, token},
};

/// What a match is made of, in the order written. No other match of its rule has the same.
pub(crate) type Name = Vec<Piece>;

/// Snapshots hold these as they are.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Piece {
    /// A fact, by its birth.
    Fact(u64),
    Position {
        position: u32,
    },
    Branch {
        branch: u32,
    },
    /// A `by` group, by its oldest member.
    Group {
        group: Name,
    },
}

/// The tokens that marks can rest on.
pub(super) struct Parents {
    facts: BTreeMap<u64, u32>,
    /// By the node that reduces them, and their names.
    groups: BTreeMap<NodeId, BTreeMap<Piece, u32>>,
}

impl Network {
    /// The name of the match with this port of a sink or valve.
    pub(super) fn match_name(&self, port: u32) -> Name {
        let (Kind::Sink { ranking } | Kind::Valve { ranking, .. }) = self.program.kind(self.arena.consumer(port))
        else {
            unreachable!("only sinks and valves rank matches")
        };
        self.row_name(ranking.parts, self.row_of(port))
    }

    fn row_name(&self, parts: &'static [Part], row: u32) -> Name {
        let mut name = Name::new();
        self.ingredients(self, parts, row, &mut |ingredient| match ingredient {
            Ingredient::Fact { token, .. } => name.push(Piece::Fact(self.arena.serial(token))),
            Ingredient::Position(position) => name.push(Piece::Position { position }),
            Ingredient::Branch { index, .. } => name.push(Piece::Branch { branch: index }),
            Ingredient::Group { token, members } => {
                name.push(Piece::Group { group: self.row_name(members, self.row_of(self.first_member(token))) });
            }
        });
        name
    }

    /// A row can be the oldest member of several groups of one node, one for each match that owns a group.
    /// So a mark knows a group by its owners too.
    fn marked_group(&self, group: u32) -> Piece {
        let outwards = iter::successors(Some(group), |&group| Some(self.scope_of(group)).filter(|&it| it != self.unit));
        let name = |member: u32| match self.program.kind(self.arena.consumer(member)) {
            Kind::Enrol { parts, .. } => self.row_name(parts, self.row_of(member)),
            _ => unreachable!("the members of a group were enrolled"),
        };
        Piece::Group { group: outwards.flat_map(|group| name(self.first_member(group))).collect() }
    }

    pub(super) fn mark_name(&self, rule: u32, mark: u32) -> Name {
        let (shape, mut name) = (self.program.node(self.arena[mark + token::NODE]), Name::new());
        let mut words = self.arena.slice(mark + shape.row + 1, shape.width - 1).iter();
        self.name_words(self.rule(rule).parts, &mut words, &mut name);
        name
    }

    fn name_words(&self, parts: &'static [Part], words: &mut slice::Iter<'_, u32>, name: &mut Name) {
        for part in parts {
            let mut word = || *words.next().expect("a mark has a word for each part");
            match *part {
                Part::Fact { .. } => name.push(Piece::Fact(self.arena.serial(word()))),
                Part::Position { .. } => name.push(Piece::Position { position: word() }),
                Part::Either { arms, .. } => {
                    let branch = word();
                    name.push(Piece::Branch { branch });
                    self.name_words(arms[branch as usize].parts, words, name);
                }
                Part::Group { .. } => name.push(self.marked_group(word())),
                Part::Best { parts, .. } => self.name_words(parts, words, name),
                Part::Value { .. } | Part::Holds { .. } => {}
            }
        }
    }

    pub(super) fn parents(&self) -> Parents {
        let mut parents = Parents { facts: BTreeMap::new(), groups: BTreeMap::new() };
        for token in self.every_token() {
            let node = self.arena[token + token::NODE];
            match self.program.node(node).role {
                Role::Fact => _ = parents.facts.insert(self.arena.serial(token), token),
                Role::Group if matches!(self.program.kind(node), Kind::Group { purpose: Purpose::By, .. }) => {
                    let outlets = self.program.node(node).outlets.iter();
                    for outlet in outlets.filter(|outlet| matches!(self.program.kind(outlet.consumer), Kind::Reduce(_)))
                    {
                        parents.groups.entry(outlet.consumer).or_default().insert(self.marked_group(token), token);
                    }
                }
                _ => {}
            }
        }
        parents
    }

    /// Makes a mark again, if the rule still has marks of that form and all that it rested on is there.
    pub(super) fn restore_mark(&mut self, rule: u32, name: &Name, parents: &Parents) {
        let (rule, mut pieces) = (self.rule(rule), name.iter());
        let Some(mut mark) = self.program.node(rule.end).marks.map(Mark::new) else { return };
        if parents.resolve(rule.parts, &mut pieces, &mut mark).is_some() && pieces.next().is_none() {
            self.put_mark(&self.sealed(mark));
        }
    }
}

impl Parents {
    /// The reverse of [`Network::name_words`].
    fn resolve(&self, parts: &'static [Part], pieces: &mut slice::Iter<'_, Piece>, mark: &mut Mark) -> Option<()> {
        for part in parts {
            match part {
                Part::Best { parts, .. } => self.resolve(parts, pieces, mark)?,
                Part::Value { .. } | Part::Holds { .. } => {}
                _ => match (part, pieces.next()?) {
                    (Part::Fact { .. }, Piece::Fact(birth)) => mark.rest_on(*self.facts.get(birth)?),
                    (Part::Group { reduce, .. }, piece) => mark.rest_on(*self.groups.get(reduce)?.get(piece)?),
                    (Part::Position { .. }, &Piece::Position { position }) => mark.push(position),
                    (Part::Either { arms, .. }, &Piece::Branch { branch }) => {
                        mark.push(branch);
                        self.resolve(arms.get(branch as usize)?.parts, pieces, mark)?;
                    }
                    _ => return None,
                },
            }
        }
        Some(())
    }
}
