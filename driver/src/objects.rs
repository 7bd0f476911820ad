//! Turns assembly text, object files and archives into the objects that the linker takes.

use std::borrow::Cow;

use mipskit_assembler::{self as assembler, Assembled, Binary, DelaySlots, Dialect, Entry, Guess, Marks, Object};
use mipskit_compiler::Form;
use mipskit_compiler::options::Target;
use mipskit_diagnostics::{Diagnostic, Excerpt};

use crate::Fence;
use crate::build::{Build, COMPILED_NAME};
use crate::source::{IncludedFiles, Language, Source};

/// A file that is still to be assembled.
struct Text<'a> {
    name: &'a str,
    bytes: Cow<'a, [u8]>,
    dialect: Dialect,
    marks: Marks,
    /// The result of assembling the file, if guessing its dialect has done that already.
    assembled: Option<Box<Assembled>>,
    fence: Option<&'a Fence>,
}

enum Part<'a> {
    Text(Text<'a>),
    Objects(Vec<Object>),
}

impl<'a> Build<'a> {
    /// Returns the objects in the order of the files. It goes on after a file that fails, to show the errors of all.
    pub(crate) fn objects(&mut self, compiled: Option<&str>, is_whole_program: bool) -> Option<Vec<Object>> {
        let mut parts: Vec<Part> = self.sources.iter().filter_map(|source| self.part(source)).collect();
        if let Some(text) = compiled {
            let dialect = if self.settings.compiler.target == Target::Spim { Dialect::Spim } else { Dialect::Gnu };
            let text = Text {
                name: COMPILED_NAME,
                assembled: None,
                bytes: text.as_bytes().into(),
                dialect,
                marks: Marks::All,
                fence: None,
            };
            let binaries_before = self.sources.iter().take_while(|it| it.language == Language::Binary).count();
            parts.insert(binaries_before.min(parts.len()), Part::Text(text));
        }
        if is_whole_program {
            parts.extend(self.settings.archives.names.iter().filter_map(|name| self.archive(name)).map(Part::Objects));
        }
        let has_gnu = parts.iter().any(|part| match part {
            Part::Text(text) => text.dialect == Dialect::Gnu,
            Part::Objects(objects) => objects.iter().any(Object::is_gnu),
        });
        // An object may be linked with anything later.
        let is_padded = has_gnu || !is_whole_program && self.settings.compiler.target == Target::Linux;
        let options = assembler::Options {
            delay_slots: if is_padded { DelaySlots::Padded } else { self.assembling.delay_slots },
            is_dialect_given: self.settings.dialect.is_some(),
            debug: self.settings.compiler.debug,
            alone: is_whole_program
                && self.sources.len() == 1
                && compiled.is_none()
                && !has_gnu
                && self.called.is_empty(),
            include_folders: self.settings.compiler.include_dirs.clone(),
            ..self.assembling.clone()
        };
        let is_all_text = parts.iter().all(|part| matches!(part, Part::Text(_)));
        let is_free = self.settings.dialect.is_none() && self.entry == Entry::Usual;
        if is_free && compiled.is_none() && is_all_text && !is_padded {
            // A student's syntax must not change how the case runs.
            self.entry = self.guess_dialect(&mut parts, false, &options);
            self.submitted_entry = self.guess_dialect(&mut parts, true, &options);
        }
        self.instructions.clear();
        let mut objects = Vec::new();
        for part in parts {
            match part {
                Part::Text(text) => objects.extend(self.assemble(text, &options, has_gnu)),
                Part::Objects(read) => objects.extend(read),
            }
        }
        self.unless_failed(objects)
    }

    /// Assembles the submitted texts, or the others, in the dialect that suits them, and says how they would start.
    fn guess_dialect(&self, parts: &mut [Part], are_submitted: bool, options: &assembler::Options) -> Entry {
        let as_text = |part| if let &mut Part::Text(ref mut text) = part { Some(text) } else { None };
        let is_chosen = |text: &&mut Text| self.submission.files.iter().any(|name| name == text.name) == are_submitted;
        let texts: Vec<&mut Text> = parts.iter_mut().filter_map(as_text).filter(is_chosen).collect();
        let Guess { dialect, entry, files } = assembler::guess_dialect(options, |options| {
            texts.iter().map(|text| self.assemble_with(text, options.clone())).collect()
        });
        for (text, assembled) in texts.into_iter().zip(files) {
            (text.dialect, text.assembled) = (dialect, Some(Box::new(assembled)));
        }
        entry
    }

