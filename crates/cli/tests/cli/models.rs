//! Questions, their JSON and their exit statuses.

use serde_json::json;

use crate::{fed, json, oddsmith, printed};

const REROLL: &str =
    "maximize\nlet x = d6\nif choose([\"keep\", \"reroll\"]) == \"reroll\" { x = d6 }\nx";

#[test]
fn json_has_its_promised_shape() {
    let model = printed(&["examples", "bag_of_mice"]);
    let ran = fed(&["run", "-", "--format", "json"], model.as_bytes());
    let zero = json!({"value": 0.0, "exact": "0"});
    let wanted = json!({
        "format": 1, "model": "<stdin>", "mode": "exact", "params": {"w": 5, "b": 5},
        "outputs": [{
            "name": "result",
            "outcomes": [
                {"value": "dragon", "probability": {"value": 43.0 / 126.0, "exact": "43/126"}},
                {"value": "princess", "probability": {"value": 83.0 / 126.0, "exact": "83/126"}},
            ],
            "mean": null, "variance": null, "rest": zero, "endless": zero,
        }],
    });
    assert_eq!(ran.out, format!("{wanted}\n"));
}

#[test]
fn values_keep_their_kind_in_json() {
    let answer = json(&["eval", "(1/2, true, \"a\", [2, 1], bag([2, 1, 2]))"]);
    let wanted = json!([{"value": 0.5, "exact": "1/2"}, true, "a", [2, 1], [1, 2, 2]]);
    assert_eq!(answer["outputs"][0]["outcomes"][0]["value"], wanted);
}

#[test]
fn each_mode_gives_its_kind_of_figure() {
    let seven = |mode: &[&str]| {
        let answer = json(&[&["eval", "2d6"], mode].concat());
        (answer["mode"].clone(), answer["outputs"][0]["outcomes"][5]["probability"].clone())
    };
    assert_eq!(seven(&["--mod", "7"]), (json!("mod"), json!({"residue": 6})));
    for (flags, name, width) in
        [(&["--float"][..], "float", 1e-12), (&["--simulate", "1e5"], "simulate", 0.01)]
    {
        let (mode, figure) = seven(flags);
        let (low, high) = (figure["low"].as_f64().unwrap(), figure["high"].as_f64().unwrap());
        let slack = if name == "float" { 0.0 } else { high - low };
        assert!(mode == name && high - low < width, "{figure}");
        assert!(low - slack <= 1.0 / 6.0 && 1.0 / 6.0 <= high + slack, "{figure}");
    }
}

#[test]
fn a_chance_below_a_double_keeps_its_exponent() {
    for mode in ["--exact", "--float"] {
        let figure = &json(&["eval", "500d6", mode])["outputs"][0]["outcomes"][0]["probability"];
        let decimal = figure["decimal"].as_str().unwrap();
        // 500 × log₁₀ 6 is 389.07562519.
        assert!(decimal.starts_with("8.4018") && decimal.ends_with("e-390"), "{figure}");
        assert!(mode == "--exact" || figure["low"] == 0.0 && figure["high"].as_f64() > Some(0.0));
    }
}

#[test]
fn sweeps_cross_in_order_on_any_number_of_threads() {
    let arguments =
        ["eval", "param a = 1; param b = 1; a * d(b)", "--sweep", "a=1..3", "--sweep", "b=[4, 2]"];
    let on =
        |threads| printed(&[&arguments[..], &["--format", "json", "--threads", threads]].concat());
    let mean = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["outputs"][0]["mean"]["value"]
            .as_f64()
    };
    let text = on("1");
    assert_eq!(text.lines().flat_map(mean).collect::<Vec<_>>(), [2.5, 1.5, 5.0, 3.0, 7.5, 4.5]);
    assert_eq!(text, on("5"));
}

#[test]
fn a_sweep_names_the_first_run_that_fails() {
    let ran =
        oddsmith(&["eval", "param n = 1; 1 / (n % 4)", "--sweep", "n=1..40", "--threads", "4"]);
    assert!(ran.status == 1 && ran.err.contains("(with n=4)"), "{}", ran.err);
}

#[test]
fn a_simulation_depends_on_its_seed_alone() {
    let play = |seed, threads| {
        printed(&[
            "eval",
            "3d6",
            "--simulate",
            "200,000",
            "--seed",
            seed,
            "--threads",
            threads,
            "--format",
            "csv",
        ])
    };
    assert_eq!(play("1", "1"), play("1", "3"));
    assert_ne!(play("1", "1"), play("2", "1"));
}

