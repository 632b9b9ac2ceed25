//! Resumable tablebase generation under a limit.

use super::index::Material;
use super::plan::BuildPlan;
use super::retrograde::RetrogradeSolver;
use super::storage::Tablebase;
use crate::checkers::Position;
use crate::engine::primitives::limit::{Limit, LimitResult, SolverProgress};

/// A tablebase and the state of its generation.
pub struct TablebaseBuilder {
    tablebase: Tablebase,
    /// The remaining memory budget for new tables.
    available_bytes: usize,
    plan: Option<BuildPlan>,
    retrograde: RetrogradeSolver,
}

impl TablebaseBuilder {
    /// Creates a builder whose tables use at most `max_bytes`. The complete tablebase uses 187 MB.
    pub fn new(max_bytes: usize) -> TablebaseBuilder {
        let retrograde = RetrogradeSolver::default();
        TablebaseBuilder { tablebase: Tablebase::default(), available_bytes: max_bytes, plan: None, retrograde }
    }

    /// Returns the tablebase, which may be partially generated.
    pub fn tablebase(&self) -> &Tablebase {
        &self.tablebase
    }

    /// Returns the number of entries, solved or not, reachable from `root`, or `None` if they exceed the memory budget.
    pub fn count_reachable_positions(&mut self, root: &Position) -> Option<usize> {
        let plan = get_or_create_plan(&mut self.plan, root);
        let mut missing: Vec<_> =
            plan.materials().iter().flat_map(|&material| [material, material.swap_sides()]).collect();
        missing.retain(|&material| self.tablebase.get_table(material).is_none());
        missing.sort_by_key(|material| material.to_table_index());
        missing.dedup();
        let required_bytes: usize = missing.into_iter().map(Material::count_entries).sum();
        (required_bytes <= self.available_bytes).then(|| plan.count_entries())
    }

    /// Solves the endgames reachable from `root`, smallest first, until the memory budget is exhausted.
    ///
    /// # Errors
    /// Returns `InterruptedError` if `limit` is reached first. The next call resumes the generation.
    pub fn build_tables(&mut self, root: &Position, limit: &Limit) -> LimitResult<()> {
        let plan = get_or_create_plan(&mut self.plan, root);
        let mut node_counter = limit.create_node_counter();
        let entry_count = plan.count_entries();
        let mut reported_percent = None;
        while let Some(slice) = plan.get_current_slice() {
            let are_men_disjoint = (slice.men[0].squares & slice.men[1].squares).is_empty();
            if are_men_disjoint && !self.tablebase.has_solved(&slice) {
                let mut halves = [slice.material, slice.material.swap_sides()].into_iter();
                if !halves.all(|material| ensure_table(&mut self.tablebase, &mut self.available_bytes, material)) {
                    break;
                }
                let percent = (100 * plan.completed_entry_count() as u64 / entry_count as u64) as u8;
                if reported_percent.replace(percent) != Some(percent) {
                    limit.report_progress(SolverProgress::Tablebase { percent });
                }
                self.retrograde.solve_slice(&slice, &mut self.tablebase, &mut node_counter)?;
            }
            plan.advance();
            node_counter.add_nodes(1)?;
        }
        self.retrograde = RetrogradeSolver::default();
        Ok(())
    }
}

fn get_or_create_plan<'a>(plan: &'a mut Option<BuildPlan>, root: &Position) -> &'a mut BuildPlan {
    plan.take_if(|plan| !plan.is_valid_for(root));
    plan.get_or_insert_with(|| BuildPlan::new(root))
}

/// Allocates the table for `material` if it is missing and fits in `available_bytes`. Returns whether it exists.
fn ensure_table(tablebase: &mut Tablebase, available_bytes: &mut usize, material: Material) -> bool {
    if tablebase.get_table(material).is_none() && material.count_entries() <= *available_bytes {
        // After an allocation failure, no further allocation is attempted.
        *available_bytes =
            if tablebase.allocate_table(material).is_ok() { *available_bytes - material.count_entries() } else { 0 };
    }
    tablebase.get_table(material).is_some()
}
