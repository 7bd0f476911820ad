//! The common form of every case: C for the compiler under test, and the calls that must pass between its code and the
//! partner.

use std::fmt;

use crate::number::{Number, Scalar};

pub const LAYOUT_RULE: &str =
    "Each scalar lies at the next multiple of its own size, and a structure is padded to a multiple of its alignment.";

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub source: String,
    /// The checks run in order, in one run of the program.
    pub checks: Vec<Check>,
}

/// One call of a compiled function, and everything that must come of it.
#[derive(Clone, Debug)]
pub struct Check {
    /// The rule that the compiler has broken if the check fails, as a sentence.
    pub rule: String,
    pub call: Call,
    /// The calls that the function must make to the partner, each with its count. C leaves their order open in many
    /// places.
    pub callbacks: Vec<(Call, u32)>,
    /// The function only moves values about, and no two values are alike, so a value shows where it came from.
    pub only_copies: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub function: String,
    pub arguments: Vec<Datum>,
    pub result: Option<Datum>,
    pub is_variadic: bool,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Number(Number),
    /// A structure or a union, passed by value.
    Record(Object),
    /// The address of an object, with the object's contents when the callee is entered and when it returns.
    Pointer {
        before: Object,
        after: Object,
    },
}

/// A value in memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub size: u32,
    pub align: u32,
    pub fields: Vec<Field>,
}

/// One of the scalars in an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The path by which C reaches the field from the object, such as `.m2[1]`.
    pub path: String,
    pub offset: u32,
    pub value: Number,
}

impl Program {
    /// Returns the functions that the source declares and the partner defines.
    pub fn outside_functions(&self) -> Vec<&str> {
        self.source.lines().filter_map(outside_function).collect()
    }
}

/// Returns the name that `line` declares, if it is the prototype of a partner function. All their names begin with
/// `outside`.
pub fn outside_function(line: &str) -> Option<&str> {
    let head = line.strip_suffix(");").filter(|_| !line.starts_with([' ', '/']))?.split('(').next()?;
    head.rsplit(' ').next().filter(|name| name.starts_with("outside"))
}

impl Check {
    /// Makes a check of a function that takes and returns numbers, and makes no call to the partner.
    pub fn of_numbers(rule: &str, function: &str, arguments: &[Number], result: Number) -> Self {
        let call = Call::of_numbers(function, arguments, Some(result));
        Self { rule: rule.to_owned(), call, callbacks: Vec::new(), only_copies: false }
    }

    pub fn add_callback(&mut self, call: Call) {
        match self.callbacks.iter_mut().find(|(known, _)| *known == call) {
            Some((_, times)) => *times += 1,
            None => self.callbacks.push((call, 1)),
        }
    }
}

impl Call {
    pub fn of_numbers(function: &str, arguments: &[Number], result: Option<Number>) -> Self {
        let arguments = arguments.iter().copied().map(Datum::Number).collect();
        Self { function: function.to_owned(), arguments, result: result.map(Datum::Number), is_variadic: false }
    }
}

impl Datum {
    /// Returns the words that carry the value, each with a mask of the bits that are not padding. An address is not
    /// known yet, so a pointer gives none.
    pub fn words(&self) -> Vec<(u32, u32)> {
        match self {
            Self::Number(number) => number.words().into_iter().map(|word| (word, !0)).collect(),
            Self::Record(object) => {
                let words = |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
                let size = object.size.next_multiple_of(4);
                let values: Vec<u32> = words(object.filled(size, padding_byte, |field| field.value.bits));
                values.into_iter().zip(words(object.filled(size, |_| 0, |_| !0))).collect()
            }
            Self::Pointer { .. } => Vec::new(),
        }
    }
}

impl Object {
    pub fn bytes(&self) -> Vec<u8> {
        self.filled(self.size, padding_byte, |field| field.value.bits)
    }

    fn filled(&self, size: u32, padding: fn(u32) -> u8, bits_of: impl Fn(&Field) -> u64) -> Vec<u8> {
        let mut bytes: Vec<_> = (0..size).map(padding).collect();
        for field in &self.fields {
            let length = field.value.ty.size() as usize;
            bytes[field.offset as usize..][..length].copy_from_slice(&bits_of(field).to_le_bytes()[..length]);
        }
        bytes
    }
}

/// Returns the byte that the partner leaves in the padding of a structure. Neighbours differ, so a wrong value shows
/// its offset.
fn padding_byte(offset: u32) -> u8 {
    0x40 + (offset % 64) as u8
}

/// Returns the name of the partner function to which a program shows a value, as in `outside_int(3, x)`. That function
/// returns the value.
pub fn observer(ty: Scalar) -> String {
    format!("outside_{}", ty.word())
}

pub fn observer_prototype(ty: Scalar) -> String {
    format!("{0} {1}(int tag, {0} value);\n", ty.name(), observer(ty))
}

pub fn comma_list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.function, comma_list(&self.arguments))
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = |object: &Object| comma_list(object.fields.iter().map(|field| field.value));
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Record(object) => write!(f, "{{{}}}", values(object)),
            Self::Pointer { before, .. } => write!(f, "&{{{}}}", values(before)),
        }
    }
}
