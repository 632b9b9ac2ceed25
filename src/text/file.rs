//! Size-limited reading and decoding of text files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::{FileError, FileErrorKind};

/// One mebibyte, the unit of every file limit.
pub const MIB: u64 = 1 << 20;

/// A Western European top-level domain. With this hint the detector prefers windows-1252 to other Latin encodings.
const WESTERN_DOMAIN_HINT: &[u8] = b"fr";

/// Reads and [decodes](decode) the file at `path`, which may have at most `max_bytes` bytes.
///
/// # Errors
/// Returns [`FileErrorKind::Io`] or [`FileErrorKind::TooLarge`].
pub fn read_file(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let bytes = read_bytes(path, max_bytes).map_err(|error| FileError::new(path, error))?;
    Ok(decode(&bytes).text)
}

/// Reads a file as [`read_file`] does, for a caller that will overwrite it.
///
/// # Errors
/// Also returns [`FileErrorKind::GuessedEncoding`], since overwriting after a wrong guess would corrupt the file.
pub fn read_file_for_update(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let decoded = decode(&read_bytes(path, max_bytes).map_err(|error| FileError::new(path, error))?);
    if decoded.is_guessed {
        let kind = FileErrorKind::GuessedEncoding { encoding: decoded.encoding, free_path: None };
        return Err(FileError::new(path, kind));
    }
    Ok(decoded.text)
}

pub(crate) fn read_bytes(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    read_to_end_limited(&File::open(path)?, max_bytes)
}

pub(crate) fn read_to_end_limited(file: &File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // A pipe or a device reports no length, so the read is limited too.
    if file.metadata()?.len() > max_bytes || file.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(FileErrorKind::TooLarge { limit: max_bytes }));
    }
    Ok(bytes)
}

/// The result of [`decode`].
#[derive(Debug)]
pub struct DecodedText {
    /// The text, with `\n` line endings and no byte-order mark.
    pub text: String,
    /// The encoding of the bytes.
    pub encoding: &'static Encoding,
    /// Whether the bytes are neither valid UTF-8 nor valid UTF-16 with a byte-order mark, so `text` may be wrong.
    pub is_guessed: bool,
}

/// Decodes `bytes`, detecting the encoding and normalizing line endings.
///
/// ```
/// assert_eq!(super_connect_four::text::decode(b"M\xfcller\r\n").text, "Müller\n");
/// ```
pub fn decode(bytes: &[u8]) -> DecodedText {
    let (text, encoding, is_guessed) = UTF_8.decode(bytes);
    let (text, encoding) = if is_guessed && encoding == UTF_8 { decode_legacy(bytes) } else { (text.into(), encoding) };
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
    DecodedText { text, encoding, is_guessed }
}

/// Decodes the words that are not UTF-8 in the encoding that the detector guesses for them, which is also returned.
///
/// The other words remain UTF-8, because a file that was concatenated or edited by two programs has both kinds.
fn decode_legacy(bytes: &[u8]) -> (String, &'static Encoding) {
    let words = bytes.split_inclusive(u8::is_ascii_whitespace);
    let is_utf8 = |word: &[u8]| str::from_utf8(word).is_ok();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for word in words.clone().filter(|word| !is_utf8(word)) {
        detector.feed(word, false);
    }
    detector.feed(&[], true);
    let guess = detector.guess(Some(WESTERN_DOMAIN_HINT), Utf8Detection::Deny);
    (words.map(|word| if is_utf8(word) { UTF_8 } else { guess }.decode(word).0).collect(), guess)
}
