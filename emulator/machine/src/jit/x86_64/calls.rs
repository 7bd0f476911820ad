//! Calls and returns, with the `calls` checks. Anything that might be a violation is left to `calls::judge`.
//!
//! A function keeps, and compares at its return, only the callee-saved registers that its own region may change. It
//! returns with the state of the pipeline in `edx`.

use dynasmrt::DynamicLabel;

use super::emitter::Emitter;
use super::operands::Operand;
use super::{EAX, EDX};
use crate::blocks::{End, VersionId};
use crate::calls::conventions::{Popping, Rules};
use crate::cpu::SP;
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::jit::frames::FrameLayout;
use crate::jit::region::Way;
use crate::timing::Cost;

const ENTRY_STACK_POINTER: i32 = FrameLayout::STACK_POINTER;
const EXCUSED: i32 = FrameLayout::EXCUSED;
const SP_BIT: u32 = 1 << SP;

fn callee_entry(callee: VersionId) -> i32 {
    field!(callees) + 8 * callee as i32
}

impl<'a> Emitter<'a> {
    fn address_of(&self, version: VersionId) -> u32 {
        self.job.graph.versions[version as usize].shape.address
    }

    /// Returns the rules of the function that starts at the root.
    fn rules(&self) -> &'a Rules {
        let conventions = &self.job.guest.calls.conventions;
        conventions.rules(conventions.of_function(self.address_of(self.job.region.nodes[0].version)))
    }

    pub fn prologue(&mut self) {
        asm!(self; sub rsp, self.frame.return_address(); mov [rsp + ENTRY_STACK_POINTER], ebp);
        if self.frame.has_excuses {
            asm!(self; mov DWORD [rsp + EXCUSED], 0);
        }
        for (slot, offset) in self.frame.saved_slots() {
            let value = self.in_register(self.operand(slot), EAX);
            asm!(self; mov [rsp + offset], Rd(value));
        }
        if self.job.region.nodes.iter().any(|node| !node.callees.is_empty()) {
            let too_deep = self.give_up();
            asm!(self; cmp rsp, [rbx + field!(state.stack_limit)]; jb =>too_deep);
        }
        self.arrange_for(0);
    }

    /// Emits a call. If it is through a register, the target is in `edx`.
    pub fn call(&mut self, in_line: bool) {
        let (node, version) = (&self.job.region.nodes[self.at.node], self.version());
        self.materialize(!0);
        let unknown = self.departure(Progress::Strayed { taken: true });
        match (&node.callees[..], version.shape.end) {
            ([], _) => return asm!(self; jmp =>unknown),
            ([_], End::Call) => {}
            (&[callee], _) => asm!(self; cmp edx, self.address_of(callee) as i32; jne =>unknown),
            (callees, _) => {
                let found = self.label();
                let cases = callees.iter().map(|&callee| {
                    let load = move |it: &mut Self| asm!(it; mov rcx, [rbx + callee_entry(callee)]; jmp =>found);
                    (self.address_of(callee), self.aside(load))
                });
                let cases: Vec<_> = cases.collect();
                self.switch(&cases, unknown);
                asm!(self; =>found);
            }
        }
        let call = self.plan_call(node.callees.iter().map(|&callee| self.address_of(callee)));
        call.iter().for_each(|call| self.test_kept_registers(call, unknown));
        self.test_stack_alignment(&node.callees, unknown);
        self.settle(Cost::default());
        self.remap(self.job.routines.common);
        call.iter().for_each(|call| self.push_frame(call));
        asm!(self; push DWORD version.exits[0].address as i32);
        self.mark_site(Progress::Calling);
        match node.callees[..] {
            [callee] if callee == self.job.region.nodes[0].version => self.call_routine(self.job.offset),
            [callee] => asm!(self; call QWORD [rbx + callee_entry(callee)]),
            _ => asm!(self; call rcx),
        }
        call.iter().for_each(|call| self.pop_frame(call));
        self.definitions.clear();

        let returns = node.edges.iter().rev().filter_map(|&edge| match edge.way {
            Way::Return(state) => Some((state as i32, edge)),
            _ => None,
        });
        let returns: Vec<_> = returns.collect();
        let Some(&(usual_state, usual)) = returns.first() else { return self.leave(Progress::Returned) };
        let others: Vec<_> = returns[1..].iter().map(|&(state, edge)| (state, self.label_of_edge(edge))).collect();
        let unusual = self.aside(move |emitter| {
            for (state, label) in others {
                asm!(emitter; cmp edx, state; je =>label);
            }
            emitter.leave(Progress::Returned);
        });
        self.compare(Operand::Register(EDX), Operand::Constant(usual_state));
        asm!(self; jne =>unusual);
        self.go_to(usual.to, in_line);
    }

    fn test_stack_alignment(&mut self, callees: &[VersionId], misaligned: DynamicLabel) {
        let (calls, call) = (&self.job.guest.calls, self.version().shape.jump());
        let masks = callees.iter().map(|&callee| calls.alignment_to_test(call, self.address_of(callee)));
        let (any, all) = masks.fold((0, !0), |(any, all), mask| (any | mask, all & mask));
        if any == 0 {
            return;
        }
        // A function that is handed a misaligned stack cannot help passing it on.
        let (own, frame) = (self.rules().misalignment, self.frame);
        let (inherited, back) = self.detour(move |emitter| {
            asm!(emitter; mov eax, [rsp + ENTRY_STACK_POINTER]
                ; and eax, own as i32
                ; cmp DWORD [rsp + frame.outermost_mark()], 1
                ; cmove eax, [rbx + field!(state.misalignment)]
                ; test eax, all as i32
                ; jz =>misaligned);
        });
        asm!(self; test bpl, any as i8; jnz =>inherited; =>back);
    }

    /// Emits a return, whose target is in `edx`.
    pub fn follow_return(&mut self) {
        let judge = self.departure(Progress::Completed { taken: true });
        let has_strayed = !self.job.region.nodes[self.at.node].edges.is_empty();
        let astray = if has_strayed { self.repeat_stray(judge) } else { judge };
        asm!(self; cmp rdx, [rsp + self.frame.return_point()]; jne =>astray);

        let (rules, unrestored) = (self.rules(), self.job.guest.calls.unrestored());
        let is_lenient = |slot: u8| u64::from(unrestored) >> slot & 1 != 0;
        let (mut lenient, strict): (Vec<_>, Vec<_>) = self.frame.saved_slots().partition(|&(slot, _)| is_lenient(slot));
        strict.into_iter().for_each(|saved| self.jump_if_changed(saved, judge));
        if is_lenient(SP) && rules.popping == Popping::Nothing {
            lenient.push((SP, ENTRY_STACK_POINTER));
        } else {
            self.test_stack_pointer(judge);
        }
        // The excuses for registers that this function need not restore are passed on to its caller.
        let passed_on = unrestored & !(rules.saved as u32) & !SP_BIT;
        if !lenient.is_empty() || passed_on != 0 {
            let changeable = lenient.clone();
            let (excuse, back) = self.detour(move |emitter| emitter.excuse(&changeable, passed_on, judge));
            lenient.into_iter().for_each(|saved| self.jump_if_changed(saved, excuse));
            if passed_on != 0 {
                asm!(self; test DWORD [rsp + EXCUSED], passed_on as i32; jnz =>excuse);
            }
            asm!(self; =>back);
        }
        self.settle(Cost::default());
        self.remap(self.job.routines.common);
        asm!(self; mov edx, self.version().exits[1].state as i32; add rsp, self.frame.return_address(); ret 8);
    }

    fn jump_if_changed(&mut self, (slot, offset): (u8, i32), label: DynamicLabel) {
        let value = self.in_register(self.operand(slot), EAX);
        asm!(self; cmp Rd(value), [rsp + offset]; jne =>label);
    }

    /// Emits the equivalent of `Guest::judge_return` for a return that needs no report, and goes to `judge` for any
    /// other.
    fn excuse(&mut self, changeable: &[(u8, i32)], passed_on: u32, judge: DynamicLabel) {
        let (calls, silent) = (&self.job.guest.calls, self.label());
        let news = calls.registers_to_report(self.version().shape.jump());
        asm!(self; xor ecx, ecx);
        for &(slot, offset) in changeable {
            let value = self.in_register(self.operand(slot), EAX);
            asm!(self; cmp Rd(value), [rsp + offset]; je >same; or ecx, 1 << slot; same:);
        }
        asm!(self; mov eax, [rsp + EXCUSED]; not eax; and eax, ecx);
        if calls.blames_stack_pointer_first() && news & SP_BIT == 0 {
            asm!(self; test eax, SP_BIT as i32; jnz =>silent);
        }
        asm!(self; test eax, news as i32
            ; jnz =>judge
            ; =>silent
            ; mov eax, [rsp + EXCUSED]
            ; and eax, passed_on as i32
            ; or eax, ecx
            ; or [rsp + self.frame.bytes() + EXCUSED], eax);
    }

    /// Returns a label for a return that misses its return point. If it repeats `State::stray`, it is a plain jump.
    fn repeat_stray(&mut self, judge: DynamicLabel) -> DynamicLabel {
        let cases = self.known_targets();
        self.aside(move |emitter| {
            asm!(emitter; cmp DWORD [rsp + emitter.frame.outermost_mark()], 1
                ; jne =>judge
                ; cmp DWORD [rbx + field!(state.stray.jump)], emitter.version().shape.jump() as i32
                ; jne =>judge
                ; cmp edx, [rbx + field!(state.stray.target)]
                ; jne =>judge
                ; cmp ebp, [rbx + field!(state.stray.stack_pointer)]
                ; jne =>judge);
            emitter.switch(&cases, judge);
        })
    }

    /// Emits the equivalent of `Guest::judge_stack_pointer`.
    fn test_stack_pointer(&mut self, judge: DynamicLabel) {
        let rules = self.rules();
        if self.job.guest.calls.isa_variant.control_links {
            asm!(self; mov eax, [rsp + ENTRY_STACK_POINTER]; add eax, rules.top_offset as i32);
            self.call_routine(self.job.routines.drop_links);
        }
        if rules.convention.is_none() {
            return;
        }
        asm!(self; cmp ebp, [rsp + ENTRY_STACK_POINTER]);
        match rules.popping {
            Popping::Nothing => asm!(self; jne =>judge),
            Popping::Arguments => asm!(self; jb =>judge),
            Popping::ThroughLink => asm!(self; je >done
                ; cmp rcx, [rbx + field!(state.links)]
                ; je =>judge
                ; lea eax, [rbp + rules.top_offset as i32 - 4]
                ; sub rcx, 4
                ; cmp eax, [rcx]
                ; jne =>judge
                ; mov [rbx + field!(state.links) + 8], rcx
                ; done:),
        }
    }

    /// Gives up unless another control link can be noted.
    pub fn require_room_for_link(&mut self) {
        let full = self.give_up();
        asm!(self; mov rcx, [rbx + field!(state.links) + 8]; cmp rcx, [rbx + field!(state.links) + 16]; je =>full);
    }

    /// Emits the equivalent of `CallStack::note_link` for an address at this offset from `$sp`.
    pub fn note_link(&mut self, offset: i32) {
        asm!(self; lea eax, [rbp + offset + 1]);
        self.call_routine(self.job.routines.drop_links);
        asm!(self; dec eax; mov [rcx], eax; add rcx, 4; mov [rbx + field!(state.links) + 8], rcx);
    }
}
