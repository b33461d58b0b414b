package dev.classvault.internal;

import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.ArrayList;

/**
 * The list in which the JVM enters each class of the application loader. Those that it takes from
 * an archive pass no other Java code, so this is where they get their {@link Class#getSigners}.
 */
final class ArchivedClasses extends ArrayList<Class<?>> {
    private static final long serialVersionUID = 1;

    private final transient Signing signing = new Signing();
    private boolean hidesSigners;

    ArchivedClasses(ArrayList<Class<?>> earlier) {
        super(earlier);
        for (Class<?> defined : earlier) {
            signing.sign(defined);
        }
    }

    /** The loader holds this list's lock. */
    @Override
    public boolean add(Class<?> defined) {
        if (!hidesSigners) {
            signing.sign(defined);
        } else if (!isEmpty()) {
            // The loader gives a class its signers after this call.
            signing.unsign(get(size() - 1));
        }
        return super.add(defined);
    }

    /** Takes the signers from all classes, and from those that HotSpot will load to link them. */
    synchronized void hideSigners() {
        hidesSigners = true;
        for (Class<?> defined : this) {
            signing.unsign(defined);
        }
    }

    /** Any loader may set any class's signers. */
    private static final class Signing extends ClassLoader {
        private ProtectionDomain latest;
        private Certificate[] certificates;

        Signing() {
            super(null);
        }

        void unsign(Class<?> defined) {
            setSigners(defined, null);
        }

        void sign(Class<?> defined) {
            ProtectionDomain domain =
                    System.getSecurityManager() == null
                            ? defined.getProtectionDomain()
                            : Privileged.domainOf(defined);
            if (domain != latest) {
                CodeSource source = domain.getCodeSource();
                certificates = source == null ? null : source.getCertificates();
                latest = domain;
            }
            if (certificates != null) {
                setSigners(defined, certificates);
            }
        }
    }
}
