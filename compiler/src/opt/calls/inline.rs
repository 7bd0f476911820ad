//! Chooses the calls that are replaced by copies of their functions.
//!
//! Callers come after their callees, so a callee is judged by its size once optimised. A copy is made where it is no
//! larger than the call, where it is the only one, or where the call is busy and the copies together stay small.
//! Where the whole callee is too large, its [fast path](fast_path) is judged in the same way.
//!
//! ```text
//! twice(x): return x + x
//! y = twice(a)             =>   y = a + a
//! ```

use std::rc::Rc;

use mipskit_sort::StableSort;

use super::splice::expanded;
use super::{agrees, fast_path, is_fragile, returns_twice, uses_its_record};
use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::analysis::{CallGraph, Hotness, cost, ranking, specialised};
use crate::options::Level;
use crate::program::{Globals, Inline, Passing, Symbols};
use crate::tac::references::may_inline;
use crate::tac::{Block, BlockId, Call, Function, Likelihood};

/// Sizes are in instructions. Beyond this, a caller takes only tiny or very busy callees.
const MAX_CALLER_SIZE: u32 = 3000;
/// Even `always_inline` stops here, since each function of a chain may double the size of the last.
const MAX_FORCED_CALLER_SIZE: u32 = 30_000;
/// `always_inline` may add this much to a program, and so many times the program's own size.
const FORCED_GROWTH: (u32, u32) = (50_000, 20);
/// Copied code is optimised again at each level, so a long chain of calls is cut into lengths.
const MAX_DEPTH: u32 = 7;
/// All the copies of one busy callee may add this much.
const MAX_GROWTH: f32 = 360.0;
/// One copy may add this much if the callee usually calls nothing and has no loop. Any other callee gains less by it.
const LEAF_ALLOWANCE: f32 = 60.0;
const OTHER_ALLOWANCE: f32 = 36.0;
/// Each constant argument allows this much more.
const CONSTANT_ALLOWANCE: f32 = 6.0;
/// Code that runs this often for each call of its function counts as usually run.
const USUAL_FREQUENCY: f32 = 0.4;
/// Code that runs more often than this for each call is in a loop.
const LOOP_FREQUENCY: f32 = 1.5;
/// The allowances shrink in a program that is larger than this, down to `MIN_SCALE` of them.
const SMALL_PROGRAM: f32 = 10_000.0;
const MIN_SCALE: f32 = 0.4;
/// A caller's [rank](ranking) decides how far its allowances shrink: not at all for the busiest callers, and most for
/// the least busy.
const FAVOURED_RANK: f32 = 0.2;
const LOWEST_RANK: f32 = 0.6;
const RANK_WEIGHT: f32 = 4.0;
/// Copies do not share their slots, so each adds its bytes to the caller's record.
const SMALL_RECORD: u32 = 256;
const LARGE_RECORD: u32 = 16 << 10;
/// A callee that adds no more than this costs about as much to call as to run.
const TINY: u32 = 12;
/// No caller grows beyond this, even by tiny callees or on the word of a profile.
const MAX_BUSY_CALLER_SIZE: u32 = 10_000;
/// A larger callee is not worth measuring with its constant arguments folded in.
const MAX_SPECIALISED_SIZE: u32 = 600;
/// A profile allows a copy to add an instruction for each so many calls in a million steps, and at most so many.
const MEASURED_GROWTH: (f32, u32) = (3.0, 1200);

#[derive(Clone, Copy)]
struct Summary {
    size: u32,
    record: u32,
    has_loops: bool,
    /// The function's usual paths call nothing.
    is_leaf: bool,
    /// The code is just a function's fast path.
    is_part: bool,
}

impl Summary {
    fn of(function: &Function, flow: &Flow, likelihood: &Likelihood) -> Self {
        let calls = |(id, block): (BlockId, &Block)| likelihood.frequency[id] * block.calls().count() as f32;
        Self {
            size: cost::function_size(function),
            record: record_size(function),
            has_loops: !flow.loops.all.is_empty(),
            is_leaf: function.blocks.iter().map(calls).sum::<f32>() < USUAL_FREQUENCY,
            is_part: false,
        }
    }
}

pub struct Inliner<'a> {
    graph: &'a CallGraph,
    globals: &'a Globals,
    level: Level,
    heat: Vec<u32>,
    /// How many calls of each function are left.
    sites: Vec<u32>,
    growth: Vec<u32>,
    /// What `always_inline` may still add.
    forced_room: u32,
    /// The share of the usual limits that applies in each caller. In a large program, most calls matter little.
    scales: Vec<f32>,
    /// How deeply copies are nested in each function.
    depth: Vec<u32>,
    /// The summaries of the functions that are finished and can be copied.
    summaries: Vec<Option<Summary>>,
    /// The [fast paths](fast_path) of the finished functions that have one.
    fast_paths: Vec<Option<Rc<(Function, Summary)>>>,
    /// Fast paths are copied only once, since each copy still calls its function.
    pub copies_fast_paths: bool,
}

