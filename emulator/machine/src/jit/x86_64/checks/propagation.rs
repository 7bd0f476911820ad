//! Instructions whose operands may be suspect. The code tries up to four ways, each more general than the one before:
//!
//! 1. All operands are clean, and so are the results.
//! 2. The operands are as in the instruction's [`Observation`], so the results are constants.
//! 3. The operands have any undefined bits, and the code applies the rule of `shadow::bits` for the instruction.
//! 4. A callout does the rest, such as a stale operand or a branch that must be reported.

use dynasmrt::DynamicLabel;
use mipskit_isa::{Op, Reg, Resource, ResourceSet};

use super::super::emitter::Emitter;
use super::super::operands::Arithmetic::{self, Add, And, Or, Subtract, Xor};
use super::super::operands::Operand::{self, Constant, Memory, Register};
use super::super::{EAX, ECX, EDX, Host};
use super::Watched;
use super::masks::{origin_of, taint_of};
use crate::Check;
use crate::jit::context::field;
use crate::shadow::translated::{Observation, Taint};
use crate::shadow::{Facts, Origin};

/// Where the code finds a value and its undefined bits. This is the twin of `bits::Partial`.
#[derive(Clone, Copy)]
struct Partial {
    value: Operand,
    undefined: Operand,
}

impl Partial {
    fn exact(value: u32) -> Self {
        Self { value: Constant(value as i32), undefined: Constant(0) }
    }
}

fn is_branch_with_rule(op: Op) -> bool {
    use Op::*;
    matches!(op, Beq | Bne | Beql | Bnel | Blez | Bgtz | Blezl | Bgtzl | Bltz | Bgez | Bltzl | Bgezl)
}

fn has_rule(facts: &Facts) -> bool {
    use Op::*;
    let op = facts.instruction.op;
    let computes = matches!(op, Add | Addu | Addi | Addiu | Sub | Subu | Mul | Slt | Slti | Sltu | Sltiu)
        || matches!(op, And | Andi | Or | Ori | Nor | Xor | Xori | Ext | Ins | Seb | Seh | Movz | Movn)
        || matches!(op, Sll | Srl | Sra | Rotr | Sllv | Srlv | Srav | Rotrv);
    computes && facts.writes.0.is_power_of_two() || is_branch_with_rule(op)
}

