//! PEM (RFC 7468) as people save it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use memchr::memmem;
use zeroize::Zeroizing;

/// The contents of the PEM blocks with this label, in order. Text around them, a byte order mark,
/// indentation and any line ending are allowed. If one of them is damaged, there are none.
pub fn pem_blocks(bytes: &[u8], label: &str) -> Vec<Zeroizing<Vec<u8>>> {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} {label}-----"));
    let starts = memmem::find_iter(bytes, &begin).map(|at| &bytes[at + begin.len()..]);
    // The `pem` crate would leave copies of a private key behind, unwiped.
    let decode = |rest: &[u8]| {
        let mut text = Zeroizing::new(rest[..memmem::find(rest, end.as_bytes())?].to_vec());
        text.retain(|byte| !byte.is_ascii_whitespace());
        let mut der = Zeroizing::new(Vec::new());
        BASE64_STANDARD.decode_vec(&*text, &mut der).ok()?;
        Some(der)
    };
    let blocks: Option<_> = starts.map(decode).collect();
    blocks.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::security::FileKind;

    const BLOCK: &str = "-----BEGIN X-----\nAAEC\nAw==\n-----END X-----\n";

    #[test]
    fn pem_is_read_as_people_save_it() {
        for text in [
            BLOCK.replace('\n', "\r\n"),
            BLOCK.replace('\n', " \n\n    "),
            format!("\u{feff}{}", BLOCK.trim_end()),
            format!("Bag Attributes\n{BLOCK}more"),
        ] {
            let blocks = pem_blocks(text.as_bytes(), "X");
            assert_eq!(blocks, [vec![0, 1, 2, 3].into()], "{text:?}");
        }
    }

    #[test]
    fn one_damaged_block_spoils_the_file() {
        let text = format!("{BLOCK}{}", &BLOCK[..22]);
        assert!(pem_blocks(text.as_bytes(), "X").is_empty());
        assert_eq!(FileKind::of(text.as_bytes()), FileKind::DamagedPem);
    }
}
