//! Tests each operator and conversion on the values at which instructions differ: both signs, the ends of a type, the
//! ends of a 16-bit immediate, and the carry between two words.

use crate::number::{Binary, Number, Scalar, Unary};
use crate::program::{Call, Check, Program, observer, observer_prototype};

/// Returns the operands to pass as arguments.
fn operands(ty: Scalar) -> Vec<Number> {
    if ty.is_float() {
        let reals = [0.0, -0.0, 1.0, -1.0, 0.1, 3.0, -7.25, 16777216.0, 1.0000001, 1.0e-9, 1.2345678901e15];
        return reals.into_iter().map(|real| Number::real(ty, real)).chain([Number::nan(ty)]).collect();
    }
    let top = 1_i128 << (8 * ty.size() - 1);
    let middle: &[i128] = match ty.size() {
        8 => &[0x8000_0000, 0xffff_ffff, 1 << 32, 0x1_8000_0001, -0x1234_5678_9abc],
        _ => &[46_340, 0x1234_8765, -98_304],
    };
    distinct(ty, [0, 1, -1, 2, 7, -7, top - 1, -top].iter().chain(middle).copied())
}

/// Returns the operands to write in the source.
fn constants(op: Binary, ty: Scalar) -> Vec<Number> {
    if ty.is_float() {
        return [0.0, 1.0, -1.0, 2.0, 3.0, 0.1].map(|real| Number::real(ty, real)).to_vec();
    }
    let top = 1_i128 << (8 * ty.size() - 1);
    let values: &[i128] = match op {
        _ if op.is_shift() => return shift_counts(ty),
        Binary::Multiply => &[0, 1, -1, 2, 3, 7, -8, 10, 65_536, 100_003],
        Binary::Divide | Binary::Remainder => &[1, -1, 2, 3, -4, 7, 8, 10, 65_536, 100_003],
        _ if ty.size() == 8 => &[0, 1, -1, 32_768, 0x8000_0000, 0x1_ffff_ffff],
        _ => &[0, 1, -1, 255, 32_767, 32_768, -32_768, -32_769, 65_535, 65_536, 0x1234_8765],
    };
    distinct(ty, values.iter().copied().chain([top - 1, -top]))
}

fn shift_counts(ty: Scalar) -> Vec<Number> {
    let counts = [0, 1, 5, 16, 24, 31, 32, 33, 47, 63].into_iter();
    counts.filter(|&count| count < 8 * ty.size() as i32).map(Number::int).collect()
}

fn distinct(ty: Scalar, values: impl Iterator<Item = i128>) -> Vec<Number> {
    let mut numbers = Vec::new();
    for number in values.map(|value| Number::wrapping(ty, value)) {
        if !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    numbers
}

/// Returns the operands to try against a constant: its neighbours, and values of each sign and size.
fn operands_against(constant: Number, ty: Scalar) -> Vec<Number> {
    if ty.is_float() {
        return [0.0, -0.0, 1.0, 0.1, -7.25, 5.0, 49.0].map(|real| Number::real(ty, real)).to_vec();
    }
    let (near, top) = (constant.as_integer(), 1_i128 << (8 * ty.size() - 1));
    distinct(ty, [near - 1, near, near + 1, -7, 20_011, top - 1, -top + 3].into_iter())
}

fn rule(op: Binary, ty: Scalar) -> String {
    let (symbol, name) = (op.symbol(), ty.name());
    let meaning = match op {
        Binary::LogicalAnd | Binary::LogicalOr => "takes any value but zero as true, and gives 0 or 1",
        _ if op.is_test() && ty.is_float() => "gives 0 or 1, takes both zeros as equal, and puts a NaN in no order",
        _ if op.is_test() && ty.is_signed() => "compares all the bits as signed numbers, and gives 0 or 1",
        _ if op.is_test() => "compares all the bits as unsigned numbers, and gives 0 or 1",
        _ if ty.is_float() => "rounds the exact result to the nearest value of that type",
        Binary::Divide if ty.is_signed() => "divides signed numbers, and rounds toward zero",
        Binary::Remainder if ty.is_signed() => "gives a remainder with the sign of the dividend",
        Binary::Divide | Binary::Remainder => "divides unsigned numbers",
        Binary::ShiftRight if ty.is_signed() => "fills with copies of the sign bit",
        Binary::ShiftRight | Binary::ShiftLeft => "fills with zeros",
        Binary::And | Binary::Or | Binary::Xor => "works on every bit of both operands",
        _ if ty.is_signed() => "gives the exact result wherever that fits",
        _ => "wraps around, and never traps",
    };
    format!("`{symbol}` on `{name}` {meaning}.")
}

fn unary_rule(op: Unary, ty: Scalar) -> String {
    let meaning = match op {
        Unary::Negate if ty.is_float() => "changes the sign, even that of zero",
        Unary::Negate => "subtracts from zero",
        Unary::Not => "gives 1 for zero, and 0 for any other value",
        Unary::Complement => "inverts every bit",
    };
    format!("Unary `{}` on `{}` {meaning}.", op.symbol(), ty.name())
}

/// Level 1 has no parameters, so there each pair of operands needs a function of its own.
const LOCAL_PAIRS: [(i32, i32); 12] = [
    (7, 2),
    (-7, 2),
    (7, -2),
    (-7, -2),
    (5, 5),
    (0, -1),
    (-1, 0),
    (-9, 32_768),
    (46_340, 40_000),
    (-305_430_373, 65_536),
    (i32::MAX, -1),
    (i32::MIN, 1),
];

/// How the value of an expression leaves a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Value,
    /// The value decides an `if`.
    Condition,
}

