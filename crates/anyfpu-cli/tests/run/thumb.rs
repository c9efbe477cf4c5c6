//! Thumb state, the later ARMs and the microcontrollers.

use testkit::Rng;
use testkit::arm::{CODE, DATA, Program};

use crate::{BX_LR, Guest, Sandbox, call, printed, run};

const EABI: u32 = 0x0500_0000;
const NOP: u16 = 0x46c0;

fn eabi() -> Program {
    Program {
        flags: EABI,
        ..Program::default()
    }
}

/// Halfwords as words, with a NOP to fill the last.
fn pack(halfwords: &[u16]) -> Vec<u32> {
    let word = |pair: &[u16]| u32::from(*pair.get(1).unwrap_or(&NOP)) << 16 | u32::from(pair[0]);
    halfwords.chunks(2).map(word).collect()
}

/// Runs `halfwords` in Thumb state, and comes back.
fn thumb<'a>(program: &'a mut Program, halfwords: &[u16]) -> &'a mut Program {
    let start = program.here() + 8;
    program.emit(&[0xe51f_f004, start | 1]); // ldr pc, [pc, #-4]
    program.emit(&pack(halfwords)).emit(&pack(&[0x4778])) // bx pc
}

/// A file that starts in Thumb state with r1 at two words, and has these build attributes.
fn firmware(attributes: &[u8], halfwords: &[u16]) -> Sandbox {
    let mut program = eabi();
    program.words(&[0x2_0026, 42]); // ADP_Stopped_ApplicationExit
    let len = attributes.len() as u8;
    let section = [
        b"A",
        &[len + 15, 0, 0, 0][..],
        b"aeabi\0",
        &[1, len + 5, 0, 0, 0],
        attributes,
    ]
    .concat();
    let start = program.bytes(&section) - DATA;
    program.emit(&pack(&[&[0x2101, 0x0709], halfwords].concat())); // movs r1, #1; lsls r1, #28
    let mut file = program.elf();
    let words = program.decode(&file);
    // The header of the code's section becomes that of the attributes.
    let (header, data) = (words[8] as usize + 40, words[22]);
    let fields = [0, 0x7000_0003, 0, 0, data + start, section.len() as u32];
    file[header..][..24].copy_from_slice(&program.encode(&fields));
    file[24] |= 1;
    Sandbox::new(&file)
}

const ARMV6_M: &[u8] = &[6, 11];
const ARMV7_M: &[u8] = &[5, b'7', 0, 6, 10, 7, b'M'];
/// ARMv7E-M, with a VFPv4-D16 of single precision.
const CORTEX_M4F: &[u8] = &[6, 13, 10, 6, 27, 1];
/// movs r0, #SYS_EXIT_EXTENDED; bkpt 0xab
const EXIT: [u16; 2] = [0x2020, 0xbeab];

#[test]
fn each_way_to_call_the_debugger_works() {
    // bkpt 0xab, svc 0xab, hlt 0x3c
    for call in [0xbeab, 0xdfab, 0xbabc] {
        firmware(ARMV6_M, &[0x2020, call])
            .run(&["guest"])
            .assert_ended(42, &[]);
    }
    // svc 0x123456, hlt 0xf000
    for call in [0xef12_3456, 0xe10f_0070] {
        let mut program = eabi();
        let block = program.words(&[0x2_0026, 42]);
        run(program.set(0, 0x20).set(1, block).emit(&[call]), &[]).assert_ended(42, &[]);
    }
    let ran = firmware(ARMV6_M, &[0x2077, 0xbeab]).run(&["guest"]);
    ran.assert_ended(159, &["semihosting operation 0x77"]);
    firmware(ARMV6_M, &[0xbe01])
        .run(&["guest"])
        .assert_ended(133, &["breakpoint"]);
}

#[test]
fn the_file_picks_the_cpu_and_the_fpu_unless_the_user_does() {
    let ran = |attributes, [first, second]: [u16; 2], options: &[&str]| {
        firmware(attributes, &[first, second, EXIT[0], EXIT[1]])
            .run(&[options, &["guest"]].concat())
    };
    let (divide, add_single, add_double) = ([0xfb91, 0xf0f2], [0xee30, 0x0a00], [0xee30, 0x0b00]);
    ran(ARMV7_M, divide, &[]).assert_ended(42, &[]);
    let message = [
        "needs hardware divide in Thumb state, which cortex-m0 lacks",
        "0x00010004: sdiv r0, r1, r2  (fb91 f0f2)",
    ];
    ran(ARMV6_M, divide, &[]).assert_ended(132, &message);
    ran(ARMV7_M, divide, &["--cpu", "cortex-m0"]).assert_ended(132, &message);
    ran(CORTEX_M4F, add_single, &[]).assert_ended(42, &[]);
    ran(CORTEX_M4F, add_single, &["--cpu", "cortex-m3"])
        .assert_ended(132, &["has no FPU", "vadd.f32"]);
    ran(CORTEX_M4F, add_double, &[]).assert_ended(132, &["FPU is fpv4-sp-d16; use --fpu fpv5-d16"]);
    ran(CORTEX_M4F, add_double, &["--cpu", "cortex-m7"]).assert_ended(42, &[]);
    ran(ARMV7_M, divide, &["--cpu", "cortex-z9"]).assert_ended(125, &["no CPU named", "cortex-m3"]);
}

