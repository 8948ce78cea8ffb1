//! Questions about an answer, and answers that must come in time.

use crate::{json, oddsmith, printed, scratch};

#[test]
fn figures_are_asked_for_and_expected() {
    let asked = json(&[
        "eval",
        "let x = d6; return x: x, even: x % 2 == 0",
        "--ask",
        "mean(x, even)",
        "--ask",
        "percentile(x, 50)",
    ]);
    assert_eq!([&asked["asked"][0]["exact"], &asked["asked"][1]["exact"]], ["4", "3"]);
    assert_eq!(oddsmith(&["eval", "d6", "--expect", "mean(result) == 7/2"]).status, 0);
    assert_eq!(oddsmith(&["eval", "d6", "--expect", "mean(result) > 7/2"]).status, 4);
    assert_eq!(oddsmith(&["eval", "d6", "--float", "--expect", "mean(result) > 7/2"]).status, 3);
    assert!(oddsmith(&["eval", "d6", "--ask", "mean(reslt)"]).err.contains("result"));
}

#[test]
fn a_search_finds_the_first_the_best_or_a_bracket() {
    let found = |model, search: &[&str]| {
        json(&[&["eval", model, "--find"], search].concat())["found"].clone()
    };
    assert_eq!(
        found("param hp = 1; 3d6 >= hp", &["hp=3..18", "--until", "mean(result) <= 1/2"])["exact"],
        "11"
    );
    assert_eq!(
        found("param n = 1; 2d6 == n", &["n=2..12", "--greatest", "mean(result)"])["exact"],
        "7"
    );
    let root = found(
        "param p = 0; chance(p) and chance(p)",
        &["p=0.0..1.0", "--until", "mean(result) >= 1/2"],
    );
    assert!(
        (root["low"].as_f64().unwrap()..root["high"].as_f64().unwrap()).contains(&0.5f64.sqrt())
    );
}

#[test]
fn plays_and_evidence_have_their_chances() {
    assert_eq!(json(&["eval", "d6 + d6", "--explain", "4"])["plays"].as_array().unwrap().len(), 3);
    assert_eq!(json(&["eval", "let x = d6; observe x > 4; x"])["evidence"]["exact"], "1/3");
}

#[test]
fn a_param_is_read_from_a_file_as_people_save_it() {
    let file = scratch("questions").join("weapons.csv");
    for text in ["name,damage\naxe,8\nbow,6\n", "\u{feff}Name;Damage\r\naxe;8\r\n\r\n\"bow\";6\r\n"]
    {
        std::fs::write(&file, text).unwrap();
        let answer = json(&[
            "eval",
            "param all = [(damage: 0)]; pick(all).damage",
            "--set",
            &format!("all=@{}", file.display()),
        ]);
        assert_eq!(answer["outputs"][0]["mean"]["exact"], "7");
    }
}

#[test]
fn a_table_that_may_be_misread_is_refused() {
    let file = scratch("doubtful").join("weapons.csv");
    for (text, cause) in [
        ("name,damage\naxe,8\nbow,6\nTotal,14\n", "total"),
        ("name;damage\naxe;1.200\nbow;0,5\n", "thousands"),
    ] {
        std::fs::write(&file, text).unwrap();
        let setting = format!("all=@{}", file.display());
        oddsmith(&["eval", "param all = [(damage: 0)]; pick(all).damage", "--set", &setting])
            .refused(2, cause);
    }
}

#[test]
fn a_sweep_keeps_the_rows_without_a_fault() {
    let ran = oddsmith(&["eval", "param n = 1; 12 / n", "--sweep", "n=0..2", "--format", "csv"]);
    assert!(ran.status == 1 && ran.out.contains("2,result,6,"), "{}{}", ran.out, ran.err);
}

#[test]
fn a_model_that_is_too_large_is_simulated_within_the_time() {
    let model = "let seen = []; for _ in 1..40 { seen.push(d6) }; seen == seen.reverse() or seen[d40 - 1] == 6";
    let answer = json(&["eval", model, "--within", "2"]);
    assert_eq!(answer["mode"], "simulate");
    assert!((answer["outputs"][0]["mean"]["value"].as_f64().unwrap() - 1.0 / 6.0).abs() < 0.05);
}

#[test]
fn the_mean_of_a_bool_has_bounds_within_0_and_1() {
    let mean = |model| json(&["eval", model, "--simulate", "100"])["outputs"][0]["mean"].clone();
    assert_eq!(mean("d(10 ** 9) > 1")["high"], 1.0);
    assert_eq!(mean("d(10 ** 9) == 1")["low"], 0.0);
}

#[test]
fn a_sampled_strategy_comes_near_best_play() {
    let model = "maximize; let x = d6; if choose([true, false]) { x } else { d6 }";
    let answer = json(&["eval", model, "--simulate", "20000", "--sampled"]);
    assert!((answer["goal"]["value"].as_f64().unwrap() - 4.25).abs() < 0.1);
    assert!(printed(&["eval", model, "--simulate", "2000", "--sampled"]).contains("not best play"));
}

#[test]
fn a_pot_without_a_ceiling_gets_a_partial_value() {
    // A toss turns a pot of n into (n + 1) / 2 on average, which gains only at 0.
    let model = "maximize; let pot = 0; while choose([true, false]) { if d2 == 1 { return 0 }; pot += 1 }; pot";
    let goal = &json(&["eval", model])["goal"];
    assert!(
        goal["partial"] == true && (goal["value"].as_f64().unwrap() - 0.5).abs() < 1e-12,
        "{goal}"
    );
}

/// Each has the line to blame marked with a comment.
const TOO_LARGE: [&str; 10] = [
    "let seen = []\nfor _ in 1..30 { seen.push(d6) } # here\nseen",
    "let a = d6\nlet x = 0\nfor _ in 1..40 { x = 7 * x + d6 } # here\n(a, x)",
    "let deck = bag(1..52)\nlet hand = deck.draw(13) # here\nhand",
    "let hp = repeat(50, 8)\nwhile hp.min() > 0 { hp[d8 - 1] -= d6 } # here\nhp",
    "let (x, y, z) = (0, 0, 0)\nfor _ in 1..900 { x += d20; y += d20; z += d20 } # here\nx * y * z",
    "let n = d4\nlet all = roll(30, d20) # here\n(n, all)",
    "let purse = 1\nfor _ in 1..60 { purse = purse * d20 + 1 } # here\npurse",
    "let seen = bag()\nwhile seen.size() < 30 { seen.add(d100) } # here\nseen",
    "let bonus = d4\nlet grid = [d6 for _ in 1..25] # here\n(bonus, grid)",
    "maximize\nlet x = 0\nfor _ in 1..30 { x = (3 * x + d6 * choose([1, 7])) % 1000000007 } # here\nx",
];

#[test]
fn a_model_that_is_too_large_is_told_which_line_to_blame() {
    for model in TOO_LARGE {
        let line = 1 + model.lines().position(|line| line.ends_with("# here")).unwrap();
        let ran = oddsmith(&["eval", model, "--max-memory", "60MB", "--timeout", "1"]);
        let is_named =
            ran.err.contains(&format!("at line {line}:")) || ran.err.contains(&format!(":{line}:"));
        assert!(ran.status == 3 && is_named, "{model}\n{}", ran.err);
    }
}
