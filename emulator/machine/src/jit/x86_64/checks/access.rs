//! The checks of loads and stores, and of pops. A word of the stack has a cell, which the code finds in `rcx`. Any other
//! word has a byte of flags, and needs nothing more if that is zero.
//!
//! Whatever might go to the callout comes before any change that the callout would misread.

use std::mem::offset_of;
use std::ops::Range;

use dynasmrt::DynamicLabel;
use mipskit_isa::{Reg, Resource, ResourceSet};

use super::super::emitter::Emitter;
use super::super::{EAX, Host};
use super::Watched;
use super::masks::{place_of, shade_of};
use crate::Check;
use crate::cpu::SP;
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::semantics::MicroOp;
use crate::shadow::Origin;
use crate::shadow::translated::{Cell, DIRECTORY_BYTES, Frame, KEY_STEP, SHADED, SHADES_PER_PAGE, Shade, trouble};

pub(super) const CELL_BYTES: i32 = size_of::<Cell>() as i32;
pub(super) const SAVE: i32 = offset_of!(Cell, save) as i32;
const WRITER: i32 = offset_of!(Cell, writer) as i32;
const ORIGIN: i32 = offset_of!(Cell, shade.packed_origin) as i32;
const KEY: i32 = offset_of!(Frame, key) as i32;
/// The registers through which a block often makes several accesses to the stack.
const FRAME_BASES: [Reg; 2] = [Reg::SP, Reg::FP];

/// A load or store, with the label of its callout.
#[derive(Clone, Copy)]
struct Access {
    watched: Watched,
    op: MicroOp,
    slow: DynamicLabel,
}

impl Access {
    fn bytes(self) -> i32 {
        self.watched.facts.bytes.into()
    }

    /// Whether it moves whole words, as a save or a restore does.
    fn is_whole(self) -> bool {
        self.bytes() >= 4 && !self.watched.facts.is_partial
    }

    /// Each register with the offset of its cell from the first.
    fn cells(self) -> impl Iterator<Item = (Resource, i32)> {
        self.watched.facts.data_registers().zip([0, CELL_BYTES])
    }
}

