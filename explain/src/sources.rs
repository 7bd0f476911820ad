//! Collects the lines of source that the page shows.

use std::collections::BTreeMap;
use std::path::Path;

use mipskit_assembler::Image;
use mipskit_diagnostics::Files;
use serde::Serialize;

use super::Budget;

const MAX_LINE_CHARACTERS: usize = 400;

/// The index of a file, and a line of it.
pub type Place = (usize, u32);

#[derive(Serialize)]
pub struct File {
    name: String,
    lines: BTreeMap<u32, String>,
}

pub struct Sources<'a> {
    files: &'a dyn Files,
    names: Vec<String>,
    /// The lines that the page links to, the most important first.
    wanted: Vec<Place>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, names: Vec::new(), wanted: Vec::new() }
    }

    /// Notes that something on the page links to this line.
    pub fn place(&mut self, file: &str, line: u32) -> Option<Place> {
        let place = (line != 0).then(|| (self.index(file), line))?;
        self.wanted.push(place);
        Some(place)
    }

    /// Notes the line of the instruction at `address`. The library has none, because its sources are not available.
    pub fn place_of(&mut self, image: &Image, address: u32) -> Option<Place> {
        let location = image.location(address).filter(|_| !image.is_library(address))?;
        self.place(location.file, location.line)
    }

    fn index(&mut self, file: &str) -> usize {
        self.names.iter().position(|name| name == file).unwrap_or_else(|| {
            self.names.push(file.to_owned());
            self.names.len() - 1
        })
    }

    /// Returns the lines that are linked to, and as much of the rest of the files in `whole` as there is room for.
    pub fn finish(mut self, whole: &[&str], mut budget: Budget) -> Vec<File> {
        let whole: Vec<_> = whole.iter().map(|name| self.index(name)).collect();
        let read = |name: &String| {
            String::from_utf8_lossy(&self.files.read_text(Path::new(name)).unwrap_or_default()).into_owned()
        };
        let texts: Vec<_> = self.names.iter().map(read).collect();
        let lines: Vec<Vec<_>> = texts.iter().map(|text| text.lines().collect()).collect();
        let rest = whole.into_iter().flat_map(|file| (1..=lines[file].len() as u32).map(move |line| (file, line)));

        let mut files: Vec<_> = self.names.into_iter().map(|name| File { name, lines: BTreeMap::new() }).collect();
        for (file, number) in self.wanted.into_iter().chain(rest) {
            if let Some(text) =
                lines[file].get(number as usize - 1).filter(|_| !files[file].lines.contains_key(&number))
            {
                let Some(line) = budget.take((number, text.chars().take(MAX_LINE_CHARACTERS).collect())) else { break };
                files[file].lines.extend([line]);
            }
        }
        files
    }
}