/// The expected values are from the pseudocode of MRS, MSR and CPS in the ARMv7-M manual.
#[test]
fn a_cortex_m_has_its_special_registers() {
    let [
        ipsr,
        msp,
        psp,
        primask,
        basepri,
        basepri_max,
        faultmask,
        control,
    ] = [5, 8, 9, 16, 17, 18, 19, 20];
    // movs r0, #value; msr register, r0
    let write = |register: u16, value: u16| vec![0x2000 | value, 0xf380, 0x8800 | register];
    let read = |register: u16| vec![0xf3ef, 0x8000 | register]; // mrs r0, register
    let (cpsid_i, cpsid_f, cpsie_i, sp_to_r0) = (0xb672, 0xb671, 0xb662, 0x4668);
    let (unprivileged, process_stack) = (1, 2);
    #[rustfmt::skip]
    let cases = [
        (vec![vec![cpsid_i], read(primask)], 1),
        (vec![vec![cpsid_i, cpsie_i], read(primask)], 0),
        (vec![vec![cpsid_f, cpsie_i], read(faultmask)], 1),
        (vec![write(basepri, 0x40), write(basepri_max, 0x80), read(basepri)], 0x40),
        (vec![write(basepri, 0x40), write(basepri_max, 0x20), read(basepri)], 0x20),
        (vec![write(psp, 0x13), write(control, process_stack), vec![sp_to_r0]], 0x10),
        (vec![write(msp, 0x18), write(control, process_stack), read(msp)], 0x18),
        (vec![write(control, unprivileged), write(control, 0), read(control)], 1),
        (vec![vec![cpsid_i], write(control, unprivileged), read(primask)], 0),
        (vec![write(basepri, 0x40), read(ipsr)], 0),
    ];
    for (steps, status) in cases {
        // str r0, [r1, #4], which makes it the exit status.
        let code = [&steps.concat()[..], &[0x6048], &EXIT].concat();
        firmware(ARMV7_M, &code)
            .run(&["guest"])
            .assert_ended(status, &[]);
    }
}

#[test]
fn each_cpu_has_its_own_rule_for_unaligned_addresses() {
    // adds r4, r1, #1; then the access
    let ran = |attributes, access| {
        firmware(attributes, &[0x1c4c, access, EXIT[0], EXIT[1]]).run(&["guest"])
    };
    let (one, many) = (0x6820, 0xcc05); // ldr r0, [r4]; ldm r4!, {r0, r2}
    ran(ARMV6_M, one).assert_ended(135, &["SIGBUS", "0x10000001 is not aligned", "cortex-m0"]);
    ran(ARMV7_M, one).assert_ended(42, &[]);
    ran(ARMV7_M, many).assert_ended(135, &["ldm r4!"]);
    ran(&[], many).assert_ended(42, &[]);
    run(eabi().set(4, DATA + 1).emit(&[0xed94_0b00]), &[]).assert_ended(135, &["vldr d0, [r4]"]);
}

#[test]
fn a_handler_returns_into_an_if_then_block_with_the_vfp_as_it_was() {
    let mut program = eabi();
    program.data.resize(4096, 0);
    let address = program.words(&[70]);
    program.handle(11, |handler| {
        handler.emit(&[0xe1a0_6002, 0xe596_0060]).print_r0(); // mov r6, r2; ldr r0, [r6, #96] (CPSR)
        handler.emit(&[0xe596_00f4]).print_r0(); // ldr r0, [r6, #244] (the top of D0)
        handler.emit(&[0xeeb0_0b08]); // vmov.f64 d0, #3.0
        handler
            .call(call::MPROTECT, &[address, 4096, 3])
            .emit(&[BX_LR]);
    });
    program
        .call(call::MPROTECT, &[address, 4096, 0])
        .set(4, address);
    program.emit(&[0xeeb7_0b00]); // vmov.f64 d0, #1.0
    // cmp r0, r0; ittee eq; ldreq r0, [r4]; addeq r0, #1; addne r0, #2; addne r0, #4
    thumb(
        &mut program,
        &[0x4280, 0xbf07, 0x6820, 0x3001, 0x3002, 0x3004],
    )
    .print_r0();
    program.emit(&[0xec50_1b10]).print_r0(); // vmov r1, r0, d0
    // Z, C, ITSTATE 0x07, T and user mode.
    assert_eq!(
        printed(&mut program, &[]),
        [0x6600_0430, 0x3ff0_0000, 71, 0x3ff0_0000]
    );
}

