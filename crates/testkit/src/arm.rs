//! Tiny ARM Linux programs, built from instruction words with no cross toolchain.

/// Where a program's code is loaded, and where it starts.
pub const CODE: u32 = 0x1_0000;
/// Where a program's data is loaded.
pub const DATA: u32 = 0x1000_0000;

const PAGE: usize = 4096;

/// An old-ABI executable under construction.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Its byte order.
    pub big_endian: bool,
    /// `e_machine`, for a program whose words are another CPU's.
    pub machine: Option<u16>,
    /// `e_flags`.
    pub flags: u32,
    /// The words at [`CODE`], which are read-only.
    pub code: Vec<u32>,
    /// The bytes at [`DATA`]. At least a page of zeros follows them.
    pub data: Vec<u8>,
    /// Names for addresses in the code.
    pub labels: Vec<(String, u32)>,
}

impl Program {
    /// The address of the next instruction.
    pub fn here(&self) -> u32 {
        CODE + 4 * self.code.len() as u32
    }

    /// Appends instructions.
    pub fn emit(&mut self, words: &[u32]) -> &mut Self {
        self.code.extend(words);
        self
    }

    /// Names the next instruction.
    pub fn label(&mut self, name: &str) -> &mut Self {
        self.labels.push((name.to_owned(), self.here()));
        self
    }

    /// Sets a register, in three words: `ldr rN, [pc]`, a branch over the constant, and the constant.
    pub fn set(&mut self, register: u32, value: u32) -> &mut Self {
        self.emit(&[0xe59f_0000 | register << 12, 0xea00_0000, value])
    }

    /// Makes an old-ABI system call. Registers past the arguments keep their values.
    pub fn call(&mut self, number: u32, arguments: &[u32]) -> &mut Self {
        for (&argument, register) in arguments.iter().zip(0..) {
            self.set(register, argument);
        }
        self.emit(&[0xef90_0000 + number])
    }

    /// Appends bytes to the data, at a word boundary. Returns their address.
    pub fn bytes(&mut self, bytes: &[u8]) -> u32 {
        let start = self.data.len().next_multiple_of(4);
        self.data.resize(start, 0);
        self.data.extend(bytes);
        DATA + start as u32
    }

    /// Appends words to the data. Returns their address.
    pub fn words(&mut self, words: &[u32]) -> u32 {
        self.bytes(&self.encode(words))
    }

    /// Words as bytes in the program's order.
    pub fn encode(&self, words: &[u32]) -> Vec<u8> {
        let bytes = |&word: &u32| {
            if self.big_endian {
                word.to_be_bytes()
            } else {
                word.to_le_bytes()
            }
        };
        words.iter().flat_map(bytes).collect()
    }

    /// The reverse of [`encode`](Self::encode).
    pub fn decode(&self, bytes: &[u8]) -> Vec<u32> {
        let word = |&bytes: &[u8; 4]| {
            if self.big_endian {
                u32::from_be_bytes(bytes)
            } else {
                u32::from_le_bytes(bytes)
            }
        };
        bytes.as_chunks().0.iter().map(word).collect()
    }

    /// The ELF file.
    pub fn elf(&self) -> Vec<u8> {
        // Two 16-bit fields as one word.
        let halves = |first: u32, second: u32| {
            if self.big_endian {
                first << 16 | second
            } else {
                second << 16 | first
            }
        };
        let (mut names, mut symbols) = (vec![0], vec![0; 4]);
        for (name, address) in &self.labels {
            // A local symbol of no type, in section 1.
            symbols.extend([names.len() as u32, *address, 0, halves(0, 1)]);
            names.extend(name.bytes().chain([0]));
        }
        let mut file = vec![0; PAGE];
        let mut append = |bytes: &[u8], alignment: usize| {
            let offset = file.len().next_multiple_of(alignment);
            file.resize(offset, 0);
            file.extend(bytes);
            [offset as u32, bytes.len() as u32]
        };
        let [code, code_len] = append(&self.encode(&self.code), PAGE);
        let [data, data_len] = append(&self.data, PAGE);
        // Zeros, since a loader may map the rest of the data's last page from the file.
        let [symbols, symbols_len] = append(&self.encode(&symbols), PAGE);
        let [names, names_len] = append(&names, 4);
        let sections = [
            [0; 10],
            [0, 1, 6, CODE, code, code_len, 0, 0, 4, 0],
            [0, 2, 0, 0, symbols, symbols_len, 3, symbols_len / 16, 4, 16],
            [0, 3, 0, 0, names, names_len, 0, 0, 1, 0],
        ];
        let [sections, _] = append(&self.encode(sections.as_flattened()), 4);

        let identity = [
            0x7f,
            b'E',
            b'L',
            b'F',
            1,
            1 + u8::from(self.big_endian),
            1,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
        ];
        let header = [
            halves(2, self.machine.unwrap_or(40).into()),
            1,
            CODE,
            52,
            sections,
            self.flags,
            halves(52, 32),
            halves(2, 40),
            halves(4, 3),
        ];
        let page = PAGE as u32;
        let segments = [
            [1, code, CODE, CODE, code_len, code_len, 5, page],
            [1, data, DATA, DATA, data_len, data_len + page, 6, page],
        ];
        let head = [
            &identity[..],
            &self.encode(&header),
            &self.encode(segments.as_flattened()),
        ]
        .concat();
        file[..head.len()].copy_from_slice(&head);
        file
    }
}
