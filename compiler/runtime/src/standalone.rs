//! A linker that works on text, for simulators that have no linker.
//!
//! It keeps the sections that start-up reaches, and drops the directives that SPIM or MARS would refuse. Every name
//! gets a leading underscore, as under early Unix: SPIM takes no label that is also a mnemonic, such as `abs` or `b`.
//! That leaves `main` free for the start-up code, which SPIM calls by that name and MARS finds by its coming first.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

/// These directives make code or data. Every other one only describes the program.
const KEPT_DIRECTIVES: [&str; 10] =
    [".word", ".half", ".byte", ".float", ".double", ".ascii", ".asciiz", ".space", ".align", ".set"];
/// The number of the program's file. The library's files follow it.
const PROGRAM: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    Data,
    /// The section belongs to a list that the library walks from one label to another.
    List(List),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct List {
    /// The names of its sections start with this.
    prefix: &'static str,
    start: &'static str,
    end: &'static str,
}

const LISTS: [List; 3] = [
    List { prefix: ".init_array", start: "__init_array_start", end: "__init_array_end" },
    List { prefix: ".fini_array", start: "__fini_array_start", end: "__fini_array_end" },
    List { prefix: "__thread_locals", start: "__start___thread_locals", end: "__stop___thread_locals" },
];

struct Section<'a> {
    file: usize,
    kind: Kind,
    lines: Vec<&'a str>,
    is_kept: bool,
}

/// The number of a file, and a name in that file.
type Label<'a> = (usize, &'a str);

#[derive(Default)]
struct Linker<'a> {
    sections: Vec<Section<'a>>,
    section_of: HashMap<Label<'a>, usize>,
    aliases: HashMap<Label<'a>, &'a str>,
    exported: HashSet<Label<'a>>,
    weak: HashSet<Label<'a>>,
    /// The file of the library that exports each name.
    in_library: HashMap<&'a str, usize>,
    new_names: HashMap<Label<'a>, String>,
    uses_of_name: HashMap<String, u32>,
}

pub fn link<'a>(program: &'a str, library: impl Iterator<Item = &'a str>) -> String {
    let mut linker = Linker::default();
    [program].into_iter().chain(library).enumerate().for_each(|(file, text)| linker.read(file, text));
    let exports = linker.exported.iter().filter(|&&label| label.0 != PROGRAM && linker.defines(label));
    linker.in_library = exports.map(|&(file, name)| (name, file)).collect();
    let start = linker.resolve((PROGRAM, "__start")).expect("the library has start-up code");
    linker.keep_from(start);
    linker.new_names.insert(start, "main".to_owned());
    linker.write(linker.section_of[&start])
}

impl<'a> Linker<'a> {
    fn read(&mut self, file: usize, text: &'a str) {
        self.open(file, ".text");
        for line in text.lines() {
            let (first, rest) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
            let rest = rest.trim();
            match first {
                ".section" => self.open(file, rest),
                ".text" | ".data" => self.open(file, first),
                ".globl" => _ = self.exported.insert((file, rest)),
                ".weak" => _ = (self.exported.insert((file, rest)), self.weak.insert((file, rest))),
                _ if rest.starts_with("= ") => _ = self.aliases.insert((file, first), &rest[2..]),
                _ => self.add_line(file, line, first, rest),
            }
        }
    }

    fn open(&mut self, file: usize, name: &str) {
        let list = LISTS.into_iter().find(|list| name.starts_with(list.prefix)).map(Kind::List);
        let kind = list.unwrap_or(if name.starts_with(".text") { Kind::Text } else { Kind::Data });
        self.sections.push(Section { file, kind, lines: Vec::new(), is_kept: false });
    }

    fn add_line(&mut self, file: usize, line: &'a str, first: &'a str, rest: &str) {
        let index = self.sections.len() - 1;
        let section = &mut self.sections[index];
        let is_wanted = match first {
            _ if first.ends_with(':') => self.section_of.insert((file, &first[..first.len() - 1]), index).is_none(),
            "" | "#" => false,
            ".align" => section.kind == Kind::Data,
            ".set" => matches!(rest, "at" | "noat"),
            _ => !first.starts_with('.') || KEPT_DIRECTIVES.contains(&first),
        };
        section.lines.extend(is_wanted.then_some(line));
    }

