//! The `target datalayout` string.

/// How pointers of one address space are held.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    space: u32,
    pub bits: u32,
    pub align: u64,
    index_bits: u32,
    integral: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct DataLayout {
    /// False if the layout is that of a target triple that is not known here.
    pub known: bool,
    pub big_endian: bool,
    pub legal_widths: Vec<u32>,
    pub program_space: u32,
    global_space: u32,
    alloca_space: u32,
    pub aggregate_align: u64,
    /// Later entries override earlier ones, and the first is for space 0.
    pointers: Vec<Pointer>,
    non_integral: Vec<u32>,
    /// Address spaces, each with the name that an entry gives it or takes from it.
    names: Vec<(u32, Option<String>)>,
    /// The letter of a kind of type, its bits, and its alignment in bytes.
    aligns: Vec<(u8, u64, u64)>,
}

const DEFAULTS: &str = "p:64:64-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128";

impl DataLayout {
    /// The layout that LLVM's tools use: the stated one, or else the triple's.
    pub fn new(stated: Option<&str>, triple: &str) -> Option<DataLayout> {
        let mut layout = DataLayout {
            known: true,
            big_endian: false,
            legal_widths: Vec::new(),
            program_space: 0,
            global_space: 0,
            alloca_space: 0,
            aggregate_align: 1,
            pointers: Vec::new(),
            non_integral: Vec::new(),
            names: Vec::new(),
            aligns: Vec::new(),
        };
        let implied = match triple.split('-').next() {
            _ if triple.ends_with("32") && !triple.ends_with("win32") => None,
            Some("" | "unknown") => Some(""),
            Some("x86_64") => Some("p270:32:32-p271:32:32-i64:64-i128:128-f80:128-n8:16:32:64"),
            Some("aarch64" | "arm64") => Some("p270:32:32-p271:32:32-i64:64-i128:128-n32:64"),
            _ => None,
        };
        let text = stated.filter(|text| !text.is_empty()).or(implied);
        layout.known = text.is_some();
        for item in DEFAULTS.split('-').chain(text.unwrap_or("").split_terminator('-')) {
            layout.apply(item)?;
        }
        Some(layout)
    }

    fn apply(&mut self, item: &str) -> Option<()> {
        let rest = item.trim_start_matches(char::is_alphabetic);
        let key = &item[..item.len() - rest.len()];
        let (name, rest) = match rest.split_once('(').filter(|_| key.starts_with('p')) {
            Some((space, rest)) => {
                let (name, fields) = rest.split_once("):")?;
                (Some(name.to_owned()), &*format!("{space}:{fields}"))
            }
            None => (None, rest),
        };
        let number = |field: &str| if field.is_empty() { Some(0) } else { field.parse().ok() };
        let fields = || rest.split(':').map(number).collect::<Option<Vec<u32>>>();
        let bytes = |bits: u32| Some(u64::from(bits / 8).max(1)).filter(|n| n.is_power_of_two());
        match key {
            "e" | "E" => self.big_endian = key == "E",
            "P" => self.program_space = number(rest)?,
            "G" => self.global_space = number(rest)?,
            "A" => self.alloca_space = number(rest)?,
            "n" => self.legal_widths.extend(fields()?),
            "ni" => self.non_integral.extend(&fields()?[1..]),
            "a" => self.aggregate_align = bytes(*fields()?.get(1)?)?,
            "i" | "f" | "v" => {
                let [bits, align, ..] = fields()?[..] else { return None };
                self.aligns.push((key.as_bytes()[0], bits.into(), bytes(align)?));
            }
            // `u` and `e` mark pointers that are unstable, or have state beyond their bits.
            _ if key.trim_end_matches(['u', 'e']) == "p" => {
                let [space, bits, align, ref rest @ ..] = fields()?[..] else { return None };
                let (index_bits, integral) = (*rest.get(1).unwrap_or(&bits), key == "p");
                self.names.push((space, name));
                self.pointers.push(Pointer {
                    space,
                    bits,
                    align: bytes(align)?,
                    index_bits,
                    integral,
                });
            }
            // Mangling, and the alignment of the stack and of functions. LLVM ignores `s`.
            "m" | "S" | "Fi" | "Fn" => {}
            _ if key.starts_with('s') => {}
            _ => return None,
        }
        Some(())
    }

    /// The address space that `addrspace("name")` stands for.
    pub fn named_space(&self, name: &[u8]) -> Option<u32> {
        let is_it = |entry: &&(u32, Option<String>)| {
            entry.1.as_ref().is_some_and(|own| own.as_bytes() == name)
        };
        match name {
            b"A" => Some(self.alloca_space),
            b"G" => Some(self.global_space),
            b"P" => Some(self.program_space),
            _ => {
                let (space, _) = self.names.iter().find(is_it)?;
                self.names.iter().rfind(|last| last.0 == *space).filter(is_it).map(|_| *space)
            }
        }
    }

    pub fn pointer(&self, space: u32) -> Pointer {
        let find = |space| self.pointers.iter().rfind(|pointer| pointer.space == space);
        *find(space).or_else(|| find(0)).unwrap_or(&self.pointers[0])
    }

    /// The width of pointers that are plain addresses.
    pub fn plain_pointer_width(&self, space: u32) -> Option<u32> {
        let Pointer { bits, index_bits, integral, .. } = self.pointer(space);
        let plain = self.known && integral && !self.non_integral.contains(&space);
        (plain && bits == index_bits && (1..=64).contains(&bits)).then_some(bits)
    }

    /// The alignment of an integer (`i`), float (`f`) or vector (`v`) of so many bits.
    pub fn align(&self, letter: u8, bits: u64) -> u64 {
        let entries = || self.aligns.iter().rev().filter(|entry| entry.0 == letter);
        let listed = match letter {
            b'i' => (entries().map(|entry| entry.1).filter(|&listed| listed >= bits).min())
                .or_else(|| entries().map(|entry| entry.1).max()),
            _ => Some(bits),
        };
        let entry = entries().find(|entry| Some(entry.1) == listed);
        entry.map_or_else(|| bits.div_ceil(8).next_power_of_two(), |entry| entry.2)
    }
}
