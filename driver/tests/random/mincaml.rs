//! Random MinCaml programs. They make tuples, closures and arrays, and keep them across calls in which the collector
//! may run. Each ends, unless a bounds check stops it first or it enters a loop that is endless on purpose.

use crate::ENDLESS;
use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Int,
    Float,
    /// An `int array`. Every array has at least twelve elements.
    Ints,
    Floats,
    /// An `int array array`.
    Rows,
    /// An `int * int array`.
    Pair,
    /// An `int -> int`.
    Function,
    /// An `int` from 0 to 9.
    Counter,
}

use Type::*;

const BOUND_TYPES: [Type; 9] = [Int, Int, Float, Ints, Ints, Floats, Rows, Pair, Function];

pub fn program(dice: Dice) -> String {
    let variables = vec![("a".into(), Int), ("b".into(), Int), ("n".into(), Counter), ("v".into(), Ints)];
    let mut generator = Generator { dice, variables, names: 0, repeats: 0 };
    let body = generator.block(3, 3);
    let start = "let n = abs (a mod 4) + 6 in\nlet v = Array.make (n + 6) b in";
    // Variables outside any function are static, so most programs work inside one.
    if generator.dice.one_in(4) {
        format!("let a = input () in let b = input () in\n{start}\nemit ({body}); emit v.(3)\n")
    } else {
        let call = "let a = input () in emit (work a (input ()))";
        format!("let rec work a b =\n{start}\nlet r = {body} in r + v.(3) in\n{call}\n")
    }
}

struct Generator {
    dice: Dice,
    /// The variables that are in scope.
    variables: Vec<(String, Type)>,
    names: usize,
    /// How many loops and functions enclose the place.
    repeats: usize,
}

