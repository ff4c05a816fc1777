//! What all stored bytes share: a version first, a checksum last, and postcard between.

use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output,
};
use miniz_oxide::{DataFormat, deflate, inflate};
use serde::{Deserialize, Serialize, Serializer};
use speleo_engine::spec::{MAX_VALUES, MAX_WRITTEN_BYTES, Spec};

use super::Allowance;
use crate::world_file::{parse_unlimited, resolved_text};

/// The layout of saves and records that this version writes.
pub const FORMAT_VERSION: u8 = 2;
/// No valid spec's resolved text is longer: a key, a number and their marks take less than 96 bytes.
const MAX_SPEC_BYTES: usize = 96 * MAX_VALUES + MAX_WRITTEN_BYTES;
/// Higher levels take several times as long, for a few percent.
const DEFLATE_LEVEL: u8 = 3;

/// Why bytes cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// They are not what was written.
    #[error("is damaged: {0}")]
    Damaged(String),
    /// A later version of Speleo wrote them.
    #[error(
        "needs a newer Speleo: its {what} version is {found}, and this one reads up to {known}"
    )]
    #[non_exhaustive]
    Newer {
        /// `format` or `generator`.
        what: &'static str,
        /// Their version.
        found: u16,
        /// The latest that is understood.
        known: u16,
    },
    /// They would take more memory than bytes of their length may.
    #[error("is too large: it unpacks to more than its limit of {} MiB", .limit >> 20)]
    #[non_exhaustive]
    TooLarge {
        /// In bytes.
        limit: usize,
    },
}

pub(super) fn damaged(problem: impl ToString) -> FormatError {
    FormatError::Damaged(problem.to_string())
}

pub(super) fn check_version(what: &'static str, found: u16, known: u16) -> Result<(), FormatError> {
    match found {
        0 => Err(damaged(format!("its {what} version is 0"))),
        _ if found > known => Err(FormatError::Newer { what, found, known }),
        _ => Ok(()),
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every type here has a postcard form")
}

/// The same bytes as a plain slice gives, in one copy.
pub(super) fn as_bytes<S: Serializer>(bytes: &&[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, FormatError> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err(damaged("it has bytes past its end")),
        Err(error) => Err(damaged(format!("its content cannot be read ({error})"))),
    }
}

pub(super) fn seal(magic: &[u8], content: &impl Serialize) -> Vec<u8> {
    let head = [magic, &[FORMAT_VERSION]].concat();
    let mut bytes =
        postcard::to_extend(content, head).expect("every type here has a postcard form");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The format version, and the fields that are still to be decoded.
pub(super) fn unseal<'a>(magic: &[u8], bytes: &'a [u8]) -> Result<(u8, &'a [u8]), FormatError> {
    let too_short = || damaged("it is too short");
    let (covered, checksum) = bytes.split_last_chunk().ok_or_else(too_short)?;
    let (start, rest) = covered.split_at_checked(magic.len()).ok_or_else(too_short)?;
    if start != magic {
        return Err(damaged(format!("it does not start with `{}`", magic.escape_ascii())));
    }
    if crc32fast::hash(covered) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum is wrong"));
    }
    let (&version, content) = rest.split_first().ok_or_else(too_short)?;
    check_version("format", version.into(), FORMAT_VERSION.into())?;
    Ok((version, content))
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    deflate::compress_to_vec(bytes, DEFLATE_LEVEL)
}

/// The same for lists of small numbers, in which a short match costs more than it saves.
pub(super) fn compress_numbers(bytes: &[u8]) -> Vec<u8> {
    let (strategy, mut out) = (CompressionStrategy::Filtered, Vec::new());
    let mut deflater = CompressorOxide::with_params(DataFormat::Raw, DEFLATE_LEVEL, strategy, 15);
    compress_to_output(&mut deflater, bytes, TDEFLFlush::Finish, |part| {
        out.extend(part);
        true
    });
    out
}

pub(super) fn decompress(bytes: &[u8], limit: usize) -> Result<Vec<u8>, FormatError> {
    inflate::decompress_to_vec_with_limit(bytes, limit)
        .map_err(|error| damaged(format!("it cannot be decompressed ({error})")))
}

pub(super) fn compress_spec(spec: &Spec) -> Vec<u8> {
    let text = resolved_text(spec);
    [&(text.len() as u32).to_le_bytes()[..], &compress(text.as_bytes())].concat()
}

pub(super) fn decompress_spec(
    bytes: &[u8],
    allowance: &mut Allowance,
) -> Result<Spec, FormatError> {
    let (&length, bytes) =
        bytes.split_first_chunk().ok_or_else(|| damaged("its spec is too short"))?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_SPEC_BYTES {
        return Err(damaged(format!(
            "its spec is longer than the limit of {} MiB",
            MAX_SPEC_BYTES >> 20
        )));
    }
    allowance.spend(length)?;
    let text = String::from_utf8(decompress(bytes, length)?).map_err(damaged)?;
    parse_unlimited("its spec", &text).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_is_not_inflated_past_its_stated_length_or_the_limit() {
        let stored =
            |length: usize| [&(length as u32).to_le_bytes()[..], &compress(&[b' '; 4096])].concat();
        let error = |length| {
            decompress_spec(&stored(length), &mut Allowance::for_storage()).unwrap_err().to_string()
        };
        assert!(error(MAX_SPEC_BYTES + 1).contains("longer than the limit of 40 MiB"));
        assert!(error(100).contains("cannot be decompressed"));
    }

    #[test]
    fn the_largest_valid_specs_can_be_stored() {
        let family = "{profile={asset='a',conditions=[{min=1e-300}]}},".repeat(50);
        let entry = format!(
            "{{profile.asset='a',companions=[{{profile.asset='a',companions=[{family}]}}]}},"
        );
        for name in ["b".to_owned(), "\\u0001".repeat(255)] {
            let world = |count: usize| {
                let list = entry.repeat(count);
                let text = format!("strata=[{{name='s'}}]\nbiomes.\"{name}\".decorations=[{list}]");
                crate::parse_world("large", &text)
            };
            let refused = Vec::from_iter(0..256).partition_point(|&count| world(count).is_ok());
            assert!(world(refused).unwrap_err().to_string().contains("a world's limit"));
            let largest = world(refused - 1).unwrap();
            assert_eq!(
                decompress_spec(&compress_spec(&largest), &mut Allowance::for_storage())
                    .unwrap()
                    .hash(),
                largest.hash()
            );
        }
    }

    #[test]
    fn text_with_too_many_values_is_refused_before_it_is_parsed() {
        for filler in ["1,", "\n", "[],", "{},"] {
            let text = format!("tags = [{}", filler.repeat(5 << 20));
            let error = parse_unlimited("its spec", &text).unwrap_err().to_string();
            assert!(error.contains("limit of 262144 values"), "{error}");
        }
    }
}
