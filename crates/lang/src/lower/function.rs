//! Functions and the dice of pools, which are units of their own, and the goal's tally.

use dashu_ratio::RBig;
use oddsmith_core::Ratio;
use oddsmith_engine::ir::{Arg, Complaint, Kind, MOST_INSTRUCTIONS, Op, Reg, Unit, UnitId};

use super::expr::NOTHING;
use super::{GoalTally, Lowering, Scope};
use crate::tree::{Builtin, Expr, Node, Program, Tally, VarId};

impl<'a> Lowering<'a> {
    pub(super) fn call(
        &mut self,
        function: usize,
        args: &'a [Expr],
        kind: &Kind,
        tally: Option<&Tally>,
    ) -> Arg {
        let args = self.values(args);
        if !self.in_place[function] {
            let unit = *self.function_units.entry(function).or_insert_with(|| {
                self.waiting.push(function);
                self.units.push(Unit::default());
                self.units.len() - 1
            });

            return self.code.produce(Op::Call { unit, times: None }, &args, kind);
        }
        self.written_out += 1;
        if self.written_out + self.code.code.len() > MOST_INSTRUCTIONS {
            return NOTHING;
        }
        let (result, done) = (self.code.register(kind), self.code.label());
        let inner =
            Scope { exit: Some((result, done)), goal: self.goal_tally(tally), ..Scope::default() };
        let outer = std::mem::replace(&mut self.scope, inner);
        let definition = &self.program.functions[function];
        definition.params.iter().zip(args).for_each(|(&param, arg)| self.bind(param, arg));
        self.leave(&definition.body);
        self.code.place(done);
        self.scope = outer;
        Arg::Reg(result)
    }

    pub(super) fn function_unit(&mut self, function: usize) {
        let definition = &self.program.functions[function];
        let params = self.parameters(&definition.params);
        self.leave(&definition.body);
        self.units[self.function_units[&function]] = self.take_unit(params);
    }

    fn parameters(&mut self, vars: &[VarId]) -> Vec<Reg> {
        let parameter = |&var: &VarId| {
            let reg = self.code.register(&self.program.variables[var.0].kind);
            self.bind(var, Arg::Reg(reg));
            reg
        };
        vars.iter().map(parameter).collect()
    }

    /// Leaves the function with this value.
    pub(super) fn leave(&mut self, value: &'a Expr) {
        self.leaves(value, &mut |this, leaf| {
            let value = this.value(leaf);
            this.code.span = leaf.span;
            match this.scope.exit {
                Some((result, done)) => {
                    this.code.assign(result, value);
                    this.code.jump(done);
                }
                None => _ = this.code.emit(Op::End, &[], &[value]),
            }
        });
    }

    /// Makes a unit of what `write` writes, which reads `vars`, and gives it with its arguments.
    pub(super) fn die_unit(
        &mut self,
        vars: Vec<VarId>,
        write: impl FnOnce(&mut Self) -> Arg,
    ) -> (UnitId, Vec<Arg>) {
        let mut outside: Vec<(VarId, Arg)> =
            vars.iter().filter_map(|&var| Some((var, *self.scope.values.get(&var)?))).collect();
        outside.sort();
        outside.dedup();
        let outer = (
            std::mem::take(&mut self.code),
            std::mem::take(&mut self.scope),
            std::mem::take(&mut self.changing),
        );
        self.code.span = outer.0.span;
        self.scope.values.extend(outside.extract_if(.., |(_, value)| value.reg().is_none()));
        let (vars, args): (Vec<VarId>, Vec<Arg>) = outside.into_iter().unzip();
        let params = self.parameters(&vars);
        let value = write(self);
        self.code.emit(Op::End, &[], &[value]);
        let unit = self.take_unit(params);
        self.units.push(unit);
        (self.code, self.scope, self.changing) = outer;
        (self.units.len() - 1, args)
    }

    /// The goal's tally inside a loop or call that is marked with `tally`.
    fn goal_tally(&mut self, tally: Option<&Tally>) -> Option<GoalTally> {
        let GoalTally { mut terms, factor } = self.scope.goal.clone()?;
        for (var, by) in tally.iter().flat_map(|tally| &tally.terms) {
            terms.push((self.variable(*var), by * &factor));
        }
        Some(GoalTally { terms, factor: tally.map_or(RBig::ZERO, |tally| &tally.result * factor) })
    }

    pub(super) fn state_goal_tally(&mut self, tally: Option<&Tally>) {
        if let Some(GoalTally { terms, .. }) = self.goal_tally(tally) {
            let mut ins = Vec::new();
            for (value, share) in terms {
                let Some(share) = Ratio::from_big(share) else {
                    let message = "overflow: the goal's tally is multiplied by a number of more than 4,096 bits".into();
                    self.code.emit(
                        Op::Fail(
                            Complaint {
                                message,
                                help: None,
                                kind: Kind::Nothing,
                                is_assertion: false,
                            }
                            .into(),
                        ),
                        &[],
                        &[],
                    );
                    return;
                };
                ins.extend([value, Arg::Const(self.heap.number(share))]);
            }
            self.code.emit(Op::Standing, &[], &ins);
        }
    }
}

/// Which functions are written out where they are called. A strategy and the goal's tally belong
/// to the whole model, so they are those that can come to a choice, or to a loop in a model with one.
pub fn in_place(program: &Program) -> Vec<bool> {
    let mut chooses = vec![false; program.functions.len()];
    let mut grew = program.goal.is_some();
    while std::mem::take(&mut grew) {
        for (index, function) in program.functions.iter().enumerate() {
            let found = !chooses[index]
                && !function.recursive
                && function.body.contains(|node| match node {
                    Node::Apply(Builtin::Choose | Builtin::Oppose, _) | Node::Loop(_) => true,
                    Node::Call(callee, _) => chooses[*callee],
                    _ => false,
                });
            (chooses[index], grew) = (chooses[index] || found, grew || found);
        }
    }
    chooses
}
