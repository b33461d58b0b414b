//! Bytes as a hexadecimal JSON string, for `#[serde(with = "as_hex")]`.

use hex::FromHex;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<S: Serializer>(bytes: impl AsRef<[u8]>, output: S) -> Result<S::Ok, S::Error> {
    output.serialize_str(&hex::encode(bytes))
}

pub fn deserialize<'de, D: Deserializer<'de>, T: FromHex>(input: D) -> Result<T, D::Error> {
    T::from_hex(String::deserialize(input)?).map_err(|_| D::Error::custom("not hexadecimal"))
}
