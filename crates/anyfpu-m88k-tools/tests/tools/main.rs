//! The assembler and the linker, through their public API.

mod assembler;
mod damage;
mod linker;
mod order;

use anyfpu_m88k::Instruction;
use anyfpu_m88k_tools::asm;
use anyfpu_m88k_tools::elf::File;
use anyfpu_m88k_tools::link::{self, Input, Options, Output};

/// The example of Fred Fish's post to comp.arch, April 1988.
const FAR_DATA: &str = "
	global	_main
	text
_main:	addu	r20,r0,1
	st.b	r20,r0,_array
	st.b	r20,r0,_array+65536
	st.b	r20,r0,_array+131072
	st.b	r20,r0,_array+196608
	st.b	r20,r0,_array+262144
	jmp	r1
	data
	comm	_array,262145
";

#[track_caller]
fn assemble(source: &str) -> Vec<u8> {
    asm::assemble(source.as_bytes()).unwrap()
}

fn link_files(files: &[&[u8]], options: &Options) -> Result<Output, link::Error> {
    let inputs: Vec<_> = files
        .iter()
        .zip(["a.o", "b.o", "c.o"])
        .map(|(bytes, name)| Input { name, bytes })
        .collect();
    link::link(&inputs, options)
}

/// Links a program whose `_main` starts with `body`.
fn link_main(body: &str, options: &Options) -> Result<Output, link::Error> {
    link_files(
        &[&assemble(&format!("global _main\n_main:\n{body}"))],
        options,
    )
}

/// A linked file, by its symbols.
struct Image<'a>(File<'a>);

impl<'a> Image<'a> {
    fn of(output: &'a Output) -> Self {
        Self(File::read(&output.bytes).unwrap())
    }

    fn address(&self, name: &str) -> u32 {
        self.0
            .symbols
            .iter()
            .find(|symbol| symbol.name == name.as_bytes())
            .expect(name)
            .value
    }

    fn words(&self, address: u32, count: usize) -> Vec<u32> {
        let holds = |start: u32, size| address.wrapping_sub(start) < size;
        let section = self
            .0
            .sections
            .iter()
            .find(|section| holds(section.address, section.size))
            .unwrap();
        let words = section.bytes[(address - section.address) as usize..]
            .as_chunks()
            .0;
        words[..count]
            .iter()
            .map(|&word| u32::from_be_bytes(word))
            .collect()
    }

    /// Checks the instructions from a symbol on. In `expected`, `@name` is a branch's target.
    #[track_caller]
    fn assert_code(&self, name: &str, expected: &[&str]) {
        let start = self.address(name);
        let code = self
            .words(start, expected.len())
            .into_iter()
            .zip(expected)
            .zip((start..).step_by(4));
        let actual: Vec<_> = code
            .map(|((word, expected), address)| {
                let instruction = Instruction::decode(word).unwrap();
                match expected.split_once('@') {
                    Some((_, name)) => instruction
                        .at(address)
                        .to_string()
                        .replace(&format!("{:#x}", self.address(name)), &format!("@{name}")),
                    None => instruction.to_string(),
                }
            })
            .collect();
        assert_eq!(actual, expected);
    }
}