    fn assemble_with(&self, text: &Text, options: assembler::Options) -> Assembled {
        let options = assembler::Options { marks: text.marks, ..options };
        assembler::assemble(
            text.name,
            &text.bytes,
            &options,
            &IncludedFiles { sources: self.sources, fence: text.fence },
        )
    }

    fn part(&mut self, source: &'a Source) -> Option<Part<'a>> {
        let bytes: Cow<[u8]> = match source.language {
            Language::Compiled(_) => return None,
            Language::Binary => return self.read_objects(source).map(Part::Objects),
            Language::Unknown if self.settings.dialect.is_none() => {
                return self.checked(Err(source.unknown_language()));
            }
            Language::Assembly | Language::Unknown => source.bytes.as_slice().into(),
            Language::Preprocessed => self.preprocess(source, Form::Assembly)?.text.into(),
        };
        let dialect = self.settings.dialect.unwrap_or_else(|| Dialect::detect(&bytes));
        Some(Part::Text(Text {
            name: &source.name,
            assembled: None,
            bytes,
            dialect,
            marks: source.marks,
            fence: source.fence.as_deref(),
        }))
    }

    /// A file that would go wrong with delay slots is left without them, unless the program must have them.
    fn assemble(&mut self, mut text: Text, options: &assembler::Options, needs_slots: bool) -> Option<Object> {
        let with_slots =
            |delay_slots| assembler::Options { dialect: Some(text.dialect), delay_slots, ..options.clone() };
        let result =
            text.assembled.take().map_or_else(|| self.assemble_with(&text, with_slots(options.delay_slots)), |it| *it);
        self.diagnostics.extend(result.diagnostics.into_iter().map(|it| at_source_line(it, &text)));
        self.instructions.push((text.name.into(), result.instructions));
        let object = result.object?;
        if options.delay_slots != DelaySlots::Padded || text.dialect == Dialect::Gnu {
            return Some(object);
        }
        let plain = self.assemble_with(&text, with_slots(DelaySlots::None)).object;
        match plain.as_ref().and_then(|plain| plain.line_broken_by_padding(&object)) {
            Some(line) if needs_slots => self.checked(Err(Diagnostic::error(
                "this counts on the distance between instructions, which changes in a program with delay slots",
            )
            .at(line)
            .note(
                "C, GNU assembly and objects have delay slots, so each branch in this file would get a `nop` after it",
            )
            .help("use a table of labels, such as `.word case0, case1`; or compile the C with `--target spim`"))),
            Some(_) => plain,
            None => Some(object),
        }
    }

    /// Returns the members of the archive that `-l` names, unless that is a part of the C library.
    fn archive(&mut self, name: &str) -> Option<Vec<Object>> {
        let path = self.checked(self.settings.archives.find(name))??;
        let source = self.checked(Source::read(&path))?;
        self.read_objects(&source)
    }

    fn read_objects(&mut self, source: &Source) -> Option<Vec<Object>> {
        match self.checked(Binary::read(&source.name, &source.bytes))? {
            Binary::Objects(mut objects) => {
                if self.whole_archives.contains(&source.name) {
                    objects.iter_mut().for_each(|object| object.archive = None);
                }
                Some(objects)
            }
            Binary::Executable(_) => {
                self.refuse(&format!("`{}` is an executable, which cannot be linked again", source.name))
            }
        }
    }
}

/// A mistake in the compiler's text lies in inline assembly, so it is shown at the line of C that the text came from.
fn at_source_line(diagnostic: Diagnostic, text: &Text) -> Diagnostic {
    let Some(at) = diagnostic.excerpt.as_deref().filter(|at| at.file == COMPILED_NAME) else { return diagnostic };
    let text = String::from_utf8_lossy(&text.bytes);
    let operands = |line: &'_ str, directive: &str| -> Option<(String, String)> {
        let (number, rest) = line.trim().strip_prefix(directive)?.trim().split_once([' ', '\t'])?;
        Some((number.into(), rest.into()))
    };
    let place = text.lines().take(at.line as usize).filter_map(|line| operands(line, ".loc")).last();
    let excerpt = place.and_then(|(number, rest)| {
        let (_, file) = text.lines().filter_map(|line| operands(line, ".file")).find(|(known, _)| *known == number)?;
        Some(Excerpt::of_position(file.trim_matches('"'), rest.split_whitespace().next()?.parse().ok()?, 0))
    });
    let (Some(excerpt), assembly) = (excerpt, at.clone()) else { return diagnostic };
    diagnostic.at(excerpt).note_at("this is the assembly that it makes", assembly)
}
