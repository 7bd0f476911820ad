//! GNU C's inline assembly.
//!
//! An `asm` statement becomes a call of a placeholder function (see [`crate::program::assembly`]) whose arguments are
//! the inputs. The result of the call is the first output. The text stores any other outputs in a buffer, whose address
//! is one more argument. Every statement counts as `volatile` and as changing memory.
//!
//! ```text
//! asm("addu %0, %1, %1" : "=r"(y) : "r"(x));
//!
//! y = asm.7(x)     where asm.7 takes x in $t1, gives $t0, and has the text "addu $t0, $t1, $t1"
//! ```

mod registers;
mod template;

use std::fmt::Write;

use mipskit_isa::{Reg, Resource};

use super::constant::{Constant, fold_unary};
use super::operand::{Home, Object, Operand, Origin, Rvalue, STACK_ALIGN};
use super::{Automatic, Translator};
use crate::c::ast::{Asm, AsmOperand, Declarator};
use crate::c::source::{Checked, Reported, Span};
use crate::c::types::Ty;
use crate::program::assembly::{self, InlineAssembly};
use crate::program::{Access, SymbolKind, Trust, Variable};
use crate::scalar::{Comparison, Type, UnaryOp};
use crate::tree::{Expr, ExprKind, Local, Statement, StatementKind};
use registers::Registers;
use template::{Spelling, register_name, second};

const MAX_OPERANDS: usize = 30;
/// The number of bytes that each output after the first takes in the buffer.
const OUTPUT_BYTES: i32 = 8;

/// An `asm` statement that is being translated.
struct Block {
    span: Span,
    registers: Registers,
    /// The statements that run before the call.
    steps: Vec<Statement>,
    arguments: Vec<(Resource, Expr)>,
    outputs: Vec<Output>,
    spellings: Vec<Spelling>,
}

#[derive(Clone)]
struct Output {
    register: Resource,
    ty: Type,
    object: Object,
    /// The output's index among all the operands.
    number: usize,
}

