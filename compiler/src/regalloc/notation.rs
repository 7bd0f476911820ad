//! The JSON form of registers and kinds. A value is written as its number, and a physical register as its name.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::mips::code::{Kind, Register};

const KINDS: [&str; 3] = ["word", "single", "double"];

impl Serialize for Register {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.checked_sub(Self::FIRST_VIRTUAL) {
            Some(number) => serializer.serialize_u32(number),
            None => serializer.collect_str(self),
        }
    }
}

/// Only physical registers are read, since an answer names no values.
impl<'de> Deserialize<'de> for Register {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        physical_register(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

pub fn physical_register(name: &str) -> Result<Register, String> {
    static NAMES: std::sync::LazyLock<Vec<String>> =
        std::sync::LazyLock::new(|| (0..Register::FIRST_VIRTUAL).map(|number| Register(number).to_string()).collect());
    let number = NAMES.iter().position(|known| known == name);
    number.map(|number| Register(number as u32)).ok_or_else(|| format!("`{name:.40}` is no register"))
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(KINDS[*self as usize])
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = [Self::Word, Self::Single, Self::Double].into_iter().find(|&kind| KINDS[kind as usize] == name);
        known.ok_or_else(|| D::Error::unknown_variant(&name, &KINDS))
    }
}
