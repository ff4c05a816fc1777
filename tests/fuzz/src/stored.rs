//! Saves and records. Each input gets a right checksum, or nothing past that would be reached.

use std::fs;
use std::sync::LazyLock;

use speleo::{Edit, InstructionSet, Recovery, Source};
use speleo_engine::{Editor, Ledger, Record};
use speleo_formats::save::{Allowance, Assembler, Body, Message, decode_state, encode_state};

pub fn fresh() -> &'static Ledger {
    static FRESH: LazyLock<Ledger> = LazyLock::new(|| {
        let text =
            "density_volume.enabled = false\n[[strata]]\nname = 'a'\narchetype = 'flat_plain'";
        Ledger::new(speleo::parse_world("world", text).unwrap(), InstructionSet::best())
    });
    &FRESH
}

/// Whether it is valid, and so large that it would starve the fuzzer.
pub fn is_slow(edit: &Edit) -> bool {
    edit.check().is_ok()
        && (edit.brush.volume() > 100.0 || edit.roughness.is_some_and(|own| own.amplitude > 2.0))
}

fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

pub fn state(bytes: &[u8]) {
    let decode = |bytes: &[u8]| decode_state(bytes, &mut Allowance::for_storage());
    if let Ok(state) = decode(&sealed(bytes)) {
        let again = decode(&encode_state(&state)).expect("a state survives as bytes");
        assert_eq!(again.ledger.snapshot().hash(), state.ledger.snapshot().hash());
        assert_eq!(again.provenance, state.provenance);
        state.ledger.snapshot().stored_chunks().for_each(|chunk| drop(chunk.bricks()));
        drop(Editor::new(state.ledger).apply(&Record::Undo));
    }
}

/// One page, before compression, as the history of a fresh world, whose hash does not cover it.
pub fn bricks(page: &[u8]) {
    static EMPTY: LazyLock<Vec<u8>> = LazyLock::new(|| encode_state(&fresh().clone().into()));
    let packed = miniz_oxide::deflate::compress_to_vec(page, 0);
    let length =
        [packed.len() as u8 | 0x80, (packed.len() >> 7) as u8 | 0x80, (packed.len() >> 14) as u8];
    // In place of two empty lists: one undo of all the page's bricks, and one page.
    let lists = [1, 0, page.first().copied().unwrap_or(0), 1];
    // After those lists come three bytes of provenance, the steps' counts, the zones, an empty index, its
    // pages and the checksum.
    let (head, tail) = (&EMPTY[..EMPTY.len() - 15], [0, 0, 0, 1, 1, 0, 1, 0, 0, 0]);
    state(&[head, &lists, &length, &packed, &tail].concat());
}

pub fn journal(bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let (header, records) = bytes.split_at(bytes.len().min(33));
    fs::write(folder.path().join("snapshot"), encode_state(&fresh().clone().into())).unwrap();
    fs::write(folder.path().join("journal"), [&sealed(header), records].concat()).unwrap();
    drop(Source::read(&folder));
}

/// A save's snapshot, in place of the pinned one whose pages it may name.
pub fn folder(snapshot: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("snapshot", &sealed(snapshot));
    write("journal", include_bytes!("../../pinned/2/save/journal"));
    write("pages-1", include_bytes!("../../pinned/2/save/pages-1"));
    if let Ok(source) = Source::open(&folder, Recovery::Salvage) {
        source.snapshot().stored_chunks().for_each(|chunk| drop(chunk.bricks()));
    }
}

pub fn record(bytes: &[u8]) {
    let bytes = sealed(bytes);
    drop(Assembler::default().receive::<anyhow::Error>(&[&bytes], fresh()));
    let Ok(message) = Message::decode(bytes.into(), &mut Allowance::for_delivery()) else { return };
    let _ = message.is_next(fresh());
    match &message.body {
        Body::Record(record) if record.edits().iter().any(is_slow) => {}
        Body::Record(record) => drop(Editor::new(fresh().clone()).apply(record)),
        Body::State(state) => drop(state.unpack(&mut Allowance::for_delivery())),
    }
}
