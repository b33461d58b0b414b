module host.api {
    exports api;
}
