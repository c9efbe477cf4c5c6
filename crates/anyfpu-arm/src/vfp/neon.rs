//! Recognises NEON, so that a host can name an instruction that it cannot run.
//!
//! The groups are those of the ARM Architecture Reference Manual (ARMv7-A and ARMv7-R), sections
//! A7.4, A7.7 and A7.8. Operand fields are not checked, so a word with an illegal size or register
//! may still be named.

use super::Undefined;
use super::instruction::arm_word;

/// The mnemonic of the NEON instruction in an ARM word, without its data type. `None` if the word
/// is not one of ARMv7's.
///
/// ```
/// assert_eq!(anyfpu_arm::vfp::neon::mnemonic(0xf421_078f), Some("vld1"));
/// ```
pub fn mnemonic(word: u32) -> Option<&'static str> {
    let word = Word(word);
    match group(word)? {
        Group::Data => data(word),
        Group::Memory => memory(word),
        Group::Copy if word.has(23) && !word.has(20) => Some("vdup"),
        Group::Copy => Some("vmov"),
    }
}

/// The same for a 32-bit Thumb instruction, whose first halfword is the top of `halfwords`.
pub fn thumb_mnemonic(halfwords: u32) -> Option<&'static str> {
    mnemonic(arm_word(halfwords)?)
}

/// Why a word that is no VFP instruction is undefined, if it lies among NEON's.
pub(super) fn classify(word: u32) -> Option<Undefined> {
    group(Word(word)).map(|_| Undefined::Neon)
}

#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    const fn bits(self, high: u32, low: u32) -> u32 {
        self.0 >> low & ((2 << (high - low)) - 1)
    }

    const fn has(self, bit: u32) -> bool {
        self.bits(bit, bit) != 0
    }

    /// The U bit, which often chooses between two names.
    const fn u(self) -> u32 {
        self.bits(24, 24)
    }
}

enum Group {
    Data,
    Memory,
    /// VDUP from an ARM register, and copies of 8-bit and 16-bit lanes.
    Copy,
}

fn group(word: Word) -> Option<Group> {
    let is_lane_copy = word.0 & 0x0f00_0f1f == 0x0e00_0b10 && word.bits(31, 28) != 15;
    let is_narrow = word.has(22) || word.has(5);
    match word.bits(31, 24) {
        0xf2 | 0xf3 => Some(Group::Data),
        0xf4 if !word.has(20) => Some(Group::Memory),
        _ if !is_lane_copy => None,
        _ if word.has(23) && !word.has(20) => (!word.has(6)).then_some(Group::Copy),
        _ => is_narrow.then_some(Group::Copy),
    }
}

/// Name number `index` of a list, and of that name's alternatives number `choice`. A dash is a gap.
fn pick(names: &'static str, index: u32, choice: u32) -> Option<&'static str> {
    let name = names.split_ascii_whitespace().nth(index as usize)?;
    let name = name.split('/').cycle().nth(choice as usize)?;
    (name != "-").then_some(name)
}

fn data(word: Word) -> Option<&'static str> {
    const LONG: &str = "vaddl vaddw vsubl vsubw vaddhn/vraddhn vabal vsubhn/vrsubhn vabdl
        vmlal vqdmlal/- vmlsl vqdmlsl/- vmull vqdmull/- vmull -";
    const BY_SCALAR: &str = "vmla vmla vmlal vqdmlal/- vmls vmls vmlsl vqdmlsl/-
        vmul vmul vmull vqdmull/- vqdmulh vqrdmulh - -";
    let opcode = word.bits(11, 8);
    if !word.has(23) {
        same_length(word)
    } else if word.has(4) && word.bits(21, 19) == 0 && !word.has(7) {
        const IMMEDIATE: &str = "vmov/vmvn vorr/vbic vmov/vmvn vorr/vbic vmov/vmvn vorr/vbic
            vmov/vmvn vorr/vbic vmov/vmvn vorr/vbic vmov/vmvn vorr/vbic vmov/vmvn vmov/vmvn vmov vmov/-";
        pick(IMMEDIATE, opcode, word.bits(5, 5))
    } else if word.has(4) {
        shift(word)
    } else if word.bits(21, 20) != 3 {
        pick(if word.has(6) { BY_SCALAR } else { LONG }, opcode, word.u())
    } else if word.u() == 0 {
        Some("vext")
    } else if opcode < 8 {
        two_registers(word)
    } else {
        let names = "vtbl/vtbx vtbl/vtbx vtbl/vtbx vtbl/vtbx vdup - - -";
        pick(names, opcode - 8, word.bits(6, 6))
    }
}

