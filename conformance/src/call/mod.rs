//! `test: call`: one function, called alone by its convention.
//!
//! A C function's prototype gives the types. Without one, the literals do, as in C: `1` is a word, `1LL` two, `1.0` a
//! double and `1.0f` a float.

mod syntax;
mod values;

use mipskit_assembler::{Image, MarkKind};
use mipskit_compiler::Prototype;
use mipskit_compiler::mips::abi::{Placement, Word};
use mipskit_compiler::program::{Parameter, Passing, Signature};
use mipskit_compiler::scalar::{Type, Width};
use mipskit_isa::{Convention, Reg, Resource, StackPointer};
use mipskit_machine::{CallSetup, Config, Host, Outcome, Report, Session};

pub use self::syntax::Call;
use self::values::{Data, Reader, Shape};

/// The caller's `$fp`, where the convention has it pushed.
const FRAME_POINTER: u32 = 0xdead_1e00;

pub struct Plan<'a> {
    call: &'a Call,
    setup: CallSetup,
    /// Of each argument: its shape, and its value or address.
    arguments: Vec<(Shape, u64)>,
    /// The shape of the result, and its words with those on the stack counted from `$sp` at the call.
    result: Option<(Shape, Vec<Word>)>,
}

impl<'a> Plan<'a> {
    pub fn new(
        call: &'a Call,
        prototype: Option<&Prototype>,
        image: &Image,
        unmarked: &Convention,
    ) -> Result<Self, String> {
        let missing = || format!("the program defines no `{}`", call.function);
        let function = image.symbol(&call.function).ok_or_else(missing)?.address;
        let convention = convention_of(function, image, unmarked);
        let (shapes, result_shape) = shapes(call, prototype)?;
        let mut signature = Signature {
            parameters: shapes.iter().map(|shape| Parameter::Scalar(shape.ty)).collect(),
            result: prototype.map_or(result_shape.map(|shape| shape.ty), |prototype| prototype.signature.result),
            passing: prototype.map_or(Passing::Standard, |prototype| prototype.signature.passing),
        };
        // Our stack machines push arguments as they evaluate them. Code written by hand pushes the last first.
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

        let mut setup =
            CallSetup { function, stack: vec![0; (top + placement.stack_bytes) as usize], ..CallSetup::default() };
        let mut data = Data::default();
        let mut arguments = Vec::new();
        for ((argument, shape), place) in call.arguments.iter().zip(shapes).zip(&placement.parameters) {
            let bits = data.argument(argument, shape)?;
            for (word, value) in place.words().map(raise).zip([bits as u32, (bits >> 32) as u32]) {
                match word {
                    Word::Integer(register) => setup.registers.push((Resource::integer(register), value)),
                    Word::Float(register) => setup.registers.push((Resource::float(register), value)),
                    Word::Stack(offset) => setup.stack[offset as usize..][..4].copy_from_slice(&value.to_le_bytes()),
                }
            }
            arguments.push((shape, bits));
        }
        if convention.control_link {
            setup.link_offset = Some(setup.stack.len() as u32);
            setup.stack.extend(FRAME_POINTER.to_le_bytes());
            setup.registers.push((Resource::integer(Reg::FP), FRAME_POINTER));
        }
        setup.data = data.bytes;
        let result = result_shape.zip(placement.result.map(|place| place.words().map(raise).collect()));
        Ok(Self { call, setup, arguments, result })
    }

    /// Leaves in `verdict` what is wrong with the result or the arguments after a return.
    pub fn run(&self, image: &Image, config: &Config, host: &mut dyn Host, verdict: &mut Result<(), String>) -> Report {
        let mut session = match Session::start_call(image, config, host, &self.setup) {
            Ok(session) => session,
            Err(run) => return run.report,
        };
        let stack_pointer = session.cpu().get(Reg::SP);
        session.run_to_end(host);
        if session.report().outcome == Outcome::Exit {
            *verdict = self.check(&session, stack_pointer);
        }
        session.finish().report
    }

    fn check(&self, session: &Session, stack_pointer: u32) -> Result<(), String> {
        if !session.has_returned() {
            return Err("the program exited, and the function never returned".into());
        }
        let reader = Reader(session.memory());
        if let Some((expected, (shape, words))) = self.call.result.as_ref().zip(self.result.as_ref()) {
            let value = |word: &Word| match *word {
                Word::Integer(register) => session.cpu().get(register),
                Word::Float(register) => session.cpu().resource(Resource::float(register)),
                Word::Stack(offset) => session.memory().word(stack_pointer + offset).unwrap_or(0),
            };
            let bits = words.iter().rev().fold(0, |high, word| high << 32 | u64::from(value(word)));
            reader
                .compare(expected, *shape, bits)
                .map_err(|actual| format!("expected {expected}, but it returned {actual}"))?;
        }
        for (number, (argument, &(shape, address))) in (1..).zip(self.call.arguments.iter().zip(&self.arguments)) {
            if let Some(expected) = &argument.after {
                let wrong =
                    |actual| format!("expected argument {number} to hold {expected} afterwards, but it holds {actual}");
                reader.compare(expected, shape, address).map_err(wrong)?;
            }
        }
        Ok(())
    }
}

fn convention_of(function: u32, image: &Image, unmarked: &Convention) -> Convention {
    let marked = image.marks_at(function).iter().find_map(|mark| match &mark.kind {
        MarkKind::Convention(name) => Convention::preset(name).or_else(|| Some(unmarked.clone())),
        _ => None,
    });
    marked.unwrap_or_else(|| unmarked.clone())
}

/// Of the arguments, and of the result if the call names one.
fn shapes(call: &Call, prototype: Option<&Prototype>) -> Result<(Vec<Shape>, Option<Shape>), String> {
    let mut arguments: Vec<_> = call.arguments.iter().map(Shape::of_argument).collect();
    let mut result = call.result.as_ref().map(Shape::of_literal);
    let Some(Prototype { signature, elements, result_elements }) = prototype else { return Ok((arguments, result)) };

    let (wanted, given) = (signature.parameters.len(), arguments.len());
    if given < wanted || given > wanted && signature.passing != Passing::Variadic {
        return Err(format!("the function takes {wanted} argument{}, not {given}", if wanted == 1 { "" } else { "s" }));
    }
    let declare = |shape: &mut Shape, ty: Type, element: Option<Width>| {
        *shape = Shape { ty, element: element.unwrap_or(shape.element) };
    };
    for (index, (shape, parameter)) in arguments.iter_mut().zip(&signature.parameters).enumerate() {
        let Parameter::Scalar(ty) = parameter else { return Err("a structure cannot be passed by value here".into()) };
        declare(shape, *ty, elements.get(index).copied().flatten());
    }
    if let Some(shape) = &mut result {
        declare(shape, signature.result.ok_or("the function returns nothing")?, *result_elements);
    }
    Ok((arguments, result))
}
