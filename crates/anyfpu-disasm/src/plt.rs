//! Naming the stubs of a procedure linkage table. Each jumps through a slot, whose relocation
//! names the function.

use std::collections::HashMap;

use object::{Endian, Endianness};

use crate::{Label, Name, Region, State};

/// `bx pc`, which starts the stubs that Thumb code branches to.
const THUMB_ENTRY: u16 = 0x4778;
/// `ldr pc, [lr, #8]!`, which ends the table's own code. A word of data follows.
const ARM_HEADER_END: u32 = 0xE5BE_F008;
/// `jmp ([offset,pc])`.
const M68K_JUMP: u32 = 0x4EFB_0171;

pub fn name_stubs<'a>(
    region: &mut Region<'a>,
    state: State,
    order: Endianness,
    slots: &HashMap<u32, &'a [u8]>,
) {
    let chunks = region.bytes.as_chunks::<4>().0;
    let words: Vec<_> = chunks.iter().map(|&word| order.read_u32(word)).collect();
    let address = |index: usize| region.address.wrapping_add(4 * index as u32);
    for index in 0..words.len() {
        let slot = match (state, &words[index..]) {
            (State::Arm, [ARM_HEADER_END, _, _, ..]) => {
                region.states.extend([
                    (address(index + 1), State::Data),
                    (address(index + 2), State::Arm),
                ]);
                None
            }
            (State::Arm, stub) => arm_slot(stub, address(index)),
            (State::M68k, &[M68K_JUMP, offset, ..]) => {
                Some(address(index).wrapping_add(2).wrapping_add(offset))
            }
            _ => None,
        };
        let Some(&text) = slot.and_then(|slot| slots.get(&slot)) else {
            continue;
        };
        let first_half = |[a, b, ..]: [u8; 4]| order.read_u16([a, b]);
        let has_thumb_entry =
            state == State::Arm && index > 0 && first_half(chunks[index - 1]) == THUMB_ENTRY;
        let start = address(index - usize::from(has_thumb_entry));
        if has_thumb_entry {
            region
                .states
                .extend([(start, State::Thumb), (address(index), State::Arm)]);
        }
        let name = Name {
            text: if text.is_empty() { b"*ABS*" } else { text },
            suffix: "@plt",
        };
        region.labels.push(Label {
            address: start,
            rank: (true, true, Default::default()),
            name,
            size: 0,
        });
    }
}

/// The slot of `add ip, pc, #a`, up to two of `add ip, ip, #b`, and `ldr pc, [ip, #c]!`.
fn arm_slot(words: &[u32], address: u32) -> Option<u32> {
    let mut slot = address.wrapping_add(8);
    for (index, word) in words.iter().take(4).enumerate() {
        match (index, word >> 12) {
            (0, 0xE28FC) | (1.., 0xE28CC) => {
                slot = slot.wrapping_add((word & 0xFF).rotate_right(2 * (word >> 8 & 15)))
            }
            (1.., 0xE5BCF) => return Some(slot.wrapping_add(word & 0xFFF)),
            _ => break,
        }
    }
    None
}
