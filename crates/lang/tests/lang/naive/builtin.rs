//! The operators and functions without chance, each straight from its definition.

use std::collections::BTreeSet;

use dashu_base::BitTest;
use dashu_ratio::RBig;
use oddsmith_lang::tree::{Builtin, Kind};

use super::Value;
use super::play::{Flow, Stop};

/// The bits that a number's numerator and denominator may each have.
const MOST_BITS: usize = 4096;
/// A longer list, or a die with more sides, is not enumerated.
const LONGEST: usize = 2_000;

pub fn apply(builtin: Builtin, arguments: &[Value]) -> Flow<Value> {
    let order = || match (arguments[0].as_number(), arguments[1].as_number()) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => arguments[0].cmp(&arguments[1]),
    };
    Ok(match (builtin, arguments) {
        (Builtin::Eq, _) => Value::Bool(order().is_eq()),
        (Builtin::Ne, _) => Value::Bool(order().is_ne()),
        (Builtin::Lt, _) => Value::Bool(order().is_lt()),
        (Builtin::Le, _) => Value::Bool(order().is_le()),
        (Builtin::Gt, _) => Value::Bool(order().is_gt()),
        (Builtin::Ge, _) => Value::Bool(order().is_ge()),
        (Builtin::Min, [a, b]) => a.min(b).clone(),
        (Builtin::Max, [a, b]) => a.max(b).clone(),
        (Builtin::Not, [a]) => Value::Bool(*a == Value::Bool(false)),
        (Builtin::In, [value, among]) => Value::Bool(items(among).contains(value)),
        (Builtin::Tuple, _) => Value::Tuple(arguments.to_vec()),
        (Builtin::List, _) => Value::List(arguments.to_vec()),
        (Builtin::Map, _) => {
            Value::Map(arguments.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
        }
        (Builtin::Lookup, [Value::Map(map), key, rest @ ..]) => {
            map.get(key).or(rest.first()).ok_or(Stop::Fault)?.clone()
        }
        (Builtin::Field(0), [Value::Map(map)]) => Value::List(map.keys().cloned().collect()),
        (Builtin::Field(_), [Value::Map(map)]) => Value::List(map.values().cloned().collect()),
        (
            Builtin::Add | Builtin::Sub | Builtin::Mul | Builtin::Neg,
            [Value::Tuple(parts), ..] | [_, Value::Tuple(parts)],
        ) => {
            let part = |value: &Value, at: usize| {
                if let Value::Tuple(parts) = value { parts[at].clone() } else { value.clone() }
            };
            let each = |at: usize| {
                apply(builtin, &arguments.iter().map(|value| part(value, at)).collect::<Vec<_>>())
            };
            Value::Tuple((0..parts.len()).map(each).collect::<Flow<_>>()?)
        }
        (Builtin::Range, [a, b]) => {
            let (first, last) = (whole(a)?, whole(b)?);
            let length = count(&Value::Number((last - &first + RBig::ONE).max(RBig::ZERO)))?;
            Value::List((0..length).map(|step| Value::Number(&first + RBig::from(step))).collect())
        }
        (Builtin::Repeat, [value, n]) => Value::List(vec![value.clone(); count(n)?]),
        (Builtin::BagOfCounts, _) => {
            let copies = |pair: &[Value]| Ok(vec![pair[0].clone(); count(&pair[1])?]);
            bag(arguments.chunks(2).map(copies).collect::<Flow<Vec<_>>>()?.concat())
        }
        (Builtin::Add, [Value::List(all) | Value::Bag(all), _]) if all.len() > LONGEST => {
            return Err(Stop::TooLong);
        }
        (Builtin::Add, [Value::List(a), Value::List(b)]) => Value::List([&a[..], b].concat()),
        (Builtin::Add, [Value::Bag(a), Value::Bag(b)]) => bag([&a[..], b].concat()),
        (Builtin::Sub, [Value::Bag(a), Value::Bag(b)]) => {
            let mut left = a.clone();
            b.iter().try_for_each(|item| remove(&mut left, item))?;
            bag(left)
        }
        (_, [Value::Number(_) | Value::Bool(_), ..]) => {
            Value::Number(fitting(arithmetic(builtin, fraction(&arguments[0]), arguments.get(1))?)?)
        }
        _ => on_items(builtin, items(&arguments[0]), &arguments[1..])?,
    })
}

