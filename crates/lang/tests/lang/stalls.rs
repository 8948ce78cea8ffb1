//! What a play that never ends is worth.

use oddsmith_core::{Control, Figure};
use oddsmith_lang::solution::{Failure, Mode, Question};
use oddsmith_lang::tree::{Expr, Node, Program};

/// The tallies of the loops and calls among these statements, and in their branches.
fn tallies(program: &Program, expr: &Expr) -> Vec<String> {
    let inside = |parts: &[&Expr]| parts.iter().flat_map(|part| tallies(program, part)).collect();
    match &expr.node {
        Node::Tallied(tally, inner) => {
            let name = |var: usize| &program.variables[var].name;
            let terms = tally.terms.iter().map(|(var, by)| format!("{by} {}", name(var.0)));
            let call =
                matches!(inner.node, Node::Call(..)).then(|| format!("{} call", tally.result));
            vec![terms.chain(call).collect::<Vec<_>>().join(" + ")]
        }
        Node::Loop(_) => vec!["0".to_string()],
        Node::Block(parts) | Node::Output(parts) | Node::Apply(_, parts) => {
            inside(&parts.iter().collect::<Vec<_>>())
        }
        Node::If(test, yes, no) => inside(&[test, yes, no]),
        Node::Assign(_, value) | Node::Update(_, _, value) => inside(&[value]),
        _ => Vec::new(),
    }
}

#[test]
fn the_tally_is_read_from_the_text() {
    let wait = "fn wait(t) { while choose([true, false]) { t += 1 }; 3 * t }";
    for (model, expected) in [
        ("let x = -3; STALL; x", "1 x"),
        ("let x = 0; x -= 3; STALL; x + 1", "1 x"),
        ("param k = 2; let (x, y) = (d6, 0); STALL; y = 1 + y; k * x - y / 4", "2 x + -1/4 y"),
        ("let x = d6; STALL; let y = 2 * x; y - 1", "2 x"),
        ("let x = d6; STALL; if d2 == 1 { x } else { x + 5 }", "1 x"),
        ("let x = d6; STALL; return a: 0, b: x", "0"),
        ("let x = d6; STALL; return a: x, b: 2 * x", "1 x"),
        ("let turn = d6; let sum = 0; STALL; sum += turn; STALL; sum", "1 turn + 1 sum, 1 sum"),
        // State: compared, set again, multiplied, lost, or added on only some ways.
        ("let x = d6; STALL; if x > 3 { x += 1 }; x", "0"),
        ("let x = d6; STALL; x = 2; x", "0"),
        ("let x = d6; STALL; x *= 2; x", "0"),
        ("let x = d6; STALL; x * d2", "0"),
        ("let x = d6; STALL; if d2 == 1 { return 0 }; x", "0"),
        ("let x = d6; let y = 0; STALL; if d2 == 1 { y += x }; y", "1 y"),
        ("let x = d6; let y = 0; while choose([true, false]) { y += x }; y", "1 y"),
        ("if d2 == 1 { return 0 }; let x = d6; STALL; x", "1 x"),
        // No `return` can follow.
        ("let x = 0; if choose([true, false]) { loop { x += 1 } }; x + 1", "1 x"),
        ("let x = 0; if choose([true, false]) { loop { x += 1 } } else { return x }", "1 x"),
        ("let x = 0; if choose([true, false]) { return x }; loop { x += 1 }", "1 x"),
        ("let x = 0; loop { x += choose([0, 1]) }; return x", "1 x"),
        // The function's own comes first.
        ("WAIT; let x = d6; x - 2 * wait(0)", "3 t, 1 x + -2 call"),
        ("WAIT; let x = d6; x = x + wait(0); x", "3 t, 1 x + 1 call"),
        ("WAIT; let x = d6; x + (wait(0) > 2)", "3 t, 1 x + 0 call"),
    ] {
        let model = model.replace("STALL", "while choose([true, false]) { }").replace("WAIT", wait);
        let program = crate::checked(&format!("maximize; {model}"), &[]);
        let bodies = program.functions.iter().map(|it| &it.body).chain([&program.body]);
        let found: Vec<String> = bodies.flat_map(|body| tallies(&program, body)).collect();
        assert_eq!(found.join(", "), expected, "{model}");
    }
}

