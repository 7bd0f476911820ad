//! A value as text, in the form of a C initialiser.

use mipskit_assembler::Image;

use super::evaluate::{Inspector, Number, Outcome, Place, Value, member_at};
use crate::debug::variables::{Style, Type};

/// At most this many parts of one value are shown, and as many characters of a string.
const MAX_PARTS: u32 = 200;

impl Inspector<'_, '_> {
    pub fn show(&self, value: &Value, image: &Image) -> Outcome<String> {
        self.show_within(value, image, &mut { MAX_PARTS })
    }

    fn show_within(&self, value: &Value, image: &Image, room: &mut u32) -> Outcome<String> {
        *room = room.saturating_sub(1);
        let start = value.address().unwrap_or(0);
        Ok(match &value.ty {
            Type::Opaque => format!("something of unknown type at {start:#010x}"),
            Type::Record(key) => {
                let record = self.variables.record(*key).ok_or("its type is declared but not defined")?;
                let parts = record.members.iter().map(|member| (member.name.as_deref(), member_at(start, member)));
                self.show_parts(parts, image, room)?
            }
            Type::Array { element, length } => match self.length(length) {
                None => format!("an array at {start:#010x}"),
                Some(length) if is_character(element) => self.string(start, length).ok_or("nothing is there")?,
                Some(length) => {
                    let size = self.size(element)?;
                    let place = |index: u32| Place::Memory(start.wrapping_add(index.wrapping_mul(size)));
                    let parts = (0..length).map(|index| (None, Value { ty: (**element).clone(), place: place(index) }));
                    self.show_parts(parts, image, room)?
                }
            },
            Type::Pointer(target) => {
                let address = self.word(value)?;
                let text = self.string(address, u32::MAX).filter(|_| is_character(target));
                let name = image.symbols_at(address).first().map(|symbol| format!("<{}>", symbol.name));
                let remark = text.or(name).map_or(String::new(), |remark| format!(" {remark}"));
                if address == 0 { "NULL".into() } else { format!("{address:#010x}{remark}") }
            }
            Type::Word | Type::Integer { .. } | Type::Float { .. } => number_text(&value.ty, self.number(value)?),
        })
    }

    fn show_parts<'a>(
        &self,
        parts: impl Iterator<Item = (Option<&'a str>, Value)>,
        image: &Image,
        room: &mut u32,
    ) -> Outcome<String> {
        let mut texts = Vec::new();
        for (name, part) in parts {
            if *room == 0 {
                texts.push("...".into());
                break;
            }
            let text = self.show_within(&part, image, room)?;
            texts.push(name.map_or(String::new(), |name| format!("{name} = ")) + &text);
        }
        Ok(format!("{{{}}}", texts.join(", ")))
    }

    /// Returns the characters from `start` up to a zero, or `max_length` of them, unless nothing is mapped there.
    fn string(&self, start: u32, max_length: u32) -> Option<String> {
        let byte = |offset| self.guest.memory.rest_of_page(start.wrapping_add(offset)).ok().map(|bytes| bytes[0]);
        byte(0)?;
        let bytes: Vec<u8> = (0..max_length.min(MAX_PARTS)).map_while(byte).take_while(|&byte| byte != 0).collect();
        let rest = if bytes.len() as u32 == MAX_PARTS && max_length > MAX_PARTS { "..." } else { "" };
        Some(format!("\"{}\"{rest}", bytes.escape_ascii()))
    }
}

fn is_character(ty: &Type) -> bool {
    matches!(ty, Type::Integer { style: Style::Character, .. })
}

fn number_text(ty: &Type, number: Number) -> String {
    match (ty, number) {
        (Type::Float { bytes: 4 }, Number::Float(float)) => format!("{:?}", float as f32),
        (_, Number::Float(float)) => format!("{float:?}"),
        (Type::Integer { style: Style::Character, .. }, Number::Integer(code)) => {
            format!("{code} '{}'", (code as u8).escape_ascii())
        }
        (Type::Integer { style: Style::Boolean, .. }, Number::Integer(truth @ (0 | 1))) => (truth == 1).to_string(),
        (Type::Integer { style: Style::Enumeration(names), .. }, Number::Integer(integer)) => {
            let named = names.iter().find(|(_, value)| i128::from(*value) == integer);
            named.map_or_else(|| integer.to_string(), |(name, _)| name.clone())
        }
        (_, Number::Integer(integer)) => integer.to_string(),
    }
}
