//! Scheduling of finished code, piece by piece. Each starts with the pipeline as its likeliest predecessor leaves it,
//! and is judged by how soon its successors get going. Its delay slot takes one of its own instructions where that
//! saves a cycle, which it does not if the instruction was hiding a stall.
//!
//! ```text
//! addiu p, p, 4; bne i, n, top; nop   =>   bne i, n, top; addiu p, p, 4
//! ```

use std::cmp::Reverse;

use mipskit_isa::CpuModel;
use mipskit_sort::StableSort;

use super::dependences::{Graph, MAX_NODES, Nodes, members};
use super::pipeline::{Pipeline, Step};
use super::{fill, list};
use crate::ids::Table;
use crate::mips::Pass;
use crate::mips::code::{Function, Instruction};
use crate::mips::listing::{Listing, Piece, PieceId};
use crate::mips::unit::Unit;

/// This many of a piece's instructions are tried in its slot.
const SLOT_TRIALS: usize = 4;
/// This many of a successor's instructions are timed.
const LOOKAHEAD: usize = 4;

pub fn run(listing: &mut Listing, function: &Function, unit: &Unit) {
    let (reorders, fills) = (unit.runs(Pass::Schedule), unit.runs(Pass::DelaySlots) && !unit.is_spim());
    if !reorders && !fills {
        return;
    }
    let cpu = &unit.options.cpu;
    let order = listing.order();
    let sources = likeliest_sources(listing, &order);
    let mut scheduler = Scheduler { function, cpu, reorders, fills, exits: Table::filled(None, listing.pieces.len()) };
    let mut early = Vec::new();
    for &id in &order {
        early.extend(sources[id].filter(|&source| scheduler.exits[source].is_none()).map(|source| (id, source)));
        scheduler.schedule(listing, id, sources[id]);
    }
    // The top of a loop was done before its bottom.
    for (id, source) in early {
        if scheduler.exits[source].as_ref().is_some_and(|exit| !exit.is_idle()) {
            let piece = &mut listing.pieces[id];
            piece.body.extend(piece.slot.take());
            scheduler.schedule(listing, id, Some(source));
        }
    }
    if fills {
        let lengths: Table<PieceId, usize> = listing.pieces.values().map(|piece| piece.body.len()).collect();
        let entries = sources.values().map(|&source| scheduler.entry(source)).collect();
        fill::run(listing, function, unit.options, &order, entries);
        // A piece that has lost an instruction to its predecessor may no longer need another to hide a stall.
        scheduler.exits.grow(listing.pieces.len(), None);
        for id in listing.order() {
            let piece = &listing.pieces[id];
            if piece.jump.is_some()
                && piece.slot.is_none()
                && !piece.body.is_empty()
                && lengths.get(id) != Some(&piece.body.len())
            {
                scheduler.schedule(listing, id, None);
            }
        }
    }
}

fn likeliest_sources(listing: &Listing, order: &[PieceId]) -> Table<PieceId, Option<PieceId>> {
    let mut best = Table::filled((0.0, None), listing.pieces.len());
    for &id in order {
        let piece = &listing.pieces[id];
        for (successor, share) in piece.ways() {
            if piece.frequency * share > best[successor].0 {
                best[successor] = (piece.frequency * share, Some(id));
            }
        }
    }
    best.into_values().map(|(_, source)| source).collect()
}

struct Scheduler<'a> {
    function: &'a Function,
    cpu: &'a CpuModel,
    reorders: bool,
    fills: bool,
    exits: Table<PieceId, Option<Pipeline>>,
}

/// An order of a graph's nodes, and the time that it leads to.
struct Plan {
    order: Vec<usize>,
    has_slot: bool,
    exit: Pipeline,
    cost: f32,
}

/// The last part of a piece, which has its jump.
struct Ending<'a> {
    graph: Graph,
    entry: Pipeline,
    jump: Option<usize>,
    /// The first instructions of each successor, with its probability.
    onward: &'a [(Vec<Step>, f32)],
    reorders: bool,
    has_delay: bool,
}

