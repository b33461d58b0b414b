package dev.classvault;

/** How a loader orders its parent and its own classes and resources. */
public enum Delegation {
    /** The parent, then its own, as in the JDK. */
    PARENT_FIRST,
    /** The JDK, its own, then the parent, as in Tomcat. Shared packages are parent-first. */
    CHILD_FIRST,
    /** The JDK and its own, as in OSGi. Of the parent it sees only the shared packages. */
    WIRED
}
