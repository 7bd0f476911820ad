//! The symbolic checker, modelled on regalloc2's. It proves, for every path and without running anything, that each
//! instruction reads the same values as it did before allocation.
//!
//! It steps through both versions of the function together, and keeps a symbol for the contents of each *place*. The
//! places are the original's registers, and the physical registers and spill slots of the allocated code. A copy, spill
//! or reload moves a symbol from place to place within its own version, and a constant is its own symbol. Every other
//! instruction must appear in both versions and read the same symbols in both. Its result gets a new symbol.
//!
//! ```text
//! original           allocated                what the checker learns
//! lw   %a, 0($sp)    lw     $t0, 0($sp)       %a and $t0 hold x
//!                    spill  $t0 to slot 0     slot 0 holds x
//! lw   %b, 4($sp)    lw     $t0, 4($sp)       %b and $t0 hold y
//! sw   %a, 8($sp)    sw     $t0, 8($sp)       error: %a is x, but $t0 is y
//! ```
//!
//! Where paths join, two places still share a symbol only if they did on every path.
//!
//! Thousands of values may be live through thousands of blocks. Nearly all of them are then *pre-spilled* (see
//! [`prepare`]), which means that each lives in one slot throughout. No facts about those values are carried from block
//! to block. A block that touches one may assume that its slot holds it on entry, and must leave it there. By
//! induction, the slot always holds it.
//!
//! The checker trusts none of its inputs. It uses liveness only to forget facts, and it proves the claim about each
//! pre-spilled value, so a mistake in either cannot make it accept a wrong program.

use std::collections::BTreeSet;

