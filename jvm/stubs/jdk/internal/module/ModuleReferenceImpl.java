package jdk.internal.module;

import java.net.URI;
import java.util.Optional;

public class ModuleReferenceImpl {
    public native Optional<URI> location();

    public native boolean isPatched();
}
