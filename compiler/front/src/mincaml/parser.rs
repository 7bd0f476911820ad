//! A recursive-descent parser, with a function for each level of precedence, from the loosest to the tightest. It
//! resolves each name to its binding as it goes.

use mipskit_diagnostics::Diagnostic;
use rustc_hash::FxHashMap;

use super::syntax::{
    Binary, Expr, ExprId, ExprKind, Function, FunctionId, Item, Literal, Number, Program, Span, Unary, Variable,
    VariableId, VariableKind,
};
use super::tokens::{self, Kind, Token};
use super::{Result, Source};
use crate::ids::Table;
use crate::scalar::Comparison;
use crate::stack;
use crate::tree::MAX_DEPTH;

/// One level of syntax becomes at most this many levels of the generated tree. An operator becomes just one.
const LEVELS_PER_FORM: u32 = 8;
const EQUALS: Kind = Kind::Operator(Binary::Compare(Comparison::Eq));

fn max_height() -> u32 {
    stack::share_of(MAX_DEPTH) as u32
}

pub fn parse(source: Source, warnings: &mut Vec<Diagnostic>) -> Result<Program> {
    let mut parser = Parser {
        source,
        tokens: tokens::scan(source, warnings)?,
        next: 0,
        depth: 0,
        expr_count: 0,
        variables: Table::new(),
        functions: Table::new(),
        owner: None,
        visible: FxHashMap::default(),
        shadowed: Vec::new(),
        externals: FxHashMap::default(),
    };
    let main = parser.block()?;
    if parser.peek() != Kind::End {
        return Err(parser.unexpected("an operator, `;` or the end of the program"));
    }
    Ok(Program { variables: parser.variables, functions: parser.functions, main, expr_count: parser.expr_count })
}

struct Parser<'a> {
    source: Source<'a>,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: u32,
    expr_count: usize,
    variables: Table<VariableId, Variable>,
    functions: Table<FunctionId, Function>,
    owner: Option<FunctionId>,
    visible: FxHashMap<&'a str, VariableId>,
    /// For each binding in scope, innermost last, its name and the variable that it shadows.
    shadowed: Vec<(&'a str, Option<VariableId>)>,
    externals: FxHashMap<&'a str, VariableId>,
}

type Name<'a> = (&'a str, Span);

impl<'a> Parser<'a> {
    /// Parses `let ... in e` and `e; e`, which extend as far to the right as they can.
    fn block(&mut self) -> Result<Expr> {
        let (start, scope) = (self.span(), self.shadowed.len());
        let mut items = Vec::new();
        let last = loop {
            if self.peek() == Kind::Fixed("let") {
                items.push(self.definition()?);
                continue;
            }
            let expr = self.tuple()?;
            if !self.accept(";") {
                break expr;
            }
            if matches!(self.peek(), Kind::End | Kind::Fixed(")" | "in" | "else")) {
                return Err(self
                    .source
                    .error(self.previous(), "a `;` stands between two expressions; remove this one"));
            }
            items.push(Item::Do(expr));
        };
        self.leave_scope(scope);
        if items.is_empty() { Ok(last) } else { self.node(start, ExprKind::Block(items, Box::new(last))) }
    }

    fn definition(&mut self) -> Result<Item> {
        let start = self.advance();
        let item = if self.accept("rec") {
            Item::LetRec(self.function()?)
        } else if self.accept("(") {
            let names = self.pattern()?;
            let value = self.bound_value()?;
            Item::LetTuple(names.into_iter().map(|name| self.bind(name, VariableKind::Value)).collect(), value)
        } else {
            let name = self.name()?;
            if matches!(self.peek(), Kind::Name(_) | Kind::Fixed("_" | "(")) {
                return Err(self.source.error(name.1, "MinCaml defines every function with `let rec`"));
            } else if self.peek() == Kind::Fixed(",") {
                return Err(self.source.error(name.1, "MinCaml needs parentheses round the names: `let (a, b) =`"));
            }
            let value = self.bound_value()?;
            Item::Let(self.bind(name, VariableKind::Value), value)
        };
        if !self.accept("in") {
            let error = self.unexpected("`in`").note_at("to finish this `let`", self.source.excerpt(start));
            return Err(match self.peek() {
                Kind::End | Kind::Fixed("let") => {
                    error.help("MinCaml has no top-level definitions: each ends with `in`")
                }
                _ => error,
            });
        }
        Ok(item)
    }

