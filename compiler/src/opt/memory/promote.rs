//! Scalar replacement: turns a slot that is only reached at constant offsets into temporaries, one for each *piece*.
//!
//! The loads and stores cut a slot into pieces. Copies of whole structures are first taken apart along those cuts,
//! which passes them on to the slot at the other end. Accesses that overlap share a piece, and reach into it with
//! shifts.
//!
//! ```text
//! store slot + 0, a; store slot + 4, b; x = load slot + 4   =>   t0 = a; t4 = b; x = t4
//! ```

use mipskit_sort::StableSort;

use crate::ids::Table;
use crate::opt::Context;
use crate::program::{Access, Location};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value, Width};
use crate::tac::{Address, Function, Incoming, Instruction, Operand, Operation, SlotId, Temp, TempInfo};

const MAX_PIECES: usize = 64;
/// A copy is taken apart only into this many pieces.
const MAX_COPIED_PIECES: usize = 24;
/// In each round, the cuts pass through one more copy.
const MAX_ROUNDS: usize = 6;
/// This many pieces of a copy are loaded before any of them is stored.
const MAX_LOADED_AHEAD: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    offset: u32,
    width: Width,
}

impl Piece {
    fn end(self) -> u32 {
        self.offset + self.width.size()
    }
}

#[derive(Clone, Default)]
struct Layout {
    /// The pieces are sorted by offset, and do not overlap.
    pieces: Vec<Piece>,
    is_copied: bool,
}

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut changed = false;
    let mut found = layouts(function);
    for _ in 0..MAX_ROUNDS {
        if !found.values().flatten().any(|layout| layout.is_copied)
            || !split_copies(function, &found, false) && !split_copies(function, &found, true)
        {
            break;
        }
        (found, changed) = (layouts(function), true);
    }
    changed | replace(function, &found)
}

fn in_slot(address: Address) -> Option<(SlotId, u32)> {
    if let Operand::Slot(slot, offset) = address.base {
        Some((slot, offset.wrapping_add(address.offset) as u32))
    } else {
        None
    }
}

/// Cuts each slot into pieces. The entry is `None` for a slot that must stay in memory.
fn layouts(function: &Function) -> Table<SlotId, Option<Layout>> {
    let mut layouts = Table::filled(Some(Layout::default()), function.slots.len());
    let pin = |layouts: &mut Table<SlotId, Option<Layout>>, operand: &Operand| {
        if let Operand::Slot(slot, _) = *operand {
            layouts[slot] = None;
        }
    };
    let note = |layouts: &mut Table<SlotId, Option<Layout>>, address: Address, size: u32, width: Option<Width>| {
        let Some((slot, offset)) = in_slot(address) else { return };
        match (&mut layouts[slot], width) {
            (layout, _) if offset.checked_add(size).is_none_or(|end| end > function.slots[slot].size) => *layout = None,
            (Some(layout), Some(width)) => layout.pieces.push(Piece { offset, width }),
            (Some(layout), None) if size as usize <= 8 * MAX_COPIED_PIECES => layout.is_copied = true,
            (layout, _) => *layout = None,
        }
    };
    for block in function.blocks.values() {
        for instruction in &block.instructions {
            match instruction.operation {
                Operation::Load { address, access } if !access.volatile => {
                    note(&mut layouts, address, access.width.size(), Some(access.width));
                }
                Operation::Store { address, ref value, access } if !access.volatile => {
                    note(&mut layouts, address, access.width.size(), Some(access.width));
                    pin(&mut layouts, value);
                }
                Operation::CopyBytes { to, from, size, .. } => {
                    [to, from].into_iter().for_each(|end| note(&mut layouts, end.into(), size, None));
                }
                Operation::ClearBytes { to, size, .. } => note(&mut layouts, to.into(), size, None),
                ref operation => operation.for_each_operand(|operand| pin(&mut layouts, operand)),
            }
        }
        block.terminator.for_each_operand(|operand| pin(&mut layouts, operand));
    }
    for incoming in &function.parameters {
        if let Incoming::Aggregate(slot) = *incoming {
            layouts[slot] = None;
        }
    }
    let merge =
        |layout: Option<Layout>| layout.and_then(|layout| Some(Layout { pieces: merged(layout.pieces)?, ..layout }));
    layouts.into_values().map(merge).collect()
}

fn integer_width(size: u32) -> Option<Width> {
    [Width::U8, Width::U16, Width::I32, Width::I64].into_iter().find(|width| width.size() == size)
}

/// Makes one piece of each run of accesses that overlap.
fn merged(mut accesses: Vec<Piece>) -> Option<Vec<Piece>> {
    accesses.stable_sort();
    accesses.dedup();
    let mut pieces: Vec<Piece> = Vec::new();
    for access in accesses {
        match pieces.last_mut() {
            Some(last) if access.offset < last.end() => {
                let size = access.end().max(last.end()) - last.offset;
                // A float that is also seen as bits stays a float, since its arithmetic is the slower to reach.
                let float =
                    [access.width, last.width].into_iter().find(|width| width.ty().is_float() && width.size() == size);
                last.width = float.or(integer_width(size))?;
            }
            _ => pieces.push(access),
        }
    }
    (pieces.len() <= MAX_PIECES).then_some(pieces)
}

