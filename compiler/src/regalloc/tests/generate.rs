//! Generates random functions in virtual code. They have any control flow, irreducible loops included, and calls,
//! copies, constants and updates in both register classes. They are never run, so they need not end or make sense.

use mipskit_isa::{Convention, Op};
use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;

use crate::graph::Flow;
use crate::ids::Id;
use crate::mips::code::{
    Block, BlockId, Call, Constant, Function, Immediate, Instruction, Kind, Operation, Register, RegisterSet,
};
use crate::program::{Location, SymbolId};
use crate::scalar::Value;

pub fn function(random: &mut TestRng) -> Function {
    let convention = Convention::o32();
    let reserved = convention.reserved.iter().copied().collect::<RegisterSet>().with(Register::RA);
    let saved =
        convention.saved.iter().copied().collect::<RegisterSet>() | convention.float_saved.iter().copied().collect();
    let mut function = Function::new(SymbolId(0), reserved, saved);
    let most = [3, 10, 40][random.random_range(0..3)];
    let values = [Kind::Word, Kind::Single, Kind::Double]
        .map(|kind| (0..random.random_range(1..most)).map(|_| function.new_register(kind)).collect());
    let mut generator = Generator { random, function, convention, values, constants: Vec::new(), code: Vec::new() };
    let blocks = generator.random.random_range(1..12);
    (0..blocks).for_each(|index| generator.block(index, blocks));
    generator.finish()
}

struct Generator<'a> {
    random: &'a mut TestRng,
    function: Function,
    convention: Convention,
    /// The variables of each kind.
    values: [Vec<Register>; 3],
    /// Words that are written once, with a constant.
    constants: Vec<Register>,
    code: Vec<Instruction>,
}

