package echo;

import base.BasePlugin;

import lib.Text;

import org.pf4j.Extension;

import points.Voice;

/** Uses a class of the plugin that it depends on, and one of its own library. */
@Extension
public class Echo implements Voice {
    @Override
    public String greet() {
        return new BasePlugin.Bass().greet() + " " + Text.class.getSimpleName();
    }
}
