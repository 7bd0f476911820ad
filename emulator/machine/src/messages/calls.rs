//! The messages for violations of the `calls` checks. Those checks keep no history, so the line that did the harm is
//! found by reading the function's code.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Class, Instruction, Op, Reg, Resource};

use super::{MessageContext, bytes};
use crate::{CallViolation, Check, Difference};

impl MessageContext<'_> {
    pub fn call_violation(&self, call_violation: &CallViolation) -> Diagnostic {
        let function = self.label(call_violation.activation.callee);
        let diagnostic = match (call_violation.check, &call_violation.differences[..]) {
            (Check::StackPointer, [difference]) => {
                self.stack_pointer(&function, difference, call_violation.popped_stack_pointer)
            }
            (Check::ReturnAddress, [difference]) => self.return_address(call_violation, &function, difference),
            (Check::StackAlignment, [difference]) => self.stack_alignment(&function, difference),
            (Check::GlobalPointer, [difference]) => self.global_pointer(&function, difference),
            _ => self.callee_saved(call_violation, &function),
        };
        self.with_chain(self.with_fall_through(diagnostic, call_violation))
    }

    /// Adds a hint if the function has run on into the next one and returns from there, since that explains the
    /// violation.
    fn with_fall_through(&self, diagnostic: Diagnostic, call_violation: &CallViolation) -> Diagnostic {
        let (called, here) = (self.function(call_violation.activation.callee), self.function(self.pc));
        match self
            .falls_into(self.pc)
            .filter(|before| *before == called && call_violation.check != Check::StackAlignment)
        {
            Some(_) => {
                diagnostic.help(format!("`{called}` runs on into `{here}`: end it with an exit call or a `jr $ra`"))
            }
            None => diagnostic,
        }
    }

    fn stack_pointer(&self, function: &str, difference: &Difference, popped: Option<u32>) -> Diagnostic {
        let Difference { expected: entry, found, .. } = *difference;
        let expected = popped.filter(|_| found > entry).unwrap_or(entry);
        let (distance, direction) = (bytes(expected.abs_diff(found)), if found < expected { "low" } else { "high" });
        let warning = self.warning(format!("`{function}` returns with $sp {distance} too {direction}"));
        let mut values = format!("$sp was {entry:#010x} at entry and is {found:#010x} now");
        if let Some(popped) = popped {
            values += &format!("; popping the arguments and the caller's $fp gives {popped:#010x}");
        }
        let warning = self.with_last_move(warning.note(values));
        warning.help(match (popped, found < expected) {
            (Some(_), _) => {
                "the callee pops its return address, its arguments and the saved $fp: 4 × n + 8 bytes for n arguments"
            }
            (None, true) => "on every path to a return, add to $sp all that was subtracted from it",
            (None, false) => "pop only what this function pushed; if callees pop their arguments, give `--convention cool` or another",
        })
    }

    /// Adds a note at the last earlier line that moves `$sp`, unless a return lies between. Failing that, it notes the
    /// first.
    fn with_last_move(&self, diagnostic: Diagnostic) -> Diagnostic {
        let moves = |(_, instruction): &(u32, Instruction)| instruction.writes().contains(Resource::integer(Reg::SP));
        let end = self.pc + if self.image.delay_slots { 4 } else { 0 };
        let before: Vec<_> = self.function_body(self.pc).filter(|&(address, _)| address <= end).collect();
        let last_return = before.iter().rposition(|&(address, jump)| address < self.pc && jump.op == Op::Jr);
        let since = before.get(last_return.map_or(0, |index| index + 1 + usize::from(self.image.delay_slots))..);
        match (since.unwrap_or_default().iter().copied().rfind(moves), before.iter().copied().find(moves)) {
            (Some((address, _)), _) => self.point_at(diagnostic, "$sp was last moved here", address),
            (None, Some((address, _))) => self.point_at(diagnostic, "the frame was pushed here", address),
            (None, None) => diagnostic,
        }
    }

    fn return_address(&self, call_violation: &CallViolation, function: &str, difference: &Difference) -> Diagnostic {
        let Difference { expected, found, .. } = *difference;
        if call_violation.chain.inner.is_empty() {
            let warning = self.warning(format!("`jr $ra` goes to {}, but nothing called this code", self.value(found)));
            return warning.help("end the program with `li $v0, 10` and `syscall`");
        }
        let warning = self.warning(format!("`{function}` does not return to its caller"));
        let warning =
            warning.note(format!("$ra was {} at entry and is {} now", self.value(expected), self.value(found)));
        let (link, call) = (Resource::integer(Reg::RA), found.wrapping_sub(if self.image.delay_slots { 8 } else { 4 }));
        let restore = self.last_write(link, self.pc).filter(|(_, write)| !write.op.links());
        let is_after_call = self.instruction(call).is_some_and(|call| call.op.links());
        let warning = match restore {
            Some((address, _)) => self.point_at(warning, "$ra was last set here", address),
            None if is_after_call => self.point_at(warning, "this call overwrote $ra", call),
            None => warning,
        };
        self.with_advice_on_saving(warning, call_violation, link, restore.map(|(_, write)| write))
    }

    fn callee_saved(&self, call_violation: &CallViolation, function: &str) -> Diagnostic {
        let differences = &call_violation.differences;
        let whole = |register: Resource| register.as_float().map_or(register, |half| Resource::float(half.even()));
        let mut registers: Vec<_> = differences.iter().map(|difference| whole(difference.register)).collect();
        registers.dedup();
        let names: Vec<String> = registers.iter().map(Resource::to_string).collect();
        let mut warning = self.warning(format!("`{function}` returns without restoring {}", names.join(", ")));
        let at_entry = |register| {
            differences.iter().find(|it| it.register == register).map_or(self.cpu.resource(register), |it| it.expected)
        };
        let last_write = |register| self.last_write(register, self.pc + 8);
        for &register in registers.iter().take(4) {
            let [before, after] = match register.as_float() {
                Some(pair) => {
                    let bits = u64::from(at_entry(Resource::float(pair.odd()))) << 32 | u64::from(at_entry(register));
                    [f64::from_bits(bits), self.cpu.double(pair)].map(float_text)
                }
                None => [at_entry(register), self.cpu.resource(register)].map(|word| self.value(word)),
            };
            let note = format!("{register} was {before} at entry and is {after} now");
            warning = match last_write(register) {
                Some((address, _)) => self.point_at(warning, format!("{note}; it is written here"), address),
                None => warning.note(note),
            };
        }
        let write = last_write(registers[0]).map(|(_, write)| write);
        let are_swapped = differences.iter().all(|one| differences.iter().any(|other| other.expected == one.found));
        if are_swapped && write.is_some_and(|load| is_in_frame(load, Class::Load)) {
            return warning.help("they have changed places: pop in the opposite order to the pushes");
        }
        self.with_advice_on_saving(warning, call_violation, registers[0], write)
    }

    fn global_pointer(&self, function: &str, difference: &Difference) -> Diagnostic {
        let Difference { register, expected, found } = *difference;
        let warning = self.warning(format!("`{function}` returns with $gp changed"));
        let note = format!("$gp was {} at entry and is {} now", self.value(expected), self.value(found));
        let warning = match self.last_write(register, self.pc + 8) {
            Some((address, _)) => self.point_at(warning, format!("{note}; it is written here"), address),
            None => warning.note(note),
        };
        warning.help("all code finds its small variables through $gp: use another register, or save and restore it")
    }

    /// Adds advice on whether saving or restoring `register` went wrong. `write` is what gave it its present value.
    fn with_advice_on_saving(
        &self,
        diagnostic: Diagnostic,
        call_violation: &CallViolation,
        register: Resource,
        write: Option<Instruction>,
    ) -> Diagnostic {
        if self.is_compiled() {
            return diagnostic.help(
                "a store past the end of a local array may have reached the saved registers; `--check all` finds it",
            );
        }
        let saves = |(_, store): &(u32, Instruction)| {
            is_in_frame(*store, Class::Store) && store.named_by(store.op.operands()[0]).contains(register)
        };
        let Some((address, save)) = self.function_body(call_violation.activation.callee).find(saves) else {
            return diagnostic.help(match register.as_integer() {
                Some(Reg::RA) => {
                    "a function that calls must save $ra on the stack first, and load it again before it returns".into()
                }
                _ => {
                    format!("save {register} on the stack at entry and load it before each return, or use a temporary")
                }
            });
        };
        let slot = |access: Instruction| format!("{}({})", access.signed(), access.rs());
        let help = match write.filter(|&load| is_in_frame(load, Class::Load)) {
            None => format!("load {register} from that slot again on every path to a return"),
            Some(load) if slot(load) != slot(save) => {
                format!("it is saved at {} and loaded from {}: are those the same slot?", slot(save), slot(load))
            }
            Some(_) => {
                "save it before changing it, let nothing overwrite the slot, and load it with $sp as it was then".into()
            }
        };
        self.point_at(diagnostic, format!("{register} is saved here"), address).help(help)
    }

    fn stack_alignment(&self, callee: &str, difference: &Difference) -> Diagnostic {
        let Difference { expected: alignment, found, .. } = *difference;
        let caller = self.function(self.pc);
        let warning = self
            .warning(format!("`{caller}` calls `{callee}` with $sp = {found:#010x}, not a multiple of {alignment}"));
        let start = self.cpu.stack.start;
        let warning = match start.is_multiple_of(alignment) {
            true => warning,
            false => warning.note(format!("$sp starts at {start:#010x}, so the program must first align it")),
        };
        self.with_last_move(warning).help(format!("round the size of the frame up to a multiple of {alignment}"))
    }
}

fn is_in_frame(access: Instruction, class: Class) -> bool {
    access.op.class() == class && [Reg::SP, Reg::FP].contains(&access.rs())
}

/// Formats a pair of floating-point registers. If the high word is zero, the pair most likely holds a single.
fn float_text(pair: f64) -> String {
    u32::try_from(pair.to_bits()).map_or(format!("{pair:?}"), |low| format!("{:?}", f32::from_bits(low)))
}
