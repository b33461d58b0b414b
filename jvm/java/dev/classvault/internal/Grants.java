package dev.classvault.internal;

import java.security.Permission;
import java.security.Permissions;
import java.security.UnresolvedPermission;

/** The permissions of a trust policy, as Java objects. */
final class Grants {
    private Grants() {}

    /** Takes a class name, a target and actions for each permission. */
    static Permissions of(String[] parts, ClassLoader loader) {
        Permissions permissions = new Permissions();
        for (int i = 0; i < parts.length; i += 3) {
            permissions.add(make(parts[i], parts[i + 1], parts[i + 2], loader));
        }
        return permissions;
    }

    private static Permission make(String type, String name, String actions, ClassLoader loader) {
        try {
            Class<? extends Permission> made =
                    Class.forName(type, false, loader).asSubclass(Permission.class);
            if (name == null) {
                return made.getConstructor().newInstance();
            }
            return actions == null
                    ? made.getConstructor(String.class).newInstance(name)
                    : made.getConstructor(String.class, String.class).newInstance(name, actions);
        } catch (ReflectiveOperationException | ClassCastException e) {
            // The JDK tries these again when it is asked about a permission of that class.
            return new UnresolvedPermission(type, name, actions, null);
        }
    }
}
