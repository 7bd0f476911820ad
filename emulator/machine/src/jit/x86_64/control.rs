//! Blocks, and the jumps and edges between them.

use dynasmrt::{DynamicLabel, DynasmApi};

use super::allocation::place_of;
use super::definitions::Term;
use super::emitter::Emitter;
use super::operands::Operand;
use super::{ECX, EDX};
use crate::blocks::End;
use crate::calls::Role;
use crate::cpu::{DISCARD, RA, SP, Slot};
use crate::jit::code::Progress;
use crate::jit::deferred::{Deferred, constant, is_destructive};
use crate::jit::region::{Edge, Node, Way};
use crate::jit::usage::{Slots, bit};
use crate::semantics::{Kind, MicroOp, test};
use crate::timing::Cost;

/// An edge is *warm* unless the other is taken this many times as often.
const WARM_RATIO: u64 = 4;
/// More targets than this are found through a table.
const MAX_COMPARISONS: usize = 3;
const LINKS: u8 = test::LINKS_IF_TAKEN | test::LINKS_IF_NOT_TAKEN;

impl<'a> Emitter<'a> {
    pub fn block(&mut self, node: usize) {
        let landing = self.landings[node];
        let owed = *self.landings[node].owed.get_or_insert_default();
        (self.at.node, self.at.restart, self.at.known) = (node, 0, Default::default());
        (self.at.recovery.unnoted, self.at.recovery.is_shown) = Default::default();
        let (assignment, deferred) = *self.landings[node].holdings.get_or_insert((landing.usual, Deferred::default()));
        let recovery = &mut self.at.recovery;
        (recovery.version, recovery.owed) = (self.job.region.nodes[node].version, owed);
        (recovery.map, recovery.deferred, self.at.dirty, self.at.reserved) =
            (assignment.map, deferred, assignment.dirty, 0);
        (self.alignments, self.copies, self.flags) = (landing.alignments, Default::default(), None);
        self.definitions.clear();
        if landing.heads_loop {
            self.align_loop();
        }
        asm!(self; =>landing.label);
        (self.at.conversions, self.at.is_slot_done, self.at.recovery.twin) = (0, false, None);
        // A root that lies in a loop is entered at its first node, which takes nothing for granted.
        if node == 0 || self.at.recovery.version != self.job.region.nodes[0].version {
            self.mark_entry();
        }
        self.pay_ahead();
        (0..self.version().shape.jump_index).for_each(|index| self.instruction(index));
        self.at.restart = self.version().shape.jump_index as u16;
        while self.convert_branch() {}
        self.end_block();
    }

    /// Emits the block's branch or jump, if it has one, and what follows.
    fn end_block(&mut self) {
        let shape = &self.version().shape;
        let jump = self.job.graph.jump_of(shape);
        self.at.recovery.is_shown = false;
        if let Some(jump) = jump {
            if [jump.s, SP].contains(&self.link_of(jump)) {
                return self.leave(Progress::Inside(self.at.restart));
            }
            self.check(shape.jump_index);
        }
        match jump {
            Some(jump) if jump.kind == Kind::JumpRegister => self.jump_through_register(jump),
            Some(jump) if jump.kind == Kind::Jump => self.finish_branch(jump, true, true),
            Some(jump) => self.branch(jump),
            None => {
                self.finish_checks(shape.length);
                self.count_run(false, 1);
                self.follow(false, true);
            }
        }
    }

    fn align_loop(&mut self) {
        // The padding is one `nop` with prefixes, and is left out where it would be long.
        let padding = self.code.offset().0.wrapping_neg() % 16;
        match padding {
            1..=3 => self.code.extend(&[0x66, 0x66, 0x90u8][3 - padding..]),
            4..=7 => self.code.extend(&[0x66, 0x66, 0x66, 0x0f, 0x1f, 0x40, 0u8][7 - padding..]),
            _ => {}
        }
    }

    /// Counts now whatever spares the block's likely edge from counting. Every loop and every call tests the budget
    /// here.
    fn pay_ahead(&mut self) {
        let owed = self.best_to_owe();
        if self.tests_budget(self.at.node) {
            self.settle_within_budget(owed);
        } else {
            self.settle(owed);
        }
    }

