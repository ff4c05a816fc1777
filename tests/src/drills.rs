//! Held tools and large edits, frame by frame.

use std::time::Duration;

use speleo::{Budget, Edit, Stage};
use speleo_engine::{Seams, TileBuilder, TileCoord};

use crate::digger::Digger;
use crate::host::{Host, Random, small, sphere, threads};
use crate::worlds::{IN_CAVES, SLAB, caves, slab, white_noise};

const ONE_JOB: Budget = Budget::Time(Duration::ZERO);

#[test]
fn ready_is_false_only_where_the_ground_has_moved() {
    let mut host = Host::settled(&slab(), small([4.0, 4.0, SLAB.0]));
    let is_ready = |host: &Host, x: f64| {
        let (min, max) = ([x - 0.3, 3.7, SLAB.0 - 0.3], [x + 0.3, 4.3, SLAB.0 + 1.8]);
        host.handle.view().ready(min, max).unwrap()
    };
    // The driller stands between two drills, in the same tile as both.
    let mut outdated = 0;
    for frame in 0..400 {
        if frame % 10 == 0 {
            let center = [[1.0, 7.0][frame / 10 % 2], 4.0, SLAB.0 - frame as f64 / 800.0];
            host.handle.edit(Edit::carve(sphere(center, 1.2)).with_strength(0.3)).unwrap();
        }
        host.step(ONE_JOB);
        assert!(is_ready(&host, 4.0), "frame {frame}");
        outdated += usize::from(!is_ready(&host, 1.0) || !is_ready(&host, 7.0));
    }
    host.drain();
    assert!(outdated > 100 && is_ready(&host, 1.0) && is_ready(&host, 7.0), "{outdated}");
}

#[test]
fn a_slow_drill_digs_as_much_in_many_weak_edits_as_in_a_few_strong_ones() {
    let (brush, seconds) = (sphere([0.0, 0.0, -60.0], 1.2), 5);
    let [few, many] = [10, 240].map(|rate| {
        let bite = Edit::carve(brush).with_strength(1.0 - (-0.5 / f64::from(rate)).exp());
        let mut digger = Digger::new(&slab());
        let yields = (0..rate * seconds).flat_map(|_| digger.apply(bite.clone()).volume);
        yields.map(|(_, cubic_metres)| cubic_metres).sum::<f64>()
    });
    assert!((1.0..5.0).contains(&few) && (many / few - 1.0).abs() < 0.03, "{few}, {many}");
}

#[test]
fn renewed_samples_give_the_mesh_of_a_fresh_build() {
    for (seed, spec) in (0..).zip([caves(), white_noise()]) {
        let (mut digger, mut random) = (Digger::new(&spec), Random(seed));
        let (mut builder, mut fresh) = (TileBuilder::default(), TileBuilder::default());
        let scale = digger.snapshot().scale();
        let tiles: [TileCoord; 4] = [0, 1, 2, 4]
            .map(|level| scale.tiles_over(IN_CAVES, IN_CAVES, level).tiles().next().unwrap());
        let (mut kept, mut last) = ([None, None, None, None], [None; 4]);
        let (mut renewed, mut unchanged) = (0, 0);
        for step in 0..120 {
            let brush =
                sphere(random.near(IN_CAVES, 6.0), 0.2 + 1.5 * random.unit() * random.unit());
            match random.below(5) {
                0 if digger.0.ledger().undoable() > 0 => digger.undo(),
                1 | 2 => _ = digger.apply(Edit::fill(brush)),
                _ => _ = digger.apply(Edit::carve(brush).with_strength(0.2 + 0.8 * random.unit())),
            }
            let snapshot = digger.snapshot();
            for ((&tile, kept), last) in tiles.iter().zip(&mut kept).zip(&mut last) {
                let was_kept = kept.is_some();
                match kept.take() {
                    Some(samples) => builder.renew(snapshot, tile, samples),
                    None => builder.classify(snapshot, tile),
                };
                while !builder.density(tile) {}
                let hash = builder.mesh(snapshot, tile).mesh().map(|mesh| mesh.hash());
                let expected = fresh.build(snapshot, tile, Seams::NONE).map(|mesh| mesh.hash());
                assert_eq!(hash, expected, "{tile}, step {step}");
                let is_unchanged = was_kept && builder.is_unchanged();
                assert!(std::mem::replace(last, hash) == hash || !is_unchanged, "step {step}");
                (renewed, unchanged) =
                    (renewed + u32::from(was_kept), unchanged + u32::from(is_unchanged));
                *kept = builder.keep_samples(snapshot, tile);
            }
        }
        assert!(renewed > 200 && unchanged > 10, "{renewed}, {unchanged}");
    }
}

#[test]
fn a_large_edit_is_shared_among_the_threads_and_gives_the_same_world() {
    let blast = Edit::carve(sphere([0.0, 0.0, SLAB.0], 9.0));
    let [alone, shared] = [1, 3].map(|count| {
        let mut host = Host::with(&slab(), threads(count));
        host.handle.edit(blast.clone()).unwrap();
        let effect = host.frame().outcomes[0].result.clone().unwrap().effects()[0].clone();
        let zones = host.world.report().zones.iter().filter(|zone| zone.stage == Stage::Edit);
        let has_waited = zones.filter(|zone| zone.after.is_some()).count() > 0;
        (host.hashes().0, effect.removed, has_waited)
    });
    assert_eq!((alone.0, &alone.1), (shared.0, &shared.1));
    assert!(!alone.2 && shared.2);
}