impl<'a> Inliner<'a> {
    pub fn new(functions: &[Function], graph: &'a CallGraph, globals: &'a Globals, level: Level) -> Self {
        let mut sites = vec![0; functions.len()];
        graph.callees.iter().flatten().for_each(|&callee| sites[callee] += 1);
        let (heat, growth, summaries) = (graph.heat(functions, globals), vec![0; sites.len()], vec![None; sites.len()]);
        let size: u32 = functions.iter().map(cost::function_size).sum();
        let forced_room = size.saturating_mul(FORCED_GROWTH.1).saturating_add(FORCED_GROWTH.0);
        let usual = (SMALL_PROGRAM / size.max(1) as f32).sqrt().clamp(MIN_SCALE, 1.0);
        let scale =
            |rank: f32| usual.powf((rank - FAVOURED_RANK).clamp(0.0, LOWEST_RANK - FAVOURED_RANK) * RANK_WEIGHT);
        let scales = match usual < 1.0 {
            true => ranking::ranks(functions, graph).into_iter().map(scale).collect(),
            false => vec![1.0; functions.len()],
        };
        Self {
            graph,
            globals,
            level,
            heat,
            scales,
            depth: growth.clone(),
            fast_paths: vec![None; sites.len()],
            copies_fast_paths: false,
            sites,
            growth,
            forced_room,
            summaries,
        }
    }

    /// From now on the function may be copied.
    pub fn finish(&mut self, number: usize, function: &Function) {
        if self.sites[number] == 0 || !can_be_copied(function, &self.globals.symbols) {
            return;
        }
        let flow = Flow::of(function);
        let likelihood = Likelihood::of(function, &flow);
        if function.calls().all(|call| self.graph.callee(call) != Some(number)) {
            self.summaries[number] = Some(Summary::of(function, &flow, &likelihood));
        }
        if self.copies_fast_paths
            && let Some(part) = fast_path::of(function, &flow, &likelihood)
        {
            let flow = Flow::of(&part);
            let summary = Summary::of(&part, &flow, &Likelihood::of(&part, &flow));
            self.fast_paths[number] = Some(Rc::new((part, Summary { is_part: true, ..summary })));
        }
    }

    /// Returns the caller with the chosen calls replaced, if there are any.
    pub fn run(&mut self, number: usize, functions: &[Function]) -> Option<Function> {
        let caller = &functions[number];
        let candidate = |call: &Call| {
            self.graph
                .callee(call)
                .filter(|&callee| self.summaries[callee].is_some() || self.fast_paths[callee].is_some())
                .filter(|&callee| agrees(call, &functions[callee]))
                .filter(|&callee| may_inline(caller, &functions[callee]))
        };
        if !caller.calls().any(|call| candidate(call).is_some()) || is_fragile(caller, &self.globals.symbols) {
            return None;
        }
        let flow = Flow::of(caller);
        let hotness = Hotness::of(caller, &flow, self.heat[number]);
        let mut sites = Vec::new();
        for (block, contents) in caller.blocks.iter() {
            for (index, call) in contents.calls().enumerate() {
                sites.extend(candidate(call).map(|callee| Site {
                    block,
                    index,
                    call,
                    callee,
                    heat: hotness.heat(block),
                    frequency: hotness.weight[block],
                    measured: hotness.measured(block),
                    is_rare: hotness.is_rare(block),
                    scale: if hotness.weight[block] > LOOP_FREQUENCY {
                        self.scales[number].sqrt()
                    } else {
                        self.scales[number]
                    },
                }));
            }
        }
        sites.stable_sort_by(|first, second| second.frequency.total_cmp(&first.frequency));
        let mut whole = Summary {
            size: cost::function_size(caller),
            record: record_size(caller),
            has_loops: false,
            is_leaf: false,
            is_part: false,
        };
        let parts: Vec<_> = sites.iter().map(|site| self.fast_paths[site.callee].clone()).collect();
        let mut chosen: Table<BlockId, Vec<(usize, &Function)>> = Table::filled(Vec::new(), caller.blocks.len());
        for (site, part) in sites.iter().zip(&parts) {
            let entire = self.summaries[site.callee].map(|summary| (&functions[site.callee], summary));
            let part = part.as_deref().map(|(part, summary)| (part, *summary));
            for (callee, mut summary) in entire.into_iter().chain(part) {
                let arguments = &site.call.arguments;
                if site.heat > 0
                    && summary.size <= MAX_SPECIALISED_SIZE
                    && arguments.iter().any(|argument| argument.as_constant().is_some())
                {
                    summary.size = specialised::size(callee, arguments);
                }
                if self.is_worthwhile(site, callee, summary, whole, self.graph.is_recursive[number]) {
                    (whole.size, whole.record) =
                        (whole.size + summary.size, whole.record.saturating_add(summary.record));
                    self.depth[number] = self.depth[number].max(self.depth[site.callee] + 1);
                    self.count_copy(site.callee, callee, summary.is_part);
                    chosen[site.block].push((site.index, callee));
                    break;
                }
            }
        }
        chosen.values().any(|sites| !sites.is_empty()).then(|| expanded(caller, chosen))
    }

