//! Values given to params from outside, as `--set NAME=VALUE` and `--sweep NAME=1..20`.

use oddsmith_core::{Control, Ratio, Value};

use crate::diagnostic::{Diagnostic, closest, excerpt};
use crate::syntax::ast;
use crate::tree::{Builtin, Expr, Form, Kind, Node, Parts, Program, Span};
use crate::{kinds, slips, syntax};

/// Quotes that a shell leaves around a label.
const QUOTES: [(char, char); 4] = [('\'', '\''), ('‘', '’'), ('“', '”'), ('„', '“')];
const MAX_SWEEP_VALUES: usize = 10_000;
const MAX_SETTING_BYTES: usize = 16 << 20;

/// The items of a range such as `1..20` or a list such as `[1/2, "a", b]`, as texts of settings.
pub fn sweep_values(text: &str) -> Result<Vec<String>, Diagnostic> {
    let refuse = |problem: &str| {
        let error = setting_error(format!("cannot sweep over `{}`: {problem}", excerpt(text)));
        error.with_help("write a range such as `1..20`, or a list such as `[0.1, 1/4, 1/2]`")
    };
    let explain = |cause: Diagnostic| {
        let error = refuse(&cause.message);
        Diagnostic { help: cause.help.filter(|help| help.starts_with("write")), ..error.clone() }
            .or_help(error.help)
    };
    slips::in_setting(text).map_err(explain)?;
    let values: Vec<String> = match items(text.trim(), '[', ']') {
        _ if let Some(values) = worked_out(text) => values,
        Some(items) if items.contains(&"") => return Err(refuse("an item is missing")),
        Some(items) => items.into_iter().map(String::from).collect(),
        None => {
            if let Err(mut errors) = syntax::parse(text)
                && syntax::tokens(text).is_none()
            {
                return Err(explain(errors.swap_remove(0)));
            }
            let (low, high) =
                range(text).ok_or(refuse("it is no list or range of whole numbers"))?;
            (low..=high).take(MAX_SWEEP_VALUES + 1).map(|value| value.to_string()).collect()
        }
    };
    if values.len() > MAX_SWEEP_VALUES {
        let error = setting_error(format!("a sweep may have {MAX_SWEEP_VALUES} values"));
        return Err(Diagnostic { limit: true, ..error.with_help("sweep a shorter range") });
    }
    if values.is_empty() { Err(refuse("it is empty")) } else { Ok(values) }
}

/// The items of a constant list that is not written out, such as a comprehension.
fn worked_out(text: &str) -> Option<Vec<String>> {
    let (model, _) = syntax::parse(text).ok()?;
    if matches!(
        model.body.first()?.node,
        ast::Node::List(_) | ast::Node::Binary(Builtin::Range, ..)
    ) {
        return None;
    }
    let program =
        crate::check_allowing_slips(&format!("param values = {text}\n0"), &[]).ok()?.program;
    match crate::lower::lower(&program, &Control::default()).ok()?.params.pop()?.1 {
        Value::List(items) | Value::Bag(items) => {
            Some(items.iter().map(Value::to_string).collect())
        }
        _ => None,
    }
}

fn range(text: &str) -> Option<(i64, i64)> {
    let range = constant(text, &Kind::List(Box::new(Kind::Number)), Span::default()).ok()?;
    let Node::Apply(Builtin::Range, ends) = &range.node else { return None };
    Some((evaluate(&ends[0])?.as_whole()?, evaluate(&ends[1])?.as_whole()?))
}

/// The value of plain arithmetic.
fn evaluate(expr: &Expr) -> Option<Ratio> {
    let (operator, a, b) = match &expr.node {
        Node::Number(number) => return Some(number.clone()),
        Node::Apply(operator, operands) if operands.len() == 2 => {
            (operator, evaluate(&operands[0])?, evaluate(&operands[1])?)
        }
        _ => return None,
    };
    match operator {
        Builtin::Add => a.checked_add(&b),
        Builtin::Sub => a.checked_sub(&b),
        Builtin::Mul => a.checked_mul(&b),
        Builtin::Div => a.checked_div(&b),
        Builtin::Pow => a.as_whole()?.checked_pow(b.as_whole()?.try_into().ok()?).map(Ratio::whole),
        _ => None,
    }
}

