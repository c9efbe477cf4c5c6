//! Building and running programs that have no C library.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::references::{self, quietly};
use crate::tools::require;

/// A compiler and its options.
#[derive(Clone, Copy)]
pub struct Compiler {
    /// The convention, as `anyfpu` names it.
    pub abi: &'static str,
    program: &'static str,
    options: &'static str,
}

const GCC: &str = "arm-linux-gnueabi-gcc";
const NEWLIB_GCC: &str = "arm-none-eabi-gcc";
const M68K_GCC: &str = "m68k-linux-gnu-gcc";
const TCC: &str = "arm-fpa-tcc";

const fn compiler(abi: &'static str, program: &'static str, options: &'static str) -> Compiler {
    Compiler {
        abi,
        program,
        options,
    }
}

#[rustfmt::skip]
impl Compiler {
    pub const HARD: Self = compiler("hard", GCC, "-march=armv7-a -mthumb -mfpu=neon-fp16 -mfloat-abi=hard -mfp16-format=ieee");
    pub const SOFTFP: Self = compiler("softfp", GCC, "-march=armv7-a -marm -mfpu=neon-fp16 -mfloat-abi=softfp -mfp16-format=ieee");
    pub const SOFT: Self = compiler("soft", GCC, "-march=armv5te -mfloat-abi=soft");
    pub const CLANG_HARD: Self = compiler("hard", "clang", "--target=armv7a-linux-gnueabihf -mfpu=neon-fp16");
    pub const CLANG_SOFTFP: Self = compiler("softfp", "clang", "--target=armv7a-linux-gnueabi -mfpu=neon-fp16 -mfloat-abi=softfp");
    pub const M4_HARD: Self = compiler("hard", NEWLIB_GCC, "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard");
    pub const M3_SOFT: Self = compiler("soft", NEWLIB_GCC, "-mcpu=cortex-m3 -mthumb -mfloat-abi=soft");
    pub const BIG_HARD: Self = compiler("hard", GCC, "-mbig-endian -march=armv7-a+fp -marm -mfloat-abi=hard");
    pub const BIG_SOFTFP: Self = compiler("softfp", GCC, "-mbig-endian -march=armv7-a+fp -mthumb -mfloat-abi=softfp");
    pub const APCS_SOFT: Self = compiler("apcs-soft", GCC, "-mabi=apcs-gnu");
    /// The generated code only copies, so GCC's can stand for code with the FPA's word order.
    pub const APCS_SOFT_FPA: Self = compiler("apcs-soft", GCC, "-mabi=apcs-gnu -DSOFT_FPA");
    pub const CLANG_APCS: Self = compiler("apcs-soft", "clang", "--target=armv5te-linux-gnueabi -mabi=apcs-gnu -mfloat-abi=soft");
    pub const APCS_FPA: Self = compiler("apcs-fpa", TCC, "-DFPA");
    pub const M68881: Self = compiler("m68k-68881", M68K_GCC, "-m68881");
    pub const M68K_SOFT: Self = compiler("m68k-soft", M68K_GCC, "-msoft-float");
}

impl Compiler {
    pub fn is_clang(self) -> bool {
        self.program == "clang"
    }

    /// Whether it keeps doubles in the FPA's word order.
    pub fn has_fpa_order(self) -> bool {
        self.options.ends_with("FPA")
    }

    /// The command that preprocesses for it.
    pub fn preprocessor(self) -> &'static str {
        if self.program == NEWLIB_GCC {
            NEWLIB_GCC
        } else {
            GCC
        }
    }

    pub fn describe(self) -> String {
        format!("{} {}", self.program, self.options)
    }

    /// Compiles `source` in the shell's folder.
    pub fn compile(self, sh: &Shell, source: &str, object: &str) -> Result<()> {
        let package = |program: &str| {
            program
                .strip_suffix("-gcc")
                .map_or(program.into(), |triple| format!("gcc-{triple}"))
        };
        let mut options = Vec::from_iter(self.options.split(' '));
        let order = format!("-DHIGH_WORD_FIRST={}", u8::from(self.has_fpa_order()));
        let program = match self.program {
            TCC if source.ends_with(".c") => references::fpa_compiler()?,
            TCC => {
                options.push("-mabi=apcs-gnu");
                require(GCC, &package(GCC))?
            }
            program => require(program, &package(program))?,
        };
        quietly(cmd!(
            sh,
            "{program} {options...} {order} -w -Wno-psabi -fno-pic -fno-builtin -fno-stack-protector -c {source} -o {object}"
        ))?;
        if self.has_fpa_order() {
            // No GCC of today marks an object as being for the FPA.
            let mut bytes = sh.read_binary_file(object)?;
            bytes[37] = if self.abi == "apcs-soft" { 0x02 } else { 0 };
            sh.write_file(object, bytes)?;
        }
        Ok(())
    }

    /// Links the harness with `inputs`, and runs that. It gives the numbers of the cases that fail,
    /// and how many checks there were.
    pub fn run(self, sh: &Shell, inputs: &[&str]) -> Result<(Vec<usize>, usize)> {
        sh.write_file("harness.h", include_str!("harness.h"))?;
        sh.write_file("harness.c", include_str!("harness.c"))?;
        sh.write_file("start.S", include_str!("start.S"))?;
        self.compile(sh, "harness.c", "harness.o")?;
        self.compile(sh, "start.S", "start.o")?;
        let (linker, qemu, options) = match self.program {
            M68K_GCC => ("m68k-linux-gnu-ld", "qemu-m68k", &[][..]),
            _ if self.options.contains("big") => {
                ("arm-linux-gnueabi-ld", "qemu-armeb", &["-EB", "--be8"][..])
            }
            _ => ("arm-linux-gnueabi-ld", "qemu-arm", &[][..]),
        };
        let qemu = require(qemu, "qemu-user")?;
        quietly(cmd!(
            sh,
            "{linker} {options...} --fatal-warnings -z noexecstack start.o harness.o {inputs...} -o program"
        ))?;
        let output = cmd!(sh, "timeout 60 {qemu} program")
            .quiet()
            .ignore_status()
            .output()?;
        ensure!(
            output.status.success(),
            "{}/program: {}",
            sh.current_dir().display(),
            output.status
        );
        let lines = String::from_utf8(output.stdout)?;
        let mut numbers = lines
            .lines()
            .map(|line| usize::from_str_radix(line, 16))
            .collect::<Result<Vec<_>, _>>()?;
        let checks = numbers.pop().context("the program printed nothing")?;
        numbers.dedup();
        Ok((numbers, checks))
    }
}
