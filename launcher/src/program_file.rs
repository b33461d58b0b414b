//! The fields of a Windows executable (PE32+) that a launcher changes or reads.

/// The headers lie within this many bytes.
pub(crate) const HEADER_BYTES: u64 = 4096;

// Offsets within the optional header, from Microsoft's "PE Format".
const SUBSYSTEM: usize = 68;
const CERTIFICATE_TABLE: usize = 144;
const WINDOWS_GUI: u8 = 2;

fn word(program: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*program.get(at..)?.first_chunk()?))
}

fn optional_header(program: &[u8]) -> Option<usize> {
    let at = word(program, 0x3c).filter(|_| program.starts_with(b"MZ"))? as usize;
    let is_whole = program.get(at..)?.starts_with(b"PE\0\0") && program.len() > at + 24 + 240;
    is_whole.then_some(at + 24)
}

/// Where an Authenticode signature starts. Signing appends it to all that the file holds.
pub(crate) fn signature_start(program: &[u8]) -> Option<u64> {
    let start = word(program, optional_header(program)? + CERTIFICATE_TABLE)?;
    (start > 0).then_some(start.into())
}

/// Forgets a signature, which would no longer match, and has a desktop program open no console.
pub(crate) fn prepare(program: &mut [u8], is_desktop: bool) {
    if let Some(header) = optional_header(program) {
        program[header + CERTIFICATE_TABLE..][..8].fill(0);
        if is_desktop {
            program[header + SUBSYSTEM] = WINDOWS_GUI;
        }
    }
}
