//! States packed small: a site and its live values, each in as few bits as the widest needs.

use std::hash::{Hash, Hasher};

use super::heap::KEPT;
use super::{Heap, Word, is_small};

const SITE_BITS: u32 = 20;
const WIDTH_BITS: u32 = 6;
const HEADER_BITS: u32 = SITE_BITS + WIDTH_BITS;

/// The least width when there are three values or fewer, so that they can be packed in one go.
const FEW_BITS: u32 = 32;

/// Equal states have equal keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    /// From the lowest bit: the site, the width of a value, the values.
    Short([u64; 2]),
    /// The site and the values, seven bits a byte.
    Long(Box<[u8]>),
}

impl Key {
    /// The bits that [`Packer::pack`] gives for up to three numbers, if they are of modest size.
    #[inline(always)]
    pub fn bits_of_few(site: u32, words: [Word; 3]) -> Option<[u64; 2]> {
        let [a, b, c] = words.map(|word| (word << 1 ^ word >> 63) as u64);
        let low = u64::from(FEW_BITS << SITE_BITS | site)
            | a << (HEADER_BITS + 1)
            | b << (HEADER_BITS + FEW_BITS + 1);
        let high = b >> (63 - HEADER_BITS - FEW_BITS) | c << (HEADER_BITS + 1);
        ((a | b | c) >> (FEW_BITS - 1) == 0).then_some([low, high])
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Key::Short([low, high]) => state.write_u128(u128::from(*high) << 64 | u128::from(*low)),
            Key::Long(bytes) => state.write(bytes),
        }
    }
}

/// Space to build keys in.
#[derive(Clone, Default)]
pub struct Packer {
    codes: Vec<u64>,
    bytes: Vec<u8>,
}

impl Packer {
    /// A value marked *inline* is a collection that is copied into the key, so that one which
    /// changes all the time leaves nothing behind in the heap. Others are kept.
    #[inline(always)]
    pub fn pack(
        &mut self,
        heap: &mut Heap,
        site: u32,
        values: impl Iterator<Item = (Word, bool)>,
    ) -> Key {
        self.codes.clear();
        let mut all = 1;
        let mut push = |code: u64| {
            all |= code;
            self.codes.push(code);
        };
        for (word, inline) in values {
            // A register that nothing has set holds 0, which is written as the empty list.
            if inline && word != 0 {
                let words = heap.words(word);
                push(2 * words.len() as u64 + u64::from(heap.is_bag(word)));
                words.iter().for_each(|&word| push(encode(word)));
            } else {
                push(encode(heap.keep(word)));
            }
        }
        let width = (all.ilog2() + 1).max(if self.codes.len() <= 3 { FEW_BITS } else { 1 });
        if width as usize * self.codes.len() > (128 - HEADER_BITS) as usize {
            return self.long(site);
        }
        let values =
            self.codes.iter().rev().fold(0, |bits, &code| bits << (width & 63) | u128::from(code));
        let bits = values << HEADER_BITS | u128::from(width << SITE_BITS | site);
        Key::Short([bits as u64, (bits >> 64) as u64])
    }

    fn long(&mut self, site: u32) -> Key {
        self.bytes.clear();
        for mut code in std::iter::once(u64::from(site)).chain(self.codes.iter().copied()) {
            while code >= 128 {
                self.bytes.push(code as u8 | 128);
                code >>= 7;
            }
            self.bytes.push(code as u8);
        }
        Key::Long(self.bytes[..].into())
    }
}

/// Reads a key's values back in the order they were packed.
pub struct Unpacker<'a> {
    pub site: u32,
    bits: u128,
    /// 0 for a long key.
    width: u32,
    bytes: std::slice::Iter<'a, u8>,
}

impl<'a> Unpacker<'a> {
    #[inline]
    pub fn new(key: &'a Key) -> Unpacker<'a> {
        match key {
            Key::Short([low, high]) => Unpacker {
                site: *low as u32 & ((1 << SITE_BITS) - 1),
                bits: (u128::from(*high) << 64 | u128::from(*low)) >> HEADER_BITS,
                width: *low as u32 >> SITE_BITS & 63,
                bytes: [].iter(),
            },
            Key::Long(bytes) => {
                let mut unpacker = Unpacker { site: 0, bits: 0, width: 0, bytes: bytes.iter() };
                unpacker.site = unpacker.code() as u32;
                unpacker
            }
        }
    }

    #[inline]
    pub fn word(&mut self) -> Word {
        let code = self.code();
        if code & 1 == 1 {
            return KEPT + (code >> 1) as Word;
        }
        (code >> 2) as Word ^ -((code >> 1 & 1) as Word)
    }

    /// How many words of an inline collection follow, and whether it is a bag.
    #[inline]
    pub fn header(&mut self) -> (usize, bool) {
        let code = self.code();
        (code as usize / 2, code & 1 == 1)
    }

    #[inline(always)]
    pub fn value(&mut self, heap: &mut Heap, inline: bool) -> Word {
        if !inline {
            return self.word();
        }
        let (length, bag) = self.header();
        let mark = heap.mark();
        for _ in 0..length {
            heap.scratch.push(self.word());
        }
        heap.finish(mark, bag)
    }

    #[inline]
    fn code(&mut self) -> u64 {
        if self.width > 0 {
            let code = self.bits as u64 & ((1 << (self.width & 63)) - 1);
            self.bits >>= self.width & 63;
            return code;
        }
        let (mut code, mut shift) = (0, 0);
        for &byte in &mut self.bytes {
            code |= u64::from(byte & 127) << shift;
            shift += 7;
            if byte < 128 {
                break;
            }
        }
        code
    }
}

/// Short for numbers near 0 and for early handles; below 2^62 always.
#[inline]
fn encode(word: Word) -> u64 {
    if is_small(word) {
        ((word << 1 ^ word >> 63) << 1) as u64
    } else {
        ((word - KEPT) << 1 | 1) as u64
    }
}
