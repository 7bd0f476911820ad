//! Notes are the facts about code that are not in its bytes: the lines that it came from, and its `#@` marks.
//!
//! A section keeps its notes by offset, and an image keeps them by address. `docs/checks.md` says what each mark means.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A place in a file. The file is an index into the list of files of the object or image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub file: u32,
    /// The line, counted from 1. Line 0 means that there is no position.
    pub line: u32,
    /// The column, counted from 1. Column 0 stands for the whole line.
    pub column: u32,
}

/// The bytes from `address` up to the next row came from `position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineRow {
    pub address: u32,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HeapEntry {
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    Free,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    /// The mark `#@ expr`, or `#@ expr writes`.
    Expr {
        writes: bool,
    },
    End,
    /// The function that starts here follows the named calling convention, which is a preset or `custom`.
    Convention(String),
    Unchecked,
    Heap(HeapEntry),
    Spill,
    Reload,
    Bounds,
    Block(u32),
}

/// The spelling of each mark that takes no name or number.
const SPELLINGS: [(&str, MarkKind); 12] = [
    ("expr", MarkKind::Expr { writes: false }),
    ("expr writes", MarkKind::Expr { writes: true }),
    ("end", MarkKind::End),
    ("unchecked", MarkKind::Unchecked),
    ("heap malloc", MarkKind::Heap(HeapEntry::Malloc)),
    ("heap calloc", MarkKind::Heap(HeapEntry::Calloc)),
    ("heap realloc", MarkKind::Heap(HeapEntry::Realloc)),
    ("heap aligned_alloc", MarkKind::Heap(HeapEntry::AlignedAlloc)),
    ("heap free", MarkKind::Heap(HeapEntry::Free)),
    ("spill", MarkKind::Spill),
    ("reload", MarkKind::Reload),
    ("bounds", MarkKind::Bounds),
];

impl MarkKind {
    /// Reads what follows `#@`. Anything unknown is an ordinary comment.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let words = str::from_utf8(text.split(|&byte| byte == b'#').next()?).ok()?.split_ascii_whitespace();
        let mut rest = words.clone();
        match (rest.next()?, rest.next(), rest.next()) {
            ("convention", Some(name), None) => Some(Self::Convention(name.into())),
            ("block", Some(number), None) => number.parse().ok().map(Self::Block),
            _ => SPELLINGS.iter().find(|(spelling, _)| words.clone().eq(spelling.split(' '))).map(|it| it.1.clone()),
        }
    }
}

impl fmt::Display for MarkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Convention(name) => write!(f, "convention {name}"),
            Self::Block(number) => write!(f, "block {number}"),
            _ => f.write_str(SPELLINGS.iter().find(|(_, kind)| kind == self).expect("each other mark is listed").0),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub address: u32,
    pub kind: MarkKind,
    /// The position that `.loc` last gave, or else the mark's own line.
    pub position: Position,
    /// The mark was written before the label at which jumps usually arrive, so those jumps do not run it.
    pub(crate) before_label: bool,
}

/// An exception to [`Mark::before_label`], for an address that has several labels with marks between them. The jump at
/// `address` names a label that comes after the first `skipped` marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Landing {
    pub address: u32,
    pub skipped: u32,
}

/// The notes of a section or an image. Each list is sorted by address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub assembly_lines: Vec<LineRow>,
    /// The lines of the compiler's source, from `.loc` or from DWARF.
    pub source_lines: Vec<LineRow>,
    pub marks: Vec<Mark>,
    pub landings: Vec<Landing>,
}

impl Notes {
    pub fn is_sorted(&self) -> bool {
        [&self.assembly_lines, &self.source_lines].iter().all(|rows| rows.is_sorted_by_key(|row| row.address))
            && self.marks.is_sorted_by_key(|mark| mark.address)
            && self.landings.is_sorted_by_key(|landing| landing.address)
    }

    /// Adds the notes of a section of `size` bytes that lies at `address`, above all the earlier ones. `file` renumbers
    /// the section's files.
    pub fn append(&mut self, other: &Self, address: u32, size: u32, file: impl Fn(u32) -> u32) {
        let moved = |position: Position| Position { file: file(position.file), ..position };
        for (rows, more) in
            [(&mut self.assembly_lines, &other.assembly_lines), (&mut self.source_lines, &other.source_lines)]
        {
            let more = &more[..more.partition_point(|row| row.address < size)];
            rows.extend(
                more.iter().map(|row| LineRow { address: address + row.address, position: moved(row.position) }),
            );
            rows.extend(more.last().map(|_| LineRow { address: address + size, position: Position::default() }));
        }
        self.marks.extend(other.marks.iter().filter(|mark| mark.address < size).map(|mark| Mark {
            address: address + mark.address,
            position: moved(mark.position),
            ..mark.clone()
        }));
        let landings = other.landings.iter().filter(|landing| landing.address < size);
        self.landings.extend(landings.map(|landing| Landing { address: address + landing.address, ..*landing }));
    }
}

pub(crate) fn at_address<T>(sorted: &[T], address: u32, key: impl Fn(&T) -> u32) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < address)..];
    &rest[..rest.partition_point(|item| key(item) == address)]
}

/// Returns the row that covers `address`.
pub(crate) fn row_at(rows: &[LineRow], address: u32) -> Option<&LineRow> {
    rows[..rows.partition_point(|row| row.address <= address)].last().filter(|row| row.position.line != 0)
}
