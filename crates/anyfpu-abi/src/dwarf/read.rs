//! From `.debug_info` to [`Node`]s.

use std::borrow::Cow;

use gimli::{AttributeValue, EndianSlice, RunTimeEndian, SectionId, constants as dw};
use object::elf;

use super::{Dwarf, Id, MAX_DEPTH, Node, Shape, Source};
use crate::file::{Elf, text};
use crate::types::Pcs;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;
type Unit<'a> = gimli::UnitRef<'a, Reader<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

pub fn read(elf: &Elf) -> gimli::Result<Dwarf> {
    let mut found = Dwarf::default();
    if elf.section(".debug_info").is_none() {
        return Ok(found);
    }
    let endian = if elf.header.is_big_endian() {
        RunTimeEndian::Big
    } else {
        RunTimeEndian::Little
    };
    let sections = gimli::DwarfSections::load(|id| load(elf, id))?;
    let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, endian));
    let (mut headers, mut symbols) = (dwarf.units(), Vec::new());
    while let Some(header) = headers.next()? {
        read_unit(
            dwarf.unit(header)?.unit_ref(&dwarf),
            &mut found,
            &mut symbols,
        )?;
    }
    // Origins can lie in later units, so names are settled last.
    for (source, id, is_definition) in symbols {
        let id = found.complete(id);
        let node = found.node(id);
        let symbol = if node.symbol.is_empty() {
            &node.name
        } else {
            &node.symbol
        }
        .clone();
        // GCC describes its built-in functions without their parameters.
        if symbol.is_empty() || node.name.starts_with("__builtin_") {
            continue;
        }
        if is_definition {
            found.sources[source].symbols.insert(symbol.clone(), id);
            let definer = found.definers.entry(symbol).or_insert(Some(source));
            *definer = definer.filter(|&first| first == source);
        } else {
            found.sources[source].symbols.entry(symbol).or_insert(id);
        }
    }
    Ok(found)
}

impl Dwarf {
    /// The entry with the whole type of `id`, now bearing its symbol.
    fn complete(&mut self, mut id: Id) -> Id {
        let mut symbol = String::new();
        for _ in 0..MAX_DEPTH {
            let node = self.node(id);
            if symbol.is_empty() {
                symbol.clone_from(&node.symbol);
            }
            if node.origin == 0 {
                break;
            }
            id = node.origin;
        }
        // Several constructors share one declaration, so each gets a copy, numbered from the top.
        if !symbol.is_empty() && symbol != self.node(id).symbol {
            let copy = Node {
                symbol,
                ..self.node(id).clone()
            };
            id = Id::MAX - self.nodes.len();
            self.nodes.insert(id, copy);
        }
        id
    }
}

/// A section, inflated, and with its references to the other sections filled in.
fn load<'a>(elf: &Elf<'a>, id: SectionId) -> gimli::Result<Cow<'a, [u8]>> {
    use SectionId::*;
    let is_needed = matches!(
        id,
        DebugInfo | DebugAbbrev | DebugStr | DebugStrOffsets | DebugLine | DebugLineStr | DebugAddr
    );
    // Type units come in sections of the same name, each in a group.
    let mut sections = elf
        .sections
        .iter()
        .filter(|it| is_needed && it.flags.0 & elf::SHF_GROUP.0 == 0);
    let Some(section) = sections.find(|it| it.name == id.name().as_bytes()) else {
        return Ok(Cow::Borrowed(&[]));
    };
    let mut bytes = Cow::Borrowed(section.data);
    if section.flags.0 & elf::SHF_COMPRESSED.0 != 0 {
        let stream = section
            .data
            .get(if elf.header.is_64 { 24 } else { 12 }..)
            .unwrap_or_default();
        // Other methods than zlib's leave the file as one with no DWARF.
        bytes = miniz_oxide::inflate::decompress_to_vec_zlib(stream)
            .unwrap_or_default()
            .into();
    }
    for relocation in &section.relocations {
        let Some(symbol) = elf.symbols.get(relocation.symbol) else {
            continue;
        };
        let is_to_dwarf = symbol
            .section
            .is_some_and(|index| !elf.sections[index].is_loaded());
        if let Some(addend) = relocation.addend.filter(|_| is_to_dwarf)
            && let Some(rest) = bytes.to_mut().get_mut(relocation.offset as usize..)
            && let Some(place) = rest.first_chunk_mut()
        {
            let value = symbol.value.wrapping_add_signed(addend) as u32;
            *place = if elf.header.is_big_endian() {
                value.to_be_bytes()
            } else {
                value.to_le_bytes()
            };
        }
    }
    Ok(bytes)
}

