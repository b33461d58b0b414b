use super::{ClassFile, Constant, FormatError, decode};
use crate::name::binary_name;

/// What a `module-info.class` says (JVMS 4.7.25).
#[derive(Debug, Clone)]
pub struct Module {
    /// Its name.
    pub name: String,
    /// The version that it was compiled as.
    pub version: Option<String>,
    /// The names of the modules that it reads.
    pub requires: Vec<String>,
    /// The packages that it exports or opens to every module, in internal form.
    pub exports: Vec<String>,
    /// Each service with its providers, by their binary names.
    pub provides: Vec<(String, Vec<String>)>,
}

impl Module {
    /// Reads the class file.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        let file = ClassFile::parse(bytes)?;
        let attribute = file.attribute("Module");
        let mut reader = attribute
            .ok_or_else(|| FormatError::new(0, "no Module attribute"))?
            .reader();
        let text_at = |index| Some(decode(file.pool().utf8(index)?).to_string());
        let name_at = |index| match file.pool().get(index) {
            Some(Constant::Module(name) | Constant::Package(name) | Constant::Class(name)) => {
                text_at(name)
            }
            _ => None,
        };
        let class_at = |index| name_at(index).map(|name| binary_name(&name));
        let name = name_at(reader.u16()?).unwrap_or_default();
        let (_flags, version) = (reader.u16()?, text_at(reader.u16()?));
        let requires = reader
            .rows::<3>()?
            .filter_map(|[module, ..]| name_at(module));
        let requires = requires.collect();
        let mut exports = Vec::new();
        for _table in ["exports", "opens"] {
            for _ in 0..reader.u16()? {
                let (package, _flags) = (reader.u16()?, reader.u16()?);
                if reader.rows::<1>()?.next().is_none() {
                    exports.extend(name_at(package));
                }
            }
        }
        let (_uses, mut provides) = (reader.rows::<1>()?, Vec::new());
        for _ in 0..reader.u16()? {
            let service = class_at(reader.u16()?).unwrap_or_default();
            let providers = reader.rows::<1>()?.filter_map(|[class]| class_at(class));
            provides.push((service, providers.collect()));
        }
        Ok(Self {
            name,
            version,
            requires,
            exports,
            provides,
        })
    }
}
