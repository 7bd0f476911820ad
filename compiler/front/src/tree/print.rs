//! Prints the tree for `--emit tree`, with a statement on each line and each expression in prefix form.

use std::fmt::Write;

use super::{Call, Expr, ExprKind, Function, LocalId, Place, Program, Statement, StatementKind, Storage};
use crate::LinkedText;
use crate::program::{Globals, SymbolId};

/// Deeper statements are not indented further, so that the text stays in proportion to the tree.
const MAX_INDENT: usize = 40;

pub fn print(program: &Program) -> LinkedText {
    let print = |function| {
        let mut printer = Printer { globals: &program.globals, function, text: LinkedText::default(), indent: 1 };
        printer.function();
        printer.text
    };
    LinkedText::join(program.functions.iter().map(print))
}

impl Function {
    /// Returns the name that a local has in listings.
    pub fn local_name(&self, local: LocalId) -> String {
        self.locals[local].variable.name.clone().unwrap_or_else(|| format!("%{}", local.0))
    }
}

struct Printer<'a> {
    globals: &'a Globals,
    function: &'a Function,
    text: LinkedText,
    indent: usize,
}

impl<'a> Printer<'a> {
    fn name(&self, symbol: SymbolId) -> &'a str {
        self.globals.symbols[symbol].name()
    }

    fn function(&mut self) {
        let function = self.function;
        let declare = |local: LocalId| match function.locals[local].storage {
            Storage::Scalar(width) => format!("{}: {}", function.local_name(local), width.name()),
            Storage::Bytes(size) => format!("{}: {size} bytes", function.local_name(local)),
        };
        let parameters: Vec<_> = function.parameters.iter().copied().map(declare).collect();
        let result = function.signature.result.map(|ty| format!(": {}", ty.name())).unwrap_or_default();
        let _ = write!(self.text, "function {}({}){result}", self.name(function.symbol), parameters.join(", "));
        for local in function.locals.ids().filter(|local| !function.parameters.contains(local)) {
            self.line(&format!("local {}", declare(local)), &[]);
        }
        self.statement(&function.body);
        self.text.push_str("\n");
    }

    fn line(&mut self, head: &str, operands: &[&Expr]) {
        let _ = write!(self.text, "\n{:1$}{head}", "", 2 * self.indent.min(MAX_INDENT));
        self.operands(operands.iter().copied());
    }

    fn operands<'e>(&mut self, operands: impl Iterator<Item = &'e Expr>) {
        for operand in operands {
            self.text.push_str(" ");
            self.expr(operand);
        }
    }

    fn nested(&mut self, statement: &Statement) {
        self.indent += 1;
        self.statement(statement);
        self.indent -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        if statement.location.is_known() {
            self.text.link_location(statement.location, self.globals);
        }
        let local = |local: &LocalId| self.function.local_name(*local);
        match &statement.kind {
            StatementKind::Expr(expr) => self.line("do", &[expr]),
            StatementKind::Block(statements) => statements.iter().for_each(|statement| self.statement(statement)),
            StatementKind::If { condition, then, otherwise } => {
                self.line("if", &[condition]);
                self.nested(then);
                if let Some(otherwise) = otherwise {
                    self.line("else", &[]);
                    self.nested(otherwise);
                }
            }
            StatementKind::Loop { condition: Some(condition), test_first: true, body } => {
                self.line("while", &[condition]);
                self.nested(body);
            }
            StatementKind::Loop { condition, body, .. } => {
                self.line("repeat", &[]);
                self.nested(body);
                condition.iter().for_each(|condition| self.line("again if", &[condition]));
            }
            StatementKind::Switch { value, cases, default } => {
                self.line("switch", &[value]);
                for case in cases {
                    let last = if case.high == case.low { String::new() } else { format!(" to {}", case.high) };
                    self.line(&format!("  case {}{last}: goto {}", case.low, case.label), &[]);
                }
                self.line(&format!("  default: goto {default}"), &[]);
            }
            StatementKind::Label(label) => self.line(&format!("{label}:"), &[]),
            StatementKind::Goto(label) => self.line(&format!("goto {label}"), &[]),
            StatementKind::ComputedGoto(target) => self.line("goto", &[target]),
            StatementKind::Return(value) => self.line("return", &Vec::from_iter(value)),
            StatementKind::TailCall(call) => {
                self.line("tail ", &[]);
                self.call(call);
            }
            StatementKind::Copy { to, from, size, .. } => self.line(&format!("copy {size}"), &[to, from]),
            StatementKind::Clear { to, size, .. } => self.line(&format!("clear {size}"), &[to]),
            StatementKind::CheckBounds { index, length } => self.line("check_bounds", &[index, length]),
            StatementKind::Allocate { address, size } => self.line(&format!("allocate {}", local(address)), &[size]),
            StatementKind::SaveStack(note) => self.line(&format!("save_stack {}", local(note)), &[]),
            StatementKind::RestoreStack(note) => self.line(&format!("restore_stack {}", local(note)), &[]),
            StatementKind::Barrier => self.line("barrier", &[]),
            StatementKind::Trap => self.line("trap", &[]),
            StatementKind::Bind { .. } | StatementKind::OuterGoto { .. } => unreachable!("scopes are resolved"),
        }
    }

    fn form(&mut self, head: &str, operands: &[&Expr]) {
        let _ = write!(self.text, "({head}");
        self.operands(operands.iter().copied());
        self.text.push_str(")");
    }

    fn call(&mut self, call: &Call) {
        match call.target() {
            Some(function) => self.form(&format!("call {}", self.name(function)), &Vec::from_iter(&call.arguments)),
            None => self.form("call", &Vec::from_iter([&call.callee].into_iter().chain(&call.arguments))),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let local = |local: &LocalId| self.function.local_name(*local);
        match &expr.kind {
            ExprKind::Constant(value) => self.text.push_str(&value.to_string()),
            ExprKind::Symbol(symbol) => self.text.push_str(&format!("&{}", self.name(*symbol))),
            ExprKind::LocalAddress(id) => self.text.push_str(&format!("&{}", local(id))),
            ExprKind::UnnamedArguments => self.text.push_str("&..."),
            ExprKind::FrameAddress => self.text.push_str("frame"),
            ExprKind::Read(Place::Local(id)) => self.text.push_str(&local(id)),
            ExprKind::Read(Place::Memory(address, access)) => {
                self.form(&format!("load.{}", access.width.name()), &[address])
            }
            ExprKind::Assign(Place::Local(id), value) => self.form(&format!("set {}", local(id)), &[value]),
            ExprKind::Assign(Place::Memory(address, access), value) => {
                self.form(&format!("store.{}", access.width.name()), &[address, value]);
            }
            ExprKind::Unary(op, operand) => self.form(&op.name(), &[operand]),
            ExprKind::Binary(op, left, right) => self.form(op.symbol(), &[left, right]),
            ExprKind::Expected(operand, truth) => self.form(if *truth { "likely" } else { "unlikely" }, &[operand]),
            ExprKind::Not(operand) => self.form("!", &[operand]),
            ExprKind::And(left, right) => self.form("&&", &[left, right]),
            ExprKind::Or(left, right) => self.form("||", &[left, right]),
            ExprKind::Conditional { condition, then, otherwise } => self.form("?", &[condition, then, otherwise]),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Sequence(statements, value) => {
                self.text.push_str("(sequence");
                statements.iter().for_each(|statement| self.nested(statement));
                value.iter().for_each(|value| self.line("  yield", &[value]));
                self.text.push_str(")");
            }
            ExprKind::OuterAddress { .. } | ExprKind::DynamicAddress(_) => unreachable!("scopes are resolved"),
        }
    }
}
