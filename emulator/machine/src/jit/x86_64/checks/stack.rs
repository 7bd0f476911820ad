//! The checks of loads and stores on the stack. The code finds the word's cell in `rcx`.

use std::mem::offset_of;
use std::ops::Range;

use dynasmrt::DynamicLabel;
use mipskit_isa::{Resource, ResourceSet};

use super::super::emitter::Emitter;
use super::super::{ECX, Host};
use super::Watched;
use super::access::Access;
use super::knowledge::{FRAME_BASES, KnownFrame, words_at};
use super::masks::place_of;
use crate::Check;
use crate::cpu::SP;
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::semantics::MicroOp;
use crate::shadow::translated::{Cell, Frame, KEY_STEP, seen};

pub(super) const CELL_BYTES: i32 = size_of::<Cell>() as i32;
pub(super) const SAVE: i32 = offset_of!(Cell, save) as i32;
const WRITER: i32 = offset_of!(Cell, writer) as i32;
const KEY: i32 = offset_of!(Frame, key) as i32;
/// One test covers later accesses only while their base has moved by less than this.
const MAX_LOOKAHEAD_BYTES: u32 = 1 << 12;

/// If the instruction only ever accesses the stack through one of the `FRAME_BASES`, returns its index and the bytes.
fn place_in_frame(watched: &Watched, op: MicroOp) -> Option<(usize, Range<i32>)> {
    let facts = &watched.facts;
    let is_simple = facts.bytes != 0 && !facts.is_partial && !op.is_indexed() && !watched.has(seen::ELSEWHERE);
    let base = FRAME_BASES.iter().position(|base| is_simple && base.number() == op.s)?;
    Some((base, op.immediate as i32..op.immediate as i32 + i32::from(facts.bytes)))
}

/// Returns each register that an access moves, with the offset of its cell from the first.
fn cells_of(access: Access) -> impl Iterator<Item = (Resource, i32)> {
    access.words().map(|(register, word)| (register, word / 4 * CELL_BYTES))
}

fn is_above_stack_pointer(access: Access) -> bool {
    let Access { watched, op, .. } = access;
    op.s == SP && !op.is_indexed() && op.immediate as i32 >= 0 && !watched.facts.is_partial
}

