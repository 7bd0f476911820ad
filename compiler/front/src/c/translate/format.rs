//! Checks the arguments of `printf`, `scanf` and the like against a literal format (C11 7.21.6). Only mistakes that
//! matter on this machine are reported: `%d` for a `long` is not, but `%d` for a `long long` is.

use super::Translator;
use super::attribute::Format;
use super::operand::Rvalue;
use crate::c::ast::{self, ExprKind as Syntax};
use crate::c::types::{Class, Ty};

/// One argument that a format asks for.
struct ExpectedArgument {
    /// The conversion as it was written.
    text: String,
    ty: Ty,
    by_pointer: bool,
}

/// Returns the text of a format that is a string literal.
fn literal(format: &ast::Expr) -> Option<&[u8]> {
    match &format.unparenthesized().kind {
        Syntax::String(string) if string.element.is_plain_char() => string.bytes.split(|&byte| byte == 0).next(),
        _ => None,
    }
}

/// Lists the arguments that a format asks for. Returns `None` if the format has a conversion that we do not know.
fn wanted(mut rest: &[u8], scans: bool) -> Option<Vec<ExpectedArgument>> {
    let mut all = Vec::new();
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        let conversion = &rest[start..];
        let run =
            |from: usize, set: &[u8]| from + conversion[from..].iter().take_while(|byte| set.contains(byte)).count();
        let length_start = run(1, b"-+ #'.*0123456789");
        let letter_at = run(length_start, b"hljztL");
        let (letter, length) = (*conversion.get(letter_at)?, &conversion[length_start..letter_at]);
        let mut end = letter_at + 1;
        if letter == b'[' {
            end += 1 + usize::from(conversion.get(end) == Some(&b'^'));
            end += 1 + conversion.get(end..)?.iter().position(|&byte| byte == b']')?;
        }
        rest = &conversion[end..];
        let text = conversion[..end].escape_ascii().to_string();
        let stars = conversion[..length_start].iter().filter(|&&byte| byte == b'*').count();
        if letter == b'%' || scans && stars > 0 {
            continue;
        }
        all.extend((0..stars).map(|_| ExpectedArgument { text: text.clone(), ty: Ty::INT, by_pointer: false }));
        let by_pointer = scans || matches!(letter, b's' | b'n' | b'p');
        let ty = match (letter, length) {
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'n', b"hh") => Ty::CHAR,
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'n', b"h") => Ty::SHORT,
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'n', b"ll" | b"j" | b"L") => Ty::LONG_LONG,
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'n', _) | (b'c' | b's' | b'[', b"l") => Ty::INT,
            (b'c' | b's' | b'[', _) => Ty::CHAR,
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', b"") => Ty::FLOAT,
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', _) => Ty::DOUBLE,
            (b'p', _) => Ty::VOID,
            _ => return None,
        };
        all.push(ExpectedArgument { text, ty: if by_pointer { ty } else { ty.as_argument() }, by_pointer });
    }
    Some(all)
}

/// Returns true if this is certainly a format that prints no floating-point number.
pub fn has_no_floats(format: &ast::Expr) -> bool {
    literal(format).and_then(|text| wanted(text, false)).is_some_and(|all| !all.iter().any(|it| it.ty.is_floating()))
}

impl Translator<'_> {
    pub(super) fn check_format(&self, format: Format, arguments: &[ast::Expr], values: &[Rvalue]) {
        let Some(string) = arguments.get(format.string - 1) else { return };
        let Some(wanted) = literal(string).and_then(|text| wanted(text, format.scans)) else { return };
        let mut given = arguments.iter().zip(values).skip(format.first_argument - 1);
        for ExpectedArgument { text, ty, by_pointer } in wanted {
            let Some((argument, value)) = given.next() else {
                return self.warn_as("format", string.span, format!("`{text}` has no argument"));
            };
            let alike = |given: Ty| {
                given.is_arithmetic()
                    && given.is_floating() == ty.is_floating()
                    && given.width().size() == ty.width().size()
            };
            let suits = match self.types.pointee(value.ty) {
                Some(target) => {
                    by_pointer && (ty.is_void() || target.class == Class::Void || alike(self.types.innermost(target)))
                }
                None => !by_pointer && alike(value.ty),
            };
            if !suits {
                let needed = self.types.declare(ty, if by_pointer { "*" } else { "" }, self.names);
                self.warn_as(
                    "format",
                    argument.span,
                    format!("`{text}` needs `{needed}`, but this is `{}`", self.spell(value.ty)),
                );
            }
        }
        if let Some((extra, _)) = given.next() {
            self.warn_as("format-extra-args", extra.span, "the format has no conversion for this argument");
        }
    }
}
