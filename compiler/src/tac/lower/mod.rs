//! Lowers the tree to plain three-address code, in one walk.
//!
//! ```text
//! if (a && b < 3)              ifFalse a goto L1
//!     a = 1;                   ifFalse b < 3 goto L1
//! return a;                    a = 1
//!                          L1: return a
//! ```
//!
//! A jump is often made before its target exists, as both jumps to `L1` are here. Its target is then left as a *hole*.
//! The holes that share a target are kept in a list, and are filled when the target is made. This is backpatching (Aho,
//! Lam, Sethi and Ullman, *Compilers*, section 6.7).

mod expression;
mod statement;

use super::{
    Block, BlockId, Edge, Function, Incoming, Instruction, Operand, Operation, Program, Slot, SlotId, Temp, TempInfo,
    Terminator,
};
use crate::ids::Table;
use crate::options::{Level, Options};
use crate::program::{Access, Location, Parameter, Symbols};
use crate::scalar::Type;
use crate::tree::{self, ExprKind, LabelId, LocalId, Node, Storage};

pub fn lower(program: tree::Program, options: &Options) -> Program {
    let symbols = &program.globals.symbols;
    let functions = program.functions.into_iter().map(|source| Lowering::run(&source, symbols, options)).collect();
    Program { globals: program.globals, functions }
}

/// The place where a local variable lives.
#[derive(Clone, Copy)]
enum Home {
    Temp(Temp),
    Slot(SlotId, Access),
}

/// An edge that has no target yet: a block, and an index among its edges.
type Hole = (BlockId, usize);

/// The placeholder that a hole holds until it is patched.
const UNKNOWN: BlockId = BlockId(u32::MAX);

struct Lowering<'program> {
    symbols: &'program Symbols,
    function: Function,
    homes: Table<LocalId, Home>,
    /// For each temporary that holds a variable, the value of `clock` when it was last assigned.
    assigned: Table<Temp, u32>,
    clock: u32,
    /// The block being filled, or `None` after a jump.
    current: Option<BlockId>,
    location: Location,
    labels: Table<LabelId, Option<BlockId>>,
    gotos: Vec<(Hole, LabelId)>,
    /// All computed gotos share one jump. This is the temporary that passes the address to it, and the holes that lead
    /// to it.
    dispatch: Option<(Temp, Vec<Hole>)>,
}

impl<'program> Lowering<'program> {
    fn run(source: &tree::Function, symbols: &'program Symbols, options: &Options) -> Function {
        let mut function = Function::new(source.symbol, source.signature.clone(), source.start);
        function.attributes = source.attributes.clone();
        function.end = source.end;
        let homes = choose_homes(source, symbols, options, &mut function);
        let mut lowering = Self {
            symbols,
            assigned: Table::filled(0, function.temps.len()),
            function,
            homes,
            clock: 0,
            current: None,
            location: source.start,
            labels: Table::filled(None, source.labels.len()),
            gotos: Vec::new(),
            dispatch: None,
        };
        lowering.block();
        lowering.receive_parameters(source);
        lowering.statement(&source.body);
        lowering.location = source.end;
        lowering.finish(Terminator::Return(None));
        lowering.resolve_labels(source);
        lowering.function.remove_unreachable();
        lowering.function
    }

    fn receive_parameters(&mut self, source: &tree::Function) {
        for (&local, &parameter) in source.parameters.iter().zip(&source.signature.parameters) {
            let incoming = match (self.homes[local], parameter) {
                (Home::Temp(temp), _) => Incoming::Scalar(temp),
                (Home::Slot(slot, _), Parameter::Aggregate { .. }) => Incoming::Aggregate(slot),
                (Home::Slot(..), Parameter::Scalar(ty)) => {
                    let temp = self.function.new_temp(ty);
                    self.assign_local(local, temp.into());
                    Incoming::Scalar(temp)
                }
            };
            self.function.parameters.push(incoming);
        }
    }

