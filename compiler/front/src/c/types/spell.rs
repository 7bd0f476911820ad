//! Writes types in C's syntax, for messages.

use super::{Class, Length, Ty, Types};
use crate::c::names::{Name, Names};

impl Class {
    pub fn keywords(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool => "_Bool",
            Self::Char | Self::CharWithoutSign => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::Unsigned => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
            // This is the only derived type that a keyword names.
            Self::Pointer | Self::Array | Self::Function | Self::Record => "__builtin_va_list",
        }
    }
}

impl Types {
    pub fn spell(&self, ty: Ty, names: &Names) -> String {
        self.declare(ty, "", names)
    }

    /// Returns a declaration of `name` with this type, such as `int (*name)[3]`. It is built from the inside out.
    pub fn declare(&self, mut ty: Ty, name: &str, names: &Names) -> String {
        let mut declarator = name.to_owned();
        while self.derivation(ty).is_some() && self.typedef(ty).is_none() {
            if !ty.is_pointer() && declarator.starts_with('*') {
                declarator = format!("({declarator})");
            }
            match ty.class {
                Class::Pointer => {
                    let words: Vec<_> = ty.qualifiers.keywords().chain([declarator.as_str()]).collect();
                    declarator = format!("*{}", words.join(" ").trim_end());
                }
                Class::Array => match self.length(ty) {
                    Length::Fixed(length) => declarator += &format!("[{length}]"),
                    Length::Unknown => declarator += "[]",
                    Length::Variable { .. } | Length::Unspecified => declarator += "[*]",
                },
                _ => declarator += &format!("({})", self.spell_parameters(ty, names)),
            }
            ty = self.target(ty);
        }
        let implied = self.typedef(ty).map(|(_, meaning)| meaning.qualifiers).unwrap_or_default();
        let base = self.spell_base(ty, names);
        let words: Vec<_> = ty.qualifiers.without(implied).keywords().chain([base.as_str()]).collect();
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{}{gap}{declarator}", words.join(" "))
    }

    fn spell_parameters(&self, ty: Ty, names: &Names) -> String {
        let function = self.function(ty);
        let Some(parameters) = &function.parameters else { return String::new() };
        let mut words: Vec<_> = parameters.iter().map(|&parameter| self.spell(parameter, names)).collect();
        words.extend(function.variadic.then(|| "...".to_owned()));
        if words.is_empty() { "void".to_owned() } else { words.join(", ") }
    }

    fn spell_base(&self, ty: Ty, names: &Names) -> String {
        let tagged = |keyword: &str, tag: Option<Name>| match tag {
            Some(tag) => format!("{keyword} {}", names.text(tag)),
            None => format!("{keyword} {{...}}"),
        };
        match self.typedef(ty) {
            Some((name, _)) => names.text(name).into_owned(),
            None if let Some(part) = self.complex_part(ty) => format!("_Complex {}", part.class.keywords()),
            None if let Some(lanes) = self.vector(ty) => {
                format!("vector of {} {}", lanes.count, lanes.element.class.keywords())
            }
            None if ty.is_record() => {
                tagged(if self.record(ty).union { "union" } else { "struct" }, self.record(ty).tag)
            }
            None if ty.is_enum() => tagged("enum", self.enumeration(ty).tag),
            None => ty.class.keywords().to_owned(),
        }
    }

    /// Returns the record under the name that people know it by: its tag or, without one, the first typedef of it.
    pub fn best_name(&self, record: Ty) -> Ty {
        let names_it = |&(_, ty): &(Name, Ty)| ty.is_record() && ty.index == record.index;
        let position = self.record(record).tag.is_none().then(|| self.typedefs.iter().position(names_it)).flatten();
        Ty { typedef: position.map_or(0, |index| index as u32 + 1), ..record }
    }
}