    pub fn best_to_owe(&mut self) -> Cost {
        let (version, next) = (self.version(), self.next_node());
        let before = |taken: bool, owed: Cost| owed.minus(version.exits[usize::from(taken)].cost);
        if matches!(version.shape.end, End::Call | End::Register(Role::Call | Role::Return)) {
            return before(true, Cost::default());
        }
        // An edge to the next node can count on its way there, while any other would need a jump of its own.
        let edges = self.job.region.nodes[self.at.node].edges.iter();
        let warm = edges.filter(|edge| self.is_warm(edge) && self.landings[edge.to].owed.is_some());
        let favourite = warm
            .max_by_key(|edge| Some(edge.to) != next)
            .and_then(|edge| Some(before(edge.way != Way::Branch(false), self.landings[edge.to].owed?)));
        favourite.unwrap_or(self.at.recovery.owed)
    }

    pub fn tests_budget(&self, node: usize) -> bool {
        let Node { version, edges, .. } = &self.job.region.nodes[node];
        let end = self.job.graph.versions[*version as usize].shape.end;
        matches!(end, End::Call | End::Register(Role::Call | Role::Return)) || edges.iter().any(|edge| edge.to <= node)
    }

    /// Returns the slots whose values nothing can see once a node has been reached.
    pub fn dead_at(&self, node: usize) -> Slots {
        if self.job.shadow.is_some() || self.tests_budget(node) { 0 } else { self.plans[node].dead }
    }

    pub fn is_warm(&self, edge: &Edge) -> bool {
        let hottest = self.job.region.nodes[self.at.node].edges.last();
        hottest.is_some_and(|hottest| edge.runs * WARM_RATIO >= hottest.runs)
    }

    /// Returns the slot that a branch or jump may write.
    fn link_of(&self, jump: MicroOp) -> Slot {
        match jump.is_conditional_branch() {
            false => jump.d,
            true if jump.d & LINKS != 0 => RA,
            true => DISCARD,
        }
    }

    /// Does all that a branch and its delay slot do, but for going anywhere.
    pub fn link_and_fill(&mut self, jump: MicroOp, taken: bool) {
        let shape = &self.version().shape;
        let is_other = jump.kind == Kind::OtherBranch;
        let links = !is_other || jump.d & if taken { test::LINKS_IF_TAKEN } else { test::LINKS_IF_NOT_TAKEN } != 0;
        if links && self.link_of(jump) != DISCARD {
            self.defer(constant(self.link_of(jump), jump.immediate));
        }
        self.alignments.follow(jump);
        self.fetch(shape.jump_index);
        let runs_slot = self.delay_slot().is_some() && (taken || !self.job.graph.annuls(shape));
        if runs_slot {
            self.instruction(shape.jump_index + 1);
        }
        self.finish_checks(shape.jump_index + 1 + u32::from(runs_slot));
    }

    pub fn finish_branch(&mut self, jump: MicroOp, taken: bool, in_line: bool) {
        if taken {
            self.note_jump(Operand::Constant(self.version().exits[1].address as i32));
        }
        self.link_and_fill(jump, taken);
        if jump.is_conditional_branch() {
            self.predict(taken);
        }
        self.count_run(taken, 1);
        self.follow(taken, in_line);
    }

    /// Ends the block one way. Code that is `in_line` is followed by the next node's.
    pub fn follow(&mut self, taken: bool, in_line: bool) {
        self.owe(taken);
        match (self.version().shape.end, self.job.region.nodes[self.at.node].edge(Way::Branch(taken))) {
            (End::Syscall, _) => self.leave(Progress::Completed { taken }),
            (End::Call, _) if taken => self.call(in_line),
            (_, Some(edge)) => self.go_to(edge.to, in_line),
            (_, None) => self.leave(Progress::Strayed { taken }),
        }
    }

    /// Returns a label that ends the block one way, which is no call.
    pub fn label_of_way(&mut self, taken: bool) -> DynamicLabel {
        let before = self.at;
        self.owe(taken);
        let label = match self.job.region.nodes[self.at.node].edge(Way::Branch(taken)) {
            Some(edge) => self.label_of_edge(edge),
            None => self.departure(Progress::Strayed { taken }),
        };
        self.at = before;
        label
    }

    /// Returns the node's own label if it expects things as they are, and otherwise one that first makes them so.
    pub fn label_of_edge(&mut self, edge: Edge) -> DynamicLabel {
        let recovery = self.at.recovery;
        if self.is_warm(&edge) || self.landings[edge.to].parent == Some(self.at.node) {
            self.landings[edge.to].owed.get_or_insert(recovery.owed);
        }
        let landing = self.landings[edge.to];
        if landing.holdings.is_none() && recovery.deferred.results(&is_destructive) == 0 {
            self.landings[edge.to].holdings = Some((self.assignment(), recovery.deferred));
        }
        let is_ready = self.landings[edge.to].holdings.is_some_and(|(assignment, deferred)| {
            let is_needless = recovery.deferred.results(&|_| true) & !self.dead_at(edge.to) == 0;
            self.conforms_to(assignment)
                && (deferred == recovery.deferred || is_needless && deferred == Deferred::default())
        });
        if is_ready && landing.owed == Some(recovery.owed) {
            return landing.label;
        }
        self.aside(move |emitter| emitter.go_to(edge.to, false))
    }

