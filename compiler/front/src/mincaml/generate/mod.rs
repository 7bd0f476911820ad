//! Generates the tree from the typed program. This module handles functions and variables, and its submodules handle
//! expressions, calls and heap objects.

mod calls;
mod expressions;
mod objects;

use rustc_hash::FxHashMap;

use super::arrays::Arrays;
use super::closures::{Binding, Closures};
use super::infer::Typing;
use super::layout::{Class, MAX_FIELDS, RUN};
use super::syntax::{self, FunctionId, Program, Span, VariableId};
use super::types::{Shape, TypeId};
use super::{Result, Source};
use crate::ids::Table;
use crate::options::{Frames, Options};
use crate::program::{
    Access, Data, DataItem, Encoding, FileId, Location, Role, Signature, SourceType, SymbolId, SymbolKind, Variable,
};
use crate::scalar::Type;
use crate::tree::{self, Expr, LabelId, Local, LocalId, Statement, StatementKind};

pub fn run(
    output: &mut tree::Program,
    source: Source,
    program: &Program,
    typing: &Typing,
    closures: &Closures,
    options: &Options,
) -> Result<()> {
    refuse_large_records(source, program, closures)?;
    let file = output.globals.file(source.name);
    let main = output.globals.symbols.external("main", SymbolKind::Function);
    if let Some(earlier) = output.globals.symbols[main].defined {
        let error = source.error(program.main.span, "a MinCaml program is `main`, but `main` is defined already");
        return Err(error.note_at("here", output.globals.excerpt(earlier)));
    }
    let first = output.functions.len();
    let mut unit = Unit {
        output,
        file,
        program,
        typing,
        closures,
        options,
        arrays: Arrays::of(program, typing, closures),
        code: Table::new(),
        statics: FxHashMap::default(),
        roots: Vec::new(),
        overflow: FxHashMap::default(),
        source_types: FxHashMap::default(),
        allocates: false,
    };
    unit.code =
        program.functions.values().map(|function| unit.define(function.name, "", SymbolKind::Function)).collect();
    program.functions.ids().for_each(|function| unit.function(function));
    unit.main(main);
    let collected = unit.allocates;
    output.functions[first..].iter_mut().for_each(|function| function.attributes.collected = collected);
    Ok(())
}

fn refuse_large_records(source: Source, program: &Program, closures: &Closures) -> Result<()> {
    let has_large_closure = |(id, _): &(FunctionId, _)| closures.environments[*id].free.len() > MAX_FIELDS;
    let mut large = program.functions.iter().find(has_large_closure).map(|(_, function)| function.body.span);
    program.for_each_expr(|_, expr| {
        if matches!(&expr.kind, syntax::ExprKind::Tuple(fields) if fields.len() > MAX_FIELDS) {
            large.get_or_insert(expr.span);
        }
    });
    let message = format!("a tuple or a closure holds at most {MAX_FIELDS} values");
    large.map_or(Ok(()), |span| Err(source.error(span, message).help("use an array")))
}

/// The state that all the functions of one program share.
struct Unit<'a> {
    output: &'a mut tree::Program,
    file: FileId,
    program: &'a Program,
    typing: &'a Typing,
    closures: &'a Closures,
    options: &'a Options,
    arrays: Arrays<'a>,
    code: Table<FunctionId, SymbolId>,
    /// The symbols of static variables, arrays and closures. Each is made when it is first needed.
    statics: FxHashMap<VariableId, SymbolId>,
    /// The static variables that hold pointers, from which the collector starts.
    roots: Vec<SymbolId>,
    /// The static area for the arguments that get no register, by type and position.
    overflow: FxHashMap<(Type, usize), SymbolId>,
    source_types: FxHashMap<Type, crate::program::TypeId>,
    allocates: bool,
}

/// The state of the function that is being generated.
struct Body<'a, 'u> {
    unit: &'u mut Unit<'a>,
    function: tree::Function,
    homes: FxHashMap<VariableId, Home>,
    /// The MinCaml function that this is, and the label that a tail call of itself jumps to.
    itself: Option<(FunctionId, LabelId)>,
}

/// The place where a [`Binding::Local`] variable is kept.
#[derive(Clone, Copy)]
enum Home {
    Local(LocalId),
    InClosure { closure: LocalId, offset: i32 },
}

