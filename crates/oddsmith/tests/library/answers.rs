//! What is worked out from an answer's figures: sums, quantiles, slices and saved answers.

use std::ops::ControlFlow;

use oddsmith::{Answer, Control, ErrorKind, Figure, Fraction, Mode, Model, Options, Report, Value};

const FINITE: [&str; 6] = [
    "d6",
    "4d6kh3",
    "d4 / d6 - 1",
    "pick(1: 1, 2: 10**15, 3: 7, 9: 2)",
    "if d3 == 1 { d(d7) } else { \"none\" }",
    "let x = d10\nwhile x < 3 {}\nx",
];

fn solved(text: &str, mode: Mode) -> Answer {
    Model::new(text).unwrap().solve(&Options::new().mode(mode)).unwrap()
}

#[track_caller]
fn assert_encloses(figure: &Figure, truth: &Fraction, width: f64) {
    let (low, high) = figure.bounds().unwrap();
    let exact = |bound| Fraction::try_from(bound).unwrap();
    assert!(exact(low) <= *truth && *truth <= exact(high), "{figure:?} misses {truth}");
    assert!(high - low <= width, "{figure:?} is too wide");
}

#[test]
fn cumulative_chances_are_plain_sums_in_every_arithmetic() {
    const PRIME: u64 = 1_000_003;
    for text in FINITE {
        let [exact, float, modular] =
            [Mode::Exact, Mode::Float, Mode::Modulo(PRIME)].map(|mode| solved(text, mode));
        let chances: Vec<&Fraction> =
            exact.first().outcomes().iter().map(|(_, p)| p.exact().unwrap()).collect();
        for index in 0..chances.len() {
            let (up_to, from): (Fraction, Fraction) =
                (chances[..=index].iter().copied().sum(), chances[index..].iter().copied().sum());
            assert_eq!(exact.first().at_most()[index].exact(), Some(&up_to));
            assert_eq!(exact.first().at_least()[index].exact(), Some(&from));
            assert_encloses(&float.first().at_most()[index], &up_to, 1e-12 * up_to.to_f64());
            assert_encloses(&float.first().at_least()[index], &from, 1e-12 * from.to_f64());
            let residue = Fraction::from(modular.first().at_least()[index].residue().unwrap());
            let multiple =
                (residue * from.denominator() - from.numerator()) / Fraction::from(PRIME);
            assert_eq!(multiple.denominator(), Fraction::ONE, "{text}");
        }
    }
}

#[test]
fn quantiles_are_those_of_the_plays_that_end() {
    for text in FINITE {
        let (exact, float) = (solved(text, Mode::Exact), solved(text, Mode::Float));
        let ending = Fraction::ONE - exact.first().endless().exact().unwrap();
        for share in (0..=24).map(|top| Fraction::new(top, 24)) {
            let mut total = Fraction::ZERO;
            let reaches = |(_, chance): &&(Value, Figure)| {
                total += chance.exact().unwrap();
                total >= &share * &ending
            };
            let (wanted, _) = exact.first().outcomes().iter().find(reaches).unwrap();
            assert_eq!(exact.first().quantile(&share), Some(wanted), "{text} at {share}");
            let (low, high) = float.first().quantile_bounds(&share).unwrap();
            assert!(low <= wanted && wanted <= high, "{text} at {share}");
        }
    }
}

#[test]
fn what_is_not_listed_widens_the_bounds() {
    let answer = Model::new("d6!").unwrap().solve(&Options::new().tolerance(1e-3)).unwrap();
    let output = answer.first();
    // The sixth outcome is 7, which takes a six first.
    assert_encloses(&output.at_least()[5], &Fraction::new(1, 6), 1.1e-3);
    assert_encloses(&output.at_most()[4], &Fraction::new(5, 6), 1.1e-3);
    assert_encloses(&output.probability(6001), &Fraction::new(1, 6).pow(1001), 1.1e-3);
    assert_eq!(output.quantile(&Fraction::new(6, 10)), Some(&4.into()));
    assert_eq!(output.quantile_bounds(&Fraction::ONE), None);
}

#[test]
fn slices_add_up_to_the_whole_also_after_saving() {
    let model =
        Model::new("let x = 2d6\nobserve x > 3\nreturn half: x / 2, pair: (x > 7, \"a\")").unwrap();
    for summary in [false, true] {
        let slice = |first, plays, seed| {
            let options = Options::new().mode(Mode::Simulate { plays, seed }).summary(summary);
            Answer::load(&model.solve(&options.first_play(first)).unwrap().save()).unwrap()
        };
        let whole =
            Answer::combine([slice(9000, 1000, 3), slice(0, 77, 3), slice(77, 8923, 3)]).unwrap();
        assert_eq!(Report::new([&whole]).json(), Report::new([&slice(0, 10_000, 3)]).json());
        for other in [slice(50, 100, 3), slice(101, 100, 3), slice(100, 100, 4)] {
            assert_eq!(
                Answer::combine([slice(0, 100, 3), other]).unwrap_err().kind(),
                ErrorKind::Usage
            );
        }
    }
}

#[test]
fn saving_loses_nothing() {
    let text = "param s = [1, 2]\nmaximize\nlet x = d6\nreturn a: x * choose(s), b: bag([x / 3])";
    for mode in [Mode::Exact, Mode::Float, Mode::Modulo(101)] {
        let answer =
            Model::new(text).unwrap().solve(&Options::new().mode(mode).strategy(true)).unwrap();
        let loaded = Answer::load(&answer.save()).unwrap();
        assert_eq!((loaded.outputs(), loaded.best_play()), (answer.outputs(), answer.best_play()));
        assert_eq!(loaded.to_string(), answer.to_string());
    }
}

#[test]
fn an_answer_saved_by_the_first_release_loads() {
    let saved = r#"{"oddsmith_answer":1,"name":"m","text":"1/16","mode":["exact"],"first_play":0,
        "summary":false,"params":[],"best_play":null,"warnings":[],
        "stats":{"states":1,"transitions":1,"busiest":null,"variables":[]},
        "outputs":[{"name":"result","outcomes":[[["number","1/10"],["exact","1/1"]]],
        "mean":["exact","1/10"],"variance":["exact","0/1"],"rest":["exact","0/1"],
        "endless":["exact","0/1"],"counts":null,"modulus":null}]}"#;
    assert_eq!(
        Answer::load(saved).unwrap().first().probability(Fraction::new(1, 16)).to_string(),
        "1"
    );
}

#[test]
fn a_watcher_stops_the_work() {
    let control = Control::new().on_progress(|_| ControlFlow::Break(()));
    let options = Options::new().mode(Mode::Simulate { plays: 1 << 50, seed: 0 }).control(control);
    assert_eq!(Model::new("d6").unwrap().solve(&options).unwrap_err().kind(), ErrorKind::Cancelled);
}
