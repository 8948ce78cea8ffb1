//! `--set` and `--sweep` texts.

use oddsmith_lang::sweep_values;

use crate::naive::Plays;

/// The value that a param with this default has once it is set to `text`, or the complaint.
fn set(default: &str, name: &str, text: &str) -> String {
    let source = format!("param size = {default}\nconst fixed = 1\nsize");
    match oddsmith_lang::check(&source, &[(name.to_string(), text.to_string())]) {
        Ok(checked) => crate::listed(Plays::tree(&checked.program, 10).answer().distribution(0)),
        Err(errors) => {
            assert!(errors[0].setting);
            format!("{}; {}", errors[0].message, errors[0].help.as_ref().unwrap())
        }
    }
}

#[test]
fn a_setting_is_a_constant_of_the_params_kind() {
    for (default, text, value) in [
        ("1", "18/37", "18/37"),
        ("1", " -0.55 ", "-11/20"),
        ("1", ".5", "1/2"),
        ("1", "1e-3", "1/1000"),
        ("1", "2**10", "1024"),
        ("true", "false", "false"),
        ("\"a\"", "two pair", "\"two pair\""),
        ("\"a\"", "\"d6\"", "\"d6\""),
        ("\"a\"", "12", "\"12\""),
        ("[\"a\"]", "[\"H\", T, \"a,\\u00e9]\"]", "[\"H\", \"T\", \"a,é]\"]"),
        ("[\"a\"]", "[]", "[]"),
        ("[1]", "1..3", "[1, 2, 3]"),
        ("[1]", "[1] + [2]", "[1, 2]"),
        ("[(1, \"a\")]", "[(2, b), [3, \"c\"]]", "[(2, \"b\"), (3, \"c\")]"),
        ("bag([1])", "bag(2: 2)", "bag([2, 2])"),
    ] {
        assert_eq!(set(default, "size", text), value);
    }
}

#[test]
fn a_wrong_setting_says_what_to_give() {
    let number = "give a number, such as `3/4`";
    for (text, cause) in [
        ("many", ""),
        ("true", ": that is a bool"),
        ("d6", ": a setting has no chance or choice in it"),
        ("1/0", ": it divides by zero"),
        ("", ": expected one value"),
        ("return 1", ": `return` cannot leave a setting"),
    ] {
        assert_eq!(
            set("1", "size", text),
            format!("cannot set `size` to `{text}`{cause}; {number}")
        );
    }
    assert_eq!(set("1", "sise", "2"), "the model has no param called `sise`; did you mean `size`?");
    assert!(set("1", "fixed", "2").starts_with("`fixed` is a const"));
}

#[test]
fn a_sweep_is_a_range_or_a_list() {
    assert_eq!(sweep_values("-1..1").unwrap(), ["-1", "0", "1"]);
    assert_eq!(sweep_values("[1/2, \"a,\", b, [1, 2]]").unwrap(), ["1/2", "\"a,\"", "b", "[1, 2]"]);
    assert!(sweep_values("1..10**18").unwrap_err().limit);
    for wrong in ["", "5", "3..1", "[]", "[1,,2]", "[1, 2", "0.5..2", "d6..9"] {
        assert!(sweep_values(wrong).unwrap_err().setting, "{wrong}");
    }
}
