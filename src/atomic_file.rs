//! Atomic file writes: at every moment a path holds either its old content or the complete new content.
//!
//! The content goes to a temporary file in the target's directory, which is then renamed. A writer locks its temporary
//! file, so an unlocked one belongs to a killed process, and the next writer in that directory deletes it.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use same_file::Handle;
use tempfile::NamedTempFile;

const TEMPORARY_PREFIX: &str = ".super-connect-four-";
const TEMPORARY_SUFFIX: &str = ".draft";

/// An empty temporary file younger than this is retained, because its writer may be about to lock it.
const LOCK_GRACE_PERIOD: Duration = Duration::from_secs(60);

type DirectoryCheck = dyn Fn(&Path) -> io::Result<()> + Send + Sync;

static DIRECTORY_CHECK: OnceLock<Box<DirectoryCheck>> = OnceLock::new();

/// The permissions of a new file on Unix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileAccess {
    /// Whatever the user's umask allows.
    Default,
    /// Mode 0600.
    OwnerOnly,
}

/// Makes every later write fail if `check` returns an error for its absolute directory. Only the first call has effect.
pub fn set_directory_check(check: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static) {
    DIRECTORY_CHECK.get_or_init(|| Box::new(check));
}

/// Writes `bytes` to a new file at `path`.
///
/// # Errors
/// Returns [`io::ErrorKind::AlreadyExists`] if `path` exists, or the error of the failed write.
pub fn create_file(path: &Path, bytes: &[u8], access: FileAccess) -> io::Result<()> {
    let directory = resolve_directory(path)?;
    ensure_absent(path)?;
    let temporary_file = create_temporary_file(&directory, access)?;
    write_and_sync(temporary_file.as_file(), bytes)?;
    let file = temporary_file.persist_noclobber(path)?;
    unlock_and_sync_directory(&file, &directory);
    Ok(())
}

/// Returns the error that [`create_file`] would return for `path` now, without creating it.
pub fn check_create(path: &Path) -> io::Result<()> {
    let directory = resolve_directory(path)?;
    ensure_absent(path)?;
    create_temporary_file(&directory, FileAccess::OwnerOnly).map(drop)
}

/// Replaces the content of `path` with `bytes` if `is_expected` accepts the current file. Preserves its owner and mode.
///
/// # Errors
/// Returns [`io::ErrorKind::AlreadyExists`] if `is_expected` returns false or another process is replacing the file,
/// and [`io::ErrorKind::PermissionDenied`] if its owner cannot be preserved.
pub fn replace_file(path: &Path, is_expected: impl FnOnce(&File) -> io::Result<bool>, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let directory = resolve_directory(&path)?;
    // The lock on the target is held until the rename.
    let target = Handle::from_file(open_target(&path)?)?;
    let is_locked = matches!(target.as_file().try_lock(), Err(TryLockError::WouldBlock));
    if is_locked || target != Handle::from_path(&path)? || !is_expected(target.as_file())? {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let (file, mut temporary_path) = create_replacement(&directory, target.as_file())?.into_parts();
    write_and_sync(&file, bytes)?;
    // Unlike `persist`, `rename` replaces an open file on Windows too. FAT, some network shares and Wine do not support
    // that, so there the lock is released just before the rename.
    match fs::rename(&temporary_path, &path) {
        Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied => {
            drop(target);
            fs::rename(&temporary_path, &path)?;
        }
        result => result?,
    }
    temporary_path.disable_cleanup(true);
    unlock_and_sync_directory(&file, &directory);
    Ok(())
}

/// Returns the error that [`replace_file`] would return for `path` now if its content were as expected.
pub fn check_replace(path: &Path) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let target = open_target(&path)?;
    create_replacement(&resolve_directory(&path)?, &target).map(drop)
}

/// Creates the directory `path` and its missing ancestors with mode 0700. An existing directory retains its mode.
#[cfg(feature = "full-screen")]
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => io::ErrorKind::NotADirectory.into(),
        _ => error,
    })
}

/// Returns the absolute directory of `path`, or the error of the check from [`set_directory_check`].
fn resolve_directory(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let directory = path.parent().unwrap_or(&path);
    if let Some(check) = DIRECTORY_CHECK.get() {
        check(directory)?;
    }
    Ok(directory.to_owned())
}

fn ensure_absent(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => Err(io::ErrorKind::IsADirectory.into()),
        Err(_) => Ok(()),
    }
}

fn open_target(path: &Path) -> io::Result<File> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    // A network file system locks only a file that is open for writing.
    File::options().read(true).write(true).open(path)
}

