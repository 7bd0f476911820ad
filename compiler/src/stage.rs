//! Shows the program at each stage of the compiler, as the text that `--emit` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use mipskit_diagnostics::Diagnostic;

use crate::options::{Backend, Level};
use crate::pipeline::{Compiler, Input, Language};
use crate::program::{DataItem, Globals};
use crate::tac::View;

use crate::mincaml;

use crate::mips;

use crate::{LinkedText, c, stack_machine, tac, tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Ast,
    Tree,
    Closures,
    Stack,
    Tac(View),
    Virtual,
    Liveness,
    Interference,
    Problem,
    Frames,
    Layout,
    Asm,
}

impl Stage {
    /// The stages in the order of the pipeline, with the names that `--emit` takes.
    pub const NAMED: [(&str, Self); 17] = [
        ("ast", Self::Ast),
        ("tree", Self::Tree),
        ("closures", Self::Closures),
        ("stack", Self::Stack),
        ("tac", Self::Tac(View::Code)),
        ("quads", Self::Tac(View::Quadruples)),
        ("triples", Self::Tac(View::Triples)),
        ("indirect-triples", Self::Tac(View::IndirectTriples)),
        ("cfg", Self::Tac(View::Graph)),
        ("ssa", Self::Tac(View::Ssa)),
        ("virtual", Self::Virtual),
        ("liveness", Self::Liveness),
        ("interference", Self::Interference),
        ("problem", Self::Problem),
        ("frames", Self::Frames),
        ("layout", Self::Layout),
        ("asm", Self::Asm),
    ];
}

impl Compiler<'_> {
    pub fn show(&mut self, stage: Stage) -> Option<String> {
        self.show_linked(stage).map(|linked| linked.text)
    }

    /// Shows a stage, with the line of source that each of its lines came from.
    pub fn show_linked(&mut self, stage: Stage) -> Option<LinkedText> {
        self.on_large_stack(|compiler| match stage {
            Stage::Ast | Stage::Closures => compiler.show_front_end(stage),
            Stage::Tree if compiler.inputs.iter().all(|input| input.language == Language::Tac) => {
                compiler.refuse("three-address code comes after the tree, so it has no such stage")
            }
            Stage::Tree => compiler.tree().map(|program| tree::print(&program)),
            Stage::Stack => compiler.stack_code().map(|program| stack_machine::listing(&program)),
            Stage::Tac(view) => {
                let plain = compiler.options.level == Level::O0 && view != View::Ssa;
                let program = if plain { compiler.lowered() } else { compiler.optimised() };
                program.map(|program| tac::show_linked(&program, view))
            }
            Stage::Virtual => compiler.show_back_end(mips::Stage::Virtual),
            Stage::Liveness => compiler.show_back_end(mips::Stage::Liveness),
            Stage::Interference => compiler.show_back_end(mips::Stage::Interference),
            Stage::Problem => compiler.show_back_end(mips::Stage::Problem),
            Stage::Frames => {
                Some(LinkedText::join(compiler.compile()?.records.iter().map(|record| record.to_string().into())))
            }
            Stage::Layout => compiler.show_layout().map(LinkedText::from),
            Stage::Asm => compiler.compile().map(|compiled| linked_assembly(&compiled.text)),
        })
    }

    fn refuse(&mut self, reason: &str) -> Option<LinkedText> {
        self.checked(Err(Diagnostic::error(reason)))
    }

    fn show_front_end(&mut self, stage: Stage) -> Option<LinkedText> {
        let mut texts = Vec::new();
        for &Input { name, source, language } in self.inputs {
            texts.push(match (language, stage) {
                (Language::C, Stage::Ast) => {
                    c::ast_text(name, source, &self.options.for_front_ends(), self.files, self.diagnostics)
                }
                (Language::MinCaml, Stage::Ast) => mincaml::ast_text(name, source, self.diagnostics),
                (Language::MinCaml, _) => mincaml::closures_text(name, source, self.diagnostics),
                _ => continue,
            });
        }
        match stage {
            _ if !texts.is_empty() => self.unless_failed(LinkedText::join(texts)),
            Stage::Ast => self.refuse("only C and MinCaml have a syntax tree"),
            _ => self.refuse("only MinCaml has closures; `--emit tree` shows what becomes of C's nested functions"),
        }
    }

    fn show_back_end(&mut self, stage: mips::Stage) -> Option<LinkedText> {
        if self.options.backend != Backend::Registers {
            return self.refuse("a stack machine allocates no registers, so it has no such stage; try `--emit stack`");
        }
        let program = self.optimised()?;
        self.checked(mips::show(&program, self.options, stage))
    }

    fn show_layout(&mut self) -> Option<String> {
        let program = self.lowered()?;
        let mut text = String::new();
        for input in self.inputs.iter().filter(|input| input.language == Language::C) {
            text +=
                &c::layout_text(input.name, input.source, &self.options.for_front_ends(), self.files, &mut Vec::new());
        }
        Some(text + &static_data(&program.globals))
    }
}

/// Links each instruction to the line that the last `.loc` before it names.
fn linked_assembly(assembly: &str) -> LinkedText {
    let (mut linked, mut files, mut origin) = (LinkedText::default(), BTreeMap::new(), None);
    for line in assembly.split_inclusive('\n') {
        let (directive, operands) = line.trim().split_once('\t').unwrap_or_default();
        match (directive, operands.split_once(' ')) {
            (".file", Some((number, name))) => _ = files.insert(number, name.trim_matches('"')),
            (".loc", Some((number, place))) => {
                origin = files.get(number).copied().zip(place.split(' ').next().and_then(|line| line.parse().ok()));
            }
            (".end", _) => origin = None,
            _ => {}
        }
        let (file, number) = origin.filter(|_| line.starts_with('\t')).unwrap_or_default();
        linked.link(file, number);
        linked.push_str(line);
    }
    linked
}

fn static_data(globals: &Globals) -> String {
    let mut text = format!("static data\n    {:>10}  {:>5}  {:<11}  name\n", "size", "align", "kind");
    for data in &globals.data {
        let is_zero =
            |(_, item): &(u32, DataItem)| matches!(item, DataItem::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0));
        let kind = match (data.read_only, data.items.iter().all(is_zero)) {
            (true, _) => "read-only",
            (false, true) => "zeroed",
            (false, false) => "initialised",
        };
        let _ = writeln!(
            text,
            "    {:>10}  {:>5}  {kind:<11}  {}",
            data.size,
            data.align,
            globals.symbols[data.symbol].name()
        );
    }
    text
}
