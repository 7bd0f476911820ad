//! `test: call` calls one function by itself, following its calling convention.
//!
//! ```text
//! # test: call sum([1, 2, 3], 3) = 6
//!
//! The array is put in memory, $a0 gets its address and $a1 gets 3. On return, $v0 must be 6.
//! ```
//!
//! A C function's prototype gives the types. Without one, the literals give them as in C: `1` is a word, `1LL` is two
//! words, `1.0` is a double and `1.0f` is a float.

mod layout;
mod literal;
mod state;
mod syntax;
mod values;

use mipskit_assembler::{Image, MarkKind, SymbolKind};
use mipskit_compiler::Prototype;
use mipskit_compiler::mips::abi::{Placement, Word};
use mipskit_compiler::program::{Parameter, Passing, Signature};
use mipskit_compiler::scalar::{Type, Width};
use mipskit_isa::{Convention, Reg, Resource, StackPointer};
use mipskit_machine::{CallSetup, Session};

use self::layout::Value;
use self::literal::Literal;
pub use self::state::{Assignment, Changes, State};
use self::syntax::Argument;
pub use self::syntax::Call;
use self::values::{Reader, Writer, own_symbol};

/// The value of the caller's `$fp`, for a convention that has it pushed.
const FRAME_POINTER: u32 = 0xdead_1e00;

/// How an argument or a result is represented.
#[derive(Clone, Copy)]
struct Shape {
    passed: Parameter,
    /// The width of the numbers in an array.
    element: Width,
}

impl Shape {
    /// A string, an array or a structure is passed as its address, unless it is `inline`.
    fn of_literal(literal: &Literal) -> Self {
        let (value, element) = (Value::new(literal, None), literal.widest());
        let passed = match value.inlined().map(Value::layout) {
            Some(layout) => Parameter::Aggregate { size: layout.size, align: layout.alignment },
            None => Parameter::Scalar(value.width().ty()),
        };
        Self { passed, element }
    }

    fn of_argument(argument: &Argument) -> Self {
        let shape = Self::of_literal(&argument.before);
        Self { element: argument.after.iter().map(Literal::widest).fold(shape.element, Width::max), ..shape }
    }

    fn value(self, literal: &Literal) -> Value<'_> {
        Value::new(literal, Some(self.element))
    }

    fn ty(self) -> Type {
        if let Parameter::Scalar(ty) = self.passed { ty } else { Type::I32 }
    }
}

/// A call, laid out for one program.
pub struct Plan<'a> {
    call: &'a Call,
    pub setup: CallSetup,
    pub changes: Changes,
    /// The shape of each argument and its first word, which for a string, an array or a structure is its address.
    arguments: Vec<(Shape, u32)>,
    /// The shape of the result and the places of its words. Stack offsets count from `$sp` at the call.
    result: Option<(Shape, Vec<Word>)>,
}

impl<'a> Plan<'a> {
    pub fn new(
        call: &'a Call,
        prototype: Option<&Prototype>,
        image: &Image,
        unmarked: &Convention,
    ) -> Result<Self, String> {
        let function = own_symbol(image, &call.function)?.address;
        let convention = convention_of(function, image, unmarked);
        let (shapes, result_shape) = shapes(call, prototype)?;
        let mut signature = Signature {
            parameters: shapes.iter().map(|shape| shape.passed).collect(),
            result: prototype.map_or(result_shape.map(Shape::ty), |prototype| prototype.signature.result),
            passing: prototype.map_or(Passing::Standard, |prototype| prototype.signature.passing),
        };
        // Our stack machines push arguments as they evaluate them, whereas code written by hand pushes the last first.
        let is_reversed = prototype.is_some() && convention.control_link && signature.passing == Passing::Standard;
        if is_reversed {
            signature.parameters.reverse();
        }
        let mut placement = Placement::of(&signature, &convention);
        if is_reversed {
            placement.parameters.reverse();
        }
        let top = if convention.stack_pointer == StackPointer::NextFree { 4 } else { 0 };
        let raise = |word| if let Word::Stack(offset) = word { Word::Stack(top + offset) } else { word };

        let mut setup = CallSetup::default();
        (setup.function, setup.stack) = (function, vec![0; (top + placement.stack_bytes) as usize]);
        let mut arguments = Vec::new();
        for (index, (argument, shape)) in call.arguments.iter().zip(shapes).enumerate() {
            let mut writer = Writer { image, setup: &mut setup, name: format!("argument {}", index + 1) };
            let values = argument_words(argument, shape, &mut writer)?;
            for (word, &value) in placement.parameters[index].words().map(raise).zip(&values) {
                match word {
                    Word::Integer(register) => setup.registers.push((Resource::integer(register), value)),
                    Word::Float(register) => setup.registers.push((Resource::float(register), value)),
                    Word::Stack(offset) => setup.stack[offset as usize..][..4].copy_from_slice(&value.to_le_bytes()),
                }
            }
            if let Literal::Label { name, .. } = &argument.before
                && own_symbol(image, name)?.kind != SymbolKind::Function
            {
                setup.guard_label(name);
            }
            arguments.push((shape, values.first().copied().unwrap_or(0)));
        }
        if convention.control_link {
            setup.link_offset = Some(setup.stack.len() as u32);
            setup.stack.extend(FRAME_POINTER.to_le_bytes());
            setup.registers.push((Resource::integer(Reg::FP), FRAME_POINTER));
        }
        let changes = call.state.changes(image, &mut setup)?;
        let result = result_shape.zip(placement.result.map(|place| place.words().map(raise).collect()));
        Ok(Self { call, setup, changes, arguments, result })
    }

