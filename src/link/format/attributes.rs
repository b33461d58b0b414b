//! Which attributes the JVM knows in each place, and which may occur only once (JVMS 4.7).

use super::{Checked, Checker, require};
use crate::classfile::{Attribute, Attributes, FormatError, Rows, decode};

/// What an attribute is attached to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Class,
    InstanceField,
    StaticField,
    Method,
    Code,
    RecordComponent,
}

/// An attribute that the JVM does not skip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    AnnotationDefault,
    BootstrapMethods,
    Code,
    ConstantValue,
    EnclosingMethod,
    Exceptions,
    InnerClasses,
    InvisibleAnnotations,
    InvisibleParameterAnnotations,
    InvisibleTypeAnnotations,
    LineNumberTable,
    LocalVariableTable,
    LocalVariableTypeTable,
    /// `Synthetic` or `Deprecated`.
    Marker,
    MethodParameters,
    NestHost,
    NestMembers,
    PermittedSubclasses,
    Record,
    Signature,
    SourceDebugExtension,
    SourceFile,
    StackMapTable,
    VisibleAnnotations,
    VisibleParameterAnnotations,
    VisibleTypeAnnotations,
}

impl Known {
    /// The attribute of this name in this place, and the Java release that introduced it.
    fn recognize(place: Place, name: &[u8]) -> Option<(Self, u16)> {
        Some(match (place, name) {
            (Place::Code, b"LineNumberTable") => (Self::LineNumberTable, 1),
            (Place::Code, b"LocalVariableTable") => (Self::LocalVariableTable, 1),
            (Place::Code, b"LocalVariableTypeTable") => (Self::LocalVariableTypeTable, 5),
            (Place::Code, b"StackMapTable") => (Self::StackMapTable, 6),
            (Place::Code, _) => return None,
            (Place::Method, b"Code") => (Self::Code, 1),
            (Place::Method, b"Exceptions") => (Self::Exceptions, 1),
            (Place::Method, b"MethodParameters") => (Self::MethodParameters, 1),
            (Place::Method, b"AnnotationDefault") => (Self::AnnotationDefault, 5),
            (Place::Method, b"RuntimeVisibleParameterAnnotations") => {
                (Self::VisibleParameterAnnotations, 5)
            }
            (Place::Method, b"RuntimeInvisibleParameterAnnotations") => {
                (Self::InvisibleParameterAnnotations, 5)
            }
            (Place::StaticField, b"ConstantValue") => (Self::ConstantValue, 1),
            (Place::Class, b"SourceFile") => (Self::SourceFile, 1),
            (Place::Class, b"SourceDebugExtension") => (Self::SourceDebugExtension, 1),
            (Place::Class, b"InnerClasses") => (Self::InnerClasses, 1),
            (Place::Class, b"EnclosingMethod") => (Self::EnclosingMethod, 5),
            (Place::Class, b"BootstrapMethods") => (Self::BootstrapMethods, 7),
            (Place::Class, b"NestHost") => (Self::NestHost, 11),
            (Place::Class, b"NestMembers") => (Self::NestMembers, 11),
            (Place::Class, b"Record") => (Self::Record, 16),
            (Place::Class, b"PermittedSubclasses") => (Self::PermittedSubclasses, 17),
            (_, b"Signature") => (Self::Signature, 5),
            (_, b"RuntimeVisibleAnnotations") => (Self::VisibleAnnotations, 5),
            (_, b"RuntimeInvisibleAnnotations") => (Self::InvisibleAnnotations, 5),
            (_, b"RuntimeVisibleTypeAnnotations") => (Self::VisibleTypeAnnotations, 5),
            (_, b"RuntimeInvisibleTypeAnnotations") => (Self::InvisibleTypeAnnotations, 5),
            (_, b"Synthetic" | b"Deprecated") if place != Place::RecordComponent => {
                (Self::Marker, 1)
            }
            _ => return None,
        })
    }

    fn may_repeat(self) -> bool {
        matches!(
            self,
            Self::Exceptions
                | Self::LineNumberTable
                | Self::LocalVariableTable
                | Self::LocalVariableTypeTable
                | Self::Marker
        )
    }
}

/// The kinds of attribute that one table held.
#[derive(Clone, Copy, Default)]
pub struct Seen(u32);

impl Seen {
    pub fn has(self, known: Known) -> bool {
        self.0 & 1 << known as u32 != 0
    }
}

impl<'a> Checker<'a> {
    /// Checks what holds for attributes anywhere, and hands each other known one to `inspect`.
    pub(super) fn attributes(
        &mut self,
        place: Place,
        attributes: Attributes<'a>,
        mut inspect: impl FnMut(&mut Self, Known, Attribute<'a>) -> Checked,
    ) -> Checked<Seen> {
        let mut seen = Seen::default();
        for attribute in attributes {
            let at = attribute.offset;
            let name = self.text(attribute.name, at)?;
            let Some((known, _)) =
                Known::recognize(place, name).filter(|(_, since)| self.since(*since))
            else {
                continue;
            };
            if seen.has(known) && !known.may_repeat() {
                return Err(FormatError::new(
                    at,
                    format!("a second {} attribute", decode(name)),
                ));
            }
            seen.0 |= 1 << known as u32;
            match known {
                Known::Marker => require(
                    attribute.body.is_empty(),
                    at,
                    "a marker attribute has contents",
                )?,
                Known::Signature | Known::SourceFile => {
                    self.text(attribute.index()?, at)?;
                }
                _ => inspect(self, known, attribute)?,
            }
        }
        Ok(seen)
    }

    /// The names in an attribute that is a list of classes.
    pub(super) fn class_list(
        &self,
        attribute: Attribute<'a>,
    ) -> Checked<impl Iterator<Item = Checked<&'a [u8]>>> {
        Ok(whole_table(attribute)?.map(move |[index]| self.class_name(index, attribute.offset)))
    }
}

/// The rows of an attribute that is one table.
pub fn whole_table<const W: usize>(attribute: Attribute<'_>) -> Checked<Rows<'_, W>> {
    let mut reader = attribute.reader();
    let rows = reader.rows()?;
    reader.finish("an attribute")?;
    Ok(rows)
}
