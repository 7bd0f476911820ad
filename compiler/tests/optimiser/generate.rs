//! Random programs in the text form of three-address code. Each ends, stays inside its arrays and divides by no zero,
//! and reports what it computes by calling `emit`. Only a bounds check may stop it early.

use std::fmt::Write;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use mipskit_compiler::scalar::Comparison;

const WORDS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const WIDES: [&str; 2] = ["x", "y"];
/// `p` points at the start of one of the others, or of the caller's.
const ARRAYS: [&str; 5] = ["first", "second", "own", "p", "p"];
const ARRAY_BYTES: usize = 512;
const FUNCTIONS: usize = 4;
const CONSTANTS: [i32; 24] =
    [0, 0, 1, 1, 2, 3, 4, 7, 8, 10, 16, 24, 31, 32, 255, 1000, 0xffff, 0x8000, -1, -2, -7, -256, i32::MAX, i32::MIN];

pub fn program(seed: u64) -> String {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut generator = Generator { random, text: String::new(), labels: 0, counters: Vec::new(), function: 0 };
    _ = writeln!(generator.text, "global first[{ARRAY_BYTES}] static = 1, 2, 3\nglobal second[{ARRAY_BYTES}]");
    generator.text += "global g static = 5\nglobal k = -3\n";
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    generator.text
}

struct Generator {
    random: TestRng,
    text: String,
    labels: usize,
    /// Of the loops around the place, each with the label after its loop. All lie between -4 and 44.
    counters: Vec<(String, String)>,
    function: usize,
}

