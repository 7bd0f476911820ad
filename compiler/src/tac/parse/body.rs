//! The state of reading one function: its variables, its labels and the block being filled.

use std::ops::Range;

use mipskit_diagnostics::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::File;
use super::header::{Header, Shape};
use super::tokens::{Line, Mistake, Parsed, Token};
use crate::program::{Access, Location, Parameter, Role, SymbolKind, Variable};
use crate::scalar::{Type, Width};
use crate::tac::{
    Block, BlockId, Edge, Function, Incoming, Instruction, Operand, Operation, Slot, Temp, TempInfo, Terminator, verify,
};

/// What a name means within a function.
#[derive(Clone, Copy)]
pub enum Meaning {
    Temp(Temp),
    /// A variable in memory, at this address.
    Scalar(Operand, Width),
    /// Stands for its address.
    Array(Operand, Option<Width>),
}

/// A line, by its index, and bytes within it.
type Mention = (usize, Range<usize>);

pub struct Body<'file, 'program> {
    pub file: &'file mut File<'program>,
    pub function: Function,
    variables: FxHashMap<String, Meaning>,
    /// The variables that must be in memory.
    addressed: FxHashSet<String>,
    /// The variables that were read, and so far neither declared nor assigned.
    unassigned: FxHashMap<String, Mention>,
    labels: FxHashMap<String, BlockId>,
    /// Each block and edge whose target is yet to be looked up.
    jumps: Vec<(BlockId, usize, String, Mention)>,
    /// The `param`s that no call has taken yet.
    pub pending: Vec<(Operand, Parameter)>,
    /// How many of those are safe from later assignments.
    pub captured: usize,
    current: Option<BlockId>,
    location: Location,
    line_index: usize,
}

impl<'file, 'program> Body<'file, 'program> {
    pub fn read(file: &'file mut File<'program>, header: Header, first: &Line, mut lines: Vec<Line>) {
        let location = file.location(first);
        let symbol = file.symbol(&header.name, SymbolKind::Function);
        let mut function = Function::new(symbol, header.signature(), location);
        function.attributes = header.qualities.attributes;
        function.end = file.location(lines.last().unwrap_or(first));
        let mut body = Self {
            file,
            function,
            variables: FxHashMap::default(),
            addressed: lines.iter().flat_map(Line::addressed_names).map(str::to_owned).collect(),
            unassigned: FxHashMap::default(),
            labels: FxHashMap::default(),
            jumps: Vec::new(),
            pending: Vec::new(),
            captured: 0,
            current: None,
            location,
            line_index: 0,
        };
        body.block();
        if let Err(mistake) = header.parameters.iter().try_for_each(|shape| body.parameter(shape, first)) {
            body.file.report(first.number, first.text, mistake);
        }
        for (index, line) in lines.iter_mut().enumerate() {
            (body.line_index, body.location) = (index, body.file.location(line));
            line.rewind();
            if let Err(mistake) = body.line(line) {
                body.file.report(line.number, line.text, mistake);
            }
        }
        body.complete(&lines);
    }

    fn parameter(&mut self, shape: &Shape, line: &Line) -> Parsed<()> {
        let incoming = match self.declare(shape, Role::Parameter, 0..line.text.len())? {
            Meaning::Temp(temp) => Incoming::Scalar(temp),
            Meaning::Array(Operand::Slot(slot, _), _) => Incoming::Aggregate(slot),
            Meaning::Array(..) => unreachable!("a parameter is local"),
            Meaning::Scalar(address, width) => {
                let temp = self.function.new_temp(width.ty());
                self.push(
                    None,
                    Operation::Store { address: address.into(), value: temp.into(), access: Access::plain(width) },
                );
                Incoming::Scalar(temp)
            }
        };
        self.function.parameters.push(incoming);
        Ok(())
    }

    pub fn declare(&mut self, shape: &Shape, role: Role, span: Range<usize>) -> Parsed<Meaning> {
        let name = &shape.name;
        if self.variables.contains_key(name) {
            return Err(Mistake::new(format!("`{name}` is already declared or used in this function"), span));
        }
        let meaning = match shape.scalar() {
            Some(width) if width.size() >= 4 && !self.addressed.contains(name) => {
                Meaning::Temp(self.function.temps.push(TempInfo {
                    ty: width.ty(),
                    name: Some(name.as_str().into()),
                    is_restricted: false,
                }))
            }
            scalar => {
                let size = shape.size.ok_or_else(|| Mistake::new("a local array needs a size in bytes", span))?;
                let (declared, last_line) = (self.location, self.function.end.line);
                let variable = Variable { name: Some(name.clone()), role, declared, last_line, ..Variable::TEMPORARY };
                let address = Operand::Slot(self.function.slots.push(Slot { size, align: shape.align, variable }), 0);
                scalar.map_or(Meaning::Array(address, shape.width), |width| Meaning::Scalar(address, width))
            }
        };
        self.variables.insert(name.clone(), meaning);
        Ok(meaning)
    }

    pub fn look_up(&self, name: &str) -> Option<Meaning> {
        self.variables.get(name).copied().or_else(|| {
            let global = self.file.names.get(name)?;
            let address = Operand::Symbol(global.symbol, 0);
            Some(global.scalar.map_or(Meaning::Array(address, global.element), |width| Meaning::Scalar(address, width)))
        })
    }

