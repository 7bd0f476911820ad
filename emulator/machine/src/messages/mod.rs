//! Puts faults, violations and limits into words.
//!
//! A message says what happened, shows the line where it was found and the line that did the harm, gives the values
//! involved and the chain of calls, and says what usually mends it. What goes wrong inside the C library is shown at
//! the program's own call, since that is the line its author can change.

mod calls;
mod faults;
mod missing_return;
mod shadow;

use mipskit_assembler::{Image, Symbol, SymbolKind};
use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_isa::{Instruction, Op, Operand, Reg, Resource};

pub use self::faults::too_large;
use crate::shadow::Shadow;
use crate::system::{AddressSpace, NULL_BYTES};
use crate::{Activation, Chain, Cpu, Guest, Memory};

/// A longer chain of calls is shown without its middle.
const INNER_CALLS_SHOWN: usize = 8;
const OUTER_CALLS_SHOWN: usize = 3;

/// The state of the program at the moment that a message is about.
pub struct MessageContext<'a> {
    image: &'a Image,
    cpu: &'a Cpu,
    memory: &'a Memory,
    space: &'a AddressSpace,
    shadow: Option<&'a Shadow<'a>>,
    /// The instruction that the message is about.
    pc: u32,
    /// The addresses of the calls that are under way, starting with the innermost.
    calls: Vec<u32>,
    /// The current address in each activation that is under way, with the address at which that activation began.
    entries: Vec<(u32, u32)>,
    /// For a long chain, the number of calls that are missing from `calls`, and the index at which they belong.
    omitted: (u64, usize),
    /// The value that `$sp` had when the innermost activation began.
    entry_stack_pointer: u32,
}

impl<'a> MessageContext<'a> {
    pub fn new(
        image: &'a Image,
        guest: &'a Guest,
        space: &'a AddressSpace,
        shadow: Option<&'a Shadow<'a>>,
        pc: u32,
        chain: &Chain,
    ) -> Self {
        // If the message is about a call that has just been made, that call is not also listed in the chain.
        let is_place = |call: &Activation| call.call == pc && call.callee == guest.cpu.pc;
        let inner = &chain.inner[usize::from(chain.inner.first().is_some_and(is_place))..];
        let (cpu, memory) = (&guest.cpu, &guest.memory);
        let places = [pc].into_iter().chain(inner.iter().map(|activation| activation.call));
        let entries = places.zip(inner.iter().map(|activation| activation.callee));
        let entries = entries.chain(chain.inner.iter().map(|it| (it.callee, it.callee))).collect();
        let entry_stack_pointer = guest.calls.current().stack_pointer;
        let mut context = Self {
            image,
            cpu,
            memory,
            space,
            shadow,
            pc,
            calls: Vec::new(),
            entries,
            omitted: (chain.omitted, 0),
            entry_stack_pointer,
        };
        for activation in inner {
            let jump = context.jump_into_library(activation.callee, context.calls.last().copied().unwrap_or(pc));
            context.calls.extend(jump.into_iter().chain([activation.call]));
        }
        context.omitted.1 = context.calls.len();
        context.calls.extend(chain.outer.iter().map(|activation| activation.call));
        context
    }

    /// If the program's own function `callee` has reached `address` in the library, finds the tail call that took it
    /// there.
    fn jump_into_library(&self, callee: u32, address: u32) -> Option<u32> {
        let is_tail_call = self.is_own(callee) && self.image.is_library(address);
        let entered = self.image.function_at(address).filter(|_| is_tail_call)?.address;
        let exits = self.function_body(callee).filter(|(_, jump)| !jump.op.links());
        let exits = exits.filter_map(|(at, jump)| Some((at, jump.target(at).filter(|&to| self.image.is_library(to))?)));
        Some(exits.min_by_key(|&(_, target)| target != entered).map_or(callee, |(at, _)| at))
    }

    pub fn blamed_function(&self) -> String {
        self.function(self.blamed())
    }

    fn is_own(&self, address: u32) -> bool {
        !self.image.is_library(address) && self.image.location(address).is_some()
    }

    fn chain(&self) -> impl DoubleEndedIterator<Item = u32> {
        [self.pc].into_iter().chain(self.calls.iter().copied())
    }

    /// Returns the innermost instruction of the chain that is in the program's own code.
    fn blamed(&self) -> u32 {
        self.chain().find(|&address| self.is_own(address)).unwrap_or(self.pc)
    }

    fn function(&self, address: u32) -> String {
        let function = self.function_start(address).or_else(|| self.image.symbol_before(address));
        function.map_or_else(|| format!("{address:#010x}"), |function| function.name.clone())
    }

