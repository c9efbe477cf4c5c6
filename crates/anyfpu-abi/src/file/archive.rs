//! The members of archives, with thin and nested ones opened.

use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use object::read::archive::ArchiveFile;

use super::{Damage, Error, Format, Mapped, text};

/// Thin archives can name one another in a ring.
const MAX_NESTING: usize = 8;

/// A file in an archive. It dereferences to its bytes.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name; `inner.a(name)` if it is in an archive within the archive.
    pub name: String,
    file: Arc<Mapped>,
    range: Range<usize>,
}

impl Deref for Member {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }
}

/// The members of the archive that was mapped from `path`, in order. Errors take the place of those
/// that cannot be read.
pub fn members(path: &Path, file: Arc<Mapped>) -> Vec<Result<Member, Error>> {
    let whole = Member {
        name: String::new(),
        range: 0..file.len(),
        file,
    };
    let mut found = Vec::new();
    if let Err(damage) = expand(path, &whole, 0, &mut found) {
        found.push(Err(damage.in_file(path.display())));
    }
    found
}

fn expand(
    path: &Path,
    archive: &Member,
    depth: usize,
    found: &mut Vec<Result<Member, Error>>,
) -> Result<(), Damage> {
    let mut last_nested = None;
    for entry in ArchiveFile::parse(&**archive)?.members() {
        let entry = entry?;
        let own_name = text(entry.name());
        let outside = entry.is_thin().then(|| path.with_file_name(&own_name));
        let name = match depth {
            0 => own_name,
            _ => format!("{}({own_name})", archive.name),
        };
        let (file, range) = match &outside {
            // A thin archive names an ordinary one once for each of that one's members.
            Some(_) if outside == last_nested => continue,
            Some(outside) => match Mapped::open(outside) {
                Ok(file) => {
                    let range = 0..file.len();
                    (Arc::new(file), range)
                }
                Err(error) => {
                    found.push(Err(Error {
                        file: format!("{}({name})", path.display()),
                        ..error
                    }));
                    continue;
                }
            },
            None => {
                let size = entry.data(&**archive)?.len();
                let start = archive.range.start + entry.file_range().0 as usize;
                (archive.file.clone(), start..start + size)
            }
        };
        let member = Member { name, file, range };
        if Format::of(&member) != Format::Archive {
            found.push(Ok(member));
        } else if depth == MAX_NESTING {
            return Err(Damage(format!(
                "archives are nested more than {MAX_NESTING} deep"
            )));
        } else {
            expand(
                outside.as_deref().unwrap_or(path),
                &member,
                depth + 1,
                found,
            )?;
            last_nested = outside;
        }
    }
    Ok(())
}