/// Adds a unit's nodes and its source, and lists its symbols with whether each is a definition.
fn read_unit(
    unit: Unit,
    found: &mut Dwarf,
    symbols: &mut Vec<(usize, Id, bool)>,
) -> gimli::Result<()> {
    let mut entries = unit.entries();
    let Some(root) = entries.next_dfs()? else {
        return Ok(());
    };
    let mut source = Source {
        name: string(unit, root, dw::DW_AT_name),
        producer: string(unit, root, dw::DW_AT_producer),
        ..Source::default()
    };
    let is_c = match root.attr_value(dw::DW_AT_language) {
        // An assembler knows no types.
        Some(AttributeValue::Language(dw::DW_LANG_Mips_Assembler)) => return Ok(()),
        Some(AttributeValue::Language(language)) => {
            matches!(
                language,
                dw::DW_LANG_C
                    | dw::DW_LANG_C89
                    | dw::DW_LANG_C99
                    | dw::DW_LANG_C11
                    | dw::DW_LANG_C17
            )
        }
        _ => false,
    };
    let (mut parents, mut own_symbols, mut typedefs) = (Vec::new(), Vec::new(), Vec::new());
    let mut has_types = false;
    while let Some(entry) = entries.next_dfs()? {
        let id = entry.offset().to_unit_section_offset(&unit.header).0;
        parents.truncate((entry.depth() - 1).max(0) as usize);
        let parent = parents
            .last()
            .and_then(|parent| found.nodes.get_mut(parent));
        let is_local = !parents.is_empty()
            && parent
                .as_ref()
                .is_some_and(|it| it.shape == Shape::Function);
        parents.push(id);
        let node = read_node(unit, entry, is_c);
        if let Some(parent) = parent {
            adopt(parent, id, entry, node.as_ref());
        }
        let Some(node) = node else { continue };
        let is_declaration = entry.has_attr(dw::DW_AT_declaration);
        match (entry.tag(), node.shape) {
            (dw::DW_TAG_subprogram, _) => own_symbols.push((id, !is_declaration)),
            (dw::DW_TAG_variable, _)
                if entry.has_attr(dw::DW_AT_external)
                    || entry.has_attr(dw::DW_AT_specification) =>
            {
                own_symbols.push((id, !is_declaration && !is_local));
            }
            (dw::DW_TAG_typedef, _) => typedefs.push(id),
            (_, Shape::Structure) if node.header.is_some() && !node.name.is_empty() => {
                source.records.insert(node.name.clone(), id);
            }
            (_, Shape::Float) if node.name == "long double" => source.long_double = node.size,
            (_, Shape::Float) => {
                source.has_float128 |= node.size == Some(16) && node.name.contains("128")
            }
            _ => {}
        }
        has_types |= entry.tag() == dw::DW_TAG_base_type
            || entry.has_attr(dw::DW_AT_prototyped)
            || node.inner != 0;
        found.nodes.insert(id, node);
    }
    for typedef in typedefs {
        let (typedef, inner) = (found.node(typedef), found.node(found.node(typedef).inner));
        if inner.shape == Shape::Structure && inner.header.is_some() && inner.name.is_empty() {
            source.records.insert(typedef.name.clone(), typedef.inner);
        }
    }
    // `-g1` names functions but not their parameters. With `-flto`, the types lie in other units.
    let has_origins = own_symbols
        .iter()
        .any(|&(id, _)| found.node(id).origin != 0);
    if has_types || has_origins && source.producer.contains("GIMPLE") {
        let index = found.sources.len();
        symbols.extend(
            own_symbols
                .into_iter()
                .map(|(id, is_definition)| (index, id, is_definition)),
        );
    }
    found.sources.push(source);
    Ok(())
}

