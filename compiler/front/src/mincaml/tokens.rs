//! The scanner, which turns text into tokens. A feature that OCaml has and MinCaml lacks becomes a token that carries
//! an explanation, which the parser reports if it gets that far.

use mipskit_diagnostics::Diagnostic;

use super::syntax::{Binary, Span};
use super::{Result, Source};

/// This also limits the depth of types, which later steps recurse over.
const MAX_TOKENS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind<'a> {
    /// An integer. One that is too large becomes `u32::MAX`, which the parser refuses.
    Int(u32),
    Float(f64),
    Name(&'a str),
    Operator(Binary),
    /// A keyword or punctuation.
    Fixed(&'static str),
    /// Something that MinCaml does not have, with the error message for it.
    Invalid(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

const KEYWORDS: [&str; 10] = ["true", "false", "not", "if", "then", "else", "let", "rec", "in", "_"];
const PUNCTUATION: [&str; 6] = ["<-", "(", ")", ",", ";", "."];

const NO_LISTS: &str = "MinCaml has no lists; use an array";
const NO_REFERENCES: &str = "MinCaml has no references; use an array of one element";

/// Symbols that MinCaml lacks, with their error messages. They are tried before the operators, and in this order.
const OCAML_SYMBOLS: [(&str, &str); 18] = [
    (";;", "MinCaml has no `;;`: a program is one expression, so join its parts with `in` or `;`"),
    ("->", "MinCaml has no `fun` or `match`; define a function with `let rec`"),
    ("==", "MinCaml has no `==`; equality is `=`"),
    ("!=", "MinCaml has no `!=`; inequality is `<>`"),
    ("**", "MinCaml has no `**`; call `pow x y`"),
    ("|>", "MinCaml has no `|>`; write the call"),
    ("[|", "MinCaml has no array literals; use `Array.make`"),
    ("::", NO_LISTS),
    ("[", NO_LISTS),
    ("@", NO_LISTS),
    (":=", NO_REFERENCES),
    ("!", NO_REFERENCES),
    (":", "MinCaml has no type annotations"),
    ("{", "MinCaml has no records; use a tuple"),
    ("\"", "MinCaml has no strings; `print_byte` prints one character by its code"),
    ("^", "MinCaml has no strings"),
    ("'", "MinCaml has no characters, and no `'` in names"),
    ("%", "MinCaml has no `%`; the remainder is `mod`"),
];

/// Returns the error message for a word of OCaml that MinCaml lacks. These words are not reserved, so a program may
/// bind them.
pub fn ocaml_word(name: &str) -> Option<&'static str> {
    Some(match name {
        "fun" | "function" => "MinCaml has no anonymous functions; name one with `let rec`",
        "match" | "with" | "when" => "MinCaml has no `match`; use `if`, and `let (a, b) =` to take a tuple apart",
        "and" => "MinCaml has no `and`; for mutual recursion, define one function inside the other",
        "begin" | "end" => "MinCaml has no `begin` and `end`; use parentheses",
        "for" | "while" | "do" | "done" | "to" | "downto" => "MinCaml has no loops; use a recursive function",
        "try" | "exception" | "raise" | "assert" | "failwith" => "MinCaml has no exceptions",
        "type" | "module" | "open" | "external" => "MinCaml has no declarations: a program is one expression",
        "land" | "lor" | "lxor" | "lsl" | "lsr" | "asr" => "MinCaml has no operators on bits; call a function in C",
        "fst" | "snd" => "MinCaml has no `fst` and `snd`; take a pair apart with `let (a, b) =`",
        "ignore" => "MinCaml has no `ignore`; write `let _ = ... in`",
        "ref" | "incr" | "decr" => NO_REFERENCES,
        _ => return None,
    })
}

/// Returns the tokens of the source. The last one is [`Kind::End`].
pub fn scan<'a>(source: Source<'a>, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Token<'a>>> {
    let text = source.text;
    let mut scanner = Scanner { text, position: 0, line: 1, column: 1 };
    let mut tokens: Vec<Token> = Vec::new();
    loop {
        scanner.take(scanner.rest().iter().take_while(|byte| byte.is_ascii_whitespace()).count());
        let rest = scanner.rest();
        if rest.starts_with(b"(*") {
            let length = comment_length(rest);
            let span = scanner.take(length.unwrap_or(rest.len()));
            if length.is_none() {
                warnings.push(Diagnostic::warning("this comment is never closed").at(source.excerpt(span)));
            }
        } else if rest.is_empty() {
            let span = tokens.last().map_or(scanner.take(0), |last| last.span);
            tokens.push(Token { kind: Kind::End, span });
            return Ok(tokens);
        } else if tokens.len() == MAX_TOKENS {
            return Err(source.error(scanner.take(0), format!("the program has more than {MAX_TOKENS} tokens")));
        } else {
            let (kind, length) = token(rest);
            tokens.push(Token { kind, span: scanner.take(length) });
        }
    }
}

struct Scanner<'a> {
    text: &'a [u8],
    position: usize,
    line: u32,
    column: u32,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn take(&mut self, length: usize) -> Span {
        let (start, line, column) = (self.position as u32, self.line, self.column);
        for &byte in &self.rest()[..length] {
            match byte {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                0x80..0xc0 => {}
                _ => self.column += 1,
            }
        }
        self.position += length;
        Span { start, end: self.position as u32, line, column, last_line: self.line }
    }
}

