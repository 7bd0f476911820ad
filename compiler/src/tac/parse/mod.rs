//! Parses the text form of three-address code, which `docs/tac.md` describes.
//!
//! The format has one statement on each line. A first pass declares the file's names, so that any name may be used
//! before its definition, and a second pass reads the data and the functions. After an error, parsing resumes at the
//! next line.

mod body;
mod data;
mod header;
mod operand;
mod statement;
mod tokens;

use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::Program;
use super::print::VERSION;
use crate::program::{FileId, Linkage, Location, Signature, SymbolId, SymbolKind};
use crate::scalar::Width;
use body::Body;
use header::{Header, Specifiers};
use tokens::{Line, ParseError, Parsed};

const MAX_ERRORS: usize = 20;
const MAX_OBJECT_BYTES: u32 = 1 << 30;

/// Adds the file's definitions to `program`, in plain form. After an error, the program must not be compiled.
pub fn parse(program: &mut Program, name: &str, source: &[u8], diagnostics: &mut Vec<Diagnostic>) {
    let id = program.globals.file(name);
    let mut file = File { program, id, name, names: FxHashMap::default(), diagnostics: Vec::new() };
    let separator = if source.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut lines = Vec::new();
    for (text, number) in source.split(|&byte| byte == separator).zip(1..) {
        match Line::of(number, text) {
            Ok(line) if line.is_done() => {}
            Ok(line) => lines.push(line),
            Err(error) => file.report(number, text, error),
        }
    }
    for line in &mut lines {
        file.attempt(line, File::declare);
    }
    if !file.has_errors() {
        file.define(lines);
    }
    file.diagnostics.stable_sort_by_key(|diagnostic| diagnostic.excerpt.as_ref().map(|excerpt| excerpt.line));
    diagnostics.append(&mut file.diagnostics);
}

/// Returns true if the word is reserved, so that the printer must not use it as a name.
pub(super) fn is_keyword(word: &str) -> bool {
    const OTHERS: [&str; 15] = [
        "end", "endfunc", "endproc", "local", "var", "label", "align", "zero", "void", "default", "u", "h", "hu", "to",
        "phi",
    ];
    OTHERS.contains(&word)
        || DECLARATIONS.contains(&word)
        || statement::is_keyword(word)
        || Width::ALL.iter().any(|width| width.name() == word)
}

const DECLARATIONS: [&str; 9] =
    ["function", "func", "proc", "version", "global", "extern", "alias", "constructor", "destructor"];

/// Returns the keyword that a line starts with, or else "". In `global = 1` or `end:`, the word is only a name.
fn leading_keyword(line: &Line) -> &'static str {
    let is_name = matches!(line.spelling(1), "=" | "[" | ":");
    match line.spelling(0) {
        _ if is_name => "",
        "func" | "proc" => "function",
        "end" | "endfunc" | "endproc" | "}" => "end",
        "label" => "label",
        word => DECLARATIONS.into_iter().find(|&keyword| keyword == word).unwrap_or(""),
    }
}

/// A name that is visible in the whole file.
#[derive(Clone)]
struct Global {
    symbol: SymbolId,
    /// The width of a variable that is declared without brackets. Its name stands for its contents, and not its
    /// address.
    scalar: Option<Width>,
    /// The width of an array's elements, which is used where an access states none.
    element: Option<Width>,
    /// The signature, if this is a function that the file defines.
    signature: Option<Signature>,
    is_defined: bool,
}

struct File<'program> {
    program: &'program mut Program,
    id: FileId,
    name: &'program str,
    names: FxHashMap<String, Global>,
    diagnostics: Vec<Diagnostic>,
}

