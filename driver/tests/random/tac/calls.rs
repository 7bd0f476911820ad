//! Statements that call the program's own functions and the library's.

use super::Generator;
use super::memory::SMALL;

const STRINGS: [&str; 5] = [r#""""#, r#""a""#, r#""ab""#, r#""abcab""#, r#""bcabcabcabc""#];

impl Generator {
    fn qualities(&mut self) -> &'static str {
        self.pick(&["static", "static", "static noinline", "static inline", "", "noinline"])
    }

    /// Calls a function that is made of random statements. It may call itself with a smaller `n`.
    pub(super) fn call(&mut self) {
        if self.scope.call_depth >= 2 || self.scope.counters.len() >= 2 {
            return self.arithmetic();
        }
        if self.scope.callees.is_empty() {
            let name = self.name("work");
            let header = format!("{name}(n, a, b, p) {}", self.qualities());
            self.function(&header, self.scope.call_depth + 2, |callee| {
                callee.work();
                if callee.dice.one_in(3) {
                    let ([done], op) = (callee.labels(), callee.pick(&["+", "*", "-"]));
                    line!(
                        callee,
                        "if n <= 0 goto {done}; n = n - 1; t = call {name}(n, c, a, p); c = t {op} d; {done}:"
                    );
                }
                callee.add("return c");
            });
            self.scope.callees.push(name);
        }
        let (callee, count) = (self.dice.pick(&self.scope.callees), self.dice.below(3));
        line!(self, "{} = call {callee}({count}, {}, {}, {})", self.variable(), self.word(), self.word(), self.array());
    }

    /// Calls a short function twice: one that is recursive, that ends in a call, or that has many arguments.
    pub(super) fn helper_call(&mut self) {
        let name = self.name("helper");
        let header = format!("{name}(n, a, b, c, d, e) {}", self.qualities());
        self.function(&header, self.scope.call_depth + 1, |helper| {
            helper.add("f = a + e");
            helper.arithmetic();
            let ([base], op) = (helper.labels(), helper.pick(&["+", "*", "^"]));
            let again = format!("if n <= 0 goto {base}; n = n - 1; t = call {name}(n, b, c, a, f, d)");
            match helper.dice.below(6) {
                0 => line!(helper, "{again}; return t"),
                1 => line!(helper, "{again}; t = t {op} a; return t"),
                2 => line!(helper, "{again}; v = call {name}(n, t, b, c, d, 1); t = t - v; return t"),
                3 => line!(helper, "if a == b goto {base}; t = call emit(f); return t"),
                4 => line!(helper, "f = f {op} g"),
                _ => {}
            }
            line!(helper, "{base}:; f = f {op} b; return f");
        });
        let arguments = format!("n, {}", [(); 5].map(|()| self.word()).join(", "));
        line!(self, "z = call {name}({arguments})");
        if self.dice.one_in(2) {
            self.access();
        }
        line!(self, "v = call {name}({arguments}); {} = z + v", self.variable());
    }

    /// Calls, in a loop, a function that usually has little to do and otherwise much.
    pub(super) fn guarded_call(&mut self) {
        if self.scope.call_depth >= 2 || self.scope.counters.len() >= 2 {
            return self.arithmetic();
        }
        let name = self.name("guarded");
        let header = format!("{name}(n, a, b, p) {}", self.qualities());
        self.function(&header, self.scope.call_depth + 2, |callee| {
            let [slow] = callee.labels();
            line!(callee, "t = a & 3; if t == {} goto {slow}", callee.pick(&["1", "n", "g"]));
            line!(callee, "{}; t = a + g; return t; {slow}:", callee.pick(&["g = g + b", "k = b", "b = 0"]));
            callee.work();
            (0..12).for_each(|_| callee.add("c = c * 5; t = c >> 7; c = c ^ t; t = c & 60; v = i32 p[t]; c = c + v"));
            callee.add("return c");
        });
        let ([top], array) = (self.labels(), self.array());
        line!(
            self,
            "m = n; {top}:; v = call {name}(n, m, {}, {array}); v = call {name}(n, v, m, {array})",
            self.word()
        );
        line!(self, "m = m - 1; if m >= 0 goto {top}; {word} = {word} + v", word = self.variable());
    }

    /// Sometimes calls a function that cannot return, since it fails a bounds check.
    pub(super) fn fatal_call(&mut self) {
        let ([done], name) = (self.labels(), self.name("fail"));
        let header = format!("{name}(a) {}", self.qualities());
        self.function(&header, self.scope.call_depth + 1, |callee| callee.add("call emit(a); check a, a; trap"));
        line!(self, "t = {} & 7; if t != 1 goto {done}; call {name}({})", self.variable(), self.word());
        self.report();
        line!(self, "{done}:");
    }

    /// Passes a structure by value to a function that changes its own copy.
    pub(super) fn structure_call(&mut self) {
        let (name, words) = (self.name("take"), self.pick(&[1, 2, 3, 4, 7]));
        let header = format!("{name}(a, s[{}] align 4, b) {}", 4 * words, self.qualities());
        self.function(&header, self.scope.call_depth + 1, |callee| {
            let [first, second, third] = [(); 3].map(|()| 4 * callee.dice.below(words));
            line!(callee, "t = s[{first}]; t = t + a; s[{second}] = t; second[{second}] = b");
            line!(callee, "v = s[{third}]; t = t * v; return t");
        });
        let source = if words <= 4 { self.pick(&["small", "left", "p"]) } else { self.array() };
        if source == "small" {
            self.require(SMALL);
            line!(self, "small[{}] = {}", 4 * self.dice.below(4), self.word());
        }
        line!(self, "param {}; param {source}, {}; param {}", self.word(), 4 * words, self.word());
        line!(self, "{} = call {name}, 3", self.variable());
    }

    /// Nothing writes the second half of `text`, so the string in it always ends.
    pub(super) fn string_call(&mut self) {
        let (word, constant) = (self.variable(), self.pick(&STRINGS));
        line!(self, "w = {} & {}; w = text + w", self.variable(), self.pick(&[0, 3]));
        let pair = if self.dice.one_in(4) { format!("{constant}, w") } else { format!("w, {constant}") };
        // Only the sign of a comparison's result is defined.
        let sign = format!("t = v > 0; v = v < 0; t = t - v; {word} = {word} + t");
        match self.dice.below(9) {
            0 => line!(self, "v = {} & 3; v = v + {}; u8 w[1] = v", self.variable(), self.pick(&[0, 96, 96, 200])),
            1 => line!(self, "call strcpy(w, {constant})"),
            2 | 3 => line!(self, "v = call strcmp({pair}); {sign}"),
            4 => line!(self, "v = call strncmp({pair}, {}); {sign}", self.dice.below(5)),
            5 => line!(self, "v = call memcmp(w, {}, {}); {sign}", STRINGS[4], self.dice.below(9)),
            6 => line!(self, "call memmove(w, text, {}); {word} = call abs({word})", self.dice.below(9)),
            7 => line!(self, "t = call strlen({constant}); v = call strlen(w); {word} = t + v"),
            _ => {
                let [top, done] = self.labels();
                line!(
                    self,
                    "z = 0; {top}:; m = call strlen(w); if z >= m goto {done}; v = u8 w[z]; {word} = {word} + v"
                );
                if self.dice.one_in(3) {
                    self.add("v = v & 1; u8 w[2] = v");
                }
                line!(self, "z = z + 1; goto {top}; {done}:");
            }
        }
    }
}