#[test]
fn best_play_has_a_goal_and_a_strategy() {
    assert_eq!(json(&["eval", REROLL])["goal"]["exact"], "17/4");
    let strategy = printed(&["eval", REROLL, "--strategy", "-"]);
    let mut rows: Vec<&str> = strategy.lines().collect();
    assert_eq!(rows.remove(0), "line,column,player,x,take,worth of keep,worth of reroll");
    rows.sort_unstable();
    let wanted = (1..=6)
        .map(|x| format!("3,4,player,{x},{},{x},3.5", if x < 4 { "reroll" } else { "keep" }));
    assert_eq!(rows, wanted.collect::<Vec<_>>());
}

#[test]
fn a_fault_shows_its_place_and_a_play() {
    let ran = oddsmith(&["eval", "let x = d6\nlet y = d4\n1 / (x * y - 24)"]);
    for words in [":3:", "d6  gives 6", "d4  gives 4"] {
        ran.refused(1, words);
    }
}

#[test]
fn wrong_usage_is_status_2() {
    let cases: [(&[&str], &str); 11] = [
        (&["--set", "m=1"], "no param called `m`"),
        (&["--set", "n=true"], "cannot set `n`"),
        (&["--set", "n"], "`=`"),
        (&["--sweep", "n=3..1"], "empty"),
        (&["--sweep", "n=1..2", "--sweep", "n=3..4"], "swept twice"),
        (&["--output", "damage"], "it has `result`"),
        (&["--mod", "1000000"], "not a prime"),
        (&["--simulate", "0"], "at least 1 play"),
        (&["--tolerance", "0"], "tolerance"),
        (&["--exact", "--float"], "cannot be used with"),
        (&["--strategy", "-"], "choose"),
    ];
    for (flags, words) in cases {
        oddsmith(&[&["eval", "param n = 6; d(n)"], flags].concat()).refused(2, words);
    }
}

#[test]
fn a_setting_goes_to_the_models_that_have_its_param() {
    let table = printed(&["eval", "param n = 6; d(n)", "d4", "--set", "n=8"]);
    assert!(table.contains("12.50%") && table.contains("25.00%"), "{table}");
}

#[test]
fn warnings_and_stats_stay_off_the_output() {
    let ran = oddsmith(&["eval", "maximize; 3d10", "--stats", "--format", "json"]);
    assert!(ran.err.starts_with("warning") && ran.err.contains("transitions"), "{}", ran.err);
    let json = serde_json::from_str::<serde_json::Value>(&ran.out).unwrap();
    assert_eq!(json["warnings"][0], "this goal has no effect");
}

#[test]
fn the_prompt_remembers_statements_and_outlives_mistakes() {
    let typed = "let x = d4\nx +\nfn twice(n) {\n  2 * n\n}\nlet x = d6\nobserve x > 4\n:options --summary\ntwice(x)\n:undo\nx\n";
    let ran = fed(&["repl"], typed.as_bytes());
    assert_eq!((ran.status, ran.err.matches("error").count()), (0, 1), "{}", ran.err);
    assert!(ran.out.contains("mean 11 ") && ran.out.contains("mean 3.5 "), "{}", ran.out);
}

#[test]
fn the_prompt_builds_on_an_old_value_and_forgets_a_fault() {
    let ran = fed(&["repl"], b"let x = d4\nlet x = x + 1\nlet z = 1 / (d2 - 1)\nx\n");
    assert_eq!(ran.err.matches("error").count(), 1, "{}", ran.err);
    assert!(ran.err.contains("division by zero") && ran.out.contains("mean 3.5 "), "{}", ran.out);
}

#[test]
fn choices_are_shown_by_what_the_player_sees() {
    let header = |model: &str| {
        let strategy = printed(&[
            "eval",
            &format!("maximize; let p = roll(2, d3); {model}"),
            "--strategy",
            "-",
        ]);
        strategy.lines().next().unwrap().split(",take").next().unwrap().to_string()
    };
    assert_eq!(header("choose(subsets(p)).sum() % 2"), "line,column,player,p");
    let folded = header("if choose([true, false]) { p.max() } else { p.min() + 1 }");
    assert_eq!(folded, "line,column,player,p.max(),p.min()");
    let table =
        printed(&["eval", "maximize; let x = d20; if choose([true, false]) { x } else { d20 }"]);
    assert!(table.contains("and 8 more"), "{table}");
}

#[test]
fn a_faulty_play_names_real_cards() {
    let model = r#"let k = bag([(1, "a"), (1, "b"), (2, "a")]); 1 / (k.draw()[0] - k.draw()[0])"#;
    let ran = oddsmith(&["eval", model]);
    ran.refused(1, r#"(1, "a")"#);
    ran.refused(1, r#"(1, "b")"#);
}

#[test]
fn examples_and_completions_are_built_in() {
    assert!(printed(&["examples"]).contains("craps"));
    assert_eq!(printed(&["examples", "Bag-of-Mice.odds"]), printed(&["examples", "bag_of_mice"]));
    oddsmith(&["examples", "chess"]).refused(2, "oddsmith examples");
    assert!(printed(&["completions", "bash"]).contains("--at-least"));
}
