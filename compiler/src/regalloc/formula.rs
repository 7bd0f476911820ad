//! Spill scores written as arithmetic over the fields of [`Candidate`], such as `cost/(degree*degree)`.
//!
//! ```text
//! choice  = test ["?" choice ":" choice]
//! test    = sum {("<=" | ">=" | "==" | "!=" | "<" | ">") sum}
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/") signed}
//! signed  = "-" signed | atom ["^" signed]
//! atom    = number | variable | function "(" choice {"," choice} ")" | "(" choice ")"
//! ```
//!
//! A test gives 1 or 0, as in C. Unlike in C, a test of NaN gives NaN, so that the mistake is reported.

use std::cmp::Ordering;
use std::str::FromStr;

use super::heuristic::{Candidate, Heuristic};
use super::options::unknown;

/// This limit on a formula's length keeps the recursion of parsing and scoring shallow.
const MAX_FORMULA_BYTES: usize = 1000;

type Variable = fn(&Candidate) -> f64;
type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const VARIABLES: [(&str, Variable); 10] = [
    ("cost", |candidate| candidate.cost),
    ("degree", |candidate| candidate.degree),
    ("uses", |candidate| candidate.uses),
    ("defs", |candidate| candidate.defs),
    ("depth", |candidate| candidate.depth),
    ("length", |candidate| candidate.length),
    ("area", |candidate| candidate.area),
    ("calls", |candidate| candidate.calls),
    ("distance", |candidate| candidate.distance),
    ("random", |candidate| candidate.random),
];
// We use `libm` because the host's own logarithms and powers differ in their last bit from one system to the next.
const UNARY: [(&str, Unary); 3] = [("abs", f64::abs), ("log", libm::log), ("sqrt", f64::sqrt)];
const BINARY: [(&str, Binary); 2] = [("max", f64::max), ("min", f64::min)];
const TESTS: [(&str, Binary); 6] = [
    ("<=", |left, right| truth(left, right, Ordering::is_le)),
    (">=", |left, right| truth(left, right, Ordering::is_ge)),
    ("==", |left, right| truth(left, right, Ordering::is_eq)),
    ("!=", |left, right| truth(left, right, Ordering::is_ne)),
    ("<", |left, right| truth(left, right, Ordering::is_lt)),
    (">", |left, right| truth(left, right, Ordering::is_gt)),
];

fn truth(left: f64, right: f64, holds: fn(Ordering) -> bool) -> f64 {
    left.partial_cmp(&right).map_or(f64::NAN, |order| holds(order).into())
}

/// A spill heuristic parsed from the text after `formula:`.
#[derive(Clone, Debug)]
pub struct Formula {
    name: String,
    expression: Expression,
}

#[derive(Clone, Debug)]
enum Expression {
    Number(f64),
    Variable(Variable),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    /// A condition, the value if it is not 0, and the value if it is.
    Choice(Box<[Expression; 3]>),
}

impl Expression {
    fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    fn evaluate(&self, candidate: &Candidate) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(read) => read(candidate),
            Self::Unary(operator, operand) => operator(operand.evaluate(candidate)),
            Self::Binary(operator, sides) => operator(sides[0].evaluate(candidate), sides[1].evaluate(candidate)),
            Self::Choice(parts) => match parts[0].evaluate(candidate) {
                condition if condition.is_nan() => condition,
                condition => parts[if condition == 0.0 { 2 } else { 1 }].evaluate(candidate),
            },
        }
    }
}

impl Heuristic for Formula {
    fn name(&self) -> &str {
        &self.name
    }

    fn score(&self, candidate: &Candidate) -> f64 {
        self.expression.evaluate(candidate)
    }
}

impl FromStr for Formula {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_FORMULA_BYTES {
            return Err(format!("a formula may have at most {MAX_FORMULA_BYTES} characters"));
        }
        let mut parser = Parser { rest: text.trim_start() };
        let expression = parser.whole().map_err(|problem| format!("in the formula `{text}`: {problem}"))?;
        Ok(Self { name: format!("formula:{text}"), expression })
    }
}

struct Parser<'a> {
    /// The text that is still to be parsed. It never starts with a space.
    rest: &'a str,
}

