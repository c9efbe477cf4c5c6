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
    let full_name = |own: String| match depth {
        0 => own,
        _ => format!("{}({own})", archive.name),
    };
    let add = |member: Member, path: &Path, found: &mut Vec<_>| match Format::of(&member) {
        Format::Archive if depth == MAX_NESTING => Err(Damage(format!(
            "archives are nested more than {MAX_NESTING} deep"
        ))),
        Format::Archive => expand(path, &member, depth + 1, found),
        _ => {
            found.push(Ok(member));
            Ok(())
        }
    };
    if let Some(headers) = archive.strip_prefix(b"!<thin>\n") {
        let names = thin_names(headers).ok_or(Damage("a damaged thin archive".into()))?;
        for name in names {
            let (outside, name) = (path.with_file_name(&name), full_name(name));
            match Mapped::open(&outside) {
                Ok(file) => {
                    let (range, file) = (0..file.len(), Arc::new(file));
                    add(Member { name, file, range }, &outside, found)?;
                }
                Err(error) => found.push(Err(Error {
                    file: format!("{}({name})", path.display()),
                    ..error
                })),
            }
        }
        return Ok(());
    }
    for entry in ArchiveFile::parse(&**archive)?.members() {
        let entry = entry?;
        let size = entry.data(&**archive)?.len();
        let start = archive.range.start + entry.file_range().0 as usize;
        let (name, file) = (full_name(text(entry.name())), archive.file.clone());
        add(
            Member {
                name,
                file,
                range: start..start + size,
            },
            path,
            found,
        )?;
    }
    Ok(())
}

/// The files that a thin archive names. It names an ordinary archive once for each of that one's
/// members, as `/name:member`, which the `object` crate does not read.
fn thin_names(mut rest: &[u8]) -> Option<Vec<String>> {
    let (mut names, mut table) = (Vec::new(), &[][..]);
    while !rest.is_empty() {
        let header = str::from_utf8(rest.split_off(..60)?).ok()?;
        let (name, size) = (
            header.get(..16)?,
            header.get(48..58)?.trim().parse::<usize>().ok()?,
        );
        match name.split([' ', ':']).next()? {
            own @ ("/" | "/SYM64/" | "//") => {
                let data = rest.split_off(..size.next_multiple_of(2))?;
                table = if own == "//" { data } else { table };
            }
            own => {
                let name = match own.strip_prefix('/') {
                    Some(offset) => table
                        .get(offset.parse().ok()?..)?
                        .split(|&byte| byte == b'\n')
                        .next()?,
                    None => own.as_bytes(),
                };
                names.push(text(name).trim_end_matches('/').into());
            }
        }
    }
    names.dedup();
    Some(names)
}
