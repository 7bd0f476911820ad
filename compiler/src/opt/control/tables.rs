//! A switch that only chooses or returns constants reads them from a table.
//!
//! ```text
//! switch k: 0 -> n = 9, 1 -> n = 4, 2 -> n = 77, 3 -> n = 5   =>   if k <u 4 then n = table[k]
//! ```

use crate::opt::edit::Appender;
use crate::program::{Access, Alias, AliasKind, Data, DataItem, Globals, Location, SymbolKind};
use crate::scalar::{BinaryOp, Comparison, Type, Width};
use crate::tac::{Block, BlockId, Case, Condition, Edge, Function, Operand, Operation, Terminator};

const MIN_EDGES: usize = 4;
/// A table may have this many rows for each case, and `MAX_ROWS` in all.
const MAX_ROWS_FOR_CASE: i64 = 12;
const MAX_ROWS: i64 = 1024;

pub fn run(function: &mut Function, globals: &mut Globals) -> bool {
    let mut changed = false;
    for id in function.blocks.ids() {
        let Terminator::Switch { value, cases, edges } = &function.blocks[id].terminator else { continue };
        let is_word = function.type_of(*value) == Type::I32;
        if !is_word || edges.len() < MIN_EDGES {
            continue;
        }
        // A case that just returns a word is seen as passing it to one new block, which returns it.
        let exit = BlockId(function.blocks.len() as u32);
        let funnelled = |edge: &Edge| {
            returned_word(function, edge)
                .map_or_else(|| edge.clone(), |word| Edge { target: exit, arguments: vec![word] })
        };
        let funnelled: Vec<Edge> = edges.iter().map(funnelled).collect();
        let Some(rows) = rows(cases, &funnelled) else { continue };
        let column = |place: usize| rows.iter().map(|row| row.arguments[place]).collect();
        let columns: Vec<Vec<Operand>> = (0..rows[0].arguments.len()).map(column).collect();
        let is_static = |&operand: &Operand| matches!(operand, Operand::Symbol(..)) || operand.as_int().is_some();
        if !columns.iter().all(|column| is_uniform(column) || column.iter().all(is_static)) {
            continue;
        }
        let (value, first, count) = (*value, cases[0].low as i32, rows.len() as i32);
        let (target, default) = (rows[0].target, edges[0].clone());
        if target == exit {
            let result = function.new_temp(Type::I32);
            let block = Block::new(Terminator::Return(Some(result.into())), function.blocks[id].location);
            function.blocks.push(Block { parameters: vec![result], ..block });
        }
        let index = Appender { function, block: id }.binary(BinaryOp::Sub, value, Operand::int(first));
        let block = function.blocks.push(Block::new(Terminator::Unreachable, Location::NONE));
        let arguments =
            columns.iter().map(|column| look_up(Appender { function, block }, globals, column, index)).collect();
        function.blocks[block].terminator = Terminator::Jump(Edge { target, arguments });
        let condition = Condition { comparison: Comparison::LtU, left: index, right: Operand::int(count) };
        function.blocks[id].terminator = Terminator::branch(condition, block, default);
        changed = true;
    }
    changed
}

/// Returns the word that the edge's target returns, if that block does nothing else.
fn returned_word(function: &Function, edge: &Edge) -> Option<Operand> {
    let block = &function.blocks[edge.target];
    let Terminator::Return(Some(value)) = block.terminator else { return None };
    let place = block.parameters.iter().position(|&parameter| value == parameter.into());
    let value = place.map_or(value, |place| edge.arguments[place]);
    (block.instructions.is_empty() && function.type_of(value) == Type::I32).then_some(value)
}

/// Returns the edge for each value from the first case to the last, if they are few and all lead to one block.
fn rows<'a>(cases: &[Case], edges: &'a [Edge]) -> Option<Vec<&'a Edge>> {
    let (first, last) = (cases.first()?.low, cases.last()?.high);
    if last - first >= MAX_ROWS.min(MAX_ROWS_FOR_CASE * cases.len() as i64) {
        return None;
    }
    let rows: Vec<&Edge> = (first..=last).map(|value| &edges[Case::choose(cases, value)]).collect();
    rows.iter().all(|row| row.target == rows[0].target).then_some(rows)
}

fn is_uniform(column: &[Operand]) -> bool {
    column.iter().all(|&operand| operand == column[0])
}

fn look_up(mut appender: Appender, globals: &mut Globals, column: &[Operand], index: Operand) -> Operand {
    if is_uniform(column) {
        return column[0];
    }
    let fits = |width: &Width| {
        column.iter().all(|operand| operand.as_constant().is_some_and(|value| width.read(value.bits()) == value))
    };
    let width = [Width::U8, Width::I8, Width::U16, Width::I16].into_iter().find(fits).unwrap_or(Width::I32);
    let item = |operand: &Operand| match *operand {
        Operand::Symbol(symbol, offset) => DataItem::Address { symbol, offset },
        _ => DataItem::Bytes(operand.as_int().expect("it is static").to_le_bytes()[..width.size() as usize].to_vec()),
    };
    let symbol = globals.symbols.internal("switch_table", SymbolKind::Data);
    globals.symbols[symbol].defined = Some(Location::NONE);
    let items = (0..).step_by(width.size() as usize).zip(column.iter().map(item)).collect();
    globals.data.push(Data {
        read_only: true,
        is_never_written: true,
        items,
        ..Data::zeroed(symbol, column.len() as u32 * width.size(), width.size())
    });

    let offset = appender.binary(BinaryOp::Mul, index, Operand::int(width.size() as i32));
    let address = appender.binary(BinaryOp::Add, offset, Operand::Symbol(symbol, 0)).into();
    let access = Access { alias: Alias { kind: AliasKind::Immutable, field: None }, ..Access::plain(width) };
    appender.compute(Type::I32, Operation::Load { address, access })
}