impl Emitter<'_> {
    pub(super) fn plain_op(&self, index: u32) -> MicroOp {
        self.job.graph.ops[self.version().shape.ops()][index as usize].plain()
    }

    pub(super) fn test_alignment_first(&mut self, index: u32) {
        let op = self.plain_op(index);
        if !self.is_aligned(op) {
            let address = self.base_and_offset(op);
            self.test_alignment(op, address);
        }
    }

    /// As `Shadow::access`, once the address is known to be clean.
    pub(super) fn check_access(&mut self, watched: Watched, index: u32, slow: DynamicLabel, done: DynamicLabel) {
        let access = Access { watched, op: self.plain_op(index), slow };
        if watched.may_be_dirty() {
            self.clear_suspect(watched.facts.writes);
        }
        if watched.may_restore() {
            self.add_written(watched.facts.writes);
        }
        if !watched.has(trouble::ELSEWHERE) {
            self.require_stack(access, index);
            return self.access_stack(access);
        }

        let clear = self.label();
        let mut flagged = slow;
        if watched.has(trouble::FLAGGED) && access.bytes() <= 4 {
            flagged = self.aside(move |emitter| emitter.pass_forbidden(access, clear, done));
        }
        if watched.has(trouble::STACK) {
            let not_on_stack = flagged;
            flagged = self.aside(move |emitter| {
                let (base, offset) = emitter.locate(access);
                emitter.jump_unless_on_stack(base, offset..offset + access.bytes(), not_on_stack);
                emitter.access_stack(access);
                asm!(emitter; jmp =>done);
            });
        }
        self.number_word(access);
        match access.bytes() {
            8 => asm!(self; cmp WORD [rbx + rax + field!(flags)], 0),
            _ => asm!(self; cmp BYTE [rbx + rax + field!(flags)], 0),
        }
        asm!(self; jne =>flagged; =>clear);
        self.require_clean_data(access);
    }

    /// The base and the offset of the first byte. A partial access is taken to cover its whole word.
    fn locate(&mut self, access: Access) -> (Host, i32) {
        let (base, offset) = self.base_and_offset(access.op);
        if !access.watched.facts.is_partial {
            return (base, offset);
        }
        asm!(self; lea eax, [Rq(base) + offset]; and eax, -4);
        (EAX, 0)
    }

    /// Leaves in `eax` the number of the first word.
    fn number_word(&mut self, access: Access) {
        match self.base_and_offset(access.op) {
            (EAX, 0) => {}
            (base, 0) => asm!(self; mov eax, Rd(base)),
            (base, offset) => asm!(self; lea eax, [Rq(base) + offset]),
        }
        asm!(self; shr eax, 2);
    }

    fn require_clean_data(&mut self, access: Access) {
        if access.watched.has(trouble::DIRTY) {
            self.jump_if_suspect(access.watched.stored() - self.at.known.clean, access.slow);
        }
    }

    /// Deals with a word that has flags. Goes to `clear` if it is defined, and what is forbidden of it is either not touched or not to be reported.
    fn pass_forbidden(&mut self, access: Access, clear: DynamicLabel, done: DynamicLabel) {
        let (facts, slow) = (access.watched.facts, access.slow);
        self.number_word(access);
        if !facts.is_partial {
            let unshaded = self.label();
            asm!(self; cmp BYTE [rbx + rax + field!(flags)], SHADED as i8; jne =>unshaded);
            self.access_shaded(access, done);
            asm!(self; jmp =>done; =>unshaded);
        }
        asm!(self; movzx ecx, BYTE [rbx + rax + field!(flags)]; cmp ecx, 4; ja =>slow);
        if self.shadow().may_touch_forbidden(&facts) {
            return asm!(self; jmp =>clear);
        }
        self.jump_if_in_allocator(clear);
        let reads_ahead = facts.is_load && access.is_whole() && self.shadow().image().is_library(facts.pc);
        if !reads_ahead {
            let (base, offset) = self.locate(access);
            asm!(self; lea eax, [Rq(base) + offset + access.bytes() - 1]; and eax, 3; add ecx, eax);
        }
        asm!(self; cmp ecx, 4; jb =>clear; jmp =>slow);
    }

    /// Loads or stores the shade of the word whose number is in `eax`. Having one, it has a directory and a page.
    fn access_shaded(&mut self, access: Access, done: DynamicLabel) {
        let (Access { watched, slow, .. }, register) = (access, access.watched.facts.data);
        if watched.facts.is_load && self.shadow().takes_all_as_defined(&watched.facts) {
            return;
        }
        let (directory_bits, page_bits) = ((DIRECTORY_BYTES / 4).ilog2(), SHADES_PER_PAGE.ilog2());
        asm!(self; mov ecx, eax
            ; shr ecx, directory_bits as i8
            ; shl ecx, 3
            ; add rcx, [rbx + field!(state.views.shades)]
            ; mov rcx, [rcx]
            ; shr eax, page_bits as i8
            ; and eax, (1 << (directory_bits - page_bits)) - 1
            ; mov rcx, [rcx + rax * 8]);
        let (base, offset) = self.base_and_offset(access.op);
        asm!(self; lea eax, [Rq(base) + offset]; and eax, 4 * SHADES_PER_PAGE as i32 - 1);
        if access.is_whole() {
            asm!(self; lea rcx, [rcx + rax * 2]);
        } else {
            asm!(self; add rcx, rax; and eax, -4; add rcx, rax; xor eax, eax);
        }
        if watched.facts.is_load {
            self.test_shade(access, 0);
            if watched.may_be_dirty() && access.is_whole() && watched.facts.writes.contains(register) {
                asm!(self; je =>done);
                self.load_shade(register, 0, watched.facts.pc, slow);
            } else {
                asm!(self; jne =>slow);
            }
        } else if access.is_whole() {
            asm!(self; mov QWORD [rcx], 0);
            self.store_shade(access, register, 0);
        } else {
            self.define_part(access);
        }
    }

    /// The flags then say zero if the bits that the access covers are defined. For a part of a word, they are at `rcx + rax`.
    fn test_shade(&mut self, access: Access, cell: i32) {
        match access.bytes() {
            1 => asm!(self; cmp BYTE [rcx + rax], 0),
            2 => asm!(self; cmp WORD [rcx + rax], 0),
            _ => asm!(self; cmp DWORD [rcx + cell], 0),
        }
    }

    fn define_part(&mut self, access: Access) {
        self.require_clean_data(access);
        if access.bytes() == 1 { asm!(self; mov BYTE [rcx + rax], 0) } else { asm!(self; mov WORD [rcx + rax], 0) }
    }

    /// A whole word has been made defined. If the register is undefined, the word takes its shade.
    fn store_shade(&mut self, access: Access, register: Resource, cell: i32) {
        if access.watched.has(trouble::DIRTY) && !self.at.known.clean.contains(register) {
            let (suspect, back) = self.detour(move |emitter| {
                emitter.test_undefined(register);
                asm!(emitter; jz >stale; mov rax, [r13 + shade_of(register)]; mov [rcx + cell], rax; stale:);
            });
            self.jump_if_suspect(ResourceSet::EMPTY.with(register), suspect);
            asm!(self; =>back);
        }
    }

    /// Jumps unless all these bytes from `base` have cells. Needs `rcx`.
    pub(super) fn jump_unless_on_stack(&mut self, base: Host, bytes: Range<i32>, label: DynamicLabel) {
        asm!(self; lea rcx, [Rq(base) + bytes.start]
            ; cmp rcx, [rbx + field!(state.views.stack_low)]
            ; jl =>label
            ; add rcx, bytes.end - bytes.start
            ; cmp rcx, [rbx + field!(state.views.stack_high)]
            ; jg =>label);
    }

    /// Leaves unless the access has cells. One test serves for those that follow through the same `$sp` or `$fp`.
    fn require_stack(&mut self, access: Access, index: u32) {
        let is_simple = |watched: &Watched| {
            watched.facts.bytes != 0 && !watched.facts.is_partial && watched.facts.reads.0.is_power_of_two()
        };
        let register = access.watched.facts.instruction.rs();
        let shared =
            FRAME_BASES.iter().position(|&it| it == register && is_simple(&access.watched) && !access.op.is_indexed());
        if shared.is_some_and(|base| index < self.at.known.framed_until[base]) {
            return;
        }
        let (base, offset) = self.locate(access);
        let mut bytes = offset..offset + access.bytes();
        if let Some(shared) = shared {
            let mut end = index;
            for watched in self.certain_from(index) {
                let (facts, op) = (watched.facts, self.plain_op(end));
                if is_simple(watched)
                    && !op.is_indexed()
                    && op.s == register.number()
                    && !watched.has(trouble::ELSEWHERE)
                {
                    let offset = op.immediate as i32;
                    bytes = bytes.start.min(offset)..bytes.end.max(offset + i32::from(facts.bytes));
                }
                end += 1;
                if facts.writes.contains(Resource::integer(register)) {
                    break;
                }
            }
            self.at.known.framed_until[shared] = end;
        }
        let doubted = self.departure(Progress::Doubted(index as u16));
        self.jump_unless_on_stack(base, bytes, doubted);
    }

    pub(super) fn find_cell(&mut self, base: Host, offset: i32) {
        asm!(self; mov rcx, [rbx + field!(state.views.cells)]; lea rcx, [rcx + Rq(base) * 4 + 4 * offset]);
    }

    /// Finds the cell, and for less than a word leaves the place of its first byte in `eax`.
    fn find_cell_of(&mut self, access: Access, (base, offset): (Host, i32)) {
        if access.bytes() >= 4 {
            return self.find_cell(base, offset);
        }
        asm!(self; lea eax, [Rq(base) + offset]
            ; mov ecx, eax
            ; and eax, 3
            ; and ecx, -4
            ; shl rcx, 2
            ; add rcx, [rbx + field!(state.views.cells)]);
    }

    fn access_stack(&mut self, access: Access) {
        match access.watched.facts.is_load {
            true => self.load_from_stack(access),
            false if access.watched.facts.is_partial => asm!(self; jmp =>access.slow),
            false => self.store_to_stack(access),
        }
    }

    fn load_from_stack(&mut self, access: Access) {
        let (Access { watched, op, slow }, shadow) = (access, self.shadow());
        let (facts, traits) = (watched.facts, shadow.traits());
        let address @ (base, offset) = self.locate(access);
        let is_above = op.s == SP && !op.is_indexed() && op.immediate as i32 >= 0 && !facts.is_partial;
        let defined = self.label();
        if traits.watches_below_stack && !is_above {
            // Once a load from below `$sp` has been reported, all that is left is that its value counts as defined.
            let is_settled = access.bytes() <= 4 && !facts.is_partial && shadow.is_settled(Check::BelowStack, &facts);
            let found = move |it: &mut Self| {
                it.find_cell_of(access, address);
                asm!(it; jmp =>defined);
            };
            let below = if is_settled { self.aside(found) } else { slow };
            asm!(self; lea ecx, [Rq(base) + offset]; cmp ecx, ebp; jb =>below);
        }
        self.find_cell_of(access, address);
        for (register, cell) in access.cells().filter(|_| !shadow.takes_all_as_defined(&facts)) {
            self.test_shade(access, cell);
            if watched.may_be_dirty() && access.is_whole() && facts.writes.contains(register) {
                let (dirty, back) = self.detour(move |emitter| emitter.load_shade(register, cell, facts.pc, slow));
                asm!(self; jne =>dirty; =>back);
            } else {
                asm!(self; jne =>slow);
            }
        }
        asm!(self; =>defined);
        for (register, cell) in access.cells().filter(|&(it, _)| access.is_whole() && traits.ever_saved.contains(it)) {
            if !watched.may_restore() {
                asm!(self; cmp DWORD [rcx + cell + SAVE], 0; jne =>slow);
                continue;
            }
            let other = self.label();
            asm!(self; mov rax, [rbx + field!(state.views.frame)]
                ; mov eax, [rax + KEY]
                ; add eax, register.index() as i32
                ; cmp eax, [rcx + cell + SAVE]
                ; jne =>other);
            self.keep_written(ResourceSet::ALL.without(register));
            asm!(self; =>other);
        }
    }

    /// As `Shadow::widen` for a whole word.
    fn load_shade(&mut self, register: Resource, cell: i32, pc: u32, slow: DynamicLabel) {
        asm!(self; mov eax, [rcx + cell + ORIGIN]
            ; not eax
            ; test al, Shade::FROM_HOME_AREA as i8
            ; jz =>slow
            ; mov rax, [rcx + cell]
            ; mov [r13 + shade_of(register)], rax
            ; shr rax, 32
            ; jnz >known
            ; mov DWORD [r13 + shade_of(register) + ORIGIN], Shade::all(Origin::Load(pc)).packed_origin as i32
            ; known:);
        self.make_suspect(register, true);
    }

    fn store_to_stack(&mut self, access: Access) {
        let (Access { watched, slow, .. }, traits) = (access, self.shadow().traits());
        let pc = watched.facts.pc;
        let address @ (base, offset) = self.locate(access);
        if traits.has_expressions {
            asm!(self; lea ecx, [Rq(base) + offset + access.bytes() - 1]
                ; cmp ecx, [rbx + field!(state.views.expression_floor)]
                ; jae =>slow);
        }
        self.find_cell_of(access, address);
        for (_, cell) in access.cells() {
            let (marked, back) = self.detour(move |emitter| emitter.pass_save(access, cell));
            asm!(self; cmp DWORD [rcx + cell + SAVE], 0; jne =>marked; =>back);
        }
        if !access.is_whole() {
            self.define_part(access);
            return asm!(self; mov DWORD [rcx + WRITER], pc as i32; mov DWORD [rcx + SAVE], 0);
        }
        let stored = self.constant([0, 0, pc, 0]);
        asm!(self; movaps xmm0, [=>stored]);
        for (register, cell) in access.cells() {
            asm!(self; movaps [rcx + cell], xmm0);
            let alone = ResourceSet::EMPTY.with(register);
            self.store_shade(access, register, cell);
            if !(traits.ever_saved - self.at.standing.unnoted.written).contains(register) {
                continue;
            }
            if watched.has(trouble::SAVE) {
                let data = self.label();
                self.jump_if_written(alone, true, data);
                self.save(register, cell);
                asm!(self; =>data);
            } else {
                let (unwritten, back) = self.detour(move |emitter| emitter.save(register, cell));
                self.jump_if_written(alone, false, unwritten);
                asm!(self; =>back);
            }
        }
    }

    /// Goes on if the cell's mark is a save that may be overwritten in silence. No activation under way has a key between
    /// that of the current one and that of its caller.
    fn pass_save(&mut self, access: Access, cell: i32) {
        if self.shadow().is_settled(Check::FrameOverwrite, &access.watched.facts) {
            return asm!(self; cmp DWORD [rcx + cell + SAVE], KEY_STEP as i32; jb =>access.slow);
        }
        asm!(self; push rax
            ; mov rax, [rbx + field!(state.views.frame)]
            ; mov eax, [rax + KEY - size_of::<Frame>() as i32]
            ; add eax, KEY_STEP as i32
            ; cmp [rcx + cell + SAVE], eax
            ; pop rax
            ; jb =>access.slow);
    }

    /// A register that the activation has not written is stored. That is a save if its convention says so.
    fn save(&mut self, register: Resource, cell: i32) {
        let ((lane, bit), free) = (place_of(register), self.label());
        asm!(self; mov rax, [rbx + field!(state.views.frame)]
            ; test DWORD [rax + offset_of!(Frame, saved) as i32 + lane], bit
            ; jz =>free
            ; mov eax, [rax + KEY]
            ; add eax, register.index() as i32
            ; mov [rcx + cell + SAVE], eax);
        self.add_written(ResourceSet::EMPTY.with(register));
        asm!(self; =>free);
    }
}
