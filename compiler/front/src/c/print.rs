//! Prints the abstract syntax as an outline with one node on each line, for `--emit ast`.

use std::fmt::Write;

use super::ast::{
    ArrayLength, Block, Declaration, Declarator, Derivation, Designator, Expr, ExprKind, Initializer, Label,
    MemberDeclaration, Specifiers, Statement, StatementKind, TypeName, TypeOrExpr, TypeSpecifier,
};
use super::names::{Name, Names};
use super::source::{Sources, Span};
use crate::LinkedText;

/// Deeper nodes are not indented further, or a long sum would take space in the square of its length.
const MAX_INDENT: usize = 60;

pub fn outline(declarations: impl Iterator<Item = Declaration>, names: &Names, sources: &Sources) -> LinkedText {
    let mut printer = Printer { names, sources, text: LinkedText::default(), depth: 0 };
    for declaration in declarations {
        let span = match &declaration {
            Declaration::Names(specifiers, _) => specifiers.span,
            Declaration::Function(definition) => definition.specifiers.span,
            Declaration::StaticAssert(assertion) => assertion.span,
            Declaration::Asm(_) | Declaration::Invalid(_) => continue,
        };
        if !sources.is_system(span) {
            printer.link(span);
            printer.declaration(&declaration);
        }
    }
    printer.text
}

struct Printer<'a> {
    names: &'a Names,
    sources: &'a Sources,
    text: LinkedText,
    depth: usize,
}

