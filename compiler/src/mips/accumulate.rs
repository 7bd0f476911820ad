//! Sums of products, gathered in HI and LO by `madd` and `msub`.
//!
//! A chain of `mul` and `addu` becomes one instruction for each product, if nothing else wants the multiplier
//! meanwhile. Where a loop of one block adds to the same sum on every trip, the sum stays in HI and LO until the loop
//! ends.
//!
//! ```text
//! mul  x, a, b            mult a, b
//! mul  y, c, d      =>    madd c, d
//! addu s, x, y            mflo s
//! ```

use mipskit_isa::{Op, Resource, ResourceSet};
use rustc_hash::FxHashMap;

use super::code::{BlockId, Function, Immediate, Instruction, Operation, Register};
use super::tidy;
use crate::ids::Table;

/// Fewer products do not repay the moves to and from LO, unless the sum starts with a bare product.
const MIN_PRODUCTS: usize = 3;
const HI_AND_LO: ResourceSet = ResourceSet::EMPTY.with(Resource::HI).with(Resource::LO);

/// How many times each register is read.
type Reads = Table<Register, u32>;

pub fn run(function: &mut Function) {
    if !function.instructions().any(uses_multiplier) {
        return;
    }
    function.blocks.values_mut().for_each(|block| leave_in_place(&mut block.instructions));
    tidy::remove_dead(function, false);
    let mut reads: Reads = Table::filled(0, function.registers.len());
    function.instructions().flat_map(Instruction::sources).for_each(|&source| reads[source] += 1);
    let predecessors = function.predecessors();
    for id in function.blocks.ids() {
        if !function.blocks[id].instructions.iter().any(uses_multiplier) {
            continue;
        }
        let tight = TightLoop::at(function, id, &predecessors[id]);
        let code = &function.blocks[id].instructions;
        let users = code.iter().filter(|instruction| uses_multiplier(instruction)).count();
        let is_carried = |chain: &Chain| {
            let ends = chain.start.zip(code[chain.links[chain.links.len() - 1].sum].destination);
            chain.links.len() == users
                && tight.zip(ends).is_some_and(|(tight, (start, end))| tight.carries(function, &reads, start, end))
        };
        let mut chains = find_chains(code, &reads);
        chains.retain(|chain| chain.links.len() >= MIN_PRODUCTS || chain.start.is_none() || is_carried(chain));
        rewrite(&mut function.blocks[id].instructions, &chains);
        tight.inspect(|tight| tight.keep_sum_in_place(function, &reads));
    }
}

fn uses_multiplier(instruction: &Instruction) -> bool {
    (instruction.state_read() | instruction.state_written() | instruction.state_spoiled()).intersects(HI_AND_LO)
}

/// Drops each move to HI or LO of what was just read from there.
fn leave_in_place(code: &mut Vec<Instruction>) {
    let (mut low, mut high) = (None, None);
    code.retain(|instruction| {
        let source = instruction.sources().first().copied();
        match instruction.op() {
            Op::Mflo => low = instruction.destination,
            Op::Mfhi => high = instruction.destination,
            Op::Mtlo => return std::mem::replace(&mut low, source) != source,
            Op::Mthi => return std::mem::replace(&mut high, source) != source,
            _ if uses_multiplier(instruction) => (low, high) = (None, None),
            _ => {}
        }
        true
    });
}

/// The positions of a `mul` and of the instruction that takes in its product, and the one instruction that does both.
#[derive(Clone, Copy)]
struct Link {
    product: usize,
    sum: usize,
    op: Op,
}

struct Chain {
    /// What the first product is added to, unless the chain starts with a bare product.
    start: Option<Register>,
    links: Vec<Link>,
}

fn find_chains(code: &[Instruction], reads: &Reads) -> Vec<Chain> {
    let mut chains: Vec<Chain> = Vec::new();
    let mut products: FxHashMap<Register, usize> = FxHashMap::default();
    // These are the uses of the multiplier since the latest link that are not part of a chain.
    let mut others: Vec<usize> = Vec::new();
    for (position, instruction) in code.iter().enumerate() {
        let product = |register: Register| products.get(&register).copied().filter(|_| reads[register] == 1);
        let (rest, taken, op) = match (instruction.operation, instruction.sources()) {
            (Operation::Compute(Op::Addu, _), &[first, second]) if product(second).is_none() => {
                (second, product(first), Op::Madd)
            }
            (Operation::Compute(Op::Addu, _), &[first, second]) => (first, product(second), Op::Madd),
            (Operation::Compute(Op::Subu, _), &[first, second]) => (first, product(second), Op::Msub),
            _ => (Register::ZERO, None, Op::Madd),
        };
        let Some(taken) = taken else {
            others.extend(uses_multiplier(instruction).then_some(position));
            products.extend(
                instruction.destination.filter(|_| instruction.op() == Op::Mul).map(|result| (result, position)),
            );
            continue;
        };
        let link = Link { product: taken, sum: position, op };
        let end = |chain: &Chain| code[chain.links[chain.links.len() - 1].sum].destination;
        let is_undisturbed = others.iter().all(|&other| other == taken);
        match chains.last_mut().filter(|chain| is_undisturbed && end(chain) == Some(rest) && reads[rest] == 1) {
            Some(chain) => chain.links.push(link),
            None => chains.push(match product(rest) {
                Some(first) => {
                    Chain { start: None, links: vec![Link { product: first, sum: position, op: Op::Mult }, link] }
                }
                None => Chain { start: Some(rest), links: vec![link] },
            }),
        }
        others.clear();
    }
    chains
}