impl Generator<'_> {
    fn any<T: Copy>(random: &mut TestRng, items: &[T]) -> T {
        items[random.random_range(0..items.len())]
    }

    fn variable(&mut self, kind: Kind) -> Register {
        Self::any(self.random, &self.values[kind as usize])
    }

    fn operand(&mut self, kind: Kind) -> Register {
        match self.random.random_range(0..12) {
            0 if kind == Kind::Word => Register::ZERO,
            1 | 2 if kind == Kind::Word && !self.constants.is_empty() => Self::any(self.random, &self.constants),
            _ => self.variable(kind),
        }
    }

    fn emit(&mut self, operation: Operation, destination: Option<Register>, sources: &[Register]) {
        self.code.push(Instruction::new(operation, destination, sources, Location::NONE));
    }

    fn block(&mut self, index: usize, count: usize) {
        if index == 0 {
            let arguments = self.arguments();
            self.emit(Operation::Entry(arguments.iter().map(|argument| argument.0).collect()), None, &[]);
            self.receive(&arguments);
        }
        for _ in 0..self.random.random_range(0..16) {
            self.statement();
        }
        let mut block = Block::new(1.0, 0);
        if index + 1 < count {
            // Going on to the next block makes every block reachable.
            block.successors.push(BlockId::new(index + 1));
            for _ in 0..Self::any(self.random, &[0, 1, 1, 1, 3]) {
                let other = BlockId::new(self.random.random_range(1..count));
                block.successors.extend((!block.successors.contains(&other)).then_some(other));
            }
        }
        let operands = [self.operand(Kind::Word), self.operand(Kind::Word)];
        match block.successors.len() {
            0 => {
                let results = self.send(&[(self.convention.results[0].into(), Kind::Word)]);
                self.emit(Operation::Return(results), None, &[]);
            }
            1 => self.emit(Operation::Jump, None, &[]),
            2 => self.emit(Operation::Branch(Op::Beq, 0), None, &operands),
            _ => self.emit(Operation::JumpRegister(None), None, &operands[..1]),
        }
        block.instructions = std::mem::take(&mut self.code);
        self.function.blocks.push(block);
    }

    fn statement(&mut self) {
        let kind = Self::any(self.random, &[Kind::Word, Kind::Word, Kind::Single, Kind::Double]);
        let (to, sources) = (self.variable(kind), [(); 3].map(|()| self.operand(kind)));
        let compute = |ops: [Op; 3]| Operation::Compute(ops[kind as usize], Immediate::None);
        let number = self.random.random_range(0..4);
        match self.random.random_range(0..12) {
            0 | 1 => self.emit(Operation::Copy(kind), Some(to), &sources[..1]),
            2 => {
                let constants =
                    [Constant::Integer(number), Constant::Float(Value::F32(0)), Constant::Float(Value::F64(0))];
                self.emit(Operation::Constant(constants[kind as usize]), Some(to), &[]);
            }
            3 => {
                let constant = self.function.new_register(Kind::Word);
                self.emit(Operation::Constant(Constant::Integer(number * 0x12345)), Some(constant), &[]);
                self.constants.push(constant);
            }
            4 => {
                let condition = self.operand(Kind::Word);
                self.emit(compute([Op::Movn, Op::MovnS, Op::MovnD]), Some(to), &[sources[0], condition]);
            }
            5 => self.call(),
            6 if kind != Kind::Word => self.emit(compute([Op::Nop, Op::MaddS, Op::MaddD]), Some(to), &sources),
            _ => self.emit(compute([Op::Addu, Op::AddS, Op::AddD]), Some(to), &sources[..2]),
        }
    }

    fn arguments(&mut self) -> Vec<(Register, Kind)> {
        let words = &self.convention.arguments[..self.random.random_range(0..=4)];
        let floats = &self.convention.float_arguments[..self.random.random_range(0..=2)];
        let words = words.iter().map(|&register| (register.into(), Kind::Word));
        words.chain(floats.iter().zip([Kind::Double, Kind::Single]).map(|(&it, kind)| (it.into(), kind))).collect()
    }

    fn send(&mut self, registers: &[(Register, Kind)]) -> RegisterSet {
        for &(register, kind) in registers {
            let from = self.operand(kind);
            self.emit(Operation::Copy(kind), Some(register), &[from]);
        }
        registers.iter().map(|pair| pair.0).collect()
    }

    fn receive(&mut self, registers: &[(Register, Kind)]) {
        for &(register, kind) in registers {
            let to = self.variable(kind);
            self.emit(Operation::Copy(kind), Some(to), &[register]);
        }
    }

    fn call(&mut self) {
        let mut arguments = self.arguments();
        arguments.extend(self.random.random_ratio(1, 4).then_some((Register::T9, Kind::Word)));
        let arguments = self.send(&arguments);
        let results =
            [(self.convention.results[0].into(), Kind::Word), (self.convention.float_results[0].into(), Kind::Double)];
        let results = &results[..self.random.random_range(0..=2)];
        // A callee that is known may leave some registers alone.
        let spared = RegisterSet(if self.random.random() { self.random.random() } else { 0 });
        let clobbers = RegisterSet::ALL - self.function.callee_saved - self.function.reserved - spared;
        let written = results.iter().map(|pair| pair.0).collect();
        self.emit(
            Operation::Call(Call { arguments, results: written, clobbers: clobbers | written, ..Call::default() }),
            None,
            &[],
        );
        self.receive(results);
    }

    /// Splits the critical edges, and makes up frequencies.
    fn finish(self) -> Function {
        let Self { mut function, random, .. } = self;
        let predecessors = function.predecessors();
        for from in function.blocks.ids() {
            let successors = function.blocks[from].successors.clone();
            for (position, &to) in successors.iter().enumerate() {
                if successors.len() > 1 && predecessors[to].len() > 1 {
                    function.split_edge(from, position);
                }
            }
        }
        let loops = Flow::of(&function).loops;
        for (id, block) in function.blocks.iter_mut().skip(1) {
            block.loop_depth = loops.depth(id);
            block.frequency = (1 << (3 * block.loop_depth)) as f32 * Self::any(random, &[0.01, 0.5, 1.0]);
        }
        function
    }
}
