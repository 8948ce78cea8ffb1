//! Probability together with what a tally has come to.

use crate::{Odds, Via, Weight};

/// How much is kept of a tally that can have several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Outcomes,
    Moments,
}

/// The chance of the plays in one place, by the value of their tally. Without a tally it is
/// always a point at 0. Tallies are far enough inside 64 bits that adding them cannot overflow.
#[derive(Clone, Debug, Default)]
pub enum Mass<W> {
    /// No play gets here.
    #[default]
    None,
    Point(i64, W),
    /// Ascending, and each possible.
    Spread(Vec<(i64, W)>),
    /// Sums of chance, chance × tally and chance × tally².
    Moments(Box<[W; 3]>),
}

impl<W: Weight> Mass<W> {
    pub fn certain() -> Mass<W> {
        Mass::Point(0, W::one())
    }

    /// From ascending terms.
    pub fn of_terms(mut terms: Vec<(i64, W)>, detail: Detail) -> Mass<W> {
        match (terms.len(), detail) {
            (0 | 1, _) => {
                terms.pop().map_or(Mass::None, |(tally, weight)| Mass::Point(tally, weight))
            }
            (_, Detail::Outcomes) => Mass::Spread(terms),
            (_, Detail::Moments) => Mass::Moments(Box::new(Mass::Spread(terms).moments())),
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Mass::None)
    }

