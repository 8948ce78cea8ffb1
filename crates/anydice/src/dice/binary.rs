//! The operations on two numbers.

/// An operator, or one of the built-ins `highest of` and `lowest of`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    And,
    Or,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Highest,
    Lowest,
}

impl Binary {
    pub fn compares(self) -> bool {
        use Binary::*;
        matches!(self, Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }

    /// The same comparison with its operands swapped.
    pub fn mirrored(self) -> Binary {
        match self {
            Binary::Less => Binary::Greater,
            Binary::AtMost => Binary::AtLeast,
            Binary::Greater => Binary::Less,
            Binary::AtLeast => Binary::AtMost,
            other => other,
        }
    }

    /// Whether a comparison holds.
    #[inline]
    pub fn holds(self, a: i64, b: i64) -> bool {
        self.of(a, b) == Some(1)
    }

    /// None if the result passes 64 bits, as that of 0 to a negative power does.
    #[inline(always)]
    pub fn of(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Binary::Add => return a.checked_add(b),
            Binary::Subtract => return a.checked_sub(b),
            Binary::Multiply => return a.checked_mul(b),
            Binary::Divide if b == 0 => 0,
            Binary::Divide => return a.checked_div(b),
            Binary::Power => return power(a, b),
            Binary::And => i64::from(a != 0 && b != 0),
            Binary::Or => i64::from(a != 0 || b != 0),
            Binary::Equal => i64::from(a == b),
            Binary::Unequal => i64::from(a != b),
            Binary::Less => i64::from(a < b),
            Binary::AtMost => i64::from(a <= b),
            Binary::Greater => i64::from(a > b),
            Binary::AtLeast => i64::from(a >= b),
            Binary::Highest => a.max(b),
            Binary::Lowest => a.min(b),
        })
    }

    /// The same for the faces of dice, where 0 to a negative power is the least number.
    #[inline]
    pub fn of_faces(self, a: i64, b: i64) -> Option<i64> {
        if self == Binary::Power && a == 0 && b < 0 { Some(i64::MIN) } else { self.of(a, b) }
    }
}

/// Rounded toward zero.
fn power(base: i64, exponent: i64) -> Option<i64> {
    match (base, exponent) {
        (1, _) | (_, 0) => Some(1),
        (-1, _) => Some(if exponent % 2 == 0 { 1 } else { -1 }),
        (0, ..0) => None,
        (0, _) | (_, ..0) => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}
