//! The records since a save's snapshot.
//!
//! The header says how far the journal has been flushed. Damage before that point has lost
//! something that was promised, and is an error. Damage after it is a torn tail.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};
use speleo_engine::{Editor, Ledger};

use super::envelope::{FormatError, damaged, seal, unseal};
use super::{Body, Message};

const MAGIC: &[u8] = b"SPELEO-J";
/// The magic, the version, three numbers and the checksum. Disks write one sector whole or not at
/// all, so it can be rewritten in place.
const HEADER_BYTES: usize = 8 + 1 + 3 * 8 + 4;

#[derive(Serialize, Deserialize)]
struct Header {
    origin: [u8; 8],
    /// The sequence number before its first record.
    base: [u8; 8],
    flushed: [u8; 8],
}

/// A journal that is open for writing.
pub(super) struct Journal {
    file: File,
    origin: u64,
    base: u64,
}

/// What reading a journal achieved.
pub(super) struct Replay {
    pub ledger: Ledger,
    /// The work that it took, as [`Editor::work_done`] counts it.
    pub work: usize,
    /// Its base and its length up to the last sound record, if later ones can be added there.
    pub end: Option<(u64, u64)>,
    pub ending: Ending,
}

pub(super) enum Ending {
    Clean,
    /// This many bytes that were never flushed make no whole record.
    Torn(usize),
    Broken(FormatError),
}

impl Journal {
    /// A journal with no records, to follow a ledger.
    pub fn empty(ledger: &Ledger) -> Vec<u8> {
        header(ledger.origin(), ledger.sequence(), ledger.sequence())
    }

    /// Drops all that is past `length`.
    pub fn resume(file: File, origin: u64, (base, length): (u64, u64)) -> io::Result<Self> {
        file.set_len(length)?;
        Ok(Self { file, origin, base })
    }

    pub fn append(&mut self, records: &[impl AsRef<[u8]>]) -> io::Result<()> {
        let mut bytes = Vec::new();
        for record in records.iter().map(AsRef::as_ref) {
            bytes.extend(u32::try_from(record.len()).map_err(io::Error::other)?.to_le_bytes());
            bytes.extend(record);
        }
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&bytes)
    }

    /// The records reach the disk before the header that vouches for them.
    pub fn flush(&mut self, sequence: u64) -> io::Result<()> {
        self.file.sync_data()?;
        self.file.rewind()?;
        self.file.write_all(&header(self.origin, self.base, sequence))?;
        self.file.sync_data()
    }
}

fn header(origin: u64, base: u64, flushed: u64) -> Vec<u8> {
    let [origin, base, flushed] = [origin, base, flushed].map(u64::to_le_bytes);
    seal(MAGIC, &Header { origin, base, flushed })
}

/// Applies the sound records that are later than `snapshot`.
pub(super) fn replay(bytes: &[u8], snapshot: Ledger) -> Replay {
    let (head, mut rest) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let (base, flushed) = match read_header(head, &snapshot) {
        Ok(numbers) => numbers,
        Err(error) => {
            return Replay { ledger: snapshot, work: 0, end: None, ending: Ending::Broken(error) };
        }
    };
    let (mut editor, mut last, mut ending) = (Editor::new(snapshot), base, Ending::Clean);
    while !rest.is_empty() {
        let applied = next_record(rest).map(|(message, after)| {
            apply(&mut editor, &message).map(|()| (message.sequence, after))
        });
        ending = match applied {
            Ok(Ok(next)) => {
                (last, rest) = next;
                continue;
            }
            Err(FormatError::Damaged(_)) => Ending::Torn(rest.len()),
            Err(error) | Ok(Err(error)) => Ending::Broken(error),
        };
        break;
    }
    let reached = editor.ledger().sequence();
    if reached < flushed && !matches!(ending, Ending::Broken(_)) {
        let problem =
            format!("it was flushed up to record {flushed}, and is sound only up to {reached}");
        ending = Ending::Broken(damaged(problem));
    }
    let can_resume = last == reached && !matches!(ending, Ending::Broken(_));
    let end = can_resume.then_some((base, (bytes.len() - rest.len()) as u64));
    Replay { ledger: editor.ledger().clone(), work: editor.work_done(), end, ending }
}

/// Its base, and how far it has been flushed.
fn read_header(bytes: &[u8], snapshot: &Ledger) -> Result<(u64, u64), FormatError> {
    let Header { origin, base, flushed } = unseal(MAGIC, bytes)?;
    let [origin, base, flushed] = [origin, base, flushed].map(u64::from_le_bytes);
    if origin != snapshot.origin() {
        return Err(damaged("it is from another world than the snapshot"));
    }
    if base > snapshot.sequence() {
        return Err(damaged(format!(
            "it follows record {base}, and the snapshot ends at {}",
            snapshot.sequence()
        )));
    }
    Ok((base, flushed))
}

fn next_record(bytes: &[u8]) -> Result<(Message, &[u8]), FormatError> {
    let framed = bytes
        .split_first_chunk()
        .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
    let (record, rest) = framed.ok_or_else(|| damaged("a record is cut short"))?;
    Ok((Message::decode(record)?, rest))
}

fn apply(editor: &mut Editor, message: &Message) -> Result<(), FormatError> {
    match (&message.body, message.is_next(editor.ledger()).map_err(damaged)?) {
        (Body::Record(record), true) => editor.apply(record).map(drop).map_err(damaged),
        (Body::Record(_), false) => Ok(()),
        (Body::State(_), _) => Err(damaged("it holds a whole state")),
    }
}
