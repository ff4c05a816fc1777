//! Records between peers.

use std::path::Path;
use std::sync::Arc;

use speleo::{Applied, Brush, Edit, MAX_RECORD_BYTES, Misfit, Refusal, Source};
use tempfile::tempdir;

use crate::host::{Host, Random, capsule, small, sphere, threads};
use crate::worlds::{IN_CAVES, caves, changed, slab};

fn apply(peer: &mut Host, records: &[Arc<[u8]>]) -> Result<Applied, Refusal> {
    peer.wait_for(peer.handle.apply(records)?)
}

fn records(host: &Host, since: u64) -> Vec<Arc<[u8]>> {
    host.handle.view().records(since).unwrap()
}

fn hole(place: u32) -> Edit {
    Edit::carve(sphere([f64::from(place), 9.0, -90.0], 0.4))
}

fn saving(folder: &Path) -> Host {
    Host::open(Source::open_or_create(folder, slab()).unwrap(), threads(1))
}

/// It has lost its tail of records, so it gives peers its whole state.
fn restarted(host: &Host) -> Host {
    Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(1))
}

fn dug(count: u32) -> Host {
    let mut host = Host::new(&slab());
    for step in 0..count {
        host.handle
            .edit(Edit::carve(sphere(
                [f64::from(step % 7), 0.0, -90.0],
                0.1 + f64::from(step % 5) / 10.0,
            )))
            .unwrap();
    }
    host.drain();
    host
}

#[test]
fn a_peer_that_applies_the_records_has_the_same_hash_and_meshes() {
    let (mut host, mut peer) = (Host::settled(&caves(), small(IN_CAVES)), Host::new(&caves()));
    peer.look(small(IN_CAVES));
    let floor = host.handle.view().snapshot().spawn();
    let turned = Brush::Box {
        center: floor,
        half_extents: [3.0, 1.0 / 3.0, 2.0],
        rotation: [0.1, 0.2, 0.3, 0.9],
    };
    host.handle.harvest(host.world.props()[0].id).unwrap();
    host.handle
        .edit(Edit::carve(turned).with_strength(0.7).with_power(1.0).loosening(5.0))
        .unwrap();
    host.handle.reconfigure(caves().with_seed(u64::MAX)).unwrap();
    host.handle.edit(Edit::fill(capsule(floor, IN_CAVES, 0.7)).with_material("rock")).unwrap();
    host.handle.edit(Edit::carve(sphere(floor, 2.0))).unwrap();
    host.handle.undo().unwrap();
    host.settle();
    for record in records(&host, 0) {
        apply(&mut peer, &[record]).unwrap();
    }
    peer.settle();
    assert_eq!((peer.hashes(), peer.handle.view().sequence()), (host.hashes(), 6));
    assert_eq!(records(&peer, 2), records(&host, 2));
}

#[test]
fn a_sphere_is_under_64_bytes_even_as_base64_at_the_rim() {
    let mut host = Host::new(&slab());
    host.edit(hole(0));
    host.edit(Edit::carve(sphere([-9_999_999.123_456; 3], 9.123_456)));
    assert!((records(&host, 1)[0].len() * 4).div_ceil(3) < 64);
}

#[test]
fn repeats_are_ignored_and_a_gap_or_damage_is_refused_whole() {
    let (all, mut peer) = (records(&dug(4), 0), Host::new(&slab()));
    apply(&mut peer, &all[..2]).unwrap();
    assert_eq!(apply(&mut peer, &all[..2]).unwrap().effects(), []);
    let before = peer.hashes();
    assert!(matches!(
        apply(&mut peer, &all[3..]),
        Err(Refusal::Misfit(Misfit::Gap { expected: 3, found: 4, .. }))
    ));
    for bit in 0..8 * all[3].len() {
        let mut bytes = all[3].to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        for bytes in [&bytes[..], &all[3][..bit / 8]] {
            assert!(matches!(
                apply(&mut peer, &[all[2].clone(), bytes.into()]),
                Err(Refusal::Unreadable(_))
            ));
        }
    }
    assert_eq!((peer.hashes(), peer.handle.view().sequence()), (before, 2));
    assert_eq!(apply(&mut peer, &all).unwrap().effects().len(), 2);
    assert!(peer.handle.view().records(5).is_err());
}