impl Emitter<'_> {
    /// Jumps unless all these bytes from `base` have cells. Needs `rcx`.
    pub(super) fn jump_unless_on_stack(&mut self, base: Host, bytes: Range<i32>, label: DynamicLabel) {
        asm!(self; lea rcx, [Rq(base) + bytes.start]
            ; cmp rcx, [rbx + field!(state.views.stack_low)]
            ; jl =>label
            ; add rcx, bytes.end - bytes.start
            ; cmp rcx, [rbx + field!(state.views.stack_high)]
            ; jg =>label);
    }

    /// If the access has only been seen on the stack, leaves unless it has cells. One test serves for the accesses that
    /// follow through the same `$sp` or `$fp`.
    pub(super) fn require_cells(&mut self, watched: Watched, index: u32) {
        let op = self.plain_op(index);
        let in_frame = place_in_frame(&watched, op);
        let is_known = in_frame.as_ref().is_some_and(|(frame, bytes)| self.at.known.frames[*frame].covers(bytes));
        if is_known || watched.has(seen::ELSEWHERE) {
            return;
        }
        let (base, offset) = self.locate(watched, op);
        let mut bytes = offset..offset + i32::from(watched.facts.bytes);
        if let Some((frame, _)) = in_frame {
            let mut moved: i32 = 0;
            for (later, watched) in (index..).zip(self.certain_from(index)) {
                if let Some((_, own)) = place_in_frame(watched, self.plain_op(later)).filter(|it| it.0 == frame) {
                    bytes = bytes.start.min(own.start + moved)..bytes.end.max(own.end + moved);
                }
                if watched.facts.writes.contains(Resource::integer(FRAME_BASES[frame])) {
                    let Some(step) = self.step_of(later) else { break };
                    moved += step;
                    if moved.unsigned_abs() >= MAX_LOOKAHEAD_BYTES {
                        break;
                    }
                }
            }
            self.at.known.frames[frame].cover(bytes.clone());
        }
        let guard_failed = self.departure(Progress::GuardFailed(index as u16));
        self.jump_unless_on_stack(base, bytes, guard_failed);
    }

    /// Forgets what was known around a base that the instruction changes. A constant step of `$sp` is followed later.
    pub(super) fn forget_moved_bases(&mut self, watched: Watched, index: u32) {
        let step = self.step_of(index);
        for (base, frame) in FRAME_BASES.into_iter().zip(&mut self.at.known.frames) {
            match step {
                _ if !watched.facts.writes.contains(Resource::integer(base)) => {}
                Some(_) if base.number() == SP => {}
                Some(step) => frame.shift(step),
                None => *frame = KnownFrame::default(),
            }
        }
    }

    /// Returns the index of the access's base and the bits of its words, if something can be known of them.
    fn known_words(&self, access: Access) -> Option<(usize, u128)> {
        let (frame, bytes) = place_in_frame(&access.watched, access.op)?;
        Some((frame, words_at(bytes)?))
    }

    fn knows(&self, access: Access, words_of: impl Fn(&KnownFrame) -> u128) -> bool {
        self.known_words(access).is_some_and(|(frame, words)| words_of(&self.at.known.frames[frame]) & words == words)
    }

    fn may_save(&self, register: Resource) -> bool {
        (self.shadow().traits().ever_saved - self.at.recovery.unnoted.written).contains(register)
    }

    /// Notes what holds after an access that may have been to the stack, even if its callout did the work.
    pub(super) fn learn_from_stack_access(&mut self, access: Access) {
        let (Access { watched, .. }, traits) = (access, self.shadow().traits());
        let (mut is_defined, mut is_unmarked) = (true, false);
        if watched.facts.is_load {
            // In these cases an undefined word gives a defined value.
            let may_be_excused = traits.watches_below_stack && !is_above_stack_pointer(access)
                || traits.watches_home_area
                || self.shadow().takes_all_as_defined(&watched.facts);
            is_defined = !may_be_excused && !watched.may_taint_result();
        } else {
            is_defined &= !access.words().any(|(register, _)| self.may_store_taint(access, register));
            is_unmarked = !access.is_whole() || !access.words().any(|(register, _)| self.may_save(register));
            // The store may have gone to any word that is known through another register.
            for frame in &mut self.at.known.frames {
                frame.defined = if is_defined { frame.defined } else { 0 };
                frame.unmarked = if is_unmarked { frame.unmarked } else { 0 };
            }
        }
        if let Some((frame, words)) = self.known_words(access) {
            let frame = &mut self.at.known.frames[frame];
            frame.defined |= if is_defined { words } else { 0 };
            frame.unmarked |= if is_unmarked { words } else { 0 };
        }
    }

    pub(super) fn find_cell(&mut self, base: Host, offset: i32) {
        asm!(self; mov rcx, [rbx + field!(state.views.cells)]; lea rcx, [rcx + Rq(base) * 4 + 4 * offset]);
    }

    fn find_cell_of(&mut self, access: Access, (base, offset): (Host, i32)) {
        if access.bytes() >= 4 {
            return self.find_cell(base, offset);
        }
        self.add_constant(ECX, base, offset);
        asm!(self; and ecx, -4; shl rcx, 2; add rcx, [rbx + field!(state.views.cells)]);
    }

    /// Checks an access whose words are known to have cells.
    pub(super) fn access_stack(&mut self, access: Access) {
        if access.watched.facts.is_load { self.load_from_stack(access) } else { self.store_to_stack(access) }
    }

    fn load_from_stack(&mut self, access: Access) {
        let (Access { watched, slow, .. }, shadow) = (access, self.shadow());
        let (facts, traits) = (watched.facts, shadow.traits());
        let may_be_below = traits.watches_below_stack && !is_above_stack_pointer(access);
        let is_defined = self.knows(access, |frame| frame.defined);
        let may_be_saved = access.is_whole() && !self.knows(access, |frame| frame.unmarked);
        let restorable: Vec<_> =
            cells_of(access).filter(|&(it, _)| may_be_saved && traits.ever_saved.contains(it)).collect();
        let needs_cell = !is_defined || !restorable.is_empty();
        if !needs_cell && !may_be_below {
            return;
        }
        let (address @ (base, offset), defined) = (self.locate(watched, access.op), self.label());
        if may_be_below {
            // Once a load from below `$sp` has been reported, all that is left is that its value counts as defined.
            let is_settled = access.bytes() <= 4 && !facts.is_partial && shadow.is_settled(Check::BelowStack, &facts);
            let found = move |it: &mut Self| {
                it.find_cell_of(access, address);
                asm!(it; jmp =>defined);
            };
            let below = if is_settled { self.aside(found) } else { slow };
            self.add_constant(ECX, base, offset);
            asm!(self; cmp ecx, ebp; jb =>below);
        }
        if needs_cell {
            self.find_cell_of(access, address);
        }
        cells_of(access).filter(|_| !is_defined).for_each(|(register, cell)| self.load_taint(access, register, cell));
        asm!(self; =>defined);
        for (register, cell) in restorable {
            if !watched.may_restore() {
                asm!(self; cmp DWORD [BYTE rcx + (cell + SAVE) as i8], 0; jne =>slow);
                continue;
            }
            let other = self.label();
            asm!(self; mov rax, [rbx + field!(state.views.frame)]
                ; mov eax, [BYTE rax + KEY as i8]
                ; add eax, BYTE register.index() as i8
                ; cmp eax, [BYTE rcx + (cell + SAVE) as i8]
                ; jne =>other);
            self.keep_written(ResourceSet::ALL.without(register));
            asm!(self; =>other);
        }
    }

    fn store_to_stack(&mut self, access: Access) {
        let Access { watched, slow, .. } = access;
        let (pc, address @ (base, offset)) = (watched.facts.pc, self.locate(watched, access.op));
        if self.shadow().traits().has_expressions {
            self.add_constant(ECX, base, offset + access.bytes() - 1);
            asm!(self; cmp ecx, [rbx + field!(state.views.expression_floor)]; jae =>slow);
        }
        self.find_cell_of(access, address);
        let is_unmarked = self.knows(access, |frame| frame.unmarked);
        for (_, cell) in cells_of(access).filter(|_| !is_unmarked) {
            let (marked, back) = self.detour(move |emitter| emitter.pass_save(access, cell));
            asm!(self; cmp DWORD [BYTE rcx + (cell + SAVE) as i8], 0; jne =>marked; =>back);
        }
        if !access.is_whole() {
            self.store_part_of_taint(access);
            return asm!(self; mov DWORD [BYTE rcx + WRITER as i8], pc as i32; mov DWORD [BYTE rcx + SAVE as i8], 0);
        }
        let stored = self.constant([0, 0, pc, 0]);
        asm!(self; movaps xmm0, [=>stored]);
        for (register, cell) in cells_of(access) {
            asm!(self; movaps [BYTE rcx + cell as i8], xmm0);
            self.store_whole_taint(access, register, cell);
            let alone = ResourceSet::EMPTY.with(register);
            if !self.may_save(register) {
                continue;
            }
            if watched.has(seen::SAVE) {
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

    /// Goes on if the cell's mark is a save that may be overwritten in silence. No activation under way has a key
    /// between the keys of the current one and of its caller.
    fn pass_save(&mut self, access: Access, cell: i32) {
        if self.shadow().is_settled(Check::FrameOverwrite, &access.watched.facts) {
            return asm!(self; cmp DWORD [rcx + cell + SAVE], KEY_STEP as i32; jb =>access.slow);
        }
        asm!(self; mov rax, [rbx + field!(state.views.frame)]
            ; mov eax, [rax + KEY - size_of::<Frame>() as i32]
            ; add eax, KEY_STEP as i32
            ; cmp [rcx + cell + SAVE], eax
            ; jb =>access.slow);
    }

    /// A register that the activation has not written is stored. That is a save if its convention says so.
    fn save(&mut self, register: Resource, cell: i32) {
        let ((lane, bit), free) = (place_of(register), self.label());
        asm!(self; mov rax, [rbx + field!(state.views.frame)]
            ; test DWORD [BYTE rax + (offset_of!(Frame, saved) as i32 + lane) as i8], bit
            ; jz =>free
            ; mov eax, [BYTE rax + KEY as i8]
            ; add eax, BYTE register.index() as i8
            ; mov [BYTE rcx + (cell + SAVE) as i8], eax);
        self.add_written(ResourceSet::EMPTY.with(register));
        asm!(self; =>free);
    }
}
