//! Changes that several passes make to a function in SSA form.

use crate::ids::Table;
use crate::program::Location;
use crate::scalar::{BinaryOp, Type};
use crate::tac::{BlockId, Function, Instruction, Operand, Operation, Temp};

/// Temporaries whose uses are to become other operands.
pub struct Substitution {
    replacements: Table<Temp, Option<Operand>>,
    is_empty: bool,
}

impl Substitution {
    pub fn new() -> Self {
        Self { replacements: Table::new(), is_empty: true }
    }

    pub fn replace(&mut self, temp: Temp, replacement: Operand) {
        self.replacements.grow(temp.0 as usize + 1, None);
        self.replacements[temp] = Some(self.resolve(replacement));
        self.is_empty = false;
    }

    pub fn replaces(&self, temp: Temp) -> bool {
        self.replacements.get(temp).is_some_and(Option::is_some)
    }

    pub fn resolve(&self, mut operand: Operand) -> Operand {
        while let Some(&Some(replacement)) = operand.as_temp().and_then(|temp| self.replacements.get(temp)) {
            operand = replacement;
        }
        operand
    }

    /// Replaces the uses throughout the function. Returns true if there was anything to replace.
    pub fn apply(&self, function: &mut Function) -> bool {
        if !self.is_empty {
            function.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
        }
        !self.is_empty
    }
}

/// Removes the parameters of blocks that `keep` refuses, with the arguments for them.
pub fn retain_parameters(function: &mut Function, keep: impl Fn(Temp) -> bool) -> bool {
    let refused = |id| function.blocks[id].parameters.iter().any(|&parameter| !keep(parameter));
    let old: Table<BlockId, Option<Vec<Temp>>> =
        function.blocks.ids().map(|id| refused(id).then(|| function.blocks[id].parameters.clone())).collect();
    if old.values().all(Option::is_none) {
        return false;
    }
    for block in function.blocks.values_mut() {
        block.parameters.retain(|&parameter| keep(parameter));
        for edge in block.terminator.edges_mut() {
            if let Some(parameters) = &old[edge.target] {
                let mut parameters = parameters.iter();
                edge.arguments.retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
            }
        }
    }
    true
}

/// Adds instructions to the end of a block. What they leave to be folded is folded by a later pass.
pub struct Appender<'a> {
    pub function: &'a mut Function,
    pub block: BlockId,
}

impl Appender<'_> {
    pub fn compute(&mut self, ty: Type, operation: Operation) -> Operand {
        let result = self.function.new_temp(ty);
        self.function.blocks[self.block].instructions.push(Instruction::assign(result, operation, Location::NONE));
        result.into()
    }

    /// Appends an operation on two `I32`s, and returns its result.
    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(Type::I32, Operation::Binary(op, left, right))
    }
}
