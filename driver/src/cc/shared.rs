//! Stands in for a shared library with an archive under the library's name, which programs link statically.

use mipskit_assembler::{Binary, Object};
use mipskit_compiler::options::Sight;

use crate::Build;

impl Build<'_> {
    /// Returns the bytes of the archive, which also holds the members of the libraries that this one needs.
    pub fn shared_library(&mut self) -> Option<Vec<u8>> {
        self.sight = Sight::Object;
        let has_compiled = self.sources.iter().any(|source| source.as_input().is_some());
        let compiled = if has_compiled { Some(self.compile()?.text) } else { None };
        let objects: Vec<Object> = self.objects(compiled.as_deref(), false)?;
        self.checked(Binary::archive_of(&objects))
    }
}
