//! Games in Rust, against closed forms.

use std::ops::ControlFlow;

use oddsmith::game::{self, Game, Next};
use oddsmith::{Control, ErrorKind, Fraction, Mode, Options, mice};

use crate::classics::{assert_encloses, exact, mode};

const PLAYED: Mode = Mode::Simulate { plays: 50_000, seed: 3 };

#[test]
fn one_game_is_solved_in_every_mode() {
    let draws = game::from_fn(|&([white, black], turn): &([u64; 2], u8), next| {
        let (fewer_white, fewer_black) = (white.saturating_sub(1), black.saturating_sub(1));
        match turn {
            _ if white == 0 => next.end(1, false),
            2 => next.go(white, ([fewer_white, black], 0)).go(black, ([white, fewer_black], 0)),
            _ => next.end(white, turn == 0).go(black, ([white, fewer_black], turn + 1)),
        };
    });
    let princess =
        |arithmetic| draws.solve(([40, 300], 0), &mode(arithmetic)).unwrap().probability(&true);
    let sum = |arithmetic| mice::solve(40, 300, &mode(arithmetic)).unwrap().probability().clone();
    for arithmetic in [Mode::Exact, Mode::Modulo(998_244_353)] {
        assert_eq!(princess(arithmetic), sum(arithmetic));
    }
    assert_encloses(&princess(Mode::Float), &exact(&sum(Mode::Exact)), 1e-11);
    assert_encloses(&princess(PLAYED), &exact(&sum(Mode::Exact)), 0.01);
}

#[test]
fn progress_is_learnt_from_the_hash_so_that_no_state_is_stepped_often() {
    let grid = game::from_fn(|&(up, down): &(u16, i64), next| match up == 200 || down == 0 {
        true => _ = next.end(1, ()),
        false => _ = next.go(1, (up + 1, down)).go(1, (up, down - 1)).go(1, (up + 1, down - 1)),
    });
    let small = mode(Mode::Float).control(Control::new().max_memory(200_000));
    let transitions = grid.finite().solve((0, 200), &small).unwrap().transitions();
    assert!((120_000..125_000).contains(&transitions), "{transitions}");
}

#[test]
fn cycles_give_ruin_and_its_duration() {
    let ruin = game::from_fn(|&purse: &u32, next| match purse {
        0 | 20 => _ = next.end(1, purse),
        _ => _ = next.go(1, purse + 1).score(1).go(1, purse - 1).score(1),
    });
    // The mean is k(n − k), and the variance k(n − k)(k² + (n − k)² − 2)/3.
    for (arithmetic, width) in [(Mode::Exact, 1e-15), (Mode::Float, 1e-11), (PLAYED, 0.1)] {
        let solution = ruin.solve(5, &mode(arithmetic)).unwrap();
        assert_encloses(&solution.probability(&20), &Fraction::new(1, 4), width);
        if arithmetic == PLAYED {
            // No number of plays rules out a rare, very long one, so the mean has no interval.
            let mean = solution.mean_score().unwrap();
            assert!(mean.is_partial() && (mean.to_f64() - 75.0).abs() < 7.5);
            continue;
        }
        assert_encloses(solution.mean_score().unwrap(), &75.into(), 75.0 * width);
        assert_encloses(solution.score_variance().unwrap(), &6200.into(), 6200.0 * width);
    }
}

#[test]
fn an_infinite_game_has_a_rest_that_the_bounds_allow_for() {
    let tosses = game::from_fn(|&so_far: &u64, next| _ = next.end(1, so_far % 2).go(1, so_far + 1));
    let solution = tosses.solve(0, &Options::new()).unwrap();
    assert_encloses(&solution.probability(&0), &Fraction::new(2, 3), 1e-11);
    assert!(solution.rest().to_f64() > 0.0 && solution.to_dist().is_none());
    assert!(solution.mean_score().unwrap().is_partial() && solution.mode() == Mode::Float);
}

#[test]
fn two_players_play_nim_perfectly() {
    let nim = game::from_fn(|&(left, first): &(u32, bool), next| {
        let takes = (1..=left.min(3)).map(|taken| (left - taken, !first));
        match (left, first) {
            (0, _) => next.end(1, !first).score((!first).into()),
            (_, true) => next.maximize(takes),
            (_, false) => next.minimize(takes),
        };
    });
    for left in 1..=12 {
        let solution = nim.solve((left, true), &Options::new()).unwrap();
        assert_eq!(exact(&solution.probability(&true)), u8::from(left % 4 != 0).into());
        assert!(left % 4 == 0 || solution.choice(&(left, true)) == Some(left as usize % 4 - 1));
    }
}

#[test]
fn a_simulation_follows_best_play_on_any_number_of_threads() {
    // Each reroll costs 1, so it pays to keep a 3 or more, and play is worth 4.
    let reroll = game::from_fn(|&state: &(bool, i32), next| match state {
        (_, 0) => (1..=6).for_each(|face| _ = next.go(1, (false, face))),
        (false, face) => _ = next.maximize([(true, face), (true, -1)]),
        (true, -1) => _ = next.go(1, (false, 0)).score(-1),
        (true, face) => _ = next.end(1, face).score(face),
    });
    assert_eq!(
        reroll.solve((false, 0), &Options::new()).unwrap().best_score().unwrap().to_string(),
        "4"
    );
    let played = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| reroll.solve((false, 0), &mode(PLAYED)).unwrap())
    };
    let mean = played(1).mean_score().unwrap().clone();
    assert!(mean.is_partial() && (mean.to_f64() - 4.0).abs() < 0.025, "{mean}");
    assert_eq!(played(1).outcomes(), played(3).outcomes());
}

#[test]
fn a_stuck_play_is_endless_or_cut() {
    let pit = game::from_fn(|&fallen: &bool, next| {
        _ = next.go(1, true).end(u64::from(!fallen), ()).score(2)
    });
    let solved = pit.solve(false, &Options::new()).unwrap();
    assert_eq!(
        [&solved.endless(), solved.mean_score().unwrap()].map(exact),
        [Fraction::new(1, 2), 2.into()]
    );
    assert_encloses(&pit.solve(false, &mode(PLAYED)).unwrap().rest(), &Fraction::new(1, 2), 0.01);
}

#[test]
fn rules_that_make_no_sense_are_errors() {
    type Step = fn(&(), &mut Next<(), ()>);
    let bad: [(Step, ErrorKind); 6] = [
        (|_, _| {}, ErrorKind::Fault),
        (|_, next| _ = next.end(0, ()).score(1), ErrorKind::Fault),
        (|_, next| _ = next.maximize([]), ErrorKind::Fault),
        (|_, next| _ = next.maximize([()]).end(1, ()), ErrorKind::Fault),
        (|_, next| _ = next.maximize([()]).score(1), ErrorKind::Fault),
        (|_, next| _ = next.end(u64::MAX, ()).end(2, ()), ErrorKind::Limit),
    ];
    for (step, kind) in bad {
        for arithmetic in [Mode::Auto, Mode::Float, PLAYED] {
            assert_eq!(game::from_fn(step).solve((), &mode(arithmetic)).unwrap_err().kind(), kind);
        }
    }
}

#[test]
fn endless_work_can_be_stopped() {
    let counting =
        game::from_fn(|&n: &u64, next: &mut Next<u64, ()>| _ = next.go(1, n + 1)).finite();
    for arithmetic in [Mode::Exact, Mode::Float, PLAYED] {
        let options =
            mode(arithmetic).control(Control::new().on_progress(|_| ControlFlow::Break(())));
        assert_eq!(counting.solve(0, &options).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
