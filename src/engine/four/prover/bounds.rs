//! Proved bounds on the length of the attacker's shortest forced win.

use crate::engine::primitives::limit::LimitResult;

pub type ProofResult = LimitResult<WinBounds>;

/// Represents an infinite distance in either bound.
const INFINITE_PLIES: u16 = u16::MAX - 1;

/// The 6-bit payload code for [`INFINITE_PLIES`].
const INFINITE_CODE: u16 = 63;

/// Bounds on the length `d` in plies of the attacker's shortest forced win: `no_win_within < d <= win_within`.
/// If there is no forced win, `d` is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WinBounds {
    /// The exclusive lower bound, or [`INFINITE_PLIES`] if it is proved that no forced win exists.
    no_win_within: u16,
    /// The inclusive upper bound, or [`INFINITE_PLIES`] if no forced win is known.
    win_within: u16,
}

impl WinBounds {
    pub const UNKNOWN: WinBounds = WinBounds::from_no_win_within(0);
    pub const NO_WIN: WinBounds = WinBounds::from_no_win_within(INFINITE_PLIES);

    pub const fn from_no_win_within(plies: u16) -> WinBounds {
        WinBounds { no_win_within: plies, win_within: INFINITE_PLIES }
    }

    pub const fn from_win_within(plies: u16) -> WinBounds {
        WinBounds { no_win_within: 0, win_within: plies }
    }

    /// Returns whether the attacker wins within `plies`, or `None` if the bounds do not determine it.
    #[inline(always)]
    pub fn is_win_within(self, plies: u16) -> Option<bool> {
        (self.win_within <= plies || self.no_win_within >= plies).then_some(self.win_within <= plies)
    }

    /// Returns the upper bound in plies, if it is finite.
    pub fn get_upper_bound(self) -> Option<u16> {
        self.is_win().then_some(self.win_within)
    }

    pub fn is_win(self) -> bool {
        self.win_within < INFINITE_PLIES
    }

    #[inline(always)]
    pub fn is_no_win(self) -> bool {
        self.no_win_within == INFINITE_PLIES
    }

    /// Returns the bounds one ply earlier. No search is deep enough for a finite bound to reach [`INFINITE_PLIES`].
    #[inline(always)]
    pub fn add_ply(self) -> WinBounds {
        let increment = |plies: u16| (plies + 1).min(INFINITE_PLIES);
        WinBounds { no_win_within: increment(self.no_win_within), win_within: increment(self.win_within) }
    }

    /// Combines two results for the same position into the tighter of each bound.
    #[inline(always)]
    pub fn intersect_with(self, other: WinBounds) -> WinBounds {
        let no_win_within = self.no_win_within.max(other.no_win_within);
        WinBounds { no_win_within, win_within: self.win_within.min(other.win_within) }
    }

    /// Combines the bounds of two moves from one position: the attacker minimizes, and the defender maximizes.
    #[inline(always)]
    pub fn merge_sibling(self, other: WinBounds, is_attacker_turn: bool) -> WinBounds {
        let select_best = |a: u16, b: u16| if is_attacker_turn { a.min(b) } else { a.max(b) };
        let no_win_within = select_best(self.no_win_within, other.no_win_within);
        WinBounds { no_win_within, win_within: select_best(self.win_within, other.win_within) }
    }

    /// Encodes the bounds and the `node_count` of their search as a nonzero table payload; 0 decodes as unknown.
    /// The parity of a win's length equals `is_attacker_turn`, so each bound is stored halved. A bound above 125 plies
    /// is weakened until it fits.
    ///
    /// ```text
    /// | 1 + log4(node_count + 1): 4 bits | no_win_within / 2: 6 bits | 63 - win_within / 2: 6 bits |
    /// ```
    #[inline(always)]
    pub fn to_payload(self, is_attacker_turn: bool, node_count: u64) -> u64 {
        let priority = u64::from((node_count + 1).ilog2() / 2 + 1).min(15);
        let halved = self.no_win_within.saturating_sub(is_attacker_turn.into()) / 2;
        let lower_code = if self.is_no_win() { INFINITE_CODE } else { halved.min(INFINITE_CODE - 1) };
        let upper_code = (self.win_within / 2).min(INFINITE_CODE);
        priority << 12 | u64::from(lower_code << 6 | (INFINITE_CODE - upper_code))
    }

    /// Decodes `payload`. The attacker never has a win in one, so on its turn `no_win_within` is at least 1.
    #[inline(always)]
    pub fn from_payload(payload: u64, is_attacker_turn: bool) -> WinBounds {
        let plies = |bits: u64| match bits as u16 & INFINITE_CODE {
            INFINITE_CODE => INFINITE_PLIES,
            halved => 2 * halved + u16::from(is_attacker_turn),
        };
        WinBounds { no_win_within: plies(payload >> 6), win_within: plies(!payload) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn payload_round_trip_preserves_short_bounds_and_weakens_long_bounds() {
        for plies in 1..400 {
            let is_attacker_turn = plies % 2 == 1;
            let round_trip =
                |bounds: WinBounds| WinBounds::from_payload(bounds.to_payload(is_attacker_turn, 0), is_attacker_turn);
            let (lower, upper) =
                (round_trip(WinBounds::from_no_win_within(plies)), round_trip(WinBounds::from_win_within(plies)));
            assert_eq!(lower, WinBounds::from_no_win_within(plies.min(124 + plies % 2)));
            assert_eq!(upper.win_within, if plies <= 125 { plies } else { INFINITE_PLIES });
            assert_eq!(round_trip(WinBounds::NO_WIN), WinBounds::NO_WIN);
        }
    }
}
