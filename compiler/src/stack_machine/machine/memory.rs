//! The code that moves values: constants, locals, loads and stores, blocks of bytes, and stack allocated at run time.

use mipskit_isa::Reg;

use super::{Address, Machine};
use crate::mips::abi::Word;
use crate::program::Access;
use crate::scalar::{Type, Value, Width};
use crate::stack_machine::frame::Home;
use crate::stack_machine::registers::ValueRegisters;
use crate::tree::{LocalId, Storage};

/// A block that takes more loads and stores than this is moved by a loop.
const MAX_UNROLLED: u32 = 8;

impl ValueRegisters {
    /// Returns the registers of a value of type `ty`, the low word first.
    pub fn words(self, ty: Type) -> impl Iterator<Item = Word> {
        let words = if ty.is_float() {
            [self.float, self.float.odd()].map(Word::Float)
        } else {
            [self.low, self.high].map(Word::Integer)
        };
        words.into_iter().take(ty.size() as usize / 4)
    }
}

fn mnemonics(width: Width) -> (&'static str, &'static str) {
    match width {
        Width::I8 => ("lb", "sb"),
        Width::U8 => ("lbu", "sb"),
        Width::I16 => ("lh", "sh"),
        Width::U16 => ("lhu", "sh"),
        Width::I32 | Width::I64 => ("lw", "sw"),
        Width::F32 => ("lwc1", "swc1"),
        Width::F64 => ("ldc1", "sdc1"),
    }
}

impl Machine<'_, '_> {
    pub(super) fn load_word(&mut self, register: Word, at: Address) {
        match register {
            Word::Integer(register) => op!(self, "lw", register, at),
            Word::Float(register) => op!(self, "lwc1", register, at),
            Word::Stack(_) => unreachable!("a load is into a register"),
        }
    }

    pub(super) fn store_word(&mut self, register: Word, at: Address) {
        match register {
            Word::Integer(register) => op!(self, "sw", register, at),
            Word::Float(register) => op!(self, "swc1", register, at),
            Word::Stack(_) => unreachable!("a store is from a register"),
        }
    }

    pub(super) fn move_word(&mut self, to: Word, from: Word) {
        match (to, from) {
            _ if to == from => {}
            (Word::Integer(to), Word::Integer(from)) => op!(self, "move", to, from),
            (Word::Integer(to), Word::Float(from)) => op!(self, "mfc1", to, from),
            (Word::Float(to), Word::Integer(from)) => op!(self, "mtc1", from, to),
            (Word::Float(_), Word::Float(_)) => {
                // Half of a double is not a number, so it moves as bits through an integer register.
                let bits = Word::Integer(self.registers.scratch.low);
                self.move_word(bits, from);
                self.move_word(to, bits);
            }
            (Word::Stack(_), _) | (_, Word::Stack(_)) => unreachable!("a move is between registers"),
        }
    }

    /// Moves one or two words between registers that may overlap.
    pub(super) fn move_words(&mut self, to: &[Word], from: &[Word]) {
        match (to, from) {
            (&[first, second], &[low, high]) if first == high && second == low => {
                let scratch = self.registers.scratch;
                let spare = [scratch.low, scratch.high, self.registers.operand.low].map(Word::Integer);
                let spare = spare.into_iter().find(|word| !to.contains(word)).expect("three registers and two taken");
                [(spare, high), (first, low), (second, spare)]
                    .into_iter()
                    .for_each(|(to, from)| self.move_word(to, from));
            }
            (&[first, second], &[low, high]) if first == high => {
                self.move_word(second, high);
                self.move_word(first, low);
            }
            _ => to.iter().zip(from).for_each(|(&to, &from)| self.move_word(to, from)),
        }
    }

    /// Loads a word at a time, so the address need only be a multiple of 4. The base may be the value's low register.
    pub(super) fn load_words(&mut self, ty: Type, value: ValueRegisters, at: Address) {
        let words: Vec<_> = value.words(ty).zip([at, at.plus(4)]).collect();
        words.into_iter().rev().for_each(|(word, at)| self.load_word(word, at));
    }

    pub(super) fn store_words(&mut self, ty: Type, value: ValueRegisters, at: Address) {
        value.words(ty).zip([at, at.plus(4)]).for_each(|(word, at)| self.store_word(word, at));
    }

    pub(super) fn push_constant(&mut self, value: Value) {
        let place = self.push(value.ty());
        self.set_constant(place, value);
    }

