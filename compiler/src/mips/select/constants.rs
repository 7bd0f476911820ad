//! Chooses where to load each constant: outside loops, and once for all the uses that no call separates.
//!
//! That is as early as is ever useful. An allocator that is short of registers makes a constant again nearer its use.
//!
//! ```text
//! loop: li k, 1000; bne x, k, loop   =>   li k, 1000; loop: bne x, k, loop
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{Flow, Loop, LoopId};
use crate::ids::Table;
use crate::mips::code::{Block, BlockId, Constant, Function, Instruction, Register, RegisterSet};
use crate::program::Location;

/// A constant of one instruction leaves a loop that calls only if it is used this often for each entry.
const MIN_USES_ACROSS_CALLS: f32 = 40.0;

/// A loop that makes no more calls than this in each trip counts as making none.
const RARE_CALLS: f32 = 0.25;
/// A call that changes no more registers than this does not count either.
const MAX_LIGHT_CLOBBERS: usize = 12;

/// The registers that selection used for constants, which nothing assigns.
pub type StandIns = FxHashMap<Register, Constant>;

/// Names a stretch of code that has no call in it.
type Stretch = u32;

/// A constant in a register.
#[derive(Clone, Copy)]
struct Site {
    register: Register,
    block: BlockId,
    stretch: Stretch,
    /// A loop throughout which it is to be used, whatever the loop calls.
    scope: Option<LoopId>,
}

/// Replaces each stand-in. Without `share`, every use makes its own.
pub fn place(function: &mut Function, stand_ins: &StandIns, share: bool) {
    let flow = Flow::of(&*function);
    let calls = |&block: &BlockId| {
        let Block { instructions, frequency, .. } = &function.blocks[block];
        frequency * instructions.iter().filter(|instruction| crowds_registers(instruction)).count() as f32
    };
    let usually_calls = |natural: &Loop| {
        natural.blocks.iter().map(calls).sum::<f32>() > RARE_CALLS * function.blocks[natural.header].frequency
    };
    let mut placer = Placer {
        loop_calls: flow.loops.all.values().map(usually_calls).collect(),
        exit_stretches: Table::filled(0, function.blocks.len()),
        sites: Table::filled(SmallVec::new(), function.registers.len()),
        stretches: 0,
        function,
        flow: &flow,
    };
    for &block in flow.dominators.preorder() {
        placer.visit(block, stand_ins, share);
    }
}

/// Tells whether the instruction is a call that leaves too few caller-saved registers for constants to stay in.
fn crowds_registers(instruction: &Instruction) -> bool {
    (instruction.clobbers() & RegisterSet::INTEGERS).len() > MAX_LIGHT_CLOBBERS
}

struct Placer<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    loop_calls: Table<LoopId, bool>,
    exit_stretches: Table<BlockId, Stretch>,
    stretches: Stretch,
    /// The places where the constant of each stand-in has been made.
    sites: Table<Register, SmallVec<[Site; 2]>>,
}

impl Placer<'_> {
    fn visit(&mut self, block: BlockId, stand_ins: &StandIns, share: bool) {
        let mut stretch = self.entry_stretch(block);
        let [for_cheap, for_dear] =
            [true, false].map(|is_cheap| self.hoisting_place(block, is_cheap).filter(|_| share));
        let old = std::mem::take(&mut self.function.blocks[block].instructions);
        let mut code = Vec::with_capacity(old.len());
        for mut instruction in old {
            let location = instruction.location;
            for source in instruction.sources_mut() {
                let Some(&constant) = stand_ins.get(source) else { continue };
                let known = if share { self.find(*source, block, stretch) } else { None };
                let hoist = if constant.cost() == 1 && !constant.is_load() { for_cheap } else { for_dear };
                *source = known.unwrap_or_else(|| match hoist {
                    Some((above, scope)) => self.hoist(*source, constant, above, scope),
                    None => {
                        let register = self.function.new_register(constant.kind());
                        code.push(Instruction::constant(register, constant, location));
                        self.sites[*source].extend(share.then_some(Site { register, block, stretch, scope: None }));
                        register
                    }
                });
            }
            if instruction.is_call() {
                stretch = self.new_stretch();
            }
            code.push(instruction);
        }
        self.function.blocks[block].instructions = code;
        self.exit_stretches[block] = stretch;
    }

    fn new_stretch(&mut self) -> Stretch {
        self.stretches += 1;
        self.stretches
    }

    fn entry_stretch(&mut self, block: BlockId) -> Stretch {
        let Flow { cfg, dominators, loops } = self.flow;
        let Some(stretch) = dominators.immediate(block).map(|above| self.exit_stretches[above]) else {
            return self.new_stretch();
        };
        let continues = |&from: &BlockId| match loops.innermost(block).filter(|_| dominators.dominates(block, from)) {
            Some(around) => !self.loop_calls[around],
            None => self.exit_stretches[from] == stretch,
        };
        if cfg.predecessors(block).iter().all(continues) { stretch } else { self.new_stretch() }
    }

    /// Finds the block that runs least among those just before the loops around `block`, if it runs less, and its loop.
    fn hoisting_place(&self, block: BlockId, is_cheap: bool) -> Option<(BlockId, LoopId)> {
        let Flow { dominators, loops, .. } = self.flow;
        let frequency = |block: BlockId| self.function.blocks[block].frequency;
        let places = loops.around(block).filter_map(|id| Some((dominators.immediate(loops.all[id].header)?, id)));
        // Across calls a constant needs a callee-saved register, and a cheap one would often fit in a delay slot
        // anyway.
        let repays = |&(above, id): &(BlockId, LoopId)| {
            !is_cheap || !self.loop_calls[id] || frequency(block) >= MIN_USES_ACROSS_CALLS * frequency(above)
        };
        let best = places.filter(repays).min_by(|first, second| frequency(first.0).total_cmp(&frequency(second.0)));
        best.filter(|&(above, _)| frequency(above) < frequency(block))
    }

    /// Blocks come in the order of the dominator tree, so a site that does not dominate this one is finished with.
    fn find(&mut self, stand_in: Register, block: BlockId, stretch: Stretch) -> Option<Register> {
        let Flow { dominators, loops, .. } = self.flow;
        let sites = &mut self.sites[stand_in];
        sites.retain(|site| dominators.dominates(site.block, block));
        if sites.len() > 8 {
            sites.remove(0);
        }
        let serves =
            |site: &&Site| site.stretch == stretch || site.scope.is_some_and(|scope| loops.contains(scope, block));
        sites.iter().rfind(serves).map(|site| site.register)
    }

    fn hoist(&mut self, stand_in: Register, constant: Constant, above: BlockId, scope: LoopId) -> Register {
        let stretch = self.exit_stretches[above];
        let is_at_hand = |site: &&Site| site.stretch == stretch && self.flow.dominators.dominates(site.block, above);
        let register = self.sites[stand_in].iter().find(is_at_hand).map(|site| site.register).unwrap_or_else(|| {
            let register = self.function.new_register(constant.kind());
            let made = Instruction::constant(register, constant, Location::NONE);
            self.function.blocks[above].insert_before_terminator([made]);
            register
        });
        self.sites[stand_in].push(Site { register, block: above, stretch, scope: Some(scope) });
        register
    }
}
