//! The tree that every front end makes and both back ends take: typed and structured, with every conversion spelled
//! out and every layout computed. It knows neither language.
//!
//! Operands and arguments are evaluated from left to right. Values are scalars; structures and arrays are reached by
//! address. The forms marked *scoped* are gone once [`crate::scopes`] has run.

mod build;
mod print;
mod walk;

pub use print::print;
pub use walk::{Node, NodeMut};

use crate::ids::{Table, define_id};
use crate::program::{Access, Attributes, Location, Signature, SymbolId, Variable};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value, Width};

/// Front ends refuse to make a deeper tree, so that passes may recurse over it.
pub const MAX_DEPTH: usize = 50_000;

pub type Program = crate::program::Program<Function>;

define_id!(LocalId, "local");
define_id!(LabelId, "L");

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: SymbolId,
    pub signature: Signature,
    /// One for each of the signature's. A narrow one arrives already extended.
    pub parameters: Vec<LocalId>,
    pub locals: Table<LocalId, Local>,
    /// A label whose address is taken has a symbol.
    pub labels: Table<LabelId, Option<SymbolId>>,
    /// Running off its end returns, with no particular value.
    pub body: Statement,
    pub attributes: Attributes,
    /// *Scoped:* the function in whose body this one is defined.
    pub parent: Option<SymbolId>,
    pub start: Location,
    pub end: Location,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub storage: Storage,
    pub align: u32,
    /// It stays in memory, and each access to it happens.
    pub volatile: bool,
    pub variable: Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// May be a [`Place::Local`], and lives in a register unless its address is taken.
    Scalar(Width),
    /// Reached only through [`ExprKind::LocalAddress`].
    Bytes(u32),
}

impl Storage {
    pub fn size(self) -> u32 {
        match self {
            Self::Scalar(width) => width.size(),
            Self::Bytes(size) => size,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Evaluates, and drops the value.
    Expr(Expr),
    Block(Vec<Statement>),
    /// Here and elsewhere, a condition is an `I32` that holds when it is not 0.
    If {
        condition: Expr,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// `break` and `continue` are gotos, to labels after the loop and at the end of its body.
    Loop {
        condition: Option<Expr>,
        test_first: bool,
        body: Box<Statement>,
    },
    /// Jumps to the label of the case that holds the value, an `I32` or an `I64`.
    Switch {
        value: Expr,
        cases: Vec<Case>,
        default: LabelId,
    },
    Label(LabelId),
    /// May leave an [`ExprKind::Sequence`], but never enters one.
    Goto(LabelId),
    /// To the address of one of this function's labels.
    ComputedGoto(Expr),
    Return(Option<Expr>),
    /// Returns what the call returns, in constant stack at every level. Both functions have
    /// [`crate::program::Passing::Separate`], and no argument points into this function's record.
    TailCall(Call),
    /// Copies bytes between places that are the same or apart.
    Copy {
        to: Expr,
        from: Expr,
        size: u32,
        align: u32,
    },
    /// Sets bytes to zero.
    Clear {
        to: Expr,
        size: u32,
        align: u32,
    },
    /// The fault `bounds`, unless `index` is below `length` as unsigned numbers.
    CheckBounds {
        index: Expr,
        length: Expr,
    },
    /// Takes `size` more bytes of stack, aligned to 8, until the function returns. The temporary `address` is set to them.
    Allocate {
        address: LocalId,
        size: Expr,
    },
    /// Notes in the `I32` local how much has been taken by [`StatementKind::Allocate`].
    SaveStack(LocalId),
    /// Gives back all that was taken since the note was made.
    RestoreStack(LocalId),
    /// Any memory may be read or changed here, by means that the compiler cannot see.
    Barrier,
    /// The fault `trap`.
    Trap,
    /// *Scoped:* while `body` runs, `storage`, already initialised, is the binding of the dynamic variable whose
    /// outermost binding is `name`. No jump enters `body`.
    Bind {
        name: SymbolId,
        storage: LocalId,
        body: Box<Statement>,
    },
    /// *Scoped:* a jump to a label of an enclosing function.
    OuterGoto {
        function: SymbolId,
        label: LabelId,
    },
}

/// The values from `low` to `high` as signed numbers. A switch's cases rise and do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub label: LabelId,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// `None` if there is no value.
    pub ty: Option<Type>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value),
    /// The address of a function, static data or a label.
    Symbol(SymbolId),
    LocalAddress(LocalId),
    Read(Place),
    /// Works out the place, then the value, and yields the value. One for a narrow place is already in its range,
    /// unless the place is memory and the result is dropped.
    Assign(Place, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `Not`, `And` and `Or` take conditions and give 0 or 1. The last two short-circuit.
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// Gives the `I32`, which the programmer expects to have this truth.
    Expected(Box<Expr>, bool),
    /// If it has no value, the arms' values are dropped.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Call(Box<Call>),
    /// Runs the statements, then yields the value, if there is one.
    Sequence(Vec<Statement>, Option<Box<Expr>>),
    /// In a variadic function, the address just past its last named argument, where o32 lays the others.
    UnnamedArguments,
    /// An address in this function's record, above those of all that it calls.
    FrameAddress,
    /// *Scoped:* the address of a local of an enclosing function.
    OuterAddress {
        function: SymbolId,
        local: LocalId,
    },
    /// *Scoped:* the address of the current binding of a dynamic variable.
    DynamicAddress(SymbolId),
}

#[derive(Clone, Debug)]
pub enum Place {
    Local(LocalId),
    Memory(Box<Expr>, Access),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// An [`ExprKind::Symbol`] makes a direct call. Any other is evaluated before the arguments.
    pub callee: Expr,
    pub arguments: Vec<Expr>,
    /// As the caller believes it to be. In C without prototypes, the callee's may differ.
    pub signature: Signature,
}
