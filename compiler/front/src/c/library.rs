//! Finds what the standard headers declare, for programs that forgot to include one. The headers themselves are read
//! when the question first arises, so that no second list can fall out of step with them.

use std::cell::OnceCell;

use mipskit_diagnostics::Files;
use rustc_hash::FxHashMap;

use super::File;
use super::types::{FunctionType, Ty};
use crate::options::Options;
use crate::program::{Passing, Signature};
use crate::tree::Program;

/// The headers that are searched. A name that several of them declare is credited to the first.
const HEADERS: [&str; 19] = [
    "stddef.h",
    "stdbool.h",
    "stdint.h",
    "limits.h",
    "float.h",
    "stdarg.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "ctype.h",
    "errno.h",
    "math.h",
    "assert.h",
    "time.h",
    "setjmp.h",
    "signal.h",
    "inttypes.h",
    "strings.h",
    "unistd.h",
];

/// A function whose type means the same in every file: it points only to `void`, `const void` and `char`.
#[derive(Clone)]
pub struct Prototype {
    pub ty: FunctionType,
    pub no_return: bool,
}

impl Prototype {
    pub fn signature(&self) -> Signature {
        let FunctionType { result, parameters, variadic } = &self.ty;
        let scalars: Vec<_> = parameters.iter().flatten().map(|ty| ty.scalar()).collect();
        let signature = Signature::of_scalars(&scalars, (!result.is_void()).then(|| result.scalar()));
        Signature { passing: if *variadic { Passing::Variadic } else { Passing::Standard }, ..signature }
    }
}

pub type Declared = FxHashMap<String, Option<Prototype>>;

pub struct Library<'a> {
    files: &'a dyn Files,
    declared: [OnceCell<Declared>; HEADERS.len()],
}

impl<'a> Library<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, declared: Default::default() }
    }

    pub fn prototype(&self, name: &str) -> Option<Prototype> {
        self.find(name)?.1.cloned()
    }

    /// A function such as `__memcpy_chk` has the parameters of `memcpy`, with the size of the destination among them.
    /// The checked forms of `printf` and its family also take a flag.
    pub fn checked_prototype(&self, name: &str) -> Option<Prototype> {
        let plain = name.strip_prefix("__")?.strip_suffix("_chk")?;
        let mut prototype = self.prototype(plain)?;
        let parameters = prototype.ty.parameters.as_mut()?;
        let (place, added): (usize, &[Ty]) = match plain.strip_prefix('v').unwrap_or(plain) {
            "printf" => (0, &[Ty::INT]),
            "fprintf" => (1, &[Ty::INT]),
            "sprintf" => (1, &[Ty::INT, Ty::SIZE]),
            "snprintf" => (2, &[Ty::INT, Ty::SIZE]),
            _ => (parameters.len(), &[Ty::SIZE]),
        };
        parameters.splice(place..place, added.iter().copied());
        Some(prototype)
    }

    /// Returns advice that names the header which declares `name`.
    pub fn advice(&self, name: &str) -> Option<String> {
        self.find(name).map(|(header, _)| format!("`{name}` comes with `#include <{header}>`"))
    }

    fn find(&self, name: &str) -> Option<(&'static str, Option<&Prototype>)> {
        HEADERS.into_iter().zip(&self.declared).find_map(|(header, declared)| {
            let text = str::from_utf8(self.files.system_header(header)?).ok().filter(|text| text.contains(name))?;
            if let Some(prototype) = declared.get_or_init(|| self.read(header, text)).get(name) {
                return Some((header, prototype.as_ref()));
            }
            let mut macros = text.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
            macros.any(|defined| defined == name).then_some((header, None))
        })
    }

    fn read(&self, name: &str, text: &str) -> Declared {
        let file = File { name, source: text.as_bytes(), options: &Options::default(), files: self.files };
        file.translated(&mut Program::default(), &mut Vec::new(), |translator| translator.declared())
    }
}
