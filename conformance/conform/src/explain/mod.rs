//! Works back from a trap in the partner to the rule that was broken, and to the compiler's instruction that broke it.
//!
//! The case is run again, with every instruction of the failing check recorded. A wrong value is then followed back
//! through the moves, loads and stores that carried it, to the place where the compiled code first picked it up.
//!
//! ```text
//! pick_5:  lw   $t0, 0($sp)      3. so argument 5 is read from 0($sp), and o32 puts it at 16($sp)
//!          move $v0, $t0         2. which was copied from $t0
//!          jr   $ra              1. the partner finds a wrong $v0
//! ```

mod pieces;
mod trace;
mod values;

use mipskit_assembler::Image;
use mipskit_isa::{Reg, Resource};

pub use self::trace::Trace;
use self::trace::{Crossing, Spot};
use self::values::Wrong;
use crate::abi::Abi;
use crate::partner::Site;
use crate::program::{Call, Check, Datum};

/// A call with longer arguments than this is shown by its name alone.
const MAX_SHOWN_CALL: usize = 90;

pub struct Cause {
    pub message: String,
    /// The compiler's instruction that is to blame.
    pub pc: u32,
    pub notes: Vec<(String, Option<u32>)>,
    /// The message names a rule of the convention. Otherwise all that is known is that a value is wrong.
    pub is_about_convention: bool,
}

impl Cause {
    pub fn new(message: String, pc: u32) -> Self {
        Self { message, pc, notes: Vec::new(), is_about_convention: true }
    }

    fn note(mut self, note: String) -> Self {
        self.notes.push((sentence(&note), None));
        self
    }

    fn note_at(mut self, note: &str, pc: u32) -> Self {
        self.notes.push((note.to_owned(), Some(pc)));
        self
    }
}

/// Restyles a sentence for a message, with a small first letter and no full stop.
pub fn sentence(text: &str) -> String {
    let (first, rest) = text.trim_end_matches('.').split_at(1);
    first.to_lowercase() + rest
}

pub fn shown_call(call: &Call) -> String {
    let text = Some(call.to_string()).filter(|text| text.len() <= MAX_SHOWN_CALL);
    format!("`{}`", text.as_ref().unwrap_or(&call.function))
}

pub struct Explainer<'a> {
    pub image: &'a Image,
    pub abi: &'a Abi,
    pub check: &'a Check,
    pub trace: &'a Trace<'a>,
}

