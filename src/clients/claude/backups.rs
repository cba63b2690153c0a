//! The copies that the client's checkpoints keep of files.

use std::path::Path;

use serde_json::Value;

use crate::base::disk;
use crate::clients::rows::Rows;
use crate::turn::Backup;

/// The backups that a transcript names, newest first. `home` is the client's folder.
pub fn of(transcript: &Path, home: &Path) -> Vec<Backup> {
    let session = transcript.file_stem().unwrap_or_default();
    let folder = home.join("file-history").join(session);
    let mut backups: Vec<Backup> = Vec::new();
    let (true, Ok(mut rows)) = (folder.is_dir(), Rows::open(transcript)) else {
        return backups;
    };
    while let Ok(Some(raw)) = rows.previous() {
        if !raw.text.contains("\"backupFileName\"") {
            continue;
        }
        let row: Value = serde_json::from_str(&raw.text).unwrap_or_default();
        let tracked = row["snapshot"]["trackedFileBackups"].as_object();
        let mut named: Vec<_> = tracked
            .into_iter()
            .flatten()
            .map(|(file, backup)| (file.as_str(), backup))
            .collect();
        named.extend(
            row["trackingPath"]
                .as_str()
                .map(|file| (file, &row["backup"])),
        );
        for (file, backup) in named {
            let name = Path::new(backup["backupFileName"].as_str().unwrap_or_default());
            let copy = folder.join(&*disk::file_name(name));
            if !backups.iter().any(|known| known.copy == copy) {
                backups.push(Backup {
                    of: file.into(),
                    copy,
                });
            }
        }
    }
    backups
}
