/** A module that uses its own service. */
module modular {
    uses java.lang.Runnable;

    provides java.lang.Runnable with
            modular.Main;
}