    /// Patches the gotos, and gives each label whose address is taken a block for the shared computed goto to enter.
    fn resolve_labels(&mut self, source: &tree::Function) {
        for (hole, label) in std::mem::take(&mut self.gotos) {
            self.patch(&[hole], self.labels[label].expect("a goto's label is placed"));
        }
        let mut edges = Vec::new();
        for (label, symbol) in source.labels.iter().filter(|(_, symbol)| symbol.is_some()) {
            let terminator = self.labels[label].map_or(Terminator::Unreachable, |block| Terminator::Jump(block.into()));
            let landing = Block { label: *symbol, ..Block::new(terminator, Location::NONE) };
            edges.push(Edge::from(self.function.blocks.push(landing)));
        }
        if let Some((address, holes)) = self.dispatch.take() {
            let jump = Terminator::ComputedGoto { address: address.into(), edges };
            let block = self.function.blocks.push(Block::new(jump, Location::NONE));
            self.patch(&holes, block);
        }
    }

    /// Returns the block being filled. After a jump, it starts a new one.
    fn block(&mut self) -> BlockId {
        let blocks = &mut self.function.blocks;
        *self.current.get_or_insert_with(|| blocks.push(Block::new(Terminator::Unreachable, Location::NONE)))
    }

    fn finish(&mut self, terminator: Terminator) -> BlockId {
        let block = self.block();
        self.function.blocks[block].terminator = terminator;
        self.function.blocks[block].location = self.location;
        self.current = None;
        block
    }

    /// Ends the current block, if there is one, with a jump that is yet to be patched.
    fn jump(&mut self) -> Vec<Hole> {
        self.current.map(|_| (self.finish(Terminator::Jump(UNKNOWN.into())), 0)).into_iter().collect()
    }

    fn patch(&mut self, holes: &[Hole], target: BlockId) {
        for &(block, edge) in holes {
            self.function.blocks[block].terminator.edges_mut()[edge].target = target;
        }
    }

    /// Starts a new block, which both the holes and the preceding code lead to.
    fn land(&mut self, holes: &[Hole]) -> BlockId {
        let falling = self.jump();
        let block = self.block();
        self.patch(&falling, block);
        self.patch(holes, block);
        block
    }

    fn push(&mut self, result: Option<Temp>, operation: Operation) {
        let block = self.block();
        self.function.blocks[block].instructions.push(Instruction { result, operation, location: self.location });
    }

    fn compute(&mut self, ty: Type, operation: Operation) -> Operand {
        let result = self.function.new_temp(ty);
        self.push(Some(result), operation);
        result.into()
    }

    /// Runs `lower` with `location` as the current location, if it is known.
    fn at<T>(&mut self, location: Location, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.location;
        if location.is_known() {
            self.location = location;
        }
        let result = lower(self);
        self.location = outer;
        result
    }
}

/// Chooses where each local lives. A variable is in memory if its address is taken, if `longjmp` may need it there, or
/// if a debugger must see it.
fn choose_homes(
    source: &tree::Function,
    symbols: &Symbols,
    options: &Options,
    function: &mut Function,
) -> Table<LocalId, Home> {
    let mut addressed = Table::filled(false, source.locals.len());
    let mut may_return_twice = false;
    Node::Statement(&source.body).walk(&mut |node| match node {
        Node::Expr(tree::Expr { kind: ExprKind::LocalAddress(local), .. }) => addressed[*local] = true,
        Node::Expr(tree::Expr { kind: ExprKind::Symbol(symbol), .. }) => {
            let symbol = &symbols[*symbol];
            may_return_twice |= symbol.returns_twice && (options.level == Level::O0 || !symbol.may_lose_changes());
        }
        _ => {}
    });
    let debugging = options.debug && options.level == Level::O0;
    let home = |(id, local): (LocalId, &tree::Local)| {
        let name = local.variable.name.as_deref();
        let in_memory = addressed[id] || local.volatile || may_return_twice || (debugging && name.is_some());
        let access = match local.storage {
            Storage::Scalar(width) if !in_memory => {
                return Home::Temp(function.temps.push(TempInfo {
                    ty: width.ty(),
                    name: name.map(Into::into),
                    is_restricted: local.variable.is_restricted,
                }));
            }
            Storage::Scalar(width) => Access { volatile: local.volatile, ..Access::plain(width) },
            Storage::Bytes(_) => Access::plain(Type::I32),
        };
        let slot = Slot { size: local.storage.size(), align: local.align, variable: local.variable.clone() };
        Home::Slot(function.slots.push(slot), access)
    };
    source.locals.iter().map(home).collect()
}
