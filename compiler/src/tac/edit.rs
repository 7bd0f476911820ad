//! Changes to a whole function that many passes make.

use super::{BlockId, Function, Incoming, Operand, Temp, Terminator};
use crate::graph::reverse_postorder;
use crate::ids::{Id, Table};
use crate::program::{Data, DataItem, SymbolId};

impl Function {
    /// Removes the blocks that cannot be reached, and renumbers the others in order. One with a label is only emptied.
    pub fn remove_unreachable(&mut self) {
        let mut reachable = reverse_postorder(self);
        if reachable.len() < self.blocks.len() {
            let mut is_reachable = Table::filled(false, self.blocks.len());
            reachable.drain(..).for_each(|block| is_reachable[block] = true);
            reachable.extend(self.blocks.ids().filter(|&block| is_reachable[block]));
            self.keep_blocks(&reachable);
        }
    }

    /// Numbers the blocks in the given order, which starts with the entry and holds all that those blocks lead to.
    pub fn keep_blocks(&mut self, order: &[BlockId]) {
        let mut numbers = Table::filled(BlockId::ENTRY, self.blocks.len());
        let mut old: Table<BlockId, _> = std::mem::take(&mut self.blocks).into_values().map(Some).collect();
        for &block in order {
            numbers[block] = self.blocks.push(old[block].take().expect("each block is named once"));
        }
        for block in self.blocks.values_mut() {
            block.terminator.edges_mut().iter_mut().for_each(|edge| edge.target = numbers[edge.target]);
        }
        for mut labelled in old.into_values().flatten().filter(|block| block.label.is_some()) {
            labelled.instructions.clear();
            labelled.terminator = Terminator::Unreachable;
            self.blocks.push(labelled);
        }
    }

    /// Drops the temporaries that nothing mentions, and numbers the others in the order of their first mention.
    pub fn compact_temps(&mut self) {
        let mut numbers: Table<Temp, Option<Temp>> = Table::filled(None, self.temps.len());
        let mut order = Vec::new();
        let mut renumber = |temp: &mut Temp| {
            *temp = *numbers[*temp].get_or_insert_with(|| {
                order.push(*temp);
                Temp::new(order.len() - 1)
            });
        };
        for incoming in &mut self.parameters {
            if let Incoming::Scalar(temp) = incoming {
                renumber(temp);
            }
        }
        for block in self.blocks.values_mut() {
            block.parameters.iter_mut().for_each(&mut renumber);
            block.instructions.iter_mut().filter_map(|instruction| instruction.result.as_mut()).for_each(&mut renumber);
            block.for_each_operand_mut(|operand| {
                if let Operand::Temp(temp) = operand {
                    renumber(temp);
                }
            });
        }
        self.temps = order.into_iter().map(|temp| self.temps[temp].clone()).collect();
    }
}

/// Returns the symbols whose addresses the data hold.
pub fn symbols_in(data: &Data) -> impl Iterator<Item = SymbolId> {
    let named = |(_, item): &(u32, DataItem)| match *item {
        DataItem::Bytes(_) => [None, None],
        DataItem::Address { symbol, .. } => [Some(symbol), None],
        DataItem::Difference(first, second) => [Some(first), Some(second)],
    };
    data.items.iter().flat_map(named).flatten()
}

pub fn item_size(item: &DataItem) -> u32 {
    if let DataItem::Bytes(bytes) = item { bytes.len() as u32 } else { 4 }
}
