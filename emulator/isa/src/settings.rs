//! Reads a TOML file as a flat list of settings, for convention files and CPU files alike. Each setting knows its place
//! in the text, so that every error names its key and points at it.

use std::ops::{Range, RangeInclusive};

use mipskit_sort::StableSort;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// This limit is far above the size of any real file.
const MAX_FILE_BYTES: usize = 1 << 20;
/// No known table has a longer name, so the keys inside such a table need not be listed.
const MAX_TABLE_NAME_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SettingsError {
    /// The first line is number 1.
    pub line: u32,
    /// Columns count characters, starting at 1.
    pub column: u32,
    pub message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, SettingsError>;

/// One key with its value. A table is a setting too, and comes just before the keys in it.
#[derive(Clone)]
pub(crate) struct Setting<'a> {
    text: &'a str,
    /// The full key, which includes the names of the tables around it: `icache.ways`.
    pub key: String,
    key_start: usize,
    value: Spanned<DeValue<'a>>,
}

/// Returns the settings of `text`, in the order in which they are written.
pub(crate) fn parse(text: &str) -> Outcome<Vec<Setting<'_>>> {
    if text.len() > MAX_FILE_BYTES {
        return Err(error_at(text, 0, format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let table =
        DeTable::parse(text).map_err(|error| syntax_error(text, error.span().unwrap_or(0..0), error.message()))?;
    let mut settings = Vec::new();
    flatten(text, "", table.get_ref(), &mut settings);
    settings.stable_sort_by_key(|setting| setting.key_start);
    Ok(settings)
}

fn flatten<'a>(text: &'a str, prefix: &str, table: &DeTable<'a>, settings: &mut Vec<Setting<'a>>) {
    for (name, value) in table {
        let key = format!("{prefix}{}", name.get_ref());
        let shallow = match value.get_ref() {
            DeValue::Table(inner) => {
                if key.len() <= MAX_TABLE_NAME_BYTES {
                    flatten(text, &format!("{key}."), inner, settings);
                }
                Spanned::new(value.span(), DeValue::Table(DeTable::new()))
            }
            _ => value.clone(),
        };
        settings.push(Setting { text, key, key_start: name.span().start, value: shallow });
    }
}

fn syntax_error(text: &str, span: Range<usize>, why: &str) -> SettingsError {
    let line_start = text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let message = match line.split('#').next().unwrap_or_default().chars().find(|character| !character.is_ascii()) {
        Some(character) => format!("{why}; `{character}` (U+{:04X}) is not ASCII", u32::from(character)),
        None => why.into(),
    };
    error_at(text, span.start, message)
}

fn error_at(text: &str, offset: usize, message: String) -> SettingsError {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    SettingsError { line: before.matches('\n').count() as u32 + 1, column: column as u32, message }
}

/// Joins names into the phrase "`a`, `b` or `c`".
pub(crate) fn alternatives<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}

/// Returns the preset that the key `base` names, or else the default.
pub(crate) fn base<T: Default>(settings: &[Setting<'_>], names: &[&str], preset: fn(&str) -> Option<T>) -> Outcome<T> {
    let Some(setting) = settings.iter().find(|setting| setting.key == "base") else { return Ok(T::default()) };
    setting.string().ok().and_then(preset).ok_or_else(|| setting.must_be(&alternatives(names.iter().copied())))
}

impl<'a> Setting<'a> {
    /// Makes an error that points at the value. Its message is the key followed by `predicate`.
    pub fn error(&self, predicate: &str) -> SettingsError {
        let start = if self.is_table() { self.key_start } else { self.value.span().start };
        error_at(self.text, start, format!("`{}` {predicate}", self.key))
    }

    pub fn must_be(&self, what: &str) -> SettingsError {
        self.error(&format!("must be {what}"))
    }

    pub fn unknown<'k>(&self, known: impl IntoIterator<Item = &'k str>) -> SettingsError {
        error_at(self.text, self.key_start, format!("unknown key `{}`; expected {}", self.key, alternatives(known)))
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn string(&self) -> Outcome<&str> {
        self.value.get_ref().as_str().ok_or_else(|| self.must_be("a string"))
    }

    pub fn boolean(&self) -> Outcome<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.must_be("`true` or `false`"))
    }

    pub fn number(&self, range: RangeInclusive<u32>) -> Outcome<u32> {
        let integer = self.value.get_ref().as_integer();
        let number = integer.and_then(|integer| u32::from_str_radix(integer.as_str(), integer.radix()).ok());
        let wanted = || self.must_be(&format!("a whole number from {} to {}", range.start(), range.end()));
        number.filter(|number| range.contains(number)).ok_or_else(wanted)
    }

    pub fn power_of_two(&self, range: RangeInclusive<u32>) -> Outcome<u32> {
        let wanted = || self.must_be(&format!("a power of two from {} to {}", range.start(), range.end()));
        self.number(range.clone()).ok().filter(|number| number.is_power_of_two()).ok_or_else(wanted)
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Outcome<T> {
        let chosen = choices.iter().find(|(name, _)| self.string().is_ok_and(|word| word == *name));
        chosen.map(|choice| choice.1).ok_or_else(|| self.must_be(&alternatives(choices.iter().map(|choice| choice.0))))
    }

    /// Returns the items of an array, each as a setting with the array's key.
    pub fn items(&self) -> Option<impl Iterator<Item = Self>> {
        let Self { text, key, key_start, value } = self;
        let item = |value: &Spanned<_>| Self { text, key: key.clone(), key_start: *key_start, value: value.clone() };
        Some(value.get_ref().as_array()?.iter().map(item))
    }
}
