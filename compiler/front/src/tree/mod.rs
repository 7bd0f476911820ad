//! The tree that every front end produces and both back ends take. It is typed and structured, with every conversion
//! made explicit and every layout computed, and it knows nothing of the source language.
//!
//! ```text
//! x = a * b + c;            do (set x (+ (* a b) c))
//! ```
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
    /// The local that receives each parameter of the signature. A parameter narrower than a word arrives already
    /// extended.
    pub parameters: Vec<LocalId>,
    pub locals: Table<LocalId, Local>,
    /// The function's labels. One whose address is taken has a symbol.
    pub labels: Table<LabelId, Option<SymbolId>>,
    /// If control runs off the end of the body, the function returns with no particular value.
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
    /// True if the local must stay in memory, and no access to it may be removed.
    pub volatile: bool,
    pub variable: Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A scalar may be used as a [`Place::Local`], and lives in a register unless its address is taken.
    Scalar(Width),
    /// A block of bytes, which is reached only through [`ExprKind::LocalAddress`].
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
    /// Evaluates the expression and drops its value.
    Expr(Expr),
    Block(Vec<Statement>),
    /// Here and elsewhere, a condition is an `I32` that holds when it is not 0.
    If {
        condition: Expr,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// A loop. `break` and `continue` are gotos, to labels after the loop and at the end of its body.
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
    /// A jump. It may leave an [`ExprKind::Sequence`], but never enters one.
    Goto(LabelId),
    /// Jumps to an address, which must be that of one of this function's labels.
    ComputedGoto(Expr),
    Return(Option<Expr>),
    /// Returns the result of the call, without growing the stack, at every optimisation level. Both functions have
    /// [`crate::program::Passing::Separate`], and no argument points into this function's activation record.
    TailCall(Call),
    /// Copies bytes. The two ranges are either identical or disjoint.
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
    /// Raises the fault `bounds`, unless `index` is below `length` as unsigned numbers.
    CheckBounds {
        index: Expr,
        length: Expr,
    },
    /// Allocates `size` more bytes of stack, aligned to 8, until the function returns, and sets the temporary `address`
    /// to their address.
    Allocate {
        address: LocalId,
        size: Expr,
    },
    /// Records in the `I32` local how much stack [`StatementKind::Allocate`] has taken so far.
    SaveStack(LocalId),
    /// Frees all the stack that was allocated since [`StatementKind::SaveStack`] set this local.
    RestoreStack(LocalId),
    /// Any memory may be read or changed here, by means that the compiler cannot see.
    Barrier,
    /// Raises the fault `trap`.
    Trap,
    /// *Scoped:* while `body` runs, `storage` is the current binding of the dynamic variable whose outermost binding is
    /// `name`. `storage` is already initialised, and no jump enters `body`.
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

/// A case that covers the values from `low` to `high`, as signed numbers. The cases of a switch are in ascending order
/// and do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub label: LabelId,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// The type of the value, or `None` if there is no value.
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
    /// Evaluates the place and then the value, stores the value, and yields it. If the place is narrower than a word,
    /// the value is already in its range, unless the place is in memory and the result is dropped.
    Assign(Place, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `Not`, `And` and `Or` take conditions and give 0 or 1. The last two short-circuit.
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// Yields the `I32`. The flag says whether the programmer expects it to be true or false.
    Expected(Box<Expr>, bool),
    /// `condition ? then : otherwise`. If this expression has no type, the values of the arms are dropped.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Call(Box<Call>),
    /// Runs the statements, then yields the value, if there is one.
    Sequence(Vec<Statement>, Option<Box<Expr>>),
    /// In a variadic function, the address just past the last named argument, where o32 puts the other arguments.
    UnnamedArguments,
    /// An address in this function's activation record, which is above the records of all the functions that it calls.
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
    /// An [`ExprKind::Symbol`] makes a direct call. Any other callee is evaluated before the arguments.
    pub callee: Expr,
    pub arguments: Vec<Expr>,
    /// The signature that the caller assumes. In C without prototypes, the callee's own may differ.
    pub signature: Signature,
}
