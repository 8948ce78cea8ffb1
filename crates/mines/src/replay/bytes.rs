//! A cursor over a binary file, for which running out of bytes is an error.

use crate::Fault;

#[derive(Clone, Debug)]
pub struct Bytes<'a> {
    pub rest: &'a [u8],
    /// The part of the file being read, for messages.
    pub part: &'static str,
}

impl<'a> Bytes<'a> {
    pub fn new(rest: &'a [u8], part: &'static str) -> Bytes<'a> {
        Bytes { rest, part }
    }

    pub fn cut_off(&self) -> Fault {
        Fault::invalid(format!("it is cut off in its {}", self.part))
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..count).ok_or_else(|| self.cut_off())
    }

    /// The next `count` bytes, as a part of their own.
    pub fn section(&mut self, count: usize, part: &'static str) -> Result<Bytes<'a>, Fault> {
        self.part = part;
        Ok(Bytes::new(self.take(count)?, part))
    }

    pub fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.take(1)?[0])
    }

    /// A big-endian number of up to four bytes.
    pub fn number(&mut self, width: usize) -> Result<u32, Fault> {
        Ok(self.take(width)?.iter().fold(0, |high, &low| high << 8 | u32::from(low)))
    }

    /// The same, as a length or a count.
    pub fn size(&mut self, width: usize) -> Result<usize, Fault> {
        Ok(self.number(width)? as usize)
    }

    /// A big-endian signed number of two bytes.
    pub fn signed(&mut self) -> Result<i64, Fault> {
        Ok((self.number(2)? as i16).into())
    }

    /// The bytes before the next NUL, which is skipped.
    pub fn until_nul(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.rest.iter().position(|&byte| byte == 0).ok_or_else(|| self.cut_off())?;
        Ok(&self.take(length + 1)?[..length])
    }

    /// So many pairs of bytes.
    pub fn pairs(&mut self, count: usize) -> Result<Vec<(usize, usize)>, Fault> {
        let pairs = self.take(2 * count)?.as_chunks().0;
        Ok(pairs.iter().map(|&[first, second]| (first.into(), second.into())).collect())
    }
}
