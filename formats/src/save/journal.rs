//! The records since a save's snapshot.
//!
//! The header says how far the journal has been flushed. Damage before that point has lost
//! something that was promised, and is an error. Damage after it is a torn tail.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};
use speleo_engine::Editor;

use super::envelope::{FormatError, damaged, decode, seal, unseal};
use super::wire::low_half;
use super::{Allowance, Author, Body, Fingerprint, MAX_FINGERPRINTS, Message, Misfit, State};

const MAGIC: &[u8] = b"SPELEO-J";
/// The magic, the version, the fields and the checksum, in every version. Disks write one sector
/// whole or not at all, so it can be rewritten in place.
const HEADER_BYTES: usize = 8 + 1 + 3 * 8 + 4;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Header {
    origin: [u8; 4],
    restarts: [u8; 2],
    /// Of its latest record.
    author: Author,
    unused: u8,
    /// The sequence number before its first record.
    base: [u8; 8],
    flushed: [u8; 8],
}

/// A journal that is open for writing.
pub(super) struct Journal {
    file: File,
    header: Header,
}

/// What reading a journal achieved.
pub(super) struct Replay {
    pub state: State,
    /// The work that it took, as [`Editor::work_done`] counts it.
    pub work: usize,
    /// Its header and its length up to the last sound record, if later ones can be added there.
    pub end: Option<(Header, u64)>,
    pub ending: Ending,
}

pub(super) enum Ending {
    Clean,
    /// This many bytes that were never flushed make no whole record.
    Torn(usize),
    Broken(FormatError),
}

impl Header {
    /// Of a journal with no records, to follow a snapshot.
    pub fn after(State { ledger, provenance }: &State) -> Self {
        let sequence = ledger.sequence().to_le_bytes();
        Self {
            origin: low_half(ledger.origin()),
            restarts: provenance.restarts.to_le_bytes(),
            author: provenance.author,
            unused: 0,
            base: sequence,
            flushed: sequence,
        }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        seal(MAGIC, &self)
    }

    /// With its format version.
    fn read(bytes: &[u8]) -> Result<(u8, Self), FormatError> {
        let (version, content) = unseal(MAGIC, bytes)?;
        if version > 1 {
            return Ok((version, decode(content)?));
        }
        let (origin, base, flushed) = decode(content)?;
        let origin = low_half(u64::from_le_bytes(origin));
        let author = Author::Unknown;
        Ok((version, Self { origin, restarts: [0; 2], author, unused: 0, base, flushed }))
    }

    /// Whether a snapshot is of a world that has started over since this was written.
    fn is_outdated_by(&self, snapshot: &State) -> bool {
        let own = u16::from_le_bytes(self.restarts);
        snapshot.provenance.restarts.wrapping_sub(own).cast_signed() > 0
    }

    fn check_follows(&self, snapshot: &State) -> Result<(), FormatError> {
        let expected = Self::after(snapshot);
        if (self.origin, self.restarts) != (expected.origin, expected.restarts) {
            return Err(damaged("it is from another world than the snapshot"));
        }
        let (base, last) = (u64::from_le_bytes(self.base), snapshot.ledger.sequence());
        if base > last {
            return Err(damaged(format!(
                "it follows record {base}, and the snapshot ends at {last}"
            )));
        }
        Ok(())
    }
}

impl Journal {
    /// `file` holds just `header`.
    pub fn begin(file: File, header: Header) -> Self {
        Self { file, header }
    }

    /// Drops all that is past `length`.
    pub fn resume(file: File, (header, length): (Header, u64)) -> io::Result<Self> {
        file.set_len(length)?;
        Ok(Self { file, header })
    }

    /// `author` made the last of them. That is on the disk first, so that no crash can leave a
    /// world's own records looking like a host's.
    pub fn append(&mut self, records: &[impl AsRef<[u8]>], author: Author) -> io::Result<()> {
        if std::mem::replace(&mut self.header.author, author) != author {
            self.write_header()?;
        }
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
        self.header.flushed = sequence.to_le_bytes();
        self.write_header()
    }

    fn write_header(&mut self) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(&self.header.to_bytes())?;
        self.file.sync_data()
    }
}

/// Applies the sound records that are later than `snapshot`. Unless that `is_whole`, it cannot have their
/// hashes.
pub(super) fn replay(bytes: &[u8], snapshot: State, is_whole: bool) -> Replay {
    let unused = |state, ending| Replay { state, work: 0, end: None, ending };
    let (head, mut rest) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let (version, mut header) = match Header::read(head) {
        Ok((_, header)) if header.is_outdated_by(&snapshot) => {
            return unused(snapshot, Ending::Clean);
        }
        Ok(read) => read,
        Err(error) => return unused(snapshot, Ending::Broken(error)),
    };
    if let Err(error) = header.check_follows(&snapshot) {
        return unused(snapshot, Ending::Broken(error));
    }
    let [mut last, flushed] = [header.base, header.flushed].map(u64::from_le_bytes);
    let State { ledger, mut provenance } = snapshot;
    let (mut editor, mut ending, mut replayed) = (Editor::new(ledger), Ending::Clean, Vec::new());
    while !rest.is_empty() {
        let applied = next_record(rest).map(|(message, after)| {
            apply(&mut editor, &message, is_whole, &mut replayed)
                .map(|()| (message.sequence, after))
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
    provenance.author = match (&ending, header.author) {
        _ if replayed.is_empty() => provenance.author,
        // The header speaks of a record that was lost.
        (Ending::Broken(_), Author::Host) => Author::Unknown,
        (_, author) => author,
    };
    header.author = provenance.author;
    let latest_first = replayed.into_iter().rev().chain(provenance.fingerprints);
    provenance.fingerprints = latest_first.take(MAX_FINGERPRINTS).collect();

    // A journal of version 1 is not added to, so that a save is all of one version.
    let can_resume = last == reached && !matches!(ending, Ending::Broken(_)) && version > 1;
    let end = can_resume.then_some((header, (bytes.len() - rest.len()) as u64));
    let state = State { ledger: editor.ledger().clone(), provenance };
    Replay { state, work: editor.work_done(), end, ending }
}

fn next_record(bytes: &[u8]) -> Result<(Message, &[u8]), FormatError> {
    let framed = bytes
        .split_first_chunk()
        .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
    let (record, rest) = framed.ok_or_else(|| damaged("a record is cut short"))?;
    Ok((Message::decode(record.into(), &mut Allowance::for_storage())?, rest))
}

/// Adds its fingerprint to `replayed`, unless it is a repeat.
fn apply(
    editor: &mut Editor,
    message: &Message,
    is_whole: bool,
    replayed: &mut Vec<Fingerprint>,
) -> Result<(), FormatError> {
    let is_next = match message.is_next(editor.ledger()) {
        Err(Misfit::Diverged(_)) if !is_whole => true,
        other => other.map_err(damaged)?,
    };
    match (&message.body, is_next) {
        (Body::Record(record), true) => {
            editor.apply(record).map_err(damaged)?;
            replayed.push(Fingerprint::of(&message.bytes));
            Ok(())
        }
        (Body::Record(_), false) => Ok(()),
        (Body::State(_), _) => Err(damaged("it holds a whole state")),
    }
}
