//! The list of everything that a program can be written with, for the debugger's `help`, editors and the manual.
//!
//! Nothing is listed by hand a second time. The help of an instruction, a directive or a system call is in the table
//! that defines it, and the help of a pseudo-instruction follows from what the assembler expands it to.

use mipskit_isa::{Op, Operand, SystemCall};
use mipskit_sort::StableSort;

use super::directives::DIRECTIVES;
use super::memory::Compound;
use super::mipsy::Stack;
use super::pseudo::{Binary, PSEUDO_INSTRUCTIONS, Pseudo, Relation, Unary, immediate_form};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    Instruction(Op),
    PseudoInstruction,
    Directive,
    SystemCall(SystemCall),
}

#[derive(Clone, Debug)]
pub struct ReferenceEntry {
    pub kind: ReferenceKind,
    /// The heading under which the manual lists the entry, such as "Loads and stores".
    pub group: &'static str,
    /// A name such as `addi`, `.word` or `print_int`. `div` and `divu` are both instructions and pseudo-instructions.
    pub name: &'static str,
    /// The ways to write it, with the plainest first: `lw $rt, offset($base)`, then `lw $rt, label`.
    pub forms: Vec<String>,
    /// A sentence or two, with code between backticks.
    pub meaning: String,
}

/// The directives that the assembler recognises by the start of their names, which are in no row of its table.
const DIRECTIVES_BY_PREFIX: [(&str, &str, &str, &str); 7] = [
    (
        ".cfi_startproc .cfi_endproc",
        "",
        "Directives that compilers write",
        "Encloses the other `.cfi_` directives, which describe a function's stack frame to gdb.",
    ),
    (
        ".if",
        "value",
        CONDITIONS,
        "Assembles the lines up to `.else` or `.endif` if the value is not zero. GNU's other tests work too.",
    ),
    (".ifdef", "name", CONDITIONS, "Assembles the lines up to `.else` or `.endif` if the name is defined."),
    (".ifndef", "name", CONDITIONS, "Assembles the lines up to `.else` or `.endif` if the name is not defined."),
    (".elseif", "value", CONDITIONS, "Starts the lines to assemble if no earlier test held and the value is not zero."),
    (".else", "", CONDITIONS, "Starts the lines to assemble if no earlier test held."),
    (".endif", "", CONDITIONS, "Ends the lines that an `.if` controls."),
];
const CONDITIONS: &str = "Conditional assembly";

/// Lists every instruction, then every pseudo-instruction, directive and system call of SPIM and MARS. The entries of a
/// group are next to each other.
pub fn reference() -> Vec<ReferenceEntry> {
    let instructions = Op::ALL.iter().copied().map(instruction);
    let system_calls = SystemCall::ALL.iter().copied().map(system_call);
    instructions.chain(pseudo_instructions()).chain(directives()).chain(system_calls).collect()
}

fn instruction(op: Op) -> ReferenceEntry {
    let syntax = op.syntax();
    let with_last_operand = |operand: &str| {
        let (start, _) = syntax.rsplit_once(' ').expect("the instruction has operands");
        format!("{start} {operand}")
    };
    let other_forms = match (op, op.operands()) {
        (Op::Jalr | Op::JalrHb, _) => vec![format!("{op} $rs")],
        (Op::Beq | Op::Bne | Op::Beql | Op::Bnel, _) => vec![syntax.replace("$rt", "constant")],
        (Op::Sub | Op::Subu | Op::Nor | Op::Mul, _) => vec![with_last_operand("constant")],
        (_, [_, _, Operand::Integer(..)]) if immediate_form(op).is_some() => vec![with_last_operand("constant")],
        (_, [_, Operand::Memory]) => vec![with_last_operand("label"), with_last_operand("label($base)")],
        _ => Vec::new(),
    };
    ReferenceEntry {
        kind: ReferenceKind::Instruction(op),
        group: op.group(),
        name: op.mnemonic(),
        forms: [vec![syntax], other_forms].concat(),
        meaning: op.help().into(),
    }
}

fn pseudo_instructions() -> Vec<ReferenceEntry> {
    let divisions = [Op::Div, Op::Divu].map(|op| (op.mnemonic(), Pseudo::Binary(Binary::Divide(op, Op::Mflo))));
    let mut all = [&divisions[..], PSEUDO_INSTRUCTIONS].concat();
    all.stable_sort_by_key(|&(_, pseudo)| rank_and_group(pseudo).0);
    let entry = |(name, pseudo): (&'static str, Pseudo)| {
        let mut forms = vec![form(name, pseudo.usage())];
        if matches!(pseudo, Pseudo::Binary(_) | Pseudo::Branch(..)) {
            forms.push(forms[0].replace("$rt", "constant"));
        }
        let (_, group) = rank_and_group(pseudo);
        ReferenceEntry { kind: ReferenceKind::PseudoInstruction, group, name, forms, meaning: meaning(pseudo) }
    };
    all.into_iter().map(entry).collect()
}

