//! Implements nested functions, by static links or by a display (Aho, Lam, Sethi and Ullman, *Compilers*, 7.3).
//!
//! With a *chain* of static links, a call passes the shared record of the callee's parent as an extra first argument. A
//! variable is found by following some number of such links and adding an offset. With a *display*, one static cell for
//! each depth points at the innermost record of that depth, so any variable is one load away. A function that has a
//! record saves its cell and sets it.
//!
//! ```text
//!                                    with a chain             with a display
//! int f(int n) {                     shared.n = n             shared.n = n;  display[0] = &shared
//!     int g(void) { return n; }      g(link) = link->n        g() = display[0]->n
//!     return g();                    g(&shared)               g(), and then restore display[0]
//! }
//! ```
//!
//! A function that is called through a pointer gets its link from [`super::stubs`]. With a display, it then rebuilds
//! the cells for the enclosing depths, since its caller may have left anything in them.

use mipskit_diagnostics::Diagnostic;

use super::nesting::{Nesting, Record};
use super::stubs::Pool;
use super::{define_cell, load, named, return_after, set, store, word};
use crate::options::{Nonlocal, Options};
use crate::program::{Access, DataItem, Globals, Linkage, Parameter, Role, SymbolId, SymbolKind, Variable};
use crate::scalar::{Comparison, Type};
use crate::tree::{
    Expr, ExprKind, Function, LabelId, Local, LocalId, NodeMut, Place, Program, Statement, StatementKind, Storage,
};

/// Rewrites the program's nested functions, and returns the cells that it made for them.
pub fn resolve(program: &mut Program, options: &Options) -> Result<Vec<SymbolId>, Diagnostic> {
    if program.functions.iter().all(|function| function.parent.is_none()) {
        return Ok(Vec::new());
    }
    let nesting = Nesting::of(&program.functions);
    refuse_static_pointers(&program.globals, &nesting)?;
    let scopes = || program.functions.iter().map(|function| nesting.scope(function.symbol));
    let depths = match options.nonlocal {
        Nonlocal::Chain => 0,
        Nonlocal::Display => scopes().map(|scope| scope.depth).max().unwrap_or(0),
    };
    let needs_pool = scopes().any(|scope| scope.has_stub);
    let cell = |depth| define_cell(&mut program.globals, &format!("__display{depth}"), Linkage::Internal, None);
    let display: Vec<_> = (0..depths).map(cell).collect();
    let pool = needs_pool.then(|| Pool::new(program, options.target));
    for function in &mut program.functions {
        if nesting.get(function.symbol).is_some() {
            function.parent = None;
            let (globals, pool) = (&mut program.globals, pool.as_ref());
            Rewriter { nesting: &nesting, display: &display, pool, globals, function, link: None, record: None }.run();
        }
    }
    Ok(display.into_iter().chain(pool.map(|pool| pool.used)).collect())
}

fn refuse_static_pointers(globals: &Globals, nesting: &Nesting) -> Result<(), Diagnostic> {
    for data in &globals.data {
        for (_, item) in &data.items {
            if let DataItem::Address { symbol, .. } = *item
                && nesting.link_target(symbol).is_some()
            {
                let error =
                    Diagnostic::error("the address of a nested function that uses its surroundings is not a constant");
                return Err(globals.symbols[data.symbol]
                    .defined
                    .into_iter()
                    .fold(error, |error, at| error.at(globals.excerpt(at))));
            }
        }
    }
    Ok(())
}

struct Rewriter<'a> {
    nesting: &'a Nesting,
    /// The cell for each depth. With a chain of static links, there are none.
    display: &'a [SymbolId],
    pool: Option<&'a Pool>,
    globals: &'a mut Globals,
    function: &'a mut Function,
    link: Option<LocalId>,
    record: Option<(LocalId, &'a Record)>,
}

