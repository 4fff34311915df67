//! Plans one join: its inputs, its tests and its last condition.

use std::ops::Range;

use super::{
    Alternative, Bounds, Check, Choice, Input, Join, Leaf, Negation, Node, NodeId, Planner, Stage, Trigger, Work,
    caption,
    chain::Context,
    clause::{Kind, Pattern, Sense},
    layout::Layout,
    nest::Operand,
    probe::Target,
    run::Run,
    split::{Link, Search},
};

fn links(search: &Search) -> Vec<Link> {
    search.keys.iter().chain(&search.bounds).cloned().collect()
}

impl Planner<'_> {
    /// The node for some clauses of a run, after the memory for those before them.
    pub(super) fn join(&mut self, run: &Run<'_, '_>, clauses: Range<usize>, parent: Option<Input>) -> Node {
        let (mut operands, mut tests, mut check, mut shown) = (Vec::new(), Vec::new(), None, Vec::new());
        let target = parent.map(|input| Target { input, layout: run.layout.clone(), step: None });
        let mut types = Vec::from_iter(
            parent.map(|input| (matches!(input, Input::Tokens(_)), run.columns[..run.widths[clauses.start]].to_vec())),
        );
        operands.extend(target.map(|target| Operand { target, links: Vec::new(), tests: Vec::new() }));
        for (at, clause) in clauses.map(|at| (at, &run.clauses[at])) {
            let text = || caption::of_steps(&Vec::from_iter(clause.stages.iter().flatten().copied()));
            match &clause.kind {
                Kind::Negation(pattern, sense) => {
                    check = Some(Check::Negation(self.negation(run, pattern, *sense).into()));
                    continue;
                }
                Kind::Timer(start, end) => {
                    let mut instant = |term| self.leaves.leaf(Leaf::Instant(run.layout.place(term)));
                    check = Some(Check::Timer { start: instant(start), end: end.map(instant), text: text() });
                    continue;
                }
                Kind::Pattern(pattern) => {
                    shown.extend((!operands.is_empty()).then(|| pattern.text.clone()));
                    let target = self.target(pattern, run.context);
                    operands.push(Operand { target, links: links(&pattern.search), tests: Vec::new() });
                    types.push((false, vec![run.columns[run.widths[at]]]));
                }
                Kind::Filters(_) => shown.extend(clause.tests().iter().any(|tests| !tests.is_empty()).then(text)),
            }
            let leaves = clause.tests().iter().filter_map(|tests| {
                let remembering = clause.added().map(|pattern| self.remembering(tests, pattern, run.context));
                self.leaves.test(remembering.as_ref().unwrap_or(tests), &run.layout)
            });
            operands.last_mut().map_or(&mut tests, |last| &mut last.tests).extend(leaves);
        }
        let (nests, probes) = self.nests(&operands, &run.layout);
        let join = Join { trigger: self.joins.triggers.len() as u32, probes, tests: Vec::new(), is_spare: false };
        self.joins.triggers.push((Trigger { inputs: types, nests, tests, is_specialised: true }, self.leaves.rule));
        let inputs = operands.iter().map(|operand| operand.target.input).collect();
        Node { inputs, work: Work::Join(join), check, caption: shown.join(", "), ..Node::default() }
    }

    fn target(&mut self, pattern: &Pattern<'_>, context: Context<'_>) -> Target {
        let input = Input::Alpha(self.alpha(pattern, context));
        Target { input, layout: Layout::of(pattern.id), step: Some(pattern.id) }
    }

    /// Adds a beta memory for each start of a long join, and gives the join of the last one with the last pattern.
    pub(super) fn stored(&mut self, run: &Run<'_, '_>, clauses: Range<usize>) -> Option<Alternative> {
        let patterns =
            run.clauses[clauses.clone()].iter().filter(|clause| matches!(clause.kind, Kind::Pattern(_))).count();
        let mut node = (patterns > 2).then(|| self.join(run, clauses.start..clauses.start + 2, None))?;
        for at in clauses.start + 2..clauses.start + patterns {
            node.joins_mut().for_each(|join| join.is_spare = true);
            let parent = Input::Tokens(self.push(node));
            node = self.join(run, at..at + 1, Some(parent));
        }
        let Work::Join(join) = node.work else { return None };
        Some(Alternative::Stored(node.inputs, Join { is_spare: true, ..join }))
    }

    fn negation(&mut self, run: &Run<'_, '_>, pattern: &Pattern<'_>, sense: Sense<'_>) -> Negation {
        let (Pattern { id, ty, search, .. }, facts) = (pattern, self.target(pattern, run.context));
        let stage = |search: &Search| {
            let tests = self.remembering(search.tests.iter().flatten(), pattern, run.context);
            Stage {
                probe: self.probe(&facts, &links(search), &run.layout),
                test: self.leaves.test(&tests, &run.layout.with_right(*id)),
                // A row holds the witness that it has chosen, so it cannot move to the next along with others.
                shares_witnesses: search.tests_only_keys() && !matches!(sense, Sense::Best(_)),
            }
        };
        let mut stages = Vec::from_iter(pattern.guards.iter().chain([search]).map(stage));
        let rows =
            Target { input: Input::Tokens(self.joins.nodes.len() as NodeId), layout: run.layout.clone(), step: None };
        // A choice comes to its rows nearest first, whatever their ends.
        let back =
            search.keys.iter().chain(search.bounds.iter().take(if matches!(sense, Sense::Best(_)) { 1 } else { 2 }));
        // No row can wait in a bucket that clones share.
        let is_shared = self.model.types.is_reference(*ty) && !search.keys.is_empty();
        let reverse = (is_shared || !search.bounds.is_empty() || matches!(sense, Sense::Best(_)))
            .then(|| self.probe(&rows, &Vec::from_iter(back.map(Link::mirrored)), &facts.layout));
        let choice = (if let Sense::Best(rank) = sense { Some(rank) } else { None }).map(|rank| {
            let value = facts.layout.place(&rank.value);
            let order = self.leaves.leaf(Leaf::Precedence {
                ty: *ty,
                value: value.clone(),
                descending: false,
                youngest_first: rank.highest,
            });
            if let Some(Stage { probe, .. }) = stages.last_mut() {
                let unbounded = || {
                    let bound = self.leaves.leaf(if rank.highest { Leaf::Nan(value.clone()) } else { Leaf::Unbounded });
                    let caption = caption::of_terms([&rank.value], "");
                    Bounds { order, bound, above: !rank.highest, inclusive: false, end: None, caption }
                };
                probe.range.get_or_insert_with(unbounded).order = order;
            }
            Choice {
                rank: self.leaves.leaf(Leaf::rank(rank, &facts.layout)),
                value,
                tests_only_links: search.tests_only_links(),
            }
        });
        let (bars, text) = (pattern.may_bar.and_then(|step| run.layout.column_of(step)), pattern.text.clone());
        Negation { is_exists: !matches!(sense, Sense::None), stages, choice, reverse, bars, text }
    }
}