#[test]
fn options_see_the_vfp_inside_an_if_then_block() {
    let mut program = eabi();
    program.emit(&[0xeeb7_0b00, 0xeeb0_1b08]); // vmov.f64 d0, #1.0; vmov.f64 d1, #3.0
    // cmp r0, r0; ite eq; vdiveq.f64 d2, d0, d1; vdivne.f64 d2, d1, d0; vmov r0, r1, d2
    let code = [
        0x4280, 0xbf0c, 0xee80, 0x2b01, 0xee81, 0x2b00, 0xec51, 0x0b12,
    ];
    thumb(&mut program, &code).print_r0();
    assert_eq!(printed(&mut program, &["--rounding", "up"]), [0x5555_5556]);
    let ran = run(&program, &["--trace"]);
    ran.assert_ended(
        0,
        &[
            "00010014",
            "vdiveq.f64 d2, d0, d1",
            "0.3333333333333333 [inexact]",
        ],
    );
    assert_eq!(program.decode(&ran.stdout), [0x5555_5555]);
    run(&program, &["--stats", "--json"]).assert_ended(0, &[r#""vdiv":1"#]);
}

#[test]
fn setend_swaps_data_and_not_the_kernels_view() {
    let mut program = eabi();
    let address = program.words(&[0x1122_3344]);
    // setend be; ldr r0, [r4]; setend le
    program
        .set(4, address)
        .emit(&[0xf101_0200, 0xe594_0000, 0xf101_0000])
        .print_r0();
    assert_eq!(printed(&mut program, &[]), [0x4433_2211]);
}

#[test]
fn the_capabilities_show_the_fpu_and_never_neon() {
    let mut program = eabi();
    program.emit(&[0xe59d_0014]).print_r0().exit(0); // ldr r0, [sp, #20] (the first auxiliary value)
    let sandbox = Sandbox::new(&program.elf());
    // HWCAP_VFP, _NEON, _VFPv3, _VFPv3D16, _VFPv4 and _VFPD32.
    for (fpu, expected) in [
        ("none", 0),
        ("vfpv2", 0x40),
        ("vfpv3-d16", 0x6040),
        ("vfpv4", 0x9_2040),
    ] {
        let output = sandbox
            .command(&["--fpu", fpu, "guest"])
            .env_clear()
            .output()
            .unwrap();
        assert_eq!(
            program.decode(&output.stdout)[0] & 0x9_7040,
            expected,
            "{fpu}"
        );
    }
}

/// Each instruction is translated even if it then faults, since the handler goes on to the next.
#[test]
fn random_thumb_instructions_harm_only_the_guest() {
    let mut rng = Rng::new(6);
    for _ in 0..12 {
        let mut program = eabi();
        let stack = program.bytes(&[0; 8192]);
        let (alternate, timer) = (
            program.words(&[stack, 0, 8192]),
            program.words(&[0, 0, 0, 60_000]),
        );
        let (cursor, action) = (
            program.words(&[CODE + 4096]),
            program.words(&[CODE + 4, 0, 0x0800_0004, 0]),
        );
        program.emit(&[0xea00_0009]).set(1, cursor).emit(&[
            0xe591_0000, // ldr r0, [r1]
            0xe280_0008, // add r0, r0, #8
            0xe581_0000, // str r0, [r1]
            0xe582_005c, // str r0, [r2, #92] (PC)
            0xe3a0_0030, // mov r0, #0x30
            0xe582_0060, // str r0, [r2, #96] (CPSR)
            BX_LR,
        ]);
        program.call(186, &[alternate, 0]).call(104, &[0, timer, 0]); // sigaltstack, setitimer
        for signal in [4, 5, 7, 11] {
            program.call(call::SIGACTION, &[signal, action, 0]);
        }
        program.code.resize(1024, crate::UNDEFINED);
        for _ in 0..4000 {
            let word = rng.u32() | rng.pick(&[0, 0xe800, 0xf000, 0xf000_f800]);
            // No system calls.
            if !word.to_le_bytes().contains(&0xdf) {
                program.emit(&[word, 0xde00_de00]); // udf
            }
        }
        let ran = run(&program, &["--cpu", "cortex-a53"]);
        assert!(
            ran.status > 128 && ran.stderr.starts_with("anyfpu: guest died"),
            "{ran:?}"
        );
    }
}