    /// Returns the label of the function that contains `address`. A function that is called only through a register, or
    /// by hand, is not known as one until the call is made.
    fn function_start(&self, address: u32) -> Option<&'a Symbol> {
        let known = self.image.function_at(address);
        let entry = self.entries.iter().find(|&&(place, _)| place == address).map(|&(_, entry)| entry);
        let entry = entry.filter(|&entry| entry <= address && self.image.function_at(entry) == known);
        entry.and_then(|entry| self.image.symbols_at(entry).first()).or(known)
    }

    /// Returns the name of the function that starts at `entry`.
    fn label(&self, entry: u32) -> String {
        self.image.symbols_at(entry).first().map_or_else(|| self.function(entry), |label| label.name.clone())
    }

    /// Returns whether the code at fault was most likely written in a language other than assembly.
    fn is_compiled(&self) -> bool {
        let address = self.blamed();
        let is_foreign = self.image.program_headers.is_some();
        self.image.source_location(address).map_or(is_foreign, |at| !at.file.to_lowercase().ends_with(".s"))
    }

    /// Returns the library function that the program called, if it is inside one.
    fn library_function(&self) -> Option<String> {
        let blamed = self.blamed();
        self.chain().take_while(|&address| address != blamed).last().map(|address| self.function(address))
    }

    fn excerpt(&self, address: u32) -> Option<Excerpt> {
        let statement = || self.image.assembly_location(address).map(|at| Excerpt { length: 0, ..at.excerpt() });
        self.image.source_location(address).map(|at| at.excerpt()).or_else(statement)
    }

    /// Puts a message at the blamed line.
    fn place(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some(function) = self.library_function() {
            diagnostic.message += &format!(", inside `{function}`");
        }
        match self.excerpt(self.blamed()) {
            Some(excerpt) => diagnostic.at(excerpt),
            None => diagnostic.note(format!("at {}", self.where_is(self.pc))),
        }
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.place(Diagnostic::error(message))
    }

    fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.place(Diagnostic::warning(message))
    }

    /// Adds a note that shows the line of the instruction at `address`.
    fn point_at(&self, diagnostic: Diagnostic, note: impl Into<String>, address: u32) -> Diagnostic {
        match self.excerpt(address).filter(|_| self.is_own(address)) {
            Some(excerpt) => diagnostic.note_at(note, excerpt),
            None => diagnostic.note(format!("{}: {}", note.into(), self.where_is(address))),
        }
    }

    fn where_is(&self, address: u32) -> String {
        match self.image.location(address).filter(|_| self.is_own(address)) {
            Some(location) => format!("{} at {location}", self.function(address)),
            None if self.image.is_library(address) => format!("{} in the library", self.function(address)),
            None if self.image.symbol_before(address).is_some() => {
                format!("{} ({address:#010x})", self.image.describe(address))
            }
            None => format!("{address:#010x}"),
        }
    }

    /// Adds the chain of calls, if the program has made any. Recursion from one place takes one line.
    fn with_chain(&self, diagnostic: Diagnostic) -> Diagnostic {
        let is_start_up = |call: u32| self.image.is_library(call) || self.memory.permissions(call).is_none();
        let in_main = self.chain().collect::<Vec<_>>().iter().rposition(|&address| self.function(address) == "main");
        let outermost = in_main.filter(|_| self.image.program_headers.is_some());
        let own = outermost
            .unwrap_or_else(|| self.calls.iter().rposition(|&call| !is_start_up(call)).map_or(0, |last| last + 1));
        // `None` stands for calls that are left out.
        let mut runs: Vec<(Option<u32>, u64)> = Vec::new();
        let mut add = |call, count| match runs.last_mut() {
            Some((last, times)) if *last == call => *times += count,
            _ => runs.push((call, count)),
        };
        let (omitted, gap) = self.omitted;
        for (index, &call) in self.calls[..own].iter().enumerate() {
            add(Some(call), 1);
            if omitted > 0 && index + 1 == gap {
                let is_recursion = self.calls[index.saturating_sub(8)..].iter().take(10).all(|&other| other == call);
                add(is_recursion.then_some(call), omitted);
            }
        }
        if runs.len() > INNER_CALLS_SHOWN + OUTER_CALLS_SHOWN + 1 {
            let hidden = runs.drain(INNER_CALLS_SHOWN..runs.len() - OUTER_CALLS_SHOWN).map(|(_, times)| times).sum();
            runs.insert(INNER_CALLS_SHOWN, (None, hidden));
        }
        let lines = runs.iter().map(|&(call, times)| match call {
            Some(call) if times == 1 => format!("\ncalled from {}", self.where_is(call)),
            Some(call) => format!("\ncalled from {} ({times} times)", self.where_is(call)),
            None => format!("\n... {times} more calls ..."),
        });
        if runs.is_empty() {
            diagnostic
        } else {
            diagnostic.note(format!("in {}{}", self.where_is(self.pc), lines.collect::<String>()))
        }
    }

    pub fn instruction(&self, address: u32) -> Option<Instruction> {
        Instruction::decode(self.memory.word(address).ok()?)
    }

    /// Returns the addresses of the instructions that came from the same line of assembly as the one at `address`.
    fn statement(&self, address: u32) -> impl Iterator<Item = u32> {
        let line = self.image.assembly_location(address);
        let near = (address.saturating_sub(32)..address.saturating_add(32)).step_by(4);
        near.filter(move |&other| other == address || line.is_some() && self.image.assembly_location(other) == line)
    }

    /// Adds the machine instruction and the values of its operands.
    fn with_operands(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(instruction) = self.instruction(self.pc).filter(|it| it.op != Op::Break) else { return diagnostic };
        let mut values = Vec::new();
        for &operand in instruction.op.operands().iter().filter(|operand| operand.access().is_some_and(|it| it.reads()))
        {
            for register in instruction.named_by(operand).iter().filter(|register| register.index() != 0) {
                let value = match (operand, register.as_float()) {
                    (Operand::Double(..), Some(half)) if half != half.even() => continue,
                    (Operand::Double(..), Some(pair)) => format!("{:?}", self.cpu.double(pair)),
                    (_, Some(single)) => format!("{:?}", self.cpu.single(single)),
                    _ => self.value(self.cpu.resource(register)),
                };
                values.push(format!("{register} = {value}"));
            }
        }
        values.dedup();
        let text = self.image.instruction_text(self.pc, instruction.word);
        match values.is_empty() {
            true => diagnostic.note(format!("the instruction is `{text}`")),
            false => diagnostic.note(format!("the instruction is `{text}`, with {}", values.join(" and "))),
        }
    }

    fn value(&self, word: u32) -> String {
        value_text(self.image, self.memory, word)
    }

    /// Formats a stack address as `offset($sp)`, and any other address as a value.
    fn slot(&self, address: u32) -> String {
        let offset = address.wrapping_sub(self.cpu.get(Reg::SP)) as i32;
        if self.space.stack.contains(&address) { format!("{offset}($sp)") } else { self.value(address) }
    }

    /// Returns every instruction of the function that contains `address`.
    pub fn function_body(&self, address: u32) -> impl DoubleEndedIterator<Item = (u32, Instruction)> {
        let function = self.image.function_at(address);
        let body = self.function_start(address).zip(function);
        let body = body.map_or(0..0, |(start, function)| start.address..function.address + function.size);
        body.step_by(4).filter_map(|address| Some((address, self.instruction(address)?)))
    }

    /// Returns the instruction that last wrote `register`. The shadow checks know which it was. Without them, it is
    /// taken to be the nearest one in this function that lies before `address`.
    fn last_write(&self, register: Resource, address: u32) -> Option<(u32, Instruction)> {
        match self.shadow {
            Some(shadow) => {
                shadow.writer(register, address).and_then(|writer| Some((writer, self.instruction(writer)?)))
            }
            None => self.function_body(self.pc).rfind(|(at, write)| *at < address && write.writes().contains(register)),
        }
    }

    /// Returns the name of a function whose last instruction runs on into the function that contains `address`.
    fn falls_into(&self, address: u32) -> Option<String> {
        let start = self.image.function_at(address)?.address;
        let last = start.checked_sub(if self.image.delay_slots { 8 } else { 4 })?;
        let before = self.image.function_at(last).filter(|symbol| symbol.kind == SymbolKind::Function)?;
        let instruction = self.instruction(last)?;
        let is_final =
            instruction.op.has_delay_slot() && !instruction.op.links() && instruction.reads().iter().count() < 2;
        (!is_final && self.is_own(last)).then(|| before.name.clone())
    }
}

/// Formats a word as its reader probably thinks of it: as a number, or as an address with its name.
pub fn value_text(image: &Image, memory: &Memory, word: u32) -> String {
    let is_address = word >= NULL_BYTES && memory.permissions(word).is_some();
    match image.symbol_before(word) {
        Some(_) if is_address => format!("{word:#010x} ({})", image.describe(word)),
        // A value just below the stack is not mapped, but it is still more likely an address than a number.
        _ if is_address || word >> 24 == 0x7f && word != i32::MAX as u32 => format!("{word:#010x}"),
        _ if (word as i32).unsigned_abs() < 10 * NULL_BYTES => (word as i32).to_string(),
        _ => format!("{} ({word:#010x})", word as i32),
    }
}

fn bytes(count: u32) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}

fn size(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20..64 => format!("{} MiB", bytes >> 20),
        10..20 => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
