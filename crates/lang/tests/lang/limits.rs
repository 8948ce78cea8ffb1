//! Models past a limit are refused, and long ones within it are accepted, on a small stack.

use crate::extremes::odds;

/// Whether the model is refused for passing a limit. It must have no other mistake.
fn is_past_limit(source: String) -> bool {
    let check = move || match oddsmith_lang::check(&source, &[]) {
        Ok(_) => false,
        Err(errors) => {
            let shown = errors[0].render(&source, "model.odds", false);
            assert!(errors.len() == 1 && errors[0].limit && shown.len() < 1_000, "{shown}");
            true
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn nesting_is_bounded() {
    let shapes = [
        ("(", "1", ")"),
        ("abs(", "1", ")"),
        ("- ", "1", ""),
        ("not ", "true", ""),
        ("1 ** ", "1", ""),
        ("{ ", "1", " }"),
        ("if true { ", "1", " } else { 2 }"),
        ("if ", "true", " { true } else { false }"),
        ("match 1 { _ => ", "1", " }"),
        ("[0][", "0", "]"),
    ];
    for (open, inside, close) in shapes {
        let nested =
            |depth: usize| format!("{}{inside}{}", open.repeat(depth), close.repeat(depth));
        assert!(!is_past_limit(nested(60)), "{open}");
        assert!(is_past_limit(nested(20_000)), "{open}");
    }
}

#[test]
fn chains_are_bounded() {
    for (first, link) in [("1", " + 1"), ("true", " or true"), ("1", ".abs()"), ("[1]", "[0..0]")] {
        assert!(!is_past_limit(format!("{first}{}", link.repeat(190))), "{link}");
        assert!(is_past_limit(format!("{first}{}", link.repeat(100_000))), "{link}");
    }
    let sums = |inside: String, _| format!("({inside}{})", " + 1".repeat(150));
    assert!(is_past_limit((0..50).fold("1".to_string(), sums)));
}

#[test]
fn calls_and_kinds_are_bounded() {
    let calls = |count| numbered(count, |i| format!("fn f{i}(x) {{ f{}(x) }}\n", i + 1));
    assert!(!is_past_limit(calls(80) + "fn f80(x) { x }\nf0(1)"));
    assert!(is_past_limit(calls(1_000) + "fn f1000(x) { x }\nf0(1)"));
    let backwards = numbered(1_000, |i| format!("let x{i} = f{}(1)\n", 1_000 - i));
    assert!(is_past_limit(calls(1_000) + "fn f1000(x) { x }\n" + &backwards + "1"));
    let consts = numbered(1_000, |i| format!("const c{i} = c{}\n", i + 1));
    assert!(is_past_limit(consts + "const c1000 = 1\nc0"));
    assert!(is_past_limit("fn f(x) { f([x]) + f(bag([x])) + f((x, 1)) }\nf(1)".to_string()));
    assert!(is_past_limit(format!("let t = 1\n{}t", "let t = (t, t)\n".repeat(100))));
    assert!(is_past_limit(format!("1{}", " ".repeat(1 << 20))));
}

#[test]
fn long_tables_keep_their_meaning() {
    let arms = numbered(2_000, |i| format!("{i} => {}\n", 2 * i));
    let branches = numbered(2_000, |i| format!("if x <= {i} {{ {} }} else ", 2 * i));
    let returns = numbered(2_000, |i| format!("if x == {i} {{ return {} }}\n", 2 * i));
    let tables = [
        format!("match x {{ {arms} _ => \"none\" }}"),
        format!("{branches} {{ \"none\" }}"),
        format!("fn f(x) {{ {returns} -1 }}\nif f(x) < 0 {{ \"none\" }} else {{ f(x) }}"),
    ];
    for table in tables {
        let source = format!("let x = pick([0, 24, 1999, 2000])\n{table}");
        assert!(!is_past_limit(source.clone()));
        assert_eq!(odds(&source), "0: 1/4, 48: 1/4, 3998: 1/4, \"none\": 1/4");
    }
    let constants = numbered(5_000, |i| format!("{i}, "));
    assert!(!is_past_limit(format!("match max({constants} 1) {{ {constants} 0 => 1 }}")));
}
