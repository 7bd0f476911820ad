//! The abstract syntax of C, as it was written. No name is resolved and no type is checked yet.

use super::names::Name;
use super::source::Span;
use super::types::{Qualifiers, Ty};
use crate::scalar::{BinaryOp, Comparison, Value};

pub struct Expr {
    pub kind: ExprKind,
    /// The span of the expression's operator, if it has one.
    pub span: Span,
}

pub enum ExprKind {
    /// An integer or character constant. `written_unsigned` says whether `#if` treats it as unsigned.
    Integer {
        value: u64,
        ty: Ty,
        written_unsigned: bool,
    },
    Floating(Value, Ty),
    /// A constant with GNU C's suffix `i`.
    Imaginary(Box<Expr>),
    /// `__real__` or `__imag__`.
    ComplexPart {
        is_imaginary: bool,
        operand: Box<Expr>,
    },
    String(Box<StringLiteral>),
    Name(Name),
    /// Parentheses are kept because a programmer writes them to silence some warnings.
    Parenthesized(Box<Expr>),
    Generic(Box<Expr>, Vec<(Option<TypeName>, Expr)>),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Member {
        record: Box<Expr>,
        member: Name,
        arrow: bool,
    },
    /// An increment (`++`) if the operator is `Add`, or a decrement (`--`) if it is `Sub`.
    Step {
        op: Binary,
        postfix: bool,
        target: Box<Expr>,
    },
    CompoundLiteral(Box<TypeName>, Box<Initializer>),
    AddressOf(Box<Expr>),
    Dereference(Box<Expr>),
    Unary(Unary, Box<Expr>),
    SizeOf(Box<TypeOrExpr>),
    AlignOf(Box<TypeOrExpr>),
    Cast(Box<TypeName>, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    Logical {
        is_and: bool,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// In GNU C the middle operand may be left out, as in `a ?: b`.
    Conditional {
        condition: Box<Expr>,
        then: Option<Box<Expr>>,
        otherwise: Box<Expr>,
    },
    Assign(Option<Binary>, Box<Expr>, Box<Expr>),
    Comma(Box<Expr>, Box<Expr>),
    Statements(Box<Block>),
    LabelAddress(Name),
    VaArg(Box<Expr>, Box<TypeName>),
    OffsetOf(Box<TypeName>, Vec<Designator>),
    TypesCompatible(Box<TypeName>, Box<TypeName>),
}

impl Expr {
    pub fn unparenthesized(&self) -> &Self {
        match &self.kind {
            ExprKind::Parenthesized(inner) => inner.unparenthesized(),
            _ => self,
        }
    }
}

pub struct StringLiteral {
    pub element: Ty,
    /// The characters as they lie in memory, without the terminating zero.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Complement,
    Not,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Complement => "~",
            Self::Not => "!",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    ShiftLeft,
    ShiftRight,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    And,
    Xor,
    Or,
}

impl Binary {
    /// Returns the machine operator for signed or unsigned operands. Floats count as signed.
    pub fn on_scalars(self, signed: bool) -> BinaryOp {
        let either = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
        let compare = |if_signed, if_unsigned| BinaryOp::Compare(if signed { if_signed } else { if_unsigned });
        match self {
            Self::Mul => BinaryOp::Mul,
            Self::Div => either(BinaryOp::Div, BinaryOp::DivUnsigned),
            Self::Rem => either(BinaryOp::Rem, BinaryOp::RemUnsigned),
            Self::Add => BinaryOp::Add,
            Self::Sub => BinaryOp::Sub,
            Self::ShiftLeft => BinaryOp::ShiftLeft,
            Self::ShiftRight => either(BinaryOp::ShiftRight, BinaryOp::ShiftRightUnsigned),
            Self::Lt => compare(Comparison::Lt, Comparison::LtU),
            Self::Gt => compare(Comparison::Gt, Comparison::GtU),
            Self::Le => compare(Comparison::Le, Comparison::LeU),
            Self::Ge => compare(Comparison::Ge, Comparison::GeU),
            Self::Eq => BinaryOp::Compare(Comparison::Eq),
            Self::Ne => BinaryOp::Compare(Comparison::Ne),
            Self::And => BinaryOp::And,
            Self::Xor => BinaryOp::Xor,
            Self::Or => BinaryOp::Or,
        }
    }

    pub fn symbol(self) -> &'static str {
        self.on_scalars(true).symbol()
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Lt | Self::Gt | Self::Le | Self::Ge | Self::Eq | Self::Ne)
    }
}

pub enum TypeOrExpr {
    Type(TypeName),
    Expr(Expr),
}

/// A type name (C11 6.7.7), or a parameter, whose declarator may also have a name.
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Default)]
pub struct Specifiers {
    pub span: Span,
    pub storage: Option<StorageClass>,
    pub dynamic: bool,
    pub thread_local: bool,
    pub complex: bool,
    pub inline: bool,
    pub no_return: bool,
    pub qualifiers: Qualifiers,
    /// `None` stands for old C's implicit `int`.
    pub ty: Option<TypeSpecifier>,
    pub alignments: Vec<TypeOrExpr>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StorageClass {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

impl StorageClass {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Typedef => "typedef",
            Self::Extern => "extern",
            Self::Static => "static",
            Self::Auto => "auto",
            Self::Register => "register",
        }
    }
}

