//! Tail duplication: a jump to a short piece of code is replaced by a copy of that code. So each case of an interpreter
//! ends with its own dispatch, and each arm of an `if` at the end of a loop with its own test.
//!
//! ```text
//! arm:  …; j tail                   arm: …; addiu i, i, 1; bne i, n, top
//! tail: addiu i, i, 1          =>
//!       bne i, n, top
//! ```

use mipskit_sort::StableSort;

use crate::mips::code::Operation;
use crate::mips::listing::{Listing, Piece, PieceId};

/// A jump that runs at least this often for each call is worth a copy of this many instructions.
const WORTH: [(f32, usize); 4] = [(8.0, 18), (2.0, 12), (0.4, 5), (0.0, 2)];
/// The copies may add this many instructions to a function, and a third of its size.
const ALLOWANCE: usize = 120;
/// Each copy of an indirect jump lists its targets again.
const MAX_TARGETS: usize = 512;

/// `importance` says how much the function's cycles count.
pub fn run(listing: &mut Listing, importance: f32) {
    let mut room = ALLOWANCE + listing.pieces.values().map(size).sum::<usize>() / 3;
    let mut jumps: Vec<PieceId> =
        listing.order().into_iter().filter(|&id| listing.pieces[id].sole_target().is_some()).collect();
    jumps
        .stable_sort_by(|&first, &second| listing.pieces[second].frequency.total_cmp(&listing.pieces[first].frequency));
    for id in jumps {
        let frequency = listing.pieces[id].frequency;
        let limit = WORTH.iter().find(|&&(least, _)| frequency * importance >= least).map_or(0, |&(_, limit)| limit);
        let trace = trace_from(listing, id, limit.min(room));
        room -= trace.iter().map(|&piece| size(&listing.pieces[piece])).sum::<usize>();
        copy_trace(listing, id, &trace);
    }
    join_pieces(listing, importance);
}

/// Makes one piece of two where nothing else leads to the second, or where that is a bare return, whose delay slot the
/// first can fill.
fn join_pieces(listing: &mut Listing, importance: f32) {
    let order = listing.order();
    let ways_in = listing.ways_in(&order);
    for id in order {
        while let Piece { jump: None, next: Some(next), frequency, .. } = listing.pieces[id] {
            let second = &mut listing.pieces[next];
            let is_bare_return = second.body.is_empty() && second.ends_with(|it| matches!(it, Operation::Return(_)));
            let Piece { body, jump, targets, next: after, taken, .. } = match ways_in[next] {
                1 => std::mem::take(second),
                _ if is_bare_return && frequency * importance > WORTH[2].0 => {
                    second.frequency = (second.frequency - frequency).max(0.0);
                    listing.heads.push(next);
                    second.clone()
                }
                _ => break,
            };
            let piece = &mut listing.pieces[id];
            piece.body.extend(body);
            (piece.jump, piece.targets, piece.next, piece.taken) = (jump, targets, after, taken);
        }
    }
}

fn size(piece: &Piece) -> usize {
    piece.instructions().count()
}

fn likelier_successor(piece: &Piece) -> Option<PieceId> {
    if piece.is_branch() && piece.taken > 0.5 { Some(piece.targets[0]) } else { piece.next }
}

/// Returns the pieces to copy for the jump that ends `from`: the likely way to the next jump, or else only to the first
/// branch.
fn trace_from(listing: &Listing, from: PieceId, mut limit: usize) -> Vec<PieceId> {
    let mut trace = Vec::new();
    let mut next = listing.pieces[from].sole_target();
    while let Some(id) = next {
        let piece = &listing.pieces[id];
        let is_fit = id != from
            && !trace.contains(&id)
            && piece.targets.len() <= MAX_TARGETS
            && !piece.jump.is_some_and(|jump| jump.is_call());
        let Some(rest) = limit.checked_sub(size(piece)).filter(|_| is_fit) else { break };
        trace.push(id);
        (limit, next) = (rest, likelier_successor(piece));
    }
    let ends_in_jump = next.is_none() && trace.last().is_some_and(|&last| listing.pieces[last].sole_target().is_none());
    if !ends_in_jump {
        let first_branch = trace.iter().position(|&id| listing.pieces[id].is_branch());
        trace.truncate(first_branch.map_or(if next.is_none() { trace.len() } else { 0 }, |position| position + 1));
    }
    trace
}

fn copy_trace(listing: &mut Listing, mut current: PieceId, trace: &[PieceId]) {
    let mut frequency = listing.pieces[current].frequency;
    for (position, &id) in trace.iter().enumerate() {
        let original = &mut listing.pieces[id];
        original.frequency = (original.frequency - frequency).max(original.frequency / 100.0);
        let Piece { body, jump, targets, next, taken, .. } = original.clone();
        let piece = &mut listing.pieces[current];
        piece.body.extend(body);
        (piece.jump, piece.targets, piece.taken) = (jump, targets, taken);
        let Some(otherwise) = next.filter(|_| piece.is_branch()) else { continue };
        match trace.get(position + 1) {
            Some(&onward) => {
                if onward != otherwise {
                    listing.invert(current, otherwise);
                }
                frequency *= 1.0 - listing.pieces[current].taken;
                current = listing.append(current, Piece { frequency, ..Piece::default() });
            }
            None => current = listing.complete_branch(current, otherwise, None),
        }
    }
}
