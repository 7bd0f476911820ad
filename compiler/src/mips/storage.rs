//! Decides where static data lie. What is within 32 KiB of `$gp` takes one instruction to reach, and no register.
//!
//! All of a program's objects share that room, so only the one that has `main` takes much of it. It gives its share to
//! the data that are mentioned most often for their size. A member of the library takes what gcc's `-G8`
//! would. Any other object takes none, since there may be any number of those.

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::Pass;
use super::code::{Address, Label};
use crate::graph::Flow;
use crate::ids::Table;
use crate::options::{Options, Sight, Target};
use crate::program::{Data, Linkage, SymbolId};
use crate::scalar::Value;
use crate::tac::{self, Likelihood, Operand};

/// The bytes near `$gp` that the part of a program with `main` may take for data, and the largest datum among them.
const MAIN_SHARE: Share = Share { bytes: 40 << 10, largest: 32_000, bytes_for_code: 6 << 10 };
const OTHER_SHARE: Share = Share { bytes: 512, largest: 8, bytes_for_code: 512 };
const NO_SHARE: Share = Share { bytes: 0, largest: 0, bytes_for_code: 0 };

struct Share {
    bytes: u32,
    largest: u32,
    /// The further bytes for literals, jump tables and static records.
    bytes_for_code: u32,
}

pub struct Storage {
    /// The size of each datum that is near `$gp`.
    near: Table<SymbolId, Option<u32>>,
    alignment: Table<SymbolId, u32>,
    has_other_name: Table<SymbolId, bool>,
    room: u32,
    /// The constants that are loaded, and whether each is near `$gp`.
    pub literals: Vec<(Value, bool)>,
    literal_numbers: FxHashMap<Value, u32>,
}

impl Storage {
    pub fn new(program: &tac::Program, options: &Options) -> Self {
        let globals = &program.globals;
        let share = match globals.symbols.find("main") {
            _ if options.target == Target::Spim || !Pass::GlobalPointer.runs(options) => NO_SHARE,
            Some(main) if globals.symbols[main].defined.is_some() => MAIN_SHARE,
            _ if options.sight == Sight::Object => NO_SHARE,
            _ => OTHER_SHARE,
        };
        let count = globals.symbols.len();
        let mut storage = Self {
            near: Table::filled(None, count),
            alignment: Table::filled(1, count),
            has_other_name: Table::filled(false, count),
            room: share.bytes_for_code,
            literals: Vec::new(),
            literal_numbers: FxHashMap::default(),
        };
        let is_final = |data: &&Data| globals.symbols[data.symbol].linkage != Linkage::Weak;
        globals.data.iter().filter(is_final).for_each(|data| storage.alignment[data.symbol] = data.align);
        globals.aliases.iter().flat_map(|&(new, old)| [new, old]).for_each(|name| storage.has_other_name[name] = true);
        if share.bytes > 0 {
            let unused = storage.choose_near(program, &share);
            // Any other part of the program may be counting on the room that is left.
            storage.room += if options.sight == Sight::Whole { unused } else { 0 };
        }
        storage
    }

    /// Returns how many bytes of the share for data are left.
    fn choose_near(&mut self, program: &tac::Program, share: &Share) -> u32 {
        let globals = &program.globals;
        let weights = weights(program);
        let mut wanted: Vec<_> = (globals.data.iter())
            .filter(|data| data.size <= share.largest && globals.symbols[data.symbol].linkage != Linkage::Weak)
            .filter(|data| globals.symbols[data.symbol].section.is_none())
            // Data near `$gp` can be written, so a constant goes there only if no store can reach it.
            .filter(|data| !data.read_only || data.is_never_written && weights[data.symbol].read)
            .filter(|data| weights[data.symbol].mentions > 0.0)
            .collect();
        let worth = |data: &Data| weights[data.symbol].mentions / (data.size + 64) as f32;
        wanted.stable_sort_by(|first, second| worth(second).total_cmp(&worth(first)));
        let mut room = share.bytes;
        for data in wanted {
            if let Some(rest) = room.checked_sub(data.size + data.align) {
                (room, self.near[data.symbol]) = (rest, Some(data.size));
            }
        }
        room
    }

    pub fn is_near(&self, symbol: SymbolId) -> bool {
        self.near[symbol].is_some()
    }

    /// Tells whether an instruction can name the address by its distance from `$gp`.
    pub fn reaches(&self, address: Address) -> bool {
        let Label::Symbol(symbol) = address.label else { return false };
        self.near[symbol].is_some_and(|size| (0..=size as i32).contains(&address.offset))
    }

    /// Returns 1 if the alignment is not known.
    pub fn alignment(&self, symbol: SymbolId) -> u32 {
        self.alignment[symbol]
    }

    pub fn has_other_name(&self, symbol: SymbolId) -> bool {
        self.has_other_name[symbol]
    }

    /// Takes room near `$gp` for a table or a record, if there is any left.
    pub fn take_room(&mut self, bytes: u32) -> bool {
        self.room.checked_sub(bytes).inspect(|&rest| self.room = rest).is_some()
    }

    /// Tells whether a use that gains little may take some room, and still leave enough for what gains much.
    pub fn has_room_to_spare(&self) -> bool {
        self.room > MAIN_SHARE.bytes_for_code / 2
    }

    /// Returns the constant's place in the program's table, and whether that is near `$gp`.
    pub fn literal(&mut self, value: Value) -> (Address, bool) {
        let next = self.literals.len() as u32;
        let number = *self.literal_numbers.entry(value).or_insert(next);
        if number == next {
            let is_near = self.take_room(value.ty().size());
            self.literals.push((value, is_near));
        }
        (Address::of(Label::Literal(number)), self.literals[number as usize].1)
    }
}

#[derive(Clone, Copy, Default)]
struct Weight {
    mentions: f32,
    /// The symbol is mentioned other than as an argument or a value to store.
    read: bool,
}

fn weights(program: &tac::Program) -> Table<SymbolId, Weight> {
    let mut weights = Table::filled(Weight::default(), program.globals.symbols.len());
    for function in &program.functions {
        let likelihood = Likelihood::of(function, &Flow::of(function));
        for (id, block) in function.blocks.iter() {
            block.for_each_operand(|operand| {
                if let Operand::Symbol(symbol, _) = *operand {
                    weights[symbol].mentions += likelihood.frequency[id];
                }
            });
            let is_reading = |it: &&tac::Instruction| {
                matches!(it.operation, tac::Operation::Load { .. } | tac::Operation::Binary(..))
            };
            for instruction in block.instructions.iter().filter(is_reading) {
                instruction.operation.for_each_operand(|operand| {
                    if let Operand::Symbol(symbol, _) = *operand {
                        weights[symbol].read = true;
                    }
                });
            }
        }
    }
    weights
}
