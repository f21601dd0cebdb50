//! From text to a module, and from a module to its functions.

use crate::kept::Kept;
use crate::module::index;
use crate::{Error, Function, Module};

impl<'a> Module<'a> {
    /// Finds the parts of a module. A byte order mark is dropped.
    pub fn parse(text: &'a [u8]) -> Result<Module<'a>, Error> {
        Module::parse_on(text, 1)
    }

    /// The same on at most `jobs` threads, with the same result.
    pub fn parse_on(text: &'a [u8], jobs: usize) -> Result<Module<'a>, Error> {
        let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
        let (mut module, flag_lists) = index(text, jobs).map_err(|fault| fault.locate(text))?;
        module.settle_globals(&flag_lists);
        Ok(module)
    }

    /// Reads each function that has a body, `optnone` ones included.
    pub fn functions(&self) -> impl Iterator<Item = Result<Function<'_>, Error>> {
        let (types, contents) = Default::default();
        (0..self.definitions.len()).map(move |ordinal| {
            self.read(Function::knowing(self, Kept::from(&types), Kept::from(&contents)), ordinal)
        })
    }

    /// Reads the function with this name, which has no `@`, if it has a body.
    pub fn function(&self, name: &str) -> Result<Option<Function<'_>>, Error> {
        let by_number = || self.global_names.number(name.parse().ok()?);
        let global = self.global_names.text(name.as_bytes()).or_else(by_number);
        let ordinal = global.and_then(|global| {
            self.definitions.binary_search_by_key(&global, |definition| definition.global).ok()
        });
        ordinal.map(|ordinal| self.read(Function::new(self), ordinal)).transpose()
    }

    fn read<'m>(&self, mut function: Function<'m>, ordinal: usize) -> Result<Function<'m>, Error> {
        function.read(ordinal).map_err(|fault| fault.locate(self.text))?;
        Ok(function)
    }
}
