//! Preparation (JVMS 5.4.2): the values of static fields before any code has run.

use std::sync::Arc;

use crate::Class;
use crate::classfile::{Access, Constant, ConstantPool, Member, decode};

/// A static field of a linked class.
#[derive(Debug, Clone, PartialEq)]
pub struct StaticField {
    /// Its name.
    pub name: String,
    /// Its type, such as `I` or `Ljava/lang/String;`.
    pub descriptor: String,
    /// Its `ConstantValue` if it has one, and otherwise its type's default.
    pub value: Value,
}

/// A value that a field can have before any code has run.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A `boolean`.
    Boolean(bool),
    /// A `byte`.
    Byte(i8),
    /// A `char`.
    Char(u16),
    /// A `short`.
    Short(i16),
    /// An `int`.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A `String`, with U+FFFD for any lone surrogate.
    String(String),
    /// The null reference.
    Null,
}

impl Class {
    /// The static fields as preparation leaves them, once the class [is linked](Self::is_linked).
    pub fn static_fields(self: &Arc<Self>) -> Option<Vec<StaticField>> {
        let file = self.is_linked().then(|| self.file().ok())??;
        let statics = file
            .fields()
            .filter(|field| field.access.has(Access::STATIC));
        statics.map(|field| prepare(&field, file.pool())).collect()
    }
}

fn prepare(field: &Member<'_>, pool: &ConstantPool<'_>) -> Option<StaticField> {
    let descriptor = pool.utf8(field.descriptor)?;
    let attribute = field.attributes.named(pool, "ConstantValue").next();
    let constant = attribute.and_then(|attribute| pool.get(attribute.index().ok()?));
    let int = if let Some(Constant::Integer(value)) = constant {
        value
    } else {
        0
    };
    let value = match (descriptor, constant) {
        (_, Some(Constant::Long(value))) => Value::Long(value),
        (_, Some(Constant::Float(value))) => Value::Float(value),
        (_, Some(Constant::Double(value))) => Value::Double(value),
        (_, Some(Constant::String(text))) => Value::String(decode(pool.utf8(text)?).into_owned()),
        (b"Z", _) => Value::Boolean(int & 1 != 0),
        (b"B", _) => Value::Byte(int as i8),
        (b"C", _) => Value::Char(int as u16),
        (b"S", _) => Value::Short(int as i16),
        (b"I", _) => Value::Int(int),
        (b"J", _) => Value::Long(0),
        (b"F", _) => Value::Float(0.0),
        (b"D", _) => Value::Double(0.0),
        _ => Value::Null,
    };
    Some(StaticField {
        name: decode(pool.utf8(field.name)?).into_owned(),
        descriptor: decode(descriptor).into_owned(),
        value,
    })
}
