//! Blocks, and the branches and jumps between them.
//!
//! A delay slot runs before its branch is decided, on a copy of any operand that it overwrites. If the slot cannot
//! complete, it has overwritten nothing, so Rust can decide the branch.

use dynasmrt::{DynamicLabel, DynasmApi};

use super::EDX;
use super::emitter::Emitter;
use super::operands::{Condition, Operand};
use crate::blocks::End;
use crate::calls::Role;
use crate::cpu::{DISCARD, RA, SP, Slot, ZERO};
use crate::jit::code::Progress;
use crate::jit::region::{Edge, Way};
use crate::semantics::{Kind, MicroOp, test, written_by};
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
        let recovery = &mut self.at.recovery;
        (recovery.version, recovery.map, recovery.owed) = (self.job.region.nodes[node].version, landing.map, owed);
        (self.alignments, self.copies, self.flags) = (landing.alignments, Default::default(), None);
        self.comparisons.clear();
        if landing.heads_loop {
            self.align_loop();
        }
        asm!(self; =>landing.label);
        self.mark_entry();
        self.pay_ahead();

        let shape = &self.version().shape;
        (0..shape.jump_index).for_each(|index| self.instruction(index));
        self.at.restart = shape.jump_index as u16;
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
        let (version, node) = (self.version(), self.at.node);
        let edges = &self.job.region.nodes[node].edges;
        let before = |taken: bool, owed: Cost| owed.minus(version.exits[usize::from(taken)].cost);
        if matches!(version.shape.end, End::Call | End::Register(Role::Call | Role::Return)) {
            return self.settle_within_budget(before(true, Cost::default()));
        }
        // An edge to the next node can count on its way there, while any other would need a jump of its own.
        let warm = edges.iter().filter(|edge| self.is_warm(edge) && self.landings[edge.to].owed.is_some());
        let favourite = warm
            .max_by_key(|edge| edge.to != node + 1)
            .and_then(|edge| Some(before(edge.way != Way::Branch(false), self.landings[edge.to].owed?)));
        let owed = favourite.unwrap_or(self.at.recovery.owed);
        if edges.iter().any(|edge| edge.to <= node) {
            self.settle_within_budget(owed);
        } else {
            self.settle(owed);
        }
    }

    fn is_warm(&self, edge: &Edge) -> bool {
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
    fn link_and_fill(&mut self, jump: MicroOp, taken: bool) {
        let shape = &self.version().shape;
        let is_other = jump.kind == Kind::OtherBranch;
        let links = !is_other || jump.d & if taken { test::LINKS_IF_TAKEN } else { test::LINKS_IF_NOT_TAKEN } != 0;
        if links && self.link_of(jump) != DISCARD {
            self.copy(self.operand(self.link_of(jump)), Operand::Constant(jump.immediate as i32));
        }
        self.alignments.follow(jump);
        self.fetch(shape.jump_index);
        let runs_slot = shape.jump_index + 1 < shape.length && (taken || !self.job.graph.annuls(shape));
        if runs_slot {
            self.instruction(shape.jump_index + 1);
        }
        self.finish_checks(shape.jump_index + 1 + u32::from(runs_slot));
    }

    /// Returns the operands of a branch as they will be after its delay slot. Returns `None` if one cannot be kept.
    fn keep_operands(&mut self, jump: MicroOp) -> Option<[Operand; 2]> {
        let (graph, shape) = (self.job.graph, &self.version().shape);
        let mut operands = [jump.s, jump.t].map(|slot| self.operand(slot));
        let Some(&slot) = graph.ops[shape.ops()].get(shape.jump_index as usize + 1) else { return Some(operands) };
        let instruction = graph.instructions[shape.ops().end - 1].1;
        let writes = instruction.writes().0 | u128::from(written_by(instruction, slot));
        for (operand, register) in operands.iter_mut().zip([jump.s, jump.t]) {
            if writes >> register & 1 != 0 || slot.kind == Kind::Ctc1 {
                if matches!(slot.kind, Kind::Lwl | Kind::Lwr | Kind::WriteStack | Kind::Ctc1) {
                    return None;
                }
                self.copy(Operand::Register(EDX), *operand);
                *operand = Operand::Register(EDX);
            }
        }
        Some(operands)
    }

    fn branch(&mut self, jump: MicroOp) {
        let node = &self.job.region.nodes[self.at.node];
        let rank =
            |taken: bool| node.edge(Way::Branch(taken)).map(|edge| (edge.to == self.at.node + 1, u64::MAX - edge.runs));
        // This way falls through. If neither leads to the next node, it is the one that is less used.
        let near = rank(true) > rank(false) || self.version().shape.end == End::Call;
        let to_far = if near { Condition(jump.d).negated() } else { Condition(jump.d) };
        let decides_first =
            jump.kind == Kind::OtherBranch || self.job.meter.predictor.is_some() || self.may_reach_marks();
        let Some([left, right]) = (!decides_first).then(|| self.keep_operands(jump)).flatten() else {
            // Each way gets a copy of the delay slot.
            self.compare(self.operand(jump.s), self.operand(jump.t));
            let far = self.aside(move |emitter| {
                (emitter.alignments, emitter.copies) = Default::default();
                emitter.finish_branch(jump, !near, false);
            });
            self.jump_if(to_far, far);
            return self.finish_branch(jump, near, true);
        };
        let tests_zero = matches!(jump.kind, Kind::Beq | Kind::Bne) && jump.t == ZERO;
        let flags = self.live_flags().filter(|flags| tests_zero && flags.slot == jump.s);
        self.link_and_fill(jump, true);
        self.count_run(!near, 1);
        let to_far = match flags.filter(|flags| self.live_flags().is_some_and(|live| live.start == flags.start)) {
            Some(flags) if near == (jump.kind == Kind::Beq) => flags.condition,
            Some(flags) => flags.condition.negated(),
            None if tests_zero && left == self.operand(jump.s) => {
                let if_zero = self.test_zero(jump.s);
                if near == (jump.kind == Kind::Beq) { if_zero.negated() } else { if_zero }
            }
            None => {
                self.compare(left, right);
                to_far
            }
        };
        let far = self.label_of_way(!near);
        self.jump_if(to_far, far);
        // With delay slots, both ways cost the same and a profile need not tell them apart.
        if !self.job.guest.calls.isa_variant.delay_slots {
            self.count_run(!near, -1);
            self.count_run(near, 1);
        }
        self.follow(near, true);
    }

    fn finish_branch(&mut self, jump: MicroOp, taken: bool, in_line: bool) {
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
    fn follow(&mut self, taken: bool, in_line: bool) {
        self.owe(taken);
        match (self.version().shape.end, self.job.region.nodes[self.at.node].edge(Way::Branch(taken))) {
            (End::Syscall, _) => self.leave(Progress::Completed { taken }),
            (End::Call, _) if taken => self.call(in_line),
            (_, Some(edge)) => self.go_to(edge.to, in_line),
            (_, None) => self.leave(Progress::Strayed { taken }),
        }
    }

    /// Returns a label that ends the block one way, which is no call.
    fn label_of_way(&mut self, taken: bool) -> DynamicLabel {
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
        if (landing.owed, landing.map) == (Some(recovery.owed), recovery.map) {
            return landing.label;
        }
        self.aside(move |emitter| emitter.go_to(edge.to, false))
    }

    pub fn go_to(&mut self, node: usize, in_line: bool) {
        let falls_through = in_line && node == self.at.node + 1;
        self.arrange_for(node);
        if !falls_through {
            asm!(self; jmp =>self.landings[node].label);
        }
    }

    pub fn arrange_for(&mut self, node: usize) {
        let owed = *self.landings[node].owed.get_or_insert(self.at.recovery.owed);
        self.settle(owed);
        self.remap(self.landings[node].map);
    }

    fn jump_through_register(&mut self, jump: MicroOp) {
        let Some([target, _]) = self.keep_operands(jump) else { return self.leave(Progress::Inside(self.at.restart)) };
        self.note_jump(target);
        self.link_and_fill(jump, true);
        self.copy(Operand::Register(EDX), target);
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
