//! Value range analysis finds the range of each word at each place, and the blocks that can be reached.
//!
//! This is Wegman and Zadeck's conditional constant propagation over intervals: it starts from the hope that no block
//! runs, and follows only the edges that the ranges so far allow. Below a branch, its condition narrows its operands.

use super::{Expression, Range, implication};
use crate::graph::{Cfg, Dominators, Flow, Loops};
use crate::ids::Table;
use crate::scalar::{Comparison, Type};
use crate::tac::{BlockId, Case, Condition, Edge, Function, Operand, Operation, Temp, Terminator};

/// A parameter that still grows after this many sweeps is widened. After `MAX_SWEEPS`, each may hold anything.
const PATIENT_SWEEPS: u32 = 2;
const MAX_SWEEPS: u32 = 10;

pub struct Ranges<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    current: Table<Temp, Range>,
    /// Each narrowing on the way down the dominator tree has its block, its temporary, and the range that it hid.
    hidden: Vec<(BlockId, Temp, Range)>,
    /// The range of each parameter, over the edges followed so far.
    incoming: Table<Temp, Option<Range>>,
    is_sum: Table<Temp, bool>,
    reached: Table<BlockId, bool>,
    /// The latest sweep that came to each block.
    swept: Table<BlockId, u32>,
    sweep: u32,
    is_settled: bool,
}

/// Shows `visit` each instruction that can be reached, by its block and index, with the ranges just before it and of
/// its result. The terminator comes last, with the index one past the end.
pub fn walk(function: &Function, mut visit: impl FnMut(&Ranges, BlockId, usize)) {
    let Flow { cfg, dominators, loops } = Flow::of(function);
    let mut ranges = Ranges {
        function,
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        current: Table::filled(Range::ANY, function.temps.len()),
        hidden: Vec::new(),
        incoming: Table::filled(None, function.temps.len()),
        is_sum: Table::filled(false, function.temps.len()),
        reached: function.blocks.ids().map(|block| block == BlockId::ENTRY).collect(),
        swept: Table::filled(0, function.blocks.len()),
        sweep: 0,
        is_settled: !cfg.has_cycle(),
    };
    while !ranges.is_settled {
        if ranges.sweep == MAX_SWEEPS {
            ranges.incoming.values_mut().for_each(|range| *range = Some(Range::ANY));
            ranges.reached.values_mut().for_each(|reached| *reached = true);
        }
        ranges.sweep(&mut |_, _, _| {});
    }
    ranges.sweep(&mut visit);
}

impl Ranges<'_> {
    pub fn of(&self, operand: Operand) -> Range {
        match operand {
            Operand::Temp(temp) => self.current[temp],
            _ => operand.as_int().map_or(Range::ANY, Range::exactly),
        }
    }

    pub fn decide(&self, condition: Condition) -> Option<bool> {
        let is_word = self.function.type_of(condition.left) == Type::I32;
        self.of(condition.left).compare(condition.comparison, self.of(condition.right)).filter(|_| is_word)
    }

    fn sweep(&mut self, visit: &mut impl FnMut(&Ranges, BlockId, usize)) {
        self.sweep += 1;
        self.is_settled = true;
        let function = self.function;
        for &id in self.dominators.preorder() {
            self.swept[id] = self.sweep;
            while let Some((_, temp, range)) = self.hidden.pop_if(|(at, ..)| !self.dominators.dominates(*at, id)) {
                self.current[temp] = range;
            }
            if !self.reached[id] {
                continue;
            }
            implication::on_entry(function, self.cfg, id).into_iter().for_each(|condition| self.assume(condition, id));
            let block = &function.blocks[id];
            block.parameters.iter().for_each(|&temp| self.current[temp] = self.incoming[temp].unwrap_or(Range::ANY));
            for (index, instruction) in block.instructions.iter().enumerate() {
                if let Some(result) = instruction.result.filter(|&result| function.temps[result].ty == Type::I32) {
                    self.current[result] = self.evaluate(&instruction.operation);
                    self.is_sum[result] =
                        matches!(instruction.operation, Operation::Binary(crate::scalar::BinaryOp::Add, ..));
                }
                visit(self, id, index);
                if let Operation::CheckBounds { index, length } = instruction.operation {
                    self.assume(Condition { comparison: Comparison::LtU, left: index, right: length }, id);
                }
            }
            visit(self, id, block.instructions.len());
            self.leave(id);
        }
        while let Some((_, temp, range)) = self.hidden.pop() {
            self.current[temp] = range;
        }
    }

    fn evaluate(&self, operation: &Operation) -> Range {
        match *operation {
            Operation::Copy(value) => self.of(value),
            Operation::Load { access, .. } => Range::of_width(access.width),
            Operation::Binary(_, left, _) if self.function.type_of(left) != Type::I32 => Range::between(0, 1),
            _ => Expression::of(operation)
                .map_or(Range::ANY, |expression| Range::of(expression, |operand| self.of(operand))),
        }
    }

    fn assume(&mut self, condition: Condition, block: BlockId) {
        for Condition { left, .. } in [condition, condition.swapped()] {
            if let Operand::Temp(temp) = left {
                let narrower = self.narrowed(left, self.current[temp], Some(condition));
                self.hidden.push((block, temp, std::mem::replace(&mut self.current[temp], narrower)));
            }
        }
    }

    /// Returns the operand's range, less what the condition rules out.
    fn narrowed(&self, operand: Operand, range: Range, condition: Option<Condition>) -> Range {
        let about = condition.map(|condition| if condition.left == operand { condition } else { condition.swapped() });
        match about {
            Some(about) if about.left == operand && self.function.type_of(operand) == Type::I32 => {
                range.assuming(about.comparison, self.of(about.right))
            }
            _ => range,
        }
    }

    /// Returns the only edge that can be taken, if there is one.
    pub fn taken(&self, terminator: &Terminator) -> Option<usize> {
        match terminator {
            Terminator::Branch { condition, .. } => self.decide(*condition).map(|holds| usize::from(!holds)),
            Terminator::Switch { value, cases, .. } => Some(Case::choose(cases, self.of(*value).constant()?.into())),
            _ => None,
        }
    }

    fn leave(&mut self, id: BlockId) {
        let function = self.function;
        let terminator = &function.blocks[id].terminator;
        // Loops are taken to end, or each of a row of them would wait for sweeps of the one before.
        let leaves = |edge: &Edge| self.loops.is_exit(id, edge.target);
        let edges = terminator.edges();
        let taken = self.taken(terminator).filter(|&taken| leaves(&edges[taken]) || !edges.iter().any(leaves));
        for (index, edge) in terminator.edges().iter().enumerate().filter(|&(index, _)| taken.unwrap_or(index) == index)
        {
            let leads_back = self.swept[edge.target] == self.sweep;
            let condition = implication::on_edge(function, id, index);
            let mut changed = !std::mem::replace(&mut self.reached[edge.target], true);
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                let passed = self.narrowed(argument, self.of(argument), condition);
                let old = self.incoming[parameter];
                let mut new = old.map_or(passed, |old| old.union(passed));
                let counts = argument.as_temp().is_some_and(|temp| self.is_sum[temp]);
                if let Some(old) =
                    old.filter(|&old| old != new && leads_back && (counts || self.sweep > PATIENT_SWEEPS))
                {
                    new = new.union(self.narrowed(argument, old.widened(new), condition));
                }
                changed |= self.incoming[parameter].replace(new) != Some(new);
            }
            self.is_settled &= !(changed && leads_back);
        }
    }
}
