//! Save folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use speleo::spec::Spec;
use speleo::{Budget, Edit, FormatError, RecordError, Recovery, SaveProblem, Source, Stage};
use speleo_engine::{Editor, InstructionSet, Ledger, Record};
use speleo_formats::save::{SaveFolder, encode_record};
use tempfile::{TempDir, tempdir};

use crate::host::{Host, small, sphere, threads};
use crate::worlds::{SLAB, changed, furnished, slab};

fn saving(folder: &Path, spec: Spec) -> Host {
    Host::open(Source::open_or_create(folder, spec).unwrap(), threads(1))
}

fn dig(step: u32) -> Edit {
    Edit::carve(sphere([f64::from(step), 0.0, SLAB.0], 0.4))
}

pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()))
        .collect()
}

/// A save with 2 records in its snapshot, 3 flushed in its journal and 2 more after those, and the
/// world's hash after each.
fn half_flushed() -> (TempDir, Vec<u64>) {
    let (folder, mut editor) =
        (tempdir().unwrap(), Editor::new(Ledger::new(slab(), InstructionSet::best())));
    let mut save = SaveFolder::create(folder.path(), &editor.ledger().clone().into()).unwrap();
    let mut hashes = vec![editor.ledger().snapshot().hash()];
    for step in 1..=7 {
        let record = Record::Edit(dig(step));
        let bytes = encode_record(editor.ledger(), None, &record);
        editor.apply(&record).unwrap();
        let state = editor.ledger().clone().into();
        save.append(&[bytes], 0, &state).unwrap();
        match step {
            2 => save.compact(&state).unwrap(),
            5 => save.flush(&state).unwrap(),
            _ => {}
        }
        hashes.push(editor.ledger().snapshot().hash());
    }
    (folder, hashes)
}

#[test]
fn a_save_holds_every_key_so_no_default_can_alter_it() {
    let odd = changed(&slab().with_seed(u64::MAX), |def| {
        def.strata[0].title = "\"\"\" '''\\\n\u{0}\u{7f}é".to_owned();
        def.strata[0].passages.clear();
        def.rocks.entry("a.b \"c\"".to_owned()).or_default().hardness = 1e-7;
    });
    let presets = speleo_formats::preset_names().map(|name| speleo::load_world(name).unwrap());
    for spec in presets.chain([furnished("underwater"), odd]) {
        let bytes = Host::new(&spec).handle.view().to_bytes();
        assert_eq!(Source::from_bytes(&bytes).unwrap().snapshot().plan().spec().def(), spec.def());
        assert!(speleo_formats::resolved_text(&spec).contains("undo_depth = 64"));
    }
}

#[test]
fn closing_applies_and_saves_what_is_still_queued() {
    let folder = tempdir().unwrap();
    let host = saving(folder.path(), slab());
    (0..3).for_each(|step| _ = host.handle.edit(dig(step)).unwrap());
    let Host { world, handle, .. } = host;
    assert_eq!((world.close().unwrap(), handle.flush()), (3, Ok(3)));

    let mut host = saving(folder.path(), slab().with_seed(9));
    assert_eq!(host.hashes().0, handle.view().snapshot().hash());
    (0..3).for_each(|_| host.undo());
    assert_eq!(host.hashes(), Host::new(&slab()).hashes());
}

