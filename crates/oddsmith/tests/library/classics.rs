//! The bag of mice and the Kruskal count, against published values and against each other.

use oddsmith::kruskal::{Count, Matrix, Row, worksheet};
use oddsmith::{Dist, ErrorKind, Figure, Fraction, Game, Mode, Model, Options, game, mice};

pub fn mode(mode: Mode) -> Options {
    Options::new().mode(mode)
}

pub fn exact(figure: &Figure) -> Fraction {
    figure.exact().unwrap_or_else(|| panic!("{figure} is not exact")).clone()
}

#[track_caller]
pub fn assert_encloses(figure: &Figure, truth: &Fraction, width: f64) {
    let (low, high) = figure.bounds().unwrap();
    let range = Fraction::try_from(low).unwrap()..=Fraction::try_from(high).unwrap();
    assert!(range.contains(truth) && high - low <= width, "{truth:.17} and {low}..{high}");
}

fn princess(white: u64, black: u64, arithmetic: Mode) -> Figure {
    mice::solve(white, black, &mode(arithmetic)).unwrap().probability().clone()
}

#[test]
fn the_sum_the_table_and_the_model_of_mice_agree_exactly() {
    let table = mice::Table::new(30, 70, &mode(Mode::Exact)).unwrap();
    for (white, black) in (0..=30).flat_map(|white| (0..=70).map(move |black| (white, black))) {
        let truth = table.get(white, black).unwrap();
        assert_eq!(&princess(white, black, Mode::Exact), truth, "{white} {black}");
        assert_encloses(&princess(white, black, Mode::Float), &exact(truth), 1e-13);
    }
    let rules = r#"
        param w = 0
        param b = 0
        let mice = bag("white": w, "black": b)
        while mice.size() > 0 {
          if mice.draw() == "white" { return true }
          if mice.size() > 0 and mice.draw() == "white" { return false }
          if mice.size() > 0 { mice.draw() }
        }
        return false"#;
    for (white, black) in [(0, 0), (1, 0), (1, 1), (1, 3), (5, 5), (2, 40), (30, 70), (29, 8)] {
        let model = Model::new(rules).unwrap().set("w", white).unwrap().set("b", black).unwrap();
        let answer = model.solve(&Options::new()).unwrap();
        assert_eq!(&answer.first().probability(true), table.get(white, black).unwrap());
    }
}

#[test]
fn every_bag_of_the_judge_agrees_with_the_table() {
    let floats = mode(Mode::Float);
    let table = mice::Table::new(1000, 1000, &floats).unwrap();
    for (white, black) in (0..=1000).flat_map(|white| (0..=1000).map(move |black| (white, black))) {
        let sum = mice::solve(white, black, &floats).unwrap().probability().to_f64();
        assert!((sum - table.get(white, black).unwrap().to_f64()).abs() < 1e-12, "{white} {black}");
    }
}

