package dev.classvault;

import java.util.List;
import java.util.Map;

/** A host as JMX shows it, under {@code dev.classvault:type=PluginHost,name=NAME}. */
public interface PluginHostMXBean {
    /**
     * Lists the plugins.
     *
     * @return the serving generations
     */
    List<Generation> getPlugins();

    /**
     * Lists the generations that have not been collected.
     *
     * @return those in every state, oldest first
     */
    List<Generation> getGenerations();

    /**
     * Lists the latest refusals.
     *
     * @return up to 100, oldest first
     */
    List<Refusal> getRefusals();

    /**
     * Tells what holds the generations that have stopped.
     *
     * @return as {@link PluginHost#retentionCauses}
     */
    Map<String, List<String>> getRetentionCauses();

    /** A {@link PluginInfo}, in the types that every JMX client has. */
    interface Generation {
        /**
         * Names the plugin.
         *
         * @return its name
         */
        String getName();

        /**
         * Gives its place among the plugin's generations.
         *
         * @return a number from 1
         */
        long getGeneration();

        /**
         * Tells where it is in its life.
         *
         * @return the state
         */
        PluginInfo.State getState();

        /**
         * Tells where it came from.
         *
         * @return the location
         */
        String getLocation();

        /**
         * Gives the version.
         *
         * @return the version, or null
         */
        String getVersion();

        /**
         * Gives the number of the release.
         *
         * @return the serial, or null
         */
        Long getSerial();

        /**
         * Tells who signed it.
         *
         * @return the subject, or null
         */
        String getSigner();

        /**
         * Tells when hosts stop loading it.
         *
         * @return a time in ISO 8601, or null
         */
        String getExpiry();
    }

    /** A load or update that was refused or failed. */
    interface Refusal {
        /**
         * Tells when.
         *
         * @return a time in ISO 8601
         */
        String getTime();

        /**
         * Tells what was refused.
         *
         * @return a plugin's name or a location
         */
        String getSubject();

        /**
         * Tells why, for programs.
         *
         * @return the reason
         */
        PluginException.Reason getReason();

        /**
         * Tells why, for people.
         *
         * @return the message
         */
        String getMessage();
    }
}