impl Emitter<'_> {
    /// Deals with operands that may be suspect. Unless it is a load or a store, that includes the instruction's
    /// results.
    pub(super) fn follow_suspects(&mut self, watched: Watched, slow: DynamicLabel) {
        let (facts, operands) = (watched.facts, watched.operands() - self.at.known.clean);
        let results = if facts.bytes == 0 { facts.writes } else { ResourceSet::EMPTY };
        self.jump_if_suspect(watched.guarded() - watched.operands() - self.at.known.clean, slow);
        if operands.is_empty() {
            return self.clear_suspect(results);
        }
        let back = self.label();
        let by_rule = move |emitter: &mut Self| {
            emitter.apply_rule(facts, slow);
            asm!(emitter; jmp =>back);
        };
        let general = if has_rule(&facts) { self.aside(by_rule) } else { slow };
        let plainly = move |emitter: &mut Self, otherwise| {
            emitter.jump_if_suspect(operands, otherwise);
            emitter.clear_suspect(results);
        };
        let observation = self.shadow().observation(&facts).filter(|it| (it.operands.suspect - operands).is_empty());
        match observation {
            None => plainly(self, general),
            // Whichever has happened more often lies in line.
            Some(observation) if 2 * observation.repeats > self.version().runs() => {
                let other = self.aside(move |emitter| {
                    plainly(emitter, general);
                    asm!(emitter; jmp =>back);
                });
                self.repeat(observation, facts, operands, other);
            }
            Some(observation) => {
                let other = self.aside(move |emitter| {
                    emitter.repeat(observation, facts, operands, general);
                    asm!(emitter; jmp =>back);
                });
                plainly(self, other);
            }
        }
        asm!(self; =>back);
    }

    /// Does what the observation did, or goes to `otherwise` if the operands differ from its own.
    fn repeat(&mut self, observation: &Observation, facts: Facts, operands: ResourceSet, otherwise: DynamicLabel) {
        self.jump_if_in_allocator(otherwise);
        let Observation { operands: suspicion, equality, cleared, results, .. } = observation;
        let undefined = suspicion.taints.iter().fold(ResourceSet::EMPTY, |set, &(register, _)| set.with(register));
        self.require_suspicion(operands, suspicion.suspect, undefined, otherwise);
        for &(register, taint) in &suspicion.taints {
            asm!(self; cmp DWORD [r13 + taint_of(register)], taint.undefined as i32
                ; jne =>otherwise
                ; cmp DWORD [r13 + origin_of(register)], taint.packed_origin as i32
                ; jne =>otherwise);
        }
        if let Some((undefined, is_open)) = equality.filter(|&(undefined, _)| undefined != 0 && undefined != !0) {
            let [left, right] = [facts.instruction.rs(), facts.instruction.rt()].map(|it| self.operand(it.number()));
            self.copy(Register(EAX), left);
            self.combine(Xor, EAX, right);
            asm!(self; test eax, !undefined as i32);
            if is_open { asm!(self; jnz =>otherwise) } else { asm!(self; jz =>otherwise) }
        }
        let tainted = results.iter().fold(ResourceSet::EMPTY, |set, &(register, _)| set.with(register));
        self.clear_suspect((*cleared | if facts.bytes == 0 { facts.writes } else { ResourceSet::EMPTY }) - tainted);
        // A counter that was never set keeps the very taint that it has.
        for &(register, taint) in results.iter().filter(|result| !suspicion.taints.contains(result)) {
            asm!(self; mov DWORD [r13 + taint_of(register)], taint.undefined as i32
                ; mov DWORD [r13 + origin_of(register)], taint.packed_origin as i32);
            self.make_suspect(register, true);
        }
    }

    /// Emits the equivalent of `Shadow::compute`, for an instruction that `has_rule` and reads no stale register.
    fn apply_rule(&mut self, facts: Facts, slow: DynamicLabel) {
        let instruction = facts.instruction;
        let (rs, rt) = (self.gather(&facts, instruction.rs(), 0, slow), self.gather(&facts, instruction.rt(), 1, slow));
        let sources =
            [(instruction.rs(), rs), (instruction.rt(), rt)].map(|(it, partial)| (Resource::integer(it), partial));
        let mut sources: Vec<_> = sources.into_iter().filter(|(_, partial)| partial.undefined != Constant(0)).collect();
        // The origin of a result is that of the first undefined register, and a destination that is partly kept is
        // last.
        sources.sort_by_key(|(register, _)| (!facts.reads.contains(*register), *register));
        let Some(result) = facts.writes.iter().next() else { return self.decide(&facts, [rs, rt], &sources, slow) };
        if matches!(instruction.op, Op::Movz | Op::Movn) {
            return self.move_taint(&facts, result, [rs, rt], slow);
        }
        asm!(self; push rdx);
        self.undefined_result(&facts, rs, rt);
        asm!(self; pop rdx);
        for (index, &(register, partial)) in sources.iter().rev().enumerate() {
            if index == 0 {
                asm!(self; mov ecx, [r13 + origin_of(register)]);
            } else {
                self.compare(partial.undefined, Constant(0));
                asm!(self; cmovne ecx, [r13 + origin_of(register)]);
            }
        }
        self.set_taint(result);
    }

    /// Puts the undefined bits of an operand in the context, at this place. Goes to `slow` if it is read and stale.
    fn gather(&mut self, facts: &Facts, register: Reg, place: i32, slow: DynamicLabel) -> Partial {
        let (resource, value) = (Resource::integer(register), self.operand(register.number()));
        let is_kept = facts.instruction.op == Op::Ins && place == 1;
        let is_read = facts.reads.contains(resource);
        if !is_read && !is_kept || self.at.known.clean.contains(resource) {
            return Partial { value, undefined: Constant(0) };
        }
        let (undefined, defined) = (Memory(field!(state.scratch) + 4 * place), self.label());
        asm!(self; xor eax, eax; test r14d, 1 << register.number(); jz =>defined);
        self.test_undefined(resource);
        asm!(self; jz =>if is_read { slow } else { defined }; mov eax, [r13 + taint_of(resource)]; =>defined);
        self.copy(undefined, Register(EAX));
        Partial { value, undefined }
    }

    /// Leaves the undefined bits of the result in `eax`, as `bits::result` does. Needs `ecx` and `edx`.
    fn undefined_result(&mut self, facts: &Facts, rs: Partial, rt: Partial) {
        let instruction = facts.instruction;
        let (signed, unsigned) = (Partial::exact(instruction.signed() as u32), Partial::exact(instruction.unsigned()));
        let (amount, field) = (instruction.shift() as i8, ((1u64 << instruction.size()) - 1) as i32);
        match instruction.op {
            Op::Add | Op::Addu => self.undefined_sum(Add, rs, rt),
            Op::Addi | Op::Addiu => self.undefined_sum(Add, rs, signed),
            Op::Sub | Op::Subu => self.undefined_sum(Subtract, rs, rt),
            Op::Mul => self.undefined_product(rs, rt),
            Op::And => self.undefined_bitwise(And, rs, rt),
            Op::Andi => self.undefined_bitwise(And, rs, unsigned),
            Op::Or | Op::Nor => self.undefined_bitwise(Or, rs, rt),
            Op::Ori => self.undefined_bitwise(Or, rs, unsigned),
            Op::Xor => self.either_undefined(EAX, rs, rt),
            Op::Xori => self.copy(Register(EAX), rs.undefined),
            Op::Slti | Op::Sltiu => self.order_is_open(instruction.op == Op::Slti, rs, signed),
            Op::Slt | Op::Sltu => {
                self.order_is_open(instruction.op == Op::Slt, rs, rt);
                for operand in
                    [rs, rt].into_iter().filter(|_| ![instruction.rs(), instruction.rt()].contains(&Reg::ZERO))
                {
                    self.copy(Register(ECX), operand.undefined);
                    asm!(self; cmp ecx, -1; sete cl; or al, cl);
                }
            }
            Op::Ext => {
                self.copy(Register(EAX), rs.undefined);
                asm!(self; shr eax, amount; and eax, field);
            }
            Op::Ins => {
                self.copy(Register(EAX), rs.undefined);
                self.copy(Register(ECX), rt.undefined);
                asm!(self; and eax, field; shl eax, amount; and ecx, !(field << amount); or eax, ecx);
            }
            Op::Seb | Op::Seh => {
                self.copy(Register(EAX), rt.undefined);
                if instruction.op == Op::Seb { asm!(self; movsx eax, al) } else { asm!(self; movsx eax, ax) }
            }
            op => {
                let is_variable = matches!(op, Op::Sllv | Op::Srlv | Op::Srav | Op::Rotrv);
                self.copy(Register(EAX), rt.undefined);
                self.copy(Register(ECX), if is_variable { rs.value } else { Constant(amount.into()) });
                match op {
                    Op::Sll | Op::Sllv => asm!(self; shl eax, cl),
                    Op::Srl | Op::Srlv => asm!(self; shr eax, cl),
                    Op::Sra | Op::Srav => asm!(self; sar eax, cl),
                    Op::Rotr | Op::Rotrv => asm!(self; ror eax, cl),
                    _ => unreachable!("{op} has no rule"),
                }
                if is_variable {
                    self.copy(Register(ECX), rs.undefined);
                    asm!(self; and ecx, 31; neg ecx; sbb ecx, ecx; or eax, ecx);
                }
            }
        }
    }

    /// Applies an operation to a scratch register, unless the other operand is a zero that would change nothing.
    fn combine(&mut self, arithmetic: Arithmetic, host: Host, operand: Operand) {
        if operand != Constant(0) || arithmetic == And {
            self.apply(arithmetic, Register(host), operand);
        }
    }

    fn either_undefined(&mut self, host: Host, a: Partial, b: Partial) {
        self.copy(Register(host), a.undefined);
        self.combine(Or, host, b.undefined);
    }

    /// Computes the greatest value that `a` could have, or else the least. With a `bias`, it flips those bits first.
    fn extreme(&mut self, host: Host, a: Partial, is_greatest: bool, bias: i32) {
        self.copy(Register(host), a.value);
        self.combine(Xor, host, Constant(bias));
        self.combine(Or, host, a.undefined);
        if !is_greatest {
            self.combine(Xor, host, a.undefined);
        }
    }

    fn undefined_sum(&mut self, arithmetic: Arithmetic, a: Partial, b: Partial) {
        for (host, is_greatest) in [(EAX, false), (ECX, true)] {
            self.extreme(host, a, is_greatest, 0);
            self.extreme(EDX, b, is_greatest == (arithmetic == Add), 0);
            self.apply(arithmetic, Register(host), Register(EDX));
        }
        asm!(self; xor eax, ecx);
        self.combine(Or, EAX, a.undefined);
        self.combine(Or, EAX, b.undefined);
    }

    fn undefined_product(&mut self, a: Partial, b: Partial) {
        self.either_undefined(EAX, a, b);
        asm!(self; mov ecx, eax; neg ecx; or eax, ecx);
        for operand in [a, b] {
            self.extreme(ECX, operand, true, 0);
            asm!(self; test ecx, ecx; cmovz eax, ecx);
        }
    }

    /// A defined 0 in either operand settles a bit of `And`, and a defined 1 settles a bit of `Or`.
    fn undefined_bitwise(&mut self, arithmetic: Arithmetic, a: Partial, b: Partial) {
        self.either_undefined(EAX, a, b);
        for operand in [a, b] {
            self.extreme(ECX, operand, true, if arithmetic == And { 0 } else { !0 });
            asm!(self; and eax, ecx);
        }
    }

    /// Sets `eax` to 1 if undefined bits could change whether `a` is less than `b`, and to 0 if not. Needs `ecx` and
    /// `edx`.
    fn order_is_open(&mut self, is_signed: bool, a: Partial, b: Partial) {
        let bias = if is_signed { i32::MIN } else { 0 };
        for (host, is_greatest) in [(EAX, false), (ECX, true)] {
            self.extreme(host, a, is_greatest, bias);
            self.extreme(EDX, b, !is_greatest, bias);
            asm!(self; cmp Rd(host), edx; sbb Rd(host), Rd(host));
        }
        asm!(self; xor eax, ecx; and eax, 1);
    }

    /// Jumps unless undefined bits could change whether `a` equals `b`. Needs `eax` and `ecx`.
    fn jump_if_equality_is_settled(&mut self, a: Partial, b: Partial, label: DynamicLabel) {
        self.either_undefined(ECX, a, b);
        asm!(self; test ecx, ecx; jz =>label; not ecx);
        self.copy(Register(EAX), a.value);
        self.combine(Xor, EAX, b.value);
        asm!(self; test eax, ecx; jnz =>label);
    }

    /// Emits the equivalent of `Shadow::decide`. A branch that is open goes to `slow`, unless it needs no report.
    fn decide(&mut self, facts: &Facts, [rs, rt]: [Partial; 2], sources: &[(Resource, Partial)], slow: DynamicLabel) {
        let (op, zero, settled) = (facts.instruction.op, Partial::exact(0), self.label());
        if matches!(op, Op::Beq | Op::Bne | Op::Beql | Op::Bnel) {
            self.jump_if_equality_is_settled(rs, rt, settled);
        } else {
            let (a, b) =
                if matches!(op, Op::Blez | Op::Bgtz | Op::Blezl | Op::Bgtzl) { (zero, rs) } else { (rs, zero) };
            asm!(self; push rdx);
            self.order_is_open(true, a, b);
            asm!(self; pop rdx; jz =>settled);
        }
        if !self.shadow().is_settled(Check::Uninitialized, facts) {
            return asm!(self; jmp =>slow; =>settled);
        }
        // A value of any other origin would be reported in other words.
        for &(register, partial) in sources.iter().filter(|_| !facts.exempt) {
            self.compare(partial.undefined, Constant(0));
            asm!(self; je >defined
                ; mov eax, [r13 + origin_of(register)]
                ; and eax, Taint::KIND_BITS as i32
                ; cmp eax, Taint::all(Origin::Load(0)).packed_origin as i32
                ; jne =>slow
                ; defined:);
        }
        self.clear_suspect(facts.reads);
        asm!(self; =>settled);
    }

    /// A conditional move gives its destination the taint of its source, or leaves it with its own.
    fn move_taint(&mut self, facts: &Facts, result: Resource, [rs, rt]: [Partial; 2], slow: DynamicLabel) {
        let (settled, stays, done) = (self.label(), self.label(), self.label());
        self.jump_if_equality_is_settled(rt, Partial::exact(0), settled);
        asm!(self; jmp =>slow; =>settled);
        self.compare(rt.value, Constant(0));
        if facts.instruction.op == Op::Movz {
            asm!(self; jne =>stays)
        } else {
            asm!(self; je =>stays)
        }
        self.copy(Register(EAX), rs.undefined);
        asm!(self; mov ecx, [r13 + origin_of(Resource::integer(facts.instruction.rs()))]);
        self.set_taint(result);
        asm!(self; jmp =>done; =>stays);
        let clean = self.label();
        if !self.at.known.clean.contains(result) {
            self.jump_unless_undefined(result, clean);
            asm!(self; jmp =>done);
        }
        asm!(self; =>clean);
        self.clear_suspect(facts.writes);
        asm!(self; =>done);
    }
}
