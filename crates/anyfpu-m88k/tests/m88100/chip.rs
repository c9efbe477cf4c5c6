//! The control registers.

use anyfpu_m88k::{Field, Fpu, Host, Instruction, Model, Outcome, Vector, fcr, fpecr};

use crate::{instruction, run};

const PRECISE: Outcome = Outcome::Vector(Vector::Precise);

struct Supervisor([u32; 32]);

impl Host for Supervisor {
    fn register(&self, number: usize) -> u32 {
        self.0[number]
    }

    fn set_register(&mut self, number: usize, value: u32) {
        self.0[number] = value;
    }

    fn is_privileged(&self) -> bool {
        true
    }
}

fn with(instruction: Instruction, field: Field, value: u32) -> Instruction {
    Instruction::decode(field.replace(instruction.word(), value as i32)).unwrap()
}

#[test]
fn a_precise_exception_records_its_sources() {
    let fpu = &mut Fpu::new(Model::Bare);
    let sources = |fpu: &Fpu| {
        [fcr::FPHS1, fcr::FPLS1, fcr::FPHS2, fcr::FPLS2].map(|number| fpu.control_register(number))
    };
    assert_eq!(
        run(
            fpu,
            instruction("fadd.ssd"),
            0x4080_0007,
            0x8000_0000_0000_0001
        )
        .0,
        PRECISE
    );
    assert_eq!(sources(fpu), [0x7810_0000, 0xE000_0000, 0x8000_0000, 1]);
    assert_eq!(run(fpu, instruction("fdiv.sss"), 0xBFC0_0000, 0).0, PRECISE);
    assert_eq!(sources(fpu), [0x87F8_0000, 0, 0, 0]);
}

#[test]
fn every_model_refuses_r0_and_never_writes_it() {
    for model in Model::ALL {
        let (mut fpu, mut r) = (Fpu::new(model), [0; 32]);
        r[6] = 0x0123_4567;
        assert_eq!(
            fpu.execute(with(instruction("flt.ds"), Field::D, 0), &mut r),
            PRECISE
        );
        assert_eq!(
            [fcr::FPECR, fcr::FPLS2].map(|number| fpu.control_register(number)),
            [fpecr::FUNIMP, r[6]]
        );
        assert_eq!(
            fpu.execute(with(instruction("flt.ds"), Field::D, 31), &mut r),
            Outcome::Done
        );
        assert_eq!((r[31], r[0]), ((f64::from(r[6]).to_bits() >> 32) as u32, 0));
        assert_eq!(fpu.execute(instruction("addu"), &mut r), Outcome::Undefined);
    }
}

#[test]
fn user_mode_reaches_two_registers() {
    for number in 0..64 {
        let exchange = with(instruction("fxcr"), Field::FloatControl, number);
        let (mut fpu, mut cpu) = (Fpu::default(), Supervisor([!0; 32]));
        let kept = match number {
            fcr::FPECR => 0xFF,
            fcr::FPSR => 0x1F,
            fcr::FPCR => 0xC01F,
            _ => 0,
        };
        assert_eq!(fpu.execute(exchange, &mut cpu), Outcome::Done);
        assert_eq!((cpu.0[2], fpu.control_register(number)), (0, kept));
        let expected = if number >= 62 {
            (Outcome::Done, kept, 0)
        } else {
            (PRECISE, 0, fpecr::FPRV)
        };
        assert_eq!(
            (
                fpu.execute(exchange, &mut cpu.0),
                cpu.0[2],
                fpu.control_register(fcr::FPECR)
            ),
            expected
        );
    }
}
