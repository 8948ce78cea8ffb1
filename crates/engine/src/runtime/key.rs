//! States packed small: a site and its live values, as a stream of bits from the lowest up.
//!
//! Up to five modest numbers take 32 bits each, so that they are packed in one go. In any other
//! key a value begins with four bits, which are the value itself or say how much more follows.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;

use oddsmith_core::graph::Packed;

use super::heap::KEPT;
use super::{Heap, Word, is_small};

/// The most values of a plain key.
pub const FEW: usize = 5;
/// A bit that is always set, a bit for a plain key, and the site.
const HEADER_BITS: u32 = 24;
const PLAIN: u64 = 2;

/// Values below this are their own four bits. It says that a byte follows, counted from here.
const BYTE: u64 = 13;
/// 16 bits of a code follow.
const SHORT: u64 = 14;
/// 31 bits of a code follow, and a bit that says whether 32 more do.
const LONG: u64 = 15;

const NARROW: usize = 12;
const LOWEST: Word = -512;

/// Equal states have equal keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Short(NonZeroU64, [u64; 2]),
    Long(Box<[u64]>),
}

impl Key {
    /// What [`Packer::pack`] gives for a few numbers, made up with zeros, if they are of modest size.
    #[inline(always)]
    pub fn of_few(site: u32, few @ [a, b, c, d, e]: [Word; FEW]) -> Option<(NonZeroU64, [u64; 2])> {
        let spill = |word: Word| (word.wrapping_add(1 << 31) as u64) >> 32;
        (spill(a) | spill(b) | spill(c) | spill(d) | spill(e) == 0).then(|| plain_words(site, few))
    }

    /// The same for numbers that are known to fit in 32 bits.
    #[inline(always)]
    pub fn of_modest(site: u32, few: [Word; FEW]) -> Key {
        let (first, rest) = plain_words(site, few);
        Key::Short(first, rest)
    }

    /// Undoes [`Key::of_few`].
    #[inline(always)]
    pub fn few(&self) -> Option<[Word; FEW]> {
        let (low, high) = (|pair: u64| Word::from(pair as i32), |pair: u64| pair as Word >> 32);
        match *self {
            Key::Short(first, [second, third]) if first.get() & PLAIN != 0 => {
                Some([high(first.get()), low(second), high(second), low(third), high(third)])
            }
            _ => None,
        }
    }

    /// Whether every value in it is small, or one of the first so many that were kept.
    pub fn holds_only_first(&self, kept: usize) -> bool {
        let mut values = Unpacker::new(self);
        while !values.is_plain && (values.bits != 0 || values.rest.len() > 0) {
            if values.word() >= KEPT + kept as Word {
                return false;
            }
        }
        true
    }

    /// Where in the code the state is.
    #[inline(always)]
    pub fn site(&self) -> usize {
        (self.words().0 as usize & ((1 << HEADER_BITS) - 1)) >> 2
    }

    #[inline(always)]
    fn words(&self) -> (u64, &[u64]) {
        match self {
            Key::Short(first, rest) => (first.get(), rest),
            Key::Long(words) => (words[0], &words[1..]),
        }
    }
}

#[inline(always)]
fn plain_words(site: u32, [a, b, c, d, e]: [Word; FEW]) -> (NonZeroU64, [u64; 2]) {
    let pair = |low: Word, high: Word| u64::from(low as u32) | (high as u64) << 32;
    (NonZeroU64::MIN | PLAIN | pair(Word::from(site) << 2, a), [pair(b, c), pair(d, e)])
}

/// A plain key whose numbers each fit in `NARROW` bits, counted from `LOWEST`, takes three words, of
/// which the first is odd. Any other has twice its count of words, and then those.
impl Packed for Key {
    #[inline]
    fn write(&self, words: &mut Vec<u32>) {
        let (first, rest) = self.words();
        let halves = |word: u64| [word as u32, (word >> 32) as u32];
        if let Some(few) = self.few().map(|few| few.map(|word| (word - LOWEST) as u64))
            && few.iter().fold(0, |all, word| all | word) >> NARROW == 0
        {
            let [low, high] = halves(few.iter().rfold(0, |all, word| all << NARROW | word));
            return words.extend([first as u32, low, high]);
        }
        let start = words.len();
        words.push(0);
        words.extend(halves(first));
        rest.iter().for_each(|&word| words.extend(halves(word)));
        while matches!(self, Key::Short(..)) && words.last() == Some(&0) {
            words.pop();
        }
        words[start] = 2 * (words.len() - start - 1) as u32;
    }