    pub(super) fn set_constant(&mut self, place: ValueRegisters, value: Value) {
        for (word, bits) in place.words(value.ty()).zip([value.bits() as i32, (value.bits() >> 32) as i32]) {
            let register = if let Word::Integer(register) = word { register } else { self.registers.scratch.low };
            op!(self, "li", register, bits);
            self.move_word(word, Word::Integer(register));
        }
    }

    /// Returns the address of a local. It may overwrite `spare`.
    pub(super) fn local_home(&mut self, local: LocalId, spare: Reg) -> Address {
        let Home { offset, align } = self.frame.homes[local];
        if align <= 4 {
            return Address(offset, Reg::FP);
        }
        self.add_constant(spare, Reg::FP, offset + align as i32 - 4);
        op!(self, "srl", spare, spare, align.ilog2());
        op!(self, "sll", spare, spare, align.ilog2());
        Address(0, spare)
    }

    fn local_width(&self, local: LocalId) -> Width {
        match self.function.locals[local].storage {
            Storage::Scalar(width) => width,
            Storage::Bytes(_) => unreachable!("bytes are reached by address"),
        }
    }

    pub(super) fn push_local(&mut self, local: LocalId) {
        let width = self.local_width(local);
        let place = self.push(width.ty());
        let home = self.local_home(local, self.registers.scratch.low);
        if width.size() == 8 { self.load_words(width.ty(), place, home) } else { self.load_scalar(width, place, home) }
    }

    pub(super) fn set_local(&mut self, local: LocalId) {
        let (width, (ty, value)) = (self.local_width(local), self.pop());
        let home = self.local_home(local, self.registers.scratch.low);
        if width.size() == 8 {
            self.store_words(ty, value, home)
        } else {
            self.store_scalar(width, value, home)
        }
        self.push(ty);
    }

    fn load_scalar(&mut self, width: Width, place: ValueRegisters, at: Address) {
        match width {
            Width::I64 => self.load_words(Type::I64, place, at),
            Width::F32 | Width::F64 => op!(self, mnemonics(width).0, place.float, at),
            _ => op!(self, mnemonics(width).0, place.low, at),
        }
    }

    fn store_scalar(&mut self, width: Width, value: ValueRegisters, at: Address) {
        match width {
            Width::I64 => self.store_words(Type::I64, value, at),
            Width::F32 | Width::F64 => op!(self, mnemonics(width).1, value.float, at),
            _ => op!(self, mnemonics(width).1, value.low, at),
        }
    }

    pub(super) fn load(&mut self, Access { width, unaligned, .. }: Access) {
        let address = Address(0, self.pop().1.low);
        let (place, scratch) = (self.push(width.ty()), self.registers.scratch);
        if !unaligned || width.size() == 1 {
            self.load_scalar(width, place, address);
        } else if width.size() == 2 {
            op!(self, if width == Width::I16 { "lb" } else { "lbu" }, scratch.low, address.plus(1));
            op!(self, "lbu", place.low, address);
            op!(self, "sll", scratch.low, scratch.low, 8);
            op!(self, "or", place.low, place.low, scratch.low);
        } else {
            let words: Vec<_> = place.words(width.ty()).zip([address, address.plus(4)]).collect();
            for (word, at) in words.into_iter().rev() {
                op!(self, "lwl", scratch.low, at.plus(3));
                op!(self, "lwr", scratch.low, at);
                self.move_word(word, Word::Integer(scratch.low));
            }
        }
    }

    pub(super) fn store(&mut self, Access { width, unaligned, .. }: Access) {
        self.with_two(Some(width.ty()), |machine, address, value, result| {
            let (address, scratch) = (Address(0, address.low), machine.registers.scratch.low);
            if !unaligned || width.size() == 1 {
                machine.store_scalar(width, value, address);
            } else if width.size() == 2 {
                op!(machine, "sb", value.low, address);
                op!(machine, "srl", scratch, value.low, 8);
                op!(machine, "sb", scratch, address.plus(1));
            } else {
                for (word, at) in value.words(width.ty()).zip([address, address.plus(4)]) {
                    machine.move_word(Word::Integer(scratch), word);
                    op!(machine, "swl", scratch, at.plus(3));
                    op!(machine, "swr", scratch, at);
                }
            }
            result.words(width.ty()).zip(value.words(width.ty())).for_each(|(to, from)| machine.move_word(to, from));
        });
    }

