//! Tables, CSV and charts.

use crate::{json, oddsmith, printed};

/// The percentages in a table's second column.
fn percents(table: &str) -> Vec<f64> {
    let cell =
        |line: &str| line.split_whitespace().find_map(|cell| cell.strip_suffix('%')?.parse().ok());
    table.lines().filter_map(cell).collect()
}

#[test]
fn long_tables_fold_and_lose_no_chance() {
    for model in [
        "100d100",
        "d1000",
        "d6!",
        "2 ** d62 / 3",
        "(d20, d20)",
        "if d2 == 1 { d500 } else { \"no\" }",
    ] {
        for mode in ["--exact", "--float"] {
            let table = printed(&["eval", model, mode]);
            let total: f64 = percents(&table).iter().sum();
            assert!(table.lines().count() < 75 && (total - 100.0).abs() < 0.3, "{table}");
        }
    }
    assert_eq!(percents(&printed(&["eval", "d1000", "--full"])), [0.1; 1000]);
}

#[test]
fn only_certainty_prints_as_0_or_100_percent() {
    for mode in [&["--exact"][..], &["--float"], &["--simulate", "100"]] {
        let table = printed(&[&["eval", "40d6 > 40"], mode].concat());
        assert!(
            percents(&table).iter().all(|&percent| percent > 0.0 && percent < 100.0),
            "{table}"
        );
        assert!(table.contains(" >9"), "{table}");
    }
    assert_eq!(percents(&printed(&["eval", "d4", "--at-least"])), [100.0, 75.0, 50.0, 25.0]);
    assert_eq!(
        percents(&printed(&["eval", "d4", "--at-most", "--float"])),
        [25.0, 50.0, 75.0, 100.0]
    );
}

#[test]
fn a_chance_close_to_1_shows_what_it_lacks() {
    assert!(printed(&["eval", "30d10 > 30"]).contains("1 - 1e-30\n"));
}

#[test]
fn models_that_differ_only_in_the_middle_keep_apart() {
    let text = |die| format!("let a_rather_long_name = {die}; return a_rather_long_name + 1000000");
    let csv = printed(&["eval", &text("d2"), &text("d3"), "--format", "csv"]);
    assert_eq!(csv.matches(" (2),result,").count(), 3, "{csv}");
}

#[test]
fn labels_stay_text_everywhere() {
    let model = "pick([\"=1+1\", \"<script>&\", \"a,b\"])";
    let csv = printed(&["eval", model, "--format", "csv"]);
    assert!(csv.contains("result,'=1+1,") && csv.contains("result,\"a,b\","), "{csv}");
    let svg = printed(&["eval", model, "--plot", "-"]);
    assert!(svg.contains("&lt;script&gt;&amp;") && !svg.contains("<script"), "{svg}");
    let ran = oddsmith(&["eval", "param name = \"\"; name", "--set", "name=a\x1b[2Jb"]);
    assert!(ran.out.contains("[2Jb") && !ran.out.contains('\x1b'), "{}", ran.out);
}

#[test]
fn csv_keeps_numbers_as_numbers() {
    let csv = printed(&["eval", "(d2 - 2) / 4", "--format", "csv", "--at-most"]);
    let wanted = "output,value,at_most,low,high,numerator,denominator\nresult,-0.25,0.5,,,1,2\nresult,0,1,,,1,1\n";
    assert_eq!(csv, wanted);
    assert!(
        printed(&["eval", "d6!", "--summary", "--format", "csv"])
            .contains("result,mean,4.2,,,21,5\n")
    );
    assert!(printed(&["eval", "\"épée\"", "--format", "csv"]).starts_with('\u{feff}'));
}

#[test]
fn each_shape_of_question_gets_its_chart() {
    let chart = |flags: &[&str]| {
        printed(
            &[&["eval", "param n = 2; param s = 6; roll(n, d(s)).sum()", "--plot", "-"], flags]
                .concat(),
        )
    };
    assert_eq!(chart(&[]).matches("<rect x").count(), 11);
    assert_eq!(chart(&["d12"]).matches("<polyline").count(), 2);
    assert_eq!(chart(&["--sweep", "n=1..5"]).matches("<circle").count(), 5);
    assert!(chart(&["--sweep", "n=1..3", "--sweep", "s=[4, 8]"]).contains(">13.5</text>"));
    assert!(!chart(&["--sweep", "n=0..0", "--log-scale"]).contains("NaN"));
}

#[test]
fn a_chart_says_what_its_table_says() {
    const PETERSBURG: &str = "param n = 2; let pot = 1; while d(n) == 1 { pot *= 2 }; pot";
    const STUCK: &str = "param n = 4; let x = d(n); while x == 1 {}; x";
    for (arguments, words) in [
        (&[PETERSBURG, "--summary"][..], "mean (partial)"),
        (&[PETERSBURG, "--sweep", "n=2..4"], "mean (partial)"),
        (&[STUCK], ">(endless)</text>"),
        (&[STUCK, "d4"], "up to 25.00% of play never ends"),
        (&["d6!", "--tolerance", "0.01"], "0.93% of play is not listed"),
        (&["d6", "--simulate", "100"], "Simulated: 100 plays"),
    ] {
        let chart = printed(&[&["eval", "--plot", "-"], arguments].concat());
        assert!(chart.contains(words), "{arguments:?}: {chart}");
    }
}