/// Gives each named param its setting; of two for one param, the later wins.
pub(crate) fn apply(
    program: &mut Program,
    settings: &[(String, String)],
) -> Result<(), Vec<Diagnostic>> {
    let outcomes = settings.iter().map(|(name, text)| set(program, name.trim(), text));
    let errors: Vec<Diagnostic> = outcomes.filter_map(Result::err).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn set(program: &mut Program, name: &str, text: &str) -> Result<(), Diagnostic> {
    let shown = excerpt(name);
    let Some(global) = program.globals.iter_mut().find(|global| global.name == name) else {
        return Err(unknown_param(program, name));
    };
    if let Some(die) = global.die {
        let Expr { kind, span, .. } = &program.functions[die].body;
        let help = format!("give a roll of {}, such as `d12 + 1`", kinds::describe(kind));
        let refuse = |cause: Diagnostic| {
            setting_error(format!("cannot set `{shown}` to `{}`: {}", excerpt(text), cause.message))
                .with_help(cause.help.unwrap_or(help))
        };
        program.functions[die].body = parsed(text, kind, *span, true).map_err(refuse)?;
        global.value.node = Node::Label(text.trim().into());
        return Ok(());
    }
    let Expr { kind, span, .. } = &global.value;
    if !global.is_param {
        let error = setting_error(format!("`{shown}` is a const, so it cannot be set"));
        return Err(error.with_help(format!("declare it as `param {shown} = …`")));
    }
    if text.len() > MAX_SETTING_BYTES {
        return Err(Diagnostic { limit: true, ..setting_error("a setting may be at most 16 MB") });
    }
    let spacing = if *kind == Kind::Label { Ok(()) } else { slips::in_setting(text) };
    global.value = spacing.and_then(|()| value(text, kind, *span)).map_err(|cause| {
        let mut message = format!("cannot set `{shown}` to `{}`", excerpt(text));
        let advice = match cause.message.starts_with("there is no variable") {
            true => None,
            false => {
                message = format!("{message}: {}", cause.message);
                cause.help.filter(|help| help.starts_with("write"))
            }
        };
        let wanted = format!("give {}, such as `{}`", kinds::describe(kind), example(kind));
        let error =
            setting_error(message).with_note(*span, format!("this is {}", kinds::describe(kind)));
        Diagnostic { limit: cause.limit, ..error.with_help(advice.unwrap_or(wanted)) }
    })?;
    Ok(())
}

fn unknown_param(program: &Program, name: &str) -> Diagnostic {
    let params = program.globals.iter().filter(|global| global.is_param);
    let params: Vec<&str> = params.map(|param| param.name.as_str()).collect();
    let help = match closest(name, params.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if params.is_empty() => format!("it has none; declare `param {} = …`", excerpt(name)),
        None => format!("its params are `{}`", params.join("`, `")),
    };
    setting_error(format!("the model has no param called `{}`", excerpt(name))).with_help(help)
}

/// Reads by the kind that is wanted, so that a label needs no quotes at any depth.
fn value(text: &str, kind: &Kind, span: Span) -> Result<Expr, Diagnostic> {
    let text = text.trim();
    let (builtin, parts): (_, Result<_, _>) = match kind {
        Kind::Label if !text.starts_with('"') => {
            let bare = QUOTES.iter().find_map(|(a, b)| text.strip_prefix(*a)?.strip_suffix(*b));
            let node = Node::Label(syntax::composed(bare.unwrap_or(text)));
            return Ok(Expr { node, kind: Kind::Label, span });
        }
        Kind::List(item) if let Some(items) = items(text, '[', ']') => {
            (Builtin::List, items.iter().map(|text| value(text, item, span)).collect())
        }
        Kind::Bag(item) if let Some(pairs) = pairs(text) => {
            let entry = |(key, count): &(&str, &str)| {
                [value(key, item, span), value(count, &Kind::Number, span)]
            };
            (Builtin::BagOfCounts, pairs.iter().flat_map(entry).collect())
        }
        Kind::Bag(_) if text.starts_with('[') => (
            Builtin::BagOfItems,
            [value(text, &kind.as_list(), span), value("1", &Kind::Number, span)]
                .into_iter()
                .collect(),
        ),
        Kind::Tuple(parts) if let Some(pairs) = pairs(text) => named(&pairs, parts, span),
        // JSON has no tuples, and writes an array for one.
        Kind::Tuple(parts @ Parts { form: Form::Plain, .. })
            if let Some(items) = items(text, '(', ')').or_else(|| items(text, '[', ']'))
                && items.len() == parts.len() =>
        {
            let values = items.iter().zip(parts.iter()).map(|(text, part)| value(text, part, span));
            (Builtin::Tuple, values.collect())
        }
        Kind::Bool if let Ok(truth) = text.to_lowercase().parse() => {
            return Ok(Expr { node: Node::Bool(truth), kind: Kind::Bool, span });
        }
        Kind::Number if let Ok(whole) = text.parse() => {
            return Ok(Expr { node: Node::Number(Ratio::whole(whole)), kind: Kind::Number, span });
        }
        Kind::Number if text.starts_with('.') => return constant(&format!("0{text}"), kind, span),
        Kind::Number if text.contains("..") && range(text).is_some() => {
            let help =
                format!("write `{}`, without brackets, for a list or a sweep", excerpt(text));
            return Err(setting_error("a range is a whole list").with_help(help));
        }
        _ => return constant(text, kind, span),
    };
    Ok(Expr { node: Node::Apply(builtin, parts?), kind: kind.clone(), span })
}

/// A map, a record or a tuple, from keys or names with their values. Data may have more columns
/// than the record has parts, and may spell their names in another case or with spaces.
fn named(
    pairs: &[(&str, &str)],
    parts: &Parts,
    span: Span,
) -> (Builtin, Result<Vec<Expr>, Diagnostic>) {
    let plain = |name: &str| name.trim_matches('"').trim().to_lowercase().replace([' ', '-'], "_");
    let part = |(name, kind): (&String, &Kind)| {
        let exact = pairs.iter().find(|pair| pair.0.trim_matches('"') == name);
        let found = exact.or_else(|| pairs.iter().find(|pair| plain(pair.0) == plain(name)));
        value(
            found.ok_or_else(|| setting_error(format!("a record has no `{name}`")))?.1,
            kind,
            span,
        )
    };
    match &parts.form {
        Form::Map => (
            Builtin::Map,
            pairs
                .iter()
                .flat_map(|pair| {
                    [value(pair.0, parts[0].item(), span), value(pair.1, parts[1].item(), span)]
                })
                .collect(),
        ),
        Form::Record(names) => (Builtin::Tuple, names.iter().zip(parts.iter()).map(part).collect()),
        Form::Plain if pairs.len() == parts.len() => (
            Builtin::Tuple,
            pairs.iter().zip(parts.iter()).map(|(pair, kind)| value(pair.1, kind, span)).collect(),
        ),
        Form::Plain => (
            Builtin::Tuple,
            Err(setting_error(format!("that has {} parts, not {}", pairs.len(), parts.len()))),
        ),
    }
}

/// The texts on both sides of each colon, if `text` is such pairs in any brackets.
fn pairs(text: &str) -> Option<Vec<(&str, &str)>> {
    let items = [('[', ']'), ('(', ')'), ('{', '}')]
        .into_iter()
        .find_map(|(open, close)| items(text, open, close))?;
    let pair = |item| <[&str; 2]>::try_from(split(item, ':')?).ok().map(<(&str, &str)>::from);
    if items == [":"] {
        Some(Vec::new())
    } else {
        items.into_iter().map(pair).collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty())
    }
}