    /// Copies `size` bytes in rising order or, if there is no source, clears them. It overwrites both address registers
    /// and the scratch registers.
    pub(super) fn copy_bytes(&mut self, to: Reg, from: Option<Reg>, size: u32, align: u32) {
        let unit = 1 << (size | align | 4).trailing_zeros();
        let (load, store) = mnemonics([Width::U8, Width::U16, Width::I32][unit as usize / 2]);
        let ValueRegisters { low: data, high: end, .. } = self.registers.scratch;
        let step = |machine: &mut Self, offset| {
            from.into_iter().for_each(|from| op!(machine, load, data, Address(offset, from)));
            op!(machine, store, if from.is_some() { data } else { Reg::ZERO }, Address(offset, to));
        };
        if size / unit <= MAX_UNROLLED {
            return (0..size as i32).step_by(unit as usize).for_each(|offset| step(self, offset));
        }
        let again = self.new_label();
        self.add_constant(end, to, size as i32);
        self.out.label(&again);
        step(self, 0);
        from.into_iter().chain([to]).for_each(|pointer| self.add_constant(pointer, pointer, unit as i32));
        self.out.jump("bne", format_args!("{to}, {end}, {again}"));
    }

    /// Copies in rising order between addresses that are multiples of 4. It overwrites the operand and scratch
    /// registers.
    pub(super) fn copy_words(&mut self, to: Address, from: Address, size: u32) {
        let (ValueRegisters { low, high, .. }, data) = (self.registers.operand, self.registers.scratch.low);
        if size / 4 <= MAX_UNROLLED {
            for offset in (0..size).step_by(4) {
                op!(self, "lw", data, from.plus(offset));
                op!(self, "sw", data, to.plus(offset));
            }
        } else {
            self.add_constant(low, to.1, to.0);
            self.add_constant(high, from.1, from.0);
            self.copy_bytes(low, Some(high), size, 4);
        }
    }

    pub(super) fn push_bytes(&mut self, size: u32, align: u32) {
        let (from, to) = (self.pop().1.low, self.registers.operand.low);
        self.flush();
        self.add_constant(Reg::SP, Reg::SP, -(size.next_multiple_of(4) as i32));
        self.add_constant(to, Reg::SP, 4);
        self.copy_bytes(to, Some(from), size, align);
        self.operands.add_bytes(size.next_multiple_of(4));
    }

    /// Allocates stack at run time. The waiting operands move down, and the new bytes lie between them and the locals.
    pub(super) fn allocate(&mut self) {
        let size = self.pop().1.low;
        self.flush();
        let (waiting, old) = (self.operands.bytes_in_memory(), self.registers.operand.high);
        let stack_base =
            Address(self.frame.stack_base.expect("a function that allocates has a slot for its stack base"), Reg::FP);
        op!(self, "move", old, Reg::SP);
        self.add_constant(self.registers.scratch.low, Reg::SP, waiting as i32 + 4);
        op!(self, "subu", size, self.registers.scratch.low, size);
        op!(self, "srl", size, size, 3);
        op!(self, "sll", size, size, 3);
        self.add_constant(Reg::SP, size, -4 - waiting as i32);
        self.copy_words(Address(4, Reg::SP), Address(4, old), waiting);
        self.push_links_again();
        self.add_constant(old, size, -4);
        op!(self, "sw", old, stack_base);
        self.push(Type::I32);
    }

    pub(super) fn save_stack(&mut self) {
        let note = self.push(Type::I32).low;
        self.add_constant(note, Reg::SP, self.operands.bytes_in_memory() as i32);
    }

    pub(super) fn restore_stack(&mut self) {
        let note = self.pop().1.low;
        let Some(stack_base) = self.frame.stack_base else { return };
        self.flush();
        let (waiting, data) = (self.operands.bytes_in_memory() as i32, self.registers.scratch.low);
        // The operands move up, so the highest goes first.
        for below in (0..waiting).step_by(4) {
            op!(self, "lw", data, Address(waiting - below, Reg::SP));
            op!(self, "sw", data, Address(-below, note));
        }
        op!(self, "sw", note, Address(stack_base, Reg::FP));
        self.add_constant(Reg::SP, note, -waiting);
        self.push_links_again();
    }

    /// Stores the control links of unfinished calls again after the operands have moved. The convention checker
    /// recognises a control link only as a store of `$fp`, and not as a copied word.
    fn push_links_again(&mut self) {
        for offset in self.operands.links() {
            op!(self, "sw", Reg::FP, Address(offset, Reg::SP));
        }
    }
}
