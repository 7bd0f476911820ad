//! The violations of the `calls` checks. Those checks keep no history, so the line that did the harm is found by
//! reading the function's code.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Class, Instruction, Op, Reg, Resource};

use super::{Scene, bytes};
use crate::{Breach, Check, Difference};

impl Scene<'_> {
    pub fn breach(&self, breach: &Breach) -> Diagnostic {
        let function = self.function(breach.activation.callee);
        let diagnostic = match (breach.check, &breach.differences[..]) {
            (Check::StackPointer, [difference]) => {
                self.stack_pointer(&function, difference, breach.popped_stack_pointer)
            }
            (Check::ReturnAddress, [difference]) => self.return_address(breach, &function, difference),
            (Check::StackAlignment, [difference]) => self.stack_alignment(&function, difference),
            (_, differences) => self.callee_saved(&function, differences),
        };
        self.with_chain(self.with_fall_through(diagnostic, breach))
    }

    /// A function that has run on into the next one returns from there, which explains the rest.
    fn with_fall_through(&self, diagnostic: Diagnostic, breach: &Breach) -> Diagnostic {
        let (called, here) = (self.function(breach.activation.callee), self.function(self.pc));
        match self.falls_into(self.pc).filter(|before| *before == called && breach.check != Check::StackAlignment) {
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
            (None, false) => "pop only what this function pushed; if callees pop their arguments, give `--convention`",
        })
    }

    /// Adds the last line before this one that moves `$sp`, on a path that does not return first.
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

    fn return_address(&self, breach: &Breach, function: &str, difference: &Difference) -> Diagnostic {
        let Difference { expected, found, .. } = *difference;
        if breach.chain.inner.is_empty() {
            let warning = self.warning(format!("`jr $ra` goes to {}, but nothing called this code", self.value(found)));
            return warning.help("end the program with `li $v0, 10` and `syscall`");
        }
        let warning = self.warning(format!("`{function}` does not return to its caller"));
        let warning =
            warning.note(format!("$ra was {} at entry and is {} now", self.value(expected), self.value(found)));
        let call = found.wrapping_sub(if self.image.delay_slots { 8 } else { 4 });
        let restore = self.last_write(Resource::integer(Reg::RA), self.pc).filter(|(_, write)| !write.op.links());
        match restore {
            Some((address, _)) => self.point_at(warning, "$ra was last set here", address).help(
                "save $ra before the first call, load it from the same slot, and let nothing overwrite that slot",
            ),
            None if self.instruction(call).is_some_and(|call| call.op.links()) => self
                .point_at(warning, "this call overwrote $ra", call)
                .help("a function that calls must save $ra on the stack first, and load it again before it returns"),
            None => warning.help("save $ra on the stack before changing it, and load it again before returning"),
        }
    }

    fn callee_saved(&self, function: &str, differences: &[Difference]) -> Diagnostic {
        let names: Vec<String> = differences.iter().map(|difference| difference.register.to_string()).collect();
        let mut warning = self.warning(format!("`{function}` returns without restoring {}", names.join(", ")));
        let mut is_loaded = true;
        for &Difference { register, expected, found } in differences.iter().take(4) {
            let [before, after] = [expected, found].map(|word| self.register_value(register, word));
            let note = format!("{register} was {before} at entry and is {after} now");
            let write = self.last_write(register, self.pc + 8);
            is_loaded &= write
                .is_some_and(|(_, load)| load.op.class() == Class::Load && [Reg::SP, Reg::FP].contains(&load.rs()));
            warning = match write {
                Some((address, _)) => self.point_at(warning, format!("{note}; it is written here"), address),
                None => warning.note(note),
            };
        }
        let are_swapped = differences.iter().all(|one| differences.iter().any(|other| other.expected == one.found));
        warning.help(match (are_swapped, is_loaded) {
            (true, true) => "they have changed places: pop in the opposite order to the pushes".into(),
            (false, true) => "check that every path restores it, from the slot where it was saved, and that nothing overwrites the slot".into(),
            (_, false) => format!("save {} on the stack at entry and load it before each return, or use a temporary", names[0]),
        })
    }

    fn stack_alignment(&self, callee: &str, difference: &Difference) -> Diagnostic {
        let Difference { expected: alignment, found, .. } = *difference;
        let caller = self.function(self.pc);
        let warning = self
            .warning(format!("`{caller}` calls `{callee}` with $sp = {found:#010x}, not a multiple of {alignment}"));
        self.with_last_move(warning).help(format!("round the size of the frame up to a multiple of {alignment}"))
    }
}