fn same_length(word: Word) -> Option<&'static str> {
    const INTEGER: &str =
        "vhadd vqadd vrhadd - vhsub vqsub vcgt vcge vshl vqshl vrshl vqrshl vmax vmin
        vabd vaba vadd/vsub vtst/vceq vmla/vmls vmul vpmax vpmin vqdmulh/vqrdmulh vpadd/-";
    const BITWISE: &str = "vand/veor vbic/vbsl vorr/vbit vorn/vbif";
    // These choose by U and bit 21.
    const FLOAT: &str = "- vfma/vfms/-/- vadd/vsub/vpadd/vabd vmla/vmls/vmul/- vceq/-/vcge/vcgt
        -/-/vacge/vacgt vmax/vmin/vpmax/vpmin vrecps/vrsqrts/-/-";
    match word.bits(11, 8) << 1 | word.bits(4, 4) {
        3 => pick(BITWISE, word.bits(21, 20), word.u()),
        opcode @ ..24 => pick(INTEGER, opcode, word.u()),
        opcode => pick(FLOAT, opcode - 24, word.u() << 1 | word.bits(21, 21)),
    }
}

fn shift(word: Word) -> Option<&'static str> {
    // The narrowing ones choose by bit 6 as well as U.
    const SHIFTS: &str = "vshr vsra vrshr vrsra -/vsri vshl/vsli -/vqshlu vqshl
        vshrn/vqshrun/vrshrn/vqrshrun vqshrn/vqshrn/vqrshrn/vqrshrn vshll/vshll/-/- - - - vcvt vcvt";
    match word.bits(11, 8) {
        8.. if word.has(7) => None,
        10 if word.bits(21, 16).is_power_of_two() && !word.has(6) => Some("vmovl"),
        opcode => pick(SHIFTS, opcode, word.bits(6, 6) << 1 | word.u()),
    }
}

fn two_registers(word: Word) -> Option<&'static str> {
    const BY_BITS_17_AND_16: [&str; 4] = [
        "vrev64 vrev32 vrev16 - vpaddl vpaddl - - vcls vclz vcnt vmvn vpadal vpadal vqabs vqneg",
        "vcgt vcge vceq vcle vclt - vabs vneg vcgt vcge vceq vcle vclt - vabs vneg",
        "vswp vtrn vuzp vzip vmovn/vqmovun vqmovn vshll/- - - - - - vcvt/- - vcvt/- -",
        "- - - - - - - - vrecpe vrsqrte vrecpe vrsqrte vcvt vcvt vcvt vcvt",
    ];
    let names = BY_BITS_17_AND_16[word.bits(17, 16) as usize];
    pick(names, word.bits(10, 7), word.bits(6, 6))
}

fn memory(word: Word) -> Option<&'static str> {
    let members = match word.bits(11, 8) {
        opcode if word.has(23) && (opcode < 12 || word.has(21)) => opcode % 4 + 1,
        _ if word.has(23) => return None,
        2 | 6 | 7 | 10 => 1,
        3 | 8 | 9 => 2,
        4 | 5 => 3,
        0 | 1 => 4,
        _ => return None,
    };
    pick(
        "vst1/vld1 vst2/vld2 vst3/vld3 vst4/vld4",
        members - 1,
        word.bits(21, 21),
    )
}
