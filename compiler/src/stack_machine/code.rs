//! Code for an abstract stack machine. Each instruction pops its operands and pushes its result.

use std::fmt::{self, Write};

use crate::LinkedText;
use crate::program::{Access, Globals, Location, Signature, SymbolId};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tree::{Function, LabelId, LocalId};

#[derive(Clone, Debug)]
pub enum Instruction {
    Push(Value),
    PushSymbol(SymbolId),
    PushLocal(LocalId),
    PushLocalAddress(LocalId),
    PushUnnamedArguments,
    PushFrameAddress,
    /// Stores the top entry in a local, and leaves it on the stack.
    SetLocal(LocalId),
    Load(Access),
    /// Pops a value and then an address, and pushes the value again.
    Store(Access),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Drop,
    /// Copies bytes. It pops the source address and then the destination address.
    Copy {
        size: u32,
        align: u32,
    },
    Clear {
        size: u32,
        align: u32,
    },
    /// Pops the length and then the index, and traps if the index is out of range.
    CheckBounds,

    /// The stack holds `depth` entries at this label. If `carries` is set, every path to the label brings one more
    /// entry of that type, such as the result of `?:`.
    Label {
        label: LabelId,
        depth: usize,
        carries: Option<Type>,
    },
    /// Drops the entries above the label's depth, except for the one that the label carries, and jumps.
    Jump(LabelId),
    /// Pops a condition, and jumps if its truth value equals `when`.
    JumpIf {
        when: bool,
        label: LabelId,
    },
    ComputedJump,

    /// Starts a call, before its operands are pushed. It pushes one entry, which is the control link (the caller's
    /// `$fp`) if the convention has one, and is otherwise empty.
    Prepare(Box<Call>),
    /// Pops an address and pushes the bytes there as one entry, to pass them by value.
    PushBytes {
        size: u32,
        align: u32,
    },
    /// Pops the arguments, the callee's address unless the call is direct, and the entry of its `Prepare`.
    Call(Box<Call>),
    TailCall(Box<Call>),
    Return {
        with_value: bool,
    },
    Trap,

    /// Pops a size and pushes the address of that much new stack.
    Allocate,
    /// Pushes a marker of how much stack has been allocated, which `RestoreStack` pops.
    SaveStack,
    RestoreStack,

    /// The code up to the matching `End` is one expression, which leaves the stack as it was except for its result.
    Begin {
        result: Option<Type>,
        mark: Mark,
    },
    End,
    Line(Location),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub target: Option<SymbolId>,
    pub signature: Signature,
    pub location: Location,
}

impl Call {
    /// Returns the number of entries that the call pops.
    pub fn entries(&self) -> usize {
        self.signature.parameters.len() + usize::from(self.target.is_none()) + 1
    }
}

/// What the emulator may be asked to check about an expression. Each claim is weaker than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// The expression changes nothing on the stack.
    Pure,
    /// The expression may assign to variables on the stack.
    Writes,
    /// Nothing is claimed, because the expression may jump out or allocate stack.
    None,
}

/// Returns one function's part of the `--emit stack` listing.
pub fn listing(function: &Function, code: &[Instruction], globals: &Globals) -> LinkedText {
    let name = |symbol: SymbolId| globals.symbols[symbol].name();
    let parameters: Vec<_> = function.parameters.iter().map(|&local| function.local_name(local)).collect();
    let mut text = LinkedText::from(format!("{}({}):\n", name(function.symbol), parameters.join(", ")));
    for instruction in code {
        let callee = |call: &Call| format!("{}, {}", call.target.map_or("*", name), call.signature.parameters.len());
        let line = match instruction {
            Instruction::Push(value) => format!("push {value}"),
            Instruction::PushSymbol(symbol) => format!("push &{}", name(*symbol)),
            Instruction::PushLocal(local) => format!("push {}", function.local_name(*local)),
            Instruction::PushLocalAddress(local) => format!("push &{}", function.local_name(*local)),
            Instruction::PushUnnamedArguments => "push &...".into(),
            Instruction::PushFrameAddress => "push frame".into(),
            Instruction::SetLocal(local) => format!("set {}", function.local_name(*local)),
            Instruction::Load(access) => format!("load {}", access.width.name()),
            Instruction::Store(access) => format!("store {}", access.width.name()),
            Instruction::Unary(op) => op.name(),
            Instruction::Binary(op) => Mnemonic(*op).to_string(),
            Instruction::Drop => "pop".into(),
            Instruction::Copy { size, .. } => format!("copy {size}"),
            Instruction::Clear { size, .. } => format!("clear {size}"),
            Instruction::CheckBounds => "check_bounds".into(),
            Instruction::Jump(label) => format!("jump {label}"),
            Instruction::JumpIf { when, label } => format!("jump_if_{when} {label}"),
            Instruction::ComputedJump => "jump *".into(),
            Instruction::PushBytes { size, .. } => format!("load {size} bytes"),
            Instruction::Call(call) => format!("call {}", callee(call)),
            Instruction::TailCall(call) => format!("tail_call {}", callee(call)),
            Instruction::Return { .. } => "return".into(),
            Instruction::Trap => "trap".into(),
            Instruction::Allocate => "allocate".into(),
            Instruction::SaveStack => "save_stack".into(),
            Instruction::RestoreStack => "restore_stack".into(),
            Instruction::Label { label, .. } => {
                let _ = writeln!(text, "{label}:");
                continue;
            }
            Instruction::Line(location) => {
                text.link_location(*location, globals);
                continue;
            }
            Instruction::Prepare(_) | Instruction::Begin { .. } | Instruction::End => continue,
        };
        let _ = writeln!(text, "    {line}");
    }
    text
}

struct Mnemonic(BinaryOp);

impl fmt::Display for Mnemonic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            BinaryOp::Add => "add",
            BinaryOp::Sub => "sub",
            BinaryOp::Mul => "mul",
            BinaryOp::Div => "div",
            BinaryOp::DivUnsigned => "divu",
            BinaryOp::Rem => "rem",
            BinaryOp::RemUnsigned => "remu",
            BinaryOp::And => "and",
            BinaryOp::Or => "or",
            BinaryOp::Xor => "xor",
            BinaryOp::ShiftLeft => "shl",
            BinaryOp::ShiftRight => "shr",
            BinaryOp::ShiftRightUnsigned => "shru",
            BinaryOp::RotateRight => "rotr",
            BinaryOp::MulHigh => "mulh",
            BinaryOp::MulHighUnsigned => "mulhu",
            BinaryOp::Compare(Comparison::Eq) => "eq",
            BinaryOp::Compare(Comparison::Ne) => "ne",
            BinaryOp::Compare(Comparison::Lt) => "lt",
            BinaryOp::Compare(Comparison::Le) => "le",
            BinaryOp::Compare(Comparison::Gt) => "gt",
            BinaryOp::Compare(Comparison::Ge) => "ge",
            BinaryOp::Compare(Comparison::LtU) => "ltu",
            BinaryOp::Compare(Comparison::LeU) => "leu",
            BinaryOp::Compare(Comparison::GtU) => "gtu",
            BinaryOp::Compare(Comparison::GeU) => "geu",
        })
    }
}
