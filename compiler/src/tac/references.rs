//! The types that words have to MinCaml's collector, and the rule that they obey.
//!
//! The collector may run in any call of a `collected` function. It keeps an object only if a word in a register or on
//! the stack points into it. Optimisations like to hold an address that needs an offset before it is used, and such an
//! address may lie outside its object:
//!
//! ```text
//! element = array + offset        # `array` is a reference, and `element` is an element
//! x = element[0]
//!
//! stray = array + offset          # `offset` may be -8, so this may point before the array
//! call f()                        # nothing points into the array now, and the collector frees it
//! x = stray[8]
//! ```
//!
//! So the rule is that **no stray address waits across a call for its offset**. The types are inferred from the code, so
//! no pass has to keep them up to date. A pass that makes or moves addresses asks [`WordTypes`] what it may do, and
//! [`verify_references`] checks the result.

use super::{BlockId, Flaw, Function, Instruction, Operand, Operation, Temp};
use crate::graph::{Cfg, Lists};
use crate::ids::Table;
use crate::scalar::{BinaryOp, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordType {
    /// A number, an address outside the heap, or a word through which this function reaches no memory.
    Plain,
    /// The address of an object, as a parameter, a load or a call gave it. It may be used with any offset.
    Reference,
    /// A sum of a reference and something else that is used with no offset, and so lies inside the object.
    Element,
    /// Such a sum that is given a further offset before it is used. It may lie outside the object.
    Stray,
}

/// The type of each temporary of a function in SSA form.
pub struct WordTypes {
    /// This is `None` if the collector cannot run while the function does, since every word is then plain.
    types: Option<Table<Temp, WordType>>,
}

/// How one word is made from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    Unrelated,
    Same,
    Displaced,
}

impl WordTypes {
    /// Gives the types that the collector sees in this function.
    pub fn of(function: &Function) -> Self {
        let may_collect = function.attributes.collected && function.calls().next().is_some();
        Self { types: may_collect.then(|| infer(function)) }
    }

    /// A temporary that is newer than the types is taken to be a stray address.
    pub fn get(&self, temp: Temp) -> WordType {
        self.types.as_ref().map_or(WordType::Plain, |types| types.get(temp).copied().unwrap_or(WordType::Stray))
    }

    /// Tells whether the arithmetic that gives this word may be rearranged freely.
    pub fn is_plain(&self, temp: Temp) -> bool {
        self.get(temp) == WordType::Plain
    }

    pub fn has_strays(&self) -> bool {
        self.types.iter().flat_map(Table::values).any(|&ty| ty == WordType::Stray)
    }
}

/// Tells whether a copy of `callee` may stand in `caller`. Code that was written for no collector brings no stray
/// addresses into a function that has one, and a function with no collector would not keep the rule for its callee.
pub fn may_inline(caller: &Function, callee: &Function) -> bool {
    match (caller.attributes.collected, callee.attributes.collected) {
        (false, is_collected) => !is_collected,
        (true, true) => caller.came_with_strays || !callee.came_with_strays,
        (true, false) => !WordTypes { types: Some(infer(callee)) }.has_strays(),
    }
}

fn infer(function: &Function) -> Table<Temp, WordType> {
    let mut origins = Table::filled(Relation::Unrelated, function.temps.len());
    let mut uses = origins.clone();
    let (mut forward, mut backward) = (Vec::new(), Vec::new());
    let mut link = |from: Temp, to: Temp, relation: Relation| {
        forward.push((from, (to, relation)));
        backward.push((to, (from, relation)));
    };
    function.scalar_parameters().for_each(|parameter| origins[parameter] = Relation::Same);
    for block in function.blocks.values() {
        for Instruction { result, operation, .. } in &block.instructions {
            for_each_address(operation, |base, relation| uses[base] = uses[base].max(relation));
            match (*result, operation) {
                (Some(result), Operation::Load { .. } | Operation::Call(_)) => origins[result] = Relation::Same,
                (Some(result), _) => for_each_term(operation, |term, relation| link(term, result, relation)),
                (None, _) => {}
            }
        }
        for edge in block.terminator.edges() {
            for (argument, &parameter) in edge.arguments.iter().zip(&function.blocks[edge.target].parameters) {
                argument.as_temp().into_iter().for_each(|argument| link(argument, parameter, Relation::Same));
            }
        }
    }
    spread(&mut origins, &forward);
    spread(&mut uses, &backward);
    let type_of = |temp: Temp| match (origins[temp], uses[temp]) {
        _ if function.temps[temp].ty != Type::I32 => WordType::Plain,
        (Relation::Unrelated, _) | (_, Relation::Unrelated) => WordType::Plain,
        (Relation::Same, _) => WordType::Reference,
        (Relation::Displaced, Relation::Same) => WordType::Element,
        (Relation::Displaced, Relation::Displaced) => WordType::Stray,
    };
    function.temps.ids().map(type_of).collect()
}