impl<'a> Unit<'a> {
    fn function(&mut self, id: FunctionId) {
        let (function, environment) = (&self.program.functions[id], &self.closures.environments[id]);
        let extra = if environment.in_closure { std::slice::from_ref(&function.name) } else { &environment.free };
        let span = self.program.variables[function.name].span.to(function.body.span);
        let (name, result) = (&self.program.variables[function.name].name, self.type_of(&function.body));
        let mut body = self.body(self.code[id], result, span);
        body.function.attributes.source_name = Some(name.clone());
        let declare = |&variable| body.declare(variable, Role::Parameter);
        let parameters: Vec<LocalId> = function.parameters.iter().chain(extra).filter_map(declare).collect();
        let mut statements = body.receive(&parameters);
        if let Some(&closure) = parameters.last().filter(|_| environment.in_closure) {
            let offsets = body.unit.closure_record(id).offsets.into_iter().skip(1);
            let homes = offsets.map(|offset| Home::InClosure { closure, offset });
            body.homes.extend(environment.free.iter().copied().zip(homes));
        }
        let start = body.function.label();
        body.itself = Some((id, start));
        statements.extend([Statement::new(StatementKind::Label(start)), body.tail(&function.body)]);
        body.finish(statements);
    }

    fn main(&mut self, symbol: SymbolId) {
        let main = &self.program.main;
        self.output.globals.symbols[symbol].defined = Some(self.location(main.span));
        let mut body = self.body(symbol, Some(Type::I32), main.span);
        let work = Statement::from(body.value(main));
        let leave = Statement::new(StatementKind::Return(Some(Expr::int(0)))).at(body.function.end);
        let start = body.unit.start_collector();
        body.finish(start.into_iter().chain([work, leave]).collect());
    }

    /// Defines the allocator's state, and returns the call that starts the collector, if one is needed. The collector
    /// cannot find pointers in static activation records, so with those it is not started and the heap only grows.
    fn start_collector(&mut self) -> Option<Statement> {
        if !self.allocates {
            return None;
        }
        let run = self.output.globals.symbols.external(RUN, SymbolKind::Data);
        self.output.globals.symbols[run].defined = Some(self.location(self.program.main.span));
        self.output.globals.data.push(Data::zeroed(run, 8, 8));
        if self.options.frames == Frames::Static {
            return None;
        }
        let table = self.output.globals.symbols.internal("roots", SymbolKind::Data);
        self.output.globals.symbols[table].defined = Some(self.location(self.program.main.span));
        let mut addresses = self.addresses(table, &self.roots);
        // A null pointer ends the table.
        addresses.size += 4;
        self.output.globals.data.push(addresses);
        Some(self.call_runtime("start_collector", vec![Expr::symbol(table)], None).into())
    }

    fn addresses(&self, symbol: SymbolId, targets: &[SymbolId]) -> Data {
        let items = (0..).step_by(4).zip(targets.iter().map(|&symbol| DataItem::Address { symbol, offset: 0 }));
        Data {
            read_only: true,
            is_never_written: true,
            items: items.collect(),
            ..Data::zeroed(symbol, 4 * targets.len() as u32, 4)
        }
    }

    fn body<'u>(&'u mut self, symbol: SymbolId, result: Option<Type>, span: Span) -> Body<'a, 'u> {
        let mut function = tree::Function::new(symbol, Signature::of_scalars(&[], result), self.location(span));
        function.end = Location { line: span.last_line, column: 0, ..function.start };
        Body { unit: self, function, homes: FxHashMap::default(), itself: None }
    }

    fn define(&mut self, variable: VariableId, suffix: &str, kind: SymbolKind) -> SymbolId {
        let variable = &self.program.variables[variable];
        let symbol = self.output.globals.symbols.internal(&format!("{}{suffix}", variable.name), kind);
        self.output.globals.symbols[symbol].defined = Some(self.location(variable.span));
        symbol
    }

    fn static_variable(&mut self, variable: VariableId, class: Class) -> SymbolId {
        if let Some(&symbol) = self.statics.get(&variable) {
            return symbol;
        }
        let symbol = self.define(variable, "", SymbolKind::Data);
        let (size, source_type) = (class.ty().size(), self.source_type(class));
        self.output.globals.data.push(Data { source_type, ..Data::zeroed(symbol, size, size) });
        self.roots.extend((class == Class::Pointer).then_some(symbol));
        self.statics.insert(variable, symbol);
        symbol
    }

    fn call_runtime(&mut self, name: &str, arguments: Vec<Expr>, result: Option<Type>) -> Expr {
        self.call_external(&format!("__mincaml_{name}"), arguments, result)
    }

    fn call_external(&mut self, name: &str, arguments: Vec<Expr>, result: Option<Type>) -> Expr {
        Expr::call_symbol(self.output.globals.symbols.external(name, SymbolKind::Function), arguments, result)
    }

    /// Returns the type that a debugger shows a value of this class as.
    fn source_type(&mut self, class: Class) -> Option<crate::program::TypeId> {
        let (name, encoding) = match class {
            Class::Int => ("int", Encoding::Signed),
            Class::Float => ("float", Encoding::Float),
            Class::Pointer => return None,
        };
        let base = || SourceType::Base { name: name.to_owned(), size: class.ty().size(), encoding };
        Some(*self.source_types.entry(class.ty()).or_insert_with(|| self.output.globals.types.push(base())))
    }

    fn location(&self, span: Span) -> Location {
        Location { file: self.file, line: span.line, column: span.column }
    }

    fn shape(&self, ty: TypeId) -> &'a Shape {
        self.typing.types.shape(ty)
    }

    fn class(&self, ty: TypeId) -> Option<Class> {
        Class::of(self.shape(ty))
    }

    fn class_of_variable(&self, variable: VariableId) -> Option<Class> {
        self.class(self.typing.of_variable[variable])
    }

    fn type_of(&self, expr: &syntax::Expr) -> Option<Type> {
        self.class(self.typing.of_expr[expr.id]).map(Class::ty)
    }
}

