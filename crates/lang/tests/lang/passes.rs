//! Each pass on a small model that it changes, with the code that comes out.

use oddsmith_core::Control;
use oddsmith_lang::solution::{Mode, Question};
use oddsmith_lang::{Pass, Passes};

use crate::agreement::same_answers;

#[test]
fn each_pass_fires_and_keeps_the_answer() {
    let (cases, control) = (crate::cases(include_str!("passes.txt")), Control::default());
    let (mut listings, mut untested) = (String::new(), Pass::ALL.to_vec());
    for (source, name) in cases {
        let program = crate::checked(&source, &[]);
        let solved = |passes| {
            let question = Question {
                mode: Mode::Float,
                passes,
                tolerance: 1e-6,
                large_game: 0,
                ..Question::default()
            };
            oddsmith_lang::solve(&program, &question, &control).unwrap()
        };
        let (with, without) =
            (solved(Passes::default()), solved(Passes::default().without_named(name).unwrap()));
        assert!(with.stats.fired.iter().any(|fired| fired.0.name() == name), "{name} on {source}");
        assert!(
            without.stats.fired.iter().all(|fired| fired.0.name() != name),
            "{name} on {source}"
        );
        assert_eq!(same_answers(&with, &without), Ok(()), "{name} on {source}");
        let code = oddsmith_lang::optimised_ir(&program, &Question::default(), &control).unwrap();
        listings += &format!("{name}: {source}\n{code}\n");
        untested.retain(|pass| pass.name() != name);
    }
    assert_eq!(untested, []);
    insta::assert_snapshot!(listings);
}