fn arithmetic(builtin: Builtin, a: RBig, second: Option<&Value>) -> Flow<RBig> {
    let b = second.map_or(RBig::ZERO, fraction);
    Ok(match builtin {
        Builtin::Add => a + b,
        Builtin::Sub => a - b,
        Builtin::Mul => a * b,
        Builtin::Div | Builtin::FloorDiv | Builtin::Rem if b == RBig::ZERO => {
            return Err(Stop::Fault);
        }
        Builtin::Div => a / b,
        Builtin::FloorDiv => (a / b).floor().into(),
        Builtin::Rem => &a - &b * RBig::from((&a / &b).floor()),
        Builtin::Pow => {
            let exponent = whole(second.unwrap())?;
            let times = index(&Value::Number(exponent.clone().max(-&exponent)))?;
            // Past this only 0, 1 and -1 have powers that fit, and theirs go by parity.
            let times = times.min(MOST_BITS + 2 + times % 2);
            let bits = a.numerator().bit_len().max(a.denominator().bit_len());
            if (bits - 1) * times > MOST_BITS {
                return Err(Stop::Overflow);
            }
            let power =
                fitting(RBig::from_parts(a.numerator().pow(times), a.denominator().pow(times)))?;
            match () {
                _ if exponent >= RBig::ZERO => power,
                _ if a == RBig::ZERO => return Err(Stop::Fault),
                _ => RBig::ONE / power,
            }
        }
        Builtin::Neg => -a,
        Builtin::Abs => a.clone().max(-a),
        Builtin::Floor => a.floor().into(),
        Builtin::Ceil => a.ceil().into(),
        _ => panic!("{builtin:?} is not arithmetic"),
    })
}

