//! Every addressing mode.

use anyfpu_m68k::{Format, Fpu, Model};

use crate::machine::{A0, Cpu, FP0, SP, number};

fn cpu() -> Cpu {
    let mut cpu = Cpu {
        pc: 0x5000,
        ..Cpu::default()
    };
    (cpu.registers[1], cpu.registers[A0], cpu.registers[A0 + 1]) = (0x0001_FFFC, 0x1100, 0x10);
    // Every pointer in memory is 0x20202020.
    cpu.ram.fill(0x20);
    cpu
}

#[test]
fn each_mode_reaches_its_address() {
    const POINTER: u32 = 0x2020_2020;
    let modes: [(&str, u16, &[u16], &[u32]); 18] = [
        ("(a0)", 0x10, &[], &[0x1100]),
        ("(a0)+", 0x18, &[], &[0x1100]),
        ("-(a0)", 0x20, &[], &[0x10F8]),
        ("(-2,a0)", 0x28, &[0xFFFE], &[0x10FE]),
        ("(-16,a0,d1.w)", 0x30, &[0x10F0], &[0x10EC]),
        ("(1,a0,d1.l*2)", 0x30, &[0x1A01], &[0x4_10F9]),
        ("(65536,a0,a1.w*8)", 0x30, &[0x9730, 1, 0], &[0x1_1180]),
        ("(0x100,za0,a1.l*4)", 0x30, &[0x9DA0, 0x100], &[0x140]),
        ("(0,a0)", 0x30, &[0x0150], &[0x1100]),
        (
            "([4,a0,a1.w],-1)",
            0x30,
            &[0x9122, 4, 0xFFFF],
            &[0x1114, POINTER - 1],
        ),
        (
            "([0,a0],a1.w*2,65536)",
            0x30,
            &[0x9317, 1, 0],
            &[0x1100, POINTER + 0x1_0020],
        ),
        ("([8,a0],0)", 0x30, &[0x0161, 8], &[0x1108, POINTER]),
        ("(0xffff8000).w", 0x38, &[0x8000], &[0xFFFF_8000]),
        ("(0x12345678).l", 0x39, &[0x1234, 0x5678], &[0x1234_5678]),
        ("(0x5000,pc)", 0x3A, &[0xFFFC], &[0x5000]),
        ("(0x5006,pc,a1.w)", 0x3B, &[0x9002], &[0x5016]),
        (
            "([0x5014,pc],d1.w,0)",
            0x3B,
            &[0x1125, 0x10],
            &[0x5014, POINTER - 4],
        ),
        ("(0x40,zpc,a1.w)", 0x3B, &[0x91A0, 0x40], &[0x50]),
    ];
    for (text, mode, extension, accesses) in modes {
        for (command, is_store) in [(0x5400, false), (0x7400, true)] {
            let words = [&[0xF200 | mode, command], extension].concat();
            let (mut cpu, mut fpu) = (cpu(), Fpu::default());
            let Some(instruction) = fpu.model().decode(&words) else {
                assert!(is_store && text.contains("pc"), "{text}");
                continue;
            };
            let expected = if is_store {
                format!("fmove.d fp0,{text}")
            } else {
                format!("fmove.d {text},fp0")
            };
            assert_eq!(instruction.at(cpu.pc).to_string(), expected);
            assert!(!(is_store && text.contains("pc")));
            fpu.set_register(FP0, number("1"));
            cpu.complete(&mut fpu, &words);
            assert_eq!(cpu.accesses, accesses, "{text}");
        }
    }
}

#[test]
fn a_step_is_the_operands_size_and_keeps_the_stack_even() {
    for format in Format::ALL {
        for (mode, register, sign) in [(0x18, A0, 1), (0x20, A0, -1), (0x1F, SP, 1), (0x27, SP, -1)]
        {
            for class in [0x4000, 0x6000] {
                let (mut cpu, mut fpu) = (Cpu::default(), Fpu::default());
                fpu.set_register(FP0, number("1"));
                cpu.complete(&mut fpu, &[0xF200 | mode, class | (format as u16) << 10]);
                let size = format.size().max(if register == SP { 2 } else { 1 });
                assert_eq!(cpu.registers[register] as i32, sign * size as i32);
            }
        }
    }
}

#[test]
fn immediates_and_data_registers() {
    let sources: [&[u16]; 11] = [
        &[0xF23C, 0x5800, 0x77FD],
        &[0xF23C, 0x5000, 0xFFFD],
        &[0xF23C, 0x4000, 0xFFFF, 0xFFFD],
        &[0xF23C, 0x4400, 0xC040, 0],
        &[0xF23C, 0x5400, 0xC008, 0, 0, 0],
        &[0xF23C, 0x4800, 0xC000, 0x1234, 0xC000, 0, 0, 0],
        &[0xF23C, 0x4C00, 0x8000, 3, 0, 0, 0, 0],
        &[0xF200, 0x5800],
        &[0xF201, 0x5000],
        &[0xF202, 0x4000],
        &[0xF203, 0x4400],
    ];
    let (mut cpu, mut fpu) = (Cpu::default(), Fpu::default());
    cpu.registers[..4].copy_from_slice(&[0x1234_56FD, 0x1234_FFFD, 0xFFFF_FFFD, 0xC040_0000]);
    for words in sources {
        fpu.set_register(FP0, number("0"));
        cpu.complete(&mut fpu, words);
        assert_eq!(fpu.register(FP0), number("-3"), "{words:x?}");
    }
    for (command, expected) in [
        (0x7800, 0x1111_11FD),
        (0x7000, 0x1111_FFFD),
        (0x6000, 0xFFFF_FFFD),
        (0x6400, 0xC040_0000),
    ] {
        cpu.registers[7] = 0x1111_1111;
        cpu.complete(&mut fpu, &[0xF207, command]);
        assert_eq!(cpu.registers[7], expected);
    }
    assert!(cpu.accesses.is_empty());
}

#[test]
fn modes_that_an_instruction_lacks_are_undefined() {
    for (why, first, command) in [
        ("a double from d0", 0xF200, 0x5400),
        ("a long from a0", 0xF208, 0x4000),
        ("a store to an immediate", 0xF23C, 0x6000),
        ("the FPCR from a0", 0xF208, 0x9000),
        ("two control registers from d0", 0xF200, 0x9800),
        ("FMOVEM from -(a0)", 0xF220, 0xD001),
        ("FMOVEM to (a0)+", 0xF218, 0xF001),
        ("FSAVE to (a0)+", 0xF318, 0),
        ("FRESTORE from -(a0)", 0xF360, 0),
        ("mode 7, register 5", 0xF23D, 0x4000),
    ] {
        assert_eq!(
            Model::M68881.decode(&[first, command, 0, 0, 0, 0, 0, 0]),
            None,
            "{why}"
        );
    }
}
