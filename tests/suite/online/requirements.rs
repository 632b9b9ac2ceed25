//! Verifies that the requirements table refers only to existing tests.

use std::fs;
use std::path::Path;

fn read_sources(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| read_sources(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn requirements_table_names_only_existing_tests() {
    let tests = read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite"));
    let quoted = include_str!("../../../docs/checkers-requirements.md").split('`').skip(1).step_by(2);
    let names: Vec<_> = quoted.filter(|name| name.contains('_')).collect();
    assert!(names.len() > 40);
    for name in names {
        assert!(tests.contains(&format!("fn {name}(")), "test {name} does not exist");
    }
}
