//! Makes one access of a word that the program loads or stores byte by byte, as `p[0] | p[1] << 8 | ...` does. With the
//! highest byte first, the word is also swapped.
//!
//! ```text
//! p[0] | p[1] << 8 | p[2] << 16 | p[3] << 24   =>   the unaligned word at p
//! ```

use rustc_hash::FxHashMap;

use crate::graph::Cfg;
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Expression, Memory};
use crate::program::Access;
use crate::scalar::BinaryOp::{Add, And, Or, ShiftLeft, ShiftRight, ShiftRightUnsigned, Xor};
use crate::scalar::{Type, UnaryOp, Width};
use crate::tac::{Address, Function, Instruction, Operand, Operation};

const ANY_WORD: Access = Access { unaligned: true, ..Access::WORD };
/// The four accesses must lie within this many instructions.
const MAX_DISTANCE: usize = 32;

/// One of the four accesses.
#[derive(Clone, Copy)]
struct Byte {
    index: usize,
    address: Address,
    /// The position of the byte in the word, in bits.
    shift: i32,
}

struct Merger<'a> {
    definitions: Definitions,
    memory: Memory<'a>,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let has_enough = |code: &[Instruction]| code.iter().filter(|it| byte_address(&it.operation).is_some()).count() >= 4;
    let blocks: Vec<_> = function.blocks.ids().filter(|&id| has_enough(&function.blocks[id].instructions)).collect();
    if blocks.is_empty() {
        return false;
    }
    let memory = Memory::of(function, &Cfg::of(function), context.effects);
    let merger = Merger { definitions: Definitions::of(function), memory };
    let mut changed = false;
    for id in blocks {
        let code = std::mem::take(&mut function.blocks[id].instructions);
        // This holds the replacement for each instruction that changes.
        let mut edits: FxHashMap<usize, Vec<Instruction>> = FxHashMap::default();
        let mut loads: FxHashMap<Operand, usize> = FxHashMap::default();
        for (index, instruction) in code.iter().enumerate() {
            let location = instruction.location;
            if let (Operation::Load { access, .. }, Some(result)) = (&instruction.operation, instruction.result) {
                loads.extend((access.width == Width::U8).then(|| (result.into(), index)));
            } else if let Some((address, swaps)) = merger.loaded_word(&code, index, &loads) {
                let word = function.new_temp(Type::I32);
                let load = Instruction::assign(word, Operation::Load { address, access: ANY_WORD }, location);
                edits.insert(index, vec![load, Instruction { operation: ordered(word.into(), swaps), ..*instruction }]);
            } else if let Some((bytes, value)) = merger.stored_word(&code, index)
                && let Some((address, swaps)) = word_of(&bytes)
                && bytes.iter().all(|byte| !edits.contains_key(&byte.index))
                && merger.is_undisturbed(&code, &bytes, index, address, true)
            {
                let word = function.new_temp(Type::I32);
                let store =
                    Instruction::effect(Operation::Store { address, value: word.into(), access: ANY_WORD }, location);
                edits.extend(bytes.iter().map(|byte| (byte.index, Vec::new())));
                edits.insert(index, vec![Instruction::assign(word, ordered(value, swaps), location), store]);
            }
        }
        changed |= !edits.is_empty();
        let edited =
            code.into_iter().enumerate().flat_map(|(index, old)| edits.remove(&index).unwrap_or_else(|| vec![old]));
        function.blocks[id].instructions = edited.collect();
    }
    changed
}

fn byte_address(operation: &Operation) -> Option<Address> {
    let (Operation::Load { address, access } | Operation::Store { address, access, .. }) = *operation else {
        return None;
    };
    (access.width.size() == 1 && !access.volatile).then_some(address)
}

fn ordered(word: Operand, swaps: bool) -> Operation {
    if swaps { Operation::Unary(UnaryOp::ByteSwap, word) } else { Operation::Copy(word) }
}