impl Scheduler<'_> {
    fn entry(&self, source: Option<PieceId>) -> Pipeline {
        source.and_then(|source| self.exits[source].clone()).unwrap_or_else(|| Pipeline::idle(self.cpu))
    }

    fn schedule(&mut self, listing: &mut Listing, id: PieceId, source: Option<PieceId>) {
        let piece = &listing.pieces[id];
        let is_call = piece.jump.is_some_and(|jump| jump.is_call());
        let start_of =
            |to: PieceId| listing.pieces[to].instructions().take(LOOKAHEAD).map(|it| Step::of(it, self.cpu)).collect();
        let looks_ahead = !is_call && piece.targets.len() <= 1;
        let onward: Vec<_> = piece.ways().filter(|_| looks_ahead).map(|(to, share)| (start_of(to), share)).collect();
        let code: Vec<Instruction> = piece.instructions().copied().collect();

        let (mut pipeline, mut arranged, mut has_slot) = (self.entry(source), Vec::with_capacity(code.len()), false);
        let mut parts = code.rchunks(MAX_NODES).rev().peekable();
        while let Some(part) = parts.next() {
            let is_last = parts.peek().is_none();
            let ending = Ending {
                graph: Graph::of(part, self.function, self.cpu, |_| [None; 2]),
                entry: pipeline,
                jump: piece.jump.filter(|_| is_last).map(|_| part.len() - 1),
                onward: if is_last { &onward } else { &[] },
                reorders: self.reorders,
                has_delay: self.fills,
            };
            let plan = ending.best_plan();
            arranged.extend(ending.graph.arrange(&plan.order));
            (pipeline, has_slot) = (plan.exit, plan.has_slot);
        }
        self.exits[id] = Some(if is_call { Pipeline::idle(self.cpu) } else { pipeline });
        let Piece { body, jump, slot, .. } = &mut listing.pieces[id];
        *slot = arranged.pop_if(|_| has_slot);
        arranged.pop_if(|_| jump.is_some());
        *body = arranged;
    }
}

impl Ending<'_> {
    fn best_plan(&self) -> Plan {
        let nodes = &self.graph.nodes;
        let mut best = self.plan_with(None);
        if self.jump.is_none() || !self.has_delay {
            return best;
        }
        let fits = |&node: &usize| {
            nodes[node].successors == 0 && Some(node) != self.jump && nodes[node].instruction.fits_slot()
        };
        let mut candidates: Vec<usize> = members(self.graph.all()).filter(fits).collect();
        candidates.stable_sort_by_key(|&node| (nodes[node].step.latency, Reverse(node)));
        for node in candidates.into_iter().take(SLOT_TRIALS) {
            let plan = self.plan_with(Some(node));
            // An empty slot may yet be filled from a successor, so half a cycle is not enough.
            if plan.cost < best.cost - if best.has_slot { 0.0 } else { 0.5 } {
                best = plan;
            }
            if best.has_slot && self.is_perfect(&best) {
                break;
            }
        }
        best
    }

    /// Tells whether the plan neither stalls nor leaves anything to wait for.
    fn is_perfect(&self, plan: &Plan) -> bool {
        let nop = u32::from(self.jump.is_some() && self.has_delay && !plan.has_slot);
        plan.exit.time == self.entry.time + plan.order.len() as u32 + nop && plan.exit.is_idle()
    }

    /// Returns the better of the present order and the one that starts the longest chains first.
    fn plan_with(&self, slot: Option<usize>) -> Plan {
        let wanted =
            self.jump.into_iter().chain(slot).fold(self.graph.all(), |wanted: Nodes, node| wanted & !(1 << node));
        let unchanged = self.judge(members(wanted).collect(), slot);
        if !self.reorders || self.is_perfect(&unchanged) {
            return unchanged;
        }
        let by_height = |node: usize, wait, _| (wait, Reverse(self.graph.nodes[node].height), node);
        let listed = self.judge(list(&self.graph, wanted, self.entry.clone(), by_height), slot);
        if listed.cost < unchanged.cost { listed } else { unchanged }
    }

    fn judge(&self, mut order: Vec<usize>, slot: Option<usize>) -> Plan {
        order.extend(self.jump.into_iter().chain(slot));
        let mut exit = self.entry.after(self.graph.steps(&order));
        exit.time += u32::from(self.jump.is_some() && self.has_delay && slot.is_none());
        let delay = |(steps, share): &(Vec<Step>, f32)| share * (exit.after(steps).time - exit.time) as f32;
        let cost = (exit.time - self.entry.time) as f32 + self.onward.iter().map(delay).sum::<f32>();
        Plan { order, has_slot: slot.is_some(), exit, cost }
    }
}
