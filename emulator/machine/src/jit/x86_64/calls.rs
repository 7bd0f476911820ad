//! Calls and returns, with the `calls` checks. Anything that might be a violation is left to `calls::judge`.
//!
//! A function keeps, and compares at its return, only the callee-saved registers that its own region may change. It
//! returns with the state of the pipeline in `edx`.

use dynasmrt::DynamicLabel;

use super::EAX;
use super::emitter::Emitter;
use super::operands::Operand;
use crate::blocks::{End, VersionId};
use crate::calls::conventions::{Popping, Rules};
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::jit::frames::FrameLayout;
use crate::jit::region::Way;
use crate::timing::Cost;

const ENTRY_STACK_POINTER: i32 = FrameLayout::STACK_POINTER;

fn callee_entry(callee: VersionId) -> i32 {
    field!(callees) + 8 * callee as i32
}

impl<'a> Emitter<'a> {
    fn address_of(&self, version: VersionId) -> u32 {
        self.job.graph.versions[version as usize].shape.address
    }

    /// Of the function that starts at the root.
    fn rules(&self) -> &'a Rules {
        let conventions = &self.job.guest.calls.conventions;
        conventions.rules(conventions.of_function(self.address_of(self.job.region.nodes[0].version)))
    }

    pub fn prologue(&mut self) {
        asm!(self; sub rsp, self.frame.return_address(); mov [rsp + ENTRY_STACK_POINTER], ebp);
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

    /// The target of a call through a register is in `edx`.
    pub fn call(&mut self, in_line: bool) {
        let (node, version) = (&self.job.region.nodes[self.at.node], self.version());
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
        self.remap(self.job.routines.common_map);
        call.iter().for_each(|call| self.push_frame(call));
        asm!(self; push DWORD version.exits[0].address as i32);
        self.mark_site(Progress::Calling);
        match node.callees[..] {
            [callee] if callee == self.job.region.nodes[0].version => self.call_routine(self.job.offset),
            [callee] => asm!(self; call QWORD [rbx + callee_entry(callee)]),
            _ => asm!(self; call rcx),
        }
        call.iter().for_each(|call| self.pop_frame(call));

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
        self.compare(Operand::Register(super::EDX), Operand::Constant(usual_state));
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

    /// The target is in `edx`.
    pub fn come_back(&mut self) {
        let judge = self.departure(Progress::Completed { taken: true });
        asm!(self; cmp rdx, [rsp + self.frame.return_point()]; jne =>judge);
        for (slot, offset) in self.frame.saved_slots() {
            let value = self.in_register(self.operand(slot), EAX);
            asm!(self; cmp Rd(value), [rsp + offset]; jne =>judge);
        }
        self.test_stack_pointer(judge);
        self.settle(Cost::default());
        self.remap(self.job.routines.common_map);
        asm!(self; mov edx, self.version().exits[1].state as i32; add rsp, self.frame.return_address(); ret 8);
    }

    /// As `Guest::judge_stack_pointer`.
    fn test_stack_pointer(&mut self, judge: DynamicLabel) {
        let rules = self.rules();
        if self.job.guest.calls.habits.control_links {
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

    /// As `CallStack::note_link`, for an address at this offset from `$sp`.
    pub fn note_link(&mut self, offset: i32) {
        asm!(self; lea eax, [rbp + offset + 1]);
        self.call_routine(self.job.routines.drop_links);
        asm!(self; dec eax; mov [rcx], eax; add rcx, 4; mov [rbx + field!(state.links) + 8], rcx);
    }
}