impl Generator {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("x{}", self.names)
    }

    fn variable(&mut self, ty: Type) -> Option<String> {
        let fitting: Vec<&String> = self.variables.iter().filter(|it| it.1 == ty).map(|it| &it.0).collect();
        // The latest variables are the likeliest.
        let recent = &fitting[fitting.len().saturating_sub(1 + self.dice.below(4))..];
        (!recent.is_empty()).then(|| self.dice.pick(recent).clone())
    }

    /// Writes something with more variables in scope.
    fn with(&mut self, bound: &[(&String, Type)], write: impl FnOnce(&mut Self) -> String) -> String {
        let count = self.variables.len();
        self.variables.extend(bound.iter().map(|&(name, ty)| (name.clone(), ty)));
        let text = write(self);
        self.variables.truncate(count);
        text
    }

    /// Writes the body of a loop or a function.
    fn body(&mut self, bound: &[(&String, Type)], depth: u32) -> String {
        self.repeats += 1;
        let steps = self.dice.below(3);
        let text = self.with(bound, |generator| generator.block(steps, depth));
        self.repeats -= 1;
        text
    }

    /// Writes so many bindings and effects, and then an `int`.
    fn block(&mut self, steps: usize, depth: u32) -> String {
        if steps == 0 {
            return format!("{} + {}", self.int(depth), self.int(depth.min(1)));
        }
        if self.dice.one_in(2) {
            return format!("{};\n{}", self.effect(depth), self.block(steps - 1, depth));
        }
        let (name, ty) = (self.name(), self.dice.pick(&BOUND_TYPES));
        let value = self.fresh(ty, depth);
        format!("let {name} = {value} in\n{}", self.with(&[(&name, ty)], |it| it.block(steps - 1, depth)))
    }

    fn effect(&mut self, depth: u32) -> String {
        let depth = depth.saturating_sub(1);
        match self.dice.below(40) {
            0..6 => format!("emit {}", self.int(depth)),
            6..10 => self.store(Floats, Float, depth),
            10..14 => self.store(Rows, Ints, depth),
            // This is as large as the first heap, so the collector runs.
            14..18 if self.repeats == 0 => format!("emit (Array.make 33000 {}).(n)", self.int(0)),
            18 => {
                let (spin, condition) = (self.name(), self.condition(0));
                let endless = format!("let rec {spin} i = if i <= 2147483647 - n / 16 then {spin} (i + 1) else ()");
                format!("(if {condition} then ({endless} in emit {ENDLESS}; {spin} 2147483600) else ())")
            }
            _ => self.store(Ints, Int, depth),
        }
    }

    fn store(&mut self, array: Type, element: Type, depth: u32) -> String {
        format!("({} <- {})", self.element(array, depth), self.value(element, depth))
    }

    fn element(&mut self, array: Type, depth: u32) -> String {
        let counter = self.variable(Counter).expect("`n` is always in scope");
        let index = match self.dice.below(24) {
            0 => format!("{counter} + 6"),
            1..4 => self.dice.below(12).to_string(),
            4..7 => format!("abs ({} mod 12)", self.int(0)),
            7..10 => format!("11 - {counter}"),
            _ => format!("{counter} + {}", self.dice.below(3)),
        };
        format!("{}.({index})", self.value(array, depth))
    }

    fn condition(&mut self, depth: u32) -> String {
        format!("{} {} {}", self.int(depth), self.dice.pick(&["<", "<=", "=", "<>", ">"]), self.int(0))
    }

    fn int(&mut self, depth: u32) -> String {
        self.value(Int, depth)
    }

    /// Writes an expression that needs no brackets round it.
    fn value(&mut self, ty: Type, depth: u32) -> String {
        let wants_variable = depth == 0 || !self.dice.one_in(3) && ty != Int;
        self.variable(ty).filter(|_| wants_variable).unwrap_or_else(|| self.fresh(ty, depth))
    }

    fn fresh(&mut self, ty: Type, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let text = match (ty, self.dice.below(8)) {
            (_, 0) if depth > 0 => {
                format!("if {} then {} else {}", self.condition(inner), self.value(ty, inner), self.value(ty, inner))
            }
            (Int | Counter, _) => self.fresh_int(inner),
            (Float, 1..4) if depth > 0 => {
                format!("{} *. 0.5 +. {} /. 4.0", self.value(Float, inner), self.element(Floats, 0))
            }
            (Float, _) => format!("float_of_int {} /. 8.0", self.int(0)),
            (Ints, 1..4) if depth > 0 => self.element(Rows, inner),
            (Ints, _) => self.array(Int, inner),
            (Floats, _) => self.array(Float, 0),
            (Rows, _) => self.array(Ints, 0),
            (Pair, _) => format!("{}, {}", self.int(inner), self.value(Ints, inner)),
            (Function, _) => {
                let [name, parameter] = [(); 2].map(|()| self.name());
                format!("let rec {name} {parameter} = {} in {name}", self.body(&[(&parameter, Int)], inner))
            }
        };
        format!("({text})")
    }

    fn array(&mut self, element: Type, depth: u32) -> String {
        format!("Array.make {} {}", self.dice.pick(&["12", "(n + 6)", "(n + 9)"]), self.value(element, depth))
    }

    fn fresh_int(&mut self, depth: u32) -> String {
        match self.dice.below(16) {
            0 => self.dice.pick(&["0", "1", "7", "-3", "65536", "2147483647"]).into(),
            1 => format!("{} {} {}", self.int(depth), self.dice.pick(&["/", "mod"]), self.dice.pick(&[2, 7, 10])),
            2 => format!("truncate {}", self.value(Float, depth)),
            3 if depth > 0 || self.variable(Function).is_some() => {
                format!("{} {}", self.value(Function, depth), self.int(0))
            }
            4 => {
                let ([first, second], pair) = ([(); 2].map(|()| self.name()), self.value(Pair, depth));
                let rest = self.with(&[(&first, Int), (&second, Ints)], |it| it.block(0, depth));
                format!("let ({first}, {second}) = {pair} in {rest}")
            }
            5..11 if depth > 0 && self.repeats < 2 => self.repetition(depth),
            5..13 => self.element(Ints, depth.min(1)),
            _ => format!("{} {} {}", self.int(depth), self.dice.pick(&["+", "-", "*"]), self.int(0)),
        }
    }

    /// Writes a loop or a recursion that adds up its body, and carries a value of the heap from trip to trip.
    fn repetition(&mut self, depth: u32) -> String {
        let [name, counter, sum, carried] = [(); 4].map(|()| self.name());
        let ty = self.dice.pick(&[Ints, Ints, Floats, Pair]);
        let bound = [(&counter, Counter), (&sum, Int), (&carried, ty)];
        let (first, body) = (self.value(ty, 0), self.body(&bound, depth.min(2)));
        let next = self.with(&bound, |it| if it.dice.one_in(3) { it.value(ty, 1) } else { carried.clone() });
        let (start, test, step) =
            self.dice.pick(&[("0", ">= n", "+ 1"), ("1", "> 8", "+ 2"), ("n", "< 0", "- 1"), ("0", "= 4", "+ 1")]);
        let again =
            format!("{name} ({counter} {step}) ({sum} + ({body})) {next}{}", self.dice.pick(&["", "", "", " + 1"]));
        let definition =
            format!("let rec {name} {counter} {sum} {carried} =\nif {counter} {test} then {sum} else {again}");
        format!("{definition} in\n{name} {start} 0 {first}")
    }
}
