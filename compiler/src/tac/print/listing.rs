//! Turns a function into lines of text. Each line is also broken into the fields of a quadruple.

use rustc_hash::FxHashMap;

use super::names::{Names, symbol_name};
use super::{View, following, when};
use crate::ids::Table;
use crate::program::{Access, AliasKind, Globals, Location, Parameter, Passing};
use crate::scalar::{BinaryOp, Comparison, Type, Width};
use crate::tac::{
    Address, BlockId, Call, Case, Condition, Function, Incoming, Instruction, Operand, Operation, Temp, Terminator,
};

pub const ALIAS_KINDS: [(&str, AliasKind); 8] = [
    ("byte", AliasKind::Byte),
    ("short", AliasKind::Short),
    ("int", AliasKind::Int),
    ("long", AliasKind::LongLong),
    ("float", AliasKind::Float),
    ("double", AliasKind::Double),
    ("pointer", AliasKind::Pointer),
    ("immutable", AliasKind::Immutable),
];

/// Maps the types of structures to small numbers, in the order in which they are met.
pub type Records = FxHashMap<u32, usize>;

pub struct Listing<'program> {
    pub names: Names<'program>,
    pub declarations: Vec<String>,
    pub blocks: Table<BlockId, ListedBlock>,
}

pub struct ListedBlock {
    pub label: Option<String>,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// The line's text. It is empty for a row that appears only in the tables of quadruples and triples.
    pub text: String,
    pub op: String,
    pub arguments: Vec<String>,
    pub outcome: Outcome,
    pub location: Location,
}

/// The last field of a quadruple.
pub enum Outcome {
    None,
    /// A temporary that is assigned once, and has no name in the source.
    Temporary(String),
    Variable(String),
    /// The value that `a[i] = x` stores.
    Stored(String),
    Jump(BlockId),
}

impl Line {
    fn new(op: impl Into<String>, arguments: Vec<String>, text: String) -> Self {
        Self { text, op: op.into(), arguments, outcome: Outcome::None, location: Location::NONE }
    }

    /// Makes a line that is written as its operator followed by its arguments.
    fn prefix(op: &str, arguments: Vec<String>) -> Self {
        let text = format!("{op} {}", arguments.join(", ")).trim_end().to_owned();
        Self::new(op, arguments, text)
    }

    fn with(mut self, suffix: &str) -> Self {
        self.text += suffix;
        self
    }
}

impl<'program> Listing<'program> {
    pub fn of(function: &Function, globals: &'program Globals, view: View, records: &mut Records) -> Self {
        let mut assignments = Table::filled(0, function.temps.len());
        let assigned =
            function.scalar_parameters().chain(function.blocks.values().flat_map(|block| block.definitions()));
        assigned.for_each(|temp| assignments[temp] += 1);
        let indexed = indexed_addresses(function, &assignments);
        let order = temps_in_order(function, &indexed);
        let names = Names::of(function, globals, &order);
        let labels = labels(function, globals, view);
        let mut writer = Writer {
            function,
            names: &names,
            labels: &labels,
            assignments: &assignments,
            indexed,
            records,
            lines: Vec::new(),
        };
        let mut phis = phi_functions(function, &names, &labels);
        let block = |id| {
            writer.lines = std::mem::take(&mut phis[id]);
            for instruction in &function.blocks[id].instructions {
                writer.located(instruction.location, |writer| writer.instruction(instruction));
            }
            writer.located(function.blocks[id].location, |writer| writer.terminator(id));
            ListedBlock { label: labels[id].clone(), lines: std::mem::take(&mut writer.lines) }
        };
        let blocks = function.blocks.ids().map(block).collect();
        Self { declarations: declarations(function, &names, &order, &assignments), names, blocks }
    }
}

