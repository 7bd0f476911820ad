//! Statements that compute with words, 64-bit integers and floats.

use mipskit_compiler::scalar::Comparison;

use super::{CONSTANTS, Generator};

/// These lines declare `x` and `y`, and `r`.
pub const WIDES: &str = "i64 x, y; x = 0x123456789L; y = -77L";
pub const REAL: &str = "f64 r, s; r = 0.5";

const DIVISIONS: [&str; 4] = ["/", "/u", "%", "%u"];

impl Generator {
    pub(super) fn arithmetic(&mut self) {
        let (target, left, right) =
            (self.pick(&["a", "b", "c", "d", "e", "f", "g", "k"]), self.variable(), self.word());
        let op = self.pick(&["+", "+", "-", "-", "*", "&", "&", "|", "^", "<<", ">>", ">>u", "rotr"]);
        match self.dice.below(13) {
            0 => line!(self, "{target} = {} {left}", self.pick(&["neg", "not", "extend8", "extend16", "clz", "bswap"])),
            1 => line!(self, "{target} = {}", self.condition()),
            2 => line!(self, "t = {}; {target} = t ? {right} : {}", self.condition(), self.word()),
            3 => line!(self, "t = {right} | {}; {target} = {left} {} t", self.pick(&[1, 2, 4]), self.pick(&DIVISIONS)),
            4 => line!(self, "{target} = {left} {} {}", self.pick(&DIVISIONS), self.pick(&CONSTANTS[2..])),
            5 => line!(self, "{target} = {right}"),
            6 => line!(self, "t = {left} & 65535; t = t {op} {right}; {target} = extend8 t"),
            7 => line!(self, "{target} = {right} {op} {left}"),
            _ => line!(self, "{target} = {left} {op} {right}"),
        }
    }

    pub(super) fn wide_arithmetic(&mut self) {
        self.require(WIDES);
        let (target, left, word) = (self.pick(&["x", "y"]), self.pick(&["x", "y"]), self.variable());
        let constant = i64::from(self.pick(&CONSTANTS[2..])) << self.pick(&[0, 0, 5, 31]);
        let right = if self.dice.one_in(2) { format!("{constant}L") } else { self.pick(&["x", "y"]).into() };
        line!(self, "{} = {}to_i64 {}", self.pick(&["x", "y"]), self.pick(&["", "unsigned_"]), self.variable());
        for _ in 0..2 {
            match self.dice.below(7) {
                0 => line!(self, "{word} = {} {left}", self.pick(&["to_i32", "high"])),
                1 => line!(self, "{word} = {left} {} {right}", self.pick(&Comparison::ALL).symbol()),
                2 => line!(self, "{target} = {left} {} {}", self.pick(&["<<", ">>", ">>u"]), self.word()),
                3 => line!(self, "{target} = {left} {} {constant}L", self.pick(&DIVISIONS)),
                _ => line!(self, "{target} = {left} {} {right}", self.pick(&["+", "-", "*", "&", "|", "^"])),
            }
        }
    }

    /// Every step is a weighted mean, so `r` stays within the range of a word.
    pub(super) fn real_arithmetic(&mut self) {
        self.require(REAL);
        let word = self.variable();
        match self.dice.below(5) {
            0 => line!(self, "s = to_f64 {word}; s = s / {}; r = r * 0.5; r = r - s", self.pick(&["4.0", "-3.0"])),
            1 => line!(self, "s = to_f64 {word}; {word} = r {} s", self.pick(&Comparison::ALL).symbol()),
            2 => {
                self.index(3);
                self.add("reals[t] = r");
            }
            _ => {
                self.index(3);
                self.add("s = f64 reals[t]; s = s * 0.25; r = r * 0.5; r = r + s");
            }
        }
    }

    pub(super) fn sum_of_products(&mut self) {
        let sum = self.variable();
        for _ in 0..2 + self.dice.below(2) {
            self.index(2);
            line!(self, "t = {}[t]; t = t * {}; {sum} = {sum} + t", self.array(), self.pick(&["n", "g", "k"]));
        }
    }
}
