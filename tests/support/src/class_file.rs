/// The class file of a public class with no members. Both names are binary names in ASCII.
pub fn empty_class(name: &str, superclass: &str) -> Vec<u8> {
    let mut bytes = vec![0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52, 0, 5];
    for (text_index, name) in [(1, name), (3, superclass)] {
        bytes.push(1);
        bytes.extend(u16::try_from(name.len()).unwrap().to_be_bytes());
        bytes.extend(name.replace('.', "/").bytes());
        bytes.extend([7, 0, text_index]);
    }
    bytes.extend([0, 0x21, 0, 2, 0, 4]);
    bytes.extend([0; 8]);
    bytes
}