type Parsed = Result<Expression, String>;

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Parsed {
        let expression = self.choice()?;
        if self.rest.is_empty() { Ok(expression) } else { Err(self.expected("an operator")) }
    }

    fn choice(&mut self) -> Parsed {
        let condition = self.chain(Self::sum, &TESTS)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        Ok(Expression::Choice(Box::new([condition, self.choice_before(":")?, self.choice()?])))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(Self::product, &[("+", |left, right| left + right), ("-", |left, right| left - right)])
    }

    fn product(&mut self) -> Parsed {
        self.chain(Self::signed, &[("*", |left, right| left * right), ("/", |left, right| left / right)])
    }

    fn chain(&mut self, operand: fn(&mut Self) -> Parsed, operators: &[(&str, Binary)]) -> Parsed {
        let mut left = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            left = Expression::binary(operator, left, operand(self)?);
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed {
        if self.eat("-") {
            return Ok(Expression::Unary(|operand| -operand, Box::new(self.signed()?)));
        }
        let base = self.atom()?;
        Ok(if self.eat("^") { Expression::binary(libm::pow, base, self.signed()?) } else { base })
    }

    fn atom(&mut self) -> Parsed {
        if self.eat("(") {
            return self.choice_before(")");
        }
        let word = self.word();
        match word.chars().next() {
            None => Err(self.expected("a number, a variable or `(`")),
            Some('0'..='9' | '.') => word.parse().map(Expression::Number).map_err(|_| format!("`{word}` is no number")),
            Some(_) if self.eat("(") => self.call(word),
            Some(_) => look_up(&VARIABLES, word)
                .map(Expression::Variable)
                .ok_or_else(|| unknown("variable", word, names(&VARIABLES))),
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        if let Some(function) = look_up(&UNARY, name) {
            Ok(Expression::Unary(function, Box::new(self.choice_before(")")?)))
        } else if let Some(function) = look_up(&BINARY, name) {
            Ok(Expression::binary(function, self.choice_before(",")?, self.choice_before(")")?))
        } else {
            Err(unknown("function", name, names(&UNARY).chain(names(&BINARY))))
        }
    }

    fn choice_before(&mut self, closer: &str) -> Parsed {
        let choice = self.choice()?;
        if self.eat(closer) { Ok(choice) } else { Err(self.expected(&format!("`{closer}`"))) }
    }

    /// Reads a name or a number. A number's exponent may have a sign.
    fn word(&mut self) -> &'a str {
        let numeric = self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let ends_word = |&(at, next): &(usize, char)| match next {
            '+' | '-' => !(numeric && self.rest[..at].ends_with(['e', 'E'])),
            _ => !(next.is_alphanumeric() || next == '_' || next == '.'),
        };
        let end = self.rest.char_indices().find(ends_word).map_or(self.rest.len(), |(at, _)| at);
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest.trim_start();
        word
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} before `{rest}`"),
        }
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn names<T>(table: &[(&str, T)]) -> impl Iterator<Item = String> {
    table.iter().map(|entry| entry.0.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_rules_of_arithmetic() {
        let candidate = Candidate { cost: 36.0, degree: 3.0, uses: 2.0, ..Candidate::default() };
        for (text, score) in [
            ("cost/(degree*degree)", 4.0),
            (" cost / degree * degree ", 36.0),
            ("cost-degree-uses", 31.0),
            ("-degree^2", -9.0),
            ("uses^degree^2", 512.0),
            ("uses^-1 + 25e-2", 0.75),
            ("min(sqrt(cost), max(degree, abs(-7))) + log(1)", 6.0),
            ("degree > 2 ? cost : uses", 36.0),
            ("degree + 1 <= uses ? 1 : uses == 2 ? 2 + 3 : 4", 5.0),
            ("(uses != 2) + (cost >= 36) + (uses < degree)", 2.0),
            ("calls ? 0 / calls : max(uses ? 7 : 0, 1)", 7.0),
        ] {
            assert_eq!(text.parse::<Formula>().unwrap().score(&candidate), score, "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong() {
        for (text, problem) in [
            ("", "expected a number, a variable or `(` at the end"),
            ("cost/(degree", "expected `)` at the end"),
            ("cost degree", "expected an operator before `degree`"),
            ("cost/degre", "did you mean `degree`?"),
            ("min(cost)", "expected `,` before `)`"),
            ("sin(cost)", "unknown function `sin`"),
            ("cost > 1 ? uses", "expected `:` at the end"),
            ("1.2.3", "`1.2.3` is no number"),
            (&"(".repeat(MAX_FORMULA_BYTES + 1), "at most"),
        ] {
            let message = text.parse::<Formula>().unwrap_err();
            assert!(message.contains(problem), "{message}");
        }
    }
}
