//! Statements that branch and loop.

use super::arithmetic::WIDES;
use super::{CONSTANTS, Generator};
use crate::ENDLESS;

/// The steps of counted loops, each with a test that ends the loop.
const COUNTINGS: [(i32, &str); 11] = [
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
];

impl Generator {
    pub(super) fn leave(&mut self) {
        if !self.scope.counters.is_empty() {
            line!(self, "if {} goto {}", self.condition(), self.dice.pick(&self.scope.counters).1);
        }
    }

    pub(super) fn choice(&mut self) {
        let [otherwise, done] = self.labels();
        for _ in 0..=self.dice.below(2) {
            // A test of `n` is the same on every trip of a loop.
            let condition = if self.dice.one_in(4) { "n > 1".into() } else { self.condition() };
            line!(self, "if {condition} goto {otherwise}");
        }
        self.statements(1..=2);
        line!(self, "goto {done}; {otherwise}:");
        self.statements(0..=1);
        line!(self, "{done}:");
    }

    /// Sets a flag on one of two paths, and combines it with a word where they meet.
    pub(super) fn flag(&mut self) {
        let ([done], word, op) = (self.labels(), self.variable(), self.pick(&["|", "^"]));
        line!(self, "z = 0; if {} goto {done}; z = {}", self.condition(), self.pick(&[1, 4, -1]));
        line!(self, "call emit({word}); {} = d + 1; {done}:; {word} = {word} {op} z", self.variable());
    }

    /// Writes arms that begin alike, and then a branch and a load whose results one of the arms has settled.
    pub(super) fn twin_arms(&mut self) {
        let [otherwise, joined, done] = self.labels();
        let (shared, word) = (format!("z = {} * {}", self.variable(), self.word()), self.variable());
        line!(self, "m = k; if {} goto {otherwise}; {shared}; {word} = z + m; m = 1", self.condition());
        self.pick(&[Self::report, Self::access])(self);
        line!(
            self,
            "goto {joined}; {otherwise}:; {shared}; {word} = {word} - z; m = 0; {joined}:; {word} = {word} + k"
        );
        line!(self, "if m == {} goto {done}", self.pick(&["0", "0", "n"]));
        self.access();
        line!(self, "{done}:");
    }

    pub(super) fn interval(&mut self) {
        let ([done], tested) = (self.labels(), self.variable());
        for tests in [["<", "<=", "<u"], [">", ">=", ">u"]] {
            line!(self, "if {tested} {} {} goto {done}", self.pick(&tests), self.pick(&CONSTANTS));
        }
        self.access();
        line!(self, "{done}:");
    }

    /// Writes a chain of tests of one word against constants.
    pub(super) fn chain(&mut self) {
        let [hit, done] = self.labels();
        line!(self, "z = {} {}", self.variable(), self.pick(&["& 15", "% 9", "+ 0"]));
        for _ in 0..4 + self.dice.below(3) {
            let (test, target) =
                (self.pick(&["==", "==", "==", "==", "==", "<u", ">"]), self.pick(&[&hit, &hit, &hit, &done]));
            line!(self, "if z {test} {} goto {target}", self.pick(&[0, 1, 2, 3, 5, 8, 9, 13, 31, 32, -1, -4]));
        }
        line!(self, "goto {done}; {hit}:");
        self.report();
        line!(self, "{done}:");
    }

    pub(super) fn switch(&mut self) {
        let labels: [String; 5] = self.labels();
        let [first, second, third, fourth, done] = &labels;
        line!(self, "t = {} & {}", self.word(), self.pick(&[1, 7, 15]));
        line!(self, "switch t, 0: {first}, 1: {third}, 2 to 4: {second}, 5: {fourth}, 6: {first}, 9: {done}");
        for label in &labels {
            self.statements(0..=1);
            if self.dice.one_in(2) {
                line!(self, "goto {done}");
            }
            line!(self, "{label}:");
        }
    }

    /// Writes a switch that only chooses a constant.
    pub(super) fn table(&mut self) {
        let ([done], arms, word) = (self.labels(), self.labels::<5>(), self.variable());
        let lowest = self.pick(&[0, 0, -2, 3]);
        let cases: Vec<String> = (lowest..).zip(&arms).map(|(value, arm)| format!("{value}: {arm}")).collect();
        line!(self, "t = {} % 8; z = 9; switch t, {}; goto {done}", self.variable(), cases.join(", "));
        for arm in arms {
            line!(self, "{arm}:; z = {}; goto {done}", self.pick(&CONSTANTS));
        }
        line!(self, "{done}:; {word} = {word} + z");
    }

