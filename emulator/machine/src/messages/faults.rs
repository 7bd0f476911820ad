//! The messages for faults and limits, each with its likely cause.

use mipskit_assembler::behaviour::Start;
use mipskit_assembler::{MarkKind, SymbolKind};
use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Class, Instruction, Op, Reg, Resource};

use super::{MessageContext, bytes, size};
use crate::memory::Access;
use crate::system::{END_OF_CODE, NULL_BYTES, Notice};
use crate::{Cause, Exception, FaultKind, Limits};

/// The codes that compilers and Linux give to traps.
const OVERFLOW_CODE: u32 = 6;
const DIVISION_CODE: u32 = 7;

pub type Worded = (FaultKind, Diagnostic);

impl MessageContext<'_> {
    pub fn exception(&self, exception: &Exception) -> Worded {
        let (kind, diagnostic) = match exception.cause {
            Cause::Unaligned { address, access: Access::Fetch } => (FaultKind::Unaligned, self.wild_jump(address)),
            Cause::Unmapped { address, access: Access::Fetch } => (FaultKind::Unmapped, self.wild_jump(address)),
            Cause::Unaligned { address, access } => (FaultKind::Unaligned, self.unaligned(address, access)),
            Cause::Unmapped { address, .. } if self.space.is_overflow(address, self.cpu.get(Reg::SP)) => {
                (FaultKind::StackOverflow, self.stack_overflow())
            }
            Cause::Unmapped { address, access } => (FaultKind::Unmapped, self.unmapped(address, access)),
            Cause::Overflow => (FaultKind::Overflow, self.overflow(exception.instruction)),
            Cause::Trap => self.trap(exception.instruction),
            Cause::FloatingPoint => {
                (FaultKind::Trap, self.error("floating-point exception, which the program enabled"))
            }
            Cause::Reserved { word } => (FaultKind::BadInstruction, self.reserved(word)),
            Cause::BranchInDelaySlot => {
                let error = self.error("a branch or jump in the delay slot of another");
                (FaultKind::BadInstruction, error.help("put a `nop` between the two"))
            }
            Cause::Privileged => (FaultKind::BadInstruction, self.error("a user program may not use this instruction")),
        };
        let is_plain = matches!(kind, FaultKind::StackOverflow | FaultKind::Bounds | FaultKind::DivideByZero);
        let mut diagnostic = if is_plain && self.is_compiled() { diagnostic } else { self.with_operands(diagnostic) };
        // The instruction belongs under the line, before any other note.
        if diagnostic.notes.last().is_some_and(|note| note.message.starts_with("the instruction")) {
            diagnostic.notes.rotate_right(1);
        }
        (kind, self.with_chain(diagnostic))
    }

    fn unaligned(&self, address: u32, access: Access) -> Diagnostic {
        let instruction = self.instruction(self.pc);
        let width = instruction.map_or(4, |instruction| instruction.op.memory_bytes());
        let error =
            self.error(format!("unaligned {} {address:#010x}, which is not a multiple of {width}", verb(access)));
        let datum = self.image.symbol_before(address).filter(|symbol| symbol.kind != SymbolKind::Function);
        match datum.filter(|datum| datum.address % width != 0) {
            _ if self.memory.permissions(address).is_none() => {
                error.help("nothing is at that address either: it may be a value, or a pointer that was never set")
            }
            _ if self.is_compiled() => {
                error.help("a cast may have made a pointer to a wider type; `memcpy` takes any address")
            }
            Some(datum) => {
                let error = error.note(format!("`{}` starts at {:#010x}", datum.name, datum.address));
                error.help(format!(
                    "`.space` and `.byte` do not align: put `.align {}` before `{}`",
                    width.ilog2(),
                    datum.name
                ))
            }
            None if self.space.stack.contains(&address) && !self.cpu.get(Reg::SP).is_multiple_of(width) => {
                error.help(format!("$sp is misaligned: move it only by multiples of {width}"))
            }
            None => error
                .help(format!("addresses count bytes: multiply an index by {width}, and step a pointer by {width}")),
        }
    }

    fn stack_overflow(&self) -> Diagnostic {
        let (limit, depth) = (self.space.stack.len(), self.calls.len());
        // Below the main stack only `mmap` gives out pages, as it does for a thread's stack and the guard under it.
        let is_in_thread =
            |address: u32| address < self.space.stack.start && self.memory.permissions(address).is_some();
        if is_in_thread(self.cpu.get(Reg::SP)) || is_in_thread(self.entry_stack_pointer) {
            let error = self.error("stack overflow: this thread has outgrown its own stack");
            return error.help(
                "look for an endless recursion or a large array, or ask for more with `pthread_attr_setstacksize`",
            );
        }
        let error = self.error(format!("stack overflow: the stack has grown past {}", size(limit as u64)));
        let innermost = &self.calls[..depth.min(64)];
        let is_recursion = (1..innermost.len()).any(|index| innermost[..index].contains(&innermost[index]));
        error.help(match () {
            () if is_recursion => {
                "look for a recursion that never reaches its base case; `--max-stack` allows a deep one"
            }
            () if self.is_compiled() => "make large arrays `static` or get them from `malloc`, or raise `--max-stack`",
            () => "look for a loop that pushes more than it pops, or a frame that is too large",
        })
    }

    fn unmapped(&self, address: u32, access: Access) -> Diagnostic {
        let what = format!("{} {address:#010x}", verb(access));
        if self.memory.check(address, 1, Access::Load).is_ok() {
            let error = self.error(format!("{what}, which is read-only"));
            return error.help(match self.image.code_at(address) {
                Some(_) => "that address is in the code: is a `.data` missing before the variable?",
                None => "string literals and constants cannot be changed: copy to an array first",
            });
        }
        if address < NULL_BYTES || address > NULL_BYTES.wrapping_neg() + 0x1000 {
            let base =
                self.instruction(self.pc).filter(|instruction| instruction.op.memory_bytes() > 0).map(Instruction::rs);
            let is_null = self.is_compiled() || address == 0 || base.is_some_and(|base| self.cpu.get(base) == 0);
            let error =
                self.error(if is_null { format!("null pointer: {what}") } else { format!("{what}, where nothing is") });
            return match base.filter(|_| !self.is_compiled()) {
                _ if self.is_compiled() => error.help("test the pointer before using it"),
                Some(base) if is_null && base != Reg::ZERO => {
                    self.with_source(error, base).help("test the pointer before using it")
                }
                Some(base) => self
                    .with_source(error, base)
                    .help("this looks like a value, not an address: `la` gives a label's address, `lw` its contents"),
                None => error.help(
                    "this call wants an address, which `la` gives; system call 11 prints a character, and 1 a number",
                ),
            };
        }
        let error = self.error(format!("{what}, where nothing is"));
        let (heap, stack) = (&self.space.heap, &self.space.stack);
        let is_just_past = |end: u32| address.wrapping_sub(end) < 8 << 20;
        match () {
            () if is_just_past(stack.end) => {
                error.help("that is above the stack: more may have been popped than was pushed")
            }
            () if is_just_past(heap.end) && !heap.is_empty() => error.help(format!(
                "that is {} past the end of the heap: check an index or a loop's bound",
                bytes(address - heap.end)
            )),
            () if is_just_past(self.image.data_end) => {
                let past = bytes(address - self.image.data_end);
                error.help(format!("that is {past} past the end of the data: check an index or a loop's bound"))
            }
            () if !self.is_compiled() && address.to_le_bytes().iter().all(|byte| (b' '..=b'~').contains(byte)) => {
                error.help("that address reads as text: `la` gives a label's address, `lw` its contents")
            }
            () => error.help("the pointer may never have been set, or an index may be far out of range"),
        }
    }

    /// Adds the line that probably gave `register` its value.
    fn with_source(&self, diagnostic: Diagnostic, register: Reg) -> Diagnostic {
        match self.last_write(Resource::integer(register), self.pc).filter(|_| register != Reg::AT) {
            Some((address, _)) if self.shadow.is_some() => {
                self.point_at(diagnostic, format!("{register} got its value here"), address)
            }
            Some((address, _)) => self.point_at(diagnostic, format!("{register} may have got its value here"), address),
            None => diagnostic,
        }
    }

    /// Describes a jump to an address that has no instruction. Here `pc` is the jump itself, if that is known.
    fn wild_jump(&self, target: u32) -> Diagnostic {
        let jump = self.instruction(self.pc).filter(|jump| jump.op.has_delay_slot());
        let what = if jump.is_some_and(|jump| jump.op.links()) { "call" } else { "jump" };
        let error = self.error(format!("{what} to {target:#010x}, where there is no instruction"));
        let is_return = jump.map_or(self.cpu.get(Reg::RA) == target, |jump| jump.op == Op::Jr && jump.rs() == Reg::RA);
        let is_uncalled = self.image.dialect.behaviour().start == Start::FirstInstruction && self.calls.is_empty();
        error.help(match () {
            () if is_return && target == 0 && is_uncalled => {
                "nothing called this code, so it cannot return: end the program with `li $v0, 10` and `syscall`"
            }
            () if is_return && self.is_compiled() => {
                "the saved return address may have been overwritten; try `--check all`"
            }
            () if is_return => "$ra is wrong: it may have been loaded from the wrong slot, or its slot overwritten",
            () if self.image.symbol_before(target).is_some_and(|symbol| symbol.kind == SymbolKind::Data) => {
                "that address holds data: a table of labels must be loaded from, not jumped to"
            }
            () => "the function pointer or jump table entry may be null, or never set",
        })
    }

    fn overflow(&self, instruction: Option<Instruction>) -> Diagnostic {
        let Some(instruction) = instruction else { return self.error("arithmetic overflow") };
        let (left, rt) = (self.cpu.get(instruction.rs()) as i32, self.cpu.get(instruction.rt()) as i32);
        let (sign, right) = match instruction.op {
            Op::Sub => ('-', rt),
            Op::Addi => ('+', instruction.signed()),
            _ => ('+', rt),
        };
        let error = self.error(format!("arithmetic overflow: {left} {sign} {right} does not fit in a signed word"));
        error.help(format!("if the result is meant to wrap around, use `{}u`", instruction.op))
    }

    fn trap(&self, instruction: Option<Instruction>) -> Worded {
        let code = instruction.map_or(0, Instruction::trap_code);
        // SPIM's and MARS's pseudo-instructions guard themselves with a plain `break`.
        let guards = |classes: &[Class]| {
            self.statement(self.pc)
                .filter_map(|address| self.instruction(address))
                .any(|other| classes.contains(&other.op.class()))
        };
        if self.image.marks_at(self.pc).iter().any(|mark| mark.kind == MarkKind::Bounds) {
            (FaultKind::Bounds, self.out_of_bounds(instruction))
        } else if code == DIVISION_CODE || guards(&[Class::Div, Class::Divu]) {
            (FaultKind::DivideByZero, self.error("division by zero").help("test the divisor first"))
        } else if code == OVERFLOW_CODE || guards(&[Class::Mult]) {
            (FaultKind::Overflow, self.error("arithmetic overflow: the result does not fit in a word"))
        } else if instruction.is_some_and(|trap| trap.word == mipskit_assembler::UNDEFINED_LABEL_TRAP) {
            (FaultKind::BadInstruction, self.error("the program reached a use of a label that is not defined"))
        } else if instruction.is_some_and(|instruction| instruction.op == Op::Break) {
            (FaultKind::Trap, self.error("the program reached a `break`"))
        } else {
            (FaultKind::Trap, self.error("trap: its condition holds"))
        }
    }

    fn out_of_bounds(&self, instruction: Option<Instruction>) -> Diagnostic {
        match instruction.filter(|trap| trap.op == Op::Tgeu) {
            Some(trap) => {
                let [index, length] = [trap.rs(), trap.rt()].map(|register| self.cpu.get(register) as i32);
                self.error(format!("index out of bounds: the index is {index} and the length is {length}"))
            }
            None => self.error("index out of bounds"),
        }
    }

    fn reserved(&self, word: u32) -> Diagnostic {
        if word == END_OF_CODE {
            return self
                .error("the program ran past its last instruction")
                .help("end it with an exit call or a `jr $ra`");
        }
        let error = self.error(format!("{word:#010x} is not an instruction of MIPS32 release 2"));
        error.help("the program may have run into data: is a `jr $ra`, an exit call or a `.data` missing?")
    }

    /// Warns of running past the end of the code, which SPIM and MARS take as an exit. Here `pc` is the last
    /// instruction.
    pub fn ran_off_the_end(&self) -> Diagnostic {
        let is_in_callee = self.calls.iter().any(|&call| self.is_own(call));
        let help = match is_in_callee {
            true => format!("`{}` may be missing its `jr $ra`", self.function(self.pc)),
            false => "end it with `li $v0, 10` and `syscall`".into(),
        };
        self.with_chain(self.warning("the program ran past its last instruction, which ends it")).help(help)
    }

    pub fn zero_divisor(&self) -> Diagnostic {
        let warning = self.warning("division by zero, which leaves HI and LO as they were");
        self.with_chain(self.with_operands(warning)).help("test the divisor first")
    }

    pub fn unknown_call(&self, number: u32) -> Worded {
        let error = self.with_source(self.error(format!("unknown system call {}", self.value(number))), Reg::V0);
        let help = "$v0 chooses the call: 1 to 17 as in SPIM, 30 to 59 as in MARS, from 4000 as in Linux. \
                    Set it before each `syscall`, since some calls change it";
        (FaultKind::BadSyscall, self.with_chain(error).help(help))
    }

    pub fn bad_call(&self, reason: &str) -> Worded {
        (FaultKind::BadSyscall, self.with_chain(self.error(format!("system call {}: {reason}", self.cpu.get(Reg::V0)))))
    }

    pub fn bad_call_address(&self, address: u32, access: Access) -> Worded {
        let [number, first, second] = [Reg::V0, Reg::A0, Reg::A1].map(|register| self.value(self.cpu.get(register)));
        let note = format!("this is system call {number}, with $a0 = {first} and $a1 = {second}");
        (FaultKind::Unmapped, self.with_chain(self.unmapped(address, access).note(note)))
    }

    pub fn signal(&self, signal: u32) -> Worded {
        const ABORT: u32 = 6;
        let error = match signal {
            ABORT => self.error("the program aborted"),
            _ => self.error(format!("the program raised signal {signal}")).note("it has no handler for that signal"),
        };
        (FaultKind::Trap, self.with_chain(error))
    }

    pub fn notice(&self, notice: &Notice, limits: &Limits) -> Diagnostic {
        match notice {
            Notice::UnknownLinuxCall(number) => {
                self.warning(format!("Linux system call {number} is not supported, and fails with ENOSYS"))
            }
            Notice::FileRefused(name) => self
                .warning(format!("`{}` is in no folder that the program may use", name.escape_debug()))
                .help("allow a folder with `--allow-dir DIR`; `--allow-dir .` is the current one"),
            Notice::MemoryRefused => self
                .warning(format!("a request for memory failed at the limit of {}", size(limits.memory)))
                .help("raise the limit with `--max-memory`"),
        }
    }

    pub fn instruction_limit(&self, limit: u64) -> Diagnostic {
        let error = self.with_chain(self.error(format!("the program reached the limit of {limit} instructions")));
        error.help("look for a loop that never ends, or raise `--max-instructions`")
    }

    pub fn system_call_limit(&self, limit: u64) -> Diagnostic {
        let error = self.with_chain(self.error(format!("the program reached the limit of {limit} system calls")));
        error.help("look for a loop that never ends")
    }

    pub fn memory_limit(&self, limit: u64) -> Diagnostic {
        let error = self.with_chain(self.error(format!("the program reached the limit of {} of memory", size(limit))));
        error.help("look for a loop that never stops allocating, or raise `--max-memory`")
    }

    pub fn output_limit(&self, limit: u64) -> Diagnostic {
        let error = self.with_chain(self.error(format!("the program reached the limit of {} of output", size(limit))));
        error.help("look for a loop that never ends, or raise `--max-output`")
    }
}

pub fn too_large(limit: u64) -> Diagnostic {
    let message =
        format!("the program, its arguments and its stack do not fit in the limit of {} of memory", size(limit));
    Diagnostic::error(message).help("raise the limit with `--max-memory`")
}

fn verb(access: Access) -> &'static str {
    if access == Access::Store { "store to" } else { "load from" }
}
