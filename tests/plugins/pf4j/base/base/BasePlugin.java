package base;

import api.Journal;

import org.pf4j.Extension;
import org.pf4j.Plugin;
import org.pf4j.PluginWrapper;

import points.Voice;

/** A plugin in PF4J's older style, whose constructor takes a wrapper. */
@SuppressWarnings("deprecation")
public class BasePlugin extends Plugin {
    public BasePlugin(PluginWrapper wrapper) {
        super(wrapper);
    }

    @Override
    public void start() {
        Journal.NOTES.add("start " + wrapper.getPluginId() + " " + wrapper.getRuntimeMode());
    }

    @Override
    public void stop() {
        Journal.NOTES.add("stop " + wrapper.getDescriptor().getVersion());
    }

    @Extension(ordinal = 2)
    public static class Alto implements Voice {
        @Override
        public String greet() {
            return "second";
        }
    }

    @Extension(ordinal = 1)
    public static class Bass implements Voice {
        @Override
        public String greet() {
            return "first";
        }
    }
}
