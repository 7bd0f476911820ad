//! Implements pointers to nested functions.
//!
//! Such a pointer must be one word, and yet identify both the code and its static link. gcc writes a trampoline on the
//! stack, which SPIM cannot run. Here a pool of ready-made stubs does the job: stub *n* finds the code and the link in
//! data cell *n*, leaves the link where the function looks for it, and jumps to the code. An activation takes its stubs
//! on entry and gives them back on exit, so the pool is a stack.

use std::fmt::Write;

use super::{define_cell, load, named, set, store, word};
use crate::options::Target;
use crate::program::{Access, Globals, Inline, Linkage, Location, Role, Signature, SymbolId, SymbolKind};
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tree::{Expr, Function, Local, Program, Statement, StatementKind};

pub const USED: &str = "__nested_used";
const STUBS: &str = "__nested_stubs";
const CELLS: &str = "__nested_cells";
const LINK: &str = "__nested_link";

/// The size of a stub, which is also the size of its cell.
const ENTRY_BYTES: i32 = 8;

/// These cells are volatile, since the optimiser cannot see that the stubs read and write them.
const CELL_ACCESS: Access = Access { volatile: true, ..Access::WORD };

/// Returns the number of stubs in the pool. By default, SPIM has only 64 KiB for code.
fn capacity(target: Target) -> i32 {
    match target {
        Target::Linux => 16_384,
        Target::Spim => 2_048,
    }
}

pub struct Pool {
    /// The cell that says how many bytes of the pool are taken.
    pub used: SymbolId,
    link: SymbolId,
    take: SymbolId,
}

impl Pool {
    pub fn new(program: &mut Program, target: Target) -> Self {
        let globals = &mut program.globals;
        let used = define_cell(globals, USED, Linkage::Internal, None);
        let link = globals.symbols.external(LINK, SymbolKind::Data);
        let pool_full = pool_full_function(globals);
        let take = take_function(globals, used, pool_full.symbol, capacity(target));
        let pool = Self { used, link, take: take.symbol };
        program.functions.extend([pool_full, take]);
        pool
    }

    /// Makes an expression that takes a free stub, sets it to call `function` with `link`, and yields its address.
    pub fn take(&self, function: SymbolId, link: Expr) -> Expr {
        Expr::call_symbol(self.take, vec![Expr::symbol(function), link], Some(Type::I32))
    }

    pub fn give_back(&self, count: usize) -> Statement {
        store(Expr::symbol(self.used), load(Expr::symbol(self.used)).offset(-ENTRY_BYTES * count as i32))
    }

    /// Makes the code that passes the link in a direct call, which goes through no stub.
    pub fn send_link(&self, link: Expr) -> Statement {
        Expr::store(Expr::symbol(self.link), CELL_ACCESS, link).into()
    }

    pub fn received_link(&self) -> Expr {
        Expr::load(Expr::symbol(self.link), CELL_ACCESS)
    }
}

fn helper(globals: &mut Globals, name: &str, signature: Signature) -> Function {
    let symbol = globals.symbols.internal(name, SymbolKind::Function);
    globals.symbols[symbol].defined = Some(Location::NONE);
    Function::new(symbol, signature, Location::NONE)
}

/// Makes the function that traps when the pool is full. A fault names the function that it happens in, so this
/// function's name tells the user the cause.
fn pool_full_function(globals: &mut Globals) -> Function {
    let mut function = helper(globals, "too_many_live_pointers_to_nested_functions", Signature::of_scalars(&[], None));
    function.attributes.inline = Inline::Never;
    function.body = Statement::new(StatementKind::Trap);
    function
}

fn take_function(globals: &mut Globals, used: SymbolId, pool_full: SymbolId, capacity: i32) -> Function {
    let mut function = helper(globals, "__take_stub", Signature::of_scalars(&[Type::I32; 2], Some(Type::I32)));
    let [code, link] =
        ["code", "link"].map(|name| function.locals.push(Local::scalar(Type::I32, named(name, Role::Parameter))));
    function.parameters = vec![code, link];
    let offset = function.temporary(Type::I32);
    let mut entry =
        |table, kind| Expr::binary(BinaryOp::Add, Expr::symbol(globals.symbols.external(table, kind)), word(offset));
    let (cell, stub) = (entry(CELLS, SymbolKind::Data), entry(STUBS, SymbolKind::Function));
    let full = Expr::compare(Comparison::Eq, word(offset), Expr::int(capacity * ENTRY_BYTES));
    function.body = Statement::block(vec![
        set(offset, load(Expr::symbol(used))),
        Statement::when(full, Expr::call_symbol(pool_full, Vec::new(), None).into(), None),
        store(Expr::symbol(used), word(offset).offset(ENTRY_BYTES)),
        Expr::store(cell.clone(), CELL_ACCESS, word(code)).into(),
        Expr::store(cell.offset(4), CELL_ACCESS, word(link)).into(),
        Statement::new(StatementKind::Return(Some(stub))),
    ]);
    function
}

/// Returns the assembly text of the pool, if the program uses it. The stubs are called by the o32 convention, which
/// leaves `$v1` and `$t9` free.
pub fn pool_text(globals: &Globals, target: Target) -> Option<String> {
    globals.symbols.find(STUBS)?;
    let count = capacity(target);
    let mut text =
        format!("\n\t.data\n\t.align 2\n{LINK}:\n\t.space 4\n{CELLS}:\n\t.space {}\n\t.text\n", count * ENTRY_BYTES);
    match target {
        Target::Linux => {
            text += &format!("\t.align 2\n\t.set noreorder\n\t.set at\n{STUBS}:\n\t.set .Lstub, 0\n\t.rept {count}\n");
            text += "\tj __nested_enter\t#@ convention o32\n\tori $v1, $zero, .Lstub\n\t.set .Lstub, .Lstub + 1\n\t.endr\n\t.set reorder\n";
        }
        Target::Spim => {
            text += &format!("{STUBS}:\n");
            for number in 0..count {
                let _ = writeln!(text, "\tori $v1, $zero, {number}\t#@ convention o32\n\tj __nested_enter");
            }
        }
    }
    text += "__nested_enter:\n\tsll $v1, $v1, 3\n";
    text += &format!(
        "\tla $t9, {CELLS}\n\taddu $t9, $t9, $v1\n\tlw $v1, 4($t9)\n\tlw $t9, 0($t9)\n\tsw $v1, {LINK}\n\tjr $t9\n"
    );
    Some(text)
}
