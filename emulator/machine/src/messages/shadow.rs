//! The messages for the violations that the shadow checks find.

use mipskit_assembler::Location;
use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_isa::{Reg, Resource};

use super::{MessageContext, bytes};
use crate::shadow::{Block, Clobber, Finding, FindingKind, Holder, HomeUse, Origin, Sink, label_at};

impl MessageContext<'_> {
    pub fn finding(&self, finding: &Finding) -> Diagnostic {
        let mut diagnostic = match finding.kind {
            FindingKind::ClobberedRead { register, clobber } => self.clobbered_read(register, clobber),
            FindingKind::Uninitialized { holder, origin, sink } => self.uninitialized(holder, origin, sink),
            FindingKind::BelowStack { address, popped_at } => self.below_stack(address, popped_at),
            FindingKind::FrameOverwrite { address, register, saved_at, saved_value } => {
                self.frame_overwrite(address, register, saved_at, saved_value)
            }
            FindingKind::AboveArguments { address, frame } => self.above_arguments(address, frame),
            FindingKind::Overrun { argument, address, bytes, is_store } => {
                self.overrun(argument, address, bytes, is_store)
            }
            FindingKind::StringOverrun { start, end, is_store } => self.string_overrun(start, end, is_store),
            FindingKind::HomeArea { misuse } => self.home_area(misuse),
            FindingKind::ExpressionMovedStack { opened, before, after } => {
                self.expression_moved_stack(opened, before, after)
            }
            FindingKind::ExpressionChangedStack { opened, address, before, after, writer, writes } => {
                let [before, after] = [before, after].map(|word| self.value(word));
                let warning = self.warning(format!("an expression changed the stack at {}", self.slot(address)));
                let warning = self.point_at(warning, format!("this store changed it from {before} to {after}"), writer);
                self.with_opening(warning, opened).help(match writes {
                    true => "that word is a temporary of an enclosing expression: check the store's offset",
                    false => {
                        "check the store's offset; an expression that assigns to the stack opens with `#@ expr writes`"
                    }
                })
            }
            FindingKind::HeapAccess { address, bytes, is_store, nearest } => {
                self.heap_access(address, bytes, is_store, nearest)
            }
            FindingKind::BadFree { pointer, nearest } => self.bad_free(pointer, nearest),
        };
        if let Some(location) = finding.mark.and_then(|mark| self.image.locate(self.image.marks()[mark].position)) {
            diagnostic = diagnostic.at(self.mark_excerpt(location));
        }
        self.with_chain(diagnostic)
    }

    fn clobbered_read(&self, register: Resource, clobber: Clobber) -> Diagnostic {
        let ([reader, caller], callee) =
            ([self.pc, clobber.call].map(|at| self.function(at)), self.label(clobber.callee));
        let [before, after] = [clobber.before, clobber.after].map(|word| self.register_value(register, word));
        let warning = if clobber.before == clobber.after {
            let message =
                format!("`{reader}` reads {register}, which an earlier call of `{callee}` was free to change");
            self.point_at(self.warning(message), format!("`{callee}` is in another file than this call"), clobber.call)
        } else {
            let warning =
                self.warning(format!("`{reader}` reads {register}, which an earlier call of `{callee}` changed"));
            let warning =
                self.point_at(warning, format!("`{caller}` had {before} in {register} at this call"), clobber.call);
            self.point_at(warning, format!("this left {after} there"), clobber.writer)
        };
        if [Resource::HI, Resource::LO].contains(&register) {
            return warning
                .help("any call may change HI and LO: take the result with `mflo` or `mfhi` before the call");
        }
        let safe = if register.as_float().is_some() { "$f20-$f30" } else { "$s0-$s7" };
        let is_advanced = clobber.before != clobber.after
            && self.instruction(clobber.writer).is_some_and(|write| write.reads().contains(register));
        let is_argument =
            is_advanced && register.as_integer().is_some_and(|register| (Reg::A0..=Reg::A3).contains(&register));
        let result = if is_argument {
            format!("\nif `{callee}` means to return that value, it belongs in $v0 or $v1")
        } else {
            String::new()
        };
        warning.help(format!(
            "any call may change {register}: set it again afterwards, or keep the value on the stack or in {safe}{result}"
        ))
    }

    fn uninitialized(&self, holder: Holder, origin: Origin, sink: Sink) -> Diagnostic {
        let what = match sink {
            Sink::Branch => "a branch",
            Sink::Address => "an address",
            Sink::SystemCall => "a system call",
            Sink::Allocator => "a call of the allocator",
        };
        let place = match holder {
            _ if self.is_compiled() => String::new(),
            Holder::Register(register) if register.as_integer() == Some(Reg::AT) => String::new(),
            Holder::Register(register) => format!(" in {register}"),
            Holder::Memory(address) => format!(" at {}", self.slot(address)),
        };
        let function = self.blamed_function();
        let warning = self.warning(format!("{what} in `{function}` depends on a value{place} that was never written"));
        match origin {
            Origin::Register(_) if self.is_compiled() => {
                warning.help("give the variable a value on every path to here")
            }
            Origin::Register(register) => warning
                .note(format!("it comes from {register}, which nothing had written when it was read"))
                .help(format!("set {register} first: only a simulator starts every register at zero")),
            Origin::Load(load) if self.is_own(load) => {
                let warning = self.point_at(
                    warning,
                    "it was loaded here, from stack that was not written since it was pushed",
                    load,
                );
                warning.help(match self.is_compiled() {
                    true => "give the variable a value on every path to here",
                    false => {
                        "store to that slot on every path to here, and check that the load's offset matches the store's"
                    }
                })
            }
            _ => warning.help("a string on the stack may lack its zero byte, or its frame may have been popped"),
        }
    }

    fn below_stack(&self, address: u32, popped_at: Option<u32>) -> Diagnostic {
        let function = self.blamed_function();
        let warning = self.warning(format!("`{function}` loads from {}, below the stack pointer", self.slot(address)));
        let warning = match popped_at {
            Some(pop) => self.point_at(warning, "this popped it", pop),
            None => warning,
        };
        warning.help(match (self.is_compiled(), popped_at) {
            (true, _) => "a local variable ends with its function: do not return or keep a pointer to it",
            (false, Some(_)) => "load first and raise $sp afterwards: an interrupt may overwrite anything below $sp",
            (false, None) => "lower $sp to cover the slot: a call or an interrupt may overwrite anything below $sp",
        })
    }

    fn frame_overwrite(&self, address: u32, register: Resource, saved_at: u32, saved_value: u32) -> Diagnostic {
        let [writer, owner] = [self.blamed(), saved_at].map(|address| self.function(address));
        let warning = self.warning(format!("`{writer}` overwrites the slot where `{owner}` saved {register}"));
        let note = format!(
            "{register} = {} was saved here, at {:#010x}",
            self.register_value(register, saved_value),
            address & !3
        );
        let warning = self.point_at(self.with_operands(warning), note, saved_at);
        let spills_argument = self
            .instruction(self.pc)
            .is_some_and(|store| [Reg::SP, Reg::FP].contains(&store.rs()) && (Reg::A0..=Reg::A3).contains(&store.rt()));
        warning.help(match spills_argument {
            true => format!(
                "a callee may use the 16 bytes from its caller's $sp up: `{owner}` must save its registers above them"
            ),
            false => {
                "a buffer in the frame may be too small (a string needs a byte for its zero), or an offset wrong".into()
            }
        })
    }

    fn above_arguments(&self, address: u32, frame: u32) -> Diagnostic {
        let writer = self.blamed_function();
        let warning =
            self.warning(format!("`{writer}` stores to {}, which is in its caller's frame", self.slot(address)));
        let warning = self.with_operands(warning).note(format!("the caller's frame begins at {}", self.slot(frame)));
        warning.help(match self.is_compiled() {
            true => "a local array may be too small, or its index too large",
            false => "lower $sp far enough to make room for all that the function stores, and check the offset",
        })
    }

    fn overrun(&self, argument: usize, address: u32, width: u32, is_store: bool) -> Diagnostic {
        let argument = self.shadow.expect("the shadow found it").guarded(argument);
        let access =
            format!("`{}` {} {}", self.blamed_function(), if is_store { "writes" } else { "reads" }, bytes(width));
        let (offset, size) = (address.wrapping_sub(argument.data.start) as i32, bytes(argument.data.len() as u32));
        let (side, help) = match offset < 0 {
            true => ("before the start", "check for an index below 0"),
            false => ("past the end", "check the loop's bound: the last of n elements has the index n - 1"),
        };
        let warning =
            self.warning(format!("{access} at offset {offset}, {side} of {}, which has {size}", argument.name));
        self.with_operands(warning).help(help)
    }

    fn string_overrun(&self, start: u32, end: u32, is_store: bool) -> Diagnostic {
        let label = label_at(self.image, start).expect("the string starts in a label's data");
        let (name, size, excess) = (&label.name, bytes(label.size), bytes(end - label.address - label.size));
        let (access, help) = match is_store {
            true => {
                ("`read_string` stores", "give the buffer at least as many bytes as the length in $a1, with `.space`")
            }
            false => (
                "`print_string` reads",
                "a string must end with a zero byte, which `.asciiz` adds and `.ascii` does not",
            ),
        };
        let warning = self.warning(format!("{access} {excess} past the end of `{name}`, which has {size}"));
        match label_at(self.image, end - 1) {
            Some(next) => warning.note(format!("it runs on into `{}`", next.name)).help(help),
            None => warning.help(help),
        }
    }

    fn home_area(&self, misuse: HomeUse) -> Diagnostic {
        let target = self.instruction(self.pc).and_then(|call| call.target(self.pc));
        let callee = target.map_or_else(|| "its callee".into(), |entry| format!("`{}`", self.label(entry)));
        let caller = self.function(self.pc);
        let warning = match misuse {
            HomeUse::Unreserved { reserved } => self
                .warning(format!("`{caller}` calls without reserving the argument words that {callee} owns"))
                .note(format!("the frame of `{caller}` has {}", bytes(reserved))),
            HomeUse::Save { register, saved_at } => {
                let message = format!("`{caller}` keeps its saved {register} in the argument words that {callee} owns");
                self.point_at(self.warning(message), format!("{register} is saved here"), saved_at)
            }
            HomeUse::Value { used_at } => {
                let message = format!("`{caller}` keeps a value in the argument words that {callee} owns");
                self.point_at(self.warning(message), "the value is needed here", used_at)
            }
        };
        warning.help("at a call, the callee may overwrite a word for each argument register: 0($sp) to 15($sp) in o32")
    }

    fn expression_moved_stack(&self, opened: usize, before: u32, after: u32) -> Diagnostic {
        let (direction, help) = match after < before {
            true => ("lower", "something that it pushed was not popped"),
            false => ("higher", "it popped something that it had not pushed"),
        };
        let distance = bytes(before.abs_diff(after));
        let warning = self.warning(format!("an expression ends with $sp {distance} {direction} than at its start"));
        self.with_opening(warning.note(format!("$sp was {before:#010x} and is {after:#010x}")), opened).help(help)
    }

    fn mark_excerpt(&self, location: Location) -> Excerpt {
        Excerpt { length: self.is_compiled().into(), ..location.excerpt() }
    }

    fn with_opening(&self, diagnostic: Diagnostic, mark: usize) -> Diagnostic {
        match self.image.locate(self.image.marks()[mark].position) {
            Some(location) => diagnostic.note_at("the expression starts here", self.mark_excerpt(location)),
            None => diagnostic,
        }
    }

    fn heap_access(&self, address: u32, width: u32, is_store: bool, nearest: Option<Block>) -> Diagnostic {
        let access =
            format!("`{}` {} {}", self.blamed_function(), if is_store { "writes" } else { "reads" }, bytes(width));
        let Some(block) = nearest else {
            return self.warning(format!("{access} at {address:#010x}, in no block of the heap"));
        };
        let (offset, size) = (address.wrapping_sub(block.start) as i32, bytes(block.size));
        let (message, help) = match block.freed_at {
            Some(_) => (
                format!("{access} at offset {offset} of a freed block of {size}"),
                "use a block only until it is freed or reallocated",
            ),
            None if offset < 0 => {
                (format!("{access} at offset {offset}, before a block of {size}"), "check for a negative index")
            }
            None => (
                format!("{access} at offset {offset}, past the end of a block of {size}"),
                "check the index, and the size asked for: a string needs a byte for its zero, and an array a `sizeof`",
            ),
        };
        self.with_history(self.warning(message), block).help(help)
    }

    fn bad_free(&self, pointer: u32, nearest: Option<Block>) -> Diagnostic {
        let function = self.blamed_function();
        match nearest.filter(|block| pointer == block.start || (block.start..block.end()).contains(&pointer)) {
            Some(block) if block.start == pointer => {
                let warning =
                    self.warning(format!("`{function}` frees a block of {} a second time", bytes(block.size)));
                self.with_history(warning, block)
                    .help("free each block once; setting the pointer to null afterwards helps")
            }
            Some(block) => {
                let warning =
                    self.warning(format!("`{function}` frees a pointer {} into a block", bytes(pointer - block.start)));
                self.with_history(warning, block).help("keep the pointer that the allocator returned, and free that")
            }
            None => {
                let warning =
                    self.warning(format!("`{function}` frees {}, which is no block of the heap", self.value(pointer)));
                warning.help("free only what `malloc`, `calloc` or `realloc` returned")
            }
        }
    }

    fn with_history(&self, diagnostic: Diagnostic, block: Block) -> Diagnostic {
        let diagnostic = self.point_at(diagnostic, "the block was allocated here", block.allocated_at);
        match block.freed_at {
            Some(free) => self.point_at(diagnostic, "and freed here", free),
            None => diagnostic,
        }
    }

    /// One word of a floating-point register may be half of a double, so it is shown as bits.
    pub(super) fn register_value(&self, register: Resource, word: u32) -> String {
        if register.as_float().is_some() { format!("{word:#010x}") } else { self.value(word) }
    }
}