fn rewrite(code: &mut Vec<Instruction>, chains: &[Chain]) {
    let mut replacements: FxHashMap<usize, Vec<Instruction>> = FxHashMap::default();
    for Chain { start, links } in chains {
        for (number, link) in links.iter().enumerate() {
            let Instruction { destination, location, .. } = code[link.sum];
            let make = |op, destination, sources: &[Register]| {
                Instruction::new(Operation::Compute(op, Immediate::None), destination, sources, location)
            };
            replacements.insert(link.product, Vec::new());
            let new = replacements.entry(link.sum).or_default();
            if let Some(start) = start.filter(|_| number == 0) {
                // The architecture leaves HI unpredictable after `mtlo` alone.
                new.extend([make(Op::Mtlo, None, &[start]), make(Op::Mthi, None, &[Register::ZERO])]);
            }
            new.push(make(link.op, None, code[link.product].sources()));
            new.extend((number + 1 == links.len()).then(|| make(Op::Mflo, destination, &[])));
        }
    }
    let old = std::mem::take(code).into_iter().enumerate();
    code.extend(
        old.flat_map(|(position, instruction)| replacements.remove(&position).unwrap_or_else(|| vec![instruction])),
    );
}

/// A loop of one block, with the blocks on the edges into it, round it and out of it.
#[derive(Clone, Copy)]
struct TightLoop {
    before: BlockId,
    body: BlockId,
    latch: BlockId,
    exit: BlockId,
}

impl TightLoop {
    fn at(function: &Function, body: BlockId, predecessors: &[BlockId]) -> Option<Self> {
        let (&[one, other], &[first, second]) = (predecessors, &function.blocks[body].successors[..]) else {
            return None;
        };
        let (latch, exit) = if predecessors.contains(&first) { (first, second) } else { (second, first) };
        let is_bare = predecessors.contains(&latch) && !function.blocks[latch].instructions.iter().any(uses_multiplier);
        is_bare.then_some(Self { before: if one == latch { other } else { one }, body, latch, exit })
    }

    /// Tells whether `end` does nothing in the loop but become the next trip's `start`, which is read only once.
    fn carries(self, function: &Function, reads: &Reads, start: Register, end: Register) -> bool {
        let [body, latch] = [self.body, self.latch].map(|block| &function.blocks[block].instructions);
        let mut readers = body.iter().chain(latch).filter(|instruction| instruction.sources().contains(&end));
        let is_fed_back = latch.iter().any(|instruction| instruction.as_copy() == Some((start, end)));
        reads[start] == 1 && is_fed_back && readers.nth(1).is_none()
    }

    /// Moves the writing of HI and LO before the loop, and the reading after it.
    fn keep_sum_in_place(self, function: &mut Function, reads: &Reads) {
        let users: Vec<Instruction> =
            function.blocks[self.body].instructions.iter().copied().filter(uses_multiplier).collect();
        let is_sum = |it: &&Instruction| matches!(it.op(), Op::Madd | Op::Maddu | Op::Msub | Op::Msubu);
        let [low, high, rest @ ..] = &users[..] else { return };
        let results = &rest[rest.iter().take_while(is_sum).count()..];
        let mut carried = Vec::new();
        for (write, ops) in [(low, [Op::Mtlo, Op::Mflo]), (high, [Op::Mthi, Op::Mfhi])] {
            let end = results.iter().find(|read| read.op() == ops[1]).and_then(|read| read.destination);
            match (write.sources(), end) {
                _ if write.op() != ops[0] => return,
                (&[start], Some(end)) if self.carries(function, reads, start, end) => carried.push((start, end)),
                ([Register::ZERO], None) if ops[0] == Op::Mthi => {}
                _ => return,
            }
        }
        if results.len() != carried.len() {
            return;
        }
        function.blocks[self.body].instructions.retain(|it| !uses_multiplier(it) || is_sum(&it));
        function.blocks[self.latch].instructions.retain(|it| it.as_copy().is_none_or(|copy| !carried.contains(&copy)));
        function.blocks[self.before].insert_before_terminator([*low, *high]);
        function.blocks[self.exit].instructions.splice(0..0, results.iter().copied());
    }
}
