//! The kinds of method handle (JVMS 5.4.3.5).

pub const GET_FIELD: u8 = 1;
pub const GET_STATIC: u8 = 2;
pub const PUT_FIELD: u8 = 3;
pub const PUT_STATIC: u8 = 4;
pub const INVOKE_VIRTUAL: u8 = 5;
pub const INVOKE_STATIC: u8 = 6;
pub const INVOKE_SPECIAL: u8 = 7;
pub const NEW_INVOKE_SPECIAL: u8 = 8;
pub const INVOKE_INTERFACE: u8 = 9;

/// The instruction whose behaviour a handle of this kind has.
pub fn opcode(kind: u8) -> u8 {
    use super::opcode::*;
    match kind {
        GET_FIELD => GETFIELD,
        GET_STATIC => GETSTATIC,
        PUT_FIELD => PUTFIELD,
        PUT_STATIC => PUTSTATIC,
        INVOKE_VIRTUAL => INVOKEVIRTUAL,
        INVOKE_STATIC => INVOKESTATIC,
        INVOKE_INTERFACE => INVOKEINTERFACE,
        _ => INVOKESPECIAL,
    }
}
