//! `bench --bound` computes a lower bound on the spill loads and stores that any allocation of the code executes.
//!
//! As in Appel and George ("Optimal Spilling for CISC Machines with Few Registers", 2001), a value may move between a
//! register and memory at any point, and only the number of values in registers at once is limited. Every allocation
//! that the checker accepts is a solution of that [`model`] at no higher cost, and the [relaxation](super::relaxation)
//! gives a lower bound for all the solutions. Wherever the model is unsure, it errs in the allocator's favour.
//!
//! One thing reaches across functions: a caller may keep values in the registers that its callee leaves alone. Each
//! register left alone saves the callers at most a store and a load for each call, and costs the callee at least the
//! sum of that register's prices in the relaxation. If the sum is the greater, no allocation gains by leaving a
//! register alone, and the callee is taken to use them all. Otherwise it is taken to use none. So the bounds of the
//! functions hold only as a sum over the program.

mod contents;
mod model;

use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use super::palette::Palette;
use crate::graph::Cfg;
use crate::ids::Table;
use crate::mips::code::{BlockId, Call, Class, Function, Operation, RegisterSet};
use crate::program::SymbolId;
use model::Code;

/// A function with more values live at once than this gets the bound 0, which keeps the model's size in proportion.
const MAX_MODELLED_VALUES: u32 = 512;
/// The cost of keeping a value in memory during a call.
const STORE_AND_LOAD: f64 = 2.0;

/// Computes the bounds of a program's functions, and remembers what their callers need to know of them.
#[derive(Default)]
pub struct LowerBounds {
    callees: FxHashMap<SymbolId, Callee>,
}

#[derive(Clone, Copy)]
struct Callee {
    /// Every allocation of the function changes these registers.
    certain: RegisterSet,
    /// No allocation gains by leaving one of these alone.
    worth_using: RegisterSet,
}

impl LowerBounds {
    /// Returns the function's share of the bound, given how often each block ran to its end. Callees must be added
    /// first.
    pub fn add(&mut self, function: &Function, palette: Palette, counts: &Table<BlockId, u64>) -> u64 {
        let (bound, worth_using) = self.lower_bound(function, palette, counts).unwrap_or_default();
        let certain =
            function.instructions().fold(RegisterSet::EMPTY, |all, instruction| match instruction.operation {
                Operation::Call(call) | Operation::TailCall(call) => all | self.clobbers(call, |callee| callee.certain),
                _ => all,
            });
        self.callees.insert(function.symbol, Callee { certain, worth_using });
        bound
    }

    /// Returns the registers that the call is taken to destroy. The call's own list depends on how its callee happened
    /// to be allocated, so only the `counted` part of it is used.
    fn clobbers(&self, call: Call, counted: fn(Callee) -> RegisterSet) -> RegisterSet {
        let known = call.callee.and_then(|symbol| self.callees.get(&symbol));
        call.clobbers & known.map_or(RegisterSet::ALL, |&callee| counted(callee))
    }

    fn lower_bound(
        &self,
        function: &Function,
        palette: Palette,
        counts: &Table<BlockId, u64>,
    ) -> Option<(u64, RegisterSet)> {
        let (liveness, given_up) = Liveness::trace(function, function.virtual_registers(), MAX_MODELLED_VALUES);
        // After `longjmp`, the end of a block has run more often than its start.
        if !given_up.is_empty() || function.returns_twice || counts[Function::ENTRY] == 0 {
            return None;
        }
        let cfg = Cfg::of(function);
        let entering = contents::on_entry(function, &cfg, &liveness);
        let clobbers = |call| self.clobbers(call, |callee| callee.certain | callee.worth_using);
        let code = Code { function, cfg: &cfg, liveness: &liveness, entering: &entering, counts, clobbers: &clobbers };
        // An argument can wait in its register without the function ever writing to that register.
        let arguments = function.blocks[Function::ENTRY].instructions[0].implicit_definitions();
        let (mut total, mut worth_using) = (0, RegisterSet::EMPTY);
        for class in [Class::Integer, Class::Float] {
            let (mut relaxation, is_plain) = model::build(&code, class, palette.of(class))?;
            let bound = relaxation.lower_bound();
            total += bound.cost.ceil() as u64;
            let register_price: f64 =
                bound.prices.iter().filter(|&&(point, _)| is_plain[point]).map(|&(_, price)| price).sum();
            if register_price >= STORE_AND_LOAD * counts[Function::ENTRY] as f64 {
                worth_using |= palette.of(class) - palette.callee_saved - arguments;
            }
        }
        Some((total, worth_using))
    }
}