fn directives() -> impl Iterator<Item = ReferenceEntry> {
    let rows = DIRECTIVES.iter().map(|row| (row.names, row.operands, row.group, row.help));
    rows.chain(DIRECTIVES_BY_PREFIX).flat_map(|(names, operands, group, help)| {
        names.split(' ').map(move |name| ReferenceEntry {
            kind: ReferenceKind::Directive,
            group,
            name,
            forms: vec![form(name, operands)],
            meaning: help.trim_start().into(),
        })
    })
}

fn system_call(call: SystemCall) -> ReferenceEntry {
    ReferenceEntry {
        kind: ReferenceKind::SystemCall(call),
        group: call.group(),
        name: call.name(),
        forms: vec![format!("li $v0, {}; syscall", call.number())],
        meaning: call.help().into(),
    }
}

fn form(name: &str, operands: &str) -> String {
    format!("{name} {operands}").trim_end().into()
}

/// Returns the heading for a pseudo-instruction, after that heading's place in the manual.
fn rank_and_group(pseudo: Pseudo) -> (u8, &'static str) {
    match pseudo {
        Pseudo::LoadImmediate
        | Pseudo::LoadAddress
        | Pseudo::LoadReal { .. }
        | Pseudo::Unary(Unary::Move)
        | Pseudo::MovePair(_) => (0, "Constants and moves"),
        Pseudo::Binary(Binary::SetEqual(_) | Binary::Set(..)) => (2, "Comparisons"),
        Pseudo::Unary(_) | Pseudo::Binary(_) => (1, "Arithmetic"),
        Pseudo::Always { .. } | Pseudo::BranchOnZero(_) | Pseudo::Branch(..) => (3, "Branches"),
        Pseudo::Alias(_) | Pseudo::Memory(_) => (4, "Memory"),
        Pseudo::Stack(_) => (5, "The stack and printing, as in mipsy"),
    }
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
        Pseudo::Unary(Unary::Negate(Op::Sub)) => "Negate: `rd = -rs`. A signed overflow raises an exception.".into(),
        Pseudo::Unary(Unary::Negate(_)) => "Negate: `rd = -rs`. An overflow wraps around.".into(),
        Pseudo::Unary(Unary::Not) => "Bitwise not: `rd = ~rs`.".into(),
        Pseudo::Unary(Unary::Absolute) => "Absolute value: `rd` is `rs`, or `-rs` if that is negative.".into(),
        Pseudo::Unary(Unary::ZeroExtend(mask)) => format!("Zero-extend: `rd = rs & {mask:#x}`."),
        Pseudo::Unary(Unary::Step(step)) => format!("Adds {step} to `rs`."),
        Pseudo::Binary(binary) => binary_meaning(binary),
        Pseudo::Always { links: false } => "Branch: goes to `label`.".into(),
        Pseudo::Always { links: true } => "Branch and link: calls `label`, with the return address in `$ra`.".into(),
        Pseudo::BranchOnZero(op @ (Op::Beq | Op::Bne)) => {
            format!("Branch: goes to `label` if `rs` is {}.", if op == Op::Beq { "zero" } else { "not zero" })
        }
        Pseudo::BranchOnZero(op) => format!("Branch likely: like `{op}`, with `$zero` as the second register."),
        Pseudo::Branch(relation, op) => {
            format!("Branch: goes to `label` if {}.", comparison(relation, op))
        }
        Pseudo::Memory(Compound::Word(Op::Lwl, _)) => "Like `lw`, but the address need not be aligned.".into(),
        Pseudo::Memory(Compound::Word(..)) => "Like `sw`, but the address need not be aligned.".into(),
        Pseudo::Memory(Compound::LoadHalf(Op::Lb)) => "Like `lh`, but the address need not be aligned.".into(),
        Pseudo::Memory(Compound::LoadHalf(_)) => "Like `lhu`, but the address need not be aligned.".into(),
        Pseudo::Memory(Compound::StoreHalf) => "Like `sh`, but the address need not be aligned.".into(),
        Pseudo::Memory(Compound::Pair(op)) => {
            format!("Does `{op}` twice: for `rt` and the address, then for the next register and the next word.")
        }
        Pseudo::MovePair(op) => format!("Does `{op}` twice: for `rt` and `fN`, and for the register after each."),
        Pseudo::Stack(Stack::Push) => "Subtracts 4 from `$sp`, and stores `rs` at that address.".into(),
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
        Binary::Plain(op) => format!("Another name for `{op}`. {}", op.help()),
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
            format!("Multiply: `rd = rs * rt`, as {} numbers. An overflow raises an exception.", signedness(op))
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