/// Carries each relation along the links until nothing changes.
fn spread(relations: &mut Table<Temp, Relation>, links: &[(Temp, (Temp, Relation))]) {
    let links = Lists::group(relations.len(), links);
    let mut work: Vec<Temp> = relations.ids().filter(|&temp| relations[temp] != Relation::Unrelated).collect();
    while let Some(from) = work.pop() {
        for &(to, link) in links.of(from) {
            let relation = relations[from].max(link);
            if relation > relations[to] {
                relations[to] = relation;
                work.push(to);
            }
        }
    }
}

/// Visits the temporaries through which the operation reaches memory.
fn for_each_address(operation: &Operation, mut visit: impl FnMut(Temp, Relation)) {
    match *operation {
        Operation::Load { address, .. } | Operation::Store { address, .. } => {
            let relation = if address.offset == 0 { Relation::Same } else { Relation::Displaced };
            address.base.as_temp().into_iter().for_each(|base| visit(base, relation));
        }
        Operation::CopyBytes { .. } | Operation::ClearBytes { .. } => {
            operation.for_each_use(|base| visit(base, Relation::Same));
        }
        _ => {}
    }
}

/// Visits the operands that the result would point near if they were addresses. An index is scaled, so it is not one.
fn for_each_term(operation: &Operation, mut visit: impl FnMut(Temp, Relation)) {
    let (terms, relation) = match *operation {
        Operation::Copy(value) => ([value; 2], Relation::Same),
        Operation::Binary(BinaryOp::Mul, value, factor) if factor == Operand::int(1) => ([value; 2], Relation::Same),
        Operation::Select { then, otherwise, .. } => ([then, otherwise], Relation::Same),
        Operation::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) => ([left, right], Relation::Displaced),
        _ => return,
    };
    terms.into_iter().filter_map(Operand::as_temp).for_each(|term| visit(term, relation));
}

/// Checks that no stray address of a function in SSA form waits across a call for its offset.
pub fn verify_references(function: &Function) -> Result<(), Flaw> {
    let types = WordTypes::of(function);
    if !types.has_strays() {
        return Ok(());
    }
    let cfg = Cfg::of(function);
    // The stray addresses that still need an offset at the end of each block. The sets only grow.
    let mut waiting_at_end: Table<BlockId, Vec<Temp>> = Table::filled(Vec::new(), function.blocks.len());
    let mut work = cfg.reverse_postorder().to_vec();
    while let Some(id) = work.pop() {
        let waiting = waiting_at_start(function, &types, id, waiting_at_end[id].clone())?;
        for &before in cfg.predecessors(id) {
            let known = &mut waiting_at_end[before];
            let count = known.len();
            waiting.iter().for_each(|&stray| add(known, stray));
            work.extend((known.len() > count).then_some(before));
        }
    }
    Ok(())
}

/// Walks back through a block from the stray addresses that are waiting at its end.
fn waiting_at_start(
    function: &Function,
    types: &WordTypes,
    id: BlockId,
    mut waiting: Vec<Temp>,
) -> Result<Vec<Temp>, Flaw> {
    let block = &function.blocks[id];
    let is_stray = |temp: Temp| types.get(temp) == WordType::Stray;
    for edge in block.terminator.edges() {
        let passed = edge.arguments.iter().zip(&function.blocks[edge.target].parameters);
        let strays = passed.filter(|&(_, &parameter)| is_stray(parameter)).filter_map(|(it, _)| it.as_temp());
        strays.filter(|&argument| is_stray(argument)).for_each(|argument| add(&mut waiting, argument));
    }
    for Instruction { result, operation, location } in block.instructions.iter().rev() {
        waiting.retain(|&stray| Some(stray) != *result);
        if let (Some(stray), Operation::Call(_)) = (waiting.first(), operation) {
            let message = format!("{stray} may lie outside its object, and is kept while the collector may run");
            return Err(Flaw { block: id, location: *location, message });
        }
        let mut note = |temp: Temp, is_displaced: bool| {
            if is_displaced && is_stray(temp) {
                add(&mut waiting, temp);
            }
        };
        for_each_address(operation, |base, relation| note(base, relation == Relation::Displaced));
        if let Some(result) = result.filter(|&result| !types.is_plain(result)) {
            for_each_term(operation, |term, relation| note(term, relation == Relation::Displaced || is_stray(result)));
        }
    }
    waiting.retain(|stray| !block.parameters.contains(stray));
    Ok(waiting)
}

fn add(set: &mut Vec<Temp>, temp: Temp) {
    if !set.contains(&temp) {
        set.push(temp);
    }
}
