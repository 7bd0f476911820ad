//! The layout of an activation record, for `--emit frames` and for the debugger.

use std::fmt;

use mipskit_isa::Reg;
use mipskit_sort::StableSort;

use crate::program::{Role, SymbolId, Variable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub function: SymbolId,
    pub name: String,
    /// What offsets are counted from, once the function has set up its frame.
    pub base: RecordBase,
    /// The bytes that the function takes for itself.
    pub size: u32,
    /// The distance from the base register up to where `$sp` was at entry.
    pub entry_offset: i32,
    /// The fields come in any order, and include the ones that the caller made.
    pub fields: Vec<Field>,
    /// The name of each parameter that arrives in registers, and those registers.
    pub in_registers: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordBase {
    Register(Reg),
    /// The label of a record with static storage.
    Static(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: i32,
    pub size: u32,
    pub content: Content,
    /// The contents start at the first address that is a multiple of this, which only the run can tell.
    pub align: u32,
}

impl Field {
    pub fn new(offset: i32, size: u32, content: Content) -> Self {
        Self { offset, size, content, align: 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Variable(Variable),
    ReturnAddress,
    /// The caller's `$fp`, where the function keeps a frame pointer.
    ControlLink,
    /// The register's name.
    Saved(String),
    /// A spill slot, with the name of a variable that it holds, if any is known.
    Spill(Option<String>),
    Result,
    /// Room for the arguments of the calls that the function makes.
    Outgoing,
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(Variable { name, role, .. }) => {
                f.write_str(match (role, name) {
                    (Role::Parameter, _) => "parameter",
                    (Role::Local, Some(_)) => "local",
                    (Role::Local, None) => "temporary",
                    (Role::StaticLink, _) => "static link",
                    (Role::SavedDisplay, _) => "saved display entry",
                    (Role::BindingLink, _) => "binding link",
                    (Role::ArrayLength, _) => "array length",
                })?;
                name.iter()
                    .filter(|_| matches!(role, Role::Parameter | Role::Local))
                    .try_for_each(|name| write!(f, " {name}"))
            }
            Self::ReturnAddress => f.write_str("return address"),
            Self::ControlLink => f.write_str("control link (saved $fp)"),
            Self::Saved(register) => write!(f, "saved {register}"),
            Self::Spill(None) => f.write_str("spill slot"),
            Self::Spill(Some(name)) => write!(f, "spill slot for {name}"),
            Self::Result => f.write_str("result"),
            Self::Outgoing => f.write_str("outgoing arguments"),
        }
    }
}

/// Lists the fields from the highest address down, as stacks are drawn.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if matches!(self.base, RecordBase::Static(_)) { "static storage" } else { "stack" };
        writeln!(f, "function {}: {} bytes of {place}", self.name, self.size)?;
        for (name, registers) in &self.in_registers {
            writeln!(f, "    {registers:>20}  {:>6}  parameter {name}", "")?;
        }
        let mut fields: Vec<&Field> = self.fields.iter().collect();
        fields.stable_sort_by_key(|field| std::cmp::Reverse(field.offset));
        for Field { offset, size, content, .. } in fields {
            let address = match &self.base {
                RecordBase::Register(register) => format!("{offset}({register})"),
                RecordBase::Static(label) => format!("{label}+{offset}"),
            };
            writeln!(f, "    {address:>20}  {size:>6}  {content}")?;
            if let Content::Variable(variable) = content {
                for (offset, part) in &variable.parts {
                    writeln!(f, "    {:>20}  {:>6}  {}", format!("+{offset}"), "", Content::Variable(part.clone()))?;
                }
            }
        }
        Ok(())
    }
}