    fn pattern(&mut self) -> Result<Vec<Name<'a>>> {
        if self.peek() == Kind::Fixed(")") {
            return Err(self.source.error(self.previous(), "MinCaml has no `let () =`; write the expression alone"));
        }
        let mut names = vec![self.name()?];
        self.expect(",")?;
        names.push(self.name()?);
        while self.accept(",") {
            names.push(self.name()?);
        }
        self.expect(")")?;
        Ok(names)
    }

    fn function(&mut self) -> Result<FunctionId> {
        let name = self.name()?;
        let id = FunctionId(self.functions.len() as u32);
        let variable = self.bind(name, VariableKind::Function(id));
        let placeholder = self.node(name.1, ExprKind::Literal(Literal::Unit))?;
        self.functions.push(Function { name: variable, parameters: Vec::new(), body: placeholder });
        let (scope, outer) = (self.shadowed.len(), self.owner.replace(id));
        let mut parameters = Vec::new();
        while self.peek() != EQUALS {
            if self.peek() == Kind::Fixed("(") {
                let help = "write `_` for `()`, and take a tuple apart with `let (a, b) =`";
                return Err(self.source.error(self.span(), "a parameter in MinCaml is a name or `_`").help(help));
            }
            let name = self.name().map_err(|_| self.unexpected("a parameter or `=`"))?;
            parameters.push(self.bind(name, VariableKind::Value));
        }
        if parameters.is_empty() {
            let error = self.source.error(name.1, "a function needs at least one parameter");
            return Err(error.help("give it `_` and call it with `()`, or leave out `rec`"));
        }
        self.functions[id] = Function { name: variable, parameters, body: self.bound_value()? };
        self.leave_scope(scope);
        self.owner = outer;
        Ok(id)
    }

    fn bound_value(&mut self) -> Result<Expr> {
        if self.peek() != EQUALS {
            return Err(self.unexpected("`=`"));
        }
        self.advance();
        self.nested(Self::block)
    }

    fn tuple(&mut self) -> Result<Expr> {
        let first = self.binary(0)?;
        if self.peek() != Kind::Fixed(",") {
            return Ok(first);
        }
        let mut fields = vec![first];
        while self.accept(",") {
            fields.push(self.binary(0)?);
        }
        self.node(fields[0].span, ExprKind::Tuple(fields))
    }

    /// Parses the operators that bind tighter than `floor`, by precedence climbing. `&&` and `||` are grouped to the
    /// left, which changes no result.
    fn binary(&mut self, floor: u8) -> Result<Expr> {
        let mut left = self.operand()?;
        while let Kind::Operator(operator) = self.peek()
            && operator.precedence() > floor
        {
            self.advance();
            let right = self.binary(operator.precedence())?;
            left = self.node(left.span, ExprKind::Binary(operator, Box::new(left), Box::new(right)))?;
        }
        Ok(left)
    }

    /// Parses an operand. A form that begins with a keyword or a prefix operator may follow any operator.
    fn operand(&mut self) -> Result<Expr> {
        self.nested(|parser| match parser.peek() {
            Kind::Fixed("let") => parser.block(),
            Kind::Fixed("if") => parser.conditional(),
            Kind::Fixed("not") => parser.prefixed(Unary::Not),
            Kind::Operator(Binary::Subtract(number)) => parser.prefixed(Unary::Negate(number)),
            Kind::Fixed("Array.make") => {
                let start = parser.advance();
                let (length, element) = (Box::new(parser.simple()?), Box::new(parser.simple()?));
                parser.node(start, ExprKind::MakeArray { length, element })
            }
            _ => parser.application(),
        })
    }

    fn conditional(&mut self) -> Result<Expr> {
        let start = self.advance();
        let condition = Box::new(self.block()?);
        self.expect("then")?;
        let then = Box::new(self.block()?);
        if !self.accept("else") {
            return Err(match self.peek() {
                Kind::End | Kind::Fixed(")" | "in") => {
                    self.source.error(start, "this `if` has no `else`, which MinCaml requires").help("add `else ()`")
                }
                _ => self.unexpected("`else`"),
            });
        }
        let otherwise = Box::new(self.tuple()?);
        self.node(start, ExprKind::If { condition, then, otherwise })
    }

    fn prefixed(&mut self, operator: Unary) -> Result<Expr> {
        let start = self.advance();
        if operator == Unary::Negate(Number::Int) && self.peek() == Kind::Int(i32::MIN.unsigned_abs()) {
            self.advance();
            return self.node(start, ExprKind::Literal(Literal::Int(i32::MIN)));
        }
        let operand = self.operand()?;
        let kind = match (operator, &operand.kind) {
            (Unary::Negate(_), ExprKind::Literal(Literal::Float(value))) => ExprKind::Literal(Literal::Float(-value)),
            (Unary::Negate(Number::Int), ExprKind::Literal(Literal::Int(value))) => {
                ExprKind::Literal(Literal::Int(value.wrapping_neg()))
            }
            _ => ExprKind::Unary(operator, Box::new(operand)),
        };
        self.node(start, kind)
    }

    fn application(&mut self) -> Result<Expr> {
        let start = self.span();
        let head = self.simple()?;
        if self.accept("<-") {
            let ExprKind::Get { array, index } = head.kind else {
                return Err(self.source.error(head.span, "only an element of an array can be assigned: `a.(i) <- v`"));
            };
            let value = Box::new(self.tuple()?);
            return self.node(start, ExprKind::Put { array, index, value });
        }
        let mut arguments = Vec::new();
        while let Kind::Int(_) | Kind::Float(_) | Kind::Name(_) | Kind::Fixed("(" | "true" | "false") = self.peek() {
            arguments.push(self.simple()?);
        }
        if arguments.is_empty() { Ok(head) } else { self.node(start, ExprKind::Call(Box::new(head), arguments)) }
    }

    fn simple(&mut self) -> Result<Expr> {
        let mut expr = self.atom()?;
        while self.accept(".") {
            let index = Box::new(self.parenthesised()?);
            expr = self.node(expr.span, ExprKind::Get { array: Box::new(expr), index })?;
        }
        Ok(expr)
    }

    fn atom(&mut self) -> Result<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            Kind::Fixed("(") => return self.parenthesised(),
            Kind::Fixed(word @ ("true" | "false")) => ExprKind::Literal(Literal::Bool(word == "true")),
            Kind::Float(value) => ExprKind::Literal(Literal::Float(value)),
            Kind::Int(value) => {
                let too_large = |_| self.source.error(start, format!("an int is at most {}", i32::MAX));
                ExprKind::Literal(Literal::Int(value.try_into().map_err(too_large)?))
            }
            Kind::Name(name) => ExprKind::Variable(self.resolve((name, start))?),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        self.node(start, kind)
    }

    fn parenthesised(&mut self) -> Result<Expr> {
        let start = self.span();
        self.expect("(")?;
        if self.accept(")") {
            return self.node(start, ExprKind::Literal(Literal::Unit));
        }
        let inner = self.block()?;
        self.expect(")").map_err(|error| error.note_at("to close this", self.source.excerpt(start)))?;
        Ok(inner)
    }

    fn name(&mut self) -> Result<Name<'a>> {
        match self.tokens[self.next].kind {
            Kind::Name(name) | Kind::Fixed(name @ "_") => Ok((name, self.advance())),
            _ => Err(self.unexpected("a name")),
        }
    }

    fn bind(&mut self, (name, span): Name<'a>, kind: VariableKind) -> VariableId {
        let id = self.variables.push(Variable { name: name.to_owned(), span, kind, owner: self.owner });
        self.shadowed.push((name, self.visible.insert(name, id)));
        id
    }

    fn leave_scope(&mut self, scope: usize) {
        for (name, outer) in self.shadowed.drain(scope..).rev() {
            match outer {
                Some(outer) => self.visible.insert(name, outer),
                None => self.visible.remove(name),
            };
        }
    }

    fn resolve(&mut self, (name, span): Name<'a>) -> Result<VariableId> {
        if let Some(&bound) = self.visible.get(name) {
            return Ok(bound);
        }
        if let Some(reason) = tokens::ocaml_word(name) {
            return Err(self.source.error(span, reason));
        }
        let external = || Variable { name: name.to_owned(), span, kind: VariableKind::External, owner: None };
        Ok(*self.externals.entry(name).or_insert_with(|| self.variables.push(external())))
    }

    /// Makes an expression that spans from `start` to the last token taken.
    fn node(&mut self, start: Span, kind: ExprKind) -> Result<Expr> {
        let mut below = 0;
        kind.for_each_part(|part| below = below.max(part.height));
        let height = below + if matches!(kind, ExprKind::Binary(..)) { 1 } else { LEVELS_PER_FORM };
        if height > max_height() - LEVELS_PER_FORM {
            return Err(self.too_deep());
        }
        self.expr_count += 1;
        Ok(Expr { id: ExprId(self.expr_count as u32 - 1), kind, span: start.to(self.previous()), height })
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.depth == max_height() / LEVELS_PER_FORM {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn too_deep(&self) -> Diagnostic {
        stack::ran_out();
        let (forms, operators) = (max_height() / LEVELS_PER_FORM, max_height());
        let message = format!("this is nested too deeply: the limit is about {forms} forms, or {operators} operators");
        self.source.error(self.span(), message).help("name the parts with `let`")
    }

    /// Returns the next token. `mod` is an operator unless the program has bound that name.
    fn peek(&self) -> Kind<'a> {
        match self.tokens[self.next].kind {
            Kind::Name("mod") if !self.visible.contains_key("mod") => Kind::Operator(Binary::Modulo),
            kind => kind,
        }
    }

    fn span(&self) -> Span {
        self.tokens[self.next].span
    }

    fn previous(&self) -> Span {
        self.tokens[self.next - 1].span
    }

    fn advance(&mut self) -> Span {
        self.next += 1;
        self.previous()
    }

    fn accept(&mut self, fixed: &'static str) -> bool {
        let found = self.peek() == Kind::Fixed(fixed);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, fixed: &'static str) -> Result<()> {
        if self.accept(fixed) { Ok(()) } else { Err(self.unexpected(&format!("`{fixed}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let span = self.span();
        let spelling = String::from_utf8_lossy(&self.source.text[span.start as usize..span.end as usize]);
        let message = match self.peek() {
            Kind::Invalid(reason) => reason.to_owned(),
            Kind::End => format!("expected {wanted}, but the file ends here"),
            _ => format!("expected {wanted}, found `{spelling}`"),
        };
        self.source.error(span, message)
    }
}