fn read_node<'a>(unit: Unit<'a>, entry: &Entry<'a>, is_c: bool) -> Option<Node> {
    let is_declaration = entry.has_attr(dw::DW_AT_declaration);
    let shape = match entry.tag() {
        dw::DW_TAG_base_type => match entry.attr_value(dw::DW_AT_encoding) {
            Some(AttributeValue::Encoding(dw::DW_ATE_float)) => Shape::Float,
            Some(AttributeValue::Encoding(dw::DW_ATE_complex_float)) => Shape::Complex,
            _ => Shape::Integer,
        },
        dw::DW_TAG_enumeration_type => Shape::Integer,
        dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type => {
            Shape::Pointer
        }
        dw::DW_TAG_typedef
        | dw::DW_TAG_const_type
        | dw::DW_TAG_volatile_type
        | dw::DW_TAG_restrict_type
        | dw::DW_TAG_atomic_type
        | dw::DW_TAG_variable
        | dw::DW_TAG_formal_parameter => Shape::Alias,
        dw::DW_TAG_array_type if entry.has_attr(dw::DW_AT_GNU_vector) => Shape::Vector(Some(1)),
        dw::DW_TAG_array_type => Shape::Array(Some(1)),
        dw::DW_TAG_structure_type | dw::DW_TAG_class_type if !is_declaration => Shape::Structure,
        dw::DW_TAG_union_type if !is_declaration => Shape::Union,
        dw::DW_TAG_member | dw::DW_TAG_inheritance if !is_declaration => Shape::Member(
            member_offset(unit, entry),
            number(entry, dw::DW_AT_bit_size),
        ),
        dw::DW_TAG_subprogram | dw::DW_TAG_subroutine_type => Shape::Function,
        _ => return None,
    };
    let convention = match entry.attr_value(dw::DW_AT_calling_convention) {
        Some(AttributeValue::CallingConvention(convention)) => convention.0,
        _ => 0,
    };
    let reference = |name| match entry.attr_value(name)? {
        AttributeValue::UnitRef(offset) => Some(offset.0.wrapping_add(unit.header.offset().0)),
        AttributeValue::DebugInfoRef(offset) => Some(offset.0),
        // A type in another file or a type unit: it exists, but is opaque.
        _ => Some(1),
    };
    Some(Node {
        shape,
        name: string(unit, entry, dw::DW_AT_name),
        size: number(entry, dw::DW_AT_byte_size),
        inner: reference(dw::DW_AT_type).unwrap_or(0),
        header: if shape == Shape::Structure {
            header(unit, entry)
        } else {
            None
        },
        origin: reference(dw::DW_AT_specification)
            .or(reference(dw::DW_AT_abstract_origin))
            .unwrap_or(0),
        symbol: string(unit, entry, dw::DW_AT_linkage_name)
            + &string(unit, entry, dw::DW_AT_MIPS_linkage_name),
        align: number(entry, dw::DW_AT_alignment).filter(|align| align.is_power_of_two()),
        // DW_CC_LLVM_AAPCS and DW_CC_LLVM_AAPCS_VFP.
        pcs: match convention {
            0xc3 => Some(Pcs::Base),
            0xc4 => Some(Pcs::Vfp),
            _ => None,
        },
        is_unspecified: is_c && shape == Shape::Function && !entry.has_attr(dw::DW_AT_prototyped),
        is_passed_by_reference: convention == dw::DW_CC_pass_by_reference.0,
        ..Node::default()
    })
}

/// Records what the child `entry` says of its parent.
fn adopt(parent: &mut Node, id: Id, entry: &Entry, node: Option<&Node>) {
    match (entry.tag(), &mut parent.shape, node) {
        (dw::DW_TAG_subrange_type, Shape::Array(length) | Shape::Vector(length), _) => {
            let last = number(entry, dw::DW_AT_upper_bound);
            let count =
                number(entry, dw::DW_AT_count).or(last.and_then(|last| last.checked_add(1)));
            *length = length
                .zip(count)
                .and_then(|(length, count)| length.checked_mul(count));
        }
        (dw::DW_TAG_unspecified_parameters, ..) => parent.is_variadic = true,
        (dw::DW_TAG_formal_parameter, Shape::Function, _)
        | (dw::DW_TAG_member | dw::DW_TAG_inheritance, Shape::Structure | Shape::Union, Some(_)) => {
            parent.children.push(id);
        }
        (dw::DW_TAG_subprogram, Shape::Structure, Some(method)) => {
            // A virtual function is a function pointer that the class carries.
            let is_virtual = entry.has_attr(dw::DW_AT_virtuality);
            if is_virtual {
                parent.children.push(id);
            }
            // GCC does not say which classes go by reference. These do, and others with copy constructors.
            let is_written =
                !entry.has_attr(dw::DW_AT_artificial) && !entry.has_attr(dw::DW_AT_defaulted);
            parent.is_passed_by_reference |=
                is_virtual || is_written && method.name.starts_with('~');
        }
        _ => {}
    }
}

fn member_offset(unit: Unit, entry: &Entry) -> u64 {
    let location = entry.attr(dw::DW_AT_data_member_location);
    // DWARF 2 has an expression that adds the offset.
    let by_expression = || match location?
        .exprloc_value()?
        .operations(unit.encoding())
        .next()
    {
        Ok(Some(gimli::Operation::PlusConstant { value })) => Some(value),
        _ => None,
    };
    let by_bits = || Some(number(entry, dw::DW_AT_data_bit_offset)? / 8);
    location
        .and_then(|it| it.udata_value())
        .or_else(by_expression)
        .or_else(by_bits)
        .unwrap_or(0)
}

fn header(unit: Unit, entry: &Entry) -> Option<String> {
    let AttributeValue::FileIndex(index) = entry.attr_value(dw::DW_AT_decl_file)? else {
        return None;
    };
    let file = unit.line_program.as_ref()?.header().file(index)?;
    let path = text(unit.attr_string(file.path_name()).ok()?.slice());
    let name = path.rsplit(['/', '\\']).next()?;
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| extension.starts_with(['h', 'H']))
        .then(|| name.into())
}

fn number(entry: &Entry, name: dw::DwAt) -> Option<u64> {
    entry.attr(name)?.udata_value()
}

fn string<'a>(unit: Unit<'a>, entry: &Entry<'a>, name: dw::DwAt) -> String {
    let value = entry
        .attr_value(name)
        .and_then(|value| unit.attr_string(value).ok());
    value.map(|value| text(value.slice())).unwrap_or_default()
}
