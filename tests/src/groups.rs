//! Edits that are one record.

use speleo::{Edit, MAX_GROUP_EDITS, Source, Spent};

use crate::digger::{Digger, Stock, add_to, stock_of};
use crate::host::{Host, Random, sphere, threads};
use crate::sculpting::{ON_FLOOR, random_tool};
use crate::worlds::{changed, veined};

#[test]
fn a_group_does_what_its_edits_do_as_one_record_and_one_undo() {
    let (mut random, mut singly, mut host) =
        (Random(6), Digger::new(&veined()), Host::new(&veined()));
    let mut edits: Vec<_> =
        (0..30).map(|tag| random_tool(&mut random, ON_FLOOR).with_tag(tag)).collect();
    // It is large enough to be shared among the threads.
    edits[0] = Edit::smooth(sphere(ON_FLOOR, 8.0)).with_tag(0);
    let (fresh, mut removed) = (host.hashes(), Stock::new());
    edits.iter().for_each(|edit| add_to(&mut removed, &singly.apply(edit.clone()).removed, 1.0));

    let effect = host.effect(host.handle.group(edits).unwrap());
    assert_eq!((effect.sequence, stock_of(&effect.removed)), (1, removed));
    assert_eq!(effect.tags, Vec::from_iter(0..30));
    let view = host.handle.view();
    assert_eq!(
        (view.snapshot().hash(), view.spent()),
        (singly.snapshot().hash(), singly.0.ledger().spent())
    );

    let mut peer = Host::new(&veined());
    assert_eq!(peer.effect(peer.handle.apply(&view.records(0).unwrap()).unwrap()), effect);
    let reopened = Host::open(Source::from_bytes(&view.to_bytes()).unwrap(), threads(1));
    for mut world in [host, peer, reopened] {
        world.undo();
        assert_eq!((world.hashes(), world.handle.view().spent()), (fresh, Spent::default()));
    }
}

#[test]
fn a_group_with_any_refused_edit_changes_nothing() {
    let mut host = Host::new(&changed(&veined(), |def| def.edits.max_count = 2));
    let (fresh, dig) = (host.hashes(), Edit::carve(sphere(ON_FLOOR, 1.0)));
    for (edits, words) in [
        (vec![dig.clone(), Edit::paint(dig.brush, "cheese")], "cheese"),
        (vec![dig.clone(), dig.clone().with_strength(2.0)], "`strength`"),
        (vec![dig.clone(); 3], "max_count"),
        (vec![dig.clone(); MAX_GROUP_EDITS + 1], "edits in a group"),
        (vec![Edit::carve(sphere(ON_FLOOR, 22.0)); 50], "lattice points"),
        (Vec::new(), "edits in a group"),
    ] {
        let refusal = host.handle.group(edits).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    // Behind another request, it is refused only when its turn comes.
    host.handle.edit(dig.clone()).unwrap();
    let late = host.handle.group(vec![Edit::fill(dig.brush); 2]).unwrap();
    assert!(host.wait_for(late).is_err());
    host.undo();
    assert_eq!((host.hashes(), host.handle.view().sequence()), (fresh, 2));
}
