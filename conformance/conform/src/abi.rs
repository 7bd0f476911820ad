//! Works out where the arguments and the result of a call go, under the convention that the user has chosen.

use mipskit_compiler::mips::abi::{Argument, Placement, Word};
use mipskit_compiler::program::{Parameter, Passing, Signature};
use mipskit_compiler::scalar::Type;
use mipskit_isa::{Convention, FReg, Pops, Reg, Resource, StackPointer};

use crate::number::Scalar;
use crate::program::{Call, Datum};

#[derive(Clone, Debug)]
pub struct Abi {
    pub convention: Convention,
    /// The caller pushes the first argument first, so that the last is on top. A convention does not fix this order.
    pub pushes_first_first: bool,
}

/// The place of one word of an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Resource),
    /// The word is this many bytes above `$sp` at the call.
    Stack(u32),
}

pub struct Layout {
    pub arguments: Vec<Vec<Place>>,
    /// The place in which the address for a structure result is passed.
    pub result_address: Option<Place>,
    /// The places of the result. For a structure, the callee returns its address.
    pub result: Vec<Place>,
    /// The callee may write to this many bytes from `$sp` upwards.
    pub owned_bytes: u32,
    /// The number of bytes by which the caller lowers `$sp` for the arguments, after it has pushed any control link.
    pub frame_bytes: u32,
    /// The number of bytes by which the callee raises `$sp`.
    pub popped_bytes: u32,
}

impl Abi {
    /// Returns the name that messages use for the convention.
    pub fn name(&self) -> &str {
        if self.convention.is_o32() { "o32" } else { "the convention" }
    }

    /// Returns how far above `$sp` the top of the stack is.
    pub fn top_offset(&self) -> u32 {
        if self.convention.stack_pointer == StackPointer::NextFree { 4 } else { 0 }
    }

    pub fn link_bytes(&self) -> u32 {
        if self.convention.control_link { 4 } else { 0 }
    }

    /// Returns true if the convention says where unnamed arguments go, which it does only if it lays all arguments out
    /// as o32 does.
    pub fn covers_variadic_calls(&self) -> bool {
        self.convention.home_area && self.convention.pops == Pops::Caller
    }

    pub fn leaves_order_open(&self) -> bool {
        self.convention.arguments.is_empty()
    }

    pub fn saved(&self) -> Vec<Resource> {
        registers(self.convention.saved.iter().copied(), self.convention.float_saved.iter().copied())
    }

    /// Returns the registers that a callee may change, apart from `$ra` and the registers that no compiler may count
    /// on.
    pub fn volatile(&self) -> Vec<Resource> {
        let integers = self.convention.caller_saved().filter(|&register| register != Reg::RA);
        registers(integers, self.convention.float_caller_saved())
    }

    /// Returns the registers that compiled code may not write at all.
    pub fn reserved(&self) -> Vec<Resource> {
        let is_usable = |register: &Reg| [Reg::ZERO, Reg::AT, Reg::GP, Reg::SP].contains(register);
        let integers = self.convention.reserved.iter().copied().filter(|register| !is_usable(register));
        registers(integers, self.convention.float_reserved.iter().copied())
    }

    pub fn layout(&self, call: &Call) -> Layout {
        let has_result_address = matches!(call.result, Some(Datum::Record(_)));
        let hidden = has_result_address.then_some(Parameter::Scalar(Type::I32));
        let mut signature = Signature {
            parameters: hidden.into_iter().chain(call.arguments.iter().map(parameter)).collect(),
            result: call.result.as_ref().map(|result| match parameter(result) {
                Parameter::Scalar(ty) => ty,
                Parameter::Aggregate { .. } => Type::I32,
            }),
            passing: if call.is_variadic { Passing::Variadic } else { Passing::Standard },
        };
        if self.pushes_first_first {
            signature.parameters.reverse();
        }
        let mut placement = Placement::of(&signature, &self.convention);
        if self.pushes_first_first {
            placement.parameters.reverse();
        }
        let mut arguments: Vec<_> = placement.parameters.iter().map(|argument| self.places(argument)).collect();
        let home_bytes = if self.convention.home_area { 4 * self.convention.arguments.len() as u32 } else { 0 };
        let has_result_on_stack = placement.result.as_ref().is_some_and(Argument::uses_stack);
        let owned_bytes = if has_result_on_stack { placement.stack_bytes } else { placement.end.max(home_bytes) };
        let pops_link = self.convention.pops == Pops::Callee && !has_result_on_stack;
        Layout {
            result_address: has_result_address.then(|| arguments.remove(0)[0]),
            arguments,
            result: placement.result.iter().flat_map(|result| self.places(result)).collect(),
            owned_bytes: self.top_offset() + owned_bytes,
            frame_bytes: placement.stack_bytes,
            popped_bytes: placement.popped + if pops_link { self.link_bytes() } else { 0 },
        }
    }

    fn places(&self, argument: &Argument) -> Vec<Place> {
        let place = |word| match word {
            Word::Integer(register) => Place::Register(Resource::integer(register)),
            Word::Float(register) => Place::Register(Resource::float(register)),
            Word::Stack(offset) => Place::Stack(self.top_offset() + offset),
        };
        argument.words().map(place).collect()
    }
}

fn registers(integers: impl Iterator<Item = Reg>, pairs: impl Iterator<Item = FReg>) -> Vec<Resource> {
    let floats = pairs.flat_map(|pair| [pair.even(), pair.odd()]).map(Resource::float);
    integers.map(Resource::integer).chain(floats).collect()
}

fn parameter(datum: &Datum) -> Parameter {
    match datum {
        Datum::Number(number) => Parameter::Scalar(match number.ty {
            Scalar::LongLong | Scalar::UnsignedLongLong => Type::I64,
            Scalar::Float => Type::F32,
            Scalar::Double => Type::F64,
            _ => Type::I32,
        }),
        Datum::Record(object) => Parameter::Aggregate { size: object.size, align: object.align },
        Datum::Pointer { .. } => Parameter::Scalar(Type::I32),
    }
}
