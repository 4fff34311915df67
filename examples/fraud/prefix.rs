//! The start of a file, kept so that a later run can tell that it has the same file.

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Prefix {
    pub bytes: u64,
    crc: u32,
}

impl Prefix {
    /// Reads this many bytes and no more, or fewer if the file ends first.
    pub fn read(file: impl Read, bytes: u64) -> io::Result<Self> {
        let (mut file, mut prefix) = (BufReader::new(file.take(bytes)), Self::default());
        while let chunk @ [_, ..] = file.fill_buf()? {
            let length = chunk.len();
            prefix.push(chunk);
            file.consume(length);
        }
        Ok(prefix)
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update(bytes);
        *self = Self { bytes: self.bytes + bytes.len() as u64, crc: hasher.finalize() };
    }

    /// Reads past this prefix, and fails if the file starts with anything else.
    pub fn skip_in(self, file: impl Read) -> io::Result<()> {
        let Self { bytes, crc } = Self::read(file, self.bytes)?;
        if bytes < self.bytes {
            return Err(io::Error::other("the file is shorter than it was at the checkpoint"));
        }
        if crc != self.crc {
            let why = "the file was edited or replaced, or the checkpoint is damaged";
            return Err(io::Error::other(format!("the first {bytes} bytes do not match the checkpoint: {why}")));
        }
        Ok(())
    }
}