    /// Returns what is wrong with the result, the arguments and the expected state once the call has ended.
    pub fn check(&self, session: &Session, stack_pointer: u32) -> Vec<String> {
        let (image, mut wrong) = (session.image(), Vec::new());
        let reader = Reader { image, memory: session.memory() };
        if let Some((expected, (shape, words))) = self.call.result.as_ref().zip(self.result.as_ref()) {
            let value = |word: &Word| match *word {
                Word::Integer(register) => session.cpu().get(register),
                Word::Float(register) => session.cpu().resource(Resource::float(register)),
                Word::Stack(offset) => session.memory().word(stack_pointer + offset).unwrap_or(0),
            };
            let bits = words.iter().rev().fold(0, |high, word| high << 32 | u64::from(value(word)));
            let compared = reader.compare_scalar(shape.value(expected), shape.ty().into(), bits);
            let register = |word: &Word| match *word {
                Word::Integer(register) => Some(Resource::integer(register)),
                Word::Float(register) => Some(Resource::float(register)),
                Word::Stack(_) => None,
            };
            let unset =
                words.iter().filter_map(register).find(|&it| session.cpu().resource(it) == CallSetup::poison(it));
            wrong.extend(compared.err().map(|actual| match unset {
                Some(register) => {
                    format!("expected {expected}, but it returned without putting a result in {register}")
                }
                None => format!("expected {expected}, but it returned {actual}"),
            }));
        }
        for (number, (argument, &(shape, address))) in (1..).zip(self.call.arguments.iter().zip(&self.arguments)) {
            let Some(expected) = &argument.after else { continue };
            let value = match &argument.before {
                label @ Literal::Label { .. } if shape.element == expected.widest() => {
                    state::at_label(label, expected, image)
                }
                _ => shape.value(expected),
            };
            if let Err(actual) = reader.compare_contents(value, address) {
                wrong.push(format!("expected argument {number} to hold {expected} afterwards, but it holds {actual}"));
            }
        }
        wrong.extend(self.call.state.check(session));
        wrong
    }
}

/// Returns the words of an argument. A block that is passed by its address gets room for what it must hold afterwards.
fn argument_words(argument: &Argument, shape: Shape, writer: &mut Writer) -> Result<Vec<u32>, String> {
    let value = shape.value(&argument.before);
    let mut bytes = match shape.passed {
        Parameter::Scalar(ty) => {
            let room = argument.after.as_ref().map_or(0, |after| shape.value(after).layout().size);
            writer.scalar(value, ty.into(), room)?.to_le_bytes().to_vec()
        }
        Parameter::Aggregate { size, .. } => match writer.contents(value.inlined().unwrap_or(value))? {
            bytes if bytes.len() == size as usize => bytes,
            bytes => return Err(format!("{} takes {size} bytes, but its value has {}", writer.name, bytes.len())),
        },
    };
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn convention_of(function: u32, image: &Image, unmarked: &Convention) -> Convention {
    let marked = image.marks_at(function).iter().find_map(|mark| match &mark.kind {
        MarkKind::Convention(name) => Convention::preset(name).or_else(|| Some(unmarked.clone())),
        _ => None,
    });
    marked.unwrap_or_else(|| unmarked.clone())
}

/// Returns the shapes of the arguments, and the shape of the result if the call expects one.
fn shapes(call: &Call, prototype: Option<&Prototype>) -> Result<(Vec<Shape>, Option<Shape>), String> {
    let mut arguments: Vec<_> = call.arguments.iter().map(Shape::of_argument).collect();
    let mut result = call.result.as_ref().map(Shape::of_literal);
    let Some(Prototype { signature, elements, result_elements }) = prototype else { return Ok((arguments, result)) };

    let (wanted, given) = (signature.parameters.len(), arguments.len());
    if given < wanted || given > wanted && signature.passing != Passing::Variadic {
        return Err(format!("the function takes {wanted} argument{}, not {given}", if wanted == 1 { "" } else { "s" }));
    }
    let declare = |shape: &mut Shape, passed: Parameter, element: Option<Width>| {
        *shape = Shape { passed, element: element.unwrap_or(shape.element) };
    };
    for (index, (shape, &parameter)) in arguments.iter_mut().zip(&signature.parameters).enumerate() {
        declare(shape, parameter, elements.get(index).copied().flatten());
    }
    if let Some(shape) = &mut result {
        declare(shape, Parameter::Scalar(signature.result.ok_or("the function returns nothing")?), *result_elements);
    }
    Ok((arguments, result))
}
