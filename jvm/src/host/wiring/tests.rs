use super::super::osgi;
use super::*;

struct Host;

impl HostPackages for Host {
    fn shares(&self, package: &str) -> bool {
        package == "api"
    }

    fn has(&self, package: &str) -> Result<bool> {
        Ok(package == "javax.sql")
    }
}

/// A name, exports and imports. A running plugin has `=` and its wires, as `package:plugin`.
type Spec = (&'static str, &'static str, &'static str);

/// The plan as `plugin(package:supplier)`, or the refusal.
fn planned(specs: &[Spec]) -> String {
    let parse = |&(name, exports, imports): &Spec| {
        let (name, wires) = name
            .split_once('=')
            .map_or((name, None), |(n, w)| (n, Some(w)));
        let wire = |text: &str| {
            let (package, plugin) = text.split_once(':')?;
            Some((package.to_owned(), Supplier::Plugin(plugin.to_owned())))
        };
        let packages = Packages {
            exports: osgi::exports(exports).unwrap(),
            imports: osgi::imports(imports).unwrap(),
            ..Packages::default()
        };
        (name, packages, wires.map(|it| Wires::from_iter(wire(it))))
    };
    let parsed: Vec<_> = specs.iter().map(parse).collect();
    let nodes = parsed.iter().map(|(name, packages, wires)| Node {
        name,
        packages,
        wires: wires.as_ref(),
        is_incoming: wires.is_none(),
    });
    let show = |planned: &Planned| {
        let wires = planned.wires.iter().map(|wire| match wire {
            (package, Supplier::Host) => format!("{package}:host"),
            (package, Supplier::Plugin(name)) => format!("{package}:{name}"),
        });
        let wires = wires.collect::<Vec<_>>().join(",");
        format!("{}({wires})", parsed[planned.node].0)
    };
    match plan(&nodes.collect::<Vec<_>>(), &Host) {
        Ok(plan) => plan.iter().map(show).collect::<Vec<_>>().join(" "),
        Err(Refusal { subject, error, .. }) => format!("{subject}: {}", error.error().reason()),
    }
}

#[test]
fn an_update_reaches_its_dependents_and_suppliers_start_first() {
    let specs = [
        ("top=m:mid", "", "m"),
        ("other=", "", ""),
        ("mid=b:base", "m", "b"),
        ("base", "b", ""),
    ];
    assert_eq!(planned(&specs), "base() mid(b:base) top(m:mid)");
}

#[test]
fn the_host_supplies_what_it_shares_or_no_plugin_exports() {
    let imports = "api,javax.sql,absent;resolution:=optional";
    let specs = [("usurper=", "api", ""), ("app", "", imports)];
    assert_eq!(planned(&specs), "app(api:host,javax.sql:host)");
}

#[test]
fn a_range_or_a_name_chooses_between_exporters() {
    let with = |import| {
        planned(&[
            ("one=", "p;version=1", ""),
            ("two=", "p;version=2", ""),
            ("app", "", import),
        ])
    };
    assert_eq!(with("p;version=2"), "app(p:two)");
    assert_eq!(with("p;bundle-symbolic-name=one"), "app(p:one)");
    assert_eq!(
        with("p"),
        "app: imports p, which is ambiguous: one exports 1.0.0 and two exports 2.0.0"
    );
    assert_eq!(
        with("p;version=3"),
        "app: imports p from 3.0.0, but only one exports 1.0.0 and two exports 2.0.0"
    );
}

#[test]
fn a_plugin_keeps_its_own_export_and_its_earlier_supplier() {
    assert_eq!(planned(&[("one=", "p", ""), ("two", "p", "p")]), "two()");
    let specs = [("one", "p", ""), ("two=", "p", ""), ("app=p:one", "", "p")];
    assert_eq!(planned(&specs), "one() app(p:one)");
}

#[test]
fn a_dependent_that_no_longer_fits_is_blamed_on_the_update() {
    assert_eq!(
        planned(&[("app=p:lib", "", "p"), ("lib", "q", "")]),
        "lib: imports p, which no plugin exports and the host does not share"
    );
}

#[test]
fn a_circle_is_named_without_those_who_only_wait_for_it() {
    let specs = [("waiter", "", "a"), ("x", "a", "b"), ("y", "b", "a")];
    assert_eq!(planned(&specs), "x: imports from itself, through y");
}