impl File<'_> {
    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_ERRORS || (diagnostic.is_error() && !self.has_errors()) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn report(&mut self, number: u32, text: &[u8], error: ParseError) {
        let mut diagnostic = Diagnostic::error(error.message).at(Excerpt::of_line(self.name, number, text, error.span));
        diagnostic.help = error.help.map(str::to_owned);
        self.add(diagnostic);
    }

    fn attempt<T>(&mut self, line: &mut Line, read: impl FnOnce(&mut Self, &mut Line) -> Parsed<T>) -> Option<T> {
        line.rewind();
        read(self, line).map_err(|error| self.report(line.number, line.text, error)).ok()
    }

    fn location(&self, line: &Line) -> Location {
        let indent = line.text.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        Location { file: self.id, line: line.number, column: indent as u32 + 1 }
    }

    fn declare(&mut self, line: &mut Line) -> Parsed<()> {
        let keyword = leading_keyword(line);
        line.skip();
        match keyword {
            "version" => match line.count("a version", u32::MAX)? {
                version if u64::from(version) == VERSION => line.end(),
                version => Err(ParseError::new(
                    format!("this release reads version {VERSION}, not {version}"),
                    line.last_span(),
                )),
            },
            "function" => {
                let header = Header::read(line)?;
                let global = self.introduce(line, &header.name, SymbolKind::Function, &header.specifiers, true)?;
                global.signature = Some(header.signature());
                Ok(())
            }
            "global" => {
                let (declarator, specifiers) = (header::Declarator::read(line)?, Specifiers::read(line)?);
                let global = self.introduce(line, &declarator.name, SymbolKind::Data, &specifiers, true)?;
                (global.scalar, global.element) = (declarator.scalar(), declarator.width);
                Ok(())
            }
            "extern" => {
                let is_data = line.ahead(1).is_some() && !line.eat("function") && line.eat("data");
                let kind = if is_data { SymbolKind::Data } else { SymbolKind::Function };
                let (name, specifiers) = (line.name()?, Specifiers::read(line)?);
                self.introduce(line, &name, kind, &Specifiers { is_static: false, ..specifiers }, false)?;
                line.end()
            }
            "alias" => {
                let (name, specifiers) = (line.name()?, Specifiers::read(line)?);
                self.introduce(line, &name, SymbolKind::Data, &specifiers, true).map(drop)
            }
            "label" => {
                let name = line.name()?;
                self.introduce(
                    line,
                    &name,
                    SymbolKind::Label,
                    &Specifiers { is_static: true, ..Specifiers::default() },
                    true,
                )
                .map(drop)
            }
            _ => Ok(()),
        }
    }

    fn introduce(
        &mut self,
        line: &Line,
        name: &str,
        kind: SymbolKind,
        specifiers: &Specifiers,
        defines: bool,
    ) -> Parsed<&mut Global> {
        let location = self.location(line);
        let symbols = &mut self.program.globals.symbols;
        let known = self.names.get(name).filter(|global| global.is_defined).map(|global| global.symbol);
        let symbol = known.unwrap_or_else(|| {
            if specifiers.is_static { symbols.internal(name, kind) } else { symbols.external(name, kind) }
        });
        if defines {
            if let Some(first) = symbols[symbol].defined.replace(location) {
                let file = &self.program.globals.files[first.file];
                return Err(ParseError::new(
                    format!("`{name}` is already defined, at {file}:{}", first.line),
                    0..line.span().start,
                ));
            }
            symbols[symbol].kind = kind;
        }
        if specifiers.is_weak && !specifiers.is_static {
            symbols[symbol].linkage = Linkage::Weak;
        }
        symbols[symbol].no_return |= specifiers.no_return;
        symbols[symbol].returns_twice |= specifiers.returns_twice;
        symbols[symbol].is_kept |= specifiers.is_used;
        if specifiers.section.is_some() {
            symbols[symbol].section.clone_from(&specifiers.section);
        }
        if known.is_none() {
            self.names.insert(
                name.to_owned(),
                Global { symbol, scalar: None, element: None, signature: None, is_defined: defines },
            );
        }
        Ok(self.names.get_mut(name).expect("known or just added"))
    }

    /// Returns the symbol for a name. A name that this file does not declare belongs to another file or to the library.
    fn symbol(&mut self, name: &str, kind: SymbolKind) -> SymbolId {
        self.names.get(name).map_or_else(|| self.program.globals.symbols.external(name, kind), |global| global.symbol)
    }

    /// Makes the second pass, over data and functions. Statements outside any function form the body of `main`.
    fn define(&mut self, lines: Vec<Line>) {
        let mut functions: Vec<(Line, Vec<Line>)> = Vec::new();
        let mut loose = Vec::new();
        let mut is_inside = false;
        for mut line in lines {
            line.rewind();
            match (leading_keyword(&line), functions.last_mut()) {
                ("version" | "extern", _) => {}
                ("global" | "alias" | "constructor" | "destructor", _) => _ = self.attempt(&mut line, Self::definition),
                ("function", _) => {
                    is_inside = true;
                    functions.push((line, Vec::new()));
                }
                (keyword, Some((_, body))) if is_inside => {
                    is_inside = keyword != "end";
                    body.push(line);
                }
                _ => loose.push(line),
            }
        }
        for (mut first, lines) in functions {
            first.skip();
            if let Ok(header) = Header::read(&mut first) {
                Body::read(self, header, &first, lines);
            }
        }
        if !loose.is_empty() {
            self.implicit_main(loose);
        }
    }

    fn implicit_main(&mut self, mut lines: Vec<Line>) {
        let header = Header::of_main();
        let declare = |file: &mut Self, line: &mut Line| {
            let outside = |_| {
                ParseError::new("this statement is outside any function, and `main` is defined elsewhere", line.span())
            };
            file.introduce(line, &header.name, SymbolKind::Function, &header.specifiers, true)
                .map(drop)
                .map_err(outside)
        };
        if self.attempt(&mut lines[0], declare).is_some()
            && let Ok(first) = Line::of(lines[0].number, lines[0].text)
        {
            Body::read(self, header, &first, lines);
        }
    }
}
