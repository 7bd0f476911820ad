//! Supplies keys to the devices, from the script of `--keys` or else from standard input.

use std::str::FromStr;
use std::sync::Arc;

use super::Bus;
use crate::Wanted;

/// Keys that arrive together are this many instructions apart for a program that does not ask for each one.
const INSTRUCTIONS_PER_KEY: u64 = 5000;

/// A script of keys, each with the count of instructions at which it arrives. It is parsed from `N:TEXT,N:TEXT`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keys(Arc<[(u64, u8)]>);

impl FromStr for Keys {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut keys = Vec::new();
        while !rest.is_empty() {
            let entry = rest.split(',').next().unwrap_or_default();
            let Some((count, _)) = entry.split_once(':') else {
                return Err(format!("`{entry}` is not N:TEXT, as in `1000:a`; a comma in a text is written `\\,`"));
            };
            let time = count.trim().replace('_', "").parse::<u64>();
            let time = time.map_err(|_| format!("`{count}` is not a count of instructions"))?;
            let (text, after) = unescape(&rest[count.len() + 1..])?;
            if text.is_empty() {
                return Err(format!("there is no text after `{count}:`"));
            }
            keys.extend(text.into_iter().map(|key| (time, key)));
            rest = after;
        }
        keys.sort_by_key(|&(time, _)| time);
        Ok(Self(keys.into()))
    }
}

/// Returns the keys up to the first comma that has no backslash, and the text after that comma.
fn unescape(text: &str) -> Result<(Vec<u8>, &str), String> {
    let (mut keys, mut rest) = (Vec::new(), text.as_bytes());
    let hex = |digit: u8| char::from(digit).to_digit(16);
    loop {
        let (key, length) = match *rest {
            [] => return Ok((keys, "")),
            [b',', ..] => return Ok((keys, &text[text.len() - rest.len() + 1..])),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b'e', ..] => (27, 2),
            [b'\\', key @ (b'\\' | b','), ..] => (key, 2),
            [b'\\', b'x', high, low, ..] if let Some((high, low)) = hex(high).zip(hex(low)) => {
                ((high * 16 + low) as u8, 4)
            }
            [b'\\', ..] => return Err(r"a backslash must start one of \n, \t, \r, \b, \e, \xHH, \, and \\".into()),
            [key, ..] => (key, 1),
        };
        keys.push(key);
        rest = &rest[length..];
    }
}

#[derive(Clone)]
pub struct KeySource {
    script: Option<Keys>,
    /// The number of the script's keys that have been taken.
    position: usize,
    /// The count of instructions before which a person could not have typed the next key.
    next_key_at: u64,
    /// The program reads the keyboard's registers, so the keypad leaves any key that is not a digit to the keyboard.
    pub has_keyboard: bool,
}

impl KeySource {
    pub fn new(script: Option<Keys>) -> Self {
        Self { script, position: 0, next_key_at: 0, has_keyboard: false }
    }
}

impl Bus<'_> {
    /// Returns the next key, if it has arrived.
    pub(super) fn peek_key(&mut self) -> Result<Option<u8>, Wanted> {
        let Some(Keys(script)) = &self.keys.script else {
            // In a replay, it is already known when the person's next key will come.
            if let Some(time) = self.console.input.next_arrival() {
                self.has_reached(time);
            }
            return self.console.poll_byte();
        };
        let next = script.get(self.keys.position).copied();
        Ok(next.filter(|&(time, _)| self.has_reached(time)).map(|(_, key)| key))
    }

    /// Returns the next key, but only once the program has had time to deal with the previous one.
    pub(super) fn peek_paced_key(&mut self) -> Result<Option<u8>, Wanted> {
        if self.has_reached(self.keys.next_key_at) { self.peek_key() } else { Ok(None) }
    }

    /// Takes the key that has just been peeked at.
    pub(super) fn take_key(&mut self) -> Result<(), Wanted> {
        let has_own_time = match &self.keys.script {
            Some(Keys(script)) => matches!(script[self.keys.position..], [taken, next, ..] if next.0 > taken.0),
            None => self.console.read_byte().map(|_| false)?,
        };
        self.keys.position += 1;
        self.keys.next_key_at = self.now + if has_own_time { 1 } else { INSTRUCTIONS_PER_KEY };
        self.next_event = self.next_event.min(self.keys.next_key_at);
        Ok(())
    }
}
