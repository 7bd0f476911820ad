//! `#include` (C11 6.10.2). A name in quotes is sought beside the including file; then in the `-iquote` folders. Any
//! name is then sought in the `-I` folders, in the `-isystem` folders, and last among the library's headers.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Dependency, Preprocessor};
use crate::c::lexer::{Kind, Token};
use crate::c::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUSIONS, MAX_SOURCE_BYTES};
use crate::c::names::word;
use crate::c::source::{Checked, Span};

pub struct HeaderName {
    text: String,
    quoted: bool,
}

pub struct Header<'a> {
    bytes: Cow<'a, [u8]>,
    path: Option<PathBuf>,
    next_folder: usize,
    is_system: bool,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn include(&mut self, directive: Token, next: bool) -> Checked<()> {
        let span = directive.span;
        let name = match self.file().lexer.angled_header_name() {
            Some(text) => HeaderName { text, quoted: false },
            None => {
                let line = self.rest_of_line();
                let line = self.expand_list(&line);
                self.header_name(&line, span)?
            }
        };
        self.end_directive();
        let header = match self.find_header(&name, next) {
            Ok(Some(header)) => header,
            Ok(None) => return Err(self.stop(span, format!("cannot find the header `{}`", name.text))),
            Err(error) => return Err(self.stop(span, format!("cannot read `{}`: {error}", name.text))),
        };
        self.inclusions += 1;
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(self.stop(span, format!("`#include` is nested more than {MAX_INCLUDE_DEPTH} deep")));
        } else if self.inclusions > MAX_INCLUSIONS {
            return Err(self.stop(span, format!("more than {MAX_INCLUSIONS} files are included")));
        } else if self.sources.total_bytes() + header.bytes.len() > MAX_SOURCE_BYTES {
            return Err(self.stop(span, format!("more than {} MiB of text is included", MAX_SOURCE_BYTES >> 20)));
        }
        let shown = header.path.as_ref().map_or_else(|| format!("<{}>", name.text), |path| path.display().to_string());
        if header.path.is_some() && self.included.insert(shown.clone()) {
            self.output.dependencies.push(Dependency { path: shown.clone(), is_system: header.is_system });
        }
        if self.guards.get(&shown).is_none_or(|&guard| self.definition(guard).is_none()) {
            self.open_file(&shown, &header.bytes, header.path, header.next_folder, header.is_system);
        }
        Ok(())
    }

    pub(super) fn header_name(&mut self, tokens: &[Token], span: Span) -> Checked<HeaderName> {
        match tokens {
            [string, ..] if string.kind == Kind::String => {
                Ok(HeaderName { text: self.names.text(string.name).trim_matches('"').to_owned(), quoted: true })
            }
            [open, inside @ .., close] if (open.name, close.name) == (word::LESS, word::GREATER) => {
                Ok(HeaderName { text: self.spell(inside), quoted: false })
            }
            _ => Err(self.stop(span, "expected a header's name, as \"file.h\" or <file.h>")),
        }
    }

    pub(super) fn find_header(&self, name: &HeaderName, next: bool) -> io::Result<Option<Header<'a>>> {
        let file = self.open.last().expect("a file is open");
        let options = self.options;
        let beside = match Path::new(&name.text).is_absolute() {
            true => Some(Path::new("")),
            false => file.path.as_deref().and_then(Path::parent).filter(|_| name.quoted && !next),
        };
        let folders = options.quote_dirs.iter().chain(&options.include_dirs).chain(&options.system_dirs);
        let first_allowed = if name.quoted { 0 } else { options.quote_dirs.len() };
        let first = if next { file.next_folder.max(first_allowed) } else { first_allowed };
        let folders = folders.map(PathBuf::as_path).zip(1..).skip(first);
        for (folder, next_folder) in beside.map(|folder| (folder, 0)).into_iter().chain(folders) {
            let path = folder.join(&name.text);
            let is_system = match next_folder {
                0 => file.is_system,
                _ => next_folder > options.quote_dirs.len() + options.include_dirs.len(),
            };
            match self.files.read_text(&path) {
                Ok(bytes) => return Ok(Some(Header { bytes: bytes.into(), path: Some(path), next_folder, is_system })),
                Err(error) => match error.kind() {
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {}
                    _ => return Err(error),
                },
            }
        }
        let built_in = self.files.system_header(&name.text).filter(|_| !options.no_standard_includes);
        Ok(built_in.map(|bytes| Header { bytes: bytes.into(), path: None, next_folder: 0, is_system: true }))
    }
}