impl Program {
    fn define_local(&mut self, stem: &str, rule: &str, body: &str, result: Number) {
        let name = format!("{stem}_{}", self.checks.len() + 1);
        self.source += &format!("int {name}() {{ {body} }}\n");
        self.checks.push(Check::of_numbers(rule, &name, &[], result));
    }

    pub(super) fn return_constants(&mut self) {
        let small = [0, 1, 255, 32_767, 32_768, 40_000, 65_535, 65_536, 65_537, 98_304, 1_000_000];
        let values = [0x1234_5678, 0x1234_8765, 0x7fff_0000, 0x7fff_8000, i32::MAX].into_iter().chain(small);
        let rule = "A constant keeps all of its 32 bits, though an instruction has room for only 16.";
        for number in values.flat_map(|value| [value, -value - 1]).map(Number::int) {
            self.define_local("constant", rule, &format!("return {};", number.bare_literal()), number);
        }
        self.checks.iter_mut().for_each(|check| check.only_copies = true);
    }

    /// Tests operators whose operands are locals and constants.
    pub(super) fn on_locals(&mut self, ops: &[Binary], usage: Use) {
        for &op in ops {
            if Binary::COMPARISONS.contains(&op) {
                self.near_zero(op, usage);
            }
            for (index, (left, right)) in LOCAL_PAIRS.into_iter().enumerate() {
                let (left, right) = (Number::int(left), Number::int(right));
                let Some(result) = op.apply(left, right) else { continue };
                let (a, b, symbol) = (left.literal(), right.literal(), op.symbol());
                let mut forms = vec![(
                    format!("int x = {}; int y = {};", left.bare_literal(), right.bare_literal()),
                    format!("x {symbol} y"),
                )];
                forms.push(match index % 4 {
                    0 => (String::new(), format!("{a} {symbol} {b}")),
                    _ => (format!("int x = {};", left.bare_literal()), format!("x {symbol} {b}")),
                });
                for (locals, expression) in forms {
                    let (ending, result) = match usage {
                        Use::Value => (format!("return {expression};"), result),
                        Use::Condition => (
                            format!("if ({expression}) return 11; return 22;"),
                            Number::int(if result.is_true() { 11 } else { 22 }),
                        ),
                    };
                    self.define_local(op.word(), &rule(op, Scalar::Int), format!("{locals} {ending}").trim(), result);
                }
            }
        }
    }

