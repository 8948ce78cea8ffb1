//! The goal's tally, which says what a play that never ends is worth. It is decided from the
//! model's text alone, so that it does not depend on how the model is solved.
//!
//! ```text
//! let purse = -3
//! while choose([true, false]) { }    # stalling here is worth `purse`
//! return purse + 1
//! ```
//!
//! [`uses`] finds the numbers that are only added up, and [`coefficients`] works back from each
//! `return` to how they count. This file writes the result into the tree.

mod coefficients;
mod linear;
mod uses;

use std::collections::BTreeMap;

use dashu_ratio::RBig;

use self::coefficients::Findings;
use self::linear::Linear;
use self::uses::Uses;
use crate::tree::{Expr, Node, Program, Tally, VarId};

/// The variables that count towards a body's result, each with its coefficient, which is not 0.
type Coefficients = BTreeMap<VarId, RBig>;

/// Wraps each loop and call that has a tally in a [`Node::Tallied`]. Params must have their values.
pub fn mark_goal_tally(program: &mut Program) {
    if program.goal.is_none() {
        return;
    }
    oddsmith_core::beyond_starter();
    let findings = {
        let linear = Linear::of(program);
        let mut uses = Uses::of(program, &linear);
        loop {
            let findings = Findings::of(program, &linear, &uses);
            if findings.counted_unalike.is_empty() {
                break findings;
            }
            uses.make_state(findings.counted_unalike);
        }
    };
    let marker = Marker { findings, may_not_end: may_not_end(program) };
    for function in &mut program.functions {
        let first = marker.findings.at_start.get(&function.body.address());
        marker.mark(&mut function.body, &mut first.cloned().unwrap_or_default());
    }
    marker.mark(&mut program.body, &mut Coefficients::new());
}

/// For each function, whether it has a loop or recursion in it or in those that it calls.
fn may_not_end(program: &Program) -> Vec<bool> {
    let mut open: Vec<bool> = program.functions.iter().map(|it| it.recursive).collect();
    loop {
        let is_open = |node: &Node| match node {
            Node::Call(function, _) => open[*function],
            node => matches!(node, Node::Loop(_)),
        };
        let now: Vec<bool> = program.functions.iter().map(|it| it.body.contains(is_open)).collect();
        if now == open {
            return open;
        }
        open = now;
    }
}

struct Marker {
    findings: Findings,
    may_not_end: Vec<bool>,
}

impl Marker {
    /// Goes forwards, so that where no `return` can follow, the variables go on counting as they
    /// did when one last could.
    fn mark(&self, expr: &mut Expr, counting: &mut Coefficients) {
        let address = expr.address();
        let refresh = |counting: &mut Coefficients| {
            if let Some(known) = self.findings.before_a_return.get(&address) {
                counting.clone_from(known);
            }
        };
        match &mut expr.node {
            Node::If(test, yes, no) => {
                self.mark(test, counting);
                refresh(counting);
                self.mark(yes, &mut counting.clone());
                self.mark(no, &mut counting.clone());
            }
            Node::Loop(body) => {
                refresh(counting);
                self.mark(body, &mut counting.clone());
                wrap(expr, counting, RBig::ZERO);
            }
            Node::For(_, items, body) => {
                self.mark(items, counting);
                refresh(counting);
                self.mark(body, &mut counting.clone());
            }
            _ => {
                expr.parts_mut().1.into_iter().for_each(|part| self.mark(part, counting));
                if let Some(moved) = self.findings.moved.get(&address) {
                    counting.retain(|var, _| !moved.contains(var));
                }
                counting.extend(self.findings.declared.get(&address).cloned().unwrap_or_default());
                refresh(counting);
                if matches!(expr.node, Node::Call(function, _) if self.may_not_end[function]) {
                    let result = self.findings.of_calls.get(&address);
                    wrap(expr, counting, result.cloned().unwrap_or_default());
                }
            }
        }
    }
}

fn wrap(expr: &mut Expr, counting: &Coefficients, result: RBig) {
    if !counting.is_empty() || result != RBig::ZERO {
        let tally = Box::new(Tally { terms: counting.clone().into_iter().collect(), result });
        let node = std::mem::replace(&mut expr.node, Node::Break);
        let inner = Expr { node, kind: expr.kind.clone(), span: expr.span };
        expr.node = Node::Tallied(tally, Box::new(inner));
    }
}
