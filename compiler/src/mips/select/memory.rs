//! Selects instructions for loads and stores, and for copying and clearing whole objects.

use mipskit_isa::Op;

use super::Selector;
use super::address::{Anchor, Pointer};
use crate::mips::code::{Immediate, Kind, Memory, Operation, Register};
use crate::program::Access;
use crate::scalar::{BinaryOp, Type, UnaryOp, Width};
use crate::tac::{self, Operand};

/// An object of up to this many bytes is copied without a loop. A loop moves half as many in each trip.
const MAX_UNROLLED_BYTES: u32 = 64;

/// Bytes in memory, with the alignment that they are known to have.
#[derive(Clone, Copy)]
pub struct Bytes {
    pub pointer: Pointer,
    pub memory: Memory,
    pub align: u32,
}

impl Bytes {
    pub fn plus(self, bytes: u32) -> Self {
        Self {
            pointer: self.pointer.plus(bytes as i32),
            align: self.align.min(1 << (bytes | 8).trailing_zeros()),
            ..self
        }
    }
}

impl Selector<'_, '_> {
    pub(super) fn bytes_at(&mut self, address: Operand, align: u32) -> Bytes {
        let pointer = self.pointer(address.into());
        // Programs get away with claiming 8 for what has only 4, as long as only words are loaded.
        let certain = match pointer.anchor {
            Anchor::Slot(slot) if pointer.index.is_none() => self.code.slots[slot].align,
            Anchor::Symbol(symbol) if pointer.index.is_none() => self.unit.storage.alignment(symbol),
            _ => 1,
        };
        let align = align.min(4).max(1 << (certain | pointer.offset as u32 | 8).trailing_zeros());
        Bytes { pointer, memory: Memory::of(self.object(address)), align }
    }

    fn accessed(&mut self, address: tac::Address, access: Access) -> Bytes {
        let memory = Memory { object: self.object(address.base), alias: access.alias, volatile: access.volatile };
        Bytes { pointer: self.pointer(address), memory, align: if access.unaligned { 1 } else { access.width.size() } }
    }

    /// Returns the two registers of an address that only a floating-point load or store can add for itself.
    fn indexed_pair(&mut self, address: tac::Address, access: Access) -> Option<[Register; 2]> {
        let applies = access.width.ty().is_float() && !access.unaligned && address.offset == 0 && !self.unit.is_spim();
        let (base, index) =
            self.address_terms(address.base).filter(|(_, index)| applies && index.as_temp().is_some())?;
        Some([self.register(base), self.register(index)])
    }

    pub(super) fn load(&mut self, address: tac::Address, access: Access) -> Register {
        let bytes = self.accessed(address, access);
        let Some(sources) = self.indexed_pair(address, access) else { return self.read(bytes, access.width) };
        let kind = Kind::of(access.width.ty());
        let result = self.code.new_register(kind);
        self.emit(
            Operation::Load(kind.choose(Op::Lwxc1, Op::Ldxc1), Immediate::None, bytes.memory),
            Some(result),
            &sources,
        );
        result
    }

    pub(super) fn store(&mut self, address: tac::Address, value: Operand, access: Access) {
        let bytes = self.accessed(address, access);
        if let Some(constant) = value.as_constant().filter(|value| value.ty() == Type::F32) {
            let bits = self.integer(constant.bits() as i32);
            return self.write(bytes, bits, Width::I32);
        }
        let value = self.register(self.without_narrowing(value, access.width.size()));
        let Some([base, index]) = self.indexed_pair(address, access) else {
            return self.write(bytes, value, access.width);
        };
        let op = self.code.kind(value).choose(Op::Swxc1, Op::Sdxc1);
        self.emit(Operation::Store(op, Immediate::None, bytes.memory), None, &[value, base, index]);
    }

    /// Returns a value with the same lowest `size` bytes, and no work done on the others.
    fn without_narrowing(&self, value: Operand, size: u32) -> Operand {
        let kept = |mask: Operand| mask.as_int().map_or(0, |mask| mask.trailing_ones() / 8);
        match self.sole_definition(value) {
            Some(&tac::Operation::Binary(BinaryOp::And, wide, mask)) if kept(mask) >= size => wide,
            Some(&tac::Operation::Unary(UnaryOp::SignExtend8, wide)) if size == 1 => wide,
            Some(&tac::Operation::Unary(UnaryOp::SignExtend16, wide)) if size <= 2 => wide,
            _ => value,
        }
    }

