/**
 * Loads classes from vaults, JARs and URLs once their publisher is proved.
 *
 * <p>{@link dev.classvault.PluginHost} runs plugins and replaces them without a restart, {@link
 * dev.classvault.VaultClassLoader} stands in for a {@code URLClassLoader}, and {@link
 * dev.classvault.Packer} makes vaults. Keys are named by file and never enter the Java heap.
 */
package dev.classvault;
