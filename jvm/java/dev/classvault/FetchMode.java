package dev.classvault;

/** When the blocks of a remote vault are downloaded. */
public enum FetchMode {
    /** What is needed now comes first, and the rest arrives behind the running program. */
    BACKGROUND,
    /** Only what is read. */
    LAZY,
    /** Everything, before the vault opens. */
    FIRST
}