    pub(super) fn state_machine(&mut self) {
        let [top, first, second, third, step, done] = self.labels();
        let (counter, state) = (format!("i{top}"), format!("s{top}"));
        line!(self, "{counter} = 0; {state} = {}", self.pick(&["0", "1", "2", "n"]));
        line!(self, "{top}:; if {counter} >= 20 goto {done}; if {state} == 4 goto {done}");
        line!(self, "switch {state}, 0: {first}, 1: {second}, {}: {third}", self.pick(&["2", "2 to 3"]));
        for next in [&first, &second, &third, &step] {
            self.loop_body(&counter, &done, 0..=1);
            line!(self, "if {} goto {step}", self.condition());
            line!(self, "{state} = {}", self.pick(&["0", "0", "1", "1", "2", "2", "3", "4", "n"]));
            line!(self, "goto {step}; {next}:");
        }
        line!(self, "{counter} = {counter} + 1; goto {top}; {done}:; {} = {state}", self.variable());
    }

    fn loop_body(&mut self, counter: &str, done: &str, counts: std::ops::RangeInclusive<usize>) {
        self.scope.counters.push((counter.into(), done.into()));
        self.statements(counts);
        self.scope.counters.pop();
    }

    pub(super) fn counted_loop(&mut self) {
        let [top, middle, done] = self.labels();
        let (counter, limit, (step, test)) = (format!("i{top}"), format!("n{top}"), self.pick(&COUNTINGS));
        // Most loops start at their near end, so that they make some trips. Inner loops make fewer.
        let ends = if (step > 0) != self.dice.one_in(8) { [&counter, &limit] } else { [&limit, &counter] };
        let (mask, far) = if self.scope.counters.is_empty() { (31, [3, 4, 8, 24, 33]) } else { (7, [2, 3, 4, 7, 12]) };
        for (end, mask, constants) in [(ends[0], 3, [0, 0, 0, 1, 4]), (ends[1], mask, far)] {
            if self.dice.one_in(2) {
                line!(self, "{end} = {}", self.pick(&constants));
            } else {
                line!(self, "{end} = {} & {mask}", self.variable());
            }
        }
        let tests_first = !self.dice.one_in(4) || test == ">u";
        if tests_first && self.dice.one_in(12) {
            // A second way in makes the loop irreducible.
            line!(self, "if {counter} == 2 goto {middle}");
        }
        line!(self, "{top}:");
        if tests_first {
            line!(self, "ifFalse {counter} {test} {limit} goto {done}; {middle}:");
        }
        self.loop_body(&counter, &done, 1..=3);
        let repeat = if tests_first { String::new() } else { format!("if {counter} {test} {limit} ") };
        line!(self, "{counter} = {counter} + {step}; {repeat}goto {top}; {done}:");
        if self.dice.one_in(3) {
            line!(self, "{} = {counter}", self.variable());
        }
    }

    /// Writes a loop with a 64-bit counter.
    pub(super) fn wide_loop(&mut self) {
        self.require(WIDES);
        let [top, done] = self.labels();
        let (wide, counter) = (format!("w{top}"), format!("i{top}"));
        let (start, step, test) = self.pick(&[(0, 1, "< 20L"), (-3, 2, "<= 17L"), (19, -1, "> 0L"), (1, 1, "!= 18L")]);
        line!(self, "{wide} = {start}L; {top}:; {counter} = to_i32 {wide}; x = x + {wide}");
        self.loop_body(&counter, &done, 1..=2);
        line!(self, "{wide} = {wide} + {step}L; if {wide} {test} goto {top}; {done}:");
    }

    /// Writes a loop that never ends, though most look as if they would: their counters wrap round or miss the limit.
    pub(super) fn endless_loop(&mut self) {
        let [top, done] = self.labels();
        let (limit, step, test) = self.pick(&[
            ("n | 1", 2, "!="),
            ("n | 2147483647", 1, "<="),
            ("n | -1", 4, "<=u"),
            ("n | 2147483647", 2, "<"),
            ("n >> 8", -1, ">=u"),
            ("n", 0, "<="),
        ]);
        line!(self, "if {} goto {done}; call emit({ENDLESS}); m = {limit}", self.condition());
        let start = if step > 0 { self.pick(&[0, 2_147_483_600]) } else { 0 };
        line!(self, "z = {start}; {top}:; ifFalse z {test} m goto {done}");
        for _ in 0..self.dice.below(3) {
            self.pick(&[Self::arithmetic, Self::arithmetic, Self::access, Self::report])(self);
        }
        line!(self, "z = z + {step}; goto {top}; {done}:");
    }
}
