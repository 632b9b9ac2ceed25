//! Restricts the process of a golden case to writing files in its temporary directory.

use std::path::Path;
use std::{env, fs, io};

use crate::atomic_file;

/// The runner sets this variable to the only directory in which the process of a case may write.
pub const ROOT_VARIABLE: &str = "SUPER_CONNECT_FOUR_WRITE_ONLY_IN";

#[derive(Debug, thiserror::Error)]
#[error("it is outside the case's folder")]
struct OutsideRootError;

/// Rejects every later write outside the directory in [`ROOT_VARIABLE`], if that is set.
pub fn confine_writes_from_env() {
    if let Some(root) = env::var_os(ROOT_VARIABLE) {
        atomic_file::set_directory_check(move |directory| check_within(directory, Path::new(&root)));
    }
}

fn check_within(directory: &Path, root: &Path) -> io::Result<()> {
    let root = fs::canonicalize(root)?;
    match directory.ancestors().find_map(|ancestor| ancestor.canonicalize().ok()) {
        Some(existing_ancestor) if existing_ancestor.starts_with(root) => Ok(()),
        _ => Err(io::Error::other(OutsideRootError)),
    }
}