    fn is_worthwhile(
        &mut self,
        site: &Site,
        callee: &Function,
        summary: Summary,
        caller: Summary,
        is_recursive: bool,
    ) -> bool {
        let arguments = &site.call.arguments;
        let added = summary.size.saturating_sub(4 + arguments.len() as u32);
        if added == 0 && summary.record == 0 && !summary.is_part {
            return true;
        }
        let fits_by_force = caller.size + added <= MAX_FORCED_CALLER_SIZE && added <= self.forced_room;
        if callee.attributes.inline == Inline::Always && fits_by_force && !summary.is_part {
            self.forced_room -= added;
            return true;
        }
        let is_last = !summary.is_part && self.sites[site.callee] == 1 && !self.graph.address_taken[site.callee];
        let is_roomy = !is_recursive && is_last && caller.record.saturating_add(summary.record) <= LARGE_RECORD;
        let is_hinted = callee.attributes.inline == Inline::Hinted;
        let is_tiny = is_hinted && added <= TINY;
        let earned = site.measured.map_or(0, |runs| ((runs / MEASURED_GROWTH.0) as u32).min(MEASURED_GROWTH.1));
        let is_busy = added <= earned;
        if caller.size + added > if is_tiny || is_busy { MAX_BUSY_CALLER_SIZE } else { MAX_CALLER_SIZE }
            || summary.record > if is_recursive { SMALL_RECORD / 4 } else { SMALL_RECORD } && !is_roomy
        {
            return false;
        }
        if self.depth[site.callee] >= MAX_DEPTH {
            return false;
        }
        let is_cold = site.is_rare && !is_busy;
        if is_last && !self.graph.exported[site.callee] {
            return !is_cold || self.heat[site.callee] <= 1 || added < 40;
        }
        if self.level < Level::O2 || is_cold || site.heat == 0 {
            return false;
        }
        if is_tiny || is_busy {
            return true;
        }
        let copies = self.sites[site.callee].min(4);
        let room = MAX_GROWTH * site.scale * if added < 20 { 3.0 } else { 1.0 };
        let accepts = added as f32 <= site.scale * allowance(site, summary, is_hinted || is_last)
            && (self.growth[site.callee] + added * copies) as f32 <= room;
        self.growth[site.callee] += if accepts { added } else { 0 };
        accepts
    }

    fn count_copy(&mut self, number: usize, callee: &Function, is_part: bool) {
        self.sites[number] = self.sites[number].saturating_sub(1);
        if is_part || self.sites[number] > 0 || !self.graph.is_closed(number) {
            callee.calls().filter_map(|call| self.graph.callee(call)).for_each(|inner| self.sites[inner] += 1);
        }
    }
}

/// Returns how many instructions a copy may add to a small program, where no profile has earned it more.
fn allowance(site: &Site, callee: Summary, is_favoured: bool) -> f32 {
    let constants = site.call.arguments.iter().filter(|argument| argument.as_temp().is_none()).count();
    let base = if callee.is_leaf && !callee.has_loops { LEAF_ALLOWANCE } else { OTHER_ALLOWANCE };
    let share = if site.frequency > LOOP_FREQUENCY { 1.5 } else { (site.frequency / USUAL_FREQUENCY).min(1.0) };
    (base + CONSTANT_ALLOWANCE * constants.min(3) as f32) * share * if is_favoured { 2.0 } else { 1.0 }
}

struct Site<'a> {
    block: BlockId,
    /// The position of the call among the block's calls.
    index: usize,
    call: &'a Call,
    callee: usize,
    heat: u32,
    frequency: f32,
    measured: Option<f32>,
    is_rare: bool,
    /// The share of the usual limits that applies.
    scale: f32,
}

pub fn can_be_copied(function: &Function, symbols: &Symbols) -> bool {
    function.attributes.inline != Inline::Never
        && function.attributes.marks.is_empty()
        && function.signature.passing != Passing::Variadic
        && function.blocks.values().all(|block| block.label.is_none())
        && !uses_its_record(function)
        && !returns_twice(function, symbols)
}

fn record_size(function: &Function) -> u32 {
    function.slots.values().fold(0, |total, slot| total.saturating_add(slot.size))
}