#[test]
fn no_truncation_or_corruption_loses_a_flushed_edit_in_silence() {
    let (folder, hashes) = half_flushed();
    let (mut refused, mut torn) = (0, 0);
    // Pages are checked as they are loaded.
    for (name, bytes) in
        files(folder.path()).into_iter().filter(|(name, _)| !name.starts_with("pages-"))
    {
        for offset in (0..bytes.len()).step_by(bytes.len() / 400 + 1) {
            let mut flipped = bytes.clone();
            flipped[offset] ^= 1 << (offset % 8);
            let zeroed = [&bytes[..offset], &vec![0; bytes.len() - offset]].concat();
            for (damaged, is_cut) in [(&bytes[..offset], true), (&flipped, false), (&zeroed, false)]
            {
                fs::write(folder.path().join(&name), damaged).unwrap();
                let before = files(folder.path());
                match Source::open(folder.path(), Recovery::Strict) {
                    Ok(source) => {
                        let reached = hashes
                            .iter()
                            .position(|&hash| hash == source.snapshot().hash())
                            .unwrap();
                        // Cut between two records that were never flushed, it is as if they were never written.
                        assert!(
                            reached >= 5
                                && (source.notice().is_some() || is_cut || damaged == bytes),
                            "{name} {offset}"
                        );
                        torn += usize::from(source.notice().is_some());
                    }
                    Err(error) => {
                        assert!(
                            error.to_string().contains(&format!("{name} is damaged")),
                            "{error}"
                        );
                        refused += 1;
                    }
                }
                assert_eq!(files(folder.path()), before);
            }
        }
        fs::write(folder.path().join(&name), bytes).unwrap();
    }
    assert!(refused > 900 && torn > 100, "{refused} {torn}");
}

#[test]
fn a_world_goes_on_after_a_torn_tail_or_a_salvage() {
    for (cut, recovery, reached) in [(3, Recovery::Strict, 6), (110, Recovery::Salvage, 3)] {
        let (folder, hashes) = half_flushed();
        let journal = files(folder.path()).remove("journal").unwrap();
        fs::write(folder.path().join("journal"), &journal[..journal.len() - cut]).unwrap();
        let source = Source::open(folder.path(), recovery).unwrap();
        assert!(
            source.notice().unwrap().contains(&format!("all after record {reached} is dropped")),
            "{:?}",
            source.notice()
        );
        let mut host = Host::open(source, threads(1));
        (reached + 1..=7).for_each(|step| _ = host.edit(dig(step)));
        drop(host);
        let again = Source::read(folder.path()).unwrap();
        assert_eq!((again.snapshot().hash(), again.notice()), (hashes[7], None));
        assert_eq!(
            files(folder.path()).contains_key("journal.damaged-1"),
            recovery == Recovery::Salvage
        );
    }
}