    pub fn go_to(&mut self, node: usize, in_line: bool) {
        let falls_through = in_line && Some(node) == self.next_node();
        self.arrange_for(node);
        if !falls_through {
            asm!(self; jmp =>self.landings[node].label);
        }
    }

    pub fn arrange_for(&mut self, node: usize) {
        let owed = *self.landings[node].owed.get_or_insert(self.at.recovery.owed);
        self.settle(owed);
        if self.landings[node].holdings.is_none() {
            self.materialize(self.at.recovery.deferred.results(&is_destructive));
            self.landings[node].holdings = Some((self.assignment(), self.at.recovery.deferred));
        }
        let (assignment, deferred) = self.landings[node].holdings.expect("they have just been decided");
        debug_assert!(
            [Deferred::default(), self.at.recovery.deferred].contains(&deferred),
            "this edge decided what is deferred"
        );
        self.materialize(!(self.dead_at(node) | deferred.results(&|_| true)));
        self.remap(assignment);
    }

    fn jump_through_register(&mut self, jump: MicroOp) {
        self.materialize(bit(jump.s));
        let mut target = [Term::Slot(jump.s)];
        if !self.keep_across_slot(&mut target) {
            return self.leave(Progress::Inside(self.at.restart));
        }
        self.note_jump(self.operand(jump.s));
        self.link_and_fill(jump, true);
        self.materialize(!0);
        self.reserve(place_of(ECX) | place_of(EDX));
        if target[0] == Term::Slot(jump.s) {
            self.copy(Operand::Register(EDX), self.operand(jump.s));
        }
        self.count_run(true, 1);
        self.owe(true);
        match self.version().shape.end {
            End::Register(Role::Call) => self.call(true),
            End::Register(Role::Return) => self.follow_return(),
            _ => self.jump_to_known_target(),
        }
    }

    /// Emits the equivalent of `Guest::follow` for a jump that may return. If it does return, that is left to Rust.
    fn jump_to_known_target(&mut self) {
        let unusual = self.departure(Progress::Completed { taken: true });
        asm!(self; cmp edx, [rsp + self.frame.return_point()]; je =>unusual);
        let cases = self.known_targets();
        let unknown = self.departure(Progress::Strayed { taken: true });
        self.switch(&cases, unknown);
    }

    /// Returns each target of the block's jump through a register, with a label that goes there. The likeliest is
    /// first.
    pub fn known_targets(&mut self) -> Vec<(u32, DynamicLabel)> {
        let mut cases = Vec::new();
        for &edge in self.job.region.nodes[self.at.node].edges.iter().rev() {
            let Way::Target(target) = edge.way else { continue };
            cases.push((target, self.label_of_edge(edge)));
        }
        cases
    }

    /// Jumps to the label of the address in `edx`. The likeliest cases come first.
    pub fn switch(&mut self, cases: &[(u32, DynamicLabel)], otherwise: DynamicLabel) {
        if cases.len() <= MAX_COMPARISONS {
            return self.compare_in_turn(cases, otherwise);
        }
        let size = (4 * cases.len()).next_power_of_two();
        let mut buckets = vec![Vec::new(); size];
        cases.iter().for_each(|&case| buckets[case.0 as usize / 4 % size].push(case));
        let table = self.label();
        asm!(self; mov eax, edx
            ; and eax, 4 * (size as i32 - 1)
            ; lea rcx, [=>table]
            ; movsxd rax, DWORD [rcx + rax]
            ; add rax, rcx
            ; jmp rax);
        let empty = self.code.offset().0;
        asm!(self; jmp =>otherwise);
        let starts = buckets.iter().map(|bucket| {
            let start = self.code.offset().0;
            if bucket.is_empty() {
                return empty;
            }
            self.compare_in_turn(bucket, otherwise);
            start
        });
        let starts: Vec<usize> = starts.collect();
        self.code.align(4, 0xcc);
        asm!(self; =>table);
        let table = self.code.offset().0;
        starts.into_iter().for_each(|start| self.code.push_i32(start as i32 - table as i32));
    }

    fn compare_in_turn(&mut self, cases: &[(u32, DynamicLabel)], otherwise: DynamicLabel) {
        for &(value, label) in cases {
            asm!(self; cmp edx, value as i32; je =>label);
        }
        asm!(self; jmp =>otherwise);
    }
}
