//! The macros that exist before the first line (C11 6.10.8), and those given by `-D` and `-U`.

use std::fmt::Write;
use std::rc::Rc;

use super::define::Macro;
use super::{Language, Preprocessor};
use crate::c::lexer::{Kind, Token};
use crate::c::source::Span;
use crate::options::{MacroFlag, Target};

/// A macro with no fixed body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Computed {
    File,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    HasInclude,
    HasAttribute,
    HasBuiltin,
}

const COMPUTED: [(&str, Computed); 8] = [
    ("__FILE__", Computed::File),
    ("__BASE_FILE__", Computed::BaseFile),
    ("__LINE__", Computed::Line),
    ("__COUNTER__", Computed::Counter),
    ("__INCLUDE_LEVEL__", Computed::IncludeLevel),
    ("__has_include", Computed::HasInclude),
    ("__has_attribute", Computed::HasAttribute),
    ("__has_builtin", Computed::HasBuiltin),
];

impl Preprocessor<'_> {
    /// Opens the definitions as files, to be read before the one that is open.
    pub(super) fn predefine(&mut self) {
        for (name, computed) in COMPUTED {
            let name = self.names.intern(name.as_bytes());
            let definition = Macro {
                span: Span::default(),
                parameters: None,
                body: Vec::new(),
                computed: Some(computed),
                text: None,
            };
            self.slot(name).definition = Some(Rc::new(definition));
        }
        let forced = self.options.forced_includes.iter().map(|path| format!("#include \"{}\"\n", path.display()));
        // This file's folder is the current one, which is where `-include` looks first.
        self.open_file("<command line>", forced.collect::<String>().as_bytes(), Some("-include".into()), 0, false);
        let mut flags = String::new();
        for flag in &self.options.macros {
            let line = match flag {
                MacroFlag::Define(text) if text.contains('=') => format!("#define {}", text.replacen('=', " ", 1)),
                MacroFlag::Define(name) => format!("#define {name} 1"),
                MacroFlag::Undefine(name) => format!("#undef {name}"),
            };
            writeln!(flags, "{}", line.replace(['\n', '\r'], " ")).expect("a string takes any text");
        }
        self.open_file("<command line>", flags.as_bytes(), None, 0, true);
        let mut text = String::from(include_str!("predefined.h"));
        let (dialect, is_assembly) = (&self.output.dialect, self.language == Language::Assembly);
        if let Some(version) = dialect.standard.version().filter(|_| !is_assembly) {
            text += &format!("#define __STDC_VERSION__ {version}L\n");
        }
        text += &format!("#define __STDC_HOSTED__ {}\n", u8::from(!dialect.freestanding));
        let switches = [
            ("__ASSEMBLER__", is_assembly),
            ("__STRICT_ANSI__", dialect.is_strict),
            ("__CHAR_UNSIGNED__", dialect.unsigned_char),
            ("__GNUC_GNU_INLINE__", dialect.has_gnu89_inline()),
            ("__GNUC_STDC_INLINE__", !dialect.has_gnu89_inline()),
            ("__mipskit_spim__", self.options.target == Target::Spim),
        ];
        text.extend(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| format!("#define {name} 1\n")));
        self.open_file("<built-in>", text.as_bytes(), None, 0, true);
    }

    pub(super) fn compute(&mut self, computed: Computed, token: Token) -> Token {
        let name = |file| self.output.dialect.mapped_file_name(self.sources.file_name(file));
        let quoted = |file| format!("\"{}\"", name(file).replace('\\', "\\\\").replace('"', "\\\""));
        let position = self.sources.position(token.span.start);
        let (kind, text) = match computed {
            Computed::File => (Kind::String, quoted(position.file)),
            Computed::BaseFile => (Kind::String, quoted(0)),
            Computed::Line => (Kind::Number, position.line.to_string()),
            Computed::IncludeLevel => (Kind::Number, self.open.len().saturating_sub(1).to_string()),
            Computed::Counter => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            Computed::HasInclude | Computed::HasAttribute | Computed::HasBuiltin => return token,
        };
        Token { kind, name: self.names.intern(text.as_bytes()), ..token }
    }
}
