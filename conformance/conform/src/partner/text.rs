//! Writes lines of the partner's assembly, in forms that mean the same in every dialect.

use std::fmt::{Display, Write};

use mipskit_isa::Resource;

use super::Site;
use crate::abi::Place;
use crate::program::Object;

/// Returns a garbage word. As an address it is unmapped and misaligned, as a number it is huge, and no two places get
/// the same word.
pub fn garbage(index: u32) -> u32 {
    0xde00_0001 | (index % 251 + 1) << 16 | (index * 7 % 255 + 1) << 8 | (index * 4 % 256)
}

#[derive(Default)]
pub struct Text {
    pub text: String,
    pub sites: Vec<(u32, Site)>,
    lines: u32,
}

impl Text {
    fn raw(&mut self, line: impl Display) {
        self.lines += 1;
        let _ = writeln!(self.text, "{line}");
    }

    pub fn line(&mut self, line: impl Display) {
        self.raw(format_args!("\t{line}"));
    }

    pub fn label(&mut self, label: impl Display) {
        self.raw(format_args!("{label}:"));
    }

    pub fn comment(&mut self, comment: impl Display) {
        self.raw(format_args!("# {comment}"));
    }

    pub fn paragraph(&mut self, comment: impl Display) {
        self.raw("");
        self.comment(comment);
    }

    /// Says what the lines from here on are for.
    pub fn site(&mut self, site: Site) {
        self.sites.push((self.lines + 1, site));
    }

    pub fn constant(&mut self, register: impl Display, value: u32) {
        self.line(format_args!("li {register}, {}", value as i32));
    }

    pub fn move_stack_pointer(&mut self, bytes: i32) {
        if bytes != 0 {
            self.line(format_args!("addiu $sp, $sp, {bytes}"));
        }
    }

    /// Copies a word into `$k0`.
    pub fn fetch(&mut self, place: Place) {
        match place {
            Place::Register(register) if register.as_float().is_some() => {
                self.line(format_args!("mfc1 $k0, {register}"));
            }
            Place::Register(register) => self.line(format_args!("move $k0, {register}")),
            Place::Stack(offset) => self.line(format_args!("lw $k0, {offset}($sp)")),
        }
    }

    /// Copies `$k0` to a place.
    pub fn deliver(&mut self, place: Place) {
        match place {
            Place::Register(register) if register.as_float().is_some() => {
                self.line(format_args!("mtc1 $k0, {register}"));
            }
            Place::Register(register) => self.line(format_args!("move {register}, $k0")),
            Place::Stack(offset) => self.line(format_args!("sw $k0, {offset}($sp)")),
        }
    }

    pub fn set(&mut self, place: Place, value: u32) {
        match place {
            Place::Register(register) if register.as_integer().is_some() => self.constant(register, value),
            _ => {
                self.constant("$k0", value);
                self.deliver(place);
            }
        }
    }

    pub fn spoil(&mut self, register: Resource) {
        self.set(Place::Register(register), garbage(register.index() as u32));
    }

    /// Compares the bits `mask` of a place with those of `value`. It loads the two into `$k0` and `$k1`, and then
    /// writes the instruction `on_difference`, which tests them.
    pub fn compare(&mut self, place: Place, (value, mask): (u32, u32), on_difference: &str) {
        if mask == 0 {
            return;
        }
        self.fetch(place);
        if mask != !0 {
            self.constant("$k1", mask);
            self.line("and $k0, $k0, $k1");
        }
        self.compare_fetched(value & mask, on_difference);
    }

    pub fn compare_fetched(&mut self, value: u32, on_difference: &str) {
        self.constant("$k1", value);
        self.line(on_difference);
    }

    /// Compares each field of an object, whose address `locate` puts in `$k0`.
    pub fn compare_object(&mut self, object: &Object, locate: impl Fn(&mut Self), on_difference: &str) {
        for field in &object.fields {
            let (load, mask) = match field.value.ty.size() {
                1 => ("lbu", 0xff),
                2 => ("lhu", 0xffff),
                _ => ("lw", !0),
            };
            for (word, offset) in field.value.words().into_iter().zip([field.offset, field.offset + 4]) {
                locate(self);
                self.line(format_args!("{load} $k0, {offset}($k0)"));
                self.compare_fetched(word & mask, on_difference);
            }
        }
    }

    /// Writes all of an object, its padding too, at the address in `$k0`.
    pub fn store_object(&mut self, object: &Object) {
        for (offset, byte) in object.bytes().into_iter().enumerate() {
            self.constant("$k1", byte.into());
            self.line(format_args!("sb $k1, {offset}($k0)"));
        }
    }

    /// Runs one of the partner's routines. This is a jump and not a call, so the convention checker takes its work for
    /// the caller's own.
    pub fn visit(&mut self, routine: &str) {
        let back = self.lines;
        self.line(format_args!("la $k1, suite_back_{back}"));
        self.line(format_args!("j {routine}"));
        self.label(format_args!("suite_back_{back}"));
    }
}

/// Returns the instruction that ends the run if `$k0` and `$k1` differ. Its comment is the promise that was broken.
pub fn trap(promise: impl Display) -> String {
    format!("tne $k0, $k1\t# {promise}")
}