impl Body<'_, '_> {
    /// Gives the variable a local of this function, unless it is a `unit`.
    fn declare(&mut self, variable: VariableId, role: Role) -> Option<LocalId> {
        let class = self.unit.class_of_variable(variable)?;
        let written = &self.unit.program.variables[variable];
        let description = Variable {
            is_restricted: false,
            parts: Vec::new(),
            name: Some(written.name.clone()),
            role,
            source_type: self.unit.source_type(class),
            declared: self.unit.location(written.span),
            last_line: self.function.end.line,
        };
        let local = self.function.locals.push(Local::scalar(class.ty(), description));
        self.homes.insert(variable, Home::Local(local));
        Some(local)
    }

    fn bind(&mut self, variable: VariableId, value: Expr) -> Statement {
        let location = self.unit.location(self.unit.program.variables[variable].span);
        let assigned = match (self.unit.closures.bindings[variable], self.unit.class_of_variable(variable)) {
            (Binding::Static, Some(class)) => Expr::store(
                Expr::symbol(self.unit.static_variable(variable, class)),
                Access::immutable(class.ty()),
                value,
            ),
            (Binding::Local, _) => {
                Expr::set_local(self.declare(variable, Role::Local).expect("a unit is a literal"), value)
            }
            _ => value,
        };
        assigned.at(location).into()
    }

    fn read(&mut self, variable: VariableId) -> Expr {
        let class = self.unit.class_of_variable(variable);
        match (self.unit.closures.bindings[variable], class) {
            (Binding::Literal(literal), _) => expressions::literal(literal),
            (_, None) => unreachable!("a unit is a literal"),
            (Binding::StaticArray { length, element }, _) => self.unit.static_array(variable, length, element),
            (Binding::Label, _) => Expr::symbol(self.unit.label(variable)),
            (Binding::Static, Some(class)) => {
                Expr::load(Expr::symbol(self.unit.static_variable(variable, class)), Access::immutable(class.ty()))
            }
            (Binding::Local, Some(class)) => match self.homes.get(&variable) {
                Some(&Home::Local(local)) => Expr::local(local, class.ty()),
                Some(&Home::InClosure { closure, offset }) => {
                    Expr::load(Expr::local(closure, Type::I32).offset(offset), Access::immutable(class.ty()))
                }
                None => self.read_through_links(variable, class),
            },
        }
    }

    /// Adds code that evaluates `value` to `setup`. Returns an expression for the result that is safe to repeat or to
    /// use later, or `None` for a `unit`.
    fn hold(&mut self, value: Expr, setup: &mut Vec<Statement>) -> Option<Expr> {
        use tree::ExprKind::{Constant, Read, Symbol};
        match (&value.kind, value.ty) {
            (Constant(_) | Symbol(_) | Read(tree::Place::Local(_)), _) => Some(value),
            (_, Some(ty)) => {
                let (temporary, location) = (self.function.temporary(ty), value.location);
                setup.push(Expr::set_local(temporary, value).at(location).into());
                Some(Expr::local(temporary, ty))
            }
            (_, None) => {
                setup.extend((!expressions::is_nothing(&value)).then(|| value.into()));
                None
            }
        }
    }

    fn hold_value(&mut self, expr: &syntax::Expr, setup: &mut Vec<Statement>) -> Option<Expr> {
        let value = self.value(expr);
        self.hold(value, setup)
    }

    /// Does the same as [`Self::hold_value`], for an int or a pointer.
    fn hold_word(&mut self, expr: &syntax::Expr, setup: &mut Vec<Statement>) -> Expr {
        self.hold_value(expr, setup).expect("inference has made it a word")
    }

    fn finish(mut self, statements: Vec<Statement>) {
        self.function.body = Statement::block(statements).at(self.function.start);
        self.unit.output.functions.push(self.function);
    }
}