fn comment_length(text: &[u8]) -> Option<usize> {
    let (mut length, mut open) = (0, 0);
    loop {
        (length, open) = match text.get(length..length + 2)? {
            b"(*" => (length + 2, open + 1),
            b"*)" => (length + 2, open - 1),
            _ => (length + 1, open),
        };
        if open == 0 {
            return Some(length);
        }
    }
}

fn token(text: &[u8]) -> (Kind<'_>, usize) {
    match text[0] {
        b'0'..=b'9' => number(text),
        b'a'..=b'z' | b'_' => {
            let name = word(text);
            (KEYWORDS.into_iter().find(|&keyword| keyword == name).map_or(Kind::Name(name), Kind::Fixed), name.len())
        }
        b'A'..=b'Z' => qualified_name(text),
        _ => symbol(text),
    }
}

fn word(text: &[u8]) -> &str {
    ascii(&text[..text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()])
}

fn ascii(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("names and numbers are ASCII")
}

fn qualified_name(text: &[u8]) -> (Kind<'_>, usize) {
    let module = word(text);
    let Some(member) = text[module.len()..].strip_prefix(b".").map(word).filter(|member| !member.is_empty()) else {
        return (Kind::Invalid("a name begins with a small letter; MinCaml has no constructors"), module.len());
    };
    let kind = match (module, member) {
        ("Array", "make" | "create") => Kind::Fixed("Array.make"),
        _ => Kind::Invalid("MinCaml has no modules, and of `Array` only `Array.make` and `Array.create`"),
    };
    (kind, module.len() + 1 + member.len())
}

fn number(text: &[u8]) -> (Kind<'_>, usize) {
    let digits_end = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let whole = digits_end(0);
    if matches!(text, [b'0', b'x' | b'X' | b'o' | b'b', ..]) || matches!(text[whole..], [b'_', b'0'..=b'9', ..]) {
        return (Kind::Invalid("a number in MinCaml is plain decimal digits"), word(text).len());
    }
    let fraction = if text.get(whole) == Some(&b'.') { digits_end(whole + 1) } else { whole };
    let length = match text[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(fraction + 2),
        _ => fraction,
    };
    let spelling = ascii(&text[..length]);
    let kind = if length == whole {
        Kind::Int(spelling.parse().unwrap_or(u32::MAX))
    } else {
        Kind::Float(spelling.parse().expect("Rust reads every such float"))
    };
    (kind, length)
}

fn symbol(text: &[u8]) -> (Kind<'_>, usize) {
    let wrong = OCAML_SYMBOLS.into_iter().map(|(spelling, reason)| (spelling, Kind::Invalid(reason)));
    let punctuation = PUNCTUATION.into_iter().map(|spelling| (spelling, Kind::Fixed(spelling)));
    let operators = Binary::SPELLINGS.into_iter().map(|(spelling, operator)| (spelling, Kind::Operator(operator)));
    match wrong.chain(punctuation).chain(operators).find(|(spelling, _)| text.starts_with(spelling.as_bytes())) {
        Some((spelling, kind)) => (kind, spelling.len()),
        None if text[0].is_ascii() => (Kind::Invalid("this character means nothing in MinCaml"), 1),
        None => {
            let length = text.iter().take_while(|byte| !byte.is_ascii()).count();
            (Kind::Invalid("only a comment may hold characters that are not ASCII; type this one again"), length)
        }
    }
}
