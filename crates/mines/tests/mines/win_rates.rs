use oddsmith_core::{Control, Stop};
use oddsmith_mines::play::{Estimate, Fit, Outcome, Score, Setup, compare, play};
use oddsmith_mines::player::Player;
use oddsmith_mines::{Advice, FirstClick, Game, State};

fn setup(board: &str, player: Player, weighted: bool) -> Setup {
    Setup { shape: board.parse().unwrap(), rule: FirstClick::Safe, player, seed: 1, weighted }
}

fn score(setup: Setup, games: std::ops::Range<u64>) -> Score {
    play(setup, games, &Control::default()).unwrap().0
}

/// Any change in play moves these. Take the new values only after a paired comparison.
#[test]
fn signature() {
    let rate = |player| {
        let score = score(setup("expert", player, true), 0..100);
        format!("{} {:.9}", score.wins, score.weighted().value)
    };
    assert_eq!(
        [Player::Greedy, Player::Fast, Player::Strong].map(rate),
        ["43 0.413170449", "43 0.429250508", "44 0.424460516"]
    );
}

#[test]
fn slices_and_threads_change_nothing() {
    let setup = setup("intermediate", Player::Fast, true);
    let on_threads = |threads, games| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| score(setup, games))
    };
    let mut sum = on_threads(3, 70..200);
    sum.merge(&on_threads(2, 0..70));
    assert_eq!(sum, on_threads(1, 0..200));
}

#[test]
fn a_stopped_run_is_the_start_of_the_whole() {
    let setup = setup("beginner", Player::Fast, false);
    let control = Control::default()
        .watched_by(|progress| if progress.done < 50 { Ok(()) } else { Err(Stop::Cancelled) });
    let (so_far, stop) = play(setup, 0..1_000_000, &control).unwrap();
    assert_eq!((score(setup, 0..so_far.games), stop), (so_far, Some(Stop::Cancelled)));
}

#[test]
fn following_advice_plays_the_same_games() {
    for rule in [FirstClick::Safe, FirstClick::Opening, FirstClick::Any] {
        let setup = Setup { rule, ..setup("12x10x26", Player::Strong, false) };
        for number in 0..25 {
            let mut game = Game::new(setup.shape, rule, setup.seed, number).unwrap();
            while game.state == State::Playing {
                for cell in Advice::new(&game.position, setup.player, rule, &Control::default())
                    .unwrap()
                    .clicks
                {
                    game.click(cell).unwrap();
                }
            }
            assert_eq!(u64::from(game.state == State::Won), score(setup, number..number + 1).wins);
        }
    }
}

#[test]
fn weighted_games_agree_with_plain_ones() {
    use FirstClick::*;
    for (board, rule) in
        [("9x9x20", Safe), ("6x6x9", Any), ("5x5x11", Safe), ("5x5x11", Opening), ("4x4x9", Any)]
    {
        let setup = Setup { rule, ..setup(board, Player::Greedy, false) };
        let (plain, weighted) =
            (score(setup, 0..20_000).plain(), score(Setup { weighted: true, ..setup }, 0..3000));
        assert_eq!(weighted.wins, score(setup, 0..3000).wins);
        let weighted = weighted.weighted();
        assert!(
            weighted.low < plain.high && plain.low < weighted.high,
            "{board}: {plain:?} {weighted:?}"
        );
    }
}

#[test]
fn weighted_games_find_rates_known_exactly() {
    for (board, rate) in
        [("9x9x77", 24.0 / 82160.0), ("9x9x78", 6.0 / 3160.0), ("4x4x4", 961.0 / 1365.0)]
    {
        let found = score(setup(board, Player::Strong, true), 0..500).weighted();
        assert!(
            found.low < rate && rate < found.high && found.high < 1.5 * found.low,
            "{board}: {found:?}"
        );
    }
}

#[test]
fn looking_ahead_beats_the_safest_cell_on_the_same_boards() {
    let (paired, _) =
        compare(setup("9x9x18", Player::Fast, true), Player::Greedy, 0..2000, &Control::default())
            .unwrap();
    assert!(paired.difference().low > 0.0, "{:?}", paired.difference());
}

#[test]
fn boards_at_the_extremes_are_played() {
    for (board, wins) in [
        ("1x1x0", 4),
        ("2x1x1", 4),
        ("9x9x80", 4),
        ("9x9x0", 4),
        ("200x200x100", 4),
        ("90x90x2000", 0),
    ] {
        assert_eq!(score(setup(board, Player::Strong, false), 0..4).wins, wins, "{board}");
    }
}

#[test]
fn a_plain_rate_has_clopper_and_pearsons_interval() {
    let mut score = Score::default();
    (0..263).for_each(|game| score.record(Outcome { won: game < 81, weight: 0.0 }));
    // Theirs is 0.2527 to 0.3676, and ours may be a little wider.
    assert!((0.2524..0.2527).contains(&score.plain().low));
    assert!((0.3676..0.3679).contains(&score.plain().high));
}

#[test]
fn a_fit_recovers_a_formula() {
    let densities = (1..40).map(|mines| f64::from(mines) / 81.0);
    let exactly = |value| Estimate { value, low: value, high: value };
    let points: Vec<_> =
        densities.map(|d| (d, exactly(1.0 / (1.0 + (40.0 * d * d - 3.0).exp())))).collect();
    assert_eq!(Fit::new(&points).unwrap().formula, "1/(1+exp(-3 + 40*d^2))");
    assert_eq!(Fit::new(&points[..2]), None);
}