use mipskit_sort::{CollectByInsertion, StableSort};
use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness::{Liveness, registers_written, value_written, values_read};
use super::palette::Palette;
use super::prepare::{self, PreSpilled};
use super::problem::Problem;
use super::spilling::Backing;
use crate::graph::Cfg;
use crate::ids::{Id, Table};
use crate::mips::code::{BlockId, Constant, Function, Instruction, Kind, Operation, Register, RegisterSet, SlotId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Place {
    Original(Register),
    Real(Register),
    Slot(SlotId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Symbol {
    Constant(Constant),
    Opaque(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Contents {
    symbol: Symbol,
    /// The contents were once moved as a word or a single, which loses half of a double.
    is_narrow: bool,
}

/// The facts that hold between two blocks, sorted by place. Opaque symbols are numbered in order of appearance.
type Facts = Vec<(Place, Contents)>;

/// Judges the code of an answer. An error numbers blocks and instructions as the problem does.
pub fn check_answer(problem: &Problem, allocated: &Function) -> Result<(), String> {
    check(&problem.function, allocated, problem.palette, &PreSpilled::new())
}

/// Returns an error unless `allocated` is a correct allocation of `original` to the registers of `palette`.
pub fn check(
    original: &Function,
    allocated: &Function,
    palette: Palette,
    pre_spilled: &PreSpilled,
) -> Result<(), String> {
    let mut pairs = original.blocks.values().zip(allocated.blocks.values());
    if original.blocks.len() != allocated.blocks.len() || pairs.any(|(old, new)| old.successors != new.successors) {
        return Err("the control flow has changed".into());
    }
    let tracked = original.virtual_registers().filter(|value| !pre_spilled.contains_key(value));
    let (cfg, (liveness, _)) = (Cfg::of(original), Liveness::trace(original, tracked, u32::MAX));
    let owners = owners(pre_spilled)?;
    let mut checker =
        Checker { original, allocated, palette, pre_spilled, owners, places: FxHashMap::default(), symbols: 0 };
    let mut at_entry: Table<BlockId, Option<Facts>> = Table::filled(None, original.blocks.len());
    original.reserved.iter().for_each(|register| checker.define(register, register));
    for &unwritten in liveness.live_in(Function::ENTRY) {
        let symbol = Symbol::Constant(prepare::zero(original.kind(unwritten)));
        checker.places.insert(Place::Original(unwritten), Contents { symbol, is_narrow: false });
    }
    at_entry[Function::ENTRY] = Some(checker.facts(liveness.live_in(Function::ENTRY)));
    let mut work = BTreeSet::new();
    work.insert((0, Function::ENTRY));
    // Facts only ever weaken, so a check that fails on the way to the fixed point would also fail there.
    while let Some((_, block)) = work.pop_first() {
        checker.assume(at_entry[block].as_deref().unwrap_or_default());
        checker.block(block).map_err(|problem| format!("in block {}, {problem}", block.0))?;
        if cfg.predecessors(block).len() == 1 {
            // Only a join needs its old facts again.
            at_entry[block] = None;
        }
        for &successor in cfg.successors(block) {
            let arriving = checker.facts(liveness.live_in(successor));
            let met = Some(meet(at_entry[successor].as_ref().unwrap_or(&arriving), &arriving));
            if at_entry[successor] != met {
                at_entry[successor] = met;
                work.insert((cfg.position(successor), successor));
            }
        }
    }
    Ok(())
}

/// Maps each slot to the pre-spilled value that lives in it. Two values in one slot are an error.
fn owners(pre_spilled: &PreSpilled) -> Result<FxHashMap<SlotId, Register>, String> {
    let mut owners = FxHashMap::default();
    for (&value, &backing) in pre_spilled {
        if let Backing::Slot(slot) = backing
            && let Some(other) = owners.insert(slot, value)
        {
            return Err(format!("{value} and {other} both live in {slot}"));
        }
    }
    Ok(owners)
}

/// Returns the facts that hold on both of two paths.
fn meet(first: &Facts, second: &Facts) -> Facts {
    let mut numbers = FxHashMap::default();
    let both = first.iter().filter_map(|&(place, one)| {
        let other = second[second.binary_search_by_key(&place, |fact| fact.0).ok()?].1;
        let next = Symbol::Opaque(numbers.len());
        let symbol = match one.symbol {
            Symbol::Constant(_) if one.symbol == other.symbol => one.symbol,
            _ => *numbers.entry((one.symbol, other.symbol)).or_insert(next),
        };
        Some((place, Contents { symbol, is_narrow: one.is_narrow || other.is_narrow }))
    });
    both.collect()
}

struct Checker<'a> {
    original: &'a Function,
    allocated: &'a Function,
    palette: Palette,
    pre_spilled: &'a PreSpilled,
    owners: FxHashMap<SlotId, Register>,
    /// The contents of each place. A place that is missing holds nothing useful.
    places: FxHashMap<Place, Contents>,
    symbols: usize,
}

impl Checker<'_> {
    fn assume(&mut self, facts: &[(Place, Contents)]) {
        self.places = facts.iter().copied().collect();
        self.symbols = facts.len();
    }

    /// Returns the facts about the `live` values and the places that hold them, and leaves out the rest.
    fn facts(&self, live: &[Register]) -> Facts {
        let names = live.iter().copied().chain(self.original.reserved.iter()).map(Place::Original);
        let mut facts: Facts = names.filter_map(|place| Some((place, *self.places.get(&place)?))).collect();
        let wanted: FxHashSet<Symbol> = facts.iter().map(|fact| fact.1.symbol).collect();
        let holders = self.places.iter().filter(|(place, _)| match place {
            Place::Original(_) => false,
            Place::Real(_) => true,
            Place::Slot(slot) => !self.owners.contains_key(slot),
        });
        facts.extend(holders.filter(|(_, held)| wanted.contains(&held.symbol)).map(|(&place, &held)| (place, held)));
        facts.stable_sort_by_key(|fact| fact.0);
        facts
    }

    fn block(&mut self, id: BlockId) -> Result<(), String> {
        let touched = self.pre_spilled_touched(id);
        for &value in &touched {
            self.symbols += 1;
            let held = |symbol| Contents { symbol, is_narrow: false };
            let opaque = held(Symbol::Opaque(self.symbols));
            match self.pre_spilled[&value] {
                Backing::Slot(slot) => {
                    self.places.extend([(Place::Original(value), opaque), (Place::Slot(slot), opaque)])
                }
                Backing::Constant(made) => self.places.extend([(Place::Original(value), held(Symbol::Constant(made)))]),
            }
        }
        self.instructions(id)?;
        match touched.into_iter().find(|&value| !self.is_in_its_backing(value)) {
            Some(value) => Err(format!("{value} is not left where it lives")),
            None => Ok(()),
        }
    }

    /// Returns the pre-spilled values that the block names, or whose slots it uses.
    fn pre_spilled_touched(&self, id: BlockId) -> BTreeSet<Register> {
        let named =
            self.original.blocks[id].instructions.iter().flat_map(|it| values_read(it).chain(value_written(it)));
        let by_slot = self.allocated.blocks[id].instructions.iter().filter_map(|it| match it.operation {
            Operation::Spill(_, slot) | Operation::Reload(_, slot) => self.owners.get(&slot).copied(),
            _ => None,
        });
        named.filter(|value| self.pre_spilled.contains_key(value)).chain(by_slot).collect_by_insertion()
    }

    fn is_in_its_backing(&self, value: Register) -> bool {
        let Some(&wanted) = self.places.get(&Place::Original(value)) else { return false };
        match self.pre_spilled[&value] {
            Backing::Constant(constant) => wanted.symbol == Symbol::Constant(constant),
            Backing::Slot(slot) => self.holds(Place::Slot(slot), value, wanted),
        }
    }

    /// Returns true if the place holds the whole of `wanted`, which is the contents of `name`.
    fn holds(&self, place: Place, name: Register, wanted: Contents) -> bool {
        let needs_both_halves = self.original.kind(name) == Kind::Double && !wanted.is_narrow;
        self.places
            .get(&place)
            .is_some_and(|held| held.symbol == wanted.symbol && !(held.is_narrow && needs_both_halves))
    }

    fn instructions(&mut self, id: BlockId) -> Result<(), String> {
        let mut old_code = self.original.blocks[id].instructions.iter().enumerate();
        let fixed = old_code
            .clone()
            .map(|(_, old)| registers_written(old) - old.clobbers())
            .fold(RegisterSet::EMPTY, |a, b| a | b);
        for new in &self.allocated.blocks[id].instructions {
            let is_move = self.follow_move(new, Place::Real);
            let old = if is_move { None } else { old_code.find(|(_, old)| !self.follow_move(old, Place::Original)) };
            let at = |problem: String| match old {
                Some((index, _)) => format!("instruction {index} {problem}"),
                None => format!("an added `{}` {problem}", new.op().mnemonic()),
            };
            self.check_registers(new, self.palette.all | fixed).map_err(at)?;
            if !is_move {
                self.pair(old.ok_or_else(|| at("is not a move".into()))?.1, new).map_err(at)?;
            }
        }
        if old_code.next().is_some() { Err("instructions are missing".into()) } else { Ok(()) }
    }

    fn check_registers(&self, new: &Instruction, writable: RegisterSet) -> Result<(), String> {
        if let Some(register) = new.destination.filter(|&register| !writable.contains(register)) {
            return Err(format!("writes {register}, which is not on offer"));
        }
        match new.operation {
            Operation::Spill(kind, slot) if self.allocated.slots[slot].size < kind.size() => {
                Err("overflows its slot".into())
            }
            _ => Ok(()),
        }
    }

    /// If the instruction only moves a value, this moves its symbol between the places of that version and returns
    /// true.
    fn follow_move(&mut self, instruction: &Instruction, place: fn(Register) -> Place) -> bool {
        if instruction.destination.is_some_and(|register| self.original.reserved.contains(register)) {
            return false;
        }
        let is_new = |slot: SlotId| slot.index() >= self.original.slots.len();
        let moved = |from: Place, kind: Kind| {
            self.places.get(&from).map(|held| Contents { is_narrow: held.is_narrow || kind != Kind::Double, ..*held })
        };
        let (to, contents) = match (instruction.operation, instruction.destination, instruction.sources()) {
            (Operation::Copy(kind), Some(to), &[from]) => (place(to), moved(place(from), kind)),
            (Operation::Spill(kind, slot), _, &[from]) if is_new(slot) => (Place::Slot(slot), moved(place(from), kind)),
            (Operation::Reload(kind, slot), Some(to), _) if is_new(slot) => (place(to), moved(Place::Slot(slot), kind)),
            (Operation::Constant(constant), Some(to), _) => {
                (place(to), Some(Contents { symbol: Symbol::Constant(constant), is_narrow: false }))
            }
            _ => return false,
        };
        match contents {
            Some(contents) => self.places.insert(to, contents),
            None => self.places.remove(&to),
        };
        true
    }

    /// Checks that an instruction reads the same symbols in both versions, and records what it writes.
    fn pair(&mut self, old: &Instruction, new: &Instruction) -> Result<(), String> {
        let shape = |it: &Instruction| (it.operation, it.sources().len(), it.destination.is_some());
        if shape(old) != shape(new) {
            return Err(format!("stands where {:?} should", old.operation));
        }
        let named = |it: &Instruction| it.sources().iter().copied().chain(it.destination).collect::<Vec<_>>();
        for (name, register) in named(old).into_iter().zip(named(new)) {
            let fits = self.palette.of(self.original.class(name)).contains(register) && name.is_virtual();
            if !fits && (name != register || name.is_virtual()) {
                return Err(format!("has {register} for {name}"));
            }
        }
        old.uses().zip(new.uses()).try_for_each(|(name, register)| self.expect(name, register))?;
        for register in (new.clobbers() - self.original.reserved).iter() {
            self.places.remove(&Place::Real(register));
            self.places.remove(&Place::Original(register));
        }
        old.definitions().zip(new.definitions()).for_each(|(name, register)| self.define(name, register));
        Ok(())
    }

    fn expect(&self, name: Register, register: Register) -> Result<(), String> {
        let wanted =
            self.places.get(&Place::Original(name)).ok_or_else(|| format!("reads {name}, which has no value"))?;
        match self.holds(Place::Real(register), name, *wanted) {
            true => Ok(()),
            false => Err(format!("does not find {name} in {register}")),
        }
    }

    fn define(&mut self, name: Register, register: Register) {
        self.symbols += 1;
        let contents = Contents { symbol: Symbol::Opaque(self.symbols), is_narrow: false };
        self.places.extend([(Place::Original(name), contents), (Place::Real(register), contents)]);
    }
}