    fn load_into(&mut self, op: Op, result: Register, from: Bytes) {
        let (base, offset) = self.reach(from.pointer);
        self.emit(Operation::Load(op, offset, from.memory), Some(result), &[base]);
    }

    fn store_from(&mut self, op: Op, value: Register, to: Bytes) {
        let (base, offset) = self.reach(to.pointer);
        self.emit(Operation::Store(op, offset, to.memory), None, &[value, base]);
    }

    pub(super) fn read(&mut self, from: Bytes, width: Width) -> Register {
        if from.align < width.size() {
            return self.read_unaligned(from, width);
        }
        let kind = Kind::of(width.ty());
        let op = match width {
            Width::I8 => Op::Lb,
            Width::U8 => Op::Lbu,
            Width::I16 => Op::Lh,
            Width::U16 => Op::Lhu,
            _ => kind.load(),
        };
        let result = self.code.new_register(kind);
        self.load_into(op, result, from);
        result
    }

    fn read_unaligned(&mut self, from: Bytes, width: Width) -> Register {
        match width {
            Width::I16 | Width::U16 => {
                let low = self.read(from, Width::U8);
                let high = self.read(from.plus(1), if width == Width::I16 { Width::I8 } else { Width::U8 });
                self.join_bits(low, high, 8)
            }
            Width::F32 => {
                let bits = self.read(from, Width::I32);
                self.float_of_words(Kind::Single, bits.into())
            }
            Width::F64 => {
                let [low, high] = [0, 4].map(|offset| self.read(from.plus(offset), Width::I32));
                self.float_of_words(Kind::Double, super::Held { low, high })
            }
            _ => {
                let result = self.code.new_register(Kind::Word);
                self.load_into(Op::Lwl, result, from.plus(3));
                self.load_into(Op::Lwr, result, from);
                result
            }
        }
    }

    fn join_bits(&mut self, low: Register, high: Register, position: i32) -> Register {
        if !self.unit.is_spim() {
            let (result, bits) = (self.copy_of(low, Kind::Word), Immediate::Bits(position as u8, 32 - position as u8));
            self.emit(Operation::Compute(Op::Ins, bits), Some(result), &[high]);
            return result;
        }
        let shifted = self.word_with(Op::Sll, high, position);
        self.word(Op::Or, &[low, shifted])
    }

    /// Reads the first word of `size` bytes, without touching any beyond them.
    pub(super) fn read_word(&mut self, from: Bytes, size: u32) -> Register {
        match size {
            1 => self.read(from, Width::U8),
            2 => self.read(from, Width::U16),
            3 => {
                let (low, high) = (self.read(from, Width::U16), self.read(from.plus(2), Width::U8));
                self.join_bits(low, high, 16)
            }
            _ => self.read(from, Width::I32),
        }
    }

    pub(super) fn write(&mut self, to: Bytes, value: Register, width: Width) {
        match (width, to.align >= width.size()) {
            (Width::I8 | Width::U8, _) => self.store_from(Op::Sb, value, to),
            (Width::I16 | Width::U16, true) => self.store_from(Op::Sh, value, to),
            (_, true) => self.store_from(Kind::of(width.ty()).store(), value, to),
            (Width::I16 | Width::U16, false) => {
                let high = self.word_with(Op::Srl, value, 8);
                self.store_from(Op::Sb, value, to);
                self.store_from(Op::Sb, high, to.plus(1));
            }
            (Width::F32 | Width::F64, false) => {
                let words = self.words_of_float(value);
                for (word, offset) in [words.low, words.high].into_iter().zip((0..width.size()).step_by(4)) {
                    self.write(to.plus(offset), word, Width::I32);
                }
            }
            (_, false) => {
                self.store_from(Op::Swl, value, to.plus(3));
                self.store_from(Op::Swr, value, to);
            }
        }
    }