impl Rewriter<'_> {
    fn run(mut self) {
        let (mut entry, mut exit) = (Vec::new(), Vec::new());
        self.receive_link(&mut entry, &mut exit);
        self.open_record(&mut entry, &mut exit);
        let mut body = self.function.body.take();
        self.rewrite(NodeMut::Statement(&mut body), &exit);
        entry.extend(self.landing());
        let (entry, exit) =
            (Statement::block(entry).at(self.function.start), Statement::block(exit).at(self.function.end));
        self.function.body = Statement::block(vec![entry, body, exit]);
        if self.record.is_some_and(|(_, record)| !record.landings.is_empty()) {
            // A goto must leave every variable with its latest value, which `longjmp` does only for volatile ones.
            self.function.locals.values_mut().for_each(|local| local.volatile = true);
        }
    }

    fn receive_link(&mut self, entry: &mut Vec<Statement>, exit: &mut Vec<Statement>) {
        let scope = self.nesting.scope(self.function.symbol);
        if !scope.needs_link || !(scope.has_stub || self.display.is_empty()) {
            return;
        }
        let link = self.function.locals.push(Local::scalar(Type::I32, named("static_link", Role::StaticLink)));
        self.link = Some(link);
        if !scope.has_stub {
            self.function.parameters.insert(0, link);
            self.function.signature.parameters.insert(0, Parameter::Scalar(Type::I32));
            return;
        }
        entry.push(set(link, self.pool().received_link()));
        let mut record = word(link);
        let mut inner = self.function.symbol;
        while let Some(outer) = self.nesting.link_target(inner).filter(|_| !self.display.is_empty()) {
            let depth = self.nesting.scope(outer).depth;
            self.set_display(depth, record, entry, exit);
            record = load(load(Expr::symbol(self.display[depth])));
            inner = outer;
        }
    }

    fn open_record(&mut self, entry: &mut Vec<Statement>, exit: &mut Vec<Statement>) {
        let scope = self.nesting.scope(self.function.symbol);
        let Some(record) = &scope.record else { return };
        let mut shared = named("shared", Role::Local);
        for (&moved, &offset) in &record.variables {
            // The variable has moved to the record, so a debugger must not look for it in its old local.
            let home = &mut self.function.locals[moved].variable;
            let nameless = Variable { role: home.role, ..Variable::TEMPORARY };
            shared.parts.push((offset, std::mem::replace(home, nameless)));
        }
        let local = self.function.locals.push(Local::bytes(record.size, record.align, shared));
        self.record = Some((local, record));
        let at = |offset| Expr::local_address(local).offset(offset);
        if let Some(parent) = self.nesting.link_target(self.function.symbol) {
            entry.push(store(at(0), self.record_of(parent)));
        }
        for &parameter in &self.function.parameters {
            let Some(&offset) = record.variables.get(&parameter) else { continue };
            let Local { storage, align, .. } = self.function.locals[parameter];
            entry.push(match storage {
                Storage::Scalar(width) => {
                    Expr::store(at(offset), Access::plain(width), Expr::local(parameter, width.ty())).into()
                }
                Storage::Bytes(size) => Statement::new(StatementKind::Copy {
                    to: at(offset),
                    from: Expr::local_address(parameter),
                    size,
                    align,
                }),
            });
        }
        if !self.display.is_empty() {
            self.set_display(scope.depth, at(0), entry, exit);
        }
        for (&nested, &offset) in &record.pointers {
            entry.push(store(at(offset), self.pool().take(nested, at(0))));
        }
        if !record.pointers.is_empty() {
            exit.push(self.pool().give_back(record.pointers.len()));
        }
    }

    fn set_display(&mut self, depth: usize, record: Expr, entry: &mut Vec<Statement>, exit: &mut Vec<Statement>) {
        let cell = Expr::symbol(self.display[depth]);
        let saved = self.function.locals.push(Local::scalar(Type::I32, named("saved_display", Role::SavedDisplay)));
        entry.extend([set(saved, load(cell.clone())), store(cell.clone(), record)]);
        exit.push(store(cell, word(saved)));
    }

    /// Returns the address of the shared record of `owner`, which is this function or one that encloses it.
    fn record_of(&self, owner: SymbolId) -> Expr {
        let depth = self.nesting.scope(owner).depth;
        let hops = self.nesting.scope(self.function.symbol).depth - depth;
        if hops == 0 {
            Expr::local_address(self.record.expect("a function that is reached into has a record").0)
        } else if let Some(&cell) = self.display.get(depth) {
            load(Expr::symbol(cell))
        } else {
            (1..hops).fold(word(self.link.expect("a function that reaches out has a link")), |record, _| load(record))
        }
    }

    fn shared_address(&self, local: LocalId) -> Option<Expr> {
        let (record, layout) = self.record?;
        Some(Expr::local_address(record).offset(*layout.variables.get(&local)?))
    }

    fn pool(&self) -> &Pool {
        self.pool.expect("a program with stubs has the pool")
    }

    fn rewrite(&mut self, mut node: NodeMut<'_>, exit: &[Statement]) {
        if let NodeMut::Expr(Expr { kind: ExprKind::Call(call), .. }) = &mut node
            && call.target().is_some()
        {
            call.arguments.iter_mut().for_each(|argument| self.rewrite(NodeMut::Expr(argument), exit));
        } else {
            node.reborrow().for_each_child(&mut |child| self.rewrite(child, exit));
        }
        match node {
            NodeMut::Expr(expr) => self.rewrite_expr(expr),
            NodeMut::Statement(statement) => self.rewrite_statement(statement, exit),
        }
    }

    fn rewrite_expr(&mut self, expr: &mut Expr) {
        let address = match &mut expr.kind {
            ExprKind::Read(place) | ExprKind::Assign(place, _) => return self.rewrite_place(place),
            ExprKind::Call(_) => return self.pass_link(expr),
            ExprKind::LocalAddress(local) => self.shared_address(*local),
            ExprKind::OuterAddress { function, local } => {
                Some(self.record_of(*function).offset(self.nesting.record(*function).variables[local]))
            }
            ExprKind::Symbol(function) => self
                .nesting
                .link_target(*function)
                .map(|parent| load(self.record_of(parent).offset(self.nesting.record(parent).pointers[function]))),
            _ => None,
        };
        if let Some(address) = address {
            *expr = address.at(expr.location);
        }
    }

    fn rewrite_place(&self, place: &mut Place) {
        if let Place::Local(local) = *place
            && let Some(address) = self.shared_address(local)
            && let Local { storage: Storage::Scalar(width), volatile, .. } = self.function.locals[local]
        {
            *place = Place::Memory(Box::new(address), Access { volatile, ..Access::plain(width) });
        }
    }

    fn pass_link(&mut self, expr: &mut Expr) {
        let ExprKind::Call(call) = &mut expr.kind else { return };
        let Some((callee, parent)) = call.target().and_then(|callee| Some((callee, self.nesting.link_target(callee)?)))
        else {
            return;
        };
        if self.nesting.scope(callee).has_stub {
            // Evaluate the arguments before the link is set, since a call among them could set another link.
            let mut steps = Vec::new();
            for argument in &mut call.arguments {
                let ty = argument.value_type();
                let held = self.function.temporary(ty);
                steps.push(set(held, std::mem::replace(argument, Expr::local(held, ty))));
            }
            steps.push(self.pool().send_link(self.record_of(parent)));
            let location = expr.location;
            *expr = Expr::sequence(steps, Some(expr.take())).at(location);
        } else if self.display.is_empty() {
            call.arguments.insert(0, self.record_of(parent));
            call.signature.parameters.insert(0, Parameter::Scalar(Type::I32));
        }
    }

    fn rewrite_statement(&mut self, statement: &mut Statement, exit: &[Statement]) {
        let location = statement.location;
        match &mut statement.kind {
            StatementKind::Return(value) if !exit.is_empty() => {
                *statement = return_after(self.function, value.take(), exit.to_vec(), location);
            }
            StatementKind::OuterGoto { function, label } => {
                *statement = self.outer_jump(*function, *label).at(location)
            }
            // A jump from a nested function restores `$sp`, so the jump buffer is filled again whenever `$sp` moves.
            StatementKind::Allocate { .. } | StatementKind::RestoreStack(_) => {
                if let Some(landing) = self.landing() {
                    *statement = Statement::block(vec![statement.take(), landing]);
                }
            }
            _ => {}
        }
    }

    fn outer_jump(&mut self, owner: SymbolId, label: LabelId) -> Statement {
        let record = self.nesting.record(owner);
        let number = record.landings.binary_search(&label).expect("every landing is listed") + 1;
        let longjmp = self.globals.symbols.external("longjmp", SymbolKind::Function);
        self.globals.symbols[longjmp].no_return = true;
        Expr::call_symbol(
            longjmp,
            vec![self.record_of(owner).offset(record.jump_buffer), Expr::int(number as i32)],
            None,
        )
        .into()
    }

    /// Makes the code that fills the jump buffer, and that sends each jump which arrives through it on to its label.
    fn landing(&mut self) -> Option<Statement> {
        let (local, record) = self.record.filter(|(_, record)| !record.landings.is_empty())?;
        let setjmp = self.globals.symbols.external("_setjmp", SymbolKind::Function);
        self.globals.symbols[setjmp].returns_twice = true;
        let number = self.function.temporary(Type::I32);
        let buffer = Expr::local_address(local).offset(record.jump_buffer);
        let mut steps = vec![set(number, Expr::call_symbol(setjmp, vec![buffer], Some(Type::I32)))];
        for (index, &label) in (1..).zip(&record.landings) {
            let chosen = Expr::compare(Comparison::Eq, word(number), Expr::int(index));
            steps.push(Statement::when(chosen, Statement::new(StatementKind::Goto(label)), None));
        }
        Some(Statement::block(steps))
    }
}
