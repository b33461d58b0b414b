use super::{ClassFile, Constant, FormatError};

/// What a `module-info.class` says about access (JVMS 4.7.25).
pub(crate) struct Module<'a> {
    pub name: &'a [u8],
    /// The packages that it exports or opens to every module, in internal form.
    pub exports: Vec<&'a [u8]>,
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let file = ClassFile::parse(bytes)?;
        let attribute = file.attribute("Module");
        let mut reader = attribute
            .ok_or_else(|| FormatError::new(0, "no Module attribute"))?
            .reader();
        let name_at = |index| match file.pool().get(index) {
            Some(Constant::Module(name) | Constant::Package(name)) => file.pool().utf8(name),
            _ => None,
        };
        let name = name_at(reader.u16()?).unwrap_or_default();
        let (_flags, _version, _requires) = (reader.u16()?, reader.u16()?, reader.rows::<3>()?);
        let mut exports = Vec::new();
        for _table in ["exports", "opens"] {
            for _ in 0..reader.u16()? {
                let (package, _flags) = (reader.u16()?, reader.u16()?);
                if reader.rows::<1>()?.next().is_none() {
                    exports.extend(name_at(package));
                }
            }
        }
        Ok(Self { name, exports })
    }
}
