//! The contents of our own ELF sections. Each has a version, and then one of these structures in the `postcard` format.
//!
//! Files that users keep hold these bytes. So a change to any type that they reach needs a new version, and the old
//! version must still be read. Only a variant that is added at the end of an enum needs none.

use std::borrow::Cow;

use mipskit_diagnostics::Diagnostic;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Outcome, damaged};
use crate::image::Part;
use crate::library::serialise;
use crate::notes::Notes;
use crate::object::SectionKind;
use crate::{CodeRange, DelaySlots, Dialect, MemoryMap, Position};

pub const IMAGE_SECTION: &str = ".mipskit.image";
/// This section has the flag `SHF_EXCLUDE`, so GNU ld leaves it out of an executable.
pub const OBJECT_SECTION: &str = ".mipskit.object";
/// This section holds [`PartsExtras`], if the executable was linked from several objects.
pub const PARTS_SECTION: &str = ".mipskit.parts";
/// This section holds an object's assumptions as text, with a key and its value on each line, so that `ld -r` can join
/// several.
pub const ASSUMPTIONS_SECTION: &str = ".mipskit.assumptions";
/// This section holds the preprocessed C of an object that was compiled with `-flto`.
pub const SOURCE_SECTION: &str = ".mipskit.source";
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
pub struct ImageExtras<'a> {
    pub dialect: Dialect,
    pub delay_slots: bool,
    pub own_entry: Option<u32>,
    pub exception_handler: Option<u32>,
    pub memory: MemoryMap,
    pub data_end: u32,
    pub code: Vec<CodeRange>,
    pub files: Vec<String>,
    pub notes: Cow<'a, Notes>,
}

#[derive(Serialize, Deserialize)]
pub struct PartsExtras {
    pub guest_dialect: Option<Dialect>,
    pub parts: Vec<Part>,
}

#[derive(Serialize, Deserialize)]
pub struct ObjectExtras<'a> {
    pub dialect: Dialect,
    pub delay_slots: DelaySlots,
    pub files: Vec<String>,
    pub sections: Vec<SectionExtras<'a>>,
    /// The position at which each symbol is defined.
    pub positions: Vec<(Cow<'a, str>, Position)>,
}

#[derive(Serialize, Deserialize)]
pub struct SectionExtras<'a> {
    /// The name and size identify the section, even after a tool such as `strip` has renumbered the sections.
    pub name: String,
    pub size: u32,
    pub kind: SectionKind,
    pub fixed_address: Option<u32>,
    pub notes: Cow<'a, Notes>,
    /// The offset and value of each addend that its word cannot hold, such as that of a `%hi` with no `%lo`.
    pub addends: Vec<(u32, i32)>,
}

pub fn encode(extras: &impl Serialize) -> Vec<u8> {
    serialise(&(VERSION, extras))
}

/// Decodes a section. Returns `None` if more bytes follow, as they do once `ld -r` has joined several objects.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Outcome<Option<T>> {
    match bytes {
        [VERSION, rest @ ..] => {
            let (extras, rest) = postcard::take_from_bytes(rest).map_err(|_| unreadable())?;
            Ok(rest.is_empty().then_some(extras))
        }
        [version, ..] if *version > VERSION => Err(Diagnostic::error("this file was written by a later mipskit")),
        _ => Err(unreadable()),
    }
}

pub fn unreadable() -> Diagnostic {
    damaged("its `.mipskit` section makes no sense")
}