impl Printer<'_> {
    fn link(&mut self, span: Span) {
        let position = self.sources.position(span.start);
        self.text.link(self.sources.file_name(position.file), position.line);
    }

    fn node(&mut self, title: &str, children: impl FnOnce(&mut Self)) {
        _ = writeln!(self.text, "{:indent$}{}", "", title.trim_end(), indent = 2 * self.depth.min(MAX_INDENT));
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn leaf(&mut self, title: &str) {
        self.node(title, |_| {});
    }

    fn with<'ast>(&mut self, title: &str, operands: impl IntoIterator<Item = &'ast Expr>) {
        self.node(title, |this| operands.into_iter().for_each(|operand| this.expr(operand)));
    }

    fn named(&self, kind: &str, name: impl Into<Option<Name>>) -> String {
        format!("{kind} {}", name.into().map(|name| self.names.text(name)).unwrap_or_default())
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Names(specifiers, names) => self.node("declaration", |this| {
                this.specifiers(specifiers);
                for (declarator, initializer) in names {
                    this.node(&this.named("declarator", declarator.name), |this| {
                        this.derivations(declarator);
                        initializer.iter().for_each(|initializer| this.node("=", |this| this.initializer(initializer)));
                    });
                }
            }),
            Declaration::Function(definition) => {
                self.node(&self.named("function", definition.declarator.name), |this| {
                    this.specifiers(&definition.specifiers);
                    this.derivations(&definition.declarator);
                    definition.parameter_declarations.iter().for_each(|parameter| this.declaration(parameter));
                    this.block(&definition.body);
                })
            }
            Declaration::StaticAssert(assertion) => self.with("static assertion", [&assertion.condition]),
            Declaration::Asm(_) | Declaration::Invalid(_) => {}
        }
    }

    fn specifiers(&mut self, specifiers: &Specifiers) {
        let flags = [
            (specifiers.dynamic, "_Dynamic"),
            (specifiers.inline, "inline"),
            (specifiers.no_return, "_Noreturn"),
            (specifiers.thread_local, "_Thread_local"),
            (specifiers.complex, "_Complex"),
        ];
        let mut words: Vec<_> = specifiers.storage.map(|storage| storage.keyword()).into_iter().collect();
        words.extend(
            flags
                .into_iter()
                .filter_map(|(present, keyword)| present.then_some(keyword))
                .chain(specifiers.qualifiers.keywords()),
        );
        let ty = match &specifiers.ty {
            None => "int".to_owned(),
            Some(TypeSpecifier::Basic(ty)) => ty.class.keywords().to_owned(),
            Some(TypeSpecifier::Typedef(name, _)) => self.names.text(*name).into_owned(),
            Some(TypeSpecifier::Record(record)) => {
                self.named(if record.union { "union" } else { "struct" }, record.tagged.tag)
            }
            Some(TypeSpecifier::Enum(tagged)) => self.named("enum", tagged.tag),
            Some(TypeSpecifier::TypeOf(_)) => "typeof".to_owned(),
            Some(TypeSpecifier::Inferred) => "__auto_type".to_owned(),
        };
        words.push(&ty);
        self.node(&format!("type {}", words.join(" ")), |this| {
            specifiers
                .alignments
                .iter()
                .for_each(|alignment| this.node("_Alignas", |this| this.type_or_expr(alignment)));
            match &specifiers.ty {
                Some(TypeSpecifier::Record(record)) => {
                    record.tagged.body.iter().flatten().for_each(|members| this.members(members))
                }
                Some(TypeSpecifier::Enum(tagged)) => {
                    tagged
                        .body
                        .iter()
                        .flatten()
                        .for_each(|it| this.with(&this.named("enumerator", it.name), &it.value));
                }
                Some(TypeSpecifier::TypeOf(operand)) => this.type_or_expr(operand),
                _ => {}
            }
        });
    }

    fn members(&mut self, declaration: &MemberDeclaration) {
        match declaration {
            MemberDeclaration::StaticAssert(assertion) => self.with("static assertion", [&assertion.condition]),
            MemberDeclaration::Members(specifiers, members) => self.node("members", |this| {
                this.specifiers(specifiers);
                for (declarator, width) in members {
                    this.node(&this.named("declarator", declarator.name), |this| {
                        this.derivations(declarator);
                        width.iter().for_each(|width| this.with("width", [width]));
                    });
                }
            }),
        }
    }

    /// Prints the derivations in the order in which they are read aloud.
    fn derivations(&mut self, declarator: &Declarator) {
        for derivation in &declarator.derivations {
            match derivation {
                Derivation::Pointer(qualifiers) => {
                    self.leaf(&qualifiers.keywords().chain(["pointer to"]).collect::<Vec<_>>().join(" "))
                }
                Derivation::Array { length: ArrayLength::Given(length), .. } => self.with("array of", [length]),
                Derivation::Array { .. } => self.leaf("array of"),
                Derivation::Prototype { parameters, variadic } => self.node("function of", |this| {
                    parameters.iter().for_each(|parameter| this.type_name("parameter", parameter));
                    variadic.then(|| this.leaf("..."));
                }),
                Derivation::OldStyle(names) => {
                    self.node("function of", |this| {
                        names.iter().for_each(|&(name, _)| this.leaf(&this.named("parameter", name)))
                    });
                }
            }
        }
    }

    fn type_name(&mut self, kind: &str, name: &TypeName) {
        self.node(&self.named(kind, name.declarator.name), |this| {
            this.derivations(&name.declarator);
            this.specifiers(&name.specifiers);
        });
    }

    fn type_or_expr(&mut self, operand: &TypeOrExpr) {
        match operand {
            TypeOrExpr::Type(name) => self.type_name("type name", name),
            TypeOrExpr::Expr(expr) => self.expr(expr),
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Expr(expr) => self.expr(expr),
            Initializer::List(items, _) => self.node("list", |this| {
                for item in items {
                    this.designators(&item.designators);
                    this.initializer(&item.value);
                }
            }),
        }
    }

    fn designators(&mut self, designators: &[Designator]) {
        for designator in designators {
            match designator {
                Designator::Member(name, _) => self.leaf(&self.named("at member", *name)),
                Designator::Index(first, last) => self.with("at index", [first].into_iter().chain(last)),
            }
        }
    }

    fn block(&mut self, block: &Block) {
        self.node("block", |this| block.items.iter().for_each(|item| this.statement(item)));
    }

    fn headed(&mut self, title: &str, head: &Expr, body: &Statement) {
        self.node(title, |this| {
            this.expr(head);
            this.statement(body);
        });
    }

    fn statement(&mut self, statement: &Statement) {
        self.link(statement.span);
        match &statement.kind {
            StatementKind::Empty => self.leaf("empty statement"),
            StatementKind::Expr(expr) => self.expr(expr),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Block(block) => self.block(block),
            StatementKind::Labeled(labels, inner) => {
                for (label, _) in labels {
                    match label {
                        Label::Named(name) => self.leaf(&self.named("label", *name)),
                        Label::Case(first, last) => self.with("case", [first].into_iter().chain(last)),
                        Label::Default => self.leaf("default"),
                    }
                }
                self.statement(inner);
            }
            StatementKind::If { condition, then, otherwise } => {
                self.headed("if", condition, then);
                otherwise.iter().for_each(|otherwise| self.node("else", |this| this.statement(otherwise)));
            }
            StatementKind::Switch(value, body) => self.headed("switch", value, body),
            StatementKind::While(condition, body) => self.headed("while", condition, body),
            StatementKind::DoWhile(body, condition) => self.node("do", |this| {
                this.statement(body);
                this.with("while", [condition]);
            }),
            StatementKind::For(parts) => self.node("for", |this| {
                this.statement(&parts.start);
                this.with("condition", &parts.condition);
                this.with("step", &parts.step);
                this.statement(&parts.body);
            }),
            StatementKind::Goto(label) => self.leaf(&self.named("goto", *label)),
            StatementKind::ComputedGoto(address) => self.with("goto *", [address]),
            StatementKind::Continue => self.leaf("continue"),
            StatementKind::Break => self.leaf("break"),
            StatementKind::Return(value) => self.with("return", value),
            StatementKind::Asm(asm) => self.with(
                &format!("asm {:?}", asm.template),
                asm.outputs.iter().chain(&asm.inputs).map(|operand| &operand.value),
            ),
        }
    }

    fn typed(&mut self, title: &str, ty: &TypeName, rest: impl FnOnce(&mut Self)) {
        self.node(title, |this| {
            this.type_name("type name", ty);
            rest(this);
        });
    }

    fn expr(&mut self, expr: &Expr) {
        self.link(expr.span);
        match &expr.kind {
            ExprKind::Integer { value, ty, .. } => self.leaf(&ty.number(ty.width().read(*value)).to_string()),
            ExprKind::Imaginary(real) => self.with("imaginary", [&**real]),
            ExprKind::ComplexPart { is_imaginary, operand } => {
                self.with(if *is_imaginary { "__imag__" } else { "__real__" }, [&**operand])
            }
            ExprKind::Floating(value, _) => self.leaf(&value.to_string()),
            ExprKind::String(literal) => self.leaf(&format!("\"{}\"", literal.bytes.escape_ascii())),
            ExprKind::Name(name) => self.leaf(&self.names.text(*name)),
            ExprKind::Parenthesized(inner) => self.expr(inner),
            ExprKind::Generic(control, associations) => self.node("_Generic", |this| {
                this.expr(control);
                for (ty, value) in associations {
                    match ty {
                        Some(ty) => this.typed("association", ty, |this| this.expr(value)),
                        None => this.with("default", [value]),
                    }
                }
            }),
            ExprKind::Index(base, index) => self.with("index", [&**base, index]),
            ExprKind::Call(callee, arguments) => self.with("call", [&**callee].into_iter().chain(arguments)),
            ExprKind::Member { record, member, arrow } => {
                self.with(&self.named(if *arrow { "->" } else { "." }, *member), [&**record])
            }
            ExprKind::Step { op, postfix, target } => {
                self.with(&format!("{} {1}{1}", if *postfix { "postfix" } else { "prefix" }, op.symbol()), [&**target]);
            }
            ExprKind::CompoundLiteral(ty, initializer) => {
                self.typed("compound literal", ty, |this| this.initializer(initializer))
            }
            ExprKind::AddressOf(operand) => self.with("address of", [&**operand]),
            ExprKind::Dereference(operand) => self.with("dereference", [&**operand]),
            ExprKind::Unary(op, operand) => self.with(&format!("unary {}", op.symbol()), [&**operand]),
            ExprKind::SizeOf(operand) => self.node("sizeof", |this| this.type_or_expr(operand)),
            ExprKind::AlignOf(operand) => self.node("_Alignof", |this| this.type_or_expr(operand)),
            ExprKind::Cast(ty, operand) => self.typed("cast", ty, |this| this.expr(operand)),
            ExprKind::Binary(op, left, right) => self.with(op.symbol(), [&**left, right]),
            ExprKind::Logical { is_and, left, right } => self.with(if *is_and { "&&" } else { "||" }, [&**left, right]),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.with("?:", [&**condition].into_iter().chain(then.as_deref()).chain([&**otherwise]))
            }
            ExprKind::Assign(op, target, source) => {
                self.with(&format!("{}=", op.map_or("", |op| op.symbol())), [&**target, source])
            }
            ExprKind::Comma(first, second) => self.with(",", [&**first, second]),
            ExprKind::Statements(block) => self.node("statement expression", |this| this.block(block)),
            ExprKind::LabelAddress(label) => self.leaf(&self.named("address of label", *label)),
            ExprKind::VaArg(list, ty) => self.typed("va_arg", ty, |this| this.expr(list)),
            ExprKind::OffsetOf(ty, path) => self.typed("offsetof", ty, |this| this.designators(path)),
            ExprKind::TypesCompatible(first, second) => {
                self.typed("types compatible", first, |this| this.type_name("type name", second))
            }
        }
    }
}
