//! Changes that the host must get in one frame. Groups share no tile, so none waits for another.

use std::collections::BTreeMap;

use ahash::AHashMap;
use hecs::Entity;
use smallvec::SmallVec;

use super::components::Item;

/// Counts up, so that the oldest group sorts first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupId(u64);

/// What a group is for. One that is for both counts as for edits, which go first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    #[default]
    Viewers,
    /// It stands between an edit and the host's meshes.
    Edits,
}

#[derive(Default)]
pub(super) struct Group {
    /// What it changes, and the tiles that must not change around that.
    pub claims: SmallVec<[Item; 1]>,
    /// Those of them that have been given a change, and those that are building, in order.
    pub changes: SmallVec<[Entity; 2]>,
    pub builds: SmallVec<[Entity; 2]>,
    /// What needs some of its claims, and could not join it.
    pub blocked: Vec<Item>,
    /// At least the number of tiles that it changes, and the number that joining may take it to.
    pub size: usize,
    pub max_size: usize,
    pub purpose: Purpose,
    /// An edit has touched a tile that it is building. It is finished and shown as it is, and nothing
    /// can join it, since that would be built from another field.
    pub is_sealed: bool,
}

#[derive(Default)]
pub(super) struct Groups {
    pub all: BTreeMap<GroupId, Group>,
    /// An index of the groups' claims.
    pub owners: AHashMap<Item, GroupId>,
    /// That of new groups.
    pub max_size: usize,
    next: GroupId,
}

impl Groups {
    /// The groups that have claimed any of some items, oldest first.
    pub fn owners_of(&self, items: &[Item]) -> SmallVec<[GroupId; 8]> {
        let mut owners: SmallVec<_> =
            items.iter().filter_map(|item| self.owners.get(item)).copied().collect();
        owners.sort_unstable();
        owners.dedup();
        owners
    }

    /// One of some groups that cannot join the others and take `more` changes.
    pub fn obstacle(&self, ids: &[GroupId], more: usize) -> Option<GroupId> {
        let size = more + ids.iter().map(|id| self.all[id].size).sum::<usize>();
        let is_full = |group: &Group| more > 0 && size > group.max_size;
        ids.iter().copied().find(|id| self.all[id].is_sealed || is_full(&self.all[id]))
    }

    /// Makes one group of `ids`, which are the [owners](Self::owners_of) of `items`, and gives it those.
    pub fn join(&mut self, ids: &[GroupId], items: &[Item]) -> &mut Group {
        let id = ids.first().copied().unwrap_or(self.next);
        self.next.0 += 1;
        let others: Vec<_> = ids.iter().skip(1).filter_map(|id| self.all.remove(id)).collect();
        let group =
            self.all.entry(id).or_insert(Group { max_size: self.max_size, ..Group::default() });
        group.claims.reserve(items.len());
        let claims = others.iter().flat_map(|other| &other.claims).chain(items).copied();
        group.claims.extend(claims.filter(|&item| self.owners.insert(item, id) != Some(id)));
        for other in others {
            group.changes.extend(other.changes);
            group.builds.extend(other.builds);
            group.blocked.extend(other.blocked);
            group.size += other.size;
            group.max_size = group.max_size.min(other.max_size);
            group.purpose = group.purpose.max(other.purpose);
        }
        group
    }

    pub fn owner(&mut self, item: Item) -> Option<&mut Group> {
        self.all.get_mut(self.owners.get(&item)?)
    }

    pub fn remove(&mut self, id: GroupId) -> Group {
        let group = self.all.remove(&id).unwrap_or_default();
        group.claims.iter().for_each(|item| _ = self.owners.remove(item));
        group
    }
}
