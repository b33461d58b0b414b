@SuppressWarnings("requires-automatic")
module modular {
    requires dev.classvault;
    requires host.api;
    requires java.logging;
    requires text.tools;
    requires words;

    uses api.Greeter;

    provides api.Greeter with
            modular.hidden.Modular;
    provides dev.classvault.Lifecycle with
            modular.hidden.Modular;
}
