//! Prints a tree as C for the oracle. Only what the entry function reaches is written, so deleting the last use of a
//! variable or a function also deletes its declaration.

use std::collections::BTreeSet;

use super::syntax::{Action, Expression, Function, Name, Operator, Shape, Statement, Storage, Tree};
use crate::number::{Binary, Scalar};
use crate::program::{comma_list, observer, observer_prototype};

const RULE: &str = "A program does what the C standard says.";
const UNARY_PRECEDENCE: u8 = 11;

#[derive(Default)]
struct Used {
    functions: BTreeSet<usize>,
    /// The functions that are called through a pointer.
    pointed_to: BTreeSet<usize>,
    variables: BTreeSet<Name>,
    observed: BTreeSet<Scalar>,
}

impl Used {
    fn of(tree: &Tree) -> Self {
        let mut used = Self { functions: [tree.functions.len() - 1].into(), ..Self::default() };
        for (index, function) in tree.functions.iter().enumerate().rev() {
            if !used.functions.contains(&index) {
                continue;
            }
            used.variables.extend(&function.parameters);
            function.visit_expressions(&mut |expression| used.add(expression));
            for statement in &function.body {
                statement.visit(&mut |statement| {
                    if let Action::Loop { counter, .. } = statement.action {
                        used.variables.insert(counter);
                    }
                });
            }
        }
        used
    }

    fn add(&mut self, expression: &Expression) {
        match expression.operator {
            Operator::Variable(name) | Operator::Element(name) | Operator::Member(name, _) => {
                self.variables.extend([name])
            }
            Operator::Call { function, is_indirect } => {
                self.functions.insert(function);
                self.pointed_to.extend(is_indirect.then_some(function));
            }
            Operator::Observe(_) => self.observed.extend([expression.ty()]),
            _ => {}
        }
    }
}

pub fn source(tree: &Tree) -> String {
    let mut printer = Printer { tree, used: Used::of(tree), text: String::new() };
    printer.file();
    printer.text
}

struct Printer<'a> {
    tree: &'a Tree,
    used: Used,
    text: String,
}