#[test]
fn a_newer_version_a_missing_file_or_a_second_world_is_a_clear_error() {
    let (folder, _) = half_flushed();
    let problem = || Source::open_or_create(folder.path(), slab()).err().unwrap().problem;
    let open = saving(folder.path(), slab());
    assert_eq!(problem(), SaveProblem::Locked);
    assert_eq!(Source::read(folder.path()).err().unwrap().problem, SaveProblem::Locked);
    drop(open);

    let (path, bytes) =
        (folder.path().join("snapshot"), files(folder.path()).remove("snapshot").unwrap());
    for (offset, version) in [(8, "format"), (9, "generator")] {
        let mut newer = bytes[..bytes.len() - 4].to_vec();
        newer[offset] = 99;
        newer.extend(crc32fast::hash(&newer).to_le_bytes());
        fs::write(&path, newer).unwrap();
        assert!(
            matches!(problem(), SaveProblem::Format(FormatError::Newer { what, found: 99, .. }) if what == version)
        );
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(problem(), SaveProblem::NotASave);
    fs::write(&path, bytes).unwrap();
    fs::remove_file(folder.path().join("journal")).unwrap();
    assert!(matches!(problem(), SaveProblem::Io(std::io::ErrorKind::NotFound, _)));
}

#[test]
fn a_compaction_that_stops_halfway_loses_nothing() {
    let (folder, hashes) = half_flushed();
    let old_journal = files(folder.path()).remove("journal").unwrap();
    let mut host = saving(folder.path(), slab());
    host.edit(dig(8));
    fs::write(folder.path().join("snapshot.new"), "half").unwrap();
    let (state, hash) = (host.handle.view().to_bytes(), host.hashes().0);
    drop(host);
    fs::write(folder.path().join("journal"), &old_journal).unwrap();
    assert_eq!(Source::read(folder.path()).unwrap().snapshot().hash(), hashes[7]);

    fs::write(folder.path().join("snapshot"), state).unwrap();
    let mut host = saving(folder.path(), slab());
    assert_eq!(host.hashes().0, hash);
    host.edit(dig(9));
    let hash = host.hashes().0;
    drop(host);
    assert_eq!(Source::read(folder.path()).unwrap().snapshot().hash(), hash);
}

#[test]
fn a_saves_size_follows_the_edited_volume_and_not_the_edit_count() {
    let folder = tempdir().unwrap();
    let mut host = saving(folder.path(), slab());
    for edit in [Edit::carve, Edit::fill].into_iter().cycle().take(12_000) {
        host.handle.edit(edit(sphere([0.0, 0.0, SLAB.0], 0.01))).unwrap();
    }
    host.drain();
    assert_eq!(host.handle.flush(), Ok(12_000));
    let size: usize = files(folder.path()).values().map(Vec::len).sum();
    assert!(size < 100_000, "{size} bytes");
}

#[test]
fn dropping_a_world_keeps_every_edit_that_it_accepted() {
    for is_in_frame in [false, true] {
        let folder = tempdir().unwrap();
        let (mut host, mut unsaved) = (saving(folder.path(), slab()), Host::new(&slab()));
        for step in 0..50 {
            host.handle.edit(dig(step)).unwrap();
            unsaved.edit(dig(step));
            if is_in_frame && step == 25 {
                host.world.begin_frame(Budget::Time(Duration::ZERO)).unwrap();
            }
        }
        drop(host);
        assert_eq!(saving(folder.path(), slab()).hashes(), unsaved.hashes());
    }
}

#[test]
fn a_panic_in_the_game_or_in_a_mesh_job_loses_no_edit() {
    let (folder, mut config) = (tempdir().unwrap(), threads(1));
    config.job_hook = Some(Arc::new(|stage| assert_eq!(stage, Stage::Edit)));
    let mut host = Host::open(Source::open_or_create(&folder, slab()).unwrap(), config);
    host.look(small([0.0, 0.0, SLAB.0]));
    (0..5).for_each(|step| _ = host.handle.edit(dig(step)).unwrap());
    let game = std::thread::spawn(move || {
        host.world.begin_frame(Budget::Lockstep).unwrap();
        panic!("the game's own bug");
    });
    assert!(game.join().is_err());
    assert_eq!(saving(folder.path(), slab()).handle.view().sequence(), 5);
}

#[test]
fn closing_reports_a_queued_command_that_is_refused() {
    let host = Host::new(&slab());
    host.handle.edit(dig(0)).unwrap();
    let [_, refused] = [(); 2].map(|()| host.handle.undo().unwrap());
    let mut refusals = Vec::new();
    let last = host.world.close_reporting(|outcome| {
        refusals.extend(outcome.result.clone().err().map(|refusal| (outcome.ticket, refusal)));
    });
    assert_eq!((last.unwrap(), refusals), (2, vec![(refused, RecordError::NothingToUndo.into())]));
}

#[test]
fn starting_over_replaces_a_save_even_if_it_stops_before_the_journal() {
    let ((folder, _), mut host) = (half_flushed(), Host::new(&slab().with_seed(3)));
    host.edit(dig(20));
    let mut peer = saving(folder.path(), slab());
    let old_journal = files(folder.path()).remove("journal").unwrap();
    peer.handle.start_over(&host.handle.view().to_bytes()).unwrap();
    peer.drain();
    drop(peer);
    let new_journal = files(folder.path()).remove("journal").unwrap();
    for journal in [new_journal, old_journal] {
        fs::write(folder.path().join("journal"), journal).unwrap();
        let source = Source::open(folder.path(), Recovery::Strict).unwrap();
        assert_eq!((source.snapshot().hash(), source.notice()), (host.hashes().0, None));
    }
}