/// Finds the sums that serve only as the address of the next instruction. Such a sum is printed within that
/// instruction, as `a[i]`.
fn indexed_addresses(function: &Function, assignments: &Table<Temp, u32>) -> FxHashMap<Temp, (Operand, Operand)> {
    let uses = function.use_counts();
    let pairs = function.blocks.values().flat_map(|block| block.instructions.windows(2));
    let indexed = |pair: &[Instruction]| match (&pair[0].operation, &pair[1].operation) {
        (
            &Operation::Binary(BinaryOp::Add, base, index @ Operand::Temp(_)),
            Operation::Load { address, .. } | Operation::Store { address, .. },
        ) if matches!(base, Operand::Temp(_) | Operand::Symbol(_, 0) | Operand::Slot(_, 0)) => {
            let sum = pair[0].result.filter(|&sum| *address == Operand::Temp(sum).into())?;
            (uses[sum] == 1 && assignments[sum] == 1 && function.temps[sum].name.is_none())
                .then_some((sum, (base, index)))
        }
        _ => None,
    };
    pairs.filter_map(indexed).collect()
}

fn temps_in_order(function: &Function, hidden: &FxHashMap<Temp, (Operand, Operand)>) -> Vec<Temp> {
    let mut order: Vec<_> = function.scalar_parameters().collect();
    order.extend(function.blocks.values().flat_map(|block| block.definitions()));
    function.for_each_operand(|operand| order.extend(operand.as_temp()));
    let mut seen = Table::filled(false, function.temps.len());
    order.retain(|temp| !std::mem::replace(&mut seen[*temp], true) && !hidden.contains_key(temp));
    order
}

fn declarations(function: &Function, names: &Names, order: &[Temp], assignments: &Table<Temp, u32>) -> Vec<String> {
    let locals = function.slots.ids().filter(|&slot| !function.parameters.contains(&Incoming::Aggregate(slot)));
    let mut lines: Vec<_> = locals.map(|slot| format!("local {}", names.slot_with_size(function, slot))).collect();
    for ty in Type::ALL {
        let needs_declaring =
            |&&temp: &&Temp| function.temps[temp].ty == ty && (ty != Type::I32 || assignments[temp] == 0);
        let temps = order[function.scalar_parameters().count()..].iter().filter(needs_declaring);
        let temps: Vec<_> = temps.map(|&temp| names.temp(temp)).collect();
        lines.extend(temps.chunks(12).map(|some| format!("{} {}", ty.name(), some.join(", "))));
    }
    lines
}

fn labels(function: &Function, globals: &Globals, view: View) -> Table<BlockId, Option<String>> {
    let mut wanted = Table::filled(matches!(view, View::Ssa | View::Graph), function.blocks.len());
    for (id, block) in function.blocks.iter() {
        let mut may_fall = matches!(block.terminator, Terminator::Jump(_) | Terminator::Branch { .. });
        for edge in block.terminator.edges() {
            wanted[edge.target] |= edge.target != following(id) || !std::mem::take(&mut may_fall);
        }
    }
    let mut numbers = 1..;
    let label = |(id, block): (BlockId, &crate::tac::Block)| match block.label {
        Some(symbol) => Some(format!("label {}", symbol_name(globals, symbol))),
        None => wanted[id].then(|| format!("L{}", numbers.next().unwrap_or_default())),
    };
    function.blocks.iter().map(label).collect()
}

fn phi_functions(
    function: &Function,
    names: &Names,
    labels: &Table<BlockId, Option<String>>,
) -> Table<BlockId, Vec<Line>> {
    let mut operands = Table::filled(Vec::new(), function.temps.len());
    for (from, block) in function.blocks.iter() {
        let label = labels[from].as_deref().unwrap_or_default().trim_start_matches("label ");
        for edge in block.terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                operands[parameter].push(format!("{label}: {}", names.operand(argument)));
            }
        }
    }
    let line = |&parameter: &Temp| {
        Line::new("phi", Vec::new(), format!("{} = phi({})", names.temp(parameter), operands[parameter].join(", ")))
    };
    function.blocks.values().map(|block| block.parameters.iter().map(line).collect()).collect()
}

struct Writer<'listing> {
    function: &'listing Function,
    names: &'listing Names<'listing>,
    labels: &'listing Table<BlockId, Option<String>>,
    assignments: &'listing Table<Temp, u32>,
    indexed: FxHashMap<Temp, (Operand, Operand)>,
    records: &'listing mut Records,
    lines: Vec<Line>,
}