#[test]
fn records_of_another_world_are_refused() {
    let all = records(&dug(3), 0);
    let mut stranger = Host::new(&slab().with_seed(1));
    assert_eq!(apply(&mut stranger, &all), Err(Misfit::OtherWorld.into()));

    let mut twin = Host::new(&slab());
    twin.edit(Edit::carve(sphere([0.0; 3], 1.0)));
    let before = twin.hashes();
    assert_eq!(apply(&mut twin, &all), Err(Misfit::Diverged(1).into()));
    assert_eq!(apply(&mut twin, &all[1..]), Err(Misfit::Diverged(2).into()));
    assert_eq!(twin.hashes(), before);

    // The first of these fits, and is taken back when the second does not.
    twin.edit(Edit::carve(sphere([0.0; 3], 2.0)));
    let mut peer = Host::new(&slab());
    assert_eq!(
        apply(&mut peer, &[all[0].clone(), records(&twin, 1)[0].clone()]),
        Err(Misfit::Diverged(2).into())
    );
    assert_eq!((peer.hashes(), records(&peer, 0)), (Host::new(&slab()).hashes(), vec![]));
}

#[test]
fn a_late_joiner_gets_a_compact_state_and_then_the_tail() {
    let (mut host, mut peer) = (dug(4200), Host::settled(&slab(), small([0.0, 0.0, -88.0])));
    let state = records(&host, 0);
    assert!(state.len() == 1 && state[0].len() < 4200 * 5, "{} bytes", state[0].len());
    assert_eq!(records(&host, 104).len(), 4096);
    host.undo();
    apply(&mut peer, &[state.clone(), records(&host, 4200)].concat()).unwrap();
    apply(&mut peer, &state).unwrap();
    host.look(small([0.0, 0.0, -88.0]));
    host.settle();
    peer.settle();
    assert_eq!((peer.hashes(), peer.handle.view().undoable()), (host.hashes(), 63));

    // It would wipe out this one's own edit.
    assert_eq!(apply(&mut dug(1), &state), Err(Misfit::Diverged(4200).into()));
}

#[test]
fn a_long_record_comes_in_parts_that_must_all_arrive() {
    let mut random = Random(1);
    let noise = (0..2_100_000).map(|_| char::from(b'0' + random.below(64) as u8)).collect();
    let (mut host, mut peer) = (Host::new(&slab()), Host::new(&slab()));
    host.wait_for(
        host.handle.reconfigure(changed(&slab(), |def| def.strata[0].title = noise)).unwrap(),
    )
    .unwrap();
    let parts = records(&host, 0);
    assert!(parts.len() == 3 && parts.iter().all(|part| part.len() <= MAX_RECORD_BYTES));
    for index in [0, 0, 2, 1, 0, 2, 1] {
        let is_gap = matches!(
            apply(&mut peer, &parts[index..=index]),
            Err(Refusal::Misfit(Misfit::MissingPart { .. }))
        );
        assert_eq!(is_gap, index == 2 && peer.handle.view().sequence() == 0);
    }
    assert_eq!(peer.hashes(), host.hashes());
}

#[test]
fn a_reopened_save_with_records_of_its_own_refuses_all_that_a_host_sends() {
    for (followed, is_compacted) in [(0, false), (2, false), (2, true)] {
        let folder = tempdir().unwrap();
        let mut peer = saving(folder.path());
        apply(&mut peer, &records(&dug(followed), 0)).unwrap();
        peer.edit(hole(0));
        let (own, state) = (peer.hashes(), peer.handle.view().to_bytes());
        drop(peer);
        if is_compacted {
            std::fs::write(folder.path().join("snapshot"), state).unwrap();
        }
        for count in 0..6 {
            let (host, mut peer) = (dug(count), saving(folder.path()));
            for since in 0..=count.into() {
                for records in [records(&host, since), records(&restarted(&host), since)] {
                    let answer = apply(&mut peer, &records);
                    assert!(
                        matches!(answer, Err(Refusal::Misfit(_))),
                        "{count} {since}: {answer:?}"
                    );
                }
            }
        }
        assert_eq!(saving(folder.path()).hashes(), own);
    }
}

