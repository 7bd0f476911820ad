//! Liveness analysis. A value is *live* at a point if some path from there reads the value before writing it.
//!
//! ```text
//!                       live afterwards
//! li    %a, 1           %a
//! li    %b, 2           %a %b
//! addu  %c, %a, %b      %a %c
//! sw    %c, 0(%a)       nothing
//! ```
//!
//! Each value is traced backwards from its uses to its definitions (Brandner and others, "Computing Liveness Sets for
//! SSA-Form Programs"; the method does not need SSA). That takes time in proportion to the size of the answer, whereas
//! a bit for every value in every block would be quadratic. Physical registers are never live from one block to the
//! next.

use crate::graph::Lists;
use crate::ids::Table;
use crate::mips::code::{BlockId, Function, Instruction, Register, RegisterSet};

#[derive(Clone)]
pub struct Liveness {
    live_in: Lists<Register>,
    live_out: Lists<Register>,
}

impl Default for Liveness {
    /// Returns the liveness of a function with no blocks.
    fn default() -> Self {
        Self { live_in: Lists::group::<BlockId>(0, &[]), live_out: Lists::group::<BlockId>(0, &[]) }
    }
}

const NO_BLOCK: BlockId = BlockId(u32::MAX);

impl Liveness {
    /// Computes the live-in and live-out list of every block. The lists are sorted.
    pub fn of(function: &Function) -> Self {
        Self::trace(function, function.virtual_registers(), u32::MAX).0
    }

    /// Traces each of `values` in turn, but gives up on a value that enters a block where `limit` values are already
    /// live. It also returns the values that it gave up on. The liveness is complete only if there are none.
    pub fn trace(function: &Function, values: impl Iterator<Item = Register>, limit: u32) -> (Self, Vec<Register>) {
        let (exposed, defined) = summarize(function);
        let predecessors = function.predecessors();
        let count = function.blocks.len();
        // Each table holds the latest value that was found to be defined in, live into or live out of each block.
        let [mut is_defined, mut is_in, mut is_out] = [(); 3].map(|()| Table::filled(Register::ZERO, count));
        let mut live_count = Table::filled(0, count);
        let (mut live_in, mut live_out, mut given_up, mut work) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for value in values.filter(|&value| !exposed.of(value).is_empty()) {
            defined.of(value).iter().for_each(|&block| is_defined[block] = value);
            work.extend(exposed.of(value));
            while let Some(block) = work.pop() {
                if std::mem::replace(&mut is_in[block], value) == value {
                    continue;
                }
                if live_count[block] == limit {
                    given_up.push(value);
                    work.clear();
                    break;
                }
                live_count[block] += 1;
                live_in.push((block, value));
                for &predecessor in &predecessors[block] {
                    if std::mem::replace(&mut is_out[predecessor], value) != value {
                        live_out.push((predecessor, value));
                        work.extend((is_defined[predecessor] != value).then_some(predecessor));
                    }
                }
            }
        }
        (Self { live_in: Lists::group(count, &live_in), live_out: Lists::group(count, &live_out) }, given_up)
    }

    pub fn live_in(&self, block: BlockId) -> &[Register] {
        self.live_in.of(block)
    }

    pub fn live_out(&self, block: BlockId) -> &[Register] {
        self.live_out.of(block)
    }

    /// Visits every instruction, with the set that is live just after it. Each block is walked from its end.
    pub fn walk(&self, function: &Function, mut visit: impl FnMut(BlockId, &Instruction, &LiveSet)) {
        let mut live = LiveSet::new(function);
        for (id, block) in function.blocks.iter() {
            live.reset(self.live_out(id));
            for instruction in block.instructions.iter().rev() {
                visit(id, instruction, &live);
                live.step_back(instruction);
            }
        }
    }
}

/// Returns, for each value, the blocks that read it before writing it, and the blocks that write it.
fn summarize(function: &Function) -> (Lists<BlockId>, Lists<BlockId>) {
    let count = function.registers.len();
    let (mut seen_in, mut defined_in) = (Table::filled(NO_BLOCK, count), Table::filled(NO_BLOCK, count));
    let (mut exposed, mut defined) = (Vec::new(), Vec::new());
    for (id, block) in function.blocks.iter() {
        for instruction in &block.instructions {
            for value in values_read(instruction) {
                if std::mem::replace(&mut seen_in[value], id) != id {
                    exposed.push((value, id));
                }
            }
            if let Some(value) = value_written(instruction) {
                seen_in[value] = id;
                if std::mem::replace(&mut defined_in[value], id) != id {
                    defined.push((value, id));
                }
            }
        }
    }
    (Lists::group(count, &exposed), Lists::group(count, &defined))
}

/// Returns the virtual registers that the instruction reads, without repeats.
pub fn values_read(instruction: &Instruction) -> impl Iterator<Item = Register> + Clone + use<> {
    let (mut values, mut count) = ([Register::ZERO; 4], 0);
    let updated = instruction.destination.filter(|_| instruction.reads_destination());
    for value in instruction.sources().iter().copied().chain(updated) {
        if value.is_virtual() && !values.contains(&value) {
            values[count] = value;
            count += 1;
        }
    }
    values.into_iter().take(count)
}

pub fn value_written(instruction: &Instruction) -> Option<Register> {
    instruction.destination.filter(|value| value.is_virtual())
}

/// Returns the physical registers that the instruction writes or destroys.
pub fn registers_written(instruction: &Instruction) -> RegisterSet {
    let named: RegisterSet = instruction.destination.into_iter().filter(|register| register.is_physical()).collect();
    named | instruction.implicit_definitions() | instruction.clobbers()
}

/// Returns the physical registers that are live before the instruction, given those that are live after it.
pub fn registers_live_before(instruction: &Instruction, after: RegisterSet) -> RegisterSet {
    let updated = instruction.destination.filter(|register| register.is_physical() && instruction.reads_destination());
    let named = instruction.sources().iter().copied().filter(|register| register.is_physical()).chain(updated);
    (after - registers_written(instruction)) | named.collect() | instruction.implicit_uses()
}

/// The registers that are live at one point. Inserting, removing and testing take constant time (this is Briggs and
/// Torczon's sparse set).
pub struct LiveSet {
    values: Vec<Register>,
    position: Table<Register, u32>,
    pub physical: RegisterSet,
}

impl LiveSet {
    pub fn new(function: &Function) -> Self {
        Self { values: Vec::new(), position: Table::filled(0, function.registers.len()), physical: RegisterSet::EMPTY }
    }

    pub fn reset(&mut self, values: &[Register]) {
        self.values.clear();
        self.physical = RegisterSet::EMPTY;
        values.iter().for_each(|&value| self.insert(value));
    }

    pub fn values(&self) -> &[Register] {
        &self.values
    }

    pub fn contains(&self, value: Register) -> bool {
        self.values.get(self.position[value] as usize) == Some(&value)
    }

    pub fn insert(&mut self, value: Register) {
        if !self.contains(value) {
            self.position[value] = self.values.len() as u32;
            self.values.push(value);
        }
    }

    pub fn remove(&mut self, value: Register) {
        if self.contains(value) {
            let position = self.position[value];
            self.values.swap_remove(position as usize);
            if let Some(&moved) = self.values.get(position as usize) {
                self.position[moved] = position;
            }
        }
    }

    /// Moves from just after the instruction to just before it.
    pub fn step_back(&mut self, instruction: &Instruction) {
        value_written(instruction).into_iter().for_each(|value| self.remove(value));
        values_read(instruction).for_each(|value| self.insert(value));
        self.physical = registers_live_before(instruction, self.physical);
    }
}
