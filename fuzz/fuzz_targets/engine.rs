//! The compiler and the solvers. Exact figures must lie within the bounds that floats give.

#![no_main]

use std::sync::atomic::{AtomicU32, Ordering};

use dashu_ratio::RBig;
use libfuzzer_sys::{Corpus, fuzz_target};
use oddsmith_core::{Control, Figure, Stop, Wide};
use oddsmith_lang::solution::{Mode, Question, Solution};
use oddsmith_lang::tree::Program;

/// A solve is cancelled at this call of the watcher, so a timeout is work that nobody can stop.
const TICKS: u32 = 2;

fuzz_target!(
    init: {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
        pool.build_global().expect("the pool is built once");
    },
    |bytes: &[u8]| -> Corpus {
        let Ok(checked) = oddsmith_lang::check(&String::from_utf8_lossy(bytes), &[]) else {
            return Corpus::Reject;
        };
        examine(&checked.program, bytes.len());
        Corpus::Keep
    }
);

/// The text's length picks the question, so that every input is a plain model.
fn examine(program: &Program, length: usize) {
    let question = Question {
        summary: length % 3 == 0,
        strategy: length % 5 == 0,
        stats: length % 7 == 0,
        ..Question::default()
    };
    let ask = |mode| solve(program, &Question { mode, ..question });
    match length % 8 {
        0 => drop(ask(Mode::Auto)),
        1 => drop(ask(Mode::Modulo(if length % 16 == 1 { 7 } else { 998_244_353 }))),
        2 => drop(ask(Mode::Simulate { plays: 20, seed: 1, first: 0 })),
        _ => {
            if let Some(float) = ask(Mode::Float)
                && let Some(exact) = ask(Mode::Exact)
            {
                compare(&exact, &float);
            }
        }
    }
}

fn solve(program: &Program, question: &Question) -> Option<Solution> {
    let ticks = AtomicU32::new(1);
    let mut control = Control::default().watched_by(move |_| {
        if ticks.fetch_add(1, Ordering::Relaxed) < TICKS { Ok(()) } else { Err(Stop::Cancelled) }
    });
    control.max_memory = 32 << 20;
    oddsmith_lang::solve(program, question, &control).ok()
}

fn compare(exact: &Solution, float: &Solution) {
    if let (Some(exact), Some(float)) = (&exact.best_play, &float.best_play) {
        // The other figures describe the strategy found, and floats may break a tie another way.
        return assert_within(&exact.value, &float.value);
    }
    for (exact, float) in exact.outputs.iter().zip(&float.outputs) {
        for pair in [(&exact.mean, &float.mean), (&exact.variance, &float.variance)] {
            if let (Some(exact), Some(float)) = pair {
                assert_within(exact, float);
            }
        }
        // Listings that stop early may stop in different places.
        if exact.rest != Figure::Exact(RBig::ZERO) {
            continue;
        }
        assert_within(&exact.endless, &float.endless);
        for (value, chance) in &float.outcomes {
            let at = exact.outcomes.binary_search_by(|(listed, _)| listed.cmp(value));
            let at = at.unwrap_or_else(|_| panic!("only floats find the outcome {value:?}"));
            assert_within(&exact.outcomes[at].1, chance);
        }
    }
}

fn assert_within(exact: &Figure, float: &Figure) {
    let Figure::Exact(truth) = exact else { return };
    let holds = match *float {
        Figure::Exact(ref other) => other == truth,
        Figure::Bounded { low, high, .. } => {
            !low.mantissa.is_nan()
                && !high.mantissa.is_nan()
                && fraction(low).is_none_or(|low| low <= *truth)
                && fraction(high).is_none_or(|high| *truth <= high)
        }
        _ => true,
    };
    assert!(holds, "the exact figure {truth} lies outside {float:?}");
}

/// `None` if the bound is infinite.
fn fraction(bound: Wide) -> Option<RBig> {
    let mantissa = RBig::try_from(bound.mantissa).ok()?;
    if mantissa == RBig::ZERO {
        return Some(mantissa);
    }
    let scale = RBig::from(dashu_int::UBig::ONE << bound.exponent.unsigned_abs() as usize);
    Some(if bound.exponent < 0 { mantissa / scale } else { mantissa * scale })
}