    fn defines(&self, label: Label) -> bool {
        self.section_of.contains_key(&label) || self.aliases.contains_key(&label)
    }

    /// Finds the definition that a name means. As in the real linker, the library keeps to its own definitions unless
    /// they are weak.
    fn resolve(&self, (file, name): Label<'a>) -> Option<Label<'a>> {
        let in_program = Some((PROGRAM, name)).filter(|&label| self.exported.contains(&label) && self.defines(label));
        let own = Some((file, name)).filter(|&label| self.defines(label));
        let found = match own.or_else(|| Some((*self.in_library.get(name)?, name))) {
            Some(label) if !self.weak.contains(&label) => label,
            found => in_program.or(found)?,
        };
        self.aliases.get(&found).map_or(Some(found), |&old| self.resolve((found.0, old)))
    }

    fn keep_from(&mut self, start: Label<'a>) {
        // A list of the library's that has a label is kept only if something refers to it.
        let is_root = |Section { file, kind, lines, .. }: &Section| {
            matches!(kind, Kind::List(_)) && (*file == PROGRAM || !lines.iter().any(|line| line.ends_with(':')))
        };
        let lists = (0..self.sections.len()).filter(|&index| is_root(&self.sections[index]));
        let mut pending: Vec<usize> = lists.chain([self.section_of[&start]]).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut self.sections[index].is_kept, true) {
                let section = &self.sections[index];
                let names = section.lines.iter().flat_map(|line| pieces(line)).filter(|(_, is_name)| *is_name);
                let labels = names.filter_map(|(name, _)| self.resolve((section.file, name)));
                pending.extend(labels.map(|label| self.section_of[&label]));
            }
        }
    }

    fn write(&mut self, start: usize) -> String {
        let mut text = "\t.text\n\t.globl\tmain\n".to_owned();
        self.write_section(start, &mut text);
        self.sections[start].is_kept = false;
        self.write_sections(Kind::Text, &mut text);
        text += "\n\t.data\n\t.align\t2\n";
        for list in LISTS {
            let _ = writeln!(text, "{}:", list.start);
            self.write_sections(Kind::List(list), &mut text);
            // A label moves with the alignment of what follows it.
            let _ = writeln!(text, "{}:\n\t.word\t0", list.end);
        }
        self.write_sections(Kind::Data, &mut text);
        text
    }

    fn write_sections(&mut self, kind: Kind, text: &mut String) {
        for index in 0..self.sections.len() {
            if self.sections[index].is_kept && self.sections[index].kind == kind {
                text.push('\n');
                self.write_section(index, text);
            }
        }
    }

    fn write_section(&mut self, index: usize, text: &mut String) {
        let file = self.sections[index].file;
        for line in std::mem::take(&mut self.sections[index].lines) {
            for (piece, is_name) in pieces(line) {
                match is_name.then(|| self.resolve((file, piece))).flatten() {
                    Some(label) => text.push_str(self.new_name(label)),
                    None if LISTS.iter().any(|list| [list.start, list.end].contains(&piece)) => text.push_str(piece),
                    None if is_name && self.weak.contains(&(file, piece)) => text.push('0'),
                    // MARS would read `table+4` as a number with an exponent.
                    None if piece == "+" && !text.ends_with(' ') && !line.contains(".double") => text.push_str(" + "),
                    None => text.push_str(piece),
                }
            }
            text.push('\n');
        }
    }

    /// Returns a label a name that is unique in the output. The program's sections are written first, so it is the
    /// library's names that get a number.
    fn new_name(&mut self, label: Label<'a>) -> &str {
        self.new_names.entry(label).or_insert_with(|| {
            let name = format!("_{}", label.1.trim_start_matches(['.', '$']));
            let uses = self.uses_of_name.entry(name.clone()).or_default();
            *uses += 1;
            if *uses == 1 { name } else { format!("{name}..{uses}") }
        })
    }
}

/// Splits a line into pieces, each with whether it may name a label. The mnemonic, a string and a comment may not.
fn pieces(line: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$');
    let (mut rest, mut in_operands) = (line, false);
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match first {
            '"' | '#' => rest.len(),
            _ if is_in_name(first) => rest.find(|character| !is_in_name(character)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        let is_word = is_in_name(first);
        Some((piece, is_word && (rest.starts_with(':') || std::mem::replace(&mut in_operands, true))))
    })
}
