//! Random programs in the text form of three-address code. Each stays inside its arrays and divides by no zero. It ends,
//! unless a bounds check stops it first or it enters a loop that is endless on purpose.
//!
//! Each program draws on a few kinds of statement only (Groce and others, "Swarm Testing"). So a short program still
//! has the same kind several times, and the passes for that kind meet each other.

/// Adds a formatted line to the program. A `; ` in it begins another line.
macro_rules! line {
    ($generator:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        $generator.add(&line);
    }};
}

mod arithmetic;
mod calls;
mod control;
mod memory;

use mipskit_compiler::scalar::Comparison;

use crate::dice::Dice;

const WORDS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const CONSTANTS: [i32; 24] =
    [0, 0, 1, 1, 2, 3, 4, 7, 8, 10, 16, 24, 31, 32, 255, 1000, 0xffff, 0x8000, -1, -2, -7, -256, i32::MAX, i32::MIN];

/// Adds one statement to the program.
type Statement = fn(&mut Generator);

/// The statements that hold no others.
const SIMPLE: [Statement; 29] = [
    Generator::arithmetic,
    Generator::wide_arithmetic,
    Generator::real_arithmetic,
    Generator::sum_of_products,
    Generator::access,
    Generator::checked_access,
    Generator::small_array,
    Generator::member,
    Generator::guarded_member,
    Generator::stencil,
    Generator::stream,
    Generator::strided,
    Generator::retyped_memory,
    Generator::word_by_bytes,
    Generator::byte_loop,
    Generator::string_call,
    Generator::call,
    Generator::helper_call,
    Generator::guarded_call,
    Generator::structure_call,
    Generator::report,
    Generator::leave,
    Generator::table,
    Generator::interval,
    Generator::chain,
    Generator::fatal_call,
    Generator::twin_arms,
    Generator::flag,
    Generator::endless_loop,
];

/// The statements that hold others.
const COMPOUND: [Statement; 8] = [
    Generator::choice,
    Generator::choice,
    Generator::switch,
    Generator::state_machine,
    Generator::wide_loop,
    Generator::counted_loop,
    Generator::counted_loop,
    Generator::counted_loop,
];

const DATA: &str = r#"global first[512] static = 1, 2, 3
global second[512]
global f64 reals[512] static = 0.5, -3.0, 100.25
global text[32] static = "abcab"
global left[16] static = 1, 2, 3, 4
global right[16] = -5, 6, -7, 8
global g static = 5
global k = -3
global block static
global nothing[4]
"#;

pub fn program(mut dice: Dice) -> String {
    let mut simple: Vec<Statement> = vec![Generator::arithmetic, Generator::access];
    simple.extend((0..3).map(|_| dice.pick(&SIMPLE)).flat_map(|kind| [kind; 2]));
    let compound: Vec<Statement> = vec![Generator::counted_loop, dice.pick(&COMPOUND), dice.pick(&COMPOUND)];
    let mut generator = Generator { dice, simple, compound, text: DATA.into(), scope: Scope::default(), names: 0 };
    generator.function("main()", 0, Generator::main);
    generator.text
}

struct Generator {
    dice: Dice,
    simple: Vec<Statement>,
    compound: Vec<Statement>,
    /// The data and the finished functions.
    text: String,
    scope: Scope,
    /// How many labels and functions have been named.
    names: usize,
}

/// What the generator knows of the function that it is writing.
#[derive(Default)]
struct Scope {
    body: String,
    /// The lines that must come before the body, each once.
    setup: Vec<&'static str>,
    /// The counters of the enclosing loops, each with the label after its loop. All lie between -4 and 44.
    counters: Vec<(String, String)>,
    /// How many compound statements enclose the place.
    nesting: usize,
    /// How many calls lie between `main` and this function.
    call_depth: usize,
    /// The functions that this one has called, and may call again.
    callees: Vec<String>,
}

impl Generator {
    fn add(&mut self, lines: &str) {
        for line in lines.split("; ") {
            self.scope.body.extend([if line.ends_with(':') { "" } else { "    " }, line, "\n"]);
        }
    }

    fn require(&mut self, setup: &'static str) {
        if !self.scope.setup.contains(&setup) {
            self.scope.setup.push(setup);
        }
    }

    fn uses(&self, setup: &str) -> bool {
        self.scope.setup.contains(&setup)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.dice.pick(choices)
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn labels<const COUNT: usize>(&mut self) -> [String; COUNT] {
        [(); COUNT].map(|()| self.name("L"))
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&WORDS)
    }

    fn counter(&mut self) -> Option<String> {
        (!self.scope.counters.is_empty()).then(|| self.dice.pick(&self.scope.counters).0)
    }

    fn word(&mut self) -> String {
        match self.dice.below(10) {
            0..3 => self.pick(&CONSTANTS).to_string(),
            3 => self.counter().unwrap_or("n".into()),
            4 => self.pick(&["g", "k", "n"]).into(),
            _ => self.variable().into(),
        }
    }

    fn condition(&mut self) -> String {
        format!("{} {} {}", self.pick(&WORDS[..3]), self.pick(&Comparison::ALL).symbol(), self.word())
    }

    /// Writes a whole function, and then returns to the one that was being written.
    fn function(&mut self, header: &str, call_depth: usize, write_body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, Scope { call_depth, ..Scope::default() });
        write_body(self);
        let body = std::mem::take(&mut self.scope.body);
        std::mem::take(&mut self.scope.setup).into_iter().for_each(|setup| self.add(setup));
        self.text += &format!("function {header}\n{}{body}end\n", self.scope.body);
        self.scope = outer;
    }

    fn main(&mut self) {
        self.require("a = call input(); b = call input(); n = a & 3; p = first");
        self.work();
        let program = format!("{}{}", self.text, self.scope.body);
        if program.contains("= block") {
            self.require("block = call calloc(4, 4)");
            self.add("call dump(block, 16)");
        }
        for (array, size) in [("second", 192), ("text", 32), ("right", 16)] {
            if program.matches(array).count() > 1 {
                line!(self, "call dump({array}, {size})");
            }
        }
        self.add("call emit(c); call emit(g); call emit(k); return 0");
    }

    /// Writes some statements over `n`, `a`, `b` and `p`, and leaves a digest of all the variables in `c`.
    fn work(&mut self) {
        self.add("c = a ^ 5; d = b; e = 0; f = 77");
        for _ in 0..2 + self.dice.below(3) {
            self.statement();
        }
        if self.uses(arithmetic::WIDES) {
            self.add("x = x ^ y; t = high x; e = e + t; t = to_i32 x; f = f + t");
        }
        if self.uses(arithmetic::REAL) {
            self.add("t = to_i32 r; d = d + t");
        }
        WORDS.iter().filter(|&&word| word != "c").for_each(|word| line!(self, "c = c rotr 3; c = c + {word}"));
    }

    fn statement(&mut self) {
        let nesting = self.scope.nesting;
        if nesting + self.scope.call_depth / 2 < 3 && self.dice.one_in(2 + 2 * nesting) {
            self.scope.nesting += 1;
            self.dice.pick(&self.compound)(self);
            self.scope.nesting -= 1;
        } else {
            self.dice.pick(&self.simple)(self);
        }
    }

    fn statements(&mut self, counts: std::ops::RangeInclusive<usize>) {
        for _ in 0..counts.start() + self.dice.below(counts.end() - counts.start() + 1) {
            self.statement();
        }
    }

    fn report(&mut self) {
        line!(self, "call emit({})", self.word());
    }
}
