//! The activation record of a stack machine, from the highest address down:
//!
//! ```text
//!          control link     pushed by the caller, under the accumulator convention
//!          arguments        the first one deepest
//! 0($fp)   return address
//!          control link     under any other convention
//!          saved registers, parameters that came in registers, locals
//!          the operands of the expressions being evaluated
//! 0($sp)   the next free word
//! ```
//!
//! Under `--frames static`, the part from the return address to the locals is static data.

use mipskit_isa::{Convention, Reg, StackPointer};
use smallvec::SmallVec;

use super::Routine;
use super::code::Instruction;
use crate::ids::Table;
use crate::mips::abi::{Argument, Content, Field, Placement, Word};
use crate::program::{Parameter, Passing, Signature, Variable};
use crate::tree::LocalId;

pub const RETURN_ADDRESS: i32 = 0;
pub const CONTROL_LINK: i32 = -4;
/// Only in a static record.
pub const ENTRY_STACK: i32 = -8;

/// Where a local is: at `offset` from `$fp`, rounded up to `align` as the program runs, since `$fp` may be any word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub offset: i32,
    pub align: u32,
}

pub struct Frame {
    /// The bytes from `4($fp)` down that the function takes.
    pub size: u32,
    pub is_static: bool,
    /// Whether the caller pushed `$fp` and the arguments.
    pub pushed: bool,
    /// How far above `$fp` the stack pointer was at entry, unless the record is static.
    pub entry_offset: i32,
    /// With offsets from the stack pointer at entry.
    pub placement: Placement,
    pub saved: Vec<(Word, i32)>,
    /// Where each parameter is once the function has been entered. It moves on from there if its home is elsewhere.
    pub landings: Vec<i32>,
    pub homes: Table<LocalId, Home>,
    /// Holds `$sp` for an empty stack of operands, where that is no fixed distance from `$fp`.
    pub floor: Option<i32>,
    pub fields: Vec<Field>,
}

/// Whether a call by `convention` leaves its operands where they are, as the callee's arguments.
pub fn pushes_arguments(convention: &Convention, signature: &Signature) -> bool {
    convention.control_link && signature.passing == Passing::Standard
}

pub fn stack_bytes(parameter: Parameter) -> u32 {
    match parameter {
        Parameter::Scalar(ty) => ty.size(),
        Parameter::Aggregate { size, .. } => size.next_multiple_of(4),
    }
}

/// Where the arguments and the result of a call are.
pub fn placement(convention: &Convention, signature: &Signature) -> Placement {
    let mut placement = Placement::of(signature, convention);
    if pushes_arguments(convention, signature) {
        let mut offset = 4;
        for (argument, &parameter) in placement.parameters.iter_mut().zip(&signature.parameters).rev() {
            *argument = Argument::Words { registers: SmallVec::new(), count: stack_bytes(parameter) / 4, offset };
            offset += stack_bytes(parameter);
        }
        placement.popped = offset;
    }
    placement
}

impl Frame {
    /// `None` if it would not fit in the address space.
    pub fn lay_out(routine: &Routine, convention: &Convention, saved: &[Word], is_static: bool) -> Option<Self> {
        let function = &routine.function;
        let total: u64 =
            function.locals.values().map(|local| u64::from(local.storage.size()) + u64::from(local.align)).sum();
        if total > 1 << 29 {
            return None;
        }
        let mut frame = Self {
            size: 0,
            is_static,
            pushed: pushes_arguments(convention, &function.signature),
            entry_offset: if convention.stack_pointer == StackPointer::LastUsed { 4 } else { 0 },
            placement: placement(convention, &function.signature),
            saved: Vec::new(),
            landings: Vec::new(),
            homes: Table::filled(Home::default(), function.locals.len()),
            floor: None,
            fields: Vec::new(),
        };
        frame.add_links(saved);
        if is_static || routine.code.iter().any(|instruction| matches!(instruction, Instruction::Allocate)) {
            frame.floor = Some(frame.add(4, named("floor of the operands")));
        }
        frame.add_locals(routine);
        Some(frame)
    }

    /// Makes room below all else, and gives its offset.
    pub fn add(&mut self, size: u32, content: Content) -> i32 {
        self.size += size.next_multiple_of(4);
        let offset = 4 - self.size as i32;
        self.fields.push(Field::new(offset, size, content));
        offset
    }

    fn add_links(&mut self, saved: &[Word]) {
        self.add(4, Content::ReturnAddress);
        if self.pushed && !self.is_static {
            self.fields.push(Field::new(self.placement.popped as i32, 4, Content::ControlLink));
        } else {
            self.add(4, Content::ControlLink);
        }
        if self.is_static {
            self.add(4, Content::Saved(Reg::SP.to_string()));
        }
        for &register in saved {
            let offset = self.add(4, Content::Saved(register_name(register)));
            self.saved.push((register, offset));
        }
    }

    fn add_locals(&mut self, routine: &Routine) {
        let function = &routine.function;
        // Only through its address can anyone tell where a local is, and a word will do for our own accesses.
        for instruction in &routine.code {
            if let Instruction::PushLocalAddress(local) = *instruction {
                self.homes[local].align = function.locals[local].align;
            }
        }
        let mut housed = Table::filled(false, function.locals.len());
        for (index, &local) in function.parameters.iter().enumerate() {
            let argument = &self.placement.parameters[index];
            housed[local] = self.homes[local].align <= 4;
            let variable = function.locals[local].variable.clone();
            // One that moves to an aligned home is described there.
            let source_type = variable.source_type.filter(|_| housed[local]);
            let (size, content) = (4 * argument.word_count(), Content::Variable(Variable { source_type, ..variable }));
            let landing = match argument.word(0) {
                Word::Stack(offset) if !self.is_static => {
                    let offset = self.entry_offset + offset as i32;
                    self.fields.push(Field::new(offset, size, content));
                    offset
                }
                _ => self.add(size, content),
            };
            self.landings.push(landing);
            self.homes[local].offset = landing;
        }
        for (id, local) in function.locals.iter().filter(|(id, _)| !housed[*id]) {
            let slack = self.homes[id].align.saturating_sub(4);
            self.homes[id].offset = self.add(local.storage.size() + slack, Content::Variable(local.variable.clone()));
            self.fields.last_mut().expect("one was just added").align = if slack > 0 { slack + 4 } else { 1 };
        }
    }
}

pub fn named(name: &str) -> Content {
    Content::Variable(Variable { name: Some(format!("({name})")), ..Variable::TEMPORARY })
}

fn register_name(register: Word) -> String {
    match register {
        Word::Integer(register) => register.to_string(),
        Word::Float(register) => register.to_string(),
        Word::Stack(_) => unreachable!("only registers are saved"),
    }
}
