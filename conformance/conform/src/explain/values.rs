//! Finds why a value is wrong. It was taken from the wrong place, put in the wrong place, kept where a callee may
//! write, or computed wrongly.

use mipskit_isa::{Reg, Resource};

use super::pieces::{self, Piece, Within};
use super::trace::{History, Hop, Spot};
use super::{Cause, Explainer};
use crate::abi::Place;
use crate::number::Number;
use crate::program::{Call, LAYOUT_RULE};

/// The search for a value that was put in the wrong place goes back this many steps.
const RECENT_STEPS: usize = 4000;

/// A value that the partner found to be wrong.
pub struct Wrong<'a> {
    pub piece: Piece,
    /// The call whose argument or result the value is.
    pub call: &'a Call,
    /// The index of that call's crossing.
    pub entry: usize,
}

impl Wrong<'_> {
    /// Returns true for a value that the compiled code returned. Only the first crossing is a call of the compiled
    /// code.
    fn is_answer(&self) -> bool {
        self.entry == 0
    }
}

impl Explainer<'_> {
    pub(super) fn found(&self, spots: &[Spot]) -> Vec<u8> {
        spots.iter().map(|&spot| self.trace.byte(spot)).collect()
    }

    pub(super) fn wrong_value(&self, wrong: &Wrong) -> Cause {
        let history = self.trace.history(wrong.piece.spots[0], self.check.only_copies);
        let cause = self.misread(wrong, &history).or_else(|| self.misplaced(wrong));
        let cause = cause.or_else(|| self.unextended(wrong)).or_else(|| self.garbage_in(wrong.piece.spots[0]));
        let symptom = self.symptom(wrong);
        cause
            .map(|cause| cause.note(symptom.clone()))
            .unwrap_or_else(|| self.of_rule(symptom, self.first_instruction(&history)))
    }

    fn first_instruction(&self, history: &History) -> u32 {
        let step = history.computed_by.or(history.hops.last().map(|hop| hop.step));
        step.map_or_else(|| self.last_jump(), |step| self.trace.steps[step].pc)
    }

    fn symptom(&self, wrong: &Wrong) -> String {
        let Piece { number, number_spots, subject, .. } = &wrong.piece;
        let bits = self.found(number_spots).into_iter().rev().fold(0, |high, byte| high << 8 | u64::from(byte));
        // A narrow integer is passed as a whole word.
        let ty = if number_spots.len() < 4 { number.ty } else { number.ty.promoted() };
        let found = Number::from_bits(ty, bits);
        let subject = subject.split_once(" word of ").map_or(subject.as_str(), |(_, whole)| whole);
        let call = self.shown_call();
        match subject {
            "the result" => format!("{call} returns {found}, and not {number}"),
            _ if wrong.is_answer() => format!("after {call}, {subject} is {found}, and not {number}"),
            _ => format!("{call} calls `{}` with {found} as {subject}, and not {number}", wrong.call.function),
        }
    }

    /// Lists every piece that the partner has handed over, with its call, the crossing of that call, and the crossing
    /// at which it was handed over.
    fn pieces_from_partner(&self) -> Vec<(Piece, &Call, usize, usize)> {
        let (call, crossings) = (&self.check.call, &self.trace.crossings);
        let arguments = pieces::arguments(call, &self.abi.layout(call), &crossings[0]);
        let mut pieces_from_partner: Vec<_> = arguments.into_iter().map(|piece| (piece, call, 0, 0)).collect();
        for entry in (1..crossings.len() - 1).step_by(2) {
            if let Some(call) = self.callbacks_at(entry).next().filter(|_| self.callbacks_at(entry).count() == 1) {
                let answers = pieces::answers(call, &self.abi.layout(call), &crossings[entry]);
                pieces_from_partner.extend(answers.into_iter().map(|piece| (piece, call, entry, entry + 1)));
            }
        }
        pieces_from_partner
    }

    /// Explains a value that is a copy of something that the partner left, but not of the right thing.
    fn misread(&self, wrong: &Wrong, history: &History) -> Option<Cause> {
        let is_source = |piece: &Piece| {
            piece.number == wrong.piece.number && piece.bytes.iter().zip(&wrong.piece.bytes).all(|(a, b)| a == b)
        };
        let (source_piece, call, entry, given) =
            self.pieces_from_partner().into_iter().find(|(piece, ..)| is_source(piece))?;
        let right = source_piece.spots[0];
        let subject = self.subject(&source_piece, call, entry);
        if let Some(within) = source_piece.within.as_ref().filter(|within| within.offset > 0 && self.check.only_copies)
        {
            let found = self.found(&wrong.piece.spots[..source_piece.bytes.len()]);
            let read = within.bytes.windows(found.len()).position(|window| window == found);
            if let Some(read) = read.filter(|&read| read != within.offset) {
                let message = format!("{subject} is read from byte {read}; o32 puts it at byte {}", within.offset);
                return Some(Cause::new(message, self.first_instruction(history)).note(LAYOUT_RULE.to_owned()));
            }
        }
        let origin = history.hops.last().filter(|_| self.check.only_copies && history.computed_by.is_none())?;
        // A function may store an argument register in its home slot, and then mistake that slot for another argument.
        let stack_pointer = self.trace.crossings[entry].stack_pointer();
        let is_incoming = |spot| matches!(spot, Spot::Memory(address) if address >= stack_pointer);
        let from_stack = history.hops.iter().find(|hop| is_incoming(hop.from) && is_incoming(right) && entry == 0);
        let hop = from_stack.unwrap_or(origin);
        let is_in_time = self.trace.crossing_before(hop.step) == given || self.is_untouched(hop.from, given, hop.step);
        if !is_in_time || hop.from == right {
            return None;
        }
        let pc = self.trace.steps[hop.step].pc;
        let (from, to) = (self.name(hop.from, entry), self.placed(right, entry));
        let cause = Cause::new(format!("{subject} is read from {from}; {} puts it {to}", self.abi.name()), pc);
        (hop.from.word() != right.word()).then(|| self.with_hints(cause, call, [hop.from, right]))
    }

    /// Returns true if nothing has written `spot` between a crossing and a step.
    fn is_untouched(&self, spot: Spot, crossing: usize, step: usize) -> bool {
        self.trace.last_write(spot, step).is_none_or(|writer| writer < self.trace.crossings[crossing].step)
    }

    /// Explains a right value that was put in the wrong place.
    fn misplaced(&self, wrong: &Wrong) -> Option<Cause> {
        let (piece, steps) = (&wrong.piece, &self.trace.steps);
        let by_compiled = |spot| self.trace.last_write(spot, steps.len()).filter(|&step| !steps[step].is_partner);
        if let Some(cause) = self.result_elsewhere(wrong) {
            return Some(cause);
        }
        if !self.check.only_copies && by_compiled(piece.spots[0]).is_some() {
            return None;
        }
        let subject = self.subject(piece, wrong.call, wrong.entry);
        if let Some(Within { spots: all, offset, .. }) = piece.within.as_ref().filter(|within| within.offset > 0) {
            let found = self.found(all).windows(piece.bytes.len()).position(|window| window == piece.bytes);
            if let Some(at) = found {
                let pc = by_compiled(all[at]).map_or_else(|| self.last_jump(), |step| steps[step].pc);
                let message = format!("{subject} is put at byte {at}; o32 puts it at byte {offset}");
                return Some(Cause::new(message, pc).note(LAYOUT_RULE.to_owned()));
            }
        }
        // A small number may turn up anywhere by chance.
        let is_distinctive = piece.bytes.len() == 4 && piece.bytes[1..] != [0; 3] && piece.bytes[1..] != [0xff; 3];
        let recent = steps.iter().rev().take(RECENT_STEPS).filter(|step| !step.is_partner && is_distinctive);
        let mut written = recent.flat_map(|step| step.written().into_iter().map(|spot| (step.pc, spot)));
        let is_scratch = |spot| spot == Spot::Register(Resource::integer(Reg::AT), 0);
        let holds_it =
            |spot: Spot| !is_scratch(spot) && self.found(&[0, 1, 2, 3].map(|byte| spot.plus(byte))) == piece.bytes;
        let (pc, spot) = written.find(|&(_, spot)| holds_it(spot))?;
        // Static data that holds the wrong bytes says nothing about where a value was passed.
        if matches!(piece.spots[0], Spot::Memory(address) if self.trace.is_static(address)) && !wrong.is_answer() {
            return None;
        }
        let verb = if wrong.is_answer() { "left" } else { "passed" };
        let [at, to] = [spot, piece.spots[0]].map(|spot| self.placed(spot, wrong.entry));
        let cause = Cause::new(format!("{subject} is {verb} {at}; {} puts it {to}", self.abi.name()), pc);
        Some(self.with_hints(cause, wrong.call, [spot, piece.spots[0]]))
    }

    /// Explains a right result that was put in another register, after the function last wrote its result register (if
    /// it ever did).
    fn result_elsewhere(&self, wrong: &Wrong) -> Option<Cause> {
        let (piece, right) = (&wrong.piece, wrong.piece.spots[0]);
        if !wrong.is_answer() || piece.number_spots.len() != 4 || !matches!(right, Spot::Register(..)) {
            return None;
        }
        let later =
            self.trace.steps.iter().rev().filter(|step| !step.is_partner).take_while(|step| !step.writes(right));
        let mut written = later.flat_map(|step| step.instruction.writes().iter().map(|register| (step.pc, register)));
        let volatile = self.abi.volatile();
        let (pc, register) = written.find(|&(_, register)| {
            volatile.contains(&register)
                && self.found(&[0, 1, 2, 3].map(|byte| Spot::Register(register, byte))) == piece.bytes
        })?;
        let message =
            format!("the result is left in {register}; {} puts it {}", self.abi.name(), self.placed(right, 0));
        Some(Cause::new(message, pc))
    }

    /// Explains a narrow integer that has the right bytes, but the wrong ones above them.
    fn unextended(&self, wrong: &Wrong) -> Option<Cause> {
        let (piece, ty) = (&wrong.piece, wrong.piece.number.ty);
        let (found, size) = (self.found(&piece.spots), ty.size() as usize);
        if piece.within.is_some() || size >= 4 || found[..size] != piece.bytes[..size] {
            return None;
        }
        let word = u32::from_le_bytes(found.try_into().ok()?);
        let (subject, name) = (self.subject(piece, wrong.call, wrong.entry), ty.name());
        let how = if ty.is_signed() { format!("`{name}` by its sign") } else { format!("`{name}` with zeros") };
        let pc = self.first_instruction(&self.trace.history(piece.spots[0], false));
        Some(Cause::new(format!("{subject} is {word:#010x}; {} extends {how} to a whole word", self.abi.name()), pc))
    }

    /// Explains a value that was computed from garbage that the partner had the right to leave.
    pub(super) fn garbage_in(&self, spot: Spot) -> Option<Cause> {
        self.trace.inputs_of(spot).into_iter().find_map(|hop| self.garbage(hop))
    }

    fn garbage(&self, hop: Hop) -> Option<Cause> {
        let writer = self.trace.last_write(hop.from, hop.step).filter(|&step| step >= self.trace.crossings[0].step);
        let entry = writer.map_or(0, |step| self.trace.crossing_before(step));
        let call = if entry == 0 { &self.check.call } else { self.callbacks_at(entry).next()? };
        let (layout, crossing) = (self.abi.layout(call), &self.trace.crossings[entry]);
        let given = if entry == 0 { pieces::arguments } else { pieces::answers };
        let mut places = layout.result.clone();
        if entry == 0 {
            // Position-independent code finds its own address in `$t9`.
            let own_address = self
                .image
                .is_position_independent(crossing.target)
                .then_some(Place::Register(Resource::integer(Reg::T9)));
            places = layout.arguments.concat().into_iter().chain(layout.result_address).chain(own_address).collect();
        }
        let is_promised = match hop.from {
            Spot::Register(register, _) => {
                !self.abi.volatile().contains(&register) && ![Resource::HI, Resource::LO].contains(&register)
            }
            Spot::Memory(_) => false,
        };
        let spots = given(call, &layout, crossing).into_iter().flat_map(|piece| piece.spots);
        let mut spots = spots.chain(places.iter().map(|&place| crossing.spot(place)));
        if is_promised || spots.any(|spot| spot.word() == hop.from.word()) {
            return None;
        }
        let (place, function, abi) = (self.name(hop.from, entry), &call.function, self.abi.name());
        let message = match hop.from {
            Spot::Memory(address) if self.trace.is_static(address) => return None,
            Spot::Memory(address) if address < crossing.stack_pointer() && entry == 0 => return None,
            _ if entry == 0 => format!("`{function}` takes a value from {place}, where {abi} passes it nothing"),
            Spot::Memory(address) if address < crossing.stack_pointer() => {
                format!(
                    "a value is kept at {place} across the call of `{function}`; the stack below $sp is the callee's"
                )
            }
            Spot::Memory(_) => format!(
                "a value is kept at {place} across the call of `{function}`; {abi} gives the callee the {} bytes at $sp",
                layout.owned_bytes
            ),
            Spot::Register(..) => {
                format!(
                    "a value is kept in {place} across the call of `{function}`; {abi} lets the callee change {place}"
                )
            }
        };
        let cause = Cause::new(message, self.trace.steps[hop.step].pc);
        Some(if entry == 0 { cause } else { cause.note_at("this is the call", self.jump_before(crossing)) })
    }

    fn subject(&self, piece: &Piece, call: &Call, entry: usize) -> String {
        let is_result = piece.subject.ends_with("the result");
        if entry > 0 && is_result { format!("{} of `{}`", piece.subject, call.function) } else { piece.subject.clone() }
    }

    fn with_hints(&self, mut cause: Cause, call: &Call, spots: [Spot; 2]) -> Cause {
        if spots.iter().any(|spot| matches!(*spot, Spot::Memory(address) if !self.trace.is_static(address))) {
            cause = cause.note("these offsets count from $sp as it is at the call".to_owned());
        }
        if self.abi.layout(call).result_address.is_some() {
            cause = cause.note("the address for a structure result is passed before all the arguments".to_owned());
        }
        if call.is_variadic {
            cause = cause.note("a variadic function gets no argument in a floating-point register".to_owned());
        }
        cause
    }

    /// Names a spot as assembly would write it at the call whose crossing is `entry`.
    pub(super) fn name(&self, spot: Spot, entry: usize) -> String {
        match spot.word() {
            Spot::Register(register, _) => register.to_string(),
            Spot::Memory(address) if self.trace.is_static(address) => "the memory that the caller provides".to_owned(),
            Spot::Memory(address) => {
                format!("{}($sp)", address.wrapping_sub(self.trace.crossings[entry].stack_pointer()) as i32)
            }
        }
    }

    fn placed(&self, spot: Spot, entry: usize) -> String {
        let name = self.name(spot, entry);
        format!("{} {name}", if name.ends_with(')') { "at" } else { "in" })
    }
}
