//! Generates functions that do nothing but pass arguments and results, with the partner on the other side of each call.
//!
//! Every value is random, so one that turns up in the wrong place shows where it came from.

use super::types::Type;
use crate::number::{Number, Scalar};
use crate::program::{
    Call, Check, Datum, Field, LAYOUT_RULE, Object, Program, comma_list, observer, observer_prototype,
};
use crate::rng::Rng;

const TAKE_RULE: &str = "A function finds each argument, and leaves its result, where the convention says.";
const GIVE_RULE: &str = "A caller puts each argument, and finds the result, where the convention says.";
const RELAY_RULE: &str = "Passing a function's own parameters on in another order loses none of them.";

#[derive(Clone)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    /// For a variadic function, the number of parameters that have names.
    pub named: Option<usize>,
}

impl Signature {
    pub fn new(parameters: &[Type], result: Option<Type>) -> Self {
        Self { parameters: parameters.to_vec(), result, named: None }
    }

    fn is_unnamed(&self, position: usize) -> bool {
        self.named.is_some_and(|named| position >= named)
    }
}

pub struct Signatures<'a> {
    program: &'a mut Program,
    pub rng: Rng,
    /// The structures and unions that have been declared so far. A record's name has its position here.
    records: Vec<Type>,
    /// The low bytes of the values in the function that is being written.
    used_bytes: Vec<u8>,
    locals: String,
    statements: String,
    callbacks: Vec<(Call, u32)>,
    /// If this is set, the partner's functions are called through pointers.
    pub is_indirect: bool,
}

impl<'a> Signatures<'a> {
    pub fn new(program: &'a mut Program, seed: u64) -> Self {
        let (records, used_bytes, locals, statements, callbacks) = Default::default();
        Self { program, rng: Rng(seed), records, used_bytes, locals, statements, callbacks, is_indirect: false }
    }

    /// Returns a declaration of `name` with a type, and first defines the records that the type needs.
    fn declarator(&mut self, ty: &Type, name: &str) -> String {
        let (keyword, members) = match ty {
            Type::Scalar(ty) => return format!("{} {name}", ty.name()),
            Type::Array(element, length) => return self.declarator(element, &format!("{name}[{length}]")),
            Type::Structure(members) => ("struct", members),
            Type::Union(members) => ("union", members),
        };
        let index = self.records.iter().position(|known| known == ty).unwrap_or_else(|| {
            let member = |(number, member)| self.declarator(member, &format!("m{number}")) + "; ";
            let members: String = (1..).zip(members).map(member).collect();
            self.records.push(ty.clone());
            self.program.source += &format!("\n{keyword} record_{} {{ {members}}};\n", self.records.len());
            self.records.len() - 1
        });
        format!("{keyword} record_{} {name}", index + 1)
    }

    fn head(&mut self, signature: &Signature, name: &str) -> String {
        let named = &signature.parameters[..signature.named.unwrap_or(signature.parameters.len())];
        let mut parameters: Vec<_> = (1..).zip(named).map(|(at, ty)| self.declarator(ty, &format!("p{at}"))).collect();
        parameters.extend(signature.named.map(|_| "...".to_owned()));
        let declarator = format!("{name}({})", parameters.join(", "));
        signature.result.as_ref().map_or(format!("void {declarator}"), |result| self.declarator(result, &declarator))
    }

    fn name(&self, stem: &str) -> String {
        format!("{stem}_{}", self.program.checks.len() + 1)
    }

    /// Picks a value that is not in use yet. A narrow integer has its top bit set, so that the wrong extension shows.
    fn number(&mut self, ty: Scalar) -> Number {
        loop {
            let bits = self.rng.bits();
            let number = match ty.size() {
                _ if ty.is_float() => Number::real(ty, bits as i64 as f64 / 1.0e16),
                1 | 2 => Number::from_bits(ty, bits | 1 << (8 * ty.size() - 1)),
                _ => Number::from_bits(ty, bits),
            };
            if !self.used_bytes.iter().rev().take(100).any(|&byte| byte == number.bits as u8) {
                self.used_bytes.push(number.bits as u8);
                return number;
            }
        }
    }

    fn object(&mut self, ty: &Type) -> Object {
        let fields = ty.leaves().into_iter().map(|(path, offset, ty)| Field { path, offset, value: self.number(ty) });
        Object { fields: fields.collect(), size: ty.size(), align: ty.align() }
    }

    fn datum(&mut self, ty: &Type) -> Datum {
        if let Type::Scalar(ty) = ty { Datum::Number(self.number(*ty)) } else { Datum::Record(self.object(ty)) }
    }

    fn call(&mut self, function: String, signature: &Signature) -> Call {
        let arguments = signature.parameters.iter().map(|ty| self.datum(ty)).collect();
        let result = signature.result.as_ref().map(|ty| self.datum(ty));
        Call { function, arguments, result, is_variadic: signature.named.is_some() }
    }