#[test]
fn a_games_own_save_keeps_its_records_from_a_hosts_state() {
    let (mut peer, host) = (Host::new(&slab()), dug(3));
    peer.edit(hole(0));
    let mut peer = restarted(&peer);
    assert_eq!(apply(&mut peer, &records(&restarted(&host), 1)), Err(Misfit::Diverged(3).into()));
    assert_eq!(apply(&mut peer, &records(&host, 0)[..1]), Err(Misfit::Diverged(1).into()));
}

#[test]
fn a_dig_that_was_undone_still_counts_as_a_peers_own() {
    let (mut host, mut peer) = (dug(1), Host::new(&slab()));
    apply(&mut peer, &records(&host, 0)).unwrap();
    peer.edit(hole(0));
    peer.undo();
    // These change nothing, so the hashes are equal. An undo would do different things to the two.
    (0..2).for_each(|_| _ = host.edit(Edit::carve(sphere([0.0, 0.0, -90.0], 0.1))));
    assert_eq!(peer.hashes(), host.hashes());
    assert_eq!(apply(&mut peer, &records(&host, 3)), Err(Misfit::OwnRecords.into()));
    host.undo();
    assert_eq!(apply(&mut peer, &records(&host, 3)), Err(Misfit::Diverged(4).into()));
}

#[test]
fn a_dig_that_is_still_queued_counts_as_a_peers_own() {
    let mut peer = Host::new(&slab());
    peer.handle.edit(hole(0)).unwrap();
    let state = records(&restarted(&dug(3)), 0);
    assert_eq!(apply(&mut peer, &state), Err(Misfit::Diverged(3).into()));
}

#[test]
fn a_reopened_peer_with_no_records_of_its_own_takes_a_whole_state() {
    let (folder, host) = (tempdir().unwrap(), restarted(&dug(5)));
    apply(&mut saving(folder.path()), &records(&dug(2), 0)).unwrap();
    let mut peer = saving(folder.path());
    apply(&mut peer, &[]).unwrap();
    apply(&mut peer, &records(&host, 0)).unwrap();
    assert_eq!(peer.hashes(), host.hashes());
}

#[test]
fn a_peer_that_starts_from_a_copy_of_its_host_follows_it() {
    let (early, late) = (dug(2), dug(5));
    let all = records(&late, 0);
    let mut peer = restarted(&early);
    apply(&mut peer, &[]).unwrap();
    all.chunks(1).for_each(|record| _ = apply(&mut peer, record).unwrap());
    assert_eq!(peer.hashes(), late.hashes());

    let mut peer = restarted(&early);
    apply(&mut peer, &records(&restarted(&late), 2)).unwrap();
    assert_eq!(peer.hashes(), late.hashes());
}

#[test]
fn a_former_host_follows_the_peer_that_took_over() {
    let (mut former, mut heir) = (dug(2), Host::new(&slab()));
    former.undo();
    apply(&mut heir, &records(&former, 0)).unwrap();
    heir.edit(hole(0));
    apply(&mut former, &records(&heir, 3)).unwrap();
    apply(&mut former, &[]).unwrap();
    assert_eq!(former.hashes(), heir.hashes());
}

#[test]
fn starting_over_gives_the_hosts_world_and_meshes_whoever_is_ahead() {
    let viewer = small([0.0, 0.0, -88.0]);
    for (count, first) in [(1, slab()), (3, slab()), (5, slab().with_seed(4))] {
        let (mut host, mut peer) = (dug(count), Host::settled(&first, viewer));
        (0..3).for_each(|place| _ = peer.edit(hole(place)));
        let (state, own) = (host.handle.view().to_bytes(), peer.handle.view().snapshot().hash());
        let refusal = peer.handle.start_over(&state[1..]).unwrap_err();
        assert!(refusal.to_string().starts_with("the state is damaged"), "{refusal}");
        assert_eq!(peer.hashes().0, own);

        // The host's next record can be queued right behind it.
        host.undo();
        peer.handle.start_over(&state).unwrap();
        apply(&mut peer, &records(&host, count.into())).unwrap();
        host.look(viewer);
        host.settle();
        peer.settle();
        assert_eq!(peer.hashes(), host.hashes());
    }
}
