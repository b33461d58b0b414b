//! Takes apart descriptors (JVMS 4.3) that have passed the format checks.

use super::decode;
use crate::name::binary_name;

/// The most that an array type may have (JVMS 4.3.2).
pub const MAX_DIMENSIONS: usize = 255;

/// The types in a descriptor, each as a field descriptor or `V`. A method's result comes last.
pub fn types(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|byte| !matches!(byte, b'(' | b')'))?..];
        let last = match element(rest) {
            [b'L', ..] => memchr::memchr(b';', rest)?,
            element => rest.len() - element.len(),
        };
        let (first, others) = rest.split_at_checked(last + 1)?;
        rest = others;
        Some(first)
    })
}

/// A type without its array dimensions.
pub fn element(descriptor: &[u8]) -> &[u8] {
    &descriptor[descriptor.iter().take_while(|&&byte| byte == b'[').count()..]
}

/// The class that a type names, itself or as the element of an array.
pub fn class_name(descriptor: &[u8]) -> Option<&[u8]> {
    element(descriptor).strip_prefix(b"L")?.strip_suffix(b";")
}

/// The classes that a descriptor mentions.
pub fn class_names(descriptor: &[u8]) -> impl Iterator<Item = &[u8]> {
    types(descriptor).filter_map(class_name)
}

/// A type as Java source writes it: `java.lang.String[]`.
pub fn show_type(descriptor: &[u8]) -> String {
    let element = element(descriptor);
    let name = match element {
        b"B" => "byte",
        b"C" => "char",
        b"D" => "double",
        b"F" => "float",
        b"I" => "int",
        b"J" => "long",
        b"S" => "short",
        b"Z" => "boolean",
        b"V" => "void",
        _ => &binary_name(&decode(class_name(element).unwrap_or(element))),
    };
    name.to_owned() + &"[]".repeat(descriptor.len() - element.len())
}

/// A field or method as Java source declares it: `int size`, `void run(long)`.
pub fn show_member(name: &str, descriptor: &[u8]) -> String {
    let mut types: Vec<_> = types(descriptor).map(show_type).collect();
    let result = types.pop().unwrap_or_default();
    if descriptor.starts_with(b"(") {
        format!("{result} {name}({})", types.join(", "))
    } else {
        format!("{result} {name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_members_as_java_does_even_with_parentheses_in_a_class_name() {
        assert_eq!(show_member("x", b"[[J"), "long[][] x");
        assert_eq!(show_member("f", b"()V"), "void f()");
        assert_eq!(show_member("f", b"(I[Lp/A);)Lp/B;"), "p.B f(int, p.A)[])");
    }
}
