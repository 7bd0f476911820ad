//! Runs a random program in the interpreter of three-address code, with a plain twin of each library function.

use mipskit_compiler::scalar::{BinaryOp, Value, Width};
use mipskit_compiler::tac::{self, Memory, Program, Stop};

use crate::{Behaviour, Ending};

pub fn run(program: &Program, input: [i32; 2], steps: u64) -> Behaviour {
    let (mut output, mut input) = (Vec::new(), input.into_iter());
    let mut host = |name: &str, arguments: &[Value], memory: &mut Memory| {
        let word = |position: usize| arguments[position].bits() as u32;
        match name {
            "input" => return Ok(input.next().map(Value::I32)),
            "emit" => output.extend(word(0).to_le_bytes()),
            "dump" => output.extend(&*memory.at(word(0), word(1))?),
            _ => return library(name, arguments, memory).map(Some),
        }
        Ok(Some(Value::I32(0)))
    };
    let main = program.globals.symbols.find("main").expect("there is a main");
    let ending = match tac::interpret(program, main, &[], steps, &mut host) {
        Ok(_) => Ending::Exit,
        Err(Stop::Bounds) => Ending::Bounds,
        Err(Stop::OutOfSteps) => Ending::StillRunning,
        Err(other) => Ending::Other(format!("{other:?}")),
    };
    Behaviour { output, ending }
}

fn library(name: &str, arguments: &[Value], memory: &mut Memory) -> Result<Value, Stop> {
    let word = |position: usize| arguments[position].bits() as u32;
    let divide = |op: BinaryOp| op.evaluate(arguments[0], arguments[1]).ok_or(Stop::DivideByZero);
    let result = match name {
        "__divdi3" => return divide(BinaryOp::Div),
        "__udivdi3" => return divide(BinaryOp::DivUnsigned),
        "__moddi3" => return divide(BinaryOp::Rem),
        "__umoddi3" => return divide(BinaryOp::RemUnsigned),
        "abs" => (word(0) as i32).unsigned_abs(),
        "calloc" => memory.allocate(word(0) * word(1))?,
        "memset" => memory.at(word(0), word(2)).map(|bytes| bytes.fill(word(1) as u8)).map(|()| word(0))?,
        "memcpy" if word(0) != word(1) && word(0).abs_diff(word(1)) < word(2) => {
            return Err(Stop::Undefined("memcpy between places that overlap".into()));
        }
        "memcpy" | "memmove" => memory.copy(word(0), word(1), word(2)).map(|()| word(0))?,
        "memcmp" => memory.at(word(0), word(2))?.to_vec()[..].cmp(memory.at(word(1), word(2))?) as u32,
        "strlen" => string(memory, word(0), u32::MAX)?.len() as u32,
        "strcpy" => {
            let length = string(memory, word(1), u32::MAX)?.len() as u32;
            memory.copy(word(0), word(1), length + 1).map(|()| word(0))?
        }
        "strcmp" => string(memory, word(0), u32::MAX)?.cmp(&string(memory, word(1), u32::MAX)?) as u32,
        "strncmp" => string(memory, word(0), word(2))?.cmp(&string(memory, word(1), word(2))?) as u32,
        "__mincaml_start_collector" => 0,
        "__mincaml_allocate" => memory.allocate(word(0))? + 4,
        "__mincaml_make_words" | "__mincaml_make_floats" => {
            let element = &arguments[0].bits().to_le_bytes()[..arguments[0].ty().size() as usize];
            let contents = element.repeat(word(1) as usize);
            let first = memory.allocate(8 + contents.len() as u32)? + 8;
            memory.at(first, contents.len() as u32)?.copy_from_slice(&contents);
            first
        }
        _ => return Err(Stop::Undefined(name.to_owned())),
    };
    Ok(Value::I32(result as i32))
}

/// Returns the bytes before the next zero, up to a limit.
fn string(memory: &mut Memory, address: u32, limit: u32) -> Result<Vec<u8>, Stop> {
    let bytes = (0..limit).map(|offset| memory.load(address + offset, Width::U8).map(|byte| byte.bits() as u8));
    bytes.take_while(|byte| *byte != Ok(0)).collect()
}
