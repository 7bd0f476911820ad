//! The shadow's frames. The caller pushes one just before its call, and pops it just after the return.

use std::mem::offset_of;

use dynasmrt::DynamicLabel;
use mipskit_isa::{Resource, ResourceSet};

use super::super::emitter::Emitter;
use super::super::operands::Operand::Register;
use super::super::{EAX, EDX, MAPPED};
use super::masks::{bits_of, place_of};
use super::stack::{CELL_BYTES, SAVE};
use crate::calls::conventions::RulesId;
use crate::cpu::Slot;
use crate::jit::checks::Duty;
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::shadow::translated::{CHUNK_BYTES, Cell, Frame, KEY_STEP, Kept, Rules, Taint, duty, offset};
use crate::shadow::{Clobber, Origin};

pub(super) const FRAME: i32 = field!(state.views.frame);
const FRAME_BYTES: i32 = size_of::<Frame>() as i32;
const CALLER_WRITTEN: i32 = offset_of!(Frame, caller_written) as i32;
const ENTRY_STACK_POINTER: i32 = offset_of!(Frame, stack_pointer) as i32;
pub(super) const DUTIES: i32 = offset_of!(Frame, duties) as i32;
const KEPT_END: i32 = field!(state.views.kept.end);
const KEPT_BYTES: i32 = size_of::<Kept>() as i32;
const KEPT_CLOBBER: i32 = offset_of!(Kept, clobber) as i32;
const WAS_STALE: i32 = offset_of!(Kept, was_stale) as i32;
const BEFORE: i32 = offset_of!(Clobber, before) as i32;
const AFTER: i32 = offset_of!(Clobber, after) as i32;
/// If a strict call makes more registers stale than this, Rust does it.
const MAX_ASSUMED: u32 = 12;

// The code below writes some neighbouring fields together.
const _: () = assert!(offset_of!(Frame, rules) == 12 && offset_of!(Frame, next_free) == 13 && CALLER_WRITTEN == 32);
const _: () = assert!(KEPT_CLOBBER + BEFORE == 16 && KEPT_BYTES == 24 && AFTER == 16);

/// What is known of a call when it is translated.
pub(in crate::jit::host) struct Call {
    callees: Vec<(u32, RulesId)>,
    rules: Rules,
    /// This is `None` if the frame is left to Rust.
    duties: Option<u32>,
    /// The registers that the caller may read after the call, and those of them that the frame keeps.
    live: ResourceSet,
    kept: ResourceSet,
}

impl Call {
    fn has(&self, duty: u32) -> bool {
        self.duties.is_some_and(|duties| duties & duty != 0)
    }
}

fn clobber_of(register: Resource) -> i32 {
    offset::CLOBBERS + (size_of::<Clobber>() * register.index()) as i32
}

impl<'a> Emitter<'a> {
    /// Works out what a call needs. Returns `None` without the shadow checks.
    pub fn plan_call(&self, callees: impl Iterator<Item = u32>) -> Option<Call> {
        let (shadow, version) = (self.job.shadow?, self.version());
        let callees: Vec<_> =
            callees.map(|callee| (callee, self.job.guest.calls.conventions.of_function(callee))).collect();
        let (rules, known) = (*shadow.rules(callees[0].1), shadow.return_point(version.exits[0].address));
        let duties_of = |callee: u32| shadow.duties_of(version.shape.jump(), callee, &rules);
        let duties = duties_of(callees[0].0);
        let is_plain = |&(callee, id): &(u32, RulesId)| {
            (id, duties_of(callee)) == (callees[0].1, duties) && !shadow.is_own_entry(callee)
        };
        let is_short =
            duties & duty::CHANGES_ALL == 0 || (rules.changeable() & known.live).0.count_ones() <= MAX_ASSUMED;
        let duties = (is_short && callees.iter().all(is_plain)).then_some(duties);
        Some(Call { callees, rules, duties, live: known.live, kept: known.kept & rules.volatile })
    }