    #[inline]
    fn read(words: &[u32]) -> Key {
        let whole =
            |halves: &[u32]| halves.iter().rfold(0, |all, &half| all << 32 | u64::from(half));
        if words[0] & 1 == 1 {
            let number =
                |index: usize| whole(&words[1..3]) >> (NARROW * index) & ((1 << NARROW) - 1);
            return Key::of_modest(
                words[0] >> 2,
                std::array::from_fn(|index| number(index) as Word + LOWEST),
            );
        }
        let mut wholes = words[1..=words[0] as usize / 2].chunks(2).map(whole);
        if wholes.len() > 3 {
            return Key::Long(wholes.collect());
        }
        let [first, second, third] = std::array::from_fn(|_| wholes.next().unwrap_or(0));
        Key::Short(NonZeroU64::MIN | first, [second, third])
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Key::Short(first, [second, third]) => {
                state.write_u128(u128::from(*second) << 64 | u128::from(first.get()));
                state.write_u64(*third);
            }
            Key::Long(words) => u64::hash_slice(words, state),
        }
    }
}

/// Space to build keys in.
#[derive(Clone, Default)]
pub struct Packer {
    words: Vec<u64>,
}

impl Packer {
    /// A value marked *inline* is a collection that is copied into the key, so that one which
    /// changes all the time leaves nothing behind in the heap. Others are kept.
    #[inline(always)]
    pub fn pack(
        &mut self,
        heap: &mut Heap,
        site: u32,
        values: impl Iterator<Item = (Word, bool)> + Clone,
    ) -> Key {
        if values.size_hint().0 <= FEW {
            let mut few = [0; FEW];
            let is_plain = values.clone().enumerate().all(|(index, (word, inline))| {
                few.get_mut(index).map(|place| *place = word).is_some() && !inline
            });
            if is_plain && let Some((first, rest)) = Key::of_few(site, few) {
                return Key::Short(first, rest);
            }
        }
        self.words.clear();
        let mut stream =
            Stream { words: &mut self.words, last: u64::from(site) << 2, filled: HEADER_BITS };
        for (word, inline) in values {
            // A register that nothing has set holds 0, which is written as the empty list.
            if inline && word != 0 {
                let words = heap.words(word);
                stream.word(2 * words.len() as Word + Word::from(heap.is_bag(word)));
                for &word in words {
                    stream.word(word);
                }
            } else {
                stream.word(heap.keep(word));
            }
        }
        let last = stream.last;
        match self.words[..] {
            [] => Key::Short(NonZeroU64::MIN | last, [0, 0]),
            [first] => Key::Short(NonZeroU64::MIN | first, [last, 0]),
            [first, second] => Key::Short(NonZeroU64::MIN | first, [second, last]),
            _ => Key::Long(self.words.iter().copied().chain([last]).collect()),
        }
    }
}

struct Stream<'a> {
    words: &'a mut Vec<u64>,
    last: u64,
    /// The bits of `last` that are in use, fewer than 64.
    filled: u32,
}

impl Stream<'_> {
    #[inline(always)]
    fn word(&mut self, word: Word) {
        match word as u64 {
            small @ ..BYTE => self.bits(small, 4),
            modest if modest - BYTE < 256 => self.bits((modest - BYTE) << 4 | BYTE, 12),
            _ => match encode(word) {
                code if code >> 16 == 0 => self.bits(code << 4 | SHORT, 20),
                code if code >> 31 == 0 => self.bits(code << 5 | LONG, 36),
                code => {
                    self.bits((code & 0x7fff_ffff) << 5 | 16 | LONG, 36);
                    self.bits(code >> 31, 32);
                }
            },
        }
    }

    #[inline(always)]
    fn bits(&mut self, bits: u64, count: u32) {
        self.last |= bits << self.filled;
        self.filled += count;
        if self.filled >= 64 {
            self.words.push(self.last);
            self.filled -= 64;
            self.last = bits >> (count - self.filled);
        }
    }
}