/// Returns the parts in which to copy `size` bytes from `start` on, counted from there.
fn parts(pieces: &[Piece], start: u32, size: u32, align: u32) -> Option<Vec<Piece>> {
    let (mut parts, mut at, end) = (Vec::new(), start, start + size);
    while at < end {
        let next = pieces.get(pieces.partition_point(|piece| piece.end() <= at));
        let width = match next {
            Some(piece) if piece.offset == at && piece.end() <= end => piece.width,
            _ => {
                let limit =
                    next.map_or(end, |piece| if piece.offset > at { piece.offset } else { piece.end() }).min(end);
                let fits = |&size: &u32| at + size <= limit && ((at - start).is_multiple_of(size) || align < size);
                [4, 2, 1].into_iter().find(fits).and_then(integer_width)?
            }
        };
        parts.push(Piece { offset: at - start, width });
        at += width.size();
    }
    (parts.len() <= MAX_COPIED_PIECES).then_some(parts)
}

/// A slot that has no cuts as yet waits for some to reach it, unless `is_last`.
fn split_copies(function: &mut Function, layouts: &Table<SlotId, Option<Layout>>, is_last: bool) -> bool {
    let cuts = |end: Operand| {
        let (slot, offset) = in_slot(end.into())?;
        let pieces = &layouts[slot].as_ref()?.pieces;
        (is_last || !pieces.is_empty()).then_some((pieces, offset))
    };
    split_each(function, |to, from, size, align| {
        let (pieces, start) =
            [Some(to), from].into_iter().flatten().filter_map(cuts).max_by_key(|(pieces, _)| pieces.len())?;
        parts(pieces, start, size, align)
    })
}

/// Takes apart the short copies and clearings that are left, so that later passes see their words.
pub fn split_short_copies(function: &mut Function, _: &Context) -> bool {
    const MAX_PARTS: usize = 4;
    split_each(function, |_, _, size, align| {
        parts(&[], 0, Some(size).filter(|&size| size <= 16 && align >= size.min(4))?, align)
            .filter(|parts| parts.len() <= MAX_PARTS)
    })
}

fn split_each(
    function: &mut Function,
    plan: impl Fn(Operand, Option<Operand>, u32, u32) -> Option<Vec<Piece>>,
) -> bool {
    let ends = |instruction: &Instruction| match instruction.operation {
        Operation::CopyBytes { to, from, size, align } => Some((to, Some(from), size, align)),
        Operation::ClearBytes { to, size, align } => Some((to, None, size, align)),
        _ => None,
    };
    let mut changed = false;
    for id in function.blocks.ids() {
        if !function.blocks[id].instructions.iter().any(|instruction| ends(instruction).is_some()) {
            continue;
        }
        let instructions = std::mem::take(&mut function.blocks[id].instructions);
        let mut writer = Writer { function, emitted: Vec::new(), location: Location::NONE };
        for instruction in instructions {
            let planned = ends(&instruction)
                .and_then(|(to, from, size, align)| Some((to, from, align, plan(to, from, size, align)?)));
            let Some((to, from, align, parts)) = planned else {
                writer.emitted.push(instruction);
                continue;
            };
            (writer.location, changed) = (instruction.location, true);
            // The two places are the same or apart, so loads may come first, and then no store waits for its data.
            let mut stores = Vec::new();
            for Piece { offset, width } in parts {
                let unaligned = align < width.size() || !offset.is_multiple_of(width.size());
                let (access, at) =
                    (Access { unaligned, ..Access::plain(width) }, |base| Address { base, offset: offset as i32 });
                let value = from.map_or(Operand::zero(width.ty()), |from| {
                    writer.compute(width.ty(), Operation::Load { address: at(from), access })
                });
                stores.push(Instruction::effect(Operation::Store { address: at(to), value, access }, writer.location));
                if stores.len() == MAX_LOADED_AHEAD {
                    writer.emitted.append(&mut stores);
                }
            }
            writer.emitted.append(&mut stores);
        }
        function.blocks[id].instructions = writer.emitted;
    }
    changed
}

