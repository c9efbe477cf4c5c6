//! What a file says that it was built for: section 3.3 of the "Addenda to, and Errata in, the ABI
//! for the Arm Architecture".

use object::Endianness;
use object::elf::{self, FileHeader32};
use object::read::elf::{AttributeReader, FileHeader, SectionHeader};

/// Each is zero if the file does not say.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    /// `Tag_CPU_arch`
    pub architecture: u64,
    /// `Tag_CPU_arch_profile`
    pub profile: u64,
    /// `Tag_FP_arch`
    pub fpu: u64,
    /// `Tag_ABI_HardFP_use`
    pub precisions: u64,
    /// `Tag_FP_HP_extension`
    pub half_precision: u64,
}

impl Attributes {
    /// Linux runs a program without looking at its sections, so damaged ones say nothing.
    pub fn of(file: &[u8]) -> Self {
        Self::read(file).unwrap_or_default()
    }

    fn read(file: &[u8]) -> object::Result<Self> {
        let header = FileHeader32::<Endianness>::parse(file)?;
        let (endian, mut attributes) = (header.endian()?, Self::default());
        let sections = header.section_headers(endian, file)?.iter();
        for section in sections.filter(|section| section.sh_type(endian) == elf::SHT_ARM_ATTRIBUTES)
        {
            for vendor in section.attributes(endian, file)?.subsections()? {
                let vendor = vendor?;
                if vendor.vendor() == b"aeabi"
                    && let Some(whole_file) = vendor.subsubsections().next()?
                {
                    attributes.note(whole_file.attributes())?;
                }
            }
        }
        Ok(attributes)
    }

    fn note(&mut self, mut reader: AttributeReader<'_>) -> object::Result<()> {
        while let Some(tag) = reader.read_tag()? {
            match tag {
                6 => self.architecture = reader.read_integer()?,
                7 => self.profile = reader.read_integer()?,
                10 => self.fpu = reader.read_integer()?,
                27 => self.precisions = reader.read_integer()?,
                36 => self.half_precision = reader.read_integer()?,
                32 => _ = (reader.read_integer()?, reader.read_string()?),
                _ if matches!(tag, 4 | 5) || tag > 32 && tag % 2 == 1 => {
                    _ = reader.read_string()?
                }
                _ => _ = reader.read_integer()?,
            }
        }
        Ok(())
    }
}
