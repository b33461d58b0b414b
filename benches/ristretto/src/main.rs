//! Loads the classes that a file lists from a JAR, and prints how many there were.

use ristretto_classloader::{ClassLoader, ClassPath, JavaStr};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let loader = ClassLoader::new("peer", ClassPath::from(&arguments[1..2]));
    let names = std::fs::read_to_string(&arguments[2])?;
    for name in names.lines() {
        loader.load(JavaStr::try_from_str(name)?).await?;
    }
    println!("{}", names.lines().count());
    // Neither side spends time on freeing its classes.
    std::process::exit(0)
}
