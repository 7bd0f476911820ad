//! The state for parsing one function: its variables, its labels and the block being filled.

use std::ops::Range;

use mipskit_diagnostics::Diagnostic;
use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::File;
use super::header::{Declarator, Header};
use super::tokens::{Line, ParseError, Parsed, Token};
use crate::program::{Access, Location, Parameter, Role, SymbolKind, Variable};
use crate::scalar::{Type, Width};
use crate::tac::{
    Block, BlockId, Edge, Function, Incoming, Instruction, Operand, Operation, Slot, Temp, TempInfo, Terminator, verify,
};

/// The meaning of a name within a function.
#[derive(Clone, Copy)]
pub enum Meaning {
    Temp(Temp),
    /// A variable in memory, at this address.
    Scalar(Operand, Width),
    /// An array, whose name stands for its address.
    Array(Operand, Option<Width>),
}

/// A place in the source: the index of a line, and a range of bytes within it.
type Mention = (usize, Range<usize>);

pub struct Body<'file, 'program> {
    pub file: &'file mut File<'program>,
    pub function: Function,
    variables: FxHashMap<String, Meaning>,
    /// The variables whose address is taken, which must be in memory.
    addressed: FxHashSet<String>,
    /// The variables that have been read, but so far neither declared nor assigned.
    unassigned: FxHashMap<String, Mention>,
    labels: FxHashMap<String, BlockId>,
    /// The jumps whose labels are yet to be looked up, each as its block, its edge, the label and its place in the
    /// source.
    jumps: Vec<(BlockId, usize, String, Mention)>,
    /// The `param`s that no call has taken yet.
    pub pending: Vec<(Operand, Parameter)>,
    /// The number of pending `param`s that have been copied, and so are safe from later assignments.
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
        function.attributes = header.specifiers.attributes;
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
        if let Err(error) = header.parameters.iter().try_for_each(|declarator| body.parameter(declarator, first)) {
            body.file.report(first.number, first.text, error);
        }
        for (index, line) in lines.iter_mut().enumerate() {
            (body.line_index, body.location) = (index, body.file.location(line));
            line.rewind();
            if let Err(error) = body.line(line) {
                body.file.report(line.number, line.text, error);
            }
        }
        body.complete(&lines);
    }

    fn parameter(&mut self, declarator: &Declarator, line: &Line) -> Parsed<()> {
        let incoming = match self.declare(declarator, Role::Parameter, 0..line.text.len())? {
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

    pub fn declare(&mut self, declarator: &Declarator, role: Role, span: Range<usize>) -> Parsed<Meaning> {
        let name = &declarator.name;
        if self.variables.contains_key(name) {
            return Err(ParseError::new(format!("`{name}` is already declared or used in this function"), span));
        }
        let meaning = match declarator.scalar() {
            Some(width) if width.size() >= 4 && !self.addressed.contains(name) => {
                Meaning::Temp(self.function.temps.push(TempInfo {
                    ty: width.ty(),
                    name: Some(name.as_str().into()),
                    is_restricted: false,
                }))
            }
            scalar => {
                let size =
                    declarator.size.ok_or_else(|| ParseError::new("a local array needs a size in bytes", span))?;
                let (declared, last_line) = (self.location, self.function.end.line);
                let variable = Variable { name: Some(name.clone()), role, declared, last_line, ..Variable::TEMPORARY };
                let address =
                    Operand::Slot(self.function.slots.push(Slot { size, align: declarator.align, variable }), 0);
                scalar.map_or(Meaning::Array(address, declarator.width), |width| Meaning::Scalar(address, width))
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

    /// Returns the meaning of a name. A new name is declared as a variable of type `ty`.
    pub fn meaning(&mut self, name: &str, ty: Type, span: Range<usize>, assigns: bool) -> Parsed<Meaning> {
        if assigns {
            self.unassigned.remove(name);
        }
        // A function cannot be assigned, so an assignment to its name makes a variable that hides it.
        let is_function = |name| self.file.names.get(name).is_some_and(|global| global.signature.is_some());
        let hides_function = assigns && is_function(name) && !self.variables.contains_key(name);
        if let Some(meaning) = self.look_up(name).filter(|_| !hides_function) {
            return Ok(meaning);
        }
        if !assigns && !self.addressed.contains(name) {
            self.unassigned.insert(name.to_owned(), (self.line_index, span.clone()));
        }
        let declarator = Declarator {
            name: name.to_owned(),
            width: Some(ty.into()),
            is_array: false,
            size: Some(ty.size()),
            align: ty.size(),
        };
        self.declare(&declarator, Role::Local, span)
    }

    /// Returns the block being filled. After a jump, it starts a new one.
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

    /// Returns an edge to the block that will be started next.
    pub fn fall_through(&mut self) -> Edge {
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
            let fall_through = self.fall_through();
            self.finish(Terminator::Jump(fall_through));
        }
        let block = self.block();
        match self.labels.insert(name.clone(), block) {
            Some(_) => Err(ParseError::new(format!("the label `{name}` is already placed"), line.last_span())),
            None => line.expect(":"),
        }
    }

    /// Parses `label name:`, a label that only `goto *` may reach.
    pub fn place_addressed_label(&mut self, line: &mut Line) -> Parsed<()> {
        let symbol = self.file.symbol(&line.name()?, SymbolKind::Label);
        if self.current.is_some() {
            let error = ParseError::new("only `goto *` may lead to this kind of label", line.last_span());
            return Err(error.help("end the code above with a jump; a plain label may follow this one"));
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
        let mut errors = Vec::new();
        for (block, edge, name, (index, span)) in self.jumps.drain(..) {
            match (self.labels.get(&name), self.function.blocks[block].terminator.edges_mut().get_mut(edge)) {
                (Some(&target), Some(edge)) => edge.target = target,
                (Some(_), None) => {}
                (None, _) => {
                    errors.push((index, ParseError::new(format!("this function has no label `{name}`"), span)))
                }
            }
        }
        // These are not reported after other errors, since a line that could not be parsed may have been the
        // assignment.
        for (name, (index, span)) in self.unassigned.drain().filter(|_| !self.file.has_errors()) {
            let error = ParseError::new(format!("`{name}` is never given a value"), span);
            errors.push((
                index,
                error.help("an array is declared with its size in bytes: `local a[40]` or `global a[40]`"),
            ));
        }
        errors.stable_sort_by_key(|(index, error)| (*index, error.span.start));
        for (index, error) in errors {
            self.file.report(lines[index].number, lines[index].text, error);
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

    /// Gives the computed gotos their edges. If there are several, they share one jump, so that a block with a label
    /// has just one predecessor.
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

/// Parses a label, which is a name or, as in `100: goto 104`, a number.
fn label_name(line: &mut Line) -> Parsed<String> {
    let number =
        line.take(|token| if let Token::Integer { value, .. } = token { Some(value.to_string()) } else { None });
    number.map_or_else(|| line.name().or_else(|_| line.expected("a label")), Ok)
}
