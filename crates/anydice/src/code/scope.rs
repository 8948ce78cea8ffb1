//! Which of its caller's variables a function can see.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet as Variables;

use crate::syntax::tree::{Expression, Form, Function, Statement, Tree};

/// What a function does with variables.
pub struct Scope {
    /// Those that it, or a function that it calls, may read before it has set them.
    pub inherited: Variables,
    /// Those that its statements set.
    pub assigned: Variables,
    /// For each signature that it calls, the variables that it has surely set by every such call.
    calls: BTreeMap<usize, Variables>,
}

/// The scope of each function. A call may reach any definition with its signature.
pub fn scopes(tree: &Tree) -> Vec<Scope> {
    let scope = |function| Scope::of(function, tree.variables.len());
    let mut scopes: Vec<Scope> = tree.functions.iter().map(scope).collect();
    let mut changed: Vec<usize> = (0..scopes.len()).collect();
    while let Some(callee) = changed.pop() {
        let inherited = scopes[callee].inherited.clone();
        for (index, caller) in scopes.iter_mut().enumerate() {
            let Some(set) = caller.calls.get(&tree.functions[callee].signature) else { continue };
            let mut seen = inherited.clone();
            seen.difference_with(set);
            if !seen.is_subset(&caller.inherited) {
                caller.inherited.union_with(&seen);
                changed.extend((!changed.contains(&index)).then_some(index));
            }
        }
    }
    scopes
}

impl Scope {
    fn of(function: &Function, variables: usize) -> Scope {
        let mut set = Variables::with_capacity(variables);
        let mut scope =
            Scope { inherited: set.clone(), assigned: set.clone(), calls: BTreeMap::new() };
        set.extend(function.parameters.iter().map(|parameter| parameter.0));
        scope.block(&function.body, set);
        scope
    }

    /// From the variables that are surely set before a block, those that are after it.
    fn block(&mut self, statements: &[Statement], mut set: Variables) -> Variables {
        for statement in statements {
            match statement {
                Statement::Assign(variable, value) => {
                    self.read(value, &set);
                    self.assigned.insert(*variable);
                    set.insert(*variable);
                }
                Statement::If(branches, otherwise) => {
                    let mut after = self.block(otherwise, set.clone());
                    for (condition, body) in branches {
                        self.read(condition, &set);
                        after.intersect_with(&self.block(body, set.clone()));
                    }
                    set = after;
                }
                Statement::Loop(variable, items, body) => {
                    self.read(items, &set);
                    self.assigned.insert(*variable);
                    let mut inside = set.clone();
                    inside.insert(*variable);
                    self.block(body, inside);
                }
                Statement::Result(value) => {
                    self.read(value, &set);
                    // Nothing after it is reached from here.
                    set.insert_range(..);
                }
                Statement::Define(_) | Statement::Output(..) | Statement::Set(_) => {}
            }
        }
        set
    }

    fn read(&mut self, expression: &Expression, set: &Variables) {
        match expression.form {
            Form::Variable(variable) if !set.contains(variable) => self.inherited.insert(variable),
            Form::Call(signature, _) => {
                self.calls.entry(signature).or_insert_with(|| set.clone()).intersect_with(set);
            }
            _ => {}
        }
        expression.form.children().into_iter().for_each(|child| self.read(child, set));
    }
}
