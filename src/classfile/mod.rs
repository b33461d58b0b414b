//! Reading class files (JVMS chapter 4).