    fn statement(&mut self, text: &str) {
        self.statements += &format!("    {text};\n");
    }

    fn local(&mut self, ty: &Type, name: &str) {
        let declarator = self.declarator(ty, name);
        self.locals += &format!("    {declarator};\n");
    }

    /// Shows the partner each scalar of `variable`, which must hold `datum`.
    fn observe(&mut self, variable: &str, datum: &Datum) {
        for (path, value) in leaves(datum) {
            let prototype = observer_prototype(value.ty);
            if !self.program.source.contains(&prototype) {
                self.program.source.insert_str(0, &prototype);
            }
            let (function, tag) = (observer(value.ty), self.callbacks.len() as i32 + 1);
            self.statement(&format!("{function}({tag}, {variable}{path})"));
            self.callbacks.push((Call::of_numbers(&function, &[Number::int(tag), value], Some(value)), 1));
        }
    }

    fn assign(&mut self, variable: &str, datum: &Datum) {
        for (path, value) in leaves(datum) {
            self.statement(&format!("{variable}{path} = {}", value.bare_literal()));
        }
    }

    /// Returns an expression with this type and value. It is a constant where C has one, and otherwise a new local.
    fn value(&mut self, ty: &Type, datum: &Datum, name: &str) -> String {
        match datum {
            Datum::Number(number) if number.ty.size() >= 4 => number.bare_literal(),
            _ => {
                self.local(ty, name);
                self.assign(name, datum);
                name.to_owned()
            }
        }
    }

    /// Declares a partner function, and returns the name by which to call it.
    fn declare_outside(&mut self, signature: &Signature, function: &str) -> String {
        let head = self.head(signature, function);
        self.program.source += &format!("\n{head};\n");
        if !self.is_indirect {
            return function.to_owned();
        }
        let pointer = self.name("pointer");
        let head = self.head(signature, &format!("(*{pointer})"));
        self.program.source += &format!("{head} = {function};");
        pointer
    }

    fn finish(&mut self, rule: &str, head: &str, call: Call) {
        let (locals, statements) = (std::mem::take(&mut self.locals), std::mem::take(&mut self.statements));
        self.program.source += &format!("\n{head} {{\n{locals}{statements}}}\n");
        let callbacks = std::mem::take(&mut self.callbacks);
        self.program.checks.push(Check { rule: rule.to_owned(), call, callbacks, only_copies: true });
        self.used_bytes.clear();
    }

    /// Writes a function that returns one of its parameters, and calls nothing.
    pub fn pick(&mut self, parameters: &[Type], position: usize) {
        let signature = Signature::new(parameters, Some(parameters[position].clone()));
        let mut call = self.call(self.name("pick"), &signature);
        call.result = Some(call.arguments[position].clone());
        let head = self.head(&signature, &call.function);
        self.statement(&format!("return p{}", position + 1));
        self.finish(TAKE_RULE, &head, call);
    }

    /// Writes a function that shows the partner all its parameters, and returns a new value.
    pub fn take(&mut self, signature: &Signature) {
        let mut signature = signature.clone();
        for ty in signature.parameters.iter_mut().skip(signature.named.unwrap_or(usize::MAX)) {
            if let Type::Scalar(scalar) = ty {
                *scalar = scalar.as_unnamed();
            }
        }
        let call = self.call(self.name("take"), &signature);
        let head = self.head(&signature, &call.function);
        if let Some(named) = signature.named {
            self.locals += "    __builtin_va_list rest;\n";
            self.statement(&format!("__builtin_va_start(rest, p{named})"));
        }
        for (position, (ty, argument)) in signature.parameters.iter().zip(&call.arguments).enumerate() {
            let name = format!("p{}", position + 1);
            if signature.is_unnamed(position) {
                self.local(ty, &name);
                let spelled = self.declarator(ty, "");
                self.statement(&format!("{name} = __builtin_va_arg(rest, {})", spelled.trim_end()));
            }
            self.observe(&name, argument);
        }
        if signature.named.is_some() {
            self.statement("__builtin_va_end(rest)");
        }
        if let Some((ty, result)) = signature.result.as_ref().zip(call.result.as_ref()) {
            let value = self.value(ty, result, "result");
            self.statement(&format!("return {value}"));
        }
        self.finish(TAKE_RULE, &head, call);
    }

