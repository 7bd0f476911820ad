//! Makes a first choice of the gaps to keep, by Belady's rule: when registers run out, evict the value that is read
//! last.
//!
//! ```text
//! K = 2
//! write a
//! write b
//! write c     a and b hold the registers, and a is read later than b, so a is evicted
//! read b, c
//! read a
//! ```
//!
//! The choice only has to fit. It may keep a value that is evicted further on before anything reads it, and it places
//! no loads or stores. [`super::plan`] deals with both.

use super::distance;
use super::timeline::{GapId, Start, Timeline};
use crate::graph::Flow;
use crate::ids::Table;
use crate::mips::code::{BlockId, Register};
use crate::regalloc::interference::Interference;
use crate::regalloc::{Candidate, Job, candidates};

/// Returns, for each gap, whether it is kept.
pub fn choose(job: &Job, flow: &Flow, timeline: &Timeline) -> Table<GapId, bool> {
    if everything_fits(timeline) {
        return Table::filled(true, timeline.gaps.len());
    }
    let mut write_frequency = Table::filled(0.0, timeline.constants.len());
    for gap in timeline.gaps.values().filter(|gap| gap.starts_with_new_value() && gap.start != Start::Constant) {
        write_frequency[gap.value] += timeline.frequency[gap.block];
    }
    let mut evictor = Evictor {
        job,
        flow,
        timeline,
        candidates: if job.heuristic.is_some() || job.policy.is_some() { measure(job) } else { Table::new() },
        beyond: distance::beyond_gaps(flow, timeline),
        is_stored: Table::filled(false, write_frequency.len()),
        write_frequency,
        kept: Table::filled(false, timeline.gaps.len()),
    };
    timeline.order.iter().for_each(|&block| evictor.walk(block));
    evictor.kept
}

fn everything_fits(timeline: &Timeline) -> bool {
    let mut change = vec![0; timeline.room.len() + 1];
    for gap in timeline.gaps.values() {
        change[gap.points.start] += 1;
        change[gap.points.end] -= 1;
    }
    let mut overlapping = 0;
    timeline.room.iter().zip(change).all(|(&room, change)| {
        overlapping += change;
        overlapping <= room
    })
}

fn measure(job: &Job) -> Table<Register, Candidate> {
    let graph = Interference::of(job.function, &job.liveness);
    let mut candidates = candidates::measure(job);
    for (value, candidate) in candidates.iter_mut() {
        candidate.degree = graph.degree(value, job.colours(value)) as f64;
    }
    candidates
}

struct Evictor<'a> {
    job: &'a Job<'a>,
    flow: &'a Flow,
    timeline: &'a Timeline,
    /// The measurements of each value. The table is empty unless a heuristic or a policy needs them.
    candidates: Table<Register, Candidate>,
    beyond: Table<GapId, f32>,
    write_frequency: Table<Register, f32>,
    /// This is true for a value that has been evicted since it was last written, so that its store is already paid for.
    is_stored: Table<Register, bool>,
    kept: Table<GapId, bool>,
}

impl Evictor<'_> {
    fn walk(&mut self, block: BlockId) {
        let Timeline { gaps, room, points, .. } = self.timeline;
        let mut held = self.held_on_entry(block);
        held.iter().for_each(|&gap| self.kept[gap] = true);
        let mut coming = self.timeline.gaps_in(block).skip_while(|&gap| gaps[gap].start == Start::Entry).peekable();
        for point in points[block].clone() {
            while let Some(gap) = coming.next_if(|&gap| gaps[gap].points.start == point) {
                self.kept[gap] = true;
                self.is_stored[gaps[gap].value] &= !gaps[gap].starts_with_new_value();
                held.push(gap);
            }
            held.retain(|&gap| gaps[gap].points.end > point);
            while held.len() as i32 > room[point] {
                let gap = held.swap_remove(self.victim(&held, point));
                self.kept[gap] = false;
                self.is_stored[gaps[gap].value] = true;
            }
        }
    }

    /// Returns the gaps that start the block in registers. A loop header starts with all its live values, and the walk
    /// then evicts the least wanted. Any other block keeps the values that most often arrive in registers.
    fn held_on_entry(&self, block: BlockId) -> Vec<GapId> {
        let is_usually_held = |&gap: &GapId| {
            let links = self.timeline.links_to.of(gap).iter().filter(|link| link.from < gap);
            links.map(|link| if self.kept[link.from] { link.frequency } else { -link.frequency }).sum::<f32>() >= 0.0
        };
        let is_header = self.flow.loops.is_header(block);
        self.timeline.entering(block).filter(|gap| is_header || is_usually_held(gap)).collect()
    }

    /// Returns the index in `held` of the gap to evict.
    fn victim(&self, held: &[GapId], point: usize) -> usize {
        let candidates = || held.iter().map(|&gap| self.candidate(gap, point)).collect::<Vec<_>>();
        self.job.policy.and_then(|_| self.job.ask_policy(&candidates())).unwrap_or_else(|| {
            let worth = held.iter().map(|&gap| self.worth(gap, point)).enumerate();
            worth.min_by(|a, b| a.1.total_cmp(&b.1)).expect("an instruction needs more registers than there are").0
        })
    }

    fn distance(&self, id: GapId, point: usize) -> f32 {
        (self.timeline.gaps[id].points.end - point) as f32 / 2.0 + self.beyond[id]
    }

    fn candidate(&self, id: GapId, point: usize) -> Candidate {
        Candidate { distance: self.distance(id, point).into(), ..self.candidates[self.timeline.gaps[id].value] }
    }

    /// Scores a gap, and the lowest score is evicted. Without a heuristic, the score is the cost of the eviction
    /// divided by the number of instructions for which it frees a register.
    fn worth(&self, id: GapId, point: usize) -> f64 {
        if let Some(heuristic) = self.job.heuristic {
            let candidate = self.candidate(id, point);
            return self.job.checked_score(heuristic.score(&candidate), &candidate);
        }
        let (gap, distance) = (&self.timeline.gaps[id], self.distance(id, point));
        let store = match self.is_stored[gap.value] {
            true => 0.0,
            false => (self.write_frequency[gap.value] / self.timeline.frequency[gap.block]).min(1.0),
        };
        ((self.timeline.fetch_cost(gap.value) + store) / distance).into()
    }
}
