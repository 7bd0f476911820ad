//! The terminators that end blocks, and the edges between blocks.

use super::{BlockId, Call, Operand};
use crate::scalar::{Comparison, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the condition holds.
    Branch {
        condition: Condition,
        edges: [Edge; 2],
        /// The probability of the first edge, if a profile, the programmer or a pass has given one.
        probability: Option<f32>,
    },
    /// Chooses an edge by an `I32` or an `I64`. It takes the first edge if no case holds the value.
    Switch {
        value: Operand,
        cases: Vec<Case>,
        edges: Vec<Edge>,
    },
    /// There is an edge to each block with a label.
    ComputedGoto {
        address: Operand,
        edges: Vec<Edge>,
    },
    /// A function that has a result type may still return no value. Its result is then unspecified.
    Return(Option<Operand>),
    /// Returns what the call returns, and must leave no record behind.
    TailCall(Box<Call>),
    /// Stops the program with the fault `trap`.
    Trap,
    /// Control never comes here, as after a call that does not return.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: BlockId,
    /// The value for each of the target's parameters.
    pub arguments: Vec<Operand>,
}

impl From<BlockId> for Edge {
    fn from(target: BlockId) -> Self {
        Self { target, arguments: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub comparison: Comparison,
    pub left: Operand,
    pub right: Operand,
}

impl Condition {
    /// Returns the condition that an `I32` is not 0.
    pub fn nonzero(value: Operand) -> Self {
        Self { comparison: Comparison::Ne, left: value, right: Operand::int(0) }
    }

    pub fn swapped(self) -> Self {
        Self { comparison: self.comparison.swapped(), left: self.right, right: self.left }
    }

    /// Returns the opposite condition, for operands of type `ty`.
    pub fn negated(self, ty: Type) -> Self {
        Self { comparison: self.comparison.negated(ty), ..self }
    }
}

/// The values from `low` to `high` as signed numbers. A switch's cases rise and do not overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    /// An index into the switch's edges.
    pub edge: usize,
    /// How likely the case is, if a profile has measured that. The default has what the cases leave.
    pub probability: Option<f32>,
}

impl Case {
    /// Returns the index of the edge that a switch with these cases takes.
    pub fn choose(cases: &[Self], value: i64) -> usize {
        let found = cases.get(cases.partition_point(|case| case.high < value));
        found.filter(|case| case.low <= value).map_or(0, |case| case.edge)
    }
}

/// Lists the edges and operands of each terminator once, for both shared and mutable visits.
macro_rules! parts {
    ($edges:ident, $inputs:ident, $operands:ident, $one:ident $(, $mutable:tt)?) => {
        pub fn $edges(&$($mutable)? self) -> &$($mutable)? [Edge] {
            match self {
                Self::Jump(edge) => std::slice::$one(edge),
                Self::Branch { edges, .. } => edges,
                Self::Switch { edges, .. } | Self::ComputedGoto { edges, .. } => edges,
                Self::Return(_) | Self::TailCall(_) | Self::Trap | Self::Unreachable => &$($mutable)? [],
            }
        }

        /// Visits the operands that are not arguments of edges.
        pub fn $inputs(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
            match self {
                Self::Branch { condition: Condition { left, right, .. }, .. } => [left, right].into_iter().for_each(visit),
                Self::Switch { value, .. } | Self::ComputedGoto { address: value, .. } | Self::Return(Some(value)) => {
                    visit(value);
                }
                Self::TailCall(call) => {
                    visit(&$($mutable)? call.callee);
                    (&$($mutable)? call.arguments).into_iter().for_each(visit);
                }
                Self::Jump(_) | Self::Return(None) | Self::Trap | Self::Unreachable => {}
            }
        }

        pub fn $operands(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
            self.$inputs(&mut visit);
            for edge in self.$edges() {
                (&$($mutable)? edge.arguments).into_iter().for_each(&mut visit);
            }
        }
    };
}

impl Terminator {
    parts!(edges, for_each_input, for_each_operand, from_ref);
    parts!(edges_mut, for_each_input_mut, for_each_operand_mut, from_mut, mut);

    pub fn branch(condition: Condition, then: impl Into<Edge>, otherwise: impl Into<Edge>) -> Self {
        Self::Branch { condition, edges: [then.into(), otherwise.into()], probability: None }
    }

    /// Returns the probability that a branch takes this edge, if one has been given.
    pub fn known_chance(&self, edge: usize) -> Option<f32> {
        let Self::Branch { probability, .. } = *self else { return None };
        probability.map(|first| if edge == 0 { first } else { 1.0 - first })
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Self::TailCall(call) = self { Some(call) } else { None }
    }
}