/// Creates an empty, locked temporary file in `directory`.
fn create_temporary_file(directory: &Path, access: FileAccess) -> io::Result<NamedTempFile> {
    remove_stale_temporary_files(directory);
    let mut options = File::options();
    options.read(true).write(true).create_new(true);
    if access == FileAccess::OwnerOnly {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let mut builder = tempfile::Builder::new();
    let file =
        builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).make_in(directory, |path| options.open(path))?;
    // On a file system without locks, no process deletes temporary files either.
    _ = file.as_file().try_lock();
    Ok(file)
}

/// Creates an empty temporary file with the owner and mode of `target`. It is never more accessible than `target`.
fn create_replacement(directory: &Path, target: &File) -> io::Result<NamedTempFile> {
    let replacement = create_temporary_file(directory, FileAccess::OwnerOnly)?;
    copy_ownership_and_mode(target, replacement.as_file())?;
    Ok(replacement)
}

#[cfg(unix)]
fn copy_ownership_and_mode(source: &File, destination: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let current = destination.metadata()?;
    let expected = source.metadata()?;
    if current.uid() != expected.uid() && fchown(destination, Some(expected.uid()), None).is_err() {
        let message = format!("the file belongs to user {}, and saving would change its owner", expected.uid());
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    let mut mode = expected.mode();
    if current.gid() != expected.gid() && fchown(destination, None, Some(expected.gid())).is_err() {
        // The owner is not a member of the file's group. The new group gets no permission that other users lack.
        mode &= !0o070 | (mode & 0o007) << 3;
    }
    #[cfg(target_os = "linux")]
    copy_access_control_list(source, destination)?;
    destination.set_permissions(fs::Permissions::from_mode(mode))
}

/// Copies the POSIX ACL. Without it, the mode's group bits would grant the ACL's mask to the file's group.
#[cfg(target_os = "linux")]
fn copy_access_control_list(source: &File, destination: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr};

    const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
    const MAX_ATTRIBUTE_BYTES: usize = 64 * 1024;

    let mut acl = vec![0; MAX_ATTRIBUTE_BYTES];
    match fgetxattr(source, ACL_ATTRIBUTE, &mut acl[..]) {
        Ok(length) => fsetxattr(destination, ACL_ATTRIBUTE, &acl[..length], XattrFlags::empty())?,
        // `source` has no ACL, but `destination` may have inherited one from its directory.
        Err(_) => _ = fremovexattr(destination, ACL_ATTRIBUTE),
    }
    Ok(())
}

#[cfg(not(unix))]
fn copy_ownership_and_mode(source: &File, destination: &File) -> io::Result<()> {
    destination.set_permissions(source.metadata()?.permissions())
}

fn write_and_sync(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)?;
    file.sync_all()
}

/// Makes the rename durable. The file is already in place, so an error here does not fail the write.
fn unlock_and_sync_directory(file: &File, directory: &Path) {
    _ = file.unlock();
    // Windows and some file systems cannot sync a directory.
    _ = File::open(directory).and_then(|directory| directory.sync_all());
}

/// Scans each directory once per process, because a scan is linear in the directory's size.
fn remove_stale_temporary_files(directory: &Path) {
    static SCANNED_DIRECTORIES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SCANNED_DIRECTORIES.lock().is_ok_and(|mut scanned| scanned.insert(directory.to_owned())) {
        return;
    }
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_temporary = name.to_string_lossy().strip_circumfix(TEMPORARY_PREFIX, TEMPORARY_SUFFIX).is_some();
        if is_temporary && is_stale(&entry).unwrap_or(false) {
            // A stale file that cannot be deleted is harmless.
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_stale(entry: &fs::DirEntry) -> io::Result<bool> {
    let metadata = entry.metadata()?;
    let was_locked = metadata.len() > 0 || metadata.modified()?.elapsed().is_ok_and(|age| age > LOCK_GRACE_PERIOD);
    Ok(metadata.is_file() && was_locked && File::options().write(true).open(entry.path())?.try_lock().is_ok())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn replacement_has_target_mode_before_any_content_is_written() {
        let directory = tempfile::tempdir().unwrap();
        let target = File::create(directory.path().join("game.txt")).unwrap();
        for mode in [0o600, 0o640] {
            target.set_permissions(fs::Permissions::from_mode(mode)).unwrap();
            let metadata = create_replacement(directory.path(), &target).unwrap().as_file().metadata().unwrap();
            assert_eq!((metadata.len(), metadata.permissions().mode() & 0o777), (0, mode));
        }
    }
}