    /// Tests comparisons with 0, 1 and -1. MIPS has a branch of its own for each comparison with zero, and compilers
    /// turn `x < 1` into one too. Each digit of a result is one comparison, of a value below the constant, at it or
    /// above it.
    fn near_zero(&mut self, op: Binary, usage: Use) {
        for (constant, is_on_left) in [(0, false), (0, true), (1, false), (-1, false)] {
            let (k, symbol) = (Number::int(constant), op.symbol());
            let (mut locals, mut statements, mut result) = (String::new(), String::new(), 0);
            for (name, distance, weight) in [("below", -1, 100), ("level", 0, 10), ("above", 1, 1)] {
                let x = Number::int(constant + distance);
                let (test, value) = if is_on_left {
                    (format!("{} {symbol} {name}", k.literal()), op.apply(k, x))
                } else {
                    (format!("{name} {symbol} {}", k.literal()), op.apply(x, k))
                };
                let holds = value.is_some_and(Number::is_true);
                let add = |amount: i32| format!("digits = digits + {amount};");
                locals += &format!("int {name} = {x}; ");
                statements += &match usage {
                    Use::Value => format!("\n    digits = digits + ({test}) * {weight};"),
                    Use::Condition => {
                        format!("\n    if ({test}) {}\n    if (!({test})) {}", add(weight), add(2 * weight))
                    }
                };
                result += weight * if holds { 1 } else { 2 * i32::from(usage == Use::Condition) };
            }
            let body = format!("{locals}int digits = 0;{statements}\n    return digits;");
            self.define_local(op.word(), &rule(op, Scalar::Int), &body, Number::int(result));
        }
    }

    /// Tests operators whose operands are parameters and constants.
    pub(super) fn on_parameters(&mut self, ops: &[Binary], ty: Scalar) {
        for &op in ops {
            self.on_two_parameters(op, ty, if op.is_shift() { Scalar::Int } else { ty }, Use::Value);
            self.on_constants(op, ty, Use::Value);
        }
    }

    pub(super) fn branches(&mut self, ops: &[Binary], ty: Scalar) {
        for &op in ops {
            self.on_two_parameters(op, ty, ty, Use::Condition);
            if Binary::COMPARISONS.contains(&op) {
                self.on_constants(op, ty, Use::Condition);
            }
        }
    }

    /// Returns the statement that uses an expression. For a condition, it has a call that keeps an optimiser from
    /// replacing the branch.
    fn statement(&mut self, expression: &str, usage: Use) -> String {
        if usage == Use::Value {
            return format!("return {expression};");
        }
        let prototype = observer_prototype(Scalar::Int);
        if !self.source.contains(&prototype) {
            self.source += &prototype;
        }
        format!("{{ if ({expression}) return {}(1, 10) + 1; return 22; }}", observer(Scalar::Int))
    }

    fn expect(&mut self, rule: &str, name: &str, arguments: &[Number], value: Number, usage: Use) {
        let mut check = Check::of_numbers(rule, name, arguments, value);
        if usage == Use::Condition {
            let [tag, passed] = [1, 10].map(Number::int);
            check = Check::of_numbers(rule, name, arguments, Number::int(if value.is_true() { 11 } else { 22 }));
            if value.is_true() {
                check.add_callback(Call::of_numbers(&observer(Scalar::Int), &[tag, passed], Some(passed)));
            }
        }
        self.checks.push(check);
    }

    fn on_two_parameters(&mut self, op: Binary, left: Scalar, right: Scalar, usage: Use) {
        let is_mixed = left != right && !op.is_shift();
        let types = if is_mixed { format!("{}_with_{}", left.word(), right.word()) } else { left.word() };
        let name = format!("{}{}_{types}", if usage == Use::Value { "" } else { "when_" }, op.word());
        let body = self.statement(&format!("x {} y", op.symbol()), usage);
        let result = op.result_type(left, right).name();
        self.source += &format!("{result} {name}({} x, {} y) {{ {body} }}\n", left.name(), right.name());
        let (common, mut rule) = (left.common(right), rule(op, if op.is_shift() { left } else { left.common(right) }));
        if is_mixed {
            rule = format!("`{}` with `{}` is worked out in `{}`. {rule}", left.name(), right.name(), common.name());
        }
        let rights = if op.is_shift() { shift_counts(left) } else { operands(right) };
        for x in operands(left) {
            // Mixed types are there for the conversion, which a few values show.
            for &y in rights.iter().skip(if is_mixed { 2 } else { 0 }).step_by(if is_mixed { 2 } else { 1 }) {
                if let Some(value) = op.apply(x, y) {
                    self.expect(&rule, &name, &[x, y], value, usage);
                }
            }
        }
    }