macro_rules! line {
    ($generator:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        _ = writeln!($generator.text, "    {line}");
    }};
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("L{}", self.labels)
    }

    fn word(&mut self) -> String {
        match self.below(10) {
            0..3 => self.pick(&CONSTANTS).to_string(),
            3 if !self.counters.is_empty() => self.pick(&self.counters.clone()).0,
            4 => self.pick(&["g", "k", "n"]).into(),
            _ => self.pick(&WORDS).into(),
        }
    }

    fn condition(&mut self) -> String {
        format!("{} {} {}", self.pick(&WORDS[..3]), self.pick(&Comparison::ALL).symbol(), self.word())
    }

    /// The last is `main`. Each calls only those before it, and itself with a smaller `n`.
    fn function(&mut self, number: usize) {
        self.function = number;
        let header =
            if number + 1 == FUNCTIONS { "main(a, b)".into() } else { format!("f{number}(n, a, b, p) static") };
        _ = writeln!(
            self.text,
            "function {header}\n    local own[{ARRAY_BYTES}]\n    local small[16]\n    i64 x, y\n    f64 r"
        );
        line!(self, "clear own, {ARRAY_BYTES} align 8\n    clear small, 16 align 8");
        if number + 1 == FUNCTIONS {
            line!(self, "n = a & 3\n    p = {}", self.pick(&ARRAYS[..3]));
        }
        line!(
            self,
            "c = a ^ 5\n    d = b\n    e = 0\n    f = 77\n    x = to_i64 a\n    y = unsigned_to_i64 b\n    r = 0.5"
        );
        let length = 4 + self.below(10);
        self.statements(length, 3);
        WORDS.iter().for_each(|word| line!(self, "c = c * 31\n    c = c + {word}"));
        if number + 1 == FUNCTIONS {
            line!(self, "call emit(g, k, x, y)\n    call dump(second)");
        } else if self.below(3) == 0 {
            let (done, op) = (self.label(), self.pick(&["+", "*", "-"]));
            line!(
                self,
                "if n <= 0 goto {done}\n    n = n - 1\n    t = call f{number}(n, c, a, p)\n    c = t {op} d\n{done}:"
            );
        }
        line!(self, "return c\nend");
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            match self.below(if depth == 0 { 15 } else { 22 }) {
                0..5 => self.arithmetic(),
                5 => self.wide_arithmetic(),
                6..11 => self.access(),
                11 => self.structure(),
                12 => line!(self, "call emit({})", self.word()),
                13 => self.call(),
                14 => self.leave(),
                15..17 => self.choice(depth - 1),
                17 => self.switch(depth - 1),
                18 => self.state_machine(depth - 1),
                _ => self.repetition(depth - 1),
            }
        }
    }

    fn some_statements(&mut self, depth: u32) {
        let count = self.below(4);
        self.statements(count, depth);
    }

    fn arithmetic(&mut self) {
        let (target, left, right) =
            (self.pick(&["a", "b", "c", "d", "e", "f", "g", "k"]), self.pick(&WORDS), self.word());
        match self.below(12) {
            0 => line!(self, "{target} = {} {left}", self.pick(&["neg", "not", "extend8", "extend16", "clz", "bswap"])),
            1 => line!(self, "{target} = {}", self.condition()),
            2 => line!(self, "t = {}\n    {target} = t ? {right} : {}", self.condition(), self.word()),
            3 => line!(
                self,
                "t = {right} | {}\n    {target} = {left} {} t",
                self.pick(&[1, 2, 4]),
                self.pick(&["/", "/u", "%", "%u"])
            ),
            4 => line!(self, "{target} = {left} {} {}", self.pick(&["/", "/u", "%", "%u"]), self.pick(&CONSTANTS[2..])),
            5 => line!(self, "{target} = {right}"),
            _ => {
                let op = self.pick(&["+", "+", "-", "-", "*", "&", "&", "|", "^", "<<", ">>", ">>u", "rotr"]);
                if self.below(4) == 0 {
                    line!(self, "{target} = {right} {op} {left}")
                } else {
                    line!(self, "{target} = {left} {op} {right}")
                }
            }
        }
    }

    fn wide_arithmetic(&mut self) {
        let (target, left, word) = (self.pick(&WIDES), self.pick(&WIDES), self.pick(&WORDS));
        let constant = i64::from(self.pick(&CONSTANTS[2..])) << self.pick(&[0, 0, 5, 31]);
        let right = if self.below(2) == 0 { format!("{constant}L") } else { self.pick(&WIDES).into() };
        match self.below(8) {
            0 => line!(self, "{target} = {}to_i64 {word}", self.pick(&["", "unsigned_"])),
            1 => line!(self, "{word} = {} {left}", self.pick(&["to_i32", "high"])),
            2 => line!(self, "{word} = {left} {} {right}", self.pick(&Comparison::ALL).symbol()),
            3 => line!(self, "{target} = {left} {} {}", self.pick(&["<<", ">>", ">>u"]), self.word()),
            4 => line!(self, "{target} = {left} {} {constant}L", self.pick(&["/", "/u", "%", "%u"])),
            5 => line!(
                self,
                "r = to_f64 {word}\n    r = r {} {}\n    {word} = to_i32 r",
                self.pick(&["*", "/", "-"]),
                self.pick(&["2.0", "0.25", "3.0"])
            ),
            _ => line!(self, "{target} = {left} {} {right}", self.pick(&["+", "-", "*", "&", "|", "^"])),
        }
    }

    fn access(&mut self) {
        let (array, (width, shift)) =
            (self.pick(&ARRAYS), self.pick(&[("i32", 2), ("i32", 2), ("u8", 0), ("i8", 0), ("i16", 1)]));
        match self.below(4) {
            0 => line!(self, "t = {}", self.below(3)),
            1 => line!(self, "t = {} & 15", self.pick(&WORDS)),
            _ if self.counters.is_empty() => line!(self, "t = 1"),
            _ => {
                let counters = self.counters.clone();
                line!(self, "t = {} + {}", self.pick(&counters).0, 4 + self.below(3));
                if self.below(4) == 0 {
                    line!(self, "t = t + {}\n    t = t + 4", self.pick(&counters).0);
                }
                if self.below(8) == 0 {
                    line!(self, "check t, {}", self.pick(&[40, 100, 100, 100]));
                }
            }
        }
        line!(self, "t = t << {shift}");
        let word = self.pick(&WORDS);
        if self.below(2) == 0 {
            line!(self, "{word} = {width} {array}[t]")
        } else {
            line!(self, "{width} {array}[t] = {word}")
        }
    }

    fn structure(&mut self) {
        let (width, size) = self.pick(&[("i32", 4), ("i32", 4), ("u16", 2), ("i8", 1), ("i64", 8)]);
        let (offset, value) =
            (size * self.below(16 / size), if size == 8 { self.pick(&WIDES) } else { self.pick(&WORDS) });
        match self.below(8) {
            6 => line!(self, "call memcpy(small, {}, {})", self.pick(&ARRAYS), self.pick(&[3, 8, 13])),
            7 => line!(
                self,
                "call memset({}, {}, {})",
                self.pick(&ARRAYS),
                self.pick(&[0, 0, 9]),
                self.pick(&[5, 30, 200])
            ),
            0 => line!(self, "copy small, {}, {} align 4", self.pick(&ARRAYS), self.pick(&[4, 8, 16])),
            1 => line!(self, "copy {}, small, {} align 4", self.pick(&ARRAYS), self.pick(&[6, 12, 16])),
            2 | 3 => line!(self, "{value} = {width} small[{offset}]"),
            _ => line!(self, "{width} small[{offset}] = {value}"),
        }
    }

    fn call(&mut self) {
        if self.function > 0 && self.counters.len() < 2 {
            let (callee, target) = (self.below(self.function), self.pick(&WORDS));
            line!(
                self,
                "{target} = call f{callee}({}, {}, {}, {})",
                self.below(3),
                self.word(),
                self.word(),
                self.pick(&ARRAYS)
            );
        }
    }

    fn leave(&mut self) {
        if !self.counters.is_empty() {
            line!(self, "if {} goto {}", self.condition(), self.pick(&self.counters.clone()).1);
        }
    }

    fn choice(&mut self, depth: u32) {
        let (otherwise, done) = (self.label(), self.label());
        for _ in 0..=self.below(2) {
            line!(self, "if {} goto {otherwise}", self.condition());
        }
        self.some_statements(depth);
        line!(self, "goto {done}\n{otherwise}:");
        self.some_statements(depth);
        line!(self, "{done}:");
    }

    fn switch(&mut self, depth: u32) {
        let [first, second, done] = [(); 3].map(|()| self.label());
        line!(
            self,
            "t = {} & {}\n    switch t, 0: {first}, 2 to 4: {second}, 9: {done}",
            self.word(),
            self.pick(&[1, 7, 15])
        );
        for label in [first, second, done] {
            self.some_statements(depth);
            line!(self, "{label}:");
        }
    }

    fn state_machine(&mut self, depth: u32) {
        let [top, first, second, third, step, done] = [(); 6].map(|()| self.label());
        let (counter, state) = (format!("i{top}"), format!("s{top}"));
        line!(self, "{counter} = 0\n    {state} = {}", self.pick(&["0", "1", "2", "n"]));
        line!(self, "{top}:\n    if {counter} >= 9 goto {done}\n    if {state} == 4 goto {done}");
        line!(self, "switch {state}, 0: {first}, 1: {second}, {}: {third}", self.pick(&["2", "2 to 3"]));
        self.counters.push((counter.clone(), done.clone()));
        for next in [&first, &second, &third, &step] {
            self.some_statements(depth.min(1));
            line!(self, "if {} goto {step}", self.condition());
            line!(self, "{state} = {}", self.pick(&["0", "0", "1", "1", "2", "2", "3", "4", "n"]));
            line!(self, "goto {step}\n{next}:");
        }
        self.counters.pop();
        line!(self, "{counter} = {counter} + 1\n    goto {top}\n{done}:\n    {} = {state}", self.pick(&WORDS));
    }

    fn repetition(&mut self, depth: u32) {
        let [top, middle, done] = [(); 3].map(|()| self.label());
        let (counter, limit) = (format!("i{top}"), format!("n{top}"));
        for bound in [&counter, &limit] {
            if self.below(2) == 0 {
                line!(self, "{bound} = {}", self.pick(&[0, 0, 1, 4, 8, 24, 33]))
            } else {
                line!(self, "{bound} = {} & 31", self.pick(&WORDS))
            }
        }
        let (step, test) = self.pick(&[
            (1, "<"),
            (1, "<"),
            (1, "<="),
            (1, "<u"),
            (2, "<"),
            (4, "<=u"),
            (3, "<"),
            (-1, ">"),
            (-1, ">="),
            (-2, ">"),
            (-1, ">u"),
        ]);
        let tests_first = self.below(4) != 0 || test == ">u";
        if tests_first && self.below(12) == 0 {
            // A second way in.
            line!(self, "if {counter} == 4 goto {middle}");
        }
        line!(self, "{top}:");
        if tests_first {
            line!(self, "ifFalse {counter} {test} {limit} goto {done}\n{middle}:");
        }
        self.counters.push((counter.clone(), done.clone()));
        let length = 1 + self.below(4);
        self.statements(length, depth);
        self.counters.pop();
        line!(self, "{counter} = {counter} + {step}");
        if tests_first {
            line!(self, "goto {top}")
        } else {
            line!(self, "if {counter} {test} {limit} goto {top}")
        }
        line!(self, "{done}:");
        if self.below(3) == 0 {
            line!(self, "{} = {counter}", self.pick(&WORDS));
        }
    }
}
