//! Rewrites nested functions and dynamic variables as ordinary tree, once for both back ends.
//!
//! Each method keeps some state in static words, or *cells*: the display, the count of stubs in use, and the current
//! bindings. Code that leaves a scope in the ordinary way restores its cell. `longjmp` skips that code, so a function
//! that calls `setjmp` saves every cell before the call and restores them all after it. It cannot restore the cells of
//! another object file, so each object records which cells it changes and which it restores, and the linker compares
//! the lists.

mod dynamic;
mod nested;
mod nesting;
mod stubs;

pub use nesting::JUMP_BUFFER_BYTES;
pub use stubs::pool_text;

use mipskit_diagnostics::Diagnostic;

use crate::options::{Options, Sight};
use crate::program::{
    Access, Data, DataItem, Globals, Linkage, Location, Role, Symbol, SymbolId, SymbolKind, Variable,
};
use crate::scalar::Type;
use crate::tree::{Expr, ExprKind, Function, Local, LocalId, Node, NodeMut, Program, Statement, StatementKind};

/// Removes all of the tree's scoped forms from the program.
pub fn resolve(program: &mut Program, options: &Options) -> Result<(), Diagnostic> {
    let mut cells = nested::resolve(program, options)?;
    cells.extend(dynamic::resolve(program, options.dynamic));
    if !cells.is_empty() {
        for function in &mut program.functions {
            restore_after_setjmp(function, &program.globals, &cells);
        }
    }
    if options.sight != Sight::Whole {
        record_cells(program, &cells, options.sight);
    }
    Ok(())
}

fn record_cells(program: &mut Program, cells: &[SymbolId], sight: Sight) {
    let globals = &mut program.globals;
    // The name of a private cell includes its file, to tell it from the cells of other objects.
    let file = globals.files.values().next().map_or("", |file| file.as_str());
    let file = file.replace(|character: char| !character.is_ascii_alphanumeric() && character != '.', "_");
    let name = |cell: &Symbol| match cell.linkage {
        Linkage::Internal => format!("{file}:{}", cell.name()),
        _ => cell.name().to_owned(),
    };
    // The count of stubs in use is left out. If it is not restored, the only harm is that some stubs stay taken for
    // longer.
    let essential = cells.iter().map(|&cell| &globals.symbols[cell]).filter(|cell| cell.name() != stubs::USED);
    let list = essential.map(name).collect::<Vec<_>>().join(",");
    let mut calls_setjmp = false;
    if sight != Sight::Library && globals.symbols.iter().any(|(_, symbol)| symbol.returns_twice) {
        for function in &program.functions {
            Node::Statement(&function.body).walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node {
                    calls_setjmp |= call.target().is_some_and(|callee| globals.symbols[callee].returns_twice);
                }
            });
        }
    }
    if calls_setjmp {
        globals.assumptions.push(("restores", if list.is_empty() { "-".to_owned() } else { list.clone() }));
    }
    if !list.is_empty() {
        globals.assumptions.push(("rebinds", list));
    }
}

fn restore_after_setjmp(function: &mut Function, globals: &Globals, cells: &[SymbolId]) {
    let mut body = function.body.take();
    NodeMut::Statement(&mut body).rewrite(&mut |node| {
        let NodeMut::Expr(expr) = node else { return };
        let ExprKind::Call(call) = &expr.kind else { return };
        let Some(ty) = expr.ty.filter(|_| call.target().is_some_and(|callee| globals.symbols[callee].returns_twice))
        else {
            return;
        };
        let saved = Local { volatile: true, ..Local::scalar(Type::I32, Variable::TEMPORARY) };
        let saved_cells: Vec<_> = cells.iter().map(|&cell| (cell, function.locals.push(saved.clone()))).collect();
        let result = function.temporary(ty);
        let mut steps: Vec<_> = saved_cells.iter().map(|&(cell, saved)| set(saved, load(Expr::symbol(cell)))).collect();
        steps.push(set(result, expr.take()));
        steps.extend(saved_cells.iter().map(|&(cell, saved)| store(Expr::symbol(cell), word(saved))));
        *expr = Expr::sequence(steps, Some(Expr::local(result, ty)));
    });
    function.body = body;
}

/// Replaces `return value` by code that works out the value, runs `cleanup`, and then returns.
fn return_after(
    function: &mut Function,
    value: Option<Expr>,
    cleanup: Vec<Statement>,
    location: Location,
) -> Statement {
    let mut steps = Vec::new();
    let value = value.map(|value| {
        let ty = value.value_type();
        let result = function.temporary(ty);
        steps.push(set(result, value));
        Expr::local(result, ty)
    });
    steps.extend(cleanup);
    steps.push(Statement::new(StatementKind::Return(value)).at(location));
    Statement::block(steps).at(location)
}

/// Defines a static word, whose initial value is the address of `points_at`, or else 0.
fn define_cell(globals: &mut Globals, name: &str, linkage: Linkage, points_at: Option<SymbolId>) -> SymbolId {
    let symbol = match linkage {
        Linkage::Internal => globals.symbols.internal(name, SymbolKind::Data),
        Linkage::External | Linkage::Weak => globals.symbols.external(name, SymbolKind::Data),
    };
    globals.symbols[symbol].linkage = linkage;
    globals.symbols[symbol].defined = Some(Location::NONE);
    let items = points_at.map(|symbol| (0, DataItem::Address { symbol, offset: 0 })).into_iter().collect();
    globals.data.push(Data { items, ..Data::zeroed(symbol, 4, 4) });
    symbol
}

fn named(name: &str, role: Role) -> Variable {
    Variable { name: Some(name.to_owned()), role, ..Variable::TEMPORARY }
}

fn word(local: LocalId) -> Expr {
    Expr::local(local, Type::I32)
}

fn set(local: LocalId, value: Expr) -> Statement {
    Expr::set_local(local, value).into()
}

fn load(address: Expr) -> Expr {
    Expr::load(address, Access::WORD)
}

fn store(address: Expr, value: Expr) -> Statement {
    Expr::store(address, Access::WORD, value).into()
}