    /// Each tally with its chance; nothing for moments.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (i64, &W)> + Clone {
        let (point, spread) = match self {
            Mass::Point(tally, weight) => (Some((*tally, weight)), &[][..]),
            Mass::Spread(terms) => (None, &terms[..]),
            Mass::None | Mass::Moments(_) => (None, &[][..]),
        };
        point.into_iter().chain(spread.iter().map(|(tally, weight)| (*tally, weight)))
    }

    pub fn total(&self) -> W {
        match self {
            Mass::Point(_, weight) => weight.clone(),
            Mass::Moments(moments) => moments[0].clone(),
            _ => self.terms().fold(W::zero(), |mut total, (_, weight)| {
                total.add(weight);
                total
            }),
        }
    }

    pub fn moments(&self) -> [W; 3] {
        if let Mass::Moments(moments) = self {
            return (**moments).clone();
        }
        let mut moments = [W::zero(), W::zero(), W::zero()];
        for (tally, weight) in self.terms() {
            moments[0].add(weight);
            if tally != 0 {
                let tally = W::whole(tally);
                let first = weight.mul(&tally);
                moments[1].add(&first);
                moments[2].add_product(&first, &tally);
            }
        }
        moments
    }

    pub fn weights_mut(&mut self) -> Vec<&mut W> {
        match self {
            Mass::None => Vec::new(),
            Mass::Point(_, weight) => vec![weight],
            Mass::Spread(terms) => terms.iter_mut().map(|(_, weight)| weight).collect(),
            Mass::Moments(moments) => moments.iter_mut().collect(),
        }
    }

    /// About how many machine words it takes, and so the work of adding it to another.
    #[inline]
    pub fn words(&self) -> usize {
        let of = |weight: &W| weight.words() + W::OWN_WORDS;
        match self {
            Mass::None => 0,
            Mass::Point(_, weight) => of(weight),
            Mass::Spread(terms) => {
                terms.len() * terms.get(terms.len() / 2).map_or(0, |term| of(&term.1))
            }
            Mass::Moments(moments) => 3 * of(&moments[2]),
        }
    }

    #[inline(never)]
    pub fn add(&mut self, other: &Mass<W>, detail: Detail) {
        self.add_shifted(other, Odds::ONE, 0, detail);
    }

    pub fn product(&self, other: &Mass<W>, detail: Detail) -> Mass<W> {
        let mut result = Mass::None;
        result.add_product(self, other, 0, detail);
        result
    }

    /// Adds the part of `source` that takes a move.
    #[inline(always)]
    pub fn add_via(&mut self, source: &Mass<W>, via: &Via<W>, detail: Detail) {
        self.add_moved(source, via.odds, via.shift, via.factor.as_deref(), detail);
    }

    /// The same, given the parts of the move.
    #[inline(always)]
    pub fn add_moved(
        &mut self,
        source: &Mass<W>,
        odds: Odds,
        shift: i64,
        factor: Option<&Mass<W>>,
        detail: Detail,
    ) {
        match factor {
            None => self.add_shifted(source, odds, shift, detail),
            Some(factor) if odds == Odds::ONE => self.add_product(source, factor, shift, detail),
            Some(factor) => self.add_scaled_product(source, factor, odds, shift, detail),
        }
    }

    #[inline(never)]
    fn add_scaled_product(
        &mut self,
        source: &Mass<W>,
        factor: &Mass<W>,
        odds: Odds,
        shift: i64,
        detail: Detail,
    ) {
        let (small, large) =
            if source.words() < factor.words() { (source, factor) } else { (factor, source) };
        let mut scaled = Mass::None;
        scaled.add_shifted(small, odds, 0, detail);
        self.add_product(&scaled, large, shift, detail);
    }

    #[inline(always)]
    fn add_shifted(&mut self, source: &Mass<W>, odds: Odds, shift: i64, detail: Detail) {
        match (&mut *self, source) {
            (Mass::Point(here, sum), Mass::Point(tally, weight)) if *here == tally + shift => {
                sum.add_scaled(weight, odds);
            }
            (Mass::None, Mass::Point(tally, weight)) => {
                self.begin(Mass::Point(tally + shift, weight.scaled(odds)))
            }
            _ => self.add_many_shifted(source, odds, shift, detail),
        }
    }

    #[inline(never)]
    fn add_many_shifted(&mut self, source: &Mass<W>, odds: Odds, shift: i64, detail: Detail) {
        match (&mut *self, source) {
            (Mass::Moments(sums), Mass::Moments(moments)) if shift == 0 => {
                for (sum, moment) in sums.iter_mut().zip(&**moments) {
                    sum.add_scaled(moment, odds);
                }
            }
            _ => self.add_each(source, shift, detail, |sum, weight| sum.add_scaled(weight, odds)),
        }
    }

    #[inline(always)]
    fn add_product(&mut self, a: &Mass<W>, b: &Mass<W>, shift: i64, detail: Detail) {
        match (&mut *self, a, b) {
            (Mass::Point(here, sum), Mass::Point(s, a), Mass::Point(t, b))
                if *here == s + t + shift =>
            {
                sum.add_product(a, b);
            }
            (Mass::None, Mass::Point(s, a), Mass::Point(t, b)) => {
                self.begin(Mass::Point(s + t + shift, a.mul(b)))
            }
            _ => self.add_convolution(a, b, shift, detail),
        }
    }

    /// Replaces `Mass::None`. An assignment would call the old value's destructor, and park the
    /// new one in memory meanwhile.
    #[inline(always)]
    fn begin(&mut self, first: Mass<W>) {
        std::mem::forget(std::mem::replace(self, first));
    }

    #[inline(never)]
    fn add_convolution(&mut self, a: &Mass<W>, b: &Mass<W>, shift: i64, detail: Detail) {
        match (a, b) {
            (Mass::None, _) | (_, Mass::None) => {}
            (Mass::Point(tally, factor), other) | (other, Mass::Point(tally, factor)) => {
                self.add_each(other, shift + tally, detail, |sum, weight| {
                    sum.add_product(weight, factor)
                });
            }
            (Mass::Spread(left), Mass::Spread(right)) => {
                if let Some(terms) = crate::pool::convolve(left, right, shift) {
                    let product = Mass::of_terms(terms, detail);
                    return match self {
                        Mass::None => *self = product,
                        _ => self.add_each(&product, 0, detail, W::add),
                    };
                }
                let (short, long) = if left.len() <= right.len() { (left, b) } else { (right, a) };
                for (tally, factor) in short {
                    self.add_each(long, shift + tally, detail, |sum, weight| {
                        sum.add_product(weight, factor)
                    });
                }
            }
            _ => {
                let product = Mass::Moments(Box::new(moments_of_sum(&a.moments(), &b.moments())));
                self.add_each(&product, shift, detail, W::add);
            }
        }
    }

    /// Adds `source`, moved up by `shift`, with `add` doing each weight.
    fn add_each(&mut self, source: &Mass<W>, shift: i64, detail: Detail, add: impl Fn(&mut W, &W)) {
        if source.is_none() {
            return;
        }
        let summed = |mass: &Mass<W>| matches!(mass, Mass::Moments(_));
        if detail == Detail::Moments || summed(self) || summed(source) {
            if !summed(self) {
                *self = Mass::Moments(Box::new(self.moments()));
            }
            let moved;
            let moments = match source {
                Mass::Moments(moments) if shift == 0 => &**moments,
                _ => {
                    moved = moments_shifted(source.moments(), shift);
                    &moved
                }
            };
            if let Mass::Moments(sums) = self {
                sums.iter_mut().zip(moments).for_each(|(sum, moment)| add(sum, moment));
            }
            return;
        }
        let mut sums = match std::mem::take(self) {
            Mass::Point(tally, weight) => vec![(tally, weight)],
            Mass::Spread(terms) => terms,
            _ => Vec::new(),
        };
        let mut terms = source.terms().peekable();
        let first = terms.peek().map_or(0, |term| term.0 + shift);
        let mut at = sums.partition_point(|sum| sum.0 < first);
        let mut in_order = true;
        let known = sums.len();
        for (tally, weight) in terms {
            let tally = tally + shift;
            while at < known && sums[at].0 < tally {
                at += 1;
            }
            if at < known && sums[at].0 == tally {
                add(&mut sums[at].1, weight);
            } else {
                in_order &= at == known;
                let mut sum = W::zero();
                add(&mut sum, weight);
                sums.push((tally, sum));
            }
        }
        if !in_order {
            // Two ascending runs, which this sort merges in one pass.
            sums.sort_by_key(|sum| sum.0);
        }
        *self = Mass::of_terms(sums, detail);
    }
}

fn moments_shifted<W: Weight>([total, mut first, mut second]: [W; 3], shift: i64) -> [W; 3] {
    if shift != 0 {
        let shift = W::whole(shift);
        second.add_product(&first, &shift);
        first.add_product(&total, &shift);
        second.add_product(&first, &shift);
    }
    [total, first, second]
}

/// The moments of the sum of two independent tallies.
fn moments_of_sum<W: Weight>(a: &[W; 3], b: &[W; 3]) -> [W; 3] {
    let mut first = a[0].mul(&b[1]);
    first.add_product(&a[1], &b[0]);
    let mut second = a[1].mul(&b[1]).scaled(Odds::new(2, 1));
    second.add_product(&a[0], &b[2]);
    second.add_product(&a[2], &b[0]);
    [a[0].mul(&b[0]), first, second]
}
