//! From the checked tree to the engine's flat code. Each construct has one translation, the
//! plainest; making it cheap is the engine's work.

mod control;
mod dice;
mod expr;
mod function;
mod maps;
mod norms;
mod place;
mod vectors;

use std::collections::BTreeSet;

use dashu_ratio::RBig;
use foldhash::HashMap;
use oddsmith_core::Control;
use oddsmith_engine::ir::{
    Arg, Kind, Label, MOST_INSTRUCTIONS, Model, Op, Reg, Unit, UnitId, Writer,
};
use oddsmith_engine::runtime::{Fault, Func, Heap, Word};
use oddsmith_engine::solution::Failure;

use crate::tree::{Expr, Node, Program, VarId};

struct Lowering<'a> {
    program: &'a Program,
    /// Whether each variable is stored to after its declaration.
    mutable: Vec<bool>,
    /// Whether each function is written out where it is called.
    in_place: Vec<bool>,
    heap: Heap,
    globals: Vec<Word>,
    kinds: Vec<Kind>,
    units: Vec<Unit>,
    function_units: HashMap<usize, UnitId>,
    /// Functions that have a unit's number but no code yet.
    waiting: Vec<usize>,
    code: Writer,
    scope: Scope,
    /// Registers of mutable variables in the present unit.
    changing: BTreeSet<Reg>,
    choices: usize,
    /// Calls written out so far, which are work even if they come to no code.
    written_out: usize,
}

/// What is visible in the body of one function, one die or the model.
#[derive(Default)]
struct Scope {
    values: HashMap<VarId, Arg>,
    loops: Vec<Exits>,
    /// Where a function that is written out puts its result, and where play then goes.
    exit: Option<(Reg, Label)>,
    /// None where a loop cannot be one that a player stalls in.
    goal: Option<GoalTally>,
}

#[derive(Clone, Copy)]
struct Exits {
    next_turn: Label,
    out: Label,
}

/// What the callers of the code being lowered count, and the coefficient of its own tally.
#[derive(Clone)]
struct GoalTally {
    terms: Vec<(Arg, RBig)>,
    factor: RBig,
}

pub fn lower(program: &Program, control: &Control) -> Result<Model, Failure> {
    let mut lowering = Lowering {
        program,
        mutable: mutable_variables(program),
        in_place: function::in_place(program),
        heap: Heap::new(labels(program)),
        globals: Vec::new(),
        kinds: Vec::new(),
        units: Vec::new(),
        function_units: HashMap::default(),
        waiting: Vec::new(),
        code: Writer::default(),
        scope: Scope::default(),
        changing: BTreeSet::new(),
        choices: 0,
        written_out: 0,
    };
    let mut params = Vec::new();
    for global in &program.globals {
        let word = match lowering.value(&global.value) {
            Arg::Const(word) if lowering.code.code.is_empty() => word,
            value => {
                lowering.code.span = global.value.span;
                lowering.code.emit(Op::End, &[], &[value]);
                let unit = lowering.finish()?;
                oddsmith_engine::evaluate(unit, &lowering.units, &mut lowering.heap, control)?
            }
        };
        lowering.globals.push(word);
        if global.is_param {
            let value = lowering.heap.value(word, &global.value.kind);
            params.push((
                global.name.clone(),
                value.map_err(|fault| Failure::at(fault, global.value.span))?,
            ));
        }
    }
    lowering.scope.goal = program.goal.map(|_| GoalTally { terms: Vec::new(), factor: RBig::ONE });
    lowering.value(&program.body);
    let main = lowering.finish()?;
    let Lowering { units, heap, kinds, .. } = lowering;
    Ok(Model {
        main,
        units,
        heap,
        params,
        outputs: program.outputs.clone(),
        kinds,
        norms: norms::of_outputs(program),
        yields: program.body.contains(|node| matches!(node, Node::Yield(_))),
        goal: program.goal,
    })
}

impl Lowering<'_> {
    /// The unit that has been written, once every function that it calls has been.
    fn finish(&mut self) -> Result<Unit, Failure> {
        let unit = self.take_unit(Vec::new());
        while let Some(function) = self.waiting.pop() {
            self.function_unit(function);
        }
        let length: usize = self.units.iter().chain([&unit]).map(|unit| unit.code.len()).sum();
        if length + self.written_out > MOST_INSTRUCTIONS {
            let message = "a model may come to 200,000 operations, with its functions written out";
            let fault = Fault::limit(message, "use a loop in place of repeated calls");
            return Err(Failure::at(fault, self.program.body.span));
        }
        Ok(unit)
    }

    fn take_unit(&mut self, params: Vec<Reg>) -> Unit {
        (self.scope, self.changing) = Default::default();
        std::mem::take(&mut self.code).finish(params)
    }

    /// An operation as the user wrote it, which may fault if it is of a sort that can.
    fn apply(&mut self, func: Func, ins: &[Arg], kind: &Kind) -> Arg {
        Arg::folded(func, ins, &mut self.heap)
            .unwrap_or_else(|| self.code.produce(Op::Apply(func), ins, kind))
    }

    fn number(&mut self, func: Func, ins: &[Arg]) -> Arg {
        self.apply(func, ins, &Kind::Number)
    }

    fn require(&mut self, need: oddsmith_engine::runtime::Need, value: Arg) {
        if Arg::folded(Func::Require(need), &[value], &mut self.heap).is_none() {
            self.code.require(need, value);
        }
    }

    fn whole(&mut self, value: i64) -> Arg {
        Arg::Const(self.heap.whole(value))
    }

    fn empty(&mut self, bag: bool) -> Arg {
        Arg::Const(self.heap.empty(bag))
    }

    /// Names a register for the user, unless it has a name.
    fn name(&mut self, value: Arg, name: &str) {
        if let Some(register) = value.reg().map(|reg| &mut self.code.regs[reg as usize])
            && register.name.is_empty()
        {
            register.name = name.into();
        }
    }

    /// The value as it is now, whatever is assigned later.
    fn stable(&mut self, value: Arg) -> Arg {
        match value {
            Arg::Reg(reg) if self.changing.contains(&reg) => {
                Arg::Reg(self.code.copy_of(value, &self.code.kind(value)))
            }
            _ => value,
        }
    }

    /// Whether evaluating it can change a variable that already has a value.
    fn changes(&self, expr: &Expr) -> bool {
        expr.all().flat_map(Expr::places).any(|place| self.mutable[place.var.0])
    }
}

fn mutable_variables(program: &Program) -> Vec<bool> {
    let mut stores = vec![0_u32; program.variables.len()];
    let params = program.functions.iter().flat_map(|function| function.params.iter().copied());
    program
        .all()
        .flat_map(Expr::places)
        .map(|place| place.var)
        .chain(params)
        .for_each(|var| stores[var.0] += 1);
    stores.into_iter().map(|stores| stores > 1).collect()
}

fn labels(program: &Program) -> Vec<String> {
    let texts = program.all().filter_map(|expr| match &expr.node {
        Node::Label(text) => Some(text),
        _ => None,
    });
    texts.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}
