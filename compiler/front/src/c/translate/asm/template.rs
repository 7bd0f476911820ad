//! Writes the operands of an `asm` into its template.

use mipskit_isa::{Reg, Resource};

/// The text that replaces an operand in the template.
#[derive(Clone)]
pub enum Spelling {
    /// A 64-bit operand has the next register too.
    Register {
        first: Resource,
        is_pair: bool,
    },
    /// The memory whose address is in this register.
    Memory(Reg),
    Number(i128),
    /// A symbol or a label.
    Text(String),
}

pub fn register_name(register: Resource) -> String {
    register.as_integer().map(|it| it.to_string()).or(register.as_float().map(|it| it.to_string())).unwrap_or_default()
}

/// Returns the register that holds the upper half of a pair.
pub fn second(first: Resource) -> Resource {
    match (first.as_integer(), first.as_float()) {
        (Some(register), _) => Resource::integer(Reg::new(register.number() + 1)),
        (_, register) => register.map_or(first, |register| Resource::float(register.odd())),
    }
}

/// Replaces each `%0` or `%[name]` by its operand, and `%=` by the number `unique`.
pub fn fill(template: &str, operands: &[(Option<String>, Spelling)], unique: usize) -> Result<String, String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        if let Some(mark) = after.chars().next().filter(|mark| "%={|}".contains(*mark)) {
            text += &if mark == '=' { unique.to_string() } else { mark.to_string() };
            rest = &after[1..];
            continue;
        }
        let modifier = after.chars().next().filter(char::is_ascii_alphabetic);
        let after = &after[usize::from(modifier.is_some())..];
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let (operand, written);
        (operand, written, rest) = match after.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
            Some((name, rest)) => (operands.iter().find(|(own, _)| own.as_deref() == Some(name)), name, rest),
            None if digits == 0 => {
                return Err("`%` must be followed by an operand; write `%%` for the sign itself".into());
            }
            None => (
                after[..digits].parse().ok().and_then(|it: usize| operands.get(it)),
                &after[..digits],
                &after[digits..],
            ),
        };
        let (_, spelling) = operand.ok_or_else(|| format!("this `asm` has no operand `{written}`"))?;
        let unsuitable = || format!("the modifier `{}` does not suit operand `{written}`", modifier.unwrap_or(' '));
        text += &spell(spelling, modifier).ok_or_else(unsuitable)?;
    }
    Ok(text + rest)
}

fn spell(spelling: &Spelling, modifier: Option<char>) -> Option<String> {
    Some(match (spelling, modifier) {
        (&Spelling::Register { first, .. }, None | Some('z' | 'L')) => register_name(first),
        (&Spelling::Register { first, is_pair: true }, Some('D' | 'M')) => register_name(second(first)),
        (&Spelling::Register { first, .. }, Some('a')) => format!("0({})", register_name(first)),
        (Spelling::Memory(base), None) => format!("0({base})"),
        (Spelling::Memory(base), Some('D')) => format!("4({base})"),
        (Spelling::Memory(base), Some('b')) => base.to_string(),
        (Spelling::Number(0), Some('z')) => Reg::ZERO.to_string(),
        (Spelling::Number(number), None | Some('z' | 'c' | 'd' | 'a')) => number.to_string(),
        (Spelling::Number(number), Some('n')) => (-number).to_string(),
        (Spelling::Number(number), Some('m')) => (number - 1).to_string(),
        (Spelling::Number(number), Some('x')) => format!("{:#x}", *number as u16),
        (Spelling::Number(number), Some('X')) => format!("{:#x}", *number as u32),
        (Spelling::Text(text), None | Some('c' | 'l' | 'z' | 'a')) => text.clone(),
        _ => return None,
    })
}