fn on_items(builtin: Builtin, all: &[Value], rest: &[Value]) -> Flow<Value> {
    let mut sorted = all.to_vec();
    sorted.sort();
    let copies = |value: &Value| all.iter().filter(|item| *item == value).count() as i64;
    let different = || all.iter().cloned().collect::<BTreeSet<Value>>().into_iter();
    let at = |place: &Value| all.get(index(place)?).cloned().ok_or(Stop::Fault);
    Ok(match (builtin, rest) {
        (Builtin::Field(field), []) => all[field].clone(),
        (Builtin::Index, [place]) => at(place)?,
        (Builtin::Slice, [first, last]) => {
            if whole(first)? <= whole(last)? {
                at(first).and(at(last))?;
            }
            Value::List(items(&apply(Builtin::Range, rest)?).iter().map(at).collect::<Flow<_>>()?)
        }
        (Builtin::BagOfItems, [n]) => bag(vec![sorted; count(n)?].concat()),
        (Builtin::Size, []) => number(all.len() as i64),
        (Builtin::Position, [value]) => {
            number(all.iter().position(|item| item == value).ok_or(Stop::Fault)? as i64)
        }
        (Builtin::Zip, [others]) => Value::List(
            all.iter()
                .zip(items(others))
                .map(|(a, b)| Value::Tuple(vec![a.clone(), b.clone()]))
                .collect(),
        ),
        (Builtin::Least, []) => sorted.first().cloned().ok_or(Stop::Fault)?,
        (Builtin::Greatest, []) => sorted.pop().ok_or(Stop::Fault)?,
        (Builtin::Count, [value]) => number(copies(value)),
        (Builtin::Sorted, []) => Value::List(sorted),
        (Builtin::Counts, []) => {
            let pair = |value: Value| Value::Tuple(vec![value.clone(), number(copies(&value))]);
            Value::List(different().map(pair).collect())
        }
        (Builtin::Distinct, []) => bag(different().collect()),
        (Builtin::Highest, [n]) => bag(sorted.into_iter().rev().take(index(n)?).collect()),
        (Builtin::Lowest, [n]) => bag(sorted.into_iter().take(index(n)?).collect()),
        (Builtin::LargestSet, []) => number(all.iter().map(copies).max().unwrap_or(0)),
        (Builtin::LongestStraight, []) => {
            let has = |face: RBig| all.contains(&Value::Number(face));
            let run =
                |start: RBig| (0..).take_while(|step| has(&start + RBig::from(*step))).count();
            number(all.iter().filter_map(|item| whole(item).ok()).map(run).max().unwrap_or(0) as i64)
        }
        (Builtin::Subsets, _) if all.len() > 10 => return Err(Stop::TooLong),
        (Builtin::Subsets, size) => {
            let size = size.first().map(index).transpose()?;
            let chosen = |mask: usize| {
                let inside = sorted.iter().enumerate().filter(|(at, _)| mask >> at & 1 == 1);
                Value::Bag(inside.map(|(_, item)| item.clone()).collect())
            };
            let masks = (0..1usize << all.len())
                .filter(|mask| size.is_none_or(|size| mask.count_ones() as usize == size));
            Value::List(masks.map(chosen).collect::<BTreeSet<_>>().into_iter().collect())
        }
        (Builtin::Reverse, []) => Value::List(all.iter().rev().cloned().collect()),
        (Builtin::Any, []) => Value::Bool(all.contains(&Value::Bool(true))),
        (Builtin::All, []) => Value::Bool(!all.contains(&Value::Bool(false))),
        _ => panic!("{builtin:?} does not take {all:?} and {rest:?}"),
    })
}

pub fn sum(all: &Value, kind: &Kind) -> Flow<Value> {
    fn zero(kind: &Kind) -> Value {
        if let Kind::Tuple(parts) = kind {
            Value::Tuple(parts.iter().map(zero).collect())
        } else {
            number(0)
        }
    }
    items(all).iter().try_fold(zero(kind), |sum, item| apply(Builtin::Add, &[sum, item.clone()]))
}

pub fn number(whole: i64) -> Value {
    Value::Number(whole.into())
}

pub fn bag(mut items: Vec<Value>) -> Value {
    items.sort();
    Value::Bag(items)
}

pub fn fraction(value: &Value) -> RBig {
    value.as_number().unwrap()
}

fn fitting(number: RBig) -> Flow<RBig> {
    let bits = number.numerator().bit_len().max(number.denominator().bit_len());
    if bits > MOST_BITS { Err(Stop::Overflow) } else { Ok(number) }
}

fn whole(value: &Value) -> Flow<RBig> {
    Some(fraction(value)).filter(|number| number.is_int()).ok_or(Stop::Fault)
}

/// A whole number that is not negative; a huge one is past the end of any list.
pub fn index(value: &Value) -> Flow<usize> {
    let number = Some(whole(value)?).filter(|number| *number >= RBig::ZERO).ok_or(Stop::Fault)?;
    Ok(number.numerator().try_into().unwrap_or(usize::MAX))
}

/// How many of something to make.
pub fn count(value: &Value) -> Flow<usize> {
    Some(index(value)?).filter(|count| *count <= LONGEST).ok_or(Stop::TooLong)
}

pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Tuple(items) | Value::List(items) | Value::Bag(items) => items,
        _ => panic!("{value} has no items"),
    }
}

pub fn remove(from: &mut Vec<Value>, item: &Value) -> Flow<()> {
    from.remove(from.iter().position(|held| held == item).ok_or(Stop::Fault)?);
    Ok(())
}
