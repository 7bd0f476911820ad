//! Runs someone else's compiler as a contender. Its assembly is linked with our C library, so only the program's own
//! code differs.

use std::path::Path;
use std::time::Duration;

use mipskit_assembler::Marks;
use mipskit_compiler::regalloc::{self, Allocator};
use mipskit_conformance::foreign::{Compiled, Compiler};
use mipskit_driver::{Language, Source, exec};

use crate::BenchOptions;
use crate::options::Registers;
use crate::programs::Program;

/// With one of these in its command, a compiler can be held to the same registers as the others.
const REGISTER_PLACEHOLDERS: [&str; 2] = ["{regs}", "{fixed}"];

pub struct Rival {
    pub name: String,
    pub command: String,
    /// The benchmark's `-D`, `-U` and `-I` flags, quoted for the command.
    preprocessor_flags: String,
    limit: Duration,
}

/// Returns true if rows with this `allocator` name come from another compiler, whose spill code cannot be told from the
/// rest.
pub fn is_rival(name: &str) -> bool {
    name.parse::<Allocator>().is_err() && !name.starts_with(exec::PREFIX)
}

impl Rival {
    /// Parses `text`, which is `NAME=COMMAND`.
    pub fn new(text: &str, options: &BenchOptions) -> Result<Self, String> {
        let named = text.split_once('=').map(|(name, command)| (name.trim(), command));
        let Some((name, command)) = named.filter(|(name, _)| !name.is_empty() && !name.contains(['{', ' '])) else {
            return Err(format!(
                "`--compiler {text}` needs a name of one word, as in 'gcc=gcc -S {{input}} -o {{output}}'"
            ));
        };
        if !is_rival(name) {
            return Err(format!("a compiler cannot be called `{name}`, which is the name of an allocator"));
        }
        Compiler::new(command, options.compiler_timeout)?;
        let flags = options.flags();
        let shared =
            flags.iter().map(String::as_str).filter(|flag| ["-D", "-U", "-I"].iter().any(|it| flag.starts_with(it)));
        let preprocessor_flags = shlex::try_join(shared).map_err(|error| error.to_string())?;
        Ok(Self { name: name.into(), command: command.into(), preprocessor_flags, limit: options.compiler_timeout })
    }

    pub fn heeds_registers(&self) -> bool {
        REGISTER_PLACEHOLDERS.iter().any(|placeholder| self.command.contains(placeholder))
    }

    /// Returns the command, with only `{input}` and `{output}` left to fill in.
    pub fn command_for(&self, registers: Registers) -> String {
        let (integers, floats) = regalloc::registers_beyond(registers.integer, registers.float);
        let integers = integers.iter().map(|register| register.number().to_string());
        let floats =
            floats.iter().flat_map(|pair| [pair.number(), pair.number() + 1]).map(|number| format!("f{number}"));
        let fixed: Vec<_> = integers.chain(floats).map(|register| format!("-ffixed-{register}")).collect();
        (self.command.replace("{regs}", &registers.integer.to_string()))
            .replace("{float_regs}", &registers.float.to_string())
            .replace("{fixed}", &fixed.join(" "))
            .replace("{flags}", &self.preprocessor_flags)
    }

    /// Returns the program's files, with assembly in place of each file that needs compiling.
    pub fn compile(&self, program: &Program, command: &str) -> Result<Vec<Source>, String> {
        let compiler = Compiler::new(command, self.limit)?;
        let translate = |source: &Source| {
            let compiled = match source.language {
                Language::Compiled(_) if program.is_built_in(source) => {
                    compiler.compile_text(&source.name, &source.bytes)
                }
                Language::Compiled(_) => compiler.compile(Path::new(&source.name)),
                _ => return Ok(source.clone()),
            };
            match compiled? {
                Compiled::Refused(refusal) => Err(refusal.to_string()),
                Compiled::Assembly(text) => {
                    let mut assembly =
                        Source::in_language(format!("{}.s", source.name), text, Some(Language::Assembly));
                    assembly.marks = Marks::Untrusted;
                    Ok(assembly)
                }
            }
        };
        // With a C file among them, assembly in any dialect gets the C library and its start-up code.
        let empty = Source::in_language("<empty>.c".into(), Vec::new(), None);
        program.sources.iter().map(translate).chain([Ok(empty)]).collect()
    }
}