    pub(super) fn copy_bytes(&mut self, to: Operand, from: Operand, size: u32, align: u32) {
        let (to, from) = (self.bytes_at(to, align), self.bytes_at(from, align));
        self.transfer(to, Some(from), size);
    }

    pub(super) fn clear_bytes(&mut self, to: Operand, size: u32, align: u32) {
        let to = self.bytes_at(to, align);
        self.transfer(to, None, size);
    }

    /// Copies `size` bytes, or writes zeros if there is no source.
    pub(super) fn transfer(&mut self, mut to: Bytes, mut from: Option<Bytes>, size: u32) {
        if size <= MAX_UNROLLED_BYTES {
            let is_long = size > 8 && self.combines;
            // Each word of a symbol that `$gp` does not reach would else take an instruction for its address.
            for bytes in std::iter::once(&mut to).chain(&mut from).filter(|_| is_long) {
                if matches!(bytes.pointer.anchor, Anchor::Symbol(symbol) if !self.unit.storage.is_near(symbol)) {
                    bytes.pointer = self.materialize(bytes.pointer).into();
                }
            }
            return self.transfer_unrolled(to, from, size);
        }
        let stride = MAX_UNROLLED_BYTES / 2;
        let mut cursors = Vec::new();
        for bytes in std::iter::once(&mut to).chain(&mut from) {
            let start = self.materialize(bytes.pointer);
            cursors.push(self.copy_of(start, Kind::Word));
            bytes.pointer = cursors[cursors.len() - 1].into();
        }
        let end = self.add_number(cursors[0], (size - size % stride) as i32);
        let (frequency, depth) = (self.frequency(), self.code.blocks[self.block].loop_depth);
        let (body, after) = (self.new_block(frequency * (size / stride) as f32), self.new_block(frequency));
        self.code.blocks[body].loop_depth = depth + 1;
        self.jump(body);
        self.block = body;
        self.transfer_unrolled(to, from, stride);
        for &cursor in &cursors {
            self.emit(Operation::Compute(Op::Addiu, Immediate::Number(stride as i32)), Some(cursor), &[cursor]);
        }
        self.branch_to(Op::Bne, &[cursors[0], end], [body, after]);
        self.block = after;
        self.transfer_unrolled(to, from, size % stride);
    }

    /// Clears the two ragged ends with `swr` and `swl`, and the aligned words between them with `sw`.
    fn clear_unaligned_words(&mut self, to: Bytes, size: u32) {
        self.store_from(Op::Swr, Register::ZERO, to);
        self.store_from(Op::Swl, Register::ZERO, to.plus(size - 1));
        let sources = [self.materialize(to.pointer), self.integer(-4)];
        let aligned = Bytes { pointer: self.word(Op::And, &sources).into(), align: 4, ..to };
        (4..size).step_by(4).for_each(|offset| self.store_from(Op::Sw, Register::ZERO, aligned.plus(offset)));
    }

    /// Loads come two at a time, which hides their delay.
    fn transfer_unrolled(&mut self, to: Bytes, from: Option<Bytes>, size: u32) {
        let align = from.map_or(to.align, |from| from.align.min(to.align));
        let mut pieces = Vec::new();
        let mut done = 0;
        if from.is_none() && align < 4 && size >= 16 {
            done = size - size % 4;
            self.clear_unaligned_words(to, done);
        }
        while done < size {
            let width = match size - done {
                8.. if align >= 8 && self.combines && (from.is_some() || size >= 16) => Width::F64,
                4.. => Width::I32,
                2.. if align >= 2 => Width::U16,
                _ => Width::U8,
            };
            pieces.push((done, width));
            done += width.size();
        }
        for pair in pieces.chunks(2) {
            let read = |&(offset, width): &(u32, Width)| match from {
                Some(from) => self.read(from.plus(offset), width),
                None => self.register(Operand::zero(width.ty())),
            };
            let values: Vec<Register> = pair.iter().map(read).collect();
            pair.iter().zip(values).for_each(|(&(offset, width), value)| self.write(to.plus(offset), value, width));
        }
    }
}
