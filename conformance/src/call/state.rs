//! `test: set` and `test: expect`, which give the contents of registers and labelled memory before and after a run.

use std::fmt;

use mipskit_assembler::Image;
use mipskit_compiler::scalar::Width;
use mipskit_isa::{FReg, Reg, Resource};
use mipskit_machine::{CallSetup, Session};

use super::layout::Value;
use super::literal::Literal;
use super::values::{Reader, Writer, address_of, own_symbol};

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Register(Resource),
    /// The memory at a label or an address.
    Memory(Literal),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "{register}"),
            Self::Memory(Literal::Integer { value, .. }) => write!(f, "the memory at {value:#x}"),
            Self::Memory(label) => write!(f, "`{label}`"),
        }
    }
}

/// A place and its value, such as `$s0 = 5`.
#[derive(Clone, Debug)]
pub struct Assignment {
    place: Place,
    value: Literal,
}

impl Assignment {
    pub fn new(place: Place, value: Literal) -> Result<Self, String> {
        if let Place::Register(register) = place {
            if register.as_float().is_some() && !matches!(value, Literal::Real { .. } | Literal::Typed(..)) {
                return Err(format!("{register} takes a double such as `2.0`, or a float such as `2.0f`"));
            }
            registers(register, Value::new(&value, None).width())?;
        }
        Ok(Self { place, value })
    }
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub initial: Vec<Assignment>,
    pub expected: Vec<Assignment>,
}

/// The changes that the `set` comments make in one program.
#[derive(Default)]
pub struct Changes {
    registers: Vec<(Resource, u32)>,
    memory: Vec<(Place, u32, Vec<u8>)>,
}

impl State {
    pub fn set(&mut self, assignment: Assignment) -> Result<(), String> {
        let is_reserved = |register| [Reg::ZERO, Reg::SP, Reg::RA].map(Resource::integer).contains(&register);
        match assignment.place {
            Place::Register(register) if is_reserved(register) => return Err(format!("{register} cannot be set")),
            _ => self.initial.push(assignment),
        }
        Ok(())
    }

    pub fn expect(&mut self, Assignment { place, mut value }: Assignment) {
        if let Some(before) = self.initial.iter().rfind(|it| it.place == place).filter(|_| value.is_block()) {
            value = value.typed_like(&before.value);
        }
        self.expected.push(Assignment { place, value });
    }

    pub fn is_empty(&self) -> bool {
        self.initial.is_empty() && self.expected.is_empty()
    }

    /// Returns the labels that the comments name.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for Assignment { place, value } in self.initial.iter().chain(&self.expected) {
            value.collect_labels(&mut names);
            if let Place::Memory(address) = place {
                address.collect_labels(&mut names);
            }
        }
        names
    }

    /// Resolves the `set` comments for one program. Any strings and arrays that the values point to are placed in
    /// `setup`.
    pub fn changes(&self, image: &Image, setup: &mut CallSetup) -> Result<Changes, String> {
        let mut changes = Changes::default();
        for Assignment { place, value } in &self.initial {
            let mut writer = Writer { image, setup, name: format!("the value of {place}") };
            match place {
                Place::Register(register) => {
                    let value = Value::new(value, None);
                    let width = if value.width().size() < 4 { Width::I32 } else { value.width() };
                    let bits = writer.scalar(value, width, 0)?;
                    let words = [bits as u32, (bits >> 32) as u32];
                    changes.registers.extend(registers(*register, width)?.into_iter().zip(words));
                }
                Place::Memory(address) => {
                    let bytes = writer.contents(at_label(address, value, image))?;
                    if let Some(room) = room_at(address, image).filter(|&room| (room as usize) < bytes.len()) {
                        return Err(format!("{place} has {room} bytes, but the case sets {}", bytes.len()));
                    }
                    changes.memory.push((place.clone(), address_of(address, image)?, bytes));
                }
            }
        }
        Ok(changes)
    }

    /// Returns a message for each place that does not hold its expected value.
    pub fn check(&self, session: &Session) -> Vec<String> {
        let (image, memory) = (session.image(), session.memory());
        let reader = Reader { image, memory };
        let check = |Assignment { place, value }: &Assignment| {
            let compared = match place {
                Place::Register(register) => {
                    let value = Value::new(value, None);
                    let width = if value.width().size() < 4 { Width::I32 } else { value.width() };
                    let words = registers(*register, width)?.into_iter().map(|it| session.final_register(it));
                    reader.compare_scalar(value, width, words.rfold(0, |high, word| high << 32 | u64::from(word)))
                }
                Place::Memory(at) => reader.compare_contents(at_label(at, value, image), address_of(at, image)?),
            };
            compared.map_err(|actual| format!("expected {place} to hold {value}, but it holds {actual}"))
        };
        self.expected.iter().filter_map(|assignment| check(assignment).err()).collect()
    }
}

impl Changes {
    pub fn apply(&self, session: &mut Session) -> Result<(), String> {
        self.registers.iter().for_each(|&(register, value)| session.set_register(register, value));
        match self.memory.iter().find(|(_, address, bytes)| !session.set_memory(*address, bytes)) {
            Some((place, ..)) => Err(format!("{place} cannot be set, since no memory is there")),
            None => Ok(()),
        }
    }
}

/// Returns the register and, for a 64-bit value, the next one too.
fn registers(first: Resource, width: Width) -> Result<Vec<Resource>, String> {
    let next = match (first.as_integer(), first.as_float()) {
        _ if width.size() <= 4 => return Ok(vec![first]),
        (Some(it), _) if width == Width::I64 && it != Reg::RA => Resource::integer(Reg::new(it.number() + 1)),
        (_, Some(it)) if it == it.even() => Resource::float(FReg::odd(it)),
        _ => return Err(format!("a value of 64 bits cannot start in {first}; a float is written as `2.0f`")),
    };
    Ok(vec![first, next])
}

/// Returns how many bytes of its label's data lie at and after `address`, if that is known.
fn room_at(address: &Literal, image: &Image) -> Option<u32> {
    let Literal::Label { name, offset } = address else { return None };
    let size = own_symbol(image, name).ok().map(|symbol| symbol.size).filter(|&size| size > 0)?;
    Some(size.saturating_add_signed(offset.saturating_neg()))
}

/// Returns a value for the memory at `address`. If the label's data has exactly the size of narrower numbers, as after
/// `.byte`, `.half` or `.float`, the value is made of such numbers.
pub fn at_label<'a>(address: &Literal, literal: &'a Literal, image: &Image) -> Value<'a> {
    let narrower: &[Width] = match literal.widest() {
        Width::I32 => &[Width::I16, Width::I8],
        Width::F64 => &[Width::F32],
        _ => &[],
    };
    let plain = Value::new(literal, None);
    let room = room_at(address, image).filter(|&room| room < plain.layout().size);
    let mut candidates = narrower.iter().map(|&width| Value::new(literal, Some(width)));
    candidates.find(|value| Some(value.layout().size) == room).unwrap_or(plain)
}
