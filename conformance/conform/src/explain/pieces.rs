//! Cuts the arguments and the result of a call into *pieces* of at most a word, each with the place where it belongs.

use super::trace::{Crossing, Spot};
use crate::abi::{Layout, Place};
use crate::number::Number;
use crate::program::{Call, Datum, Object};

#[derive(Clone)]
pub struct Piece {
    /// The piece's name in a message, such as "member `.m2` of argument 3".
    pub subject: String,
    /// The number that the piece is, or is one word of.
    pub number: Number,
    pub bytes: Vec<u8>,
    pub spots: Vec<Spot>,
    /// The places of all the bytes of `number`.
    pub number_spots: Vec<Spot>,
    pub within: Option<Within>,
}

/// The object that holds a piece.
#[derive(Clone)]
pub struct Within {
    pub spots: Vec<Spot>,
    pub bytes: Vec<u8>,
    /// The piece's offset in the object.
    pub offset: usize,
}

/// Returns the pieces that the callee is given. `entry` is the crossing of the call.
pub fn arguments(call: &Call, layout: &Layout, entry: &Crossing) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (number, (argument, places)) in (1..).zip(call.arguments.iter().zip(&layout.arguments)) {
        let subject = format!("argument {number}");
        pieces.extend(match argument {
            Datum::Number(value) => of_number(&subject, *value, &spots(places, entry), None),
            Datum::Record(object) => of_object(&subject, object, spots(places, entry)),
            Datum::Pointer { before, .. } => of_pointee(number, before, entry.word(places[0])),
        });
    }
    pieces
}

/// Returns the pieces that the caller gets back, including what it finds behind the pointers that it passed.
pub fn answers(call: &Call, layout: &Layout, entry: &Crossing) -> Vec<Piece> {
    let mut pieces = match (&call.result, layout.result_address) {
        (Some(Datum::Record(object)), Some(place)) => {
            of_object("the result", object, memory(entry.word(place), object))
        }
        (Some(Datum::Number(value)), _) => of_number("the result", *value, &spots(&layout.result, entry), None),
        _ => Vec::new(),
    };
    for (number, (argument, places)) in (1..).zip(call.arguments.iter().zip(&layout.arguments)) {
        if let Datum::Pointer { after, .. } = argument {
            pieces.extend(of_pointee(number, after, entry.word(places[0])));
        }
    }
    pieces
}

fn spots(places: &[Place], entry: &Crossing) -> Vec<Spot> {
    places.iter().flat_map(|&place| (0..4).map(move |byte| entry.spot(place).plus(byte))).collect()
}

fn memory(address: u32, object: &Object) -> Vec<Spot> {
    (0..object.size).map(|offset| Spot::Memory(address).plus(offset)).collect()
}

fn of_pointee(argument: u32, object: &Object, address: u32) -> Vec<Piece> {
    of_object(&format!("the array at argument {argument}"), object, memory(address, object))
}

fn of_object(whole: &str, object: &Object, spots: Vec<Spot>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for field in &object.fields {
        let noun = if field.path.ends_with(']') { "element" } else { "member" };
        let (offset, size) = (field.offset as usize, field.value.ty.size() as usize);
        let subject = format!("{noun} `{}` of {whole}", field.path.trim_start_matches('.'));
        let within = Within { spots: spots.clone(), bytes: object.bytes(), offset };
        pieces.extend(of_number(&subject, field.value, &spots[offset..][..size], Some(within)));
    }
    pieces
}

fn of_number(subject: &str, number: Number, spots: &[Spot], within: Option<Within>) -> Vec<Piece> {
    let piece = |(word, own): (usize, &[Spot])| Piece {
        subject: match spots.len() {
            8 => format!("the {} word of {subject}", ["low", "high"][word]),
            _ => subject.to_owned(),
        },
        number,
        bytes: number.bits.to_le_bytes()[4 * word..][..own.len()].to_vec(),
        spots: own.to_vec(),
        number_spots: spots.to_vec(),
        within: within.clone().map(|within| Within { offset: within.offset + 4 * word, ..within }),
    };
    spots.chunks(4).enumerate().map(piece).collect()
}