    /// Goes to `unknown` if the frame would have to keep a register that it never has, or has no room to. Keeps `rcx`.
    pub fn test_kept_registers(&mut self, call: &Call, unknown: DynamicLabel) {
        if call.duties.is_none() {
            return;
        }
        self.jump_if_written((call.rules.volatile & call.live) - call.kept, true, unknown);
        if !call.kept.is_empty() {
            asm!(self; mov rax, [rbx + KEPT_END]
                ; add rax, KEPT_BYTES * call.kept.0.count_ones() as i32
                ; cmp rax, [rbx + field!(state.views.kept.limit)]
                ; ja =>unknown);
        }
    }

    /// Returns a function that emits a callout at the block's call.
    pub(super) fn callout_at_call(&mut self, duty: Duty) -> impl FnOnce(&mut Self) + use<'a> {
        self.copies = Default::default();
        let jump = self.watched(self.version().shape.jump_index).expect("a call has a jump");
        self.callout(duty, super::Watched { feedback: !0, ..jump })
    }

    /// Emits the equivalent of `Shadow::push_frame`. With several callees, `edx` has the address of this one, and `rcx`
    /// its host address.
    pub fn push_frame(&mut self, call: &Call) {
        let (return_point, has_choice) = (self.version().exits[0].address, call.callees.len() > 1);
        let callout = self.callout_at_call(Duty::Call { callees: call.callees.clone(), return_point });
        let restore = move |emitter: &mut Self| {
            if has_choice {
                asm!(emitter; pop rcx);
            }
        };
        if has_choice {
            asm!(self; push rcx);
        }
        let (slow, done) = self.detour(move |emitter| {
            callout(emitter);
            let found = emitter.aside(move |emitter| {
                restore(emitter);
                asm!(emitter; push DWORD return_point as i32);
                emitter.leave(Progress::Calling);
            });
            asm!(emitter; jz =>found);
        });
        match call.duties {
            Some(duties) => self.push_plain_frame(call, duties, slow),
            None => asm!(self; jmp =>slow),
        }
        asm!(self; =>done);
        restore(self);
    }

    fn push_plain_frame(&mut self, call: &Call, duties: u32, slow: DynamicLabel) {
        let (version, rules, (callee, id)) = (self.version(), &call.rules, call.callees[0]);
        if call.has(duty::POISONS_HOME_AREA) {
            self.hand_over_home_area(rules, slow);
        }
        self.keep_registers(call.kept);
        let id = u32::from(id) | u32::from(rules.next_free) << 8;
        let first = self.constant([version.shape.jump(), callee, version.exits[0].address, id]);
        let second = self.constant([rules.saved.integers(), rules.saved.floats(), call.kept.0.count_ones(), duties]);
        asm!(self; mov rcx, [rbx + FRAME]
            ; add rcx, FRAME_BYTES
            ; mov [rbx + FRAME], rcx
            ; movaps xmm0, [=>first]
            ; movups [rcx], xmm0
            ; movaps xmm0, [=>second]
            ; movups [rcx + 16], xmm0
            ; movups [rcx + CALLER_WRITTEN], xmm13
            ; mov eax, [r13 + offset::LAST_KEY]
            ; add eax, KEY_STEP as i32
            ; mov [r13 + offset::LAST_KEY], eax
            ; mov [rcx + offset_of!(Frame, key) as i32], eax
            ; mov [rcx + ENTRY_STACK_POINTER], ebp);
        if call.callees.len() > 1 {
            asm!(self; mov [rcx + offset_of!(Frame, callee) as i32], edx);
        }
        self.keep_written(rules.arguments);
    }

    /// Emits the equivalent of `Frames::push`. It keeps a register even if the caller has not written it, and the
    /// return then ignores it.
    fn keep_registers(&mut self, kept: ResourceSet) {
        if kept.is_empty() {
            return;
        }
        asm!(self; mov rcx, [rbx + KEPT_END]);
        for (register, item) in kept.iter().zip((0..).step_by(KEPT_BYTES as usize)) {
            let head = self.constant([register.index() as u32, 0, 0, 0]);
            let value = self.in_register(self.operand(register.index() as Slot), EAX);
            asm!(self; movaps xmm0, [=>head]; movups [rcx + item], xmm0; mov [rcx + item + KEPT_CLOBBER + BEFORE], Rq(value));
            let (suspect, back) = self.detour(move |emitter| {
                emitter.test_undefined(register);
                asm!(emitter; jnz >undefined; mov BYTE [rcx + item + WAS_STALE], 1);
                for field in (0..size_of::<Clobber>() as i32).step_by(4) {
                    asm!(emitter; mov eax, [r13 + clobber_of(register) + field]; mov [rcx + item + KEPT_CLOBBER + field], eax);
                }
                asm!(emitter; undefined:);
            });
            self.jump_if_suspect(ResourceSet::EMPTY.with(register), suspect);
            asm!(self; =>back);
        }
        asm!(self; add rcx, KEPT_BYTES * kept.0.count_ones() as i32; mov [rbx + KEPT_END], rcx);
    }

    /// Emits `Shadow::hand_over_home_area` for a caller that was itself called, and has done nothing wrong or odd.
    fn hand_over_home_area(&mut self, rules: &Rules, slow: DynamicLabel) {
        let (start, bytes) = (rules.top_offset() as i32, rules.home_area_bytes as i32);
        asm!(self; mov rcx, [rbx + FRAME]
            ; cmp DWORD [rcx + offset_of!(Frame, key) as i32 - FRAME_BYTES], 0
            ; je =>slow
            ; movzx eax, WORD [rcx + offset_of!(Frame, rules) as i32]
            ; dec eax
            ; cmp eax, 0xff
            ; jae =>slow
            ; mov eax, [rcx + ENTRY_STACK_POINTER]);
        let is_inside = |emitter: &mut Self| asm!(emitter; sub eax, ebp; sub eax, start; cmp eax, bytes; jb =>slow);
        is_inside(self);
        for register in rules.arguments.iter().filter_map(|register| register.as_integer()) {
            self.copy(Register(EAX), self.operand(register.number()));
            is_inside(self);
        }
        asm!(self; test bpl, 3; jnz =>slow);
        self.jump_unless_on_stack(MAPPED[0], start..start + bytes, slow);
        self.find_cell(MAPPED[0], start);
        for cell in (0..4 * bytes).step_by(CELL_BYTES as usize) {
            asm!(self; cmp DWORD [rcx + cell + SAVE], 0; jne =>slow);
        }
        self.poison(bytes, Origin::Stack);
    }

    /// Makes so many bytes undefined, from the cell at `rcx` on.
    fn poison(&mut self, bytes: i32, origin: Origin) {
        asm!(self; mov rax, QWORD bits_of(Taint::all(origin)));
        (0..4 * bytes).step_by(CELL_BYTES as usize).for_each(|cell| asm!(self; mov [rcx + cell], rax));
    }

    /// Emits the equivalent of `Shadow::pop_frame`. Keeps `edx`.
    pub fn pop_frame(&mut self, call: &Call) {
        let callout = self.callout_at_call(Duty::Return);
        let Some(duties) = call.duties else { return callout(self) };
        let ((slow, done), rules, traits) = (self.detour(callout), &call.rules, self.shadow().traits());
        let back = self.label();
        let other_duties = if traits.has_allocator { self.leave_allocator(duties, slow, back) } else { slow };
        asm!(self; mov rcx, [rbx + FRAME]; cmp DWORD [rcx + DUTIES], duties as i32; jne =>other_duties; =>back);
        if call.has(duty::CHANGES_ALL) {
            self.jump_if_written(rules.results & call.live, false, slow);
        }
        if call.has(duty::POISONS_HOME_AREA) {
            let bytes = rules.home_area_bytes as i32;
            asm!(self; cmp ebp, [rcx + ENTRY_STACK_POINTER]; jne =>slow);
            self.find_cell(MAPPED[0], rules.top_offset() as i32);
            for cell in (0..4 * bytes).step_by(4 * CHUNK_BYTES as usize).chain([4 * bytes - CELL_BYTES]) {
                asm!(self; cmp DWORD [rcx + cell + SAVE], Cell::CLOSED as i32; je =>slow);
            }
            self.poison(bytes, Origin::HomeArea(self.version().shape.jump()));
            asm!(self; mov rcx, [rbx + FRAME]);
        }
        self.end_staleness();
        self.compare_kept_registers(call.kept);
        if call.has(duty::CHANGES_ALL) {
            (rules.changeable() & call.live).iter().for_each(|register| self.assume_change(register));
            self.add_written(rules.changeable() | rules.results);
        }
        if traits.is_strict {
            self.keep_written(ResourceSet::ALL - traits.ever_saved);
            asm!(self; movups xmm0, [rcx + CALLER_WRITTEN]; por xmm13, xmm0);
        } else {
            asm!(self; movups xmm13, [rcx + CALLER_WRITTEN]);
        }
        asm!(self; sub rcx, FRAME_BYTES; mov [rbx + FRAME], rcx; =>done);
    }

    /// Emits the equivalent of `Frames::pop` for the frame at `rcx`.
    fn compare_kept_registers(&mut self, kept: ResourceSet) {
        if kept.is_empty() {
            return;
        }
        asm!(self; push rdx; mov rdx, [rbx + KEPT_END]; sub rdx, KEPT_BYTES * kept.0.count_ones() as i32; mov [rbx + KEPT_END], rdx);
        for (register, item) in kept.iter().zip((0..).step_by(KEPT_BYTES as usize)) {
            let ((lane, bit), old, new) = (place_of(register), item + KEPT_CLOBBER, clobber_of(register));
            let (stale, same) = (self.label(), self.label());
            let was_stale = self.aside(move |emitter| {
                for field in (0..size_of::<Clobber>() as i32).step_by(4) {
                    asm!(emitter; mov eax, [Rq(EDX) + old + field]; mov [r13 + new + field], eax);
                }
                asm!(emitter; jmp =>stale);
            });
            asm!(self; test DWORD [rcx + CALLER_WRITTEN + lane], bit
                ; jz =>same
                ; cmp BYTE [rdx + item + WAS_STALE], 0
                ; jne =>was_stale);
            let value = self.in_register(self.operand(register.index() as Slot), EAX);
            asm!(self; cmp Rd(value), [rdx + old + BEFORE]
                ; je =>same
                ; mov [r13 + new + AFTER], Rd(value)
                ; mov eax, [rdx + old + BEFORE]
                ; mov [r13 + new + BEFORE], eax);
            self.blame_call(register);
            asm!(self; =>stale);
            self.make_suspect(register, false);
            asm!(self; =>same);
        }
        asm!(self; pop rdx);
    }

    /// Emits the equivalent of `Shadow::assume_changes` for one register that is no result.
    fn assume_change(&mut self, register: Resource) {
        let (fresh, done) = (self.label(), self.label());
        let suspect = self.aside(move |emitter| {
            emitter.test_undefined(register);
            asm!(emitter; jnz =>fresh; jmp =>done);
        });
        self.jump_if_suspect(ResourceSet::EMPTY.with(register), suspect);
        asm!(self; =>fresh);
        let (value, clobber) = (self.in_register(self.operand(register.index() as Slot), EAX), clobber_of(register));
        asm!(self; mov [r13 + clobber + BEFORE], Rd(value); mov [r13 + clobber + AFTER], Rd(value));
        self.blame_call(register);
        self.make_suspect(register, false);
        asm!(self; =>done);
    }

    /// Gives a register's clobber its writer, and the call and the callee of the frame at `rcx`.
    fn blame_call(&mut self, register: Resource) {
        asm!(self; mov rax, [rcx + offset_of!(Frame, call) as i32]
            ; mov [r13 + clobber_of(register) + offset_of!(Clobber, call) as i32], rax
            ; mov eax, [r13 + offset::WRITERS + 4 * register.index() as i32]
            ; mov [r13 + clobber_of(register) + offset_of!(Clobber, writer) as i32], eax);
    }
}