pub enum TypeSpecifier {
    Basic(Ty),
    /// A typedef name, or an unknown name that stands where only a type can.
    Typedef(Name, Span),
    Record(Box<RecordSpecifier>),
    Enum(Box<Tagged<Enumerator>>),
    TypeOf(Box<TypeOrExpr>),
    /// `__auto_type`, which takes the type of the initialiser.
    Inferred,
}

/// The tag and the body that follow `struct`, `union` or `enum`.
pub struct Tagged<Item> {
    pub tag: Option<Name>,
    pub span: Span,
    pub body: Option<Vec<Item>>,
    pub attributes: Vec<Attribute>,
}

pub struct RecordSpecifier {
    pub union: bool,
    pub tagged: Tagged<MemberDeclaration>,
    /// The greatest alignment that `#pragma pack` allows a member.
    pub packing: Option<u32>,
}

pub enum MemberDeclaration {
    /// Each declarator may have a bit-field width.
    Members(Specifiers, Vec<(Declarator, Option<Expr>)>),
    StaticAssert(StaticAssert),
}

pub struct Enumerator {
    pub name: Name,
    pub span: Span,
    pub value: Option<Expr>,
}

pub struct Attribute {
    pub name: Name,
    pub span: Span,
    pub arguments: Vec<Expr>,
}

#[derive(Default)]
pub struct Declarator {
    pub name: Option<Name>,
    pub span: Span,
    /// The derivations are in the order in which they are read aloud: `*a[3]` is an array of pointers.
    pub derivations: Vec<Derivation>,
    pub attributes: Vec<Attribute>,
    /// The name given by `asm("name")`.
    pub assembly_name: Option<String>,
}

pub enum Derivation {
    Pointer(Qualifiers),
    Array {
        length: ArrayLength,
        qualifiers: Qualifiers,
        is_static: bool,
    },
    Prototype {
        parameters: Vec<TypeName>,
        variadic: bool,
    },
    /// An empty `()`, or the parameter names of an old-style definition.
    OldStyle(Vec<(Name, Span)>),
}

pub enum ArrayLength {
    Absent,
    Star,
    Given(Expr),
}

pub enum Initializer {
    Expr(Expr),
    List(Vec<InitializerItem>, Span),
}

impl Initializer {
    pub fn span(&self) -> Span {
        match self {
            Self::Expr(expr) => expr.span,
            Self::List(_, span) => *span,
        }
    }
}

pub struct InitializerItem {
    pub designators: Vec<Designator>,
    pub value: Initializer,
}

pub enum Designator {
    Member(Name, Span),
    /// An index, and the last index if it is a GNU range such as `[1 ... 5]`.
    Index(Expr, Option<Expr>),
}

pub struct StaticAssert {
    pub condition: Expr,
    pub message: Option<String>,
    pub span: Span,
}

pub enum Declaration {
    Names(Specifiers, Vec<(Declarator, Option<Initializer>)>),
    Function(Box<FunctionDefinition>),
    StaticAssert(StaticAssert),
    /// The text of an `asm` outside any function.
    Asm(String),
    /// A declaration that had a syntax error, with the names that it may have meant to declare.
    Invalid(Vec<Name>),
}

pub struct FunctionDefinition {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    /// The declarations of an old-style definition's parameters.
    pub parameter_declarations: Vec<Declaration>,
    pub body: Block,
}

pub struct Block {
    /// The labels that `__label__` declares.
    pub local_labels: Vec<Name>,
    pub items: Vec<Statement>,
    pub end: Span,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Empty,
    Expr(Expr),
    Declaration(Box<Declaration>),
    Block(Block),
    Labeled(Vec<(Label, Span)>, Box<Statement>),
    If { condition: Expr, then: Box<Statement>, otherwise: Option<Box<Statement>> },
    Switch(Expr, Box<Statement>),
    While(Expr, Box<Statement>),
    DoWhile(Box<Statement>, Expr),
    For(Box<For>),
    Goto(Name),
    ComputedGoto(Expr),
    Continue,
    Break,
    Return(Option<Expr>),
    Asm(Box<Asm>),
}

pub struct For {
    pub start: Statement,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Statement,
}

pub enum Label {
    Named(Name),
    /// A value, and the last value if it is a GNU range such as `case 1 ... 5`.
    Case(Expr, Option<Expr>),
    Default,
}

#[derive(Default)]
pub struct Asm {
    pub template: String,
    /// The statement has a colon, so `%` in its template is special.
    pub is_extended: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<(String, Span)>,
    pub labels: Vec<(Name, Span)>,
}

pub struct AsmOperand {
    pub name: Option<Name>,
    pub constraint: String,
    pub value: Expr,
}
