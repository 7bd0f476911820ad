//! Run-time disambiguation: one test before a loop shows that some of its accesses stay apart, where the types and the
//! objects cannot. If the test fails, the original loop makes all the trips.
//!
//! Two streams with the same step keep their distance, so only that is tested. For any other two, the test covers all
//! that each goes through in the whole loop.

use std::ops::Range;

use super::Shape;
use super::counters::Test;
use super::innermost::Candidate;
use super::streams::{Reference, Stream};
use crate::opt::analysis::{Definitions, Linear};
use crate::opt::edit::Appender;
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{Condition, Edge, Function, Operand, Terminator};

/// At most this many pairs of streams are compared.
const MAX_HAZARDS: usize = 6;
/// A step that is not short must have at most this many bits, and so must the trips. Then their product cannot wrap.
const FACTOR_BITS: i32 = 15;
/// The probability that the test fails.
const FAILING: f32 = 0.02;

/// Two streams, and the distances from the second to the first at which their accesses could meet.
#[derive(Clone)]
struct Hazard {
    streams: [Stream; 2],
    distances: Range<i64>,
}

impl Hazard {
    fn keeps_distance(&self) -> bool {
        let [first, second] = self.streams.map(|stream| stream.short_step());
        first.is_some() && first == second
    }
}

#[derive(Clone)]
pub struct Guard<'a> {
    definitions: &'a Definitions,
    test: Option<Test>,
    hazards: Vec<Hazard>,
}

impl<'a> Guard<'a> {
    pub fn new(candidate: Candidate<'a>) -> Self {
        Self { definitions: candidate.definitions, test: candidate.exact_test(), hazards: Vec::new() }
    }

    /// Estimates the instructions of the test.
    pub fn size(&self) -> u32 {
        let for_range = |stream: &Stream| if stream.short_step().is_some() { 4 } else { 8 };
        let size =
            |hazard: &Hazard| if hazard.keeps_distance() { 4 } else { hazard.streams.iter().map(for_range).sum() };
        self.hazards.iter().map(size).sum()
    }

    /// Makes sure that `second`, so many trips later, touches nothing that `first` does. Returns `None` if no test can.
    pub fn keep_apart(&mut self, first: &Reference, second: &Reference, trips: u32) -> Option<()> {
        if let Some(meets) = first.meets_after(second, trips) {
            return (!meets).then_some(());
        }
        let (one, other, distances) = first.distances(second)?;
        let mut hazard = Hazard { streams: [one, other], distances };
        let Range { start, end } = hazard.distances;
        if one == other {
            // A stream misses its own earlier trips if its step is long enough.
            let reach = start.abs().max(end.abs());
            hazard =
                Hazard { streams: [one.step, Operand::int(0)].map(Stream::fixed_at), distances: -reach..reach + 1 };
        } else if hazard.keeps_distance() {
            let lead = i64::from(trips) * i64::from(other.short_step()?);
            hazard.distances = start + lead..end + lead;
        } else {
            self.test?;
        }
        self.add(hazard)
    }

    fn add(&mut self, mut hazard: Hazard) -> Option<()> {
        if !hazard.streams.is_sorted() {
            hazard.streams.reverse();
            hazard.distances = 1 - hazard.distances.end..1 - hazard.distances.start;
        }
        if let Some(place) = self.hazards.iter().position(|known| known.streams == hazard.streams) {
            let (known, new) = (self.hazards.remove(place).distances, hazard.distances);
            hazard.distances = known.start.min(new.start)..known.end.max(new.end);
        }
        let is_narrow = hazard.distances.end - hazard.distances.start < 1 << FACTOR_BITS;
        self.hazards.push(hazard);
        (is_narrow && self.hazards.len() <= MAX_HAZARDS).then_some(())
    }

    /// Appends the test. Its result is not 0 if some accesses may meet.
    pub fn emit(&self, out: &mut Appender) -> Operand {
        let mut failed = Operand::int(0);
        for hazard in &self.hazards {
            let [to, from] =
                hazard.streams.map(|Stream { terms, .. }| Linear::from(terms[0]).plus(&terms[1].into(), 1));
            let Range { start, end } = hazard.distances;
            let mut beyond_least = to.plus(&from, -1).offset((start as i32).wrapping_neg());
            let mut length = Linear::default().offset((end - start) as i32);
            if let Some(test) = self.test.filter(|_| !hazard.keeps_distance()) {
                let repeats = test.emit_repeats(out, self.definitions);
                for (stream, is_first) in hazard.streams.into_iter().zip([true, false]) {
                    // The span counts toward the least distance if the first stream rises, or the second falls.
                    let (span, lowering) = match stream.short_step() {
                        Some(step) => {
                            let span = Linear::from(repeats).times(step.abs());
                            (span.clone(), span.times(i32::from((step > 0) == is_first)))
                        }
                        None => {
                            let sign = out.binary(BinaryOp::ShiftRight, stream.step, Operand::int(31));
                            let flipped = out.binary(BinaryOp::Xor, stream.step, sign);
                            let stride = out.binary(BinaryOp::Sub, flipped, sign);
                            let factors = out.binary(BinaryOp::Or, repeats, stride);
                            let excess = out.binary(BinaryOp::ShiftRightUnsigned, factors, Operand::int(FACTOR_BITS));
                            failed = out.binary(BinaryOp::Or, failed, excess);
                            let span = out.binary(BinaryOp::Mul, repeats, stride);
                            let fall = Linear::from(out.binary(BinaryOp::And, span, sign));
                            (span.into(), if is_first { Linear::from(span).plus(&fall, -1) } else { fall })
                        }
                    };
                    beyond_least = beyond_least.plus(&lowering, 1);
                    length = length.plus(&span, 1);
                }
            }
            let [beyond_least, length] = [beyond_least, length].map(|sum| sum.emit(out));
            let is_close = out.binary(BinaryOp::Compare(Comparison::LtU), beyond_least, length);
            failed = out.binary(BinaryOp::Or, failed, is_close);
        }
        failed
    }

    /// Makes the loop's preheader go to `instead` if the test passes.
    pub fn divert(&self, function: &mut Function, shape: Shape, instead: Edge) {
        let failed = self.emit(&mut Appender { function, block: shape.preheader });
        let edges = [shape.entry_edge(function).clone(), instead];
        function.blocks[shape.preheader].terminator =
            Terminator::Branch { condition: Condition::nonzero(failed), edges, probability: Some(FAILING) };
    }
}