/// Reads a key's values back in the order they were packed.
pub struct Unpacker<'a> {
    is_plain: bool,
    /// What is left of the word at hand, and how many bits that is.
    bits: u64,
    left: u32,
    rest: std::slice::Iter<'a, u64>,
}

impl<'a> Unpacker<'a> {
    #[inline(always)]
    pub fn new(key: &'a Key) -> Unpacker<'a> {
        let (first, rest) = key.words();
        let is_plain = first & PLAIN != 0;
        let header = if is_plain { 32 } else { HEADER_BITS };
        Unpacker { is_plain, bits: first >> header, left: 64 - header, rest: rest.iter() }
    }

    #[inline(always)]
    pub fn word(&mut self) -> Word {
        if self.is_plain {
            return Word::from(self.take(32) as i32);
        }
        match self.take(4) {
            small @ ..BYTE => small as Word,
            BYTE => (BYTE + self.take(8)) as Word,
            SHORT => decode(self.take(16)),
            _ => {
                let low = self.take(32);
                decode(low >> 1 | if low & 1 == 1 { self.take(32) << 31 } else { 0 })
            }
        }
    }

    /// How many words of an inline collection follow, and whether it is a bag.
    #[inline(always)]
    pub fn header(&mut self) -> (usize, bool) {
        let header = self.word();
        (header as usize / 2, header & 1 == 1)
    }

    #[inline(always)]
    pub fn value(&mut self, heap: &mut Heap, inline: bool) -> Word {
        if !inline {
            return self.word();
        }
        let ((length, bag), mark) = (self.header(), heap.mark());
        heap.scratch.resize(mark + length, 0);
        for word in &mut heap.scratch[mark..] {
            *word = self.word();
        }
        heap.finish(mark, bag)
    }

    #[inline(always)]
    fn take(&mut self, count: u32) -> u64 {
        let mut taken = self.bits;
        if count <= self.left {
            (self.bits, self.left) = (self.bits >> count, self.left - count);
        } else {
            let next = self.rest.next().copied().unwrap_or(0);
            taken |= next << self.left;
            (self.bits, self.left) = (next >> (count - self.left), self.left + 64 - count);
        }
        taken & ((1 << count) - 1)
    }
}

/// Short for numbers near 0 and for early handles; below 2^63 always.
#[inline(always)]
fn encode(word: Word) -> u64 {
    if is_small(word) {
        ((word << 1 ^ word >> 63) << 1) as u64
    } else {
        ((word - KEPT) << 1 | 1) as u64
    }
}

#[inline(always)]
fn decode(code: u64) -> Word {
    if code & 1 == 1 {
        return KEPT + (code >> 1) as Word;
    }
    (code >> 2) as Word ^ -((code >> 1 & 1) as Word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_of_every_width_come_back_at_every_place() {
        let edges = [
            0,
            12,
            13,
            268,
            269,
            -1,
            -512,
            -513,
            3583,
            3584,
            1 << 14,
            1 << 29,
            1 << 31,
            -(1 << 31),
            -(1 << 60),
            KEPT,
        ];
        let (mut packer, mut heap) = (Packer::default(), Heap::default());
        for lead in 0..50 {
            for (a, b) in edges.iter().flat_map(|&a| edges.map(|b| (a, b))) {
                let words = [vec![7; lead], vec![a, b]].concat();
                let key = packer.pack(&mut heap, 999_999, words.iter().map(|&word| (word, false)));
                let mut values = Unpacker::new(&key);
                assert_eq!(words.iter().map(|_| values.word()).collect::<Vec<_>>(), words);
                assert_eq!(key.site(), 999_999);
                assert_eq!(key.holds_only_first(0), !words.contains(&KEPT));
                assert!(key.holds_only_first(1));
                let mut record = Vec::new();
                key.write(&mut record);
                assert_eq!(Key::read(&[record, vec![u32::MAX]].concat()), key);
            }
        }
    }
}
