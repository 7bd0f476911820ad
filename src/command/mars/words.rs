//! Parses MARS's command line. Like MARS, we try each word as an option, a register, a file, a limit and a range, in
//! that order. So `20` shows a register, and only numbers from `32` up are limits.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use mipskit_assembler::MemoryMap;
use mipskit_isa::{FReg, Reg, Resource};

#[derive(Default)]
pub struct Mars {
    pub files: Vec<PathBuf>,
    pub arguments: Vec<OsString>,
    pub is_project: bool,
    pub only_assembles: bool,
    pub denies_warnings: bool,
    pub has_delayed_branches: bool,
    pub has_no_pseudo_instructions: bool,
    pub starts_at_main: bool,
    pub is_self_modifying: bool,
    pub memory: MemoryMap,
    pub steps: Option<u64>,
    pub assembly_status: u8,
    pub run_status: u8,
    pub has_no_banner: bool,
    pub speaks_on_standard_error: bool,
    pub counts_instructions: bool,
    pub is_brief: bool,
    pub notation: Notation,
    /// The registers to show, each with its name as it was given.
    pub registers: Vec<(String, Resource)>,
    pub ranges: Vec<RangeInclusive<u32>>,
    pub dumps: Vec<Dump>,
}

#[derive(Clone, Copy, Default)]
pub enum Notation {
    #[default]
    Hexadecimal,
    Decimal,
    Ascii,
}

pub struct Dump {
    pub part: Part,
    pub format: Format,
    pub file: PathBuf,
}

pub enum Part {
    Text,
    Data,
    Range(RangeInclusive<u32>),
}

#[derive(Clone, Copy)]
pub enum Format {
    Binary,
    HexText,
    BinaryText,
    AsciiText,
    IntelHex,
}

impl Mars {
    pub fn parse(words: Vec<OsString>) -> Result<Self, String> {
        let (mut mars, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let mut value = |what: &str| words.next().ok_or_else(|| format!("`{text}` needs {what}"));
            match text.to_lowercase().as_str() {
                "pa" => mars.arguments.extend(words.by_ref()),
                "a" | "ad" | "da" => mars.only_assembles = true,
                "ascii" => mars.notation = Notation::Ascii,
                "b" => mars.is_brief = true,
                // In MARS, this shows the workings of its own assembler.
                "d" => {}
                "db" => mars.has_delayed_branches = true,
                "dec" => mars.notation = Notation::Decimal,
                "dump" => {
                    let [part, format, file] = [(); 3].map(|()| value("a segment, a format and a file"));
                    mars.dumps.push(Dump::parse(&part?.to_string_lossy(), &format?.to_string_lossy(), file?.into())?);
                }
                "h" => return Err("`mipskit mars --help` lists the words".into()),
                "hex" => mars.notation = Notation::Hexadecimal,
                "ic" => mars.counts_instructions = true,
                "mc" => {
                    let unknown = "the memory configurations are Default, CompactDataAtZero and CompactTextAtZero";
                    mars.memory =
                        MemoryMap::from_name(&value("a memory configuration")?.to_string_lossy()).ok_or(unknown)?;
                }
                "me" => mars.speaks_on_standard_error = true,
                "nc" => mars.has_no_banner = true,
                "np" | "ne" => mars.has_no_pseudo_instructions = true,
                "p" => mars.is_project = true,
                "sm" => mars.starts_at_main = true,
                "smc" => mars.is_self_modifying = true,
                "we" => mars.denies_warnings = true,
                lower => match (lower.get(..2), lower.get(2..).and_then(number)) {
                    (Some("ae"), Some(status)) => mars.assembly_status = status as u8,
                    (Some("se"), Some(status)) => mars.run_status = status as u8,
                    _ => mars.take_operand(Path::new(&word), &text)?,
                },
            }
        }
        if mars.files.is_empty() { Err("no file is named".into()) } else { Ok(mars) }
    }

    fn take_operand(&mut self, path: &Path, text: &str) -> Result<(), String> {
        let name = text.strip_prefix('$').unwrap_or(text);
        if let Some(register) =
            Reg::from_name(name).map(Resource::integer).or(FReg::from_name(name).map(Resource::float))
        {
            self.registers.push((format!("${name}"), register));
        } else if path.exists() {
            self.files.push(path.into());
        } else if let Some(steps) = number(text) {
            self.steps = u64::try_from(steps).ok().filter(|&steps| steps > 0);
        } else {
            let unknown = || format!("`{text}` is no option, register, file, limit or range of whole words");
            self.ranges.push(range(text).ok_or_else(unknown)?);
        }
        Ok(())
    }
}

impl Dump {
    fn parse(part: &str, format: &str, file: PathBuf) -> Result<Self, String> {
        let part = match part {
            ".text" => Part::Text,
            ".data" => Part::Data,
            _ => Part::Range(
                range(part)
                    .ok_or_else(|| format!("cannot dump `{part}`: give .text, .data or a range of whole words"))?,
            ),
        };
        let format = match format {
            "Binary" => Format::Binary,
            "HexText" => Format::HexText,
            "BinaryText" => Format::BinaryText,
            "AsciiText" => Format::AsciiText,
            "HEX" => Format::IntelHex,
            _ => {
                return Err(format!(
                    "unknown format `{format}`; the formats are Binary, HexText, BinaryText, AsciiText and HEX"
                ));
            }
        };
        Ok(Self { part, format, file })
    }
}

fn number(text: &str) -> Option<i64> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Parses `FROM-TO`, where both are the addresses of words.
fn range(text: &str) -> Option<RangeInclusive<u32>> {
    let address = |text| u32::try_from(number(text)?).ok().filter(|address| address.is_multiple_of(4));
    let (first, last) = text.split_once('-')?;
    Some(address(first)?..=address(last)?).filter(|range| !range.is_empty())
}
