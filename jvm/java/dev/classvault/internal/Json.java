package dev.classvault.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * A JSON object, in which a builder's settings go to Rust. A value is a string, a number, a boolean,
 * a list of values, another of these objects, or a {@link Path}, which is written as an absolute one.
 */
public final class Json {
    private final Map<String, Object> members = new LinkedHashMap<>();

    /** Starts with no members. */
    public Json() {}

    /**
     * Sets a member, in place of any earlier value.
     *
     * @param key its name
     * @param value its value; null removes it
     * @return this object
     */
    public Json put(String key, Object value) {
        if (value == null) {
            members.remove(key);
        } else {
            members.put(key, value);
        }
        return this;
    }

    /**
     * Appends to a member that is a list, which is made if there is none.
     *
     * @param key the list's name
     * @param value its next item
     * @return this object
     */
    @SuppressWarnings("unchecked")
    public Json add(String key, Object value) {
        // The first lambda in a JVM costs as much as loading a plugin.
        members.putIfAbsent(key, new ArrayList<>());
        ((List<Object>) members.get(key)).add(value);
        return this;
    }

    /**
     * Gives a member that is an object, which is made if there is none.
     *
     * @param key its name
     * @return the inner object
     */
    public Json object(String key) {
        members.putIfAbsent(key, new Json());
        return (Json) members.get(key);
    }

    /** Gives the JSON text, in ASCII. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (Map.Entry<String, Object> member : members.entrySet()) {
            text.add(quoted(member.getKey()) + ':' + written(member.getValue()));
        }
        return text.toString();
    }

    private static String written(Object value) {
        if (value instanceof Json || value instanceof Number || value instanceof Boolean) {
            return value.toString();
        }
        if (value instanceof Path) {
            return quoted(((Path) value).toFile().getAbsolutePath());
        }
        if (value instanceof List) {
            StringJoiner text = new StringJoiner(",", "[", "]");
            for (Object item : (List<?>) value) {
                text.add(written(item));
            }
            return text.toString();
        }
        return quoted(value.toString());
    }

    private static String quoted(String value) {
        StringBuilder text = new StringBuilder("\"");
        for (char c : value.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                text.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            } else {
                text.append(c);
            }
        }
        return text.append('"').toString();
    }
}
