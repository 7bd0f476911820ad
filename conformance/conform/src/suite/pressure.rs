//! Generates functions with more live values than there are registers, so that an allocator has to use every register
//! that it thinks it has, and then spill. They are written as C for the oracle.

use crate::number::Scalar;
use crate::program::{observer, observer_prototype};

const LEAF_RULE: &str = "Values that are live together keep apart, and each saved register that is used is restored.";
const CALL_RULE: &str =
    "A value that is live across a call is kept in a saved register, or in the function's own frame.";
const NESTING_RULE: &str = "An operand that is waiting for the other one survives, however deep that other one is.";

/// Writes functions for each of the `counts` of variables, whose types are taken from `types` in turn.
pub fn source(types: &[Scalar], counts: &[usize]) -> String {
    let mut source: String = types.iter().map(|&ty| observer_prototype(ty)).collect();
    for &count in counts {
        let variables = LiveVariables { types, count };
        source += &(variables.leaf() + &variables.across_calls());
    }
    source + &LiveVariables { types, count: counts[counts.len() - 1] }.in_a_loop()
}

struct LiveVariables<'a> {
    types: &'a [Scalar],
    count: usize,
}

impl LiveVariables<'_> {
    fn ty(&self, index: usize) -> Scalar {
        self.types[index % self.types.len()]
    }

    /// Returns the type to which all the others convert.
    fn widest(&self) -> Scalar {
        self.types.iter().copied().max().unwrap_or(Scalar::Int)
    }

    fn head(&self, rule: &str, name: &str) -> String {
        let seeds = match self.widest() {
            Scalar::LongLong => "(-4000000123, 2) (9876543210987, 1)",
            ty if ty.is_float() => "(1.1, 2) (-73.3, 1)",
            _ => "(37, 2) (-1001, 1)",
        };
        let (ty, count) = (self.widest().name(), self.count);
        format!("\n// rule: {rule}\n// try: {seeds}\n{ty} {name}_{count}({ty} seed, int rounds) {{\n")
    }

    fn lines(&self, line: impl Fn(usize) -> String) -> String {
        (0..self.count).map(line).collect()
    }

    fn declarations(&self, value: impl Fn(usize, String) -> String) -> String {
        let seeded = |index: usize| value(index, format!("seed * {} + {}", index + 2, index * index));
        self.lines(|index| format!("    {} x{index} = {};\n", self.ty(index).name(), seeded(index)))
    }

    /// Writes a loop in which each round makes every variable depend on two others of its type.
    fn rounds(&self, call: &str) -> String {
        let other = |index: usize, distance: usize| (index + distance * self.types.len()) % self.count;
        let mix = self.lines(|at| format!("        x{at} = x{at} + x{} - x{};\n", other(at, 1), other(at, 3)));
        format!("    while (rounds > 0) {{\n{mix}{call}        rounds = rounds - 1;\n    }}\n")
    }

    fn total(&self) -> String {
        let terms = self.lines(|index| format!("    seed = seed + x{index} * {};\n", 2 * index + 1));
        terms + "    return seed;\n}\n"
    }

    fn leaf(&self) -> String {
        self.head(LEAF_RULE, "leaf") + &self.declarations(|_, value| value) + &self.rounds("") + &self.total()
    }

    fn across_calls(&self) -> String {
        let declarations = self.declarations(|index, value| format!("{}({index}, {value})", observer(self.ty(index))));
        let call = format!("    {}(rounds, 0);\n", observer(self.ty(0)));
        self.head(CALL_RULE, "across_calls") + &declarations + &call + &self.total()
    }

    /// Writes a loop with two calls. One callee is the partner's, and the other is compiled and needs every register
    /// too.
    fn in_a_loop(&self) -> String {
        let ours = format!("        x0 = {}(rounds, x0);\n", observer(self.ty(0)));
        let calls = format!("{ours}        seed = seed + leaf_{}(rounds, 1);\n", self.count);
        self.head(CALL_RULE, "in_a_loop") + &self.declarations(|_, value| value) + &self.rounds(&calls) + &self.total()
    }
}

/// Writes expressions that nest to the right, so that a simple compiler holds one operand for each level.
pub fn nested_source(ty: Scalar, depths: &[usize]) -> String {
    let (name, mut source) = (ty.name(), observer_prototype(ty));
    let tries = if ty.is_float() { "(1.1, -7.3)" } else { "(37, -1001)" };
    for &depth in depths {
        let call = |tag: usize| format!("{}({tag}, y)", observer(ty));
        let product = |level: usize| format!("(x * {} + y)", level + 2);
        let forms = [
            ("nested", &product as &dyn Fn(usize) -> String, "x".to_owned()),
            ("around_call", &product, call(0)),
            ("of_calls", &call, "x".to_owned()),
        ];
        for (stem, operand, innermost) in forms {
            let wrap = |inner, level: usize| format!("{} {} ({inner})", operand(level), ["-", "+", "-"][level % 3]);
            let expression = (1..=depth).fold(innermost, wrap);
            source += &format!("\n// rule: {NESTING_RULE}\n// try: {tries}\n");
            source += &format!("{name} {stem}_{depth}({name} x, {name} y) {{\n    return {expression};\n}}\n");
        }
    }
    source
}
