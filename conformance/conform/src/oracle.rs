//! The oracle finds the right answers for a case that is written in C, by running it in the interpreter of
//! three-address code.
//!
//! Two comments above a function say that it is to be called, and with what:
//!
//! ```c
//! // rule: Division rounds toward zero.
//! // try: (7, 2) (-7, 2)
//! int quotient(int a, int b) {
//! ```
//!
//! Without `try:`, the function is called once with no arguments. `(20000) = 7` gives the answer for a call that
//! recurses too deeply for the interpreter. A function that is only declared, and whose name begins with `outside`,
//! belongs to the partner and returns its last argument.

use mipskit_compiler::options::{Level, Options};
use mipskit_compiler::scalar::Value;
use mipskit_compiler::tac::{self, Memory, Stop};
use mipskit_compiler::{Compiler, Input, Language};
use mipskit_diagnostics::Disk;

use crate::number::{Number, Scalar};
use crate::program::{Call, Check, Datum, Program, comma_list, outside_function};

const MAX_STEPS: u64 = 5_000_000;

/// The first line of a function whose parameters are numbers.
struct Head<'a> {
    name: &'a str,
    parameters: Vec<Scalar>,
    result: Option<Scalar>,
}

impl<'a> Head<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let scalar = |name: &str| Scalar::ALL.into_iter().find(|ty| ty.name() == name.trim());
        let (declarator, rest) = line.split_once('(')?;
        let (result, name) = declarator.rsplit_once(' ')?;
        let parameters = rest.split_once(')')?.0.split(',').filter(|text| !matches!(*text, "" | "void"));
        let parameters = parameters.map(|text| scalar(text.rsplit_once(' ')?.0)).collect::<Option<_>>()?;
        Some(Self { name, parameters, result: if result == "void" { None } else { Some(scalar(result)?) } })
    }

    /// Parses the rest of `(1, 2)` or of `(1, 2) = 3` after the opening parenthesis.
    fn call(&self, text: &str) -> Option<Call> {
        let (arguments, answer) = text.split_once(')')?;
        let arguments: Vec<_> = arguments.split(',').filter(|text| !text.is_empty()).collect();
        let numbers = self.parameters.iter().zip(&arguments).map(|(&ty, text)| number(ty, text));
        let numbers = numbers.collect::<Option<Vec<_>>>().filter(|_| arguments.len() == self.parameters.len())?;
        let answer = answer.split_once('=').and_then(|(_, text)| number(self.result?, text));
        Some(Call::of_numbers(self.name, &numbers, answer))
    }
}

fn number(ty: Scalar, text: &str) -> Option<Number> {
    let text = text.trim();
    Some(if ty.is_float() { Number::real(ty, text.parse().ok()?) } else { Number::wrapping(ty, text.parse().ok()?) })
}

/// Finds the checks of a source and their answers. An error means that the source is wrong, or that our front end is.
pub fn program(source: String) -> Result<Program, String> {
    let (mut checks, mut open, mut driver) = (Vec::new(), Vec::new(), String::new());
    let (mut rule, mut tries) = (None, String::new());
    for line in source.lines() {
        if let Some(text) = line.strip_prefix("// rule: ") {
            rule = Some(text);
        } else if let Some(text) = line.strip_prefix("// try: ") {
            tries += text;
        } else if let Some(rule) = rule.take() {
            let head = Head::parse(line).ok_or_else(|| format!("`{line}` is no function of numbers"))?;
            let tries = if tries.is_empty() { "()".to_owned() } else { std::mem::take(&mut tries) };
            for text in tries.split('(').skip(1) {
                let call = head.call(text).ok_or_else(|| format!("`({text}` is no call of `{}`", head.name))?;
                if call.result.is_none() {
                    driver += &driver_statement(&head, &call);
                    open.push((checks.len(), head.result));
                }
                checks.push(Check { rule: rule.to_owned(), call, callbacks: Vec::new(), only_copies: false });
            }
        }
    }

    let outside = source.lines().filter(|line| outside_function(line).is_some());
    let outside: Vec<_> = outside.filter_map(Head::parse).collect();
    let mut open = open.into_iter().peekable();
    let mut host = |name: &str, values: &[Value], _: &mut Memory| {
        let &(index, result) = open.peek().ok_or(Stop::Lost)?;
        if name == "oracle_answer" {
            let answer = result.and_then(|ty| Number::from_bits(ty.as_unnamed(), values[1].bits()).convert(ty));
            checks[index].call.result = answer.map(Datum::Number);
            open.next();
            return Ok(None);
        }
        let head = outside.iter().find(|head| head.name == name).ok_or_else(|| Stop::Undefined(name.to_owned()))?;
        let numbers = head.parameters.iter().zip(values).map(|(&ty, value)| Number::from_bits(ty, value.bits()));
        let numbers: Vec<_> = numbers.collect();
        checks[index].add_callback(Call::of_numbers(name, &numbers, head.result.and(numbers.last().copied())));
        Ok(head.result.and(values.last().copied()))
    };
    interpret(&format!("{source}\nvoid oracle_answer(int, ...);\nvoid oracle(void) {{\n{driver}}}\n"), &mut host)?;
    Ok(Program { source, checks })
}

/// Returns a C statement that makes the call and hands its result to the host.
fn driver_statement(head: &Head, call: &Call) -> String {
    let literal = |argument: &Datum| if let Datum::Number(number) = argument { Some(number.literal()) } else { None };
    let text = format!("{}({})", head.name, comma_list(call.arguments.iter().filter_map(literal)));
    if head.result.is_some() { format!("oracle_answer(0, {text});\n") } else { format!("{text}; oracle_answer(0);\n") }
}

fn interpret(source: &str, host: &mut tac::Host) -> Result<(), String> {
    let inputs = [Input { name: "oracle.c", source: source.as_bytes(), language: Language::C }];
    let (options, mut diagnostics) = (Options { level: Level::O0, ..Options::default() }, Vec::new());
    let code = Compiler { inputs: &inputs, options: &options, files: &Disk, diagnostics: &mut diagnostics }.optimise();
    let errors = || diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(ToString::to_string).collect();
    let code = code.ok_or_else::<String, _>(errors)?;
    let entry = code.globals.symbols.find("oracle").expect("the driver was compiled");
    let ending = tac::interpret(&code, entry, &[], MAX_STEPS, host);
    ending.map(drop).map_err(|stop| format!("the interpreter stopped: {stop:?}"))
}
