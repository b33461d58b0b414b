//! Verification types (JVMS 4.10.1.2), each packed into one word.

/// The type of one slot of the stack or the local variables. A `long` or `double` fills two.
///
/// From the top down, the word holds the array dimensions, the kind, and the kind's payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(u64);

const KIND: u64 = 1 << 32;
const DIMENSION: u64 = 1 << 40;

/// The classes that instructions imply. They get the first numbers, in this order.
pub const WELL_KNOWN: [&[u8]; 8] = [
    crate::link::declaration::OBJECT,
    b"java/lang/String",
    b"java/lang/Throwable",
    b"java/lang/Class",
    b"java/lang/Cloneable",
    b"java/io/Serializable",
    b"java/lang/invoke/MethodHandle",
    b"java/lang/invoke/MethodType",
];

impl Type {
    /// A slot that holds nothing usable.
    pub const TOP: Self = Self::kind(0);
    pub const INT: Self = Self::kind(1);
    pub const FLOAT: Self = Self::kind(2);
    pub const LONG: Self = Self::kind(3);
    const LONG_END: Self = Self::kind(4);
    pub const DOUBLE: Self = Self::kind(5);
    const DOUBLE_END: Self = Self::kind(6);
    /// This and the next three occur only as elements of arrays.
    pub const BOOLEAN: Self = Self::kind(7);
    pub const BYTE: Self = Self::kind(8);
    pub const CHAR: Self = Self::kind(9);
    pub const SHORT: Self = Self::kind(10);
    /// Occurs only as a method's result.
    pub const VOID: Self = Self::kind(11);
    const RETURN_ADDRESS: Self = Self::kind(12);
    pub const UNINITIALIZED_THIS: Self = Self::kind(13);
    const UNINITIALIZED: Self = Self::kind(14);
    /// From here on, and with any dimensions, a type is an initialised reference.
    pub const NULL: Self = Self::kind(15);
    pub const OBJECT: Self = Self::class(0);
    pub const STRING: Self = Self::class(1);
    pub const THROWABLE: Self = Self::class(2);
    pub const CLASS: Self = Self::class(3);
    pub const CLONEABLE: Self = Self::class(4);
    pub const SERIALIZABLE: Self = Self::class(5);
    pub const METHOD_HANDLE: Self = Self::class(6);
    pub const METHOD_TYPE: Self = Self::class(7);

    const fn kind(kind: u64) -> Self {
        Self(kind * KIND)
    }

    /// The class or interface whose name has this number.
    pub const fn class(number: u32) -> Self {
        Self(16 * KIND + number as u64)
    }

    /// The object that the `new` at `pc` made, before its constructor has run.
    pub fn uninitialized(pc: u16) -> Self {
        Self(Self::UNINITIALIZED.0 + u64::from(pc))
    }

    /// The address that a `jsr` to `entry` leaves.
    pub fn return_address(entry: u16) -> Self {
        Self(Self::RETURN_ADDRESS.0 + u64::from(entry))
    }

    #[inline]
    fn payload_of(self, kind: Self) -> Option<u32> {
        (self.0 / KIND == kind.0 / KIND).then_some(self.0 as u32)
    }

    /// The number of its name, if this is a class or interface.
    #[inline]
    pub fn class_number(self) -> Option<usize> {
        self.payload_of(Self::OBJECT).map(|number| number as usize)
    }

    /// The position of the `new`, if this is an uninitialised object other than `this`.
    #[inline]
    pub fn created_at(self) -> Option<u16> {
        self.payload_of(Self::UNINITIALIZED).map(|pc| pc as u16)
    }

    /// The subroutine's entry, if this is a return address.
    pub fn returns_from(self) -> Option<u16> {
        self.payload_of(Self::RETURN_ADDRESS).map(|pc| pc as u16)
    }

    /// Null, an array, or an initialised object.
    #[inline]
    pub fn is_reference(self) -> bool {
        self.0 >= Self::NULL.0
    }

    #[inline]
    pub fn is_uninitialized(self) -> bool {
        (Self::UNINITIALIZED_THIS.0..Self::NULL.0).contains(&self.0)
    }

    /// The type of the second slot, if the value takes two.
    #[inline]
    pub fn second_slot(self) -> Option<Self> {
        match self {
            Self::LONG => Some(Self::LONG_END),
            Self::DOUBLE => Some(Self::DOUBLE_END),
            _ => None,
        }
    }

    #[inline]
    pub fn is_second_slot(self) -> bool {
        matches!(self, Self::LONG_END | Self::DOUBLE_END)
    }

    /// The slots that a value of this type takes.
    #[inline]
    pub fn slots(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.second_slot())
    }

    #[inline]
    pub fn dimensions(self) -> usize {
        (self.0 / DIMENSION) as usize
    }

    /// An array of this type, with so many more dimensions.
    #[inline]
    pub fn array(self, dimensions: usize) -> Self {
        Self(self.0 + dimensions as u64 * DIMENSION)
    }

    /// The type with one dimension less, if this is an array.
    #[inline]
    pub fn component(self) -> Option<Self> {
        self.0.checked_sub(DIMENSION).map(Self)
    }

    /// The type without any dimension.
    pub fn element(self) -> Self {
        Self(self.0 % DIMENSION)
    }

    /// The type as the stack holds it: the small integers are `int` there.
    #[inline]
    pub fn widened(self) -> Self {
        match self {
            Self::BOOLEAN | Self::BYTE | Self::CHAR | Self::SHORT => Self::INT,
            _ => self,
        }
    }

    /// What messages call a type that is neither a class nor an array.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::INT => "int",
            Self::FLOAT => "float",
            Self::LONG | Self::LONG_END => "long",
            Self::DOUBLE | Self::DOUBLE_END => "double",
            Self::BOOLEAN => "boolean",
            Self::BYTE => "byte",
            Self::CHAR => "char",
            Self::SHORT => "short",
            Self::VOID => "void",
            Self::NULL => "null",
            _ if self.is_uninitialized() => "an uninitialised object",
            _ if self.returns_from().is_some() => "a return address",
            _ => "no value",
        }
    }
}