fn constant(text: &str, kind: &Kind, span: Span) -> Result<Expr, Diagnostic> {
    parsed(text, kind, span, false)
}

fn parsed(text: &str, kind: &Kind, span: Span, is_die: bool) -> Result<Expr, Diagnostic> {
    let (model, _) = syntax::parse(text).map_err(|mut errors| errors.swap_remove(0))?;
    let only_a_value =
        model.globals.is_empty() && model.functions.is_empty() && model.goals.is_empty();
    let ([value], true) = (&model.body[..], only_a_value) else {
        return Err(setting_error("expected one value"));
    };
    let mut expr = kinds::constant(value, kind, span, is_die)?;
    if let Node::Apply(Builtin::Div, operands) = &expr.node
        && evaluate(&operands[1]) == Some(Ratio::ZERO)
    {
        return Err(setting_error("it divides by zero"));
    }
    if let Some(number) = evaluate(&expr) {
        expr.node = Node::Number(number);
    }
    Ok(expr)
}

/// The texts between the commas, if `text` is one pair of these brackets.
fn items(text: &str, open: char, close: char) -> Option<Vec<&str>> {
    split(text.strip_prefix(open)?.strip_suffix(close)?, ',')
}

/// The texts between the separators that are outside all brackets and quotes.
fn split(inside: &str, separator: char) -> Option<Vec<&str>> {
    let (mut items, mut start) = (Vec::new(), 0);
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    for (at, c) in inside.char_indices() {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = quoted,
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            _ if c == separator && depth == 0 => {
                items.push(inside[std::mem::replace(&mut start, at + 1)..at].trim())
            }
            _ => {}
        }
    }
    items.extend(Some(inside[start..].trim()).filter(|last| !last.is_empty()));
    (depth == 0 && !quoted).then_some(items)
}

fn example(kind: &Kind) -> String {
    match kind {
        Kind::Number | Kind::Nothing => "3/4".to_string(),
        Kind::Bool => "true".to_string(),
        Kind::Label => "red".to_string(),
        Kind::Tuple(parts) if kind.is_map() => {
            format!("[{}: {}]", example(parts[0].item()), example(parts[1].item()))
        }
        Kind::Tuple(Parts { kinds, form: Form::Record(names) }) => {
            format!(
                "({})",
                oddsmith_core::pairs(
                    &names.iter().zip(kinds.iter().map(example)).collect::<Vec<_>>()
                )
            )
        }
        Kind::Tuple(parts) => {
            format!("({})", parts.iter().map(example).collect::<Vec<_>>().join(", "))
        }
        Kind::List(item) => format!("[{0}, {0}]", example(item)),
        Kind::Bag(item) => format!("bag([{}])", example(item).replace("red", "\"red\"")),
    }
}

fn setting_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic { setting: true, ..Diagnostic::error(message, None) }
}
