//! `#include` (C11 6.10.2). A name in quotes is sought beside the including file; then any name is sought in the `-I`
//! folders, and last among the library's headers.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::Preprocessor;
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
            Ok(None) => return Err(self.stop(span, missing(&name.text))),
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
        if self.guards.get(&shown).is_none_or(|&guard| self.definition(guard).is_none()) {
            self.open_file(&shown, &header.bytes, header.path, header.next_folder);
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
        let beside = file.path.as_deref().and_then(Path::parent).filter(|_| name.quoted && !next);
        let folders = self.options.include_dirs.iter().map(PathBuf::as_path).zip(1..);
        let folders = folders.skip(if next { file.next_folder } else { 0 });
        for (folder, next_folder) in beside.map(|folder| (folder, 0)).into_iter().chain(folders) {
            let path = folder.join(&name.text);
            match self.files.read_text(&path) {
                Ok(bytes) => return Ok(Some(Header { bytes: bytes.into(), path: Some(path), next_folder })),
                Err(error) => match error.kind() {
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {}
                    _ => return Err(error),
                },
            }
        }
        Ok(self.files.system_header(&name.text).map(|bytes| Header { bytes: bytes.into(), path: None, next_folder: 0 }))
    }
}

fn missing(header: &str) -> String {
    match header {
        "complex.h" | "tgmath.h" => format!("complex numbers are not supported, so there is no `{header}`"),
        "stdatomic.h" => format!("atomics are not supported, so there is no `{header}`"),
        "threads.h" | "pthread.h" => format!("threads are not supported, so there is no `{header}`"),
        _ => format!("cannot find the header `{header}`"),
    }
}