/// Finds where the word that the bytes make up lies, and whether its highest comes first.
fn word_of(bytes: &[Byte]) -> Option<(Address, bool)> {
    let at = |shift| bytes.iter().find(|byte| byte.shift == shift).map(|byte| byte.address);
    let [lowest, second, third, highest] = [at(0)?, at(8)?, at(16)?, at(24)?];
    let step =
        [1, -1].into_iter().find(|&step| [second, third, highest] == [1, 2, 3].map(|n| lowest.plus(n * step)))?;
    (bytes.len() == 4).then_some(if step == 1 { (lowest, false) } else { (highest, true) })
}

impl Merger<'_> {
    fn byte(&self, code: &[Instruction], index: usize, shift: i32) -> Option<Byte> {
        let address = byte_address(&code[index].operation)?;
        let (base, offset) = if address.base.as_temp().is_some() {
            (address.base, 0)
        } else {
            self.definitions.split_constant(address.base)
        };
        Some(Byte { index, address: Address { base, offset }.plus(address.offset), shift })
    }

    /// Finds the word that the instruction at `index` puts together.
    fn loaded_word(
        &self,
        code: &[Instruction],
        index: usize,
        loads: &FxHashMap<Operand, usize>,
    ) -> Option<(Address, bool)> {
        let Operation::Binary(Or | Add | Xor, left, right) = code[index].operation else { return None };
        let (mut pending, mut bytes) = (vec![(left, 0), (right, 0)], Vec::new());
        // Four leaves, three joins and three shifts are all that a word takes.
        for _ in 0..10 {
            let Some((operand, shift)) = pending.pop() else { break };
            match self.definitions.expression(operand) {
                Some(Expression::Binary(Or | Add | Xor, left, right)) => {
                    pending.extend([(left, shift), (right, shift)])
                }
                Some(Expression::Binary(ShiftLeft, inner, count)) => {
                    pending.push((inner, shift + (count.as_int()? & 31)))
                }
                _ => bytes.push(self.byte(code, *loads.get(&operand)?, shift)?),
            }
        }
        word_of(&bytes)
            .filter(|&(address, _)| pending.is_empty() && self.is_undisturbed(code, &bytes, index, address, false))
    }

    /// Finds the four latest stores of parts of one value, if the instruction at `index` is the last of them.
    fn stored_word(&self, code: &[Instruction], index: usize) -> Option<(Vec<Byte>, Operand)> {
        let part = |index: usize| {
            let Operation::Store { mut value, .. } = code[index].operation else { return None };
            if let Some(Expression::Binary(And, inner, mask)) = self.definitions.expression(value)
                && mask == Operand::int(0xff)
            {
                value = inner;
            }
            let (word, shift) = match self.definitions.expression(value) {
                Some(Expression::Binary(ShiftRight | ShiftRightUnsigned, word, count)) => (word, count.as_int()?),
                _ => (value, 0),
            };
            Some((self.byte(code, index, shift)?, word))
        };
        let (_, word) = part(index)?;
        let parts =
            (index.saturating_sub(MAX_DISTANCE)..=index).rev().filter_map(part).filter(|&(_, whole)| whole == word);
        Some((parts.map(|(byte, _)| byte).take(4).collect(), word))
    }

    /// Tells whether all four accesses can wait for `last`: nothing between writes the word, or reads it if they store.
    fn is_undisturbed(
        &self,
        code: &[Instruction],
        bytes: &[Byte],
        last: usize,
        address: Address,
        stores: bool,
    ) -> bool {
        let first = bytes.iter().fold(last, |first, byte| first.min(byte.index));
        let (Some(word), _) = self.memory.pointers.places(&Operation::Load { address, access: ANY_WORD }) else {
            return false;
        };
        let disturbs = |index: usize| {
            let (read, write) = self.memory.touches(&code[index].operation);
            write.is_some_and(|write| self.memory.may_change(&write, &word))
                || stores && read.is_some_and(|read| self.memory.may_read(&read, &word))
                || code[index].operation.as_call().is_some()
        };
        last - first <= MAX_DISTANCE
            && !(first..last).filter(|&index| bytes.iter().all(|byte| byte.index != index)).any(disturbs)
    }
}
