//! The manual's links lead somewhere, and the guide for contributors quotes the source as it is.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "examples/assignment"].map(|folder| Path::new(ROOT).join(folder));
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Returns the anchor that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&character| character.is_alphanumeric() || "-_".contains(character)).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
    if wanted.is_empty() { target.exists() } else { fs::read_to_string(target).is_ok_and(has_heading) }
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        let local = links.filter(|link| !link.contains("://") && link.contains(['.', '#', '/']) && !link.contains(' '));
        broken.extend(local.filter(|link| !leads_somewhere(&page, link)).map(|link| format!("{page:?}: {link}")));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Each path in the guide must exist, and each block of Rust must be in one of the files that the guide names.
#[test]
fn the_guide_for_contributors_matches_the_source() {
    let guide = fs::read_to_string(Path::new(ROOT).join("CONTRIBUTING.md")).unwrap();
    let mut sources = String::new();
    for path in guide.split('`').filter(|code| code.contains('/') && !code.contains([' ', '\n', '('])) {
        let path = Path::new(ROOT).join(path);
        assert!(path.exists(), "there is no {path:?}");
        if path.is_file() {
            sources += &fs::read_to_string(path).unwrap();
        }
    }
    let blocks = guide.split("```rust").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let quoted: Vec<_> = blocks.flat_map(str::lines).collect();
    assert!(!quoted.is_empty());
    for line in quoted {
        assert!(sources.contains(line.trim()), "no file that the guide names has the line {line}");
    }
}
