//! Tracks where the entries of the operand stack are. The lower ones are in memory, and the top few are in registers.
//! They take those registers in turn from a ring, so an entry's registers depend only on the entries below it.

use mipskit_isa::Reg;

use super::{Address, Machine};
use crate::scalar::Type;
use crate::stack_machine::registers::ValueRegisters;

/// One stack entry. Its counts are totals over this entry and all the entries below it.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// This is `None` for plain bytes, which never leave memory.
    ty: Option<Type>,
    /// The entry is a control link: the `$fp` that a call has pushed.
    is_link: bool,
    bytes: u32,
    integers: usize,
    floats: usize,
}

#[derive(Default)]
pub struct Operands {
    entries: Vec<Entry>,
    in_memory: usize,
}

impl Operands {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn in_memory(&self) -> usize {
        self.in_memory
    }

    /// Returns the size in bytes of the lowest `count` entries.
    pub fn bytes_of(&self, count: usize) -> u32 {
        self.totals(count).bytes
    }

    pub fn bytes_in_memory(&self) -> u32 {
        self.bytes_of(self.in_memory)
    }

    /// Records an entry of plain bytes that was just pushed. All the entries below it must be in memory too.
    pub fn add_bytes(&mut self, size: u32) {
        let below = self.totals(self.len());
        self.entries.push(Entry { ty: None, is_link: false, bytes: below.bytes + size, ..below });
        self.in_memory = self.len();
    }

    pub fn add_link(&mut self) {
        self.add_bytes(4);
        self.entries.last_mut().expect("it was just added").is_link = true;
    }

    /// Returns the offset from `$sp` of each control link, the outermost first.
    pub fn links(&self) -> Vec<i32> {
        let links = self.entries.iter().filter(|entry| entry.is_link);
        links.map(|link| (self.bytes_in_memory() - link.bytes + 4) as i32).collect()
    }

    /// Forgets all but the lowest `count` entries.
    pub fn truncate(&mut self, count: usize) {
        self.entries.truncate(count);
        self.in_memory = self.in_memory.min(count);
    }

    fn totals(&self, count: usize) -> Entry {
        count.checked_sub(1).map_or_else(Entry::default, |last| self.entries[last])
    }

    fn with(&self, ty: Type) -> Entry {
        let below = self.totals(self.len());
        Entry {
            is_link: false,
            ty: Some(ty),
            bytes: below.bytes + ty.size(),
            integers: below.integers + if ty.is_float() { 0 } else { ty.size() as usize / 4 },
            floats: below.floats + usize::from(ty.is_float()),
        }
    }

    fn type_of(&self, index: usize) -> Type {
        self.entries[index].ty.expect("bytes are only ever arguments")
    }
}

impl Machine<'_, '_> {
    fn registers_of(&self, index: usize) -> ValueRegisters {
        let below = if self.registers.cached > 1 { self.operands.totals(index) } else { Entry::default() };
        let (integers, floats) = (&self.registers.integers, &self.registers.floats);
        let integer = |word| integers[(below.integers + word) % integers.len()];
        ValueRegisters { low: integer(0), high: integer(1), float: floats[below.floats % floats.len()] }
    }

    /// Moves the lowest entries out of registers until one more of type `ty` fits.
    pub(super) fn make_room(&mut self, ty: Type) {
        let wanted = self.operands.with(ty);
        while self.operands.in_memory < self.operands.len() {
            let stored = self.operands.totals(self.operands.in_memory);
            if self.operands.len() - self.operands.in_memory < self.registers.cached
                && wanted.integers - stored.integers <= self.registers.integers.len()
                && wanted.floats - stored.floats <= self.registers.floats.len()
            {
                return;
            }
            self.spill_one();
        }
    }

    pub(super) fn flush(&mut self) {
        while self.operands.in_memory < self.operands.len() {
            self.spill_one();
        }
    }

    fn spill_one(&mut self) {
        let index = self.operands.in_memory;
        let (ty, value) = (self.operands.type_of(index), self.registers_of(index));
        if ty.size() == 4 {
            self.store_words(ty, value, Address(0, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, -4);
        } else {
            self.add_constant(Reg::SP, Reg::SP, -8);
            self.store_words(ty, value, Address(4, Reg::SP));
        }
        self.operands.in_memory += 1;
    }

    /// Brings entries back into their registers until only `count` are in memory.
    pub(super) fn fill_down_to(&mut self, count: usize) {
        while self.operands.in_memory > count {
            self.operands.in_memory -= 1;
            let index = self.operands.in_memory;
            let ty = self.operands.type_of(index);
            self.load_words(ty, self.registers_of(index), Address(4, Reg::SP));
            self.add_constant(Reg::SP, Reg::SP, ty.size() as i32);
        }
    }

    /// Pushes an entry, and returns the registers that its value must be put in.
    pub(super) fn push(&mut self, ty: Type) -> ValueRegisters {
        self.make_room(ty);
        self.operands.entries.push(self.operands.with(ty));
        self.registers_of(self.operands.len() - 1)
    }

    /// Pops the top entry, and returns its type and the registers that hold its value.
    pub(super) fn pop(&mut self) -> (Type, ValueRegisters) {
        let top = self.operands.len() - 1;
        self.fill_down_to(top);
        let found = (self.operands.type_of(top), self.registers_of(top));
        self.operands.truncate(top);
        found
    }

    pub(super) fn drop_top(&mut self) {
        let before = self.operands.bytes_in_memory();
        self.operands.truncate(self.operands.len() - 1);
        self.add_constant(Reg::SP, Reg::SP, (before - self.operands.bytes_in_memory()) as i32);
    }

    /// Returns the type of the entry below the top.
    pub(super) fn left_type(&self) -> Type {
        self.operands.type_of(self.operands.len() - 2)
    }

    /// Replaces the top two entries by their result. `operate` is given the registers of the left operand, of the right
    /// operand and of the result, which may be the same as either.
    pub(super) fn with_two(
        &mut self,
        result: Option<Type>,
        operate: impl FnOnce(&mut Self, ValueRegisters, ValueRegisters, ValueRegisters),
    ) {
        let (left_type, index) = (self.left_type(), self.operands.len() - 2);
        let right = self.pop().1;
        let from_memory = self.operands.in_memory > index;
        let left = if from_memory { self.registers.operand } else { self.registers_of(index) };
        if from_memory {
            self.load_words(left_type, left, Address(4, Reg::SP));
        }
        self.operands.truncate(index);
        let place = result.map_or(right, |ty| self.push(ty));
        operate(self, left, right, place);
        if from_memory {
            self.add_constant(Reg::SP, Reg::SP, left_type.size() as i32);
        }
    }

    /// Prepares for a jump by putting all entries in memory and popping those above `depth`. The code that follows the
    /// jump still has those entries.
    pub(super) fn abandon_above(&mut self, depth: usize) {
        self.flush();
        self.add_constant(Reg::SP, Reg::SP, (self.operands.bytes_in_memory() - self.operands.bytes_of(depth)) as i32);
    }
}