impl Explainer<'_> {
    /// Finds the cause of a trap at `site` in the partner.
    pub fn cause(&self, site: &Site) -> Option<Cause> {
        let (function, abi) = (&self.check.call.function, self.abi.name());
        let (entry, latest) = (&self.trace.crossings[0], self.trace.crossings.last()?);
        let layout = self.abi.layout(&self.check.call);
        let of_register = |register| self.last_writer(Spot::Register(register, 0));
        let stack_pointer = Resource::integer(Reg::SP);
        let (message, pc) = match site {
            Site::Answer => return self.wrong_answer(),
            Site::Arguments(callee) => return Some(self.wrong_arguments(callee)),
            Site::Callback(index) => return Some(self.missing_call(&self.check.callbacks[*index])),
            // A wrong `$sp` makes any word of the stack look wrong.
            Site::StackPointer | Site::CallersStack if self.stack_error() != 0 => {
                let (bytes, side) = (self.stack_error().abs(), if self.stack_error() < 0 { "low" } else { "high" });
                let rule = match layout.popped_bytes {
                    0 => "leave $sp as it found it".to_owned(),
                    popped => format!("pop {popped} bytes"),
                };
                let message =
                    format!("`{function}` returns with $sp {bytes} bytes too {side}; {abi} has the callee {rule}");
                (message, of_register(stack_pointer))
            }
            Site::CallersStack => {
                let (spot, owned) = (self.last_probe()?, layout.owned_bytes);
                let place = self.name(spot, 0);
                let message = format!(
                    "the caller's word at {place} is overwritten; {abi} gives `{function}` only {owned} bytes at $sp"
                );
                (message, self.last_writer(spot))
            }
            Site::Saved(register) => {
                if let Some(cause) = self.lost_save(*register) {
                    return Some(cause);
                }
                let message =
                    format!("`{function}` returns with {register} changed; {abi} has the callee save and restore it");
                (message, of_register(*register))
            }
            Site::Guard => {
                let message = format!("`{function}` stores outside the object whose address it was given");
                (message, self.last_writer(self.last_probe()?))
            }
            Site::ResultAddress => {
                let place = self.name(entry.spot(layout.result[0]), 0);
                let message = format!(
                    "`{function}` does not return the address of its structure result; {abi} puts it in {place}"
                );
                (message, self.last_jump())
            }
            Site::RoundingMode => {
                (format!("`{function}` returns with the floating-point rounding mode changed"), self.last_jump())
            }
            Site::Alignment => {
                let (alignment, found) = (self.abi.convention.alignment, latest.stack_pointer());
                let message = format!(
                    "$sp is {} bytes past a multiple of {alignment} at a call; {abi} keeps it aligned",
                    found % alignment
                );
                (message, self.last_jump())
            }
            Site::ControlLink => {
                (format!("$fp is not pushed before the arguments of a call, as {abi} has it"), self.last_jump())
            }
            Site::StoreResult => {
                let layout = self.abi.layout(self.callbacks_at(self.trace.crossings.len() - 1).next()?);
                let place = self.name(latest.spot(layout.result_address?), self.trace.crossings.len() - 1);
                let message = format!("no aligned address is passed for a structure result; {abi} puts it in {place}");
                (message, self.last_jump())
            }
            Site::Call(_) | Site::StackPointer | Site::Other => return None,
        };
        Some(Cause::new(message, pc).note(format!("in the call {}", self.shown_call())))
    }

    /// Explains a register that was restored, but from a stack word that a partner function had the right to change.
    fn lost_save(&self, register: Resource) -> Option<Cause> {
        let spot = Spot::Register(register, 0);
        let from = self.trace.history(spot, false).hops.last()?.from;
        let cause = self.garbage_in(spot).filter(|_| matches!(from, Spot::Memory(_)))?;
        Some(cause.note(format!("so `{}` returns with {register} changed", self.check.call.function)))
    }

    fn shown_call(&self) -> String {
        shown_call(&self.check.call)
    }

    /// Returns by how many bytes `$sp` was too high when the function returned.
    fn stack_error(&self) -> i32 {
        let [entry, exit] = [0, self.trace.crossings.len() - 1].map(|at| self.trace.crossings[at].stack_pointer());
        exit.wrapping_sub(entry).wrapping_sub(self.abi.layout(&self.check.call).popped_bytes) as i32
    }

    /// Returns the byte that the partner has just loaded and found changed.
    fn last_probe(&self) -> Option<Spot> {
        self.trace.steps.iter().rfind(|step| step.is_load()).map(|step| Spot::Memory(step.address))
    }

    /// Returns the compiler's last instruction that wrote to the word of `spot`.
    fn last_writer(&self, spot: Spot) -> u32 {
        let steps = self.trace.steps.iter().rev().filter(|step| !step.is_partner);
        let writer = steps.clone().find(|step| step.writes(spot));
        let writer = writer.or_else(|| steps.clone().find(|step| (1..4).any(|byte| step.writes(spot.plus(byte)))));
        writer.map_or_else(|| self.last_jump(), |step| step.pc)
    }

    /// Returns the call or return with which control last left the compiled code.
    fn last_jump(&self) -> u32 {
        let crossing = self.trace.crossings.iter().rfind(|crossing| crossing.is_into_partner);
        crossing.map_or(self.trace.crossings[0].target, |crossing| self.jump_before(crossing))
    }

    fn jump_before(&self, crossing: &Crossing) -> u32 {
        crossing.last_pc - if self.image.delay_slots { 4 } else { 0 }
    }

    /// Returns the calls that the check expects of the function that was entered at a crossing.
    fn callbacks_at(&self, crossing: usize) -> impl Iterator<Item = &Call> {
        let names = self.image.symbols_at(self.trace.crossings[crossing].target);
        let calls = self.check.callbacks.iter().map(|(call, _)| call);
        calls.filter(|call| names.iter().any(|symbol| symbol.name == call.function))
    }

    fn wrong_answer(&self) -> Option<Cause> {
        let call = &self.check.call;
        let mut pieces = pieces::answers(call, &self.abi.layout(call), &self.trace.crossings[0]).into_iter();
        let piece = pieces.find(|piece| self.found(&piece.spots) != piece.bytes)?;
        Some(self.wrong_value(&Wrong { piece, call, entry: 0 }))
    }

    /// Explains wrong arguments, by comparing them with the likeliest of the calls that have not been made yet.
    fn wrong_arguments(&self, callee: &str) -> Cause {
        let entry = self.trace.crossings.len() - 1;
        let crossing = &self.trace.crossings[entry];
        let due = self
            .check
            .callbacks
            .iter()
            .filter(|(call, times)| call.function == callee && self.times_made(call) < *times);
        let differences = due.map(|(call, _)| {
            let mut pieces = pieces::arguments(call, &self.abi.layout(call), crossing);
            pieces.retain(|piece| self.found(&piece.spots) != piece.bytes);
            (call, pieces)
        });
        // The first argument is often a tag that says which call is meant.
        let distance =
            |pieces: &[pieces::Piece]| (pieces.first().is_some_and(|it| it.subject == "argument 1"), pieces.len());
        let Some((call, pieces)) = differences.min_by_key(|(_, pieces)| distance(pieces)) else {
            let message = format!("{} makes a call of `{callee}` that it should not", self.shown_call());
            return self.of_rule(message, self.last_jump());
        };
        let mut pointers = (1..).zip(call.arguments.iter().zip(self.abi.layout(call).arguments));
        let misaligned = pointers.find_map(|(number, (argument, places))| match argument {
            Datum::Pointer { before, .. } if !crossing.word(places[0]).is_multiple_of(before.align) => {
                Some((number, before.align))
            }
            _ => None,
        });
        match (misaligned, pieces.into_iter().next()) {
            (None, Some(piece)) => self.wrong_value(&Wrong { piece, call, entry }),
            (misaligned, _) => {
                let (number, align) = misaligned.unwrap_or((1, 1));
                let message = format!(
                    "argument {number} of `{callee}` is no multiple of {align}, to which o32 aligns what it points to"
                );
                Cause::new(message, self.last_jump())
            }
        }
    }

    /// Counts how often the partner has accepted a call, as far as the arguments that are passed by value can tell.
    fn times_made(&self, call: &Call) -> u32 {
        let (layout, crossings) = (self.abi.layout(call), &self.trace.crossings);
        let words = call
            .arguments
            .iter()
            .zip(&layout.arguments)
            .flat_map(|(argument, places)| argument.words().into_iter().zip(places));
        let words: Vec<_> = words.collect();
        let is_made = |&entry: &usize| {
            self.callbacks_at(entry).any(|other| other == call)
                && words.iter().all(|&((value, mask), &place)| (crossings[entry].word(place) ^ value) & mask == 0)
        };
        (1..crossings.len() - 1).step_by(2).filter(is_made).count() as u32
    }

    fn missing_call(&self, (call, times): &(Call, u32)) -> Cause {
        let (outer, inner) = (self.shown_call(), shown_call(call));
        let message = match self.times_made(call) {
            0 => format!("{outer} returns without calling {inner}"),
            made => format!("{outer} makes only {made} of its {times} calls of {inner}"),
        };
        self.of_rule(message, self.last_jump())
    }

    fn of_rule(&self, symptom: String, pc: u32) -> Cause {
        Cause { is_about_convention: false, ..Cause::new(format!("{symptom}: {}", sentence(&self.check.rule)), pc) }
    }
}
