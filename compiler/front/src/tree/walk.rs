//! Visits the nodes of a tree, in the order in which they are evaluated.

use super::{Call, Expr, ExprKind, Place, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum Node<'tree> {
    Statement(&'tree Statement),
    Expr(&'tree Expr),
}

pub enum NodeMut<'tree> {
    Statement(&'tree mut Statement),
    Expr(&'tree mut Expr),
}

/// Defines `for_each_child`. It is a macro so that the children of each kind of node are listed only once, for both
/// shared and mutable walks.
macro_rules! children {
    ($node:ident $(, $mutable:tt)?) => {
        impl<'tree> $node<'tree> {
            pub fn for_each_child(self, visit: &mut impl FnMut(Self)) {
                match self {
                    Self::Statement(statement) => Self::statement_children(statement, visit),
                    Self::Expr(expr) => Self::expr_children(expr, visit),
                }
            }

            fn statement_children(statement: &'tree $($mutable)? Statement, visit: &mut impl FnMut(Self)) {
                use StatementKind::*;
                match &$($mutable)? statement.kind {
                    Expr(value) | Switch { value, .. } | ComputedGoto(value) | Return(Some(value)) => visit(Self::Expr(value)),
                    Clear { to: value, .. } | Allocate { size: value, .. } => visit(Self::Expr(value)),
                    Copy { to: first, from: second, .. } | CheckBounds { index: first, length: second } => {
                        visit(Self::Expr(first));
                        visit(Self::Expr(second));
                    }
                    Block(statements) => statements.into_iter().map(Self::Statement).for_each(visit),
                    If { condition, then, otherwise } => {
                        visit(Self::Expr(condition));
                        visit(Self::Statement(then));
                        otherwise.into_iter().for_each(|otherwise| visit(Self::Statement(otherwise)));
                    }
                    Loop { condition, body, .. } => {
                        condition.into_iter().map(Self::Expr).for_each(&mut *visit);
                        visit(Self::Statement(body));
                    }
                    Bind { body, .. } => visit(Self::Statement(body)),
                    TailCall(call) => Self::call_children(call, visit),
                    Label(_) | Goto(_) | Return(None) | SaveStack(_) | RestoreStack(_) | Barrier | Trap | OuterGoto { .. } => {}
                }
            }

            fn expr_children(expr: &'tree $($mutable)? Expr, visit: &mut impl FnMut(Self)) {
                use ExprKind::*;
                match &$($mutable)? expr.kind {
                    Read(Place::Memory(only, _)) | Assign(Place::Local(_), only) | Unary(_, only) | Not(only) | Expected(only, _) => {
                        visit(Self::Expr(only));
                    }
                    Assign(Place::Memory(left, _), right) | Binary(_, left, right) | And(left, right) | Or(left, right) => {
                        visit(Self::Expr(left));
                        visit(Self::Expr(right));
                    }
                    Conditional { condition, then, otherwise } => {
                        [condition, then, otherwise].into_iter().for_each(|part| visit(Self::Expr(part)));
                    }
                    Call(call) => Self::call_children(call, visit),
                    Sequence(statements, value) => {
                        statements.into_iter().map(Self::Statement).for_each(&mut *visit);
                        value.into_iter().for_each(|value| visit(Self::Expr(value)));
                    }
                    Constant(_) | Symbol(_) | LocalAddress(_) | Read(Place::Local(_)) | UnnamedArguments | FrameAddress => {}
                    OuterAddress { .. } | DynamicAddress(_) => {}
                }
            }

            fn call_children(call: &'tree $($mutable)? Call, visit: &mut impl FnMut(Self)) {
                visit(Self::Expr(&$($mutable)? call.callee));
                (&$($mutable)? call.arguments).into_iter().map(Self::Expr).for_each(visit);
            }
        }
    };
}

children!(Node);
children!(NodeMut, mut);

impl<'tree> Node<'tree> {
    /// Visits this node and all its descendants, parents first.
    pub fn walk(self, visit: &mut impl FnMut(Node<'tree>)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }
}

impl NodeMut<'_> {
    /// Visits the descendants of this node and then the node itself, so a replacement that `visit` makes is not
    /// visited.
    pub fn rewrite(mut self, visit: &mut impl FnMut(NodeMut<'_>)) {
        self.reborrow().for_each_child(&mut |child| child.rewrite(visit));
        visit(self);
    }

    pub fn reborrow(&mut self) -> NodeMut<'_> {
        match self {
            Self::Statement(statement) => NodeMut::Statement(statement),
            Self::Expr(expr) => NodeMut::Expr(expr),
        }
    }
}