#[test]
fn a_stall_is_worth_the_tally_however_it_was_reached() {
    let worth = |model: &str| {
        let program = crate::checked(&format!("maximize; {model}"), &[]);
        let solved = oddsmith_lang::solve(&program, &Question::default(), &Control::default());
        solved.map(|solution| solution.best_play.unwrap().value)
    };
    for debt in ["5000000000000000", "1/1000000000039"] {
        let model = format!("let x = 0; x -= {debt}; while choose([true, false]) {{}}; x");
        assert!(matches!(worth(&model), Err(Failure::Limit { .. })), "{model}");
    }
    let nothing = worth("let t = 0; if oppose([true, false]) { loop { } }; t");
    assert_eq!(nothing.unwrap(), Figure::Exact(0.into()));
    // Three plays in four stall with 1, and the others end with 2.5 on average.
    for change in ["n += STALLING", "n = n + STALLING"] {
        let stalling = "{ let hand = deck.draw(choose([1, 2])); if d4 > 1 { loop { } }; d2 }";
        let model = format!("let deck = bag(1..3); let n = 1; {change}; n");
        let found = worth(&model.replace("STALLING", stalling)).unwrap();
        assert_eq!(found, Figure::Exact("11/8".parse().unwrap()), "{change}");
    }
    // The caller's tally is 3, and the function's own is not counted.
    let in_a_call = "fn stuck(pool) { let t = 5; if pool.max() > 0 { loop { } }; t }
        let n = 3; if choose([true, false]) { n += stuck(roll(2, d6)) > 0 } else { n -= 1 }; n";
    assert_eq!(worth(in_a_call).unwrap(), Figure::Exact(3.into()));
    // Half of the plays stall with 1, and half end with 6.
    let later_choice = "let t = 1
        if choose([true, false]) { return x: t + { if d2 == 1 { loop {} }; 5 }, y: choose([5, 1]) }
        return x: t, y: 1";
    assert_eq!(worth(later_choice).unwrap(), Figure::Exact("7/2".parse().unwrap()));
    for debt in ["3", "5000000000", "1/100000007"] {
        let expected = Figure::Exact(format!("-{debt}").parse().unwrap());
        for start in [format!("let x = -{debt}"), format!("let x = 0; x -= {debt}")] {
            let model = format!("{start}; while choose([true, false]) {{ }}; x");
            assert_eq!(worth(&model).unwrap(), expected, "{model}");
        }
    }
    let endless = worth("let x = 0; if choose([true, false]) { loop { x += 1 } }; x + 1");
    assert!(
        matches!(endless, Err(Failure::Fault { remark, .. }) if remark.message.contains("infinite"))
    );
}

#[test]
fn a_sure_win_still_checks_its_assertions() {
    let source = "maximize; let at = 0
        while choose([false, true]) and at < 9000 { at += 1; assert at != 8000 }
        true";
    let question = Question { large_game: 0, ..Question::default() };
    let solved = oddsmith_lang::solve(&crate::checked(source, &[]), &question, &Control::default());
    assert!(matches!(solved, Err(Failure::Fault { .. })));
}

#[test]
fn best_play_with_endlessly_many_states_is_simulated() {
    let source = "minimize; let x = choose([d4!, d2]) * d2; return 4";
    let mode = Mode::Simulate { plays: 50, seed: 1, first: 0 };
    let question = Question { mode, ..Question::default() };
    let solved = oddsmith_lang::solve(&crate::checked(source, &[]), &question, &Control::default());
    let counts = solved.unwrap().outputs.remove(0).counts.unwrap();
    assert_eq!(counts.outcomes.into_values().collect::<Vec<_>>(), [50]);
}
