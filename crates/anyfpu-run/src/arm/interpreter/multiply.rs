//! The step that multiplies.

use anyfpu_arm_isa::MultiplyOp;

use super::{Machine, Op, Trap};
use crate::threaded::{Flow, Port, Step};

/// A multiply of `rn` and `rm`. `rs` is the addend or the low half of the result, and `options` are
/// the instruction's `x` and `y`.
pub struct Multiply<const OP: u8, const SET_FLAGS: bool>;

impl<const OP: u8, const SET_FLAGS: bool> Step<Machine> for Multiply<OP, SET_FLAGS> {
    #[inline(always)]
    fn run<P: Port>(Machine { cpu, .. }: &mut Machine, op: &Op) -> Result<Flow, Trap> {
        use MultiplyOp::*;
        let multiply = const { MultiplyOp::ALL[OP as usize] };
        let signed = |word: u32| i64::from(word as i32);
        let half = |word: u32, top: bool| i64::from((if top { word >> 16 } else { word }) as i16);
        let (n, m, addend, [x, y]) = (cpu[op.rn], cpu[op.rm], cpu[op.rs], op.options);
        let [bottoms, tops] = [false, true].map(|top| half(n, top) * half(m, top != y));
        let product = match multiply {
            Mul | Mla | Umull | Umlal | Umaal => (u64::from(n) * u64::from(m)) as i64,
            Smull | Smlal | Smmul | Smmla => signed(n) * signed(m),
            Mls | Smmls => -(signed(n) * signed(m)),
            Smulxy | Smlaxy | Smlalxy => half(n, x) * half(m, y),
            Smulwy | Smlawy => (signed(n) * half(m, y)) >> 16,
            Smuad | Smlad | Smlald => bottoms + tops,
            Smusd | Smlsd | Smlsld => bottoms - tops,
            Usad8 | Usada8 => (0..4)
                .map(|i| i64::from(n.to_le_bytes()[i].abs_diff(m.to_le_bytes()[i])))
                .sum(),
        };
        let rounding = i64::from(y) << 31;
        let sum = product.wrapping_add(match multiply {
            Mla | Mls | Smlaxy | Smlawy | Smlad | Smlsd | Usada8 => signed(addend),
            Umlal | Smlal | Smlalxy | Smlald | Smlsld => {
                signed(cpu[op.rd]) << 32 | i64::from(addend)
            }
            Umaal => i64::from(cpu[op.rd]) + i64::from(addend),
            Smmul => rounding,
            Smmla | Smmls => signed(addend) << 32 | rounding,
            Mul | Umull | Smull | Smulxy | Smulwy | Smuad | Smusd | Usad8 => 0,
        });
        if matches!(multiply, Smlaxy | Smlawy | Smuad | Smlad | Smlsd) {
            cpu.flags.q |= sum != signed(sum as u32);
        }
        let keeps_top = multiply.is_long() || matches!(multiply, Smmul | Smmla | Smmls);
        let result = (if keeps_top { sum >> 32 } else { sum }) as u32;
        if multiply.is_long() {
            cpu[op.rs] = sum as u32;
        }
        cpu[op.rd] = result;
        if SET_FLAGS {
            cpu.flags.set_nz(result);
            cpu.flags.z &= sum as u32 == 0;
        }
        Ok(Flow::Next)
    }
}
