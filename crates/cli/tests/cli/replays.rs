//! `mines review` and `mines generate`.

use std::fs;

use serde_json::json;

use crate::{fed, json, oddsmith, printed, scratch};

/// A game on the row `0*000*`, with a click on each of these columns, a second apart.
fn game(player: &str, columns: &[usize]) -> String {
    let click = |(second, x): (usize, &usize)| format!("{second}.0 lr ({} 0)\n", 16 * x);
    let clicks: String = columns.iter().enumerate().map(click).collect();
    format!("Player: {player}\nWidth: 6\nHeight: 1\nMines: 2\nBoard:\n0*000*\nEvents:\n{clicks}")
}

#[test]
fn a_review_values_each_guess() {
    // After the 1 at the left end, the other mine is on one of four cells. A guess at the far end
    // loses only the layout that it hits.
    let ran = fed(&["mines", "review", "-", "--format", "json"], game("Ada", &[0, 5]).as_bytes());
    let review: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((&review["verdict"], &review["survival"]), (&json!("luck"), &json!(0.75)));
    assert_eq!((&review["seconds"], &review["bbbv"]), (&json!(1.0), &json!(2)));
    let guess = &review["guesses"][0];
    assert_eq!((&guess["needless"], &guess["best"]), (&json!(false), &json!([5, 0])));
    assert_eq!(guess["win_chance_lost"]["exact"], "0");
}

#[test]
fn a_folder_gives_totals_and_names_what_it_cannot_read() {
    let folder = scratch("replays");
    fs::create_dir(folder.join("old")).unwrap();
    fs::write(folder.join("a.rawvf"), game("=1+1\x1b[2J", &[0, 5])).unwrap();
    fs::write(folder.join("b.RAWVF"), game("", &[0, 1])).unwrap();
    fs::write(folder.join("old/c.rawvf"), game("", &[3, 0])).unwrap();
    fs::write(folder.join("notes.txt"), "no replay").unwrap();
    let name = folder.to_str().unwrap();
    let totals = &json(&["mines", "review", name])["totals"];
    for (key, count) in [("games", 3), ("won", 1), ("lost_to_luck", 1), ("lost_to_mistakes", 1)] {
        assert_eq!(totals[key], count, "{key}");
    }
    assert!(printed(&["mines", "review", name, "--format", "csv"]).contains(",'=1+1\\u{1b}[2J,"));
    assert!(!printed(&["mines", "review", &format!("{name}/a.rawvf")]).contains('\x1b'));

    fs::write(folder.join("d.rmv"), "*rmv").unwrap();
    let ran = oddsmith(&["mines", "review", name]);
    assert!(ran.status == 1 && ran.out.contains("Games: 3,") && !ran.out.contains('\x1b'));
    assert!(
        ran.err.contains("d.rmv: error: cannot read this RMV replay: it is cut off"),
        "{}",
        ran.err
    );
}

#[test]
fn a_guess_that_is_not_there_is_refused() {
    fed(&["mines", "review", "-", "--guess", "2"], game("", &[0, 5]).as_bytes())
        .refused(2, "from 1 to 1");
    fed(&["mines", "review", "-"], b"3x1x1\nH1H").refused(1, "not an AVF");
}

#[test]
fn greedy_wins_a_generated_board_with_no_guess() {
    let file = scratch("generate").join("board.mbf");
    let file = file.to_str().unwrap();
    for options in [&[][..], &["--first-click", "opening"], &["--start", "15,8"]] {
        let board = json(&[&["mines", "generate", "--no-guess", "--mbf", file], options].concat());
        assert_eq!(
            (board["mines"].as_array().unwrap().len(), &board["uniform"]),
            (99, &json!(true))
        );
        let game =
            json(&[&["mines", "play", "--player", "greedy", "--layout", file], options].concat());
        assert_eq!((&game["wins"], &game["guesses"]), (&json!(1), &json!([])));
        assert_eq!(game["start"], board["start"]);
    }
    oddsmith(&["mines", "generate", "--count", "2", "--mbf", file]).refused(2, "holds one board");
    oddsmith(&["mines", "generate", "--start", "30,0"]).refused(2, "off the board");
}

#[test]
fn a_board_depends_only_on_its_seed_and_number() {
    let boards = |more: &[&str]| {
        printed(&[&["mines", "generate", "--no-guess", "--format", "json"], more].concat())
    };
    let three = boards(&["--count", "3"]);
    assert_eq!(three.split_inclusive('\n').nth(2), Some(&*boards(&["--first-game", "2"])));
    assert!(!three.contains(&boards(&["--seed", "1"])));
}