    fn on_constants(&mut self, op: Binary, ty: Scalar, usage: Use) {
        let name = format!("{}{}_{}_constant", if usage == Use::Value { "" } else { "when_" }, op.word(), ty.word());
        let mut constants = constants(op, ty);
        constants.retain(|constant| constant.is_true() || op != Binary::Divide);
        if usage == Use::Condition {
            constants.truncate(6);
        }
        // A few constants come on the left too.
        let on_left = constants.iter().skip(1).step_by(4).filter(|_| !op.is_shift()).map(|&constant| (constant, true));
        let forms: Vec<_> = constants.iter().map(|&constant| (constant, false)).chain(on_left).collect();
        let mut body = String::new();
        for (which, (constant, is_on_left)) in (1..).zip(forms) {
            let (literal, symbol) = (constant.literal(), op.symbol());
            let expression = if is_on_left { format!("{literal} {symbol} x") } else { format!("x {symbol} {literal}") };
            body += &format!("    if (which == {which}) {}\n", self.statement(&expression, usage));
            let rule = format!("{} Here it is `{expression}`.", rule(op, ty));
            for x in operands_against(constant, ty) {
                if let Some(value) = if is_on_left { op.apply(constant, x) } else { op.apply(x, constant) } {
                    self.expect(&rule, &name, &[x, Number::int(which)], value, usage);
                }
            }
        }
        let result = op.result_type(ty, ty).name();
        self.source += &format!("{result} {name}({} x, int which) {{\n{body}    return 0;\n}}\n", ty.name());
    }

    pub(super) fn unary(&mut self, ops: &[Unary], ty: Scalar) {
        for &op in ops {
            let stem = match op {
                Unary::Negate => "negated",
                Unary::Not => "is_zero",
                Unary::Complement => "inverted",
            };
            let (name, result) = (format!("{stem}_{}", ty.word()), op.result_type(ty).name());
            self.source += &format!("{result} {name}({} x) {{ return {}x; }}\n", ty.name(), op.symbol());
            for x in operands(ty) {
                self.checks.extend(op.apply(x).map(|value| Check::of_numbers(&unary_rule(op, ty), &name, &[x], value)));
            }
        }
    }

    /// Tests the usual arithmetic conversions, for each pair of types.
    pub(super) fn mixed(&mut self, pairs: &[(Scalar, Scalar)]) {
        for &(left, right) in pairs {
            for op in [Binary::Less, Binary::Subtract, Binary::Multiply, Binary::Divide] {
                if op != Binary::Divide || left.common(right).size() < 8 || left.common(right).is_float() {
                    self.on_two_parameters(op, left, right, Use::Value);
                }
            }
        }
    }

    pub(super) fn conversions(&mut self, sources: &[Scalar], targets: &[Scalar]) {
        for &from in sources {
            for &to in targets.iter().filter(|&&to| to != from) {
                let name = format!("{}_to_{}", from.word(), to.word());
                let (source, target) = (from.name(), to.name());
                self.source += &format!("{target} {name}({source} x) {{ return ({target})x; }}\n");
                let meaning = match (from.is_float(), to.is_float()) {
                    (_, true) => "rounds once, to the nearest value",
                    (true, false) => "rounds toward zero",
                    _ if to.size() > from.size() && from.is_signed() => "extends the sign",
                    _ if to.size() > from.size() => "extends with zeros",
                    _ => "keeps the low bits, and reads them as the new type does",
                };
                let rule = format!("A conversion from `{source}` to `{target}` {meaning}.");
                for x in conversion_operands(from) {
                    self.checks.extend(x.convert(to).map(|value| Check::of_numbers(&rule, &name, &[x], value)));
                }
            }
        }
    }
}

fn conversion_operands(ty: Scalar) -> Vec<Number> {
    if ty.is_float() {
        let small = [0.0, 0.1, 0.5, 0.75, -0.75, 1.5, 2.5, -2.5, 3.99, -99.9, 200.7, 40_000.6, 16_777_217.0];
        let large = [2_147_483_520.0, -2_147_483_648.0, 2_147_483_648.0, 4_000_000_000.75, -1.25e12, 1.1e19];
        return small.into_iter().chain(large).map(|real| Number::real(ty, real)).collect();
    }
    let top = 1_i128 << (8 * ty.size() - 1);
    // The last value is rounded wrongly if it goes through a double on its way to a float.
    let values = [0, 1, -1, 127, 128, 0x1234_8765, -0x7654_8181, 16_777_219, 0x1_8000_0001, (1 << 60) + (1 << 36) + 1];
    distinct(ty, values.into_iter().chain([top - 1, -top, -top + 129]))
}
