//! The room table, with secondary indexes and an undo log for rolling back a failed commit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;

use super::context::ServerTime;
use super::identity::{ConnectionId, PlayerId};
use super::room::{Occupant, Readiness, Room};
use super::saved::StoreWrite;
use crate::games::GameKind;
use crate::net::protocol::{RoomId, RoomPhase, SanitizedString, TimeControl};

/// The game and time control on which a quick match pairs players.
pub(super) type MatchCriteria = (GameKind, Option<TimeControl>);

/// A secondary index key of the room table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum IndexKey {
    Connection(ConnectionId),
    Player(PlayerId),
    /// A seat was taken from this address.
    Address(IpAddr),
    /// Like `Address`, for a room with no connected player and no moves.
    Unplayed(IpAddr),
    /// Like `Address`, for a room with no connected player and a finished game that has moves.
    Finished(IpAddr),
    Invitation(SanitizedString),
    /// A quick match with a free seat and a connected player.
    FreeSeat(MatchCriteria),
    /// Like `FreeSeat`, with any criteria.
    Waiting,
    /// A quick match in which one player is ready.
    Ready(MatchCriteria),
    /// Like `Ready`, where that player is [overdue](Readiness::Overdue).
    Overdue(MatchCriteria),
    /// A public room with an active game.
    Playing,
}

/// The index keys and next deadline of a room. They are derived from the room, so they cannot become stale.
#[derive(Debug, Default)]
struct IndexEntry {
    keys: Vec<IndexKey>,
    deadline: Option<ServerTime>,
}

impl IndexEntry {
    fn from_room(room: &Room) -> IndexEntry {
        let mut keys: Vec<IndexKey> = room.iter_connections().map(IndexKey::Connection).collect();
        keys.extend(room.info.iter_held_seats().map(|(_, seat)| IndexKey::Player(seat.player.clone())));
        keys.extend(room.info.iter_addresses().map(IndexKey::Address));
        if !room.has_connected_player() {
            if room.ply_count() == 0 {
                keys.extend(room.info.iter_addresses().map(IndexKey::Unplayed));
            } else if room.phase() == RoomPhase::Over {
                keys.extend(room.info.iter_addresses().map(IndexKey::Finished));
            }
        }
        match (&room.info.invitation, room.phase()) {
            (Some(code), _) => keys.push(IndexKey::Invitation(code.clone())),
            (None, RoomPhase::Playing) => keys.push(IndexKey::Playing),
            (None, RoomPhase::Over) => {}
            (None, RoomPhase::Waiting) => {
                if room.info.find_free_seat().is_some() && room.has_connected_player() {
                    keys.extend([IndexKey::FreeSeat(room.match_criteria()), IndexKey::Waiting]);
                }
                if let Some(side) = room.find_ready_side() {
                    keys.push(IndexKey::Ready(room.match_criteria()));
                    if let Occupant::Connected { readiness: Readiness::Overdue, .. } = room.occupants[side.index()] {
                        keys.push(IndexKey::Overdue(room.match_criteria()));
                    }
                }
            }
        }
        IndexEntry { keys, deadline: room.compute_next_deadline() }
    }
}

#[derive(Debug, Default)]
pub(super) struct RoomTable {
    rooms: HashMap<RoomId, Box<Room>>,
    index: HashMap<IndexKey, BTreeSet<RoomId>>,
    deadlines: BTreeSet<(ServerTime, RoomId)>,
    /// The state at the last [`RoomTable::commit`] of each room that has changed since.
    undo_log: BTreeMap<RoomId, Option<Box<Room>>>,
}

impl RoomTable {
    pub fn get(&self, id: RoomId) -> Option<&Room> {
        self.rooms.get(&id).map(Box::as_ref)
    }

    pub fn len(&self) -> usize {
        self.rooms.len()
    }

    /// Returns the key matching `predicate` that has the most rooms. Ties go to the key with the oldest room.
    pub fn find_largest_group(&self, predicate: impl Fn(&IndexKey) -> bool) -> Option<&IndexKey> {
        let groups = self.index.iter().filter(|(key, _)| predicate(key));
        groups.max_by_key(|(_, ids)| (ids.len(), Reverse(ids.first()))).map(|(key, _)| key)
    }

    /// Iterates over the rooms indexed by `key`, oldest first.
    pub fn find_rooms(&self, key: &IndexKey) -> impl DoubleEndedIterator<Item = &Room> + use<'_> {
        self.index.get(key).into_iter().flatten().filter_map(|&id| self.get(id))
    }

    pub fn count_rooms(&self, key: &IndexKey) -> usize {
        self.index.get(key).map_or(0, BTreeSet::len)
    }

    /// Iterates over the rooms whose deadline is at or before `now`.
    pub fn iter_expired(&self, now: ServerTime) -> impl Iterator<Item = RoomId> {
        self.deadlines.range(..=(now, RoomId(u64::MAX))).map(|&(_, id)| id)
    }

    /// Inserts or replaces room `id`, or removes it if `room` is `None`, and records the change in the undo log.
    pub fn set_room(&mut self, id: RoomId, room: Option<Room>) {
        let previous = self.replace_room(id, room.map(Box::new));
        self.undo_log.entry(id).or_insert(previous);
    }

    /// Appends to `writes` the operations that persist all uncommitted changes.
    pub fn collect_writes(&self, writes: &mut Vec<StoreWrite>) {
        for (&id, previous) in &self.undo_log {
            match self.get(id) {
                Some(room) => room.collect_writes(previous.as_deref(), writes),
                None => writes.push(StoreWrite::DeleteRoom(id)),
            }
        }
    }

    /// Iterates over the rooms with uncommitted changes. A removed room is yielded in its last committed state.
    pub fn iter_changed(&self) -> impl Iterator<Item = &Room> {
        self.undo_log.iter().filter_map(|(&id, previous)| self.get(id).or(previous.as_deref()))
    }

    /// Discards the undo log.
    pub fn commit(&mut self) {
        self.undo_log.clear();
    }

    /// Reverts all uncommitted changes, and returns the IDs of the affected rooms.
    pub fn roll_back(&mut self) -> Vec<RoomId> {
        let ids = self.undo_log.keys().copied().collect();
        for (id, room) in std::mem::take(&mut self.undo_log) {
            self.replace_room(id, room);
        }
        ids
    }

    fn replace_room(&mut self, id: RoomId, room: Option<Box<Room>>) -> Option<Box<Room>> {
        let new_entry = room.as_deref().map_or_default(IndexEntry::from_room);
        let replaced = match room {
            Some(room) => self.rooms.insert(id, room),
            None => self.rooms.remove(&id),
        };
        let old_entry = replaced.as_deref().map_or_default(IndexEntry::from_room);
        if let Some(deadline) = old_entry.deadline {
            self.deadlines.remove(&(deadline, id));
        }
        self.deadlines.extend(new_entry.deadline.map(|deadline| (deadline, id)));
        if old_entry.keys != new_entry.keys {
            for key in &old_entry.keys {
                if self.index.get_mut(key).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                    self.index.remove(key);
                }
            }
            for key in new_entry.keys {
                self.index.entry(key).or_default().insert(id);
            }
        }
        replaced
    }
}
