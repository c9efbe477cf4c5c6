//! What files, or whole trees of them, were built for.

mod describe;
mod outliers;
mod scan;

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use crate::build::Build;
use crate::file::Error;
pub use describe::Description;
use describe::describe;
use scan::{Scanned, scan};

/// A file, and how many of its objects are in a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Holder {
    /// Its path.
    pub file: String,
    /// One, unless it is an archive.
    pub objects: usize,
    /// The names of those members, if they are few and the archive has others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// Whether it is an archive that defines nothing, and is there only for `-l` to find.
    #[serde(skip)]
    is_placeholder: bool,
}

/// Files that were built alike.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// What for.
    #[serde(flatten)]
    pub description: Description,
    /// How many objects, members, libraries and programs.
    pub objects: usize,
    /// Where they are.
    pub files: Vec<Holder>,
    #[serde(skip)]
    build: Build,
}

/// A file that does not fit those around it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outlier {
    /// It, or its members that do not fit.
    #[serde(flatten)]
    pub holder: Holder,
    /// How it differs, and from what.
    pub reason: String,
}

/// The outcome of a scan.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The largest come first.
    pub groups: Vec<Group>,
    /// By path.
    pub outliers: Vec<Outlier>,
    /// The files that could not be read.
    pub errors: Vec<Error>,
}

/// Scans files and folders. `progress` is told how many files there are each time that one is done.
pub fn inspect(paths: &[PathBuf], progress: &(dyn Fn(usize) + Sync)) -> Survey {
    let (mut survey, mut files) = (Survey::default(), Vec::new());
    for entry in paths
        .iter()
        .flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name())
    {
        match entry {
            // Within a tree, a link is another name for a file that is counted already or lies outside.
            Ok(entry) if entry.depth() == 0 && !entry.path().is_dir() => {
                files.push((entry.into_path(), true))
            }
            Ok(entry) if entry.file_type().is_file() => files.push((entry.into_path(), false)),
            Ok(_) => {}
            Err(error) => survey.errors.push(error.into()),
        }
    }
    let scanned = files.par_iter().with_max_len(1).map(|(path, is_named)| {
        let mut scanned = Scanned::default();
        if let Err(error) = scan(path, *is_named, &mut scanned) {
            scanned.errors.push(error);
        }
        progress(files.len());
        scanned
    });
    let mut indices = HashMap::new();
    for Scanned { kinds, errors } in scanned.collect::<Vec<_>>() {
        survey.errors.extend(errors);
        for (facts, holder) in kinds {
            let description = describe(&facts);
            let index = *indices
                .entry(description.clone())
                .or_insert(survey.groups.len());
            if index == survey.groups.len() {
                survey.groups.push(Group {
                    description,
                    objects: 0,
                    files: Vec::new(),
                    build: facts.build,
                });
            }
            let group = &mut survey.groups[index];
            group.objects += holder.objects;
            match group
                .files
                .last_mut()
                .filter(|last| last.file == holder.file)
            {
                Some(last) => {
                    (last.objects, last.members) = (
                        last.objects + holder.objects,
                        [&last.members[..], &holder.members].concat(),
                    )
                }
                None => group.files.push(holder),
            }
        }
    }
    survey
        .groups
        .sort_by_key(|group| std::cmp::Reverse(group.objects));
    survey.outliers = outliers::find(&survey.groups);
    survey
}
