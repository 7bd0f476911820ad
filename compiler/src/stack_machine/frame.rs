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
/// The slot for the value of `$sp` at entry, which only a static record has.
pub const ENTRY_STACK: i32 = -8;

/// The address of a local is `offset` from `$fp`, rounded up to `align`. The rounding happens at run time, since `$fp`
/// is only known to be a multiple of 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub offset: i32,
    pub align: u32,
}

pub struct Frame {
    /// The number of bytes that the function takes, from `4($fp)` downwards.
    pub size: u32,
    pub is_static: bool,
    /// This is true if the caller pushed `$fp` and the arguments.
    pub pushed: bool,
    /// How far above `$fp` the stack pointer was at entry, unless the record is static.
    pub entry_offset: i32,
    /// Where the arguments and the result are, with stack offsets measured from the stack pointer at entry.
    pub placement: Placement,
    pub saved: Vec<(Word, i32)>,
    /// The offset of each parameter once the function has been entered. One that needs more alignment is then copied to
    /// its home.
    pub entry_offsets: Vec<i32>,
    pub homes: Table<LocalId, Home>,
    /// The offset of the slot that holds `$sp` for an empty operand stack. There is one only if that is not a fixed
    /// distance from `$fp`.
    pub stack_base: Option<i32>,
    pub fields: Vec<Field>,
}

/// Returns true if a call by `convention` leaves its operands on the stack, as the callee's arguments.
pub fn pushes_arguments(convention: &Convention, signature: &Signature) -> bool {
    convention.control_link && signature.passing == Passing::Standard
}

pub fn stack_bytes(parameter: Parameter) -> u32 {
    match parameter {
        Parameter::Scalar(ty) => ty.size(),
        Parameter::Aggregate { size, .. } => size.next_multiple_of(4),
    }
}

/// Returns where the arguments and the result of a call are.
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
    /// Lays out the record. Returns `None` if the locals take more than 512 MiB.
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
            entry_offsets: Vec::new(),
            homes: Table::filled(Home::default(), function.locals.len()),
            stack_base: None,
            fields: Vec::new(),
        };
        frame.add_links(saved);
        if is_static || routine.code.iter().any(|instruction| matches!(instruction, Instruction::Allocate)) {
            frame.stack_base = Some(frame.add(4, named("floor of the operands")));
        }
        frame.add_locals(routine);
        Some(frame)
    }

    /// Adds a field below all the others, and returns its offset.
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
        // Only a local whose address is taken needs its full alignment. Our own accesses need only that of a word.
        for instruction in &routine.code {
            if let Instruction::PushLocalAddress(local) = *instruction {
                self.homes[local].align = function.locals[local].align;
            }
        }
        let mut has_home = Table::filled(false, function.locals.len());
        for (index, &local) in function.parameters.iter().enumerate() {
            let argument = &self.placement.parameters[index];
            has_home[local] = self.homes[local].align <= 4;
            let variable = function.locals[local].variable.clone();
            // A parameter that moves to an aligned home is described to the debugger there, and not here.
            let source_type = variable.source_type.filter(|_| has_home[local]);
            let (size, content) = (4 * argument.word_count(), Content::Variable(Variable { source_type, ..variable }));
            let arrival_offset = match argument.word(0) {
                Word::Stack(offset) if !self.is_static => {
                    let offset = self.entry_offset + offset as i32;
                    self.fields.push(Field::new(offset, size, content));
                    offset
                }
                _ => self.add(size, content),
            };
            self.entry_offsets.push(arrival_offset);
            self.homes[local].offset = arrival_offset;
        }
        for (id, local) in function.locals.iter().filter(|(id, _)| !has_home[*id]) {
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