#[test]
fn lopsided_and_huge_bags_keep_their_precision() {
    // One white mouse is equally likely to be any draw, and the princess makes ⌈n/3⌉ of them.
    for mice in [1_000_000_001, 999_999_999_999_999_998, 3_000_000_000] {
        let truth = Fraction::from(u64::div_ceil(mice, 3)) / Fraction::from(mice);
        assert_eq!(exact(&princess(1, mice - 1, Mode::Auto)), truth);
        assert_encloses(&princess(1, mice - 1, Mode::Float), &truth, 1e-14);
    }
    for (white, black) in [(300, 5000), (70, 1_000_000_000), (2000, 2000), (1000, 1999)] {
        let truth = exact(&princess(white, black, Mode::Exact));
        assert_encloses(&princess(white, black, Mode::Float), &truth, 1e-13);
    }
    let billion = 1_000_000_000;
    assert!((princess(billion, billion, Mode::Auto).to_f64() - 2.0 / 3.0).abs() < 1e-9);
    assert_eq!(
        mice::solve(billion, billion, &mode(Mode::Exact)).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(mice::solve(u64::MAX, 1, &Options::new()).unwrap_err().kind(), ErrorKind::Limit);
    assert!(mice::Table::new(u64::MAX, u64::MAX, &Options::new()).is_err());
}

#[test]
fn mice_are_simulated_and_taken_modulo_a_prime() {
    let played = princess(5, 5, Mode::Simulate { plays: 200_000, seed: 1 });
    assert_encloses(&played, &Fraction::new(83, 126), 0.005);
    assert_eq!(princess(5, 5, Mode::Modulo(101)).residue().unwrap() * 126 % 101, 83);
    assert!(mice::solve(5, 5, &mode(Mode::Modulo(7))).is_err());
}

fn meet(count: &Count) -> Fraction {
    exact(count.solve(&mode(Mode::Exact)).unwrap().probability())
}

#[test]
fn the_published_chances_of_meeting() {
    let scoring = |maximum| Count::new(maximum, 6).start_one_roll_apart();
    for (maximum, chance) in [
        (1, "1/36"),
        (2, "7/108"),
        (6, "3367/8748"),
        (8, "2390689/5038848"),
        (10, "25675727/45349632"),
    ] {
        assert_eq!(meet(&scoring(maximum)).to_string(), chance);
    }
    assert_eq!(format!("{:.12}", meet(&scoring(120))), "0.999988941485");
    assert_eq!(format!("{:.12}", meet(&Count::new(50, 6))), "0.991540441334");
    let count = Count::new(20, 10).start_within(3);
    assert_eq!(meet(&count).to_string(), "7406023898131476083/11250000000000000000");
    let meetings = count.meetings(&Options::new()).unwrap();
    assert_eq!(meetings.rows()[16].probability.to_string(), "9764237240219/703125000000000");
}

#[test]
fn the_scoring_game_is_the_same_in_every_form() {
    let (d6, truth) = (Dist::die(6).unwrap(), "2390689/5038848");
    let starts = d6.map(|&roll| (0, roll));
    let done = |&(behind, ahead): &(i64, i64)| behind == ahead || ahead > 8;
    let met = |&(behind, ahead): &(i64, i64)| behind == ahead && ahead <= 8;
    let hop = |&(behind, ahead): &(i64, i64)| {
        d6.map(|roll| ((behind + roll).min(ahead), (behind + roll).max(ahead)))
    };
    let by_rounds =
        starts.repeat(16, |pair| if done(pair) { Dist::certain(*pair) } else { hop(pair) });
    assert_eq!(by_rounds.chance(met).to_string(), truth);
    assert_eq!(starts.until(done, hop, &Options::new()).unwrap().chance(met).to_string(), truth);

    let once = game::from_fn(|pair: &(i64, i64), next| match done(pair) {
        true => _ = next.end(1, met(pair).then_some(pair.0 as u64)),
        false => _ = next.spread(1, &hop(pair)),
    });
    let solution = once.solve_from(&starts, &Options::new()).unwrap();
    let count = Count::new(8, 6).start_from(&starts.map(|&(a, b)| (b as u64, a as u64)));
    let meetings = count.meetings(&Options::new()).unwrap();
    assert_eq!((meetings.rows().len(), meetings.miss()), (8, &solution.probability(&None)));
    for row in meetings.rows() {
        assert_eq!(row.probability, solution.probability(&Some(row.position)));
    }
    let random = mode(Mode::Simulate { plays: 20_000, seed: 2 });
    let truth = truth.parse().unwrap();
    assert_encloses(
        &once.solve_from(&starts, &random).unwrap().chance(Option::is_some),
        &truth,
        0.02,
    );
    assert_encloses(count.solve(&random).unwrap().probability(), &truth, 0.02);
}

#[test]
fn the_sweep_and_the_matrix_agree_from_any_starts() {
    let far = Dist::uniform([(0, 25), (3, 3), (7, 2), (u64::MAX, 1)]).unwrap();
    for (dice, pips) in [1, 2, 5, 11, 40, 400]
        .into_iter()
        .flat_map(|dice| [1, 2, 3, 6, 13].map(|pips| (dice, pips)))
    {
        let count = || Count::new(dice, pips);
        let within = count().start_within(dice.min(20));
        let fixed = [(0, 9), (2, 2), (12, 12), (1, u64::MAX)].map(|(a, b)| count().start_at(a, b));
        for count in [count(), within, count().start_one_roll_apart(), count().start_from(&far)]
            .iter()
            .chain(&fixed)
        {
            let miss = exact(count.meetings(&mode(Mode::Exact)).unwrap().miss());
            assert_eq!(meet(count), Fraction::ONE - &miss, "{count:?}");
            let floats = count.solve(&mode(Mode::Float)).unwrap();
            assert_encloses(floats.miss(), &miss, 2e-15 * miss.to_f64());
            assert_encloses(floats.probability(), &(Fraction::ONE - &miss), 2e-15);
            assert_encloses(count.meetings(&mode(Mode::Float)).unwrap().miss(), &miss, 1e-11);
        }
    }
}

#[test]
fn every_real_row_is_counted_right() {
    let rows = (0..3u32.pow(7))
        .map(|code| Row::new((0..7).map(|at| 1 + code / 3u32.pow(at) % 3)).unwrap());
    let mut met = 0;
    for (row, (a, b)) in
        rows.flat_map(|row| (0..16).map(move |pair| (row.clone(), (pair / 4, pair % 4))))
    {
        let stop = |start| row.path(start).into_iter().rfind(|&at| at < 7);
        let common = row.path(a).into_iter().find(|at| *at < 7 && row.path(b).contains(at));
        assert_eq!((row.meeting(a, b), stop(a) == stop(b)), (common, common.is_some()));
        met += i64::from(common.is_some());
    }
    assert_eq!(meet(&Count::new(7, 3).start_within(4)), Fraction::new(met, 16 * 3i64.pow(7)));
}

#[test]
fn a_miss_on_a_long_row_has_its_digits_and_its_exponent() {
    let miss =
        |count: Count, arithmetic| count.solve(&mode(arithmetic)).unwrap().miss().decimal(13);
    assert_eq!(miss(Count::new(12_000, 6), Mode::Float), miss(Count::new(12_000, 6), Mode::Exact));
    // With two pips, neighbours miss only if every die but the last shows 2: 2^-(10^12).
    assert_eq!(
        miss(Count::new(1_000_000_000_001, 2).start_at(1, 2), Mode::Auto),
        "1.04425072693e-301029995664"
    );
    // From repeated squaring of the matrix in 80-digit decimals.
    assert_eq!(miss(Count::new(1_000_000_000_000, 6), Mode::Auto), "3.054018586694e-41743029756");
}

#[test]
fn the_matrix_and_its_powers_follow_the_rule() {
    let two = Matrix::new(2, 1, &Options::new()).unwrap();
    assert_eq!((two.csv(), two.start_vector()), ("0,1,2\n0,1,0\n0,0,0\n".into(), vec![1, 2, 1]));
    let matrix = Matrix::new(6, 1, &Options::new()).unwrap();
    assert_eq!(matrix.pairs().len(), 21);
    for (row, (x, y)) in matrix.rows().iter().zip(matrix.pairs()) {
        for (entry, from) in row.iter().zip(matrix.pairs()) {
            let hops = from.0 == 0 && (from.1 == x + 1 || from.1 == y + 1);
            assert_eq!(entry.to_i64(), Some(if from == (x + 1, y + 1) { 6 } else { hops.into() }));
        }
    }
    let power = Matrix::new(6, 30, &Options::new()).unwrap();
    let entries = power.rows().iter().flat_map(|row| row.iter().zip(power.start_vector()));
    let ways: Fraction = entries.map(|(entry, ways)| entry * Fraction::from(ways)).sum();
    let miss = Fraction::ONE - meet(&Count::new(30, 6).start_within(6));
    assert_eq!(ways / Fraction::from(6).pow(32), miss);
}

#[test]
fn a_row_is_read_as_people_write_it() {
    for text in ["2 5 3 1 1 4", "253114", "2,5,3,1,1,4", "[2, 5, 3, 1, 1, 4]\r\n", "2;5;3\t1 1 4"] {
        let row: Row = text.parse().unwrap();
        assert_eq!(row.path(0), [0, 2, 5, 9]);
        assert_eq!(row.hops(0), [&[2, 5][..], &[3, 1, 1], &[4]]);
    }
    assert!("2 5 x".parse::<Row>().unwrap_err().message().contains("die 3"));
    assert!(["", "2 0", "2 -1", "1 1001"].iter().all(|text| text.parse::<Row>().is_err()));
    assert_eq!("21".parse::<Row>().unwrap().path(usize::MAX), [usize::MAX]);
}

#[test]
fn a_worksheet_has_each_row_plain_and_then_with_its_paths() {
    let sheet = worksheet(&["253114".parse::<Row>().unwrap().drawing([0, 3]).unwrap()]);
    let (plain, solved) = sheet.split_once("\\newpage").unwrap();
    assert_eq!((plain.matches("\\epsdice{").count(), plain.matches("[black]").count()), (6, 0));
    let black: String = solved.split("[black]{").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!((black.as_str(), solved.matches("\\underline").count()), ("234114", 2));
}

#[test]
fn questions_that_make_no_sense_are_refused() {
    let count = Count::new;
    for (bad, kind) in [
        (count(0, 6), ErrorKind::Usage),
        (count(50, 0), ErrorKind::Usage),
        (count(50, 6).start_within(0), ErrorKind::Usage),
        (count(4, 6).start_within(5), ErrorKind::Usage),
        (count(u64::MAX, 6), ErrorKind::Limit),
        (count(50, u32::MAX), ErrorKind::Limit),
        (count(1 << 40, 6).start_at(0, 1 << 39), ErrorKind::Limit),
    ] {
        assert_eq!(bad.solve(&Options::new()).unwrap_err().kind(), kind, "{bad:?}");
    }
    assert_eq!(count(1 << 40, 6).solve(&mode(Mode::Exact)).unwrap_err().kind(), ErrorKind::Limit);
}