impl Translator<'_> {
    pub(super) fn outer_assembly(&mut self, text: &str) {
        self.note_words(text);
        self.program.globals.assembly.push(text.to_owned());
    }

    fn note_words(&mut self, text: &str) {
        let words = &mut self.unit.assembly_words;
        assembly::words(text).for_each(|word| _ = words.entry(word.to_owned()).or_default());
        words.extend(assembly::labels(text).map(|label| (label.to_owned(), true)));
    }

    /// Keeps every entity that assembly text mentions, under its own name. A name that the text defines is no longer
    /// taken for the library's.
    pub(super) fn keep_names_in_assembly(&mut self) {
        for entity in self.entities.values_mut().filter(|_| !self.unit.assembly_words.is_empty()) {
            let Some(&is_defined) = self.unit.assembly_words.get(&*self.names.text(entity.name)) else { continue };
            entity.attributes.used = true;
            if let Some(symbol) = entity.symbol.filter(|_| is_defined) {
                self.program.globals.symbols[symbol].trust = Trust::Opaque;
            }
        }
    }

    /// Handles `register int x asm("$2")`. A variable for a special register, such as `$sp`, starts with that
    /// register's value. Returns true in that case.
    pub(super) fn bind_register(
        &mut self,
        variable: Automatic,
        declarator: &Declarator,
        out: &mut Vec<Statement>,
    ) -> Checked<bool> {
        let Some(name) = declarator.assembly_name.as_ref().filter(|_| variable.register && variable.ty.is_scalar())
        else {
            return Ok(false);
        };
        let register = registers::named(name).ok_or_else(|| self.no_register(name, declarator.span))?;
        let Some(special) = register.as_integer().filter(|&register| registers::is_special(register)) else {
            self.body.registers.insert(variable.local, register);
            return Ok(false);
        };
        let value = Rvalue::new(Ty::UNSIGNED, self.read_register(special)).convert(variable.ty);
        let stored = self.store(self.automatic_object(variable), value, true);
        out.push(self.discard(stored));
        Ok(true)
    }

    fn no_register(&self, name: &str, span: Span) -> Reported {
        self.error(span, format!("`{name}` is not the name of a register"))
    }

    /// Returns an expression that reads a physical register. It passes the function's frame address too, which keeps
    /// the function from being inlined or turned into a loop.
    pub(super) fn read_register(&mut self, register: Reg) -> Expr {
        let mut registers = Registers::default();
        let result = registers.choose(Type::I32).expect("every register is free");
        let text = format!("move {}, {register}", register_name(result));
        let block = InlineAssembly {
            text,
            arguments: vec![result],
            result: Some(result),
            changed: registers.changed,
            calls: false,
        };
        self.call_assembly(block, vec![Expr::new(ExprKind::FrameAddress, Some(Type::I32))], Some(Type::I32))
    }

    fn call_assembly(&mut self, block: InlineAssembly, arguments: Vec<Expr>, result: Option<Type>) -> Expr {
        self.effects += 1;
        let symbols = &mut self.program.globals.symbols;
        let symbol = symbols.internal(&format!("asm.{}", symbols.len()), SymbolKind::Function);
        symbols[symbol].assembly = Some(Box::new(block));
        Expr::call_symbol(symbol, arguments, result)
    }

    pub(super) fn asm_statement(&mut self, asm: &Asm, span: Span) -> Checked<Statement> {
        if asm.template.trim().is_empty() {
            return self.empty_asm(&asm.outputs, &asm.inputs);
        } else if asm.outputs.len() + asm.inputs.len() + asm.labels.len() > MAX_OPERANDS {
            return Err(self.error(span, format!("an `asm` can have at most {MAX_OPERANDS} operands")));
        }
        self.note_words(&asm.template);
        let (steps, arguments, outputs, spellings) = Default::default();
        let mut block =
            Block { span, registers: Registers::of_template(&asm.template), steps, arguments, outputs, spellings };
        let protected = self.take_clobbers(asm, &mut block)?;
        let written = || asm.outputs.iter().chain(&asm.inputs);
        let operands = written().map(|operand| self.operand(&operand.value)).collect::<Checked<Vec<_>>>()?;
        for operand in &operands {
            self.bound_register(operand).into_iter().for_each(|it| block.registers.take(it, operand.ty().scalar()));
        }
        for (number, (written, operand)) in written().zip(operands).enumerate() {
            let spelling = match number < asm.outputs.len() {
                true => self.asm_output(written, operand, &mut block)?,
                false => self.asm_input(written, operand, asm, &mut block)?,
            };
            block.spellings.push(spelling);
        }
        let unique = self.program.globals.symbols.len();
        let exits: Vec<String> = (0..=asm.labels.len()).map(|index| format!(".Lasm{unique}_{index}")).collect();
        let names = written().map(|operand| operand.name).chain(asm.labels.iter().map(|&(name, _)| Some(name)));
        let spellings = block.spellings.iter().cloned().chain(exits[1..].iter().cloned().map(Spelling::Text));
        let named: Vec<_> = names.map(|name| name.map(|name| self.text(name).into_owned())).zip(spellings).collect();
        let mut text = match asm.is_extended {
            true => template::fill(&asm.template, &named, unique).map_err(|problem| self.error(span, problem))?,
            false => asm.template.clone(),
        };
        let jumps = self.asm_exits(asm, &exits, &mut text, &mut block)?;
        for register in protected {
            let keeper = register_name(self.free_register(Type::I32, &mut block)?);
            text = format!("move {keeper}, {register}\n{text}\nmove {register}, {keeper}");
        }
        let mut steps = self.finish_block(text, block)?;
        steps.extend(jumps);
        Ok(Statement::block(steps))
    }

    /// Records the clobbers. Returns those that the surrounding code depends on, and that the text must therefore
    /// restore.
    fn take_clobbers(&mut self, asm: &Asm, block: &mut Block) -> Checked<Vec<Reg>> {
        let mut protected = Vec::new();
        for (name, span) in &asm.clobbers {
            let bare = name.trim_start_matches('$');
            if matches!(bare, "memory" | "cc" | "hi" | "lo") || bare.starts_with("fcc") {
                continue;
            }
            let register = registers::named(name).ok_or_else(|| self.no_register(name, *span))?;
            match register.as_integer() {
                Some(vital @ (Reg::GP | Reg::FP)) => protected.push(vital),
                Some(special) if registers::is_special(special) && special != Reg::RA => {}
                _ => block.registers.take(register, Type::I32),
            }
        }
        Ok(protected)
    }

    fn bound_register(&self, operand: &Operand) -> Option<Resource> {
        let Operand::Object(Object { home: Home::Local(local), .. }) = operand else { return None };
        self.body.registers.get(local).copied()
    }

    fn free_register(&self, ty: Type, block: &mut Block) -> Checked<Resource> {
        block
            .registers
            .choose(ty)
            .ok_or_else(|| self.error(block.span, "this `asm` needs more registers than there are"))
    }

    /// Chooses a register for an operand whose constraint allows one. Returns it with the type in which it holds the
    /// operand.
    fn operand_register(
        &self,
        letters: &str,
        operand: &Operand,
        block: &mut Block,
    ) -> Checked<Option<(Resource, Type)>> {
        let own = operand.ty().scalar();
        let fixed = [('c', Reg::T9), ('v', Reg::V1)].into_iter().find(|&(letter, _)| letters == letter.to_string());
        let bound = self.bound_register(operand).or(fixed.map(|(_, register)| Resource::integer(register)));
        let takes_word = letters.contains(['r', 'd', 'y', 'g', 'X', 'p']) || fixed.is_some();
        if operand.ty().is_record() || operand.ty().is_void() || !takes_word && !letters.contains('f') {
            return Ok(None);
        }
        let is_float =
            bound.map_or(letters.contains('f') && (own.is_float() || !takes_word), |it| it.as_float().is_some());
        let ty = [[Type::I32, Type::I64], [Type::F32, Type::F64]][usize::from(is_float)][usize::from(own.size() == 8)];
        let register = bound.map_or_else(|| self.free_register(ty, block), Ok)?;
        block.registers.take(register, ty);
        Ok(Some((register, ty)))
    }

    fn asm_output(&mut self, written: &AsmOperand, operand: Operand, block: &mut Block) -> Checked<Spelling> {
        let (constraint, span) = (&written.constraint, written.value.span);
        if !constraint.contains(['=', '+']) {
            return Err(self.error(span, "the constraint of an output must start with `=` or `+`"));
        }
        let letters = constraint.trim_start_matches(['=', '+', '&', '%']);
        let chosen = if operand.ty().is_array() { None } else { self.operand_register(letters, &operand, block)? };
        let object = match operand {
            Operand::Object(object) if object.origin != Origin::Temporary && !object.ty.is_const() => object,
            _ => return Err(self.error(span, "the output of an `asm` must be an object that can be changed")),
        };
        let Some((register, ty)) = chosen else { return self.asm_memory(written, Operand::Object(object), block) };
        // The address is computed first, since it may depend on a variable that an earlier output changes.
        let home = match object.home {
            Home::Memory(address) => Home::Memory(self.hold(address, &mut block.steps)),
            local => local,
        };
        let object = Object { home, ..object };
        if constraint.contains('+') {
            let value = self.load(Operand::Object(object.clone()), span)?;
            self.pass(register, ty, value.expr, block);
        }
        block.outputs.push(Output { register, ty, object, number: block.spellings.len() });
        Ok(Spelling::Register { first: register, is_pair: ty.size() == 8 })
    }

    fn asm_input(&mut self, written: &AsmOperand, operand: Operand, asm: &Asm, block: &mut Block) -> Checked<Spelling> {
        let (letters, span) = (written.constraint.trim_start_matches('%'), written.value.span);
        let by_name = |name| asm.outputs.iter().position(|output| output.name.is_some_and(|it| self.text(it) == name));
        let tied = letters.strip_prefix('[').map_or(letters.parse().ok(), |name| by_name(name.trim_end_matches(']')));
        if let Some(tied) = tied {
            let output = block.outputs.iter().find(|output| output.number == tied).cloned();
            let output =
                output.ok_or_else(|| self.error(span, format!("operand {tied} is not an output in a register")))?;
            let value = self.load(operand, span).and_then(|value| self.cast(value, output.object.ty, span))?;
            self.pass(output.register, output.ty, value.expr, block);
            return Ok(block.spellings[tied].clone());
        }
        let copy = match &operand {
            Operand::Value(value) => Operand::Value(value.clone()),
            Operand::Object(object) => Operand::Object(object.clone()),
        };
        if self.bound_register(&operand).is_none()
            && let Ok(value) = self.load(copy, span)
            && !value.ty.is_record()
        {
            match self.evaluate(&value.expr) {
                Some(Constant::Number(bits))
                    if !value.ty.is_floating() && allows_number(letters, value.ty.number(bits)) =>
                {
                    return Ok(Spelling::Number(value.ty.number(bits)));
                }
                Some(Constant::Address(symbol, offset)) if letters.contains(['i', 's']) => {
                    block.steps.push(value.expr.into());
                    let symbol = &mut self.program.globals.symbols[symbol];
                    symbol.is_kept = true;
                    return Ok(Spelling::Text(
                        format!("{}{offset:+}", symbol.name()).trim_end_matches("+0").to_owned(),
                    ));
                }
                _ => {}
            }
        }
        let Some((register, ty)) = self.operand_register(letters, &operand, block)? else {
            return self.asm_memory(written, operand, block);
        };
        let value = self.load(operand, span)?;
        self.pass(register, ty, value.expr, block);
        Ok(Spelling::Register { first: register, is_pair: ty.size() == 8 })
    }

    fn asm_memory(&mut self, written: &AsmOperand, operand: Operand, block: &mut Block) -> Checked<Spelling> {
        let (constraint, span) = (&written.constraint, written.value.span);
        if !constraint.contains(['m', 'o', 'R', 'Z', 'g', 'X']) {
            let problem = match constraint.contains(|letter| "insIJKLMNOPrdyf".contains(letter)) {
                true => format!("this operand does not suit the constraint `{constraint}`"),
                false => format!("the constraint `{constraint}` is not supported"),
            };
            return Err(self.error(span, problem));
        }
        let address = match operand {
            Operand::Object(object) if object.bits.is_none() => object.address(),
            _ => return Err(self.error(span, "an operand in memory must be an object with an address")),
        };
        let base = self.free_register(Type::I32, block)?;
        self.pass(base, Type::I32, address, block);
        Ok(Spelling::Memory(base.as_integer().expect("an address is a word")))
    }

    /// Passes a value in a register. If two inputs share one, as when a variable is both `+r` and `r`, the later one
    /// wins.
    fn pass(&mut self, register: Resource, ty: Type, value: Expr, block: &mut Block) {
        let value = self.hold(as_bits(value, ty), &mut block.steps);
        block.arguments.retain(|&(taken, _)| taken != register);
        block.arguments.push((register, value));
    }

    /// Gives `asm goto` one more output, which tells by which label the text left. Returns the jumps to those labels.
    fn asm_exits(
        &mut self,
        asm: &Asm,
        exits: &[String],
        text: &mut String,
        block: &mut Block,
    ) -> Checked<Vec<Statement>> {
        if asm.labels.is_empty() {
            return Ok(Vec::new());
        }
        let (register, object) = (self.free_register(Type::I32, block)?, self.temporary_object(Ty::INT));
        let (name, end) = (register_name(register), &exits[0]);
        _ = write!(text, "\nli {name}, 0");
        for (index, exit) in exits.iter().enumerate().skip(1) {
            _ = write!(text, "\nb {end}\n{exit}:\nli {name}, {index}");
        }
        _ = write!(text, "\n{end}:");
        let chosen = self.load(Operand::Object(object.clone()), block.span)?.expr;
        block.outputs.push(Output { register, ty: Type::I32, object, number: usize::MAX });
        let jump = |(index, &(label, span))| {
            let is_chosen = Expr::compare(Comparison::Eq, chosen.clone(), Expr::int(index));
            Statement::when(is_chosen, Statement::new(self.goto(label, span)), None)
        };
        Ok((1..).zip(&asm.labels).map(jump).collect())
    }

    fn finish_block(&mut self, mut text: String, mut block: Block) -> Checked<Vec<Statement>> {
        let outputs = std::mem::take(&mut block.outputs);
        let mut further = Vec::new();
        if let [_, others @ ..] = &outputs[..]
            && !others.is_empty()
        {
            let bytes = Local::bytes(others.len() as u32 * OUTPUT_BYTES as u32, STACK_ALIGN, Variable::TEMPORARY);
            let buffer = Expr::local_address(self.body.function.locals.push(bytes));
            let base = self.free_register(Type::I32, &mut block)?;
            for (output, offset) in others.iter().zip((0..).map(|index| index * OUTPUT_BYTES)) {
                let store = if output.ty.is_float() { "swc1" } else { "sw" };
                let halves = [(output.register, offset), (second(output.register), offset + 4)];
                for (register, offset) in halves.into_iter().take(output.ty.size() as usize / 4) {
                    _ = write!(text, "\n{store} {}, {offset}({})", register_name(register), register_name(base));
                }
                further.push(Expr::load(buffer.clone().offset(offset), Access::plain(output.ty)));
            }
            block.arguments.push((base, buffer));
        }
        let Block { span, registers: Registers { changed, calls, .. }, mut steps, arguments, .. } = block;
        let ((arguments, values), first) = (arguments.into_iter().unzip(), outputs.first());
        let assembly = InlineAssembly { text, arguments, result: first.map(|first| first.register), changed, calls };
        let call = self.call_assembly(assembly, values, first.map(|first| first.ty)).at(self.location(span));
        if first.is_none() {
            steps.push(call.into());
            return Ok(steps);
        }
        let result = self.hold(call, &mut steps);
        for (Output { object, .. }, value) in outputs.into_iter().zip([result].into_iter().chain(further)) {
            let value = Rvalue::new(object.ty.promoted(), as_bits(value, object.ty.scalar())).convert(object.ty);
            let stored = self.store(object, value, true);
            steps.push(self.discard(stored));
        }
        Ok(steps)
    }

    /// Translates an `asm` with no text. An output that is tied to an input takes its value, and the statement is a
    /// barrier to the optimiser.
    fn empty_asm(&mut self, outputs: &[AsmOperand], inputs: &[AsmOperand]) -> Checked<Statement> {
        let (mut steps, mut objects) = (Vec::new(), Vec::new());
        for output in outputs {
            objects.push(match self.operand(&output.value)? {
                Operand::Object(object) => self.hold_object(object, &mut steps),
                Operand::Value(_) => {
                    return Err(self.error(output.value.span, "the output of an `asm` must be an object"));
                }
            });
        }
        for input in inputs {
            let mut value = self.value(&input.value)?;
            if let Some(output) = input.constraint.parse().ok().and_then(|index: usize| objects.get(index).cloned()) {
                value = self.cast(value, output.ty, input.value.span)?;
                value = if output.ty.is_void() { value } else { self.store(output, value, true) };
            }
            steps.push(self.discard(value));
        }
        steps.push(Statement::new(StatementKind::Barrier));
        Ok(Statement::block(steps))
    }
}

/// Reinterprets the bits of a value as `ty`, which has the same size.
fn as_bits(value: Expr, ty: Type) -> Expr {
    if value.value_type() == ty { value } else { fold_unary(UnaryOp::Reinterpret(ty), value) }
}

/// Returns true if the constraint accepts this constant. The letters are those of "Constraints for Particular Machines"
/// in gcc's manual.
fn allows_number(letters: &str, number: i128) -> bool {
    let (is_signed, is_unsigned) = (i16::try_from(number).is_ok(), u16::try_from(number).is_ok());
    letters.chars().any(|letter| match letter {
        'i' | 'n' | 'g' | 'X' => true,
        'I' => is_signed,
        'J' => number == 0,
        'K' => is_unsigned,
        'L' => number & 0xffff == 0,
        'M' => !is_signed && !is_unsigned && number & 0xffff != 0,
        'N' => (-65_535..0).contains(&number),
        'O' => (-16_384..16_384).contains(&number),
        'P' => is_unsigned && number > 0,
        _ => false,
    })
}
