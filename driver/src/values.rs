//! Parsers for the values that flags take.

use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use mipskit_assembler::Dialect;
use mipskit_compiler::options::{Backend, Level};
use mipskit_compiler::regalloc::MAX_REGISTERS;
use mipskit_isa::FReg;

/// A dialect, where `None` means `auto`. The alias keeps clap from taking the flag for an optional one.
pub type DialectChoice = Option<Dialect>;

pub const DIALECTS: [(&str, DialectChoice); 4] =
    [("auto", None), ("spim", Some(Dialect::Spim)), ("mars", Some(Dialect::Mars)), ("gnu", Some(Dialect::Gnu))];

/// Makes a parser for one of a few names, which `--help` and the shell's completions list.
pub fn choice<T: Copy + Send + Sync>(named: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let value = |name: String| named.iter().find(|(known, _)| *known == name).expect("clap took only these names").1;
    PossibleValuesParser::new(named.iter().map(|(name, _)| *name)).map(value)
}

/// An allocator or a spill heuristic of ours, or else the command after `exec:`.
#[derive(Clone, Debug)]
pub enum OrExec<T> {
    BuiltIn(T),
    Exec(String),
}

impl<T: FromStr<Err = String>> FromStr for OrExec<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix(crate::exec::PREFIX) {
            Some(command) => crate::Exec::new(command, None).map(|_| Self::Exec(command.into())),
            None => text.parse().map(Self::BuiltIn),
        }
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}

pub fn level(text: &str) -> Result<Level, String> {
    match text {
        "0" => Ok(Level::O0),
        "1" | "g" => Ok(Level::O1),
        "2" | "s" | "z" | "fast" => Ok(Level::O2),
        _ if text.parse::<u8>().is_ok_and(|level| level > 2) => Ok(Level::O2),
        _ => Err("the levels are -O0, -O1 and -O2".into()),
    }
}

pub fn backend(text: &str) -> Result<Backend, String> {
    match (text, text.strip_prefix("stack:").map(str::parse)) {
        ("registers", _) => Ok(Backend::Registers),
        ("accumulator", _) => Ok(Backend::Accumulator),
        ("stack", _) => Ok(Backend::Stack(0)),
        (_, Some(Ok(entries @ 1..))) => Ok(Backend::Stack(entries)),
        _ => Err("the back ends are registers, accumulator, stack, and stack:N with N from 1 to 255".into()),
    }
}

pub fn register_count(text: &str) -> Result<u32, String> {
    count_up_to(MAX_REGISTERS, text)
}

pub fn float_register_count(text: &str) -> Result<u32, String> {
    // A double takes an even register and the odd one after it.
    count_up_to(FReg::all().count() as u32 / 2, text)
}

fn count_up_to(most: u32, text: &str) -> Result<u32, String> {
    match text.parse() {
        Ok(count) if count > most => Err(format!("only {most} registers can hold such values")),
        Ok(count) => Ok(count),
        Err(_) if text == "all" => Ok(most),
        Err(_) => Err("expected a number or `all`".into()),
    }
}

pub fn pass(name: &str) -> Result<String, String> {
    let known = mipskit_compiler::passes().any(|(known, _)| known == name);
    known.then(|| name.to_owned()).ok_or_else(|| "there is no such pass; `mipskit passes` lists them".into())
}

/// Parses digits, which may be grouped as in `2,000,000`.
pub fn count(text: &str) -> Result<u64, String> {
    text.replace([',', '_'], "").parse().map_err(|_| "expected a whole number".into())
}

/// Parses a count that may end in `K`, `M` or `G` for the powers of 1,024.
pub fn bytes(text: &str) -> Result<u64, String> {
    let (digits, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let shift = match unit {
        "" => Some(0),
        "K" | "k" | "KiB" => Some(10),
        "M" | "MiB" => Some(20),
        "G" | "GiB" => Some(30),
        _ => None,
    };
    let bytes = shift.zip(count(digits.trim_end()).ok()).and_then(|(shift, count)| count.checked_mul(1 << shift));
    bytes.ok_or_else(|| "expected a number of bytes, such as 65536, 64K, 16M or 1G".into())
}

/// Parses a number that is not negative, with or without `%`.
pub fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%').parse().ok().filter(|&percent| percent >= 0.0).ok_or("expected a number from 0")
}

/// Parses an environment variable. A name alone is refused, since the host's own value must never reach a program.
pub fn variable(text: &str) -> Result<String, String> {
    match text.split_once('=') {
        Some((name, _)) if !name.is_empty() && !text.contains('\0') => Ok(text.to_owned()),
        _ => Err("a variable is written NAME=VALUE".into()),
    }
}