fn declarator(shape: Shape, name: &str) -> String {
    match shape {
        Shape::Scalar(ty) => format!("{} {name}", ty.name()),
        Shape::Array(ty, length) => format!("{} {name}[{length}]", ty.name()),
        Shape::Pointer(ty) => format!("{} *{name}", ty.name()),
        Shape::Record(record) => format!("struct record{record} {name}"),
    }
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.text += &format!("{}{text}\n", "    ".repeat(depth));
    }

    fn name(&self, name: Name) -> String {
        match self.tree.variables[name].storage {
            Storage::Global => format!("global{name}"),
            Storage::Local(_) => format!("x{name}"),
            Storage::Parameter => format!("p{name}"),
        }
    }

    fn declaration(&self, name: Name) -> String {
        declarator(self.tree.variables[name].shape, &self.name(name))
    }

    fn definitions(&mut self, storage: Storage, depth: usize) {
        for name in self.used.variables.clone() {
            let variable = &self.tree.variables[name];
            let values = comma_list(variable.initial.iter().map(|number| number.bare_literal()));
            let initialiser = match variable.shape {
                _ if variable.storage != storage => continue,
                _ if values.is_empty() => String::new(),
                Shape::Scalar(_) => format!(" = {values}"),
                _ => format!(" = {{{values}}}"),
            };
            self.line(depth, &format!("{}{initialiser};", self.declaration(name)));
        }
    }

    fn file(&mut self) {
        self.text.extend(self.used.observed.iter().map(|&ty| observer_prototype(ty)));
        let of_variables = self.used.variables.iter().map(|&name| self.tree.variables[name].shape);
        let shapes: Vec<_> =
            of_variables.chain(self.used.functions.iter().map(|&it| self.tree.functions[it].shape)).collect();
        for (record, members) in self.tree.records.iter().enumerate() {
            if shapes.contains(&Shape::Record(record)) {
                let members: String =
                    members.iter().enumerate().map(|(at, ty)| format!("{} m{at}; ", ty.name())).collect();
                self.line(0, &format!("struct record{record} {{ {members}}};"));
            }
        }
        self.definitions(Storage::Global, 0);
        for index in self.used.functions.clone() {
            self.function(index, &self.tree.functions[index]);
        }
    }

    fn function(&mut self, index: usize, function: &Function) {
        let (named, unnamed) = function.parameters.split_at(function.named.unwrap_or(function.parameters.len()));
        let parameters =
            named.iter().map(|&name| self.declaration(name)).chain(function.named.map(|_| "...".to_owned()));
        let parameters = comma_list(parameters);
        let is_entry = index == self.tree.functions.len() - 1;
        if is_entry {
            self.line(0, &format!("// rule: {RULE}"));
            self.line(0, &format!("// try: ({})", comma_list(&self.tree.arguments)));
        }
        let name = if is_entry { "compute".to_owned() } else { format!("helper{index}") };
        self.line(0, &format!("{}({parameters}) {{", declarator(function.shape, &name)));
        self.definitions(Storage::Local(index), 1);
        if let (Some(_), Some(&last)) = (function.named, named.last()) {
            let declarations: String = unnamed.iter().map(|&name| format!(" {};", self.declaration(name))).collect();
            self.line(1, &format!("__builtin_va_list rest;{declarations}"));
            let fetch = |&name: &Name| {
                let ty = declarator(self.tree.variables[name].shape, "");
                format!(" {} = __builtin_va_arg(rest, {});", self.name(name), ty.trim_end())
            };
            let fetches: String = unnamed.iter().map(fetch).collect();
            self.line(1, &format!("__builtin_va_start(rest, {});{fetches} __builtin_va_end(rest);", self.name(last)));
        }
        self.block(1, &function.body);
        self.line(1, &format!("return {};", self.expression(&function.result, 0)));
        self.line(0, "}");
        if self.used.pointed_to.contains(&index) {
            self.line(0, &format!("{}({parameters}) = {name};", declarator(function.shape, &format!("(*via{index})"))));
        }
    }

    fn block(&mut self, depth: usize, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(depth, statement));
    }

    fn statement(&mut self, depth: usize, Statement { action, expressions, blocks }: &Statement) {
        let texts: Vec<_> = expressions.iter().map(|expression| self.expression(expression, 0)).collect();
        let last = match action {
            Action::Assign(op) => format!("{} {}= {};", texts[0], op.map_or("", Binary::symbol), texts[1]),
            Action::Step(op) => format!("{0}{0}{1};", op.symbol(), texts[0]),
            Action::Evaluate => format!("{};", texts[0]),
            Action::Break => "break;".to_owned(),
            Action::Continue => "continue;".to_owned(),
            Action::Return => format!("return {};", texts[0]),
            Action::If => {
                self.line(depth, &format!("if ({}) {{", texts[0]));
                self.block(depth + 1, &blocks[0]);
                if !blocks[1].is_empty() {
                    self.line(depth, "} else {");
                    self.block(depth + 1, &blocks[1]);
                }
                "}".to_owned()
            }
            Action::Loop { counter, rounds, is_for } => {
                let counter = self.name(*counter);
                let head = match is_for {
                    true => format!("for ({counter} = 0; {counter} < {rounds}; {counter}++) {{"),
                    false => format!("{counter} = 0; while ({counter} < {rounds}) {{ {counter} = {counter} + 1;"),
                };
                self.line(depth, &head);
                self.block(depth + 1, &blocks[0]);
                "}".to_owned()
            }
            Action::Switch(labels) => {
                self.line(depth, &format!("switch ({}) {{", texts[0]));
                for (label, block) in labels.iter().zip(blocks) {
                    let label = label.map_or("default:".to_owned(), |value| format!("case {value}:"));
                    self.line(depth, &(label + if block.is_empty() { " {}" } else { "" }));
                    self.block(depth + 1, block);
                }
                "}".to_owned()
            }
        };
        self.line(depth, &last);
    }

    /// Prints an expression. It gets parentheses only if it binds less tightly than `min_precedence`, so that
    /// precedence is tested too.
    fn expression(&self, expression: &Expression, min_precedence: u8) -> String {
        let operand = |index: usize, min_precedence: u8| self.expression(&expression.operands[index], min_precedence);
        let (text, precedence) = match expression.operator {
            Operator::Constant(number) => {
                return if min_precedence == 0 { number.bare_literal() } else { number.literal() };
            }
            Operator::Variable(name) => return self.name(name),
            Operator::Member(name, member) => return format!("{}.m{member}", self.name(name)),
            Operator::Element(name) if expression.operands[0] == Expression::int(0) => {
                (format!("*{}", self.name(name)), UNARY_PRECEDENCE)
            }
            Operator::Element(name) => return format!("{}[{}]", self.name(name), operand(0, 0)),
            Operator::Observe(tag) => return format!("{}({tag}, {})", observer(expression.ty()), operand(0, 0)),
            Operator::Call { function, is_indirect } => {
                let arguments = comma_list((0..expression.operands.len()).map(|index| operand(index, 0)));
                return format!("{}{function}({arguments})", if is_indirect { "via" } else { "helper" });
            }
            Operator::Address => (format!("&{}", operand(0, UNARY_PRECEDENCE)), UNARY_PRECEDENCE),
            // Parentheses keep two minus signs apart.
            Operator::Unary(op) => (format!("{}{}", op.symbol(), operand(0, UNARY_PRECEDENCE + 1)), UNARY_PRECEDENCE),
            Operator::Cast => {
                (format!("({}){}", expression.ty().name(), operand(0, UNARY_PRECEDENCE)), UNARY_PRECEDENCE)
            }
            Operator::Binary(op) => {
                let own = op.precedence();
                (format!("{} {} {}", operand(0, own), op.symbol(), operand(1, own + 1)), own)
            }
            Operator::Conditional => (format!("{} ? {} : {}", operand(0, 1), operand(1, 1), operand(2, 0)), 0),
        };
        if precedence < min_precedence { format!("({text})") } else { text }
    }
}
