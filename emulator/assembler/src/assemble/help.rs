//! Help for every mnemonic. That of a machine instruction is in the instruction table, and that of a pseudo-instruction
//! follows from what the assembler makes of it.

use mipskit_isa::Op;

use super::encode::Mnemonic;
use super::memory::Compound;
use super::mipsy::Stack;
use super::pseudo::{Binary, Pseudo, Relation, Unary};

#[derive(Clone, Debug)]
pub struct InstructionHelp {
    /// The mnemonic, with a name for each operand.
    pub syntax: String,
    /// A sentence or two, with code between backticks.
    pub meaning: String,
    /// Missing for a pseudo-instruction.
    pub op: Option<Op>,
}

/// The names of all instructions and pseudo-instructions, in any dialect.
pub fn mnemonics() -> impl Iterator<Item = &'static str> {
    Mnemonic::names()
}

pub fn instruction_help(name: &str) -> Option<InstructionHelp> {
    Some(match Mnemonic::find(name.as_bytes())? {
        Mnemonic::Machine(op) => InstructionHelp { syntax: op.syntax(), meaning: op.help().into(), op: Some(op) },
        Mnemonic::Pseudo(pseudo) => {
            let syntax = format!("{} {}", name.to_ascii_lowercase(), pseudo.usage());
            InstructionHelp { syntax: syntax.trim_end().into(), meaning: meaning(pseudo), op: None }
        }
    })
}

fn meaning(pseudo: Pseudo) -> String {
    match pseudo {
        Pseudo::Alias(op) => format!("Another name for `{op}`. {}", op.help().replace("`ft`", "`fN`")),
        Pseudo::LoadImmediate => "Load immediate: `rd = constant`, which may have 32 bits.".into(),
        Pseudo::LoadAddress => "Load address: `rt` becomes the address itself. It does not read memory.".into(),
        Pseudo::LoadReal { double } => {
            format!("Loads `number` into `fN`, as a {}.", if double { "double" } else { "single" })
        }
        Pseudo::Unary(Unary::Move) => "Move: `rd = rs`.".into(),
        Pseudo::Unary(Unary::Negate(Op::Sub)) => "Negate: `rd = -rs`. A signed overflow is an exception.".into(),
        Pseudo::Unary(Unary::Negate(_)) => "Negate: `rd = -rs`. An overflow wraps round.".into(),
        Pseudo::Unary(Unary::Not) => "Bitwise not: `rd = ~rs`.".into(),
        Pseudo::Unary(Unary::Absolute) => "Absolute value: `rd` is `rs`, or `-rs` if that is negative.".into(),
        Pseudo::Unary(Unary::ZeroExtend(mask)) => format!("Zero-extend: `rd = rs & {mask:#x}`."),
        Pseudo::Unary(Unary::Step(step)) => format!("Adds {step} to `rs`."),
        Pseudo::Binary(binary) => binary_meaning(binary) + " `rt` may be a constant.",
        Pseudo::Always { links: false } => "Branch: goes to `label`.".into(),
        Pseudo::Always { links: true } => "Branch and link: calls `label`, with the return address in `$ra`.".into(),
        Pseudo::BranchOnZero(op) => format!("Like `{op}` with `$zero` for `rt`. {}", op.help().replace(" rt`", " 0`")),
        Pseudo::Branch(relation, op) => {
            format!("Branch: goes to `label` if {}. `rt` may be a constant.", comparison(relation, op))
        }
        Pseudo::Memory(Compound::Word(Op::Lwl, _)) => "Like `lw`, at any alignment.".into(),
        Pseudo::Memory(Compound::Word(..)) => "Like `sw`, at any alignment.".into(),
        Pseudo::Memory(Compound::LoadHalf(Op::Lb)) => "Like `lh`, at any alignment.".into(),
        Pseudo::Memory(Compound::LoadHalf(_)) => "Like `lhu`, at any alignment.".into(),
        Pseudo::Memory(Compound::StoreHalf) => "Like `sh`, at any alignment.".into(),
        Pseudo::Memory(Compound::Pair(op)) => {
            format!("Does `{op}` twice: for `rt`, and for the next register and word.")
        }
        Pseudo::MovePair(op) => format!("Does `{op}` twice: for `rt` and `fN`, and for the register after each."),
        Pseudo::Stack(Stack::Push) => "Takes 4 from `$sp`, and stores `rs` there.".into(),
        Pseudo::Stack(Stack::Pop) => "Loads `rs` from where `$sp` points, and adds 4 to `$sp`.".into(),
        Pseudo::Stack(Stack::Begin) => "Begins a frame: pushes `$fp`, and points it at the pushed word.".into(),
        Pseudo::Stack(Stack::End) => "Ends a frame: sets `$sp` from `$fp`, and pops `$fp`.".into(),
        Pseudo::Stack(Stack::Print { call }) => {
            format!("Prints `rs` with system call {call}, and changes no register.")
        }
    }
}

fn binary_meaning(binary: Binary) -> String {
    match binary {
        Binary::Plain(op) => op.help().into(),
        Binary::SetEqual(is_equal) => {
            format!("Set: `rd` becomes 1 if `rs {} rt`, and otherwise 0.", if is_equal { "==" } else { "!=" })
        }
        Binary::Set(relation, op) => format!("Set: `rd` becomes 1 if {}, and otherwise 0.", comparison(relation, op)),
        Binary::Divide(divide, fetch) => {
            let operator = if fetch == Op::Mfhi { "Remainder: `rd = rs % rt`" } else { "Divide: `rd = rs / rt`" };
            format!("{operator}, as {} numbers. It changes HI and LO.", signedness(divide))
        }
        Binary::MultiplyUnsigned => "Multiply: `rd` becomes the low word of `rs * rt`. It changes HI and LO.".into(),
        Binary::MultiplyChecked(op) => {
            format!("Multiply: `rd = rs * rt`, as {} numbers. An overflow is an exception.", signedness(op))
        }
        Binary::Rotate { left } => {
            format!("Rotate: `rd` is `rs` rotated {} by `rt` bits.", if left { "left" } else { "right" })
        }
    }
}

fn comparison(relation: Relation, op: Op) -> String {
    let operator = match relation {
        Relation::Less => "<",
        Relation::LessOrEqual => "<=",
        Relation::Greater => ">",
        Relation::GreaterOrEqual => ">=",
    };
    format!("`rs {operator} rt` as {} numbers", signedness(op))
}

fn signedness(op: Op) -> &'static str {
    if matches!(op, Op::Sltu | Op::Divu | Op::Multu) { "unsigned" } else { "signed" }
}
