//! Paths inside a project: text that starts at its root, with forward slashes.

use super::text::{listed, name_parts};

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder that holds `path`. Empty for a file at the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold `path`, from the nearest to the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| {
        (!inner.is_empty()).then(|| folder(inner))
    })
}

pub fn extension(path: &str) -> &str {
    name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// The name up to its last dot.
pub fn name_without_extension(path: &str) -> &str {
    let name = name(path);
    name.rsplit_once('.').map_or(name, |(base, _)| base)
}

/// The name up to its first dot.
pub fn stem(path: &str) -> &str {
    name(path).split('.').next().unwrap_or_default()
}

/// Whether a folder or the file is named with one of `words`, in any case style.
pub fn named(path: &str, words: &str) -> bool {
    name_parts(path).any(|part| listed(words, &part))
}

/// The entry `name` of `folder`.
pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// Whether `path` is `folder`, or is below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `path` as seen from `folder`. Empty when they are the same.
pub fn relative(path: &str, folder: &str) -> String {
    if is_within(path, folder) {
        return path[folder.len()..].trim_start_matches('/').to_owned();
    }
    format!("../{}", relative(path, self::folder(folder)))
}

/// `target`, which may hold `.` and `..`, as seen from `folder`. `None` when it leaves the project.
pub fn resolve(folder: &str, target: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folders_above_a_path_end_at_the_root() {
        assert_eq!(
            folders_above("a/b/c.py").collect::<Vec<_>>(),
            ["a/b", "a", ""]
        );
        assert_eq!(folders_above("c.py").collect::<Vec<_>>(), [""]);
    }

    #[test]
    fn a_relative_target_stays_inside_the_project() {
        assert_eq!(resolve("a/b", "../c/./d").as_deref(), Some("a/c/d"));
        assert_eq!(resolve("a", "..").as_deref(), Some(""));
        assert_eq!(resolve("a", "../../c"), None);
    }
}