    /// Writes a function that calls a partner function with this signature, and shows the partner the result.
    pub fn give(&mut self, signature: &Signature) {
        let made = self.call(self.name("outside"), signature);
        let callee = self.declare_outside(signature, &made.function);
        let pairs = || (1..).zip(signature.parameters.iter().zip(&made.arguments));
        let arguments: Vec<_> = pairs().map(|(at, (ty, datum))| self.value(ty, datum, &format!("p{at}"))).collect();
        let mut received = made.clone();
        for argument in received.arguments.iter_mut().skip(signature.named.unwrap_or(usize::MAX)) {
            if let Datum::Number(number) = argument {
                *number = number.convert(number.ty.as_unnamed()).expect("a promotion keeps the value");
            }
        }
        self.callbacks.push((received, 1));
        let expression = format!("{callee}({})", arguments.join(", "));
        match signature.result.as_ref().zip(made.result.as_ref()) {
            Some((ty, result)) => {
                self.local(ty, "result");
                self.statement(&format!("result = {expression}"));
                self.observe("result", result);
            }
            None => self.statement(&expression),
        }
        // The partner has overwritten the copies that it was given, so this checks that they were not the originals.
        for (at, (_, datum)) in pairs() {
            if let Datum::Record(object) = datum {
                let ends = object.fields[object.fields.len() - 1..].to_vec();
                self.observe(&format!("p{at}"), &Datum::Record(Object { fields: ends, ..*object }));
            }
        }
        let name = self.name("give");
        self.finish(GIVE_RULE, &format!("void {name}()"), Call::of_numbers(&name, &[], None));
    }

    pub fn both_ways(&mut self, signature: &Signature) {
        self.take(signature);
        self.give(signature);
    }

    /// Writes a function that ends by passing the parameters at the positions `order` to a partner function.
    pub fn relay(&mut self, signature: &Signature, order: &[usize]) {
        let call = self.call(self.name("relay"), signature);
        let parameters: Vec<_> = order.iter().map(|&position| signature.parameters[position].clone()).collect();
        let arguments = order.iter().map(|&position| call.arguments[position].clone()).collect();
        let passed = Call { function: self.name("outside"), arguments, ..call.clone() };
        let callee = self.declare_outside(&Signature::new(&parameters, signature.result.clone()), &passed.function);
        let head = self.head(signature, &call.function);
        let names = comma_list(order.iter().map(|position| format!("p{}", position + 1)));
        self.statement(&format!("{}{callee}({names})", if call.result.is_some() { "return " } else { "" }));
        self.callbacks.push((passed, 1));
        self.finish(RELAY_RULE, &head, call);
    }

    /// Writes a function that reads and then changes an array of the partner's.
    pub fn inspect(&mut self, element: &Type, length: u32) {
        let ty = Type::Array(Box::new(element.clone()), length);
        let (before, after) = (self.object(&ty), self.object(&ty));
        let name = self.name("inspect");
        let head = format!("void {name}({})", self.declarator(element, "*p1"));
        self.observe("p1", &Datum::Record(before.clone()));
        self.assign("p1", &Datum::Record(after.clone()));
        let arguments = vec![Datum::Pointer { before, after }];
        self.finish(LAYOUT_RULE, &head, Call { function: name, arguments, result: None, is_variadic: false });
    }

    /// Writes a function that lets the partner read and then change an array. A `neighbour` on each side must not
    /// change, nor upset the array's alignment.
    pub fn lend(&mut self, element: &Type, length: u32, neighbour: &Type, is_global: bool) {
        let ty = Type::Array(Box::new(element.clone()), length);
        let [left, before, right, after] = [neighbour, &ty, neighbour, &ty].map(|ty| self.object(ty));
        let [left_name, name, right_name, function] = ["left", "lent", "right", "outside"].map(|stem| self.name(stem));
        for (ty, name, object) in
            [(neighbour, &left_name, &left), (&ty, &name, &before), (neighbour, &right_name, &right)]
        {
            if is_global {
                let declarator = self.declarator(ty, name);
                let values = ty.initialiser(&mut object.fields.iter().map(|field| field.value.bare_literal()));
                self.program.source += &format!("\n{declarator} = {values};");
            } else {
                self.local(ty, name);
                self.assign(name, &Datum::Record(object.clone()));
            }
        }
        let parameter = self.declarator(element, "*p1");
        self.program.source += &format!("\nvoid {function}({parameter});\n");
        self.statement(&format!("{function}({name})"));
        let arguments = vec![Datum::Pointer { before, after: after.clone() }];
        self.callbacks.push((Call { function, arguments, result: None, is_variadic: false }, 1));
        for (name, object) in [(&name, after), (&left_name, left), (&right_name, right)] {
            self.observe(name, &Datum::Record(object));
        }
        let name = self.name("lend");
        self.finish(LAYOUT_RULE, &format!("void {name}()"), Call::of_numbers(&name, &[], None));
    }
}

fn leaves(datum: &Datum) -> Vec<(&str, Number)> {
    match datum {
        Datum::Number(number) => vec![("", *number)],
        Datum::Record(object) | Datum::Pointer { before: object, .. } => {
            object.fields.iter().map(|field| (field.path.as_str(), field.value)).collect()
        }
    }
}
