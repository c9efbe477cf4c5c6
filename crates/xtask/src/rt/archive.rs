//! Making archives of the compiler's object, with no tool but Rust.
//!
//! GNU ld searches an archive once, before it knows what the C library will call. So one archive
//! cannot both beat libgcc to those routines and load no more than is called, and there are two.

use std::io::Cursor;

use anyhow::{Context, Result};
use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};
use object::build::elf::{Builder, Relocation, Section, SectionData, SectionId, Symbol};
use object::elf;

use super::targets::Target;

/// The C library has these too, as may the program. Those that come first on the link line win.
const WEAK: [&str; 2] = ["sqrt", "sqrtf"];

/// Nothing unwinds through these routines, and firmware's linker scripts may have no place for the
/// tables. A stack note makes ld warn of every object that lacks one.
const UNWANTED: [&str; 4] = [".ARM.exidx", ".eh_frame", ".note.GNU-stack", ".llvm"];

/// The object that the archives for `target` are made of, from the `compiled` one.
pub fn prepare(target: &Target, compiled: &[u8]) -> Result<Vec<u8>> {
    let mut object = Builder::read(compiled)?;
    for section in &mut object.sections {
        let is = |name: &str| section.name.starts_with(name.as_bytes());
        section.delete = UNWANTED.into_iter().any(is)
            || target.is_old_abi() && is(".ARM.attributes")
            || section.is_alloc() && section.sh_size == 0;
    }
    for symbol in &mut object.symbols {
        if WEAK.iter().any(|name| *symbol.name == *name.as_bytes()) {
            symbol.set_st_info(elf::STB_WEAK, symbol.st_type());
        }
    }
    if target.is_old_abi() {
        mark_as_old_abi(&mut object);
    }
    // LLVM has one table for the names of symbols and sections, and the writer needs two.
    let names = object.sections.add();
    names.name = ".shstrtab".into();
    names.sh_type = elf::SHT_STRTAB;
    names.data = SectionData::SectionString;
    write(object)
}

/// Gives an object the header and the branches that GCC's `-msoft-float` ones had before the EABI.
fn mark_as_old_abi(object: &mut Builder) {
    object.header.os_abi = elf::ELFOSABI_ARM;
    object.header.e_flags = elf::EF_ARM_SOFT_FLOAT;
    for relocation in object.sections.iter_mut().flat_map(relocations) {
        if [elf::R_ARM_CALL, elf::R_ARM_JUMP24].contains(&relocation.r_type) {
            relocation.r_type = elf::R_ARM_PC24;
        }
    }
}

/// An archive of one member. Once a program calls any routine, the libraries after it on the link
/// line get them all, and no part of libgcc is loaded to clash with them.
pub fn whole(object: &[u8]) -> Result<Vec<u8>> {
    archive([("libfloat.o".into(), object.into())])
}

/// An archive with a member for each function and table, in the object's order.
pub fn split(object: &[u8]) -> Result<Vec<u8>> {
    let sections = Builder::read(object)?.sections;
    let members = (sections.iter().filter(|section| section.is_alloc()))
        .enumerate()
        .map(|(index, section)| {
            let member = member(Builder::read(object)?, section.id())?;
            Ok((format!("libfloat-{index}.o"), member))
        });
    archive(members.collect::<Result<Vec<_>>>()?)
}

/// Cuts an object down to the section `kept`. What that refers to becomes undefined.
fn member(mut object: Builder, kept: SectionId) -> Result<Vec<u8>> {
    let is_named = |symbol: &Symbol| [elf::STT_FUNC, elf::STT_OBJECT].contains(&symbol.st_type());
    let mut names = Vec::new();
    for symbol in object.symbols.iter_mut().filter(|symbol| is_named(symbol)) {
        names.push((symbol.section, symbol.id()));
        if symbol.st_bind() == elf::STB_LOCAL {
            symbol.set_st_info(elf::STB_GLOBAL, symbol.st_type());
            symbol.st_other = elf::STV_HIDDEN.into();
        }
    }
    for section in &mut object.sections {
        section.delete = section.is_alloc() && section.id() != kept;
        if section.sh_info_section != Some(kept) {
            continue;
        }
        for relocation in relocations(section) {
            let id = relocation.symbol.as_mut().context("a bare relocation")?;
            let symbol = object.symbols.get(*id);
            // A section holds one function or table, which starts where it does.
            if symbol.st_type() == elf::STT_SECTION {
                let name = names.iter().find(|(of, _)| *of == symbol.section);
                *id = name.context("a nameless section")?.1;
            }
            let symbol = object.symbols.get_mut(*id);
            if symbol.section != Some(kept) {
                symbol.set_st_info(elf::STB_GLOBAL, elf::STT_NOTYPE);
                (symbol.section, symbol.st_shndx) = (None, elf::SHN_UNDEF);
                (symbol.st_value, symbol.st_size) = (0, 0);
            }
        }
    }
    write(object)
}

fn relocations<'a>(section: &'a mut Section) -> &'a mut [Relocation] {
    match &mut section.data {
        SectionData::Relocation(relocations) => relocations,
        _ => &mut [],
    }
}

/// Writes an object, less the relocations and symbols of its deleted sections.
fn write(mut object: Builder) -> Result<Vec<u8>> {
    let left = Vec::from_iter(object.sections.iter().map(Section::id));
    for section in &mut object.sections {
        section.delete = (section.sh_info_section).is_some_and(|of| !left.contains(&of));
    }
    object.delete_orphan_symbols();
    let mut bytes = Vec::new();
    object.write(&mut bytes)?;
    Ok(bytes)
}

fn archive(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Vec<u8>> {
    let member = |(name, bytes)| NewArchiveMember::new(bytes, &DEFAULT_OBJECT_READER, name);
    let members = Vec::from_iter(members.into_iter().map(member));
    let mut output = Cursor::new(Vec::new());
    write_archive_to_stream(&mut output, &members, ArchiveKind::Gnu, false, None)?;
    Ok(output.into_inner())
}
