//! The linker, which owns r26 to r29 and with them lets any instruction name any address.
//!
//! It finds where each symbol lives (`resolve`), and places the `data`, perhaps in a better
//! `order`. That settles the `route` of each reference. It then lays out the `text`, in which
//! each reference and branch has its `expansion`, and writes the `output`.

mod data;
mod error;
mod expansion;
mod order;
mod output;
mod resolve;
mod route;
mod text;

use crate::elf::{File, PAGE};
use crate::{Profile, asm};
use data::Data;
pub use error::Error;
use resolve::{Object, Places};
pub(crate) use route::takes_any_value;
use route::{Bases, SEGMENT};
use text::Text;

/// Where a program's text goes, if it fits below the data.
pub const TEXT_ADDRESS: u32 = 0x1_0000;
/// Where a program's data goes.
pub const DATA_ADDRESS: u32 = 0x40_0000;

/// An object or a library.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// Its file.
    pub bytes: &'a [u8],
}

/// What to make. The default is a program, with its data in the order of the inputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Whether to make a library, which has no start-up code and uses r29 alone.
    pub is_library: bool,
    /// The address of the text, which a library needs. It must start a page.
    pub text: Option<u32>,
    /// The address of the data, likewise. A library's otherwise follows its text.
    pub data: Option<u32>,
    /// Which data goes first.
    pub order: Order<'a>,
}

/// Which data goes first, within reach of r26 to r28.
#[derive(Clone, Copy, Debug, Default)]
pub enum Order<'a> {
    /// That of the first input.
    #[default]
    Input,
    /// That which the most instructions name.
    References,
    /// That which a run named most often.
    Profile(&'a Profile),
}

/// A program or a library.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its ELF file.
    pub bytes: Vec<u8>,
    /// What it took.
    pub summary: Summary,
}

/// What the linker did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The immediates that reach their value through r26, r27 or r28.
    pub near: u64,
    /// Those whose value is built in r29.
    pub far: u64,
    /// The branches that could not reach their target.
    pub repaired: u64,
    /// The instructions inserted, for all causes but alignment.
    pub inserted: u64,
    /// What ordering the data gained, if that was asked for.
    pub saved: Option<Saving>,
}

/// Instructions saved, against the order of the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Saving {
    /// In the text. Ordering by a profile can make this negative.
    pub stored: i64,
    /// In the profile's run.
    pub executed: Option<u64>,
}

/// Links objects, and for a program any libraries, which are copied into it.
pub fn link(inputs: &[Input], options: &Options) -> Result<Output, Error> {
    if let Some(address) = [options.text, options.data]
        .into_iter()
        .flatten()
        .find(|address| !address.is_multiple_of(PAGE))
    {
        return Err(Error::Misaligned(address));
    }
    let objects = read(inputs, options)?;
    let mut data = Data::gather(&objects, !matches!(options.order, Order::Input));
    let mut text = Text::gather(&objects)?;
    let mut places = Places::resolve(&objects, &text, &mut data, options.is_library)?;

    let text_address = match options.text {
        None if options.is_library => return Err(Error::LibraryNeedsAddress),
        address => address.unwrap_or(TEXT_ADDRESS),
    };
    let data_address = match options.data {
        None if options.is_library => {
            page_after(u64::from(text_address) + text.size_bound(&objects))?
        }
        address => address.unwrap_or(DATA_ADDRESS),
    };
    let bases = Bases((!options.is_library).then_some(data_address));
    data.place_in_input_order(data_address)?;
    let saved = order::improve(options.order, &objects, &places, &text, &mut data, bases)?;
    places.settle(&data);

    text.plan(&objects, &places, &data, bases)?;
    text.lay_out(text_address)?;
    if options.text.is_none() && text.range().end > data_address && text_address < data.range().end
    {
        text.lay_out(page_after(
            u64::from(data.range().end).next_multiple_of(SEGMENT.into()),
        )?)?;
    }
    let (file, summary) = output::build(&objects, &places, &text, &data, options.is_library)?;
    let bytes = file.write().map_err(|source| Error::Input {
        name: "the output".into(),
        source,
    })?;
    Ok(Output {
        bytes,
        summary: Summary { saved, ..summary },
    })
}

fn page_after(address: u64) -> Result<u32, Error> {
    u32::try_from(address.next_multiple_of(PAGE.into()))
        .map_err(|_| Error::AddressSpace("the text and the data"))
}

/// The start-up code of a program, and then the inputs.
fn read<'a>(inputs: &[Input<'a>], options: &Options) -> Result<Vec<Object<'a>>, Error> {
    let mut objects = Vec::new();
    if !options.is_library {
        let file = asm::object(include_bytes!("start.s")).expect("the start-up code assembles");
        objects.push(Object {
            name: "the start-up code",
            file,
            is_start_up: true,
        });
    }
    for &Input { name, bytes } in inputs {
        let file = File::read(bytes).map_err(|source| Error::Input {
            name: name.into(),
            source,
        })?;
        match file.entry {
            Some(1..) => return Err(Error::AlreadyLinked(name.into())),
            Some(0) if options.is_library => return Err(Error::NestedLibrary(name.into())),
            _ => objects.push(Object {
                name,
                file,
                is_start_up: false,
            }),
        }
    }
    Ok(objects)
}