    /// A new name is a variable of type `ty`.
    pub fn meaning(&mut self, name: &str, ty: Type, span: Range<usize>, assigns: bool) -> Parsed<Meaning> {
        if assigns {
            self.unassigned.remove(name);
        }
        // A variable may have the name of a function, which cannot be assigned.
        let is_function = |name| self.file.names.get(name).is_some_and(|global| global.signature.is_some());
        let hides_function = assigns && is_function(name) && !self.variables.contains_key(name);
        if let Some(meaning) = self.look_up(name).filter(|_| !hides_function) {
            return Ok(meaning);
        }
        if !assigns && !self.addressed.contains(name) {
            self.unassigned.insert(name.to_owned(), (self.line_index, span.clone()));
        }
        let shape = Shape {
            name: name.to_owned(),
            width: Some(ty.into()),
            is_array: false,
            size: Some(ty.size()),
            align: ty.size(),
        };
        self.declare(&shape, Role::Local, span)
    }

    /// The block being filled. After a jump, that is a new one.
    pub fn block(&mut self) -> BlockId {
        let blocks = &mut self.function.blocks;
        *self.current.get_or_insert_with(|| blocks.push(Block::new(Terminator::Unreachable, Location::NONE)))
    }

    pub fn push(&mut self, result: Option<Temp>, operation: Operation) {
        let block = self.block();
        self.function.blocks[block].instructions.push(Instruction { result, operation, location: self.location });
    }

    pub fn finish(&mut self, terminator: Terminator) -> BlockId {
        let block = self.block();
        self.function.blocks[block].terminator = terminator;
        self.function.blocks[block].location = self.location;
        self.current = None;
        block
    }

    /// Leads to the block that is started next.
    pub fn onward(&mut self) -> Edge {
        self.block();
        BlockId(self.function.blocks.len() as u32).into()
    }

    /// Reads a label's name as the target of an edge of the current block.
    pub fn target(&mut self, line: &mut Line, edge: usize) -> Parsed<Edge> {
        let name = label_name(line)?;
        let block = self.block();
        self.jumps.push((block, edge, name, (self.line_index, line.last_span())));
        Ok(block.into())
    }

    pub fn place_label(&mut self, line: &mut Line) -> Parsed<()> {
        let name = label_name(line)?;
        if self.current.is_some() {
            let onward = self.onward();
            self.finish(Terminator::Jump(onward));
        }
        let block = self.block();
        match self.labels.insert(name.clone(), block) {
            Some(_) => Err(Mistake::new(format!("the label `{name}` is already placed"), line.last_span())),
            None => line.expect(":"),
        }
    }

    /// `label name:`, which only `goto *` reaches.
    pub fn place_addressed_label(&mut self, line: &mut Line) -> Parsed<()> {
        let symbol = self.file.symbol(&line.name()?, SymbolKind::Label);
        if self.current.is_some() {
            let mistake = Mistake::new("only `goto *` may lead to this kind of label", line.last_span());
            return Err(mistake.help("end the code above with a jump; a plain label may follow this one"));
        }
        let block = self.block();
        self.function.blocks[block].label = Some(symbol);
        line.expect(":")
    }

    fn complete(mut self, lines: &[Line]) {
        if self.current.is_some() {
            let value = self.function.signature.result.map(Operand::zero);
            self.finish(Terminator::Return(value));
        }
        let mut mistakes = Vec::new();
        for (block, edge, name, (index, span)) in self.jumps.drain(..) {
            match (self.labels.get(&name), self.function.blocks[block].terminator.edges_mut().get_mut(edge)) {
                (Some(&target), Some(edge)) => edge.target = target,
                (Some(_), None) => {}
                (None, _) => mistakes.push((index, Mistake::new(format!("this function has no label `{name}`"), span))),
            }
        }
        // A line that was abandoned may have been the assignment.
        for (name, (index, span)) in self.unassigned.drain().filter(|_| !self.file.has_errors()) {
            let mistake = Mistake::new(format!("`{name}` is never given a value"), span);
            mistakes.push((
                index,
                mistake.help("an array is declared with its size in bytes: `local a[40]` or `global a[40]`"),
            ));
        }
        mistakes.sort_by_key(|(index, mistake)| (*index, mistake.span.start));
        for (index, mistake) in mistakes {
            self.file.report(lines[index].number, lines[index].text, mistake);
        }
        if self.file.has_errors() {
            return;
        }
        self.connect_computed_gotos();
        match verify(&self.function) {
            Ok(()) => self.file.program.functions.push(self.function),
            Err(flaw) => {
                let error = Diagnostic::error(flaw.message).at(self.file.program.globals.excerpt(flaw.location));
                self.file.add(error);
            }
        }
    }

    /// Several share one jump, so that a block with a label has one predecessor.
    fn connect_computed_gotos(&mut self) {
        let blocks = &self.function.blocks;
        let edges = blocks.ids().filter(|&id| blocks[id].label.is_some()).map(Edge::from).collect();
        let address = |id| {
            if let Terminator::ComputedGoto { address, .. } = blocks[id].terminator {
                Some((id, address))
            } else {
                None
            }
        };
        match blocks.ids().filter_map(address).collect::<Vec<_>>()[..] {
            [] => {}
            [(only, address)] => self.function.blocks[only].terminator = Terminator::ComputedGoto { address, edges },
            ref several => {
                let passed = self.function.new_temp(Type::I32);
                let jump = Terminator::ComputedGoto { address: passed.into(), edges };
                let shared = self.function.blocks.push(Block::new(jump, Location::NONE));
                for &(id, address) in several {
                    let block = &mut self.function.blocks[id];
                    block.instructions.push(Instruction::assign(passed, Operation::Copy(address), block.location));
                    block.terminator = Terminator::Jump(shared.into());
                }
            }
        }
    }
}

/// A name, or a number as in `100: goto 104`.
fn label_name(line: &mut Line) -> Parsed<String> {
    let number =
        line.take(|token| if let Token::Integer { value, .. } = token { Some(value.to_string()) } else { None });
    number.map_or_else(|| line.name().or_else(|_| line.expected("a label")), Ok)
}