impl Writer<'_> {
    fn located(&mut self, location: Location, write: impl FnOnce(&mut Self)) {
        let first = self.lines.len();
        write(self);
        self.lines[first..].iter_mut().for_each(|line| line.location = location);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        if instruction.result.is_some_and(|result| self.indexed.contains_key(&result)) {
            return;
        }
        let mut line = self.operation(&instruction.operation);
        if let Some(result) = instruction.result {
            let name = self.names.temp(result).to_owned();
            line.text = format!("{name} = {}", line.text);
            let is_temporary = self.assignments[result] == 1 && self.function.temps[result].name.is_none();
            line.outcome = if is_temporary { Outcome::Temporary(name) } else { Outcome::Variable(name) };
        }
        self.lines.push(line);
    }

    fn operation(&mut self, operation: &Operation) -> Line {
        let mut operands = Vec::new();
        operation.for_each_operand(|&operand| operands.push(self.names.operand(operand)));
        match *operation {
            Operation::Copy(_) => Line::new("=", operands.clone(), operands.concat()),
            Operation::Unary(op, _) => Line::prefix(&op.name(), operands),
            Operation::Binary(op, ..) => {
                Line::new(op.symbol(), operands.clone(), operands.join(&format!(" {} ", op.symbol())))
            }
            Operation::Select { .. } => {
                let text = format!("{} ? {} : {}", operands[0], operands[1], operands[2]);
                Line::new("?:", operands, text)
            }
            Operation::Pair { .. } => Line::prefix("pair", operands),
            Operation::High(_) => Line::prefix("high", operands),
            Operation::Load { address, access } => self.memory("=[]", address, access),
            Operation::Store { address, access, .. } => {
                let line = self.memory("[]=", address, access).with(&format!(" = {}", operands[1]));
                Line { outcome: Outcome::Stored(operands.swap_remove(1)), ..line }
            }
            Operation::CopyBytes { size, align, .. } | Operation::ClearBytes { size, align, .. } => {
                let op = if operands.len() == 2 { "copy" } else { "clear" };
                operands.push(size.to_string());
                Line::prefix(op, operands).with(&format!(" align {align}"))
            }
            Operation::Call(ref call) => self.call("call", call),
            Operation::CheckBounds { .. } => Line::prefix("check", operands),
            Operation::Allocate(_) => Line::prefix("alloca", operands),
            Operation::SaveStack => Line::prefix("save_stack", operands),
            Operation::RestoreStack(_) => Line::prefix("restore_stack", operands),
            Operation::Barrier => Line::prefix("barrier", operands),
            Operation::UnnamedArguments => Line::prefix("varargs", operands),
            Operation::FrameAddress => Line::prefix("frame_address", operands),
        }
    }

    fn memory(&mut self, op: &str, address: Address, access: Access) -> Line {
        let (base, index) = match address.base.as_temp().and_then(|sum| self.indexed.get(&sum)) {
            Some(&(base, index)) => (self.names.base(base).0, self.names.operand(index)),
            None => {
                let (base, offset) = self.names.base(address.base);
                (base, offset.wrapping_add(address.offset).to_string())
            }
        };
        let width = if access.width == Width::I32 { String::new() } else { format!("{} ", access.width.name()) };
        let text = format!("{width}{base}[{index}]{}", self.facts(access));
        Line::new(format!("{width}{op}"), vec![base, index], text)
    }

    fn facts(&mut self, access: Access) -> String {
        let kind = ALIAS_KINDS.iter().find(|(_, kind)| *kind == access.alias.kind).map_or("", |(name, _)| name);
        let field = access.alias.field.map_or(String::new(), |field| {
            let next = self.records.len() + 1;
            format!("field {}:{}", self.records.entry(field.record).or_insert(next), field.offset)
        });
        let mut facts = vec![when(access.volatile, "volatile"), when(access.unaligned, "unaligned"), kind, &field];
        facts.retain(|fact| !fact.is_empty());
        if facts.is_empty() { String::new() } else { format!(" {{{}}}", facts.join(" ")) }
    }

    fn call(&mut self, op: &str, call: &Call) -> Line {
        for (&argument, parameter) in call.arguments.iter().zip(&call.signature.parameters) {
            let line = Line::prefix("param", vec![self.names.operand(argument)]);
            self.lines.push(match parameter {
                Parameter::Scalar(_) => line,
                Parameter::Aggregate { size, align } => line.with(&format!(", {size} align {align}")),
            });
        }
        let callee = match call.direct() {
            Some(_) => self.names.base(call.callee).0,
            None => format!("*{}", self.names.operand(call.callee)),
        };
        Line::prefix(op, vec![callee, call.arguments.len().to_string()]).with(match call.signature.passing {
            Passing::Standard => "",
            Passing::Variadic => " variadic",
            Passing::Separate => " separate",
        })
    }

    fn terminator(&mut self, block: BlockId) {
        let line = match self.function.blocks[block].terminator {
            Terminator::Jump(ref edge) => return self.goto(block, edge.target),
            Terminator::Branch { condition, ref edges, probability } => {
                return self.branch(block, condition, [edges[0].target, edges[1].target], probability);
            }
            Terminator::Switch { value, ref cases, ref edges } => {
                return self.switch(value, cases, |edge| edges[edge].target);
            }
            Terminator::ComputedGoto { address, .. } => {
                Line::prefix("goto", vec![format!("*{}", self.names.operand(address))])
            }
            Terminator::Return(value) => {
                Line::prefix("return", value.map(|value| self.names.operand(value)).into_iter().collect())
            }
            Terminator::TailCall(ref call) => self.call("tailcall", call),
            Terminator::Trap => Line::prefix("trap", Vec::new()),
            Terminator::Unreachable => Line::prefix("unreachable", Vec::new()),
        };
        self.lines.push(line);
    }

    fn label(&self, block: BlockId) -> &str {
        self.labels[block].as_deref().expect("the target of a jump has a label")
    }

    fn jump(&mut self, op: String, arguments: Vec<String>, text: String, target: BlockId) {
        self.lines.push(Line { text, op, arguments, outcome: Outcome::Jump(target), location: Location::NONE });
    }

    fn goto(&mut self, from: BlockId, to: BlockId) {
        if to != following(from) {
            self.jump("goto".into(), Vec::new(), format!("goto {}", self.label(to)), to);
        }
    }

    fn branch(
        &mut self,
        from: BlockId,
        condition: Condition,
        [then, otherwise]: [BlockId; 2],
        probability: Option<f32>,
    ) {
        let (word, taken, other) = if then == following(from) && then != otherwise {
            ("ifFalse", otherwise, then)
        } else {
            ("if", then, otherwise)
        };
        let mut arguments = vec![self.names.operand(condition.left), self.names.operand(condition.right)];
        let symbol = condition.comparison.symbol();
        let is_truth = condition.comparison == Comparison::Ne && condition.right == Operand::int(0);
        arguments.truncate(if is_truth { 1 } else { 2 });
        let odds = probability.map_or(String::new(), |probability| format!(" {{{probability:.3}}}"));
        let text = format!("{word} {} goto {}{odds}", arguments.join(&format!(" {symbol} ")), self.label(taken));
        self.jump(if is_truth { word.to_owned() } else { format!("{word} {symbol}") }, arguments, text, taken);
        self.goto(from, other);
    }

    fn switch(&mut self, value: Operand, cases: &[Case], target: impl Fn(usize) -> BlockId) {
        let value = self.names.operand(value);
        let mut text = format!("switch {value}");
        for case in cases {
            let values =
                if case.low == case.high { case.low.to_string() } else { format!("{} to {}", case.low, case.high) };
            text += &format!(", {values}: {}", self.label(target(case.edge)));
            self.jump("case".into(), vec![value.clone(), values], String::new(), target(case.edge));
        }
        text += &format!(", default: {}", self.label(target(0)));
        self.jump("goto".into(), Vec::new(), text, target(0));
    }
}
