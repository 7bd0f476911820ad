//! Reads source lines from DWARF, for code that another tool assembled.

use std::path::PathBuf;

use gimli::{ColumnType, Dwarf, EndianSlice, FileEntry, LineProgramHeader, LittleEndian, Unit};
use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::notes::row_at;
use crate::{Image, LineRow, Position};

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// Units may share line tables, so without a limit a small file could ask for endless work. No compiler comes near
/// this.
const MAX_BYTES_READ: usize = 256 << 20;

/// Adds the lines from the image's DWARF, for the code that has none yet. Damaged DWARF just gives fewer lines.
pub fn add_dwarf_lines(image: &mut Image) {
    let contents = |name| image.debug_sections.iter().find(|section| section.0 == name).map_or(&[][..], |it| &it.1);
    let Ok(dwarf) = Dwarf::load(|id| Ok::<_, std::convert::Infallible>(Reader::new(contents(id.name()), LittleEndian)));
    let numbers = (0..).zip(&image.files).map(|(number, name)| (name.clone(), number)).collect();
    let mut table = Table { image, dwarf: &dwarf, numbers, rows: Vec::new(), bytes_read: 0 };
    let (mut units, mut seen) = (dwarf.units(), FxHashSet::default());
    while let Ok(Some(header)) = units.next()
        && table.bytes_read < MAX_BYTES_READ
        && seen.insert(header.debug_abbrev_offset().0)
        && let Ok(unit) = dwarf.unit(header)
    {
        table.add_unit(&unit);
    }
    let Table { numbers, rows, .. } = table;
    image.files.resize(image.files.len().max(numbers.len()), String::new());
    numbers.into_iter().for_each(|(name, number)| image.files[number as usize] = name);
    image.notes.source_lines.extend(rows);
    // Where one sequence ends and another starts, the end goes first.
    image.notes.source_lines.stable_sort_by_key(|row| (row.address, row.position.line != 0));
}

struct Table<'a> {
    image: &'a Image,
    dwarf: &'a Dwarf<Reader<'a>>,
    /// The number of each file name, both the image's and the new ones.
    numbers: FxHashMap<String, u32>,
    rows: Vec<LineRow>,
    bytes_read: usize,
}

impl<'a> Table<'a> {
    fn add_unit(&mut self, unit: &Unit<Reader<'a>>) -> Option<()> {
        let mut rows = unit.line_program.clone()?.rows();
        self.bytes_read += rows.header().unit_length();
        let mut files = FxHashMap::default();
        let mut sequence: Vec<LineRow> = Vec::new();
        while let Some((header, row)) = rows.next_row().ok()?
            && self.bytes_read < MAX_BYTES_READ
        {
            let address = row.address() as u32;
            if row.end_sequence() {
                sequence.retain(|row| row.address < address);
                if sequence.first().is_some_and(|first| self.lacks_lines(first.address)) {
                    self.rows.append(&mut sequence);
                    self.rows.push(LineRow { address, position: Position::default() });
                }
                sequence.clear();
            } else if let Some(line) = row.line()
                && let Some(file) =
                    *files.entry(row.file_index()).or_insert_with(|| self.file_number(unit, header, row.file(header)?))
            {
                let column = if let ColumnType::Column(column) = row.column() { column.get() as u32 } else { 0 };
                // If several rows have one address, the last describes the instruction.
                sequence.pop_if(|last| last.address == address);
                sequence.push(LineRow { address, position: Position { file, line: line.get() as u32, column } });
            }
        }
        Some(())
    }

    fn lacks_lines(&self, address: u32) -> bool {
        self.image.code_at(address).is_some() && row_at(&self.image.notes.assembly_lines, address).is_none()
    }

    fn file_number(
        &mut self,
        unit: &Unit<Reader<'a>>,
        header: &LineProgramHeader<Reader<'a>>,
        file: &FileEntry<Reader<'a>>,
    ) -> Option<u32> {
        let text = |value| self.dwarf.attr_string(unit, value).ok();
        let parts = [unit.comp_dir, file.directory(header).and_then(text), Some(text(file.path_name())?)];
        let path: PathBuf = parts.iter().flatten().map(|part| part.to_string_lossy().into_owned()).collect();
        let (name, count) = (path.to_string_lossy().into_owned(), self.numbers.len().max(self.image.files.len()));
        self.bytes_read += name.len();
        Some(*self.numbers.entry(name).or_insert(count as u32))
    }
}
