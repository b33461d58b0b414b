package dev.classvault.internal;

import java.io.IOException;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** An entry of a {@link RootJarFile}. */
final class RootJarEntry extends JarEntry {
    private final Address address;

    RootJarEntry(Address address, Resource resource) {
        super(resource.path);
        this.address = address;
        setSize(resource.size);
        setCompressedSize(resource.size);
        setMethod(STORED);
        setTime(resource.time());
    }

    @Override
    public Attributes getAttributes() throws IOException {
        try (JarFile jar = new RootJarFile(address)) {
            Manifest manifest = jar.getManifest();
            return manifest == null ? null : manifest.getAttributes(getName());
        }
    }

    @Override
    public CodeSigner[] getCodeSigners() {
        return Native.signers(address.mount, address.root, getName());
    }

    @Override
    public Certificate[] getCertificates() {
        return new CodeSource(null, getCodeSigners()).getCertificates();
    }
}
