//! Prints a program's syntax tree, and the result of closure conversion.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;

use super::closures::{Binding, Closures};
use super::infer::Typing;
use super::syntax::{Expr, ExprKind, FunctionId, Item, Literal, Program, VariableId, VariableKind};
use super::types::Shape;
use crate::LinkedText;
use crate::ids::Table;

/// Deeper lines are indented no further, so that the text stays in proportion to the program.
const MAX_INDENT: usize = 60;

pub fn syntax_tree(file: &str, program: &Program) -> LinkedText {
    let mut printer = Printer::new(file, program);
    printer.node(&program.main, 0);
    printer.put('\n');
    printer.text
}

pub fn converted(file: &str, program: &Program, typing: &Typing, closures: &Closures) -> LinkedText {
    let mut converted = Converted { out: Printer::new(file, program), typing, closures };
    for variable in program.variables.ids().filter(|&variable| closures.bindings[variable].is_static()) {
        converted.out.line(0, format_args!("static {}", converted.typed(variable)));
    }
    program.functions.ids().for_each(|function| converted.function(function));
    converted.out.paragraph("main =");
    converted.body(&program.main, 1);
    converted.out.put('\n');
    converted.out.text
}

struct Printer<'a> {
    file: &'a str,
    program: &'a Program,
    /// A distinct name for each variable. For example, the second `x` is `x.2`.
    names: Table<VariableId, String>,
    text: LinkedText,
}

impl<'a> Printer<'a> {
    fn new(file: &'a str, program: &'a Program) -> Self {
        let mut counts = FxHashMap::default();
        let mut name = |name: &'a str| match *counts.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            count if count > 1 && name != "_" => format!("{name}.{count}"),
            _ => name.to_owned(),
        };
        let names = program.variables.values().map(|variable| name(&variable.name)).collect();
        Self { file, program, names, text: LinkedText::default() }
    }

    fn put(&mut self, text: impl Display) {
        let _ = write!(self.text, "{text}");
    }

    fn line(&mut self, depth: usize, text: impl Display) {
        let newline = if self.text.text.is_empty() { "" } else { "\n" };
        self.put(format_args!("{newline}{:1$}{text}", "", 2 * depth.min(MAX_INDENT)));
    }

    /// Starts a line after a blank one.
    fn paragraph(&mut self, text: impl Display) {
        self.text.unlink();
        self.line(0, "");
        self.line(0, text);
    }

    fn link(&mut self, expr: &Expr) {
        self.text.link(self.file, expr.span.line);
    }

    fn list(&self, variables: &[VariableId], separator: &str) -> String {
        variables.iter().map(|&variable| self.names[variable].as_str()).collect::<Vec<_>>().join(separator)
    }

    fn node(&mut self, expr: &Expr, depth: usize) {
        self.link(expr);
        let label = match &expr.kind {
            ExprKind::Block(items, last) => {
                self.line(depth, "block");
                items.iter().for_each(|item| self.item(item, depth + 1));
                return self.node(last, depth + 1);
            }
            ExprKind::Literal(literal) => &literal_text(*literal),
            ExprKind::Variable(variable) => &self.names[*variable].clone(),
            ExprKind::Unary(operator, _) => operator.spelling(),
            ExprKind::Binary(operator, ..) => operator.spelling(),
            ExprKind::If { .. } => "if",
            ExprKind::Call(..) => "call",
            ExprKind::Tuple(_) => "tuple",
            ExprKind::MakeArray { .. } => "Array.make",
            ExprKind::Get { .. } => "get",
            ExprKind::Put { .. } => "put",
        };
        self.line(depth, label);
        expr.kind.for_each_part(|part| self.node(part, depth + 1));
    }

    fn item(&mut self, item: &Item, depth: usize) {
        let (label, value) = match item {
            Item::Let(variable, value) => (format!("let {}", self.names[*variable]), value),
            Item::LetTuple(variables, value) => (format!("let ({})", self.list(variables, ", ")), value),
            Item::LetRec(function) => {
                let function = &self.program.functions[*function];
                let parameters = self.list(&function.parameters, " ");
                (format!("let rec {} {parameters}", self.names[function.name]), &function.body)
            }
            Item::Do(expr) => return self.node(expr, depth),
        };
        self.link(value);
        self.line(depth, label);
        self.node(value, depth + 1);
    }
}

fn literal_text(literal: Literal) -> String {
    match literal {
        Literal::Unit => "()".to_owned(),
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
    }
}

struct Converted<'a> {
    out: Printer<'a>,
    typing: &'a Typing,
    closures: &'a Closures,
}

