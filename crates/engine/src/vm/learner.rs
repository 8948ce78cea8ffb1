//! A strategy that is learnt by playing, for games that are too large to solve.
//!
//! What an option is worth is guessed as a sum of weights: one for each fact about the state, each
//! pair of facts, and each fact together with the option. After every play the weights move towards
//! what followed (Q-learning with λ-returns).

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use oddsmith_core::Random;

use crate::runtime::{Heap, Word, is_small};

const WEIGHT_BITS: u32 = 21;
const MOST_FACTS: usize = 48;
/// How far a play's later results count beside the guess at the next choice.
const LAMBDA: f32 = 0.5;
/// A play with more choices than this takes ever more at random, so that it cannot circle for ever.
const LONG_PLAY: u32 = 2_000;

pub struct Learned {
    weights: Vec<f32>,
    /// The choices at which the goal is wanted low.
    lowering: HashSet<usize>,
}

/// What a player keeps through one play.
#[derive(Default)]
pub struct Player {
    /// The last choice, and how often in a row it has come again.
    streak: (usize, u64),
    choices: u32,
    facts: Vec<u64>,
    /// The share of choices to take at random. Above 0, the play is recorded.
    pub curiosity: f64,
    steps: Vec<Step>,
    /// The weights that each step's guess was made of, all in a row.
    used: Vec<u32>,
}

struct Step {
    /// Where its weights are in `used`: those of the state, then those of the option.
    ends: [usize; 3],
    tally: f64,
    /// The guesses for the best option and for the one taken, without the state's own share.
    best: f32,
    taken: f32,
}

/// A choice as a player meets it.
pub struct Offer<'a> {
    pub choice: usize,
    pub options: Word,
    pub seen: &'a [Word],
    pub tally: f64,
}

impl Learned {
    pub fn new(lowering: HashSet<usize>) -> Learned {
        Learned { weights: vec![0.0; 1 << WEIGHT_BITS], lowering }
    }

    pub fn pick(
        &self,
        offer: &Offer,
        player: &mut Player,
        heap: &Heap,
        random: &mut Random,
    ) -> usize {
        player.look_at(offer, heap);
        let (options, sign) = (
            heap.words(offer.options),
            if self.lowering.contains(&offer.choice) { -1.0 } else { 1.0 },
        );
        let worth = |option: usize| {
            let option = digest(options[option], heap);
            player.facts.iter().map(|&fact| self.weights[slot(fact, option) as usize]).sum::<f32>()
        };
        let best = (0..options.len())
            .map(|option| (option, worth(option)))
            .reduce(|best, other| if sign * other.1 > sign * best.1 { other } else { best });
        let (best, curiosity) = (
            best.unwrap_or_default(),
            if player.choices > LONG_PLAY {
                f64::from(player.choices) / f64::from(4 * LONG_PLAY)
            } else {
                player.curiosity
            },
        );
        let pick = if curiosity > 0.0 && random.unit() < curiosity {
            random.below(options.len() as u64) as usize
        } else {
            best.0
        };
        if player.curiosity > 0.0 && player.choices < LONG_PLAY {
            let (start, taken, option) =
                (player.used.len(), worth(pick), digest(options[pick], heap));
            for (index, &fact) in player.facts.iter().enumerate() {
                player.used.extend(player.facts[..=index].iter().map(|&other| slot(fact, other)));
            }
            let middle = player.used.len();
            player.used.extend(player.facts.iter().map(|&fact| slot(fact, option)));
            player.steps.push(Step {
                ends: [start, middle, player.used.len()],
                tally: offer.tally,
                best: best.1,
                taken,
            });
        }
        pick
    }

    /// Learns from a recorded play that came to this `result`, at a `rate` of at most 1.
    pub fn learn(&mut self, player: &Player, result: f64, rate: f32) {
        let (mut later, mut tally) = (0.0, result);
        for step in player.steps.iter().rev() {
            let [of_state, of_option] =
                [0, 1].map(|part| &player.used[step.ends[part]..step.ends[part + 1]]);
            let own: f32 = of_state.iter().map(|&slot| self.weights[slot as usize]).sum();
            let miss = (tally - step.tally) as f32 + later - own - step.taken;
            for slots in [of_state, of_option].into_iter().filter(|_| miss.is_finite()) {
                let change = rate * miss / (2 * slots.len()) as f32;
                slots.iter().for_each(|&slot| self.weights[slot as usize] += change);
            }
            (later, tally) = (own + step.best + LAMBDA * miss, step.tally);
        }
    }
}

impl Player {
    pub fn begin(&mut self) {
        (self.streak, self.choices) = ((usize::MAX, 0), 0);
        self.steps.clear();
        self.used.clear();
    }

    /// The facts are each value whole, a number's rough size, and a collection's size and items.
    fn look_at(&mut self, offer: &Offer, heap: &Heap) {
        self.streak = (offer.choice, if self.streak.0 == offer.choice { 1 } else { 0 });
        self.choices += 1;
        let (facts, place) = (&mut self.facts, self.streak);
        let fact = |about: (usize, i64, u64)| FixedState::default().hash_one((place, about));
        facts.clear();
        facts.push(fact((usize::MAX, 0, 0)));
        for (index, &value) in offer.seen.iter().enumerate().filter(|seen| *seen.1 != offer.options)
        {
            facts.push(fact((index, 0, digest(value, heap))));
            if is_small(value) {
                facts.extend(
                    [2, 4]
                        .into_iter()
                        .filter(|shift| value.abs() >> shift > 0)
                        .map(|shift| fact((index, shift, (value >> shift) as u64))),
                );
            } else if !heap.is_number(value) {
                facts.push(fact((index, -1, heap.size(value) as u64)));
                let is_bag = heap.is_bag(value);
                facts.extend((1..).zip(heap.entries(value)).map(|(place, (item, count))| {
                    fact((index, if is_bag { count } else { place }, digest(item, heap)))
                }));
            }
        }
        facts.truncate(MOST_FACTS);
    }
}

/// The same for equal values in any heap.
fn digest(value: Word, heap: &Heap) -> u64 {
    match value {
        _ if is_small(value) => (value as u64 ^ 0x5555).wrapping_mul(MIXER).rotate_left(29),
        _ if heap.is_number(value) => heap.ratio(value).to_f64().to_bits().wrapping_mul(MIXER),
        _ => heap.words(value).iter().fold(1, |sum: u64, &word| {
            (sum ^ digest(word, heap)).wrapping_mul(MIXER).rotate_left(23)
        }),
    }
}

const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline]
fn slot(first: u64, second: u64) -> u32 {
    ((first ^ second.rotate_left(17)).wrapping_mul(MIXER) >> (64 - WEIGHT_BITS)) as u32
}
