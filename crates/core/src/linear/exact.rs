//! Exact solutions, by way of a system of whole numbers.

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::adjugate::Adjugate;
use super::lifting::Lifting;
use super::{Factors, Side, System};
use crate::number::limbs;
use crate::{Exact, Halt, Meter, Weight};

/// Systems up to this size are inverted outright.
const SMALL: usize = 8;

/// I − P with each row multiplied by its entry of `scales`, which makes it whole.
pub struct ExactFactors {
    scales: Vec<UBig>,
    method: Method,
}

enum Method {
    Direct(Adjugate),
    Lifting(Box<Lifting>),
}

impl Factors<Exact> for ExactFactors {
    fn new(system: System<Exact>, meter: &Meter) -> Result<ExactFactors, Halt> {
        let (whole, scales) = made_whole(system, meter)?;
        let method = match whole.size {
            ..=SMALL => Method::Direct(Adjugate::new(&whole, meter)?),
            _ => Method::Lifting(Box::new(Lifting::new(whole, meter)?)),
        };
        Ok(ExactFactors { scales, method })
    }

    fn solve(&self, side: Side, right: &[Exact], meter: &Meter) -> Result<Vec<Exact>, Halt> {
        meter.spend(right.iter().map(|value| 80 + 4 * value.words() as u64).sum())?;
        let scale = |numerators: &mut [IBig]| {
            numerators.iter_mut().zip(&self.scales).for_each(|(value, scale)| *value *= scale);
        };
        let (mut right, unit) = Exact::over_common_denominator(right.iter());
        if side == Side::Values {
            scale(&mut right);
        }
        let (mut numerators, den) = match &self.method {
            Method::Direct(adjugate) => adjugate.solve(side, &right, meter)?,
            Method::Lifting(lifting) => lifting.solve(side, &right, meter)?,
        };
        if side == Side::Visits {
            scale(&mut numerators);
        }
        let unit = unit.mul(&den);
        Ok(numerators.iter().map(|numerator| unit.with_numerator(numerator)).collect())
    }
}

/// The system with each state's chances over their least common denominator, and those.
fn made_whole(system: System<Exact>, meter: &Meter) -> Result<(System<UBig>, Vec<UBig>), Halt> {
    let System { size, mut links, chances } = system;
    let mut reduced = Vec::with_capacity(chances.len());
    for chance in &chances {
        meter.spend(50 + 4 * (chance.words() as u64).pow(2))?;
        let (num, den) = chance.to_fraction().into_parts();
        reduced.push((num.unsigned_abs(), den));
    }
    let mut scales = vec![UBig::ONE; size];
    for link in &links {
        let (scale, den) = (&mut scales[link.from as usize], &reduced[link.chance as usize].1);
        meter.spend(10 + (limbs::words(scale.as_words()) * limbs::words(den.as_words())) as u64)?;
        if scale.is_one() {
            scale.clone_from(den);
        } else if scale != den {
            *scale *= den / (&*scale).gcd(den);
        }
    }
    // By chance: the scale it was last wanted in, and where it then went.
    let mut latest: Vec<Option<(&UBig, u32)>> = vec![None; reduced.len()];
    let mut chances = Vec::new();
    for link in &mut links {
        let (scale, (num, den)) = (&scales[link.from as usize], &reduced[link.chance as usize]);
        let latest = &mut latest[link.chance as usize];
        link.chance = match *latest {
            Some((known, index)) if known == scale => index,
            _ => {
                chances.push(scale / den * num);
                latest.insert((scale, chances.len() as u32 - 1)).1
            }
        };
    }
    Ok((System { size, links, chances }, scales))
}