impl Converted<'_> {
    fn typed(&self, variable: VariableId) -> String {
        let [ty] = self.typing.types.texts([self.typing.of_variable[variable]]);
        format!("{} : {ty}", self.out.names[variable])
    }

    fn function(&mut self, id: FunctionId) {
        let (function, environment) = (&self.out.program.functions[id], &self.closures.environments[id]);
        self.out.paragraph(format_args!("function {}", self.typed(function.name)));
        self.out.line(1, format_args!("parameters {}", self.out.list(&function.parameters, ", ")));
        for &variable in &environment.free {
            let way = if environment.in_closure { "in its closure" } else { "extra parameter" };
            self.out.line(1, format_args!("{way} {}", self.typed(variable)));
        }
        self.out.line(0, "=");
        self.body(&function.body, 1);
    }

    /// Prints an expression, starting on a new line.
    fn body(&mut self, expr: &Expr, depth: usize) {
        match &expr.kind {
            ExprKind::Block(items, last) => {
                items.iter().for_each(|item| self.item(item, depth));
                self.body(last, depth);
            }
            ExprKind::If { condition, then, otherwise } => {
                self.out.line(depth, "if ");
                self.expr(condition, depth);
                self.out.put(" then");
                self.body(then, depth + 1);
                self.out.line(depth, "else");
                self.body(otherwise, depth + 1);
            }
            _ => {
                self.out.line(depth, "");
                self.expr(expr, depth);
            }
        }
    }

    fn item(&mut self, item: &Item, depth: usize) {
        let (start, value, end) = match item {
            Item::Let(variable, value) if self.closures.bindings[*variable].is_static() => {
                (format!("static {} := ", self.out.names[*variable]), value, ";")
            }
            Item::Let(variable, value) => (format!("let {} = ", self.out.names[*variable]), value, " in"),
            Item::LetTuple(variables, value) => (format!("let ({}) = ", self.out.list(variables, ", ")), value, " in"),
            Item::Do(expr) => (String::new(), expr, ";"),
            Item::LetRec(id) => {
                let environment = &self.closures.environments[*id];
                if environment.in_closure {
                    let name = &self.out.names[self.out.program.functions[*id].name];
                    let free = self.out.list(&environment.free, ", ");
                    self.out.line(depth, format!("let {name} = make_closure({name}; {free}) in"));
                }
                return;
            }
        };
        self.out.line(depth, start);
        self.expr(value, depth);
        self.out.put(end);
    }

    fn expr(&mut self, expr: &Expr, depth: usize) {
        self.out.link(expr);
        match &expr.kind {
            ExprKind::Literal(literal) => self.out.put(literal_text(*literal)),
            ExprKind::Variable(variable) => self.variable(*variable),
            ExprKind::Unary(operator, operand) => {
                self.parts(&format!("{} ", operator.spelling()), [(operand, "")], depth)
            }
            ExprKind::Binary(operator, left, right) => {
                self.parts("", [(left, &format!(" {} ", operator.spelling())), (right, "")], depth);
            }
            ExprKind::MakeArray { length, element } => self.parts("Array.make ", [(length, " "), (element, "")], depth),
            ExprKind::Get { array, index } => self.parts("", [(array, ".("), (index, ")")], depth),
            ExprKind::Put { array, index, value } => {
                self.parts("", [(array, ".("), (index, ") <- "), (value, "")], depth)
            }
            ExprKind::Tuple(fields) => {
                self.out.put("(");
                self.separated(fields, depth);
                self.out.put(")");
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, depth),
            ExprKind::If { .. } | ExprKind::Block(..) => {
                self.out.put("(");
                self.body(expr, depth + 1);
                self.out.put(")");
            }
        }
    }

    fn variable(&mut self, variable: VariableId) {
        let name = self.out.names[variable].clone();
        let shape = self.typing.types.shape(self.typing.of_variable[variable]);
        match (self.closures.bindings[variable], shape) {
            (Binding::Literal(literal), _) => self.out.put(literal_text(literal)),
            (Binding::Label, Shape::Function(..)) => self.out.put(format_args!("static_closure({name})")),
            _ => self.out.put(name),
        }
    }

    /// Prints `start`, and then each operand followed by its text. An operand that has an operator of its own is put in
    /// parentheses.
    #[expect(clippy::borrowed_box, reason = "the operands come straight from a pattern")]
    fn parts<const N: usize>(&mut self, start: &str, parts: [(&Box<Expr>, &str); N], depth: usize) {
        self.out.put(start);
        for (part, after) in parts {
            let has_operator = matches!(
                part.kind,
                ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::MakeArray { .. } | ExprKind::Put { .. }
            );
            let (open, close) = if has_operator && !after.starts_with(')') { ("(", ")") } else { ("", "") };
            self.out.put(open);
            self.expr(part, depth);
            self.out.put(format_args!("{close}{after}"));
        }
    }

    fn separated(&mut self, exprs: &[Expr], depth: usize) {
        for (index, expr) in exprs.iter().enumerate() {
            self.out.put(if index == 0 { "" } else { ", " });
            self.expr(expr, depth);
        }
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr], depth: usize) {
        let named = if let ExprKind::Variable(variable) = callee.kind { Some(variable) } else { None };
        let mut extra = String::new();
        match named.map(|variable| (self.out.program.variables[variable].kind, self.out.names[variable].clone())) {
            Some((VariableKind::External, name)) => self.out.put(format_args!("call_external {name}(")),
            Some((VariableKind::Function(function), name)) => {
                let environment = &self.closures.environments[function];
                self.out.put(format_args!("call_direct {name}("));
                extra = if environment.in_closure { name } else { self.out.list(&environment.free, ", ") };
            }
            _ => {
                self.out.put("call_closure ");
                self.expr(callee, depth);
                self.out.put("(");
            }
        }
        self.separated(arguments, depth);
        self.out.put(format_args!("{}{extra})", if extra.is_empty() { "" } else { "; " }));
    }
}
