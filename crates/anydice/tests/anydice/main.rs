//! Programs with known answers, and seeded random ones.

use oddsmith_anydice::{Arithmetic, Failure, Output, compile, solve};
use oddsmith_core::{Control, Figure, Random};

fn listed(output: &Output) -> String {
    let outcome = |(face, chance): &(i64, Figure)| match chance {
        Figure::Exact(chance) => format!("{face}: {chance}"),
        _ => panic!("{chance:?} is not exact"),
    };
    match &output.outcomes[..] {
        [] => "empty".into(),
        [(face, _)] => face.to_string(),
        all => all.iter().map(outcome).collect::<Vec<_>>().join(", "),
    }
}

/// The chances of each output, or `error` for a fault, which must have a place in the text.
fn answer(text: &str) -> String {
    let run = |program| solve(&program, Arithmetic::Exact, false, &Control::default());
    match compile(text).and_then(run) {
        Ok(answer) => answer.outputs.iter().map(listed).collect::<Vec<_>>().join("; "),
        Err(Failure::Fault(remark)) => {
            let span = remark.span.unwrap_or_else(|| panic!("{remark:?} in {text}"));
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text}");
            assert!(!remark.help.is_empty(), "{remark:?}");
            "error".into()
        }
        Err(failure) => panic!("{failure:?} in {text}"),
    }
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.below(items.len() as u64) as usize]
}

#[test]
fn programs_have_their_meanings() {
    let cases = include_str!("meanings.txt").lines().skip(1);
    for (text, expected) in cases.filter_map(|line| line.split_once(" ==> ")) {
        assert_eq!(answer(text), expected, "{text}");
    }
}

/// An expression with all its brackets, the same with the fewest, and how tightly that binds.
fn expression(random: &mut Random, depth: u32) -> (String, String, usize) {
    const LEVELS: [&[&str]; 5] =
        [&["&", "|"], &["=", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/"], &["@"]];
    let within = |(_, short, binds): &(String, String, usize), needed: usize| match *binds < needed
    {
        true => format!("({short})"),
        false => short.clone(),
    };
    let level = random.below(6) as usize;
    if depth == 0 {
        let leaf = pick(random, &["0", "1", "2", "37", "{2, 1}"]);
        return (leaf.into(), leaf.into(), 6);
    }
    let left = expression(random, depth - 1);
    if level == LEVELS.len() {
        let sign = pick(random, &["-", "!", "#"]);
        return (format!("({sign}{})", left.0), format!("{sign}{}", within(&left, 5)), 5);
    }
    let (sign, right) = (pick(random, LEVELS[level]), expression(random, depth - 1));
    let short = format!("{}{sign}{}", within(&left, level), within(&right, level + 1));
    (format!("({} {sign} {})", left.0, right.0), short, level)
}

#[test]
fn brackets_that_precedence_implies_change_nothing() {
    for seed in 0..2_000 {
        let (long, short, _) = expression(&mut Random::for_play(seed, 0), 3);
        let expected = answer(&format!("output {long}"));
        assert_ne!(expected, "error", "{long}");
        assert_eq!(answer(&format!("output {short}")), expected, "{short}");
    }
}

#[test]
fn any_run_of_tokens_gets_an_answer_or_a_placed_error() {
    let tokens = "output function: result: loop over if else named set to { } [ ] ( ) : , .. X s n \
                  d 2 f @ # - = \"é[X]\" \\ \" é \r\n";
    let tokens: Vec<&str> = tokens.split(' ').collect();
    let is_refused = |seed: &u64| {
        let mut random = Random::for_play(*seed, 0);
        let words: Vec<_> = (0..=random.below(6)).map(|_| pick(&mut random, &tokens)).collect();
        answer(&format!("X: 2 output {}", words.join(" "))) == "error"
    };
    assert!((10_000..19_900).contains(&(0..20_000).filter(is_refused).count()));
}

#[test]
fn pool_kernels_agree_with_a_body_run_for_every_roll() {
    for seed in 0..200 {
        let mut random = Random::for_play(seed, 0);
        let mut number = |below| random.below(below) as i64;
        let faces: Vec<String> = (0..=number(5)).map(|_| (number(9) - 2).to_string()).collect();
        let (dice, kept, one, other) = (1 + number(6), number(4), number(7), number(7));
        let pool = format!("{dice}d{{{}}}", faces.join(", "));
        let by_rolls = format!(
            "function: sum P:s of S:s {{ T: 0 loop I over P {{ T: T + I@S }} result: T }}
             output [sum {{1..{kept}}} of {pool}]
             output [sum {{{dice} + 1 - {kept}..{dice}}} of {pool}]
             output [sum {{{one}, {other}}} of {pool}]"
        );
        let by_kernels = format!(
            "output [highest {kept} of {pool}] output [lowest {kept} of {pool}]
             output {{{one}, {other}}}@{pool}"
        );
        assert_eq!(answer(&by_kernels), answer(&by_rolls), "{by_kernels}");
    }
}