#[test]
fn a_simulated_mean_allows_for_what_did_not_come_up() {
    let mean = |model, plays| {
        crate::json(&["eval", model, "--simulate", plays])["outputs"][0]["mean"].clone()
    };
    for (model, plays, truth) in [
        ("1000000 * (d1000 == 1)", "100", 1000.0),
        ("d6 + 1000000 * (d1000 == 1)", "100", 1003.5),
        ("let x = d1000; observe x > 998; d1000000", "2000", 500_000.5),
        ("4d6kh3", "1", 15869.0 / 1296.0),
    ] {
        let mean = mean(model, plays);
        let bounds = mean["low"].as_f64().unwrap()..=mean["high"].as_f64().unwrap();
        assert!(bounds.contains(&truth), "{model}: {mean}");
    }
    let unbounded = mean("let n = 0; if d1000 == 1 { while d1000 > 1 { n += 1 } }; n", "100");
    assert!(unbounded["partial"] == true && unbounded.get("low").is_none(), "{unbounded}");
}

#[test]
fn an_opponent_gets_a_word_on_what_is_seen() {
    let says = |model| printed(&["eval", model]).contains("Both players see every roll");
    assert!(says("maximize; let mine = choose([0, 1, 2]); (mine - oppose([0, 1, 2])) % 3 == 1"));
    assert!(!says("maximize; d(choose([4, 6]))"));
}

#[test]
fn a_strategy_shows_what_has_left_a_deck() {
    let model = "maximize; let deck = bag(1..3, 4); deck.draw(2); choose([1, 2]) * deck.draw()";
    let csv = printed(&["eval", model, "--strategy", "-"]);
    assert!(csv.contains("\"gone from deck = bag(1: 4, 2: 4, 3: 4)\""), "{csv}");
    // With two 3s gone, ten cards that add up to 18 are left.
    assert!(csv.contains("player,\"[3, 3]\",2,1.8,3.6\n"), "{csv}");
    assert!(printed(&["eval", model]).contains("deck less [1, 3]:"));
}

#[test]
fn json_spells_out_what_javascript_would_round() {
    let first = |model| crate::json(&["eval", model])["outputs"][0]["outcomes"][0].clone();
    let large = first("-9007199254740993");
    assert!(large["value"] == -9_007_199_254_740_993_i64 && large["text"] == "-9007199254740993");
    assert_eq!(first("(1, [9007199254740993])")["text"], "(1, [9007199254740993])");
    assert!(first("9007199254740992").get("text").is_none());
    let half = crate::json(&["eval", "d2", "--mod", "2305843009213693951"]);
    assert_eq!(half["outputs"][0]["outcomes"][0]["probability"]["text"], "1152921504606846976");
}

#[test]
fn a_strategy_marks_a_value_that_stands_for_all_beyond_it() {
    let model = "maximize; let n = 0; while choose([true, false]) { n += d20 }; n >= 12";
    let rows = printed(&["eval", model, "--strategy", "-", "--format", "csv"]);
    assert!(rows.contains(",11,") && rows.contains(",12+,") && !rows.contains(",12,"), "{rows}");
}

#[test]
fn the_mean_of_an_exploding_pool_is_bounded() {
    // A d2! is 1, 3, 5, … and passes 2k with chance 2⁻ᵏ. So the lower of two has mean
    // 1 + 2/3 and variance 16/9, and the higher has mean 6 - 5/3.
    for (model, mean) in [
        ("2d2!!kl1", 5.0 / 3.0),
        ("2d2!!kh1", 13.0 / 3.0),
        ("fn best(pool) { pool.highest(1).sum() }; 3 * best(roll(2, d2!)) - 1", 12.0),
        ("[d2! for _ in 1..2].sorted()[1]", 13.0 / 3.0),
    ] {
        let found = &json(&["eval", model])["outputs"][0]["mean"];
        let [low, high] = ["low", "high"].map(|end| found[end].as_f64().unwrap_or(f64::NAN));
        assert!(low <= mean && mean <= high && high - low < 1e-5, "{model}: {found}");
    }
    let variance = &json(&["eval", "2d2!!kl1"])["outputs"][0]["variance"];
    assert!(
        variance["low"].as_f64() < Some(16.0 / 9.0) && variance["high"].as_f64() > Some(16.0 / 9.0)
    );
    let unbounded = json(&["eval", "(3/2) ** (2d2!!kh1 // 4)"]);
    assert_eq!(unbounded["outputs"][0]["mean"]["partial"], true);
}

#[test]
fn the_outcomes_and_the_rest_add_up_to_one() {
    let model = "let n = d2; if dF! < 4 { return n }; d3";
    let output = &json(&["eval", model, "--tolerance", "1e-4"])["outputs"][0];
    let chances = output["outcomes"].as_array().unwrap().iter().map(|one| &one["probability"]);
    let sum: f64 = chances.chain([&output["rest"]]).map(|one| one["value"].as_f64().unwrap()).sum();
    assert!((sum - 1.0).abs() < 1e-12, "{sum}");
}