fn replace(function: &mut Function, layouts: &Table<SlotId, Option<Layout>>) -> bool {
    let variables_of = |(slot, layout): (SlotId, &Option<Layout>)| {
        let pieces = layout.as_ref().filter(|layout| !layout.is_copied).map_or(&[][..], |layout| &layout.pieces);
        let name = function.slots[slot].variable.name.as_deref();
        let variable = |&piece: &Piece| {
            (
                piece,
                function.temps.push(TempInfo {
                    ty: piece.width.ty(),
                    name: name.map(Into::into),
                    is_restricted: false,
                }),
            )
        };
        pieces.iter().map(variable).collect()
    };
    let variables: Table<SlotId, Vec<(Piece, Temp)>> = layouts.iter().map(variables_of).collect();
    if variables.values().all(Vec::is_empty) {
        return false;
    }
    let find = |address| {
        let (slot, offset) = in_slot(address)?;
        let &(piece, variable) =
            variables[slot].get(variables[slot].partition_point(|(piece, _)| piece.end() <= offset))?;
        Some(Part { piece, variable, shift: 8 * (offset - piece.offset) })
    };
    for id in function.blocks.ids() {
        let instructions = std::mem::take(&mut function.blocks[id].instructions);
        let mut writer = Writer { function, emitted: Vec::with_capacity(instructions.len()), location: Location::NONE };
        for mut instruction in instructions {
            writer.location = instruction.location;
            if let Operation::Load { address, access } = instruction.operation
                && let Some(part) = find(address)
            {
                instruction.operation = writer.extract(part, access.width);
            } else if let Operation::Store { address, value, access } = instruction.operation
                && let Some(part) = find(address)
            {
                instruction.operation = Operation::Copy(writer.insert(part, value, access.width));
                instruction.result = Some(part.variable);
            }
            writer.emitted.push(instruction);
        }
        function.blocks[id].instructions = writer.emitted;
    }
    true
}

/// Where an access lies. The variable's bits above the piece's width mean nothing.
#[derive(Clone, Copy)]
struct Part {
    piece: Piece,
    variable: Temp,
    shift: u32,
}

struct Writer<'a> {
    function: &'a mut Function,
    emitted: Vec<Instruction>,
    location: Location,
}

impl Writer<'_> {
    fn compute(&mut self, ty: Type, operation: Operation) -> Operand {
        let result = self.function.new_temp(ty);
        self.emitted.push(Instruction::assign(result, operation, self.location));
        result.into()
    }

    fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(self.function.type_of(left), Operation::Binary(op, left, right))
    }

    /// Returns the same bits as a `ty`, cut short or extended with zeros.
    fn cast(&mut self, value: Operand, ty: Type) -> Operand {
        let from = self.function.type_of(value);
        if from == ty {
            value
        } else if from.size() == ty.size() {
            self.compute(ty, Operation::Unary(UnaryOp::Reinterpret(ty), value))
        } else {
            let bits = self.cast(value, as_bits(from));
            let resized = self.compute(as_bits(ty), Operation::Unary(UnaryOp::ConvertUnsigned(as_bits(ty)), bits));
            self.cast(resized, ty)
        }
    }

    fn extract(&mut self, part: Part, width: Width) -> Operation {
        let mut value = part.variable.into();
        if part.shift != 0 {
            let bits = self.cast(value, as_bits(part.piece.width.ty()));
            value = self.binary(BinaryOp::ShiftRightUnsigned, bits, Operand::int(part.shift as i32));
        }
        super::as_loaded(self.cast(value, width.ty()), width)
    }

    /// Returns the variable's value after a store to this part of it.
    fn insert(&mut self, part: Part, value: Operand, width: Width) -> Operand {
        let ty = part.piece.width.ty();
        if width.size() == part.piece.width.size() {
            return self.cast(value, ty);
        }
        let mask = (1_u64 << (8 * width.size())) - 1;
        let constant = |bits| Operand::from(Value::from_bits(as_bits(ty), bits));
        let [old, new] = [part.variable.into(), value].map(|operand| self.cast(operand, as_bits(ty)));
        let kept = self.binary(BinaryOp::And, old, constant(!(mask << part.shift)));
        let new = self.binary(BinaryOp::And, new, constant(mask));
        let new = self.binary(BinaryOp::ShiftLeft, new, Operand::int(part.shift as i32));
        let both = self.binary(BinaryOp::Or, kept, new);
        self.cast(both, ty)
    }
}

fn as_bits(ty: Type) -> Type {
    if ty.size() == 4 { Type::I32 } else { Type::I64 }
}

/// Drops the slots that nothing mentions.
pub fn remove_unused_slots(function: &mut Function) {
    let mut is_used = Table::filled(false, function.slots.len());
    for_each_slot(function, |slot| is_used[*slot] = true);
    if is_used.values().any(|used| !used) {
        let old = std::mem::take(&mut function.slots).into_values().zip(is_used.values());
        let numbers: Table<SlotId, Option<SlotId>> =
            old.map(|(slot, used)| used.then(|| function.slots.push(slot))).collect();
        for_each_slot(function, |slot| *slot = numbers[*slot].expect("it is used"));
    }
}

fn for_each_slot(function: &mut Function, mut visit: impl FnMut(&mut SlotId)) {
    for incoming in &mut function.parameters {
        if let Incoming::Aggregate(slot) = incoming {
            visit(slot);
        }
    }
    function.for_each_operand_mut(|operand| {
        if let Operand::Slot(slot, _) = operand {
            visit(slot);
        }
    });
}
