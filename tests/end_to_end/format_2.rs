//! What format 2 added: roles, platforms, the launch description, extensions and attachments.

use std::fs;

use classvault::{Bytes, ErrorKind};
use classvault_providers::vault::{
    Attachment, Attachments, Extension, Launch, Need, Placement, Platform, Readers, Role,
    VaultWriter,
};
use classvault_test_support::{Run, Sandbox, project};

use crate::fixture::{bytes_of, contents, open, signed_header, stored, stored_2, writer};
use crate::second_reader::{parse, raw_key};

const PRIVATE: u32 = 1 << 31;

fn extension(critical: bool, body: &'static str) -> Vec<Extension> {
    let (kind, body) = (PRIVATE, body.into());
    vec![Extension {
        kind,
        critical,
        body,
    }]
}

/// A vault whose members are placed like this, each with the one file `p/f`.
fn placed(placements: &[(Role, &str, &str)]) -> VaultWriter<'static> {
    let files = |n: usize| vec![("p/f".to_owned(), n.to_string().into())];
    let mut writer = writer(&Vec::from_iter((0..placements.len()).map(files)));
    for (member, (role, path, platform)) in writer.members.iter_mut().zip(placements) {
        member.placement = Placement {
            role: *role,
            path: (*path).into(),
            platform: platform.parse().ok(),
            extensions: Vec::new(),
        };
    }
    writer
}

/// What `full.vault` holds.
fn with_everything() -> VaultWriter<'static> {
    let mut writer = placed(&[
        (Role::ClassPath, "lib/app.jar", ""),
        (Role::ClassPath, "", "aix-powerpc64"),
        (Role::Runtime, "", "linux-x86_64"),
        (Role::StartupArchive, "", "linux-x86_64"),
        (Role::ModulePath, "mods/m.jar", ""),
        (Role::Files, "conf/", ""),
        (Role::Unknown(200), "", ""),
    ]);
    writer.members[2].executables.insert("p/f".into());
    writer.members[3].placement.extensions = extension(false, "m");
    writer.launch = Launch {
        main_module: Some("m".into()),
        jvm_options: vec!["-Xmx1g".into(), "-ea".into()],
        min_java_version: Some(17),
        no_code_signers: true,
    };
    writer.header_extensions = extension(false, "h");
    writer.index_extensions = extension(false, "i");
    writer.attachments = attaching("a");
    writer
}

fn attaching(body: &'static str) -> Attachments<'static> {
    Attachments {
        room: 16,
        make: Box::new(move |_| {
            Ok(vec![Attachment {
                kind: PRIVATE,
                body: body.into(),
            }])
        }),
    }
}

#[test]
fn both_readers_find_every_field_in_the_stored_vault_and_in_a_new_one() {
    let mut writer = with_everything();
    writer.readers = Readers::Anybody;
    let document = fs::read_to_string(project("tests/format-2/README.md")).unwrap();
    for bytes in [stored_2("full.vault"), bytes_of(&writer)] {
        let facts = parse(&bytes).read(None).1.join("\n");
        assert!(
            document.contains(&format!("```text\n{facts}\n```")),
            "it should be:\n{facts}"
        );

        let vault = open(&bytes).unwrap();
        assert_eq!(
            (vault.launch(), vault.extensions()),
            (&writer.launch, &*writer.index_extensions)
        );
        assert_eq!(
            vault.release().header().extensions,
            writer.header_extensions
        );
        assert_eq!(vault.release().signed_header().attachments()[0].body, "a");
        assert_eq!(vault.members().len(), writer.members.len());
        for (read, written) in vault.members().iter().zip(&writer.members) {
            assert_eq!(
                (&read.placement, &read.executables),
                (&written.placement, &written.executables)
            );
        }
        assert_eq!(
            contents(&vault).unwrap(),
            [[("p/f".to_owned(), b"0".to_vec())]]
        );
    }
}

#[test]
fn packing_a_vault_again_keeps_its_members_and_launch_description() {
    let (sandbox, writer) = (Sandbox::default(), with_everything());
    sandbox.write("a.vault", bytes_of(&writer));
    let mut pack = sandbox.pack("a.vault -o b.vault --key");
    pack.arg(project("keys-example/reader.key")).succeeds();
    let vault = open(&sandbox.read("b.vault")).unwrap();
    assert_eq!(vault.launch(), &writer.launch);
    assert!(
        vault
            .members()
            .iter()
            .map(|it| &it.placement)
            .eq(writer.members.iter().map(|it| &it.placement))
    );
}

#[test]
fn the_public_header_tells_which_blocks_a_platform_needs() {
    let mut writer = with_everything();
    writer.profile = vec!["p/f".into()];
    let vault = open(&bytes_of(&writer)).unwrap();
    let blocks = |platform: &str, need| {
        let blocks = vault.release().blocks_for(&platform.parse().unwrap(), need);
        Vec::from_iter(blocks.iter().map(|block| block.number()))
    };
    assert_eq!(blocks("linux-x86_64", Need::Required), [0, 1, 3]);
    assert_eq!(blocks("linux-x86_64", Need::Deferred), [4]);
    assert_eq!(blocks("aix-powerpc64", Need::Required), [0, 1, 2]);
    assert_eq!(blocks("aix-powerpc64", Need::Never), [3, 4]);

    let here = Platform::current().to_string();
    let own = placed(&[
        (Role::ClassPath, "", "aix-powerpc64"),
        (Role::ClassPath, "", &here),
    ]);
    let vault = open(&bytes_of(&own)).unwrap();
    let required = vault.release().required_blocks();
    assert!(required.iter().map(|block| block.number()).eq([0, 2]));
    assert!(vault.roots().iter().map(|root| &root.name).eq(["m1.jar"]));
}

#[test]
fn the_public_header_tells_whether_the_vault_affects_the_boot() {
    let affects_boot =
        |writer: &VaultWriter| signed_header(&bytes_of(writer)).header().affects_boot;
    assert!(affects_boot(&placed(&[(Role::Runtime, "", "")])));
    let mut writer = placed(&[(Role::Files, "", "")]);
    writer.launch.no_code_signers = true;
    assert!(!affects_boot(&writer));
    writer.launch.jvm_options.push("-ea".into());
    assert!(affects_boot(&writer));

    let bytes = bytes_of(&writer);
    let flag = 20 + u32::from_be_bytes(bytes[12..16].try_into().unwrap()) as usize - 5;
    let hiding = parse(&bytes).forged(flag..flag + 1, &[0], &example_signer());
    assert!(
        open(&hiding)
            .err()
            .unwrap()
            .reason()
            .contains("its header hides")
    );
}

fn example_signer() -> Vec<u8> {
    raw_key(&fs::read(project("keys-example/signer.key")).unwrap())
}

#[test]
fn an_unknown_slot_is_skipped_and_an_unknown_critical_extension_is_refused() {
    let bytes = stored_2("key.vault");
    let (parsed, count_and_slot) = (parse(&bytes), b"\0\0\0\x02\x09\0\0\0\x03new");
    let at = parsed.certificate.end;
    open(&parsed.forged(at..at + 4, count_and_slot, &raw_key(&stored("signer.key")))).unwrap();

    let places: [fn(&mut VaultWriter); 3] = [
        |writer| writer.header_extensions = extension(true, ""),
        |writer| writer.index_extensions = extension(true, ""),
        |writer| writer.members[0].placement.extensions = extension(true, ""),
    ];
    for place in places {
        let mut writer = with_everything();
        place(&mut writer);
        let error = open(&bytes_of(&writer)).err().unwrap().to_string();
        assert!(
            error.ends_with("does not know; upgrade classvault"),
            "{error}"
        );
    }
}

#[test]
fn an_attachment_changes_neither_the_release_nor_its_blocks() {
    let mut bytes = stored_2("full.vault");
    let before = signed_header(&bytes);
    // The attachment has 1 of the 8 bytes that its body may have.
    let end = before.bytes().len();
    bytes[end - 9..end].copy_from_slice(b"\x08replaced");
    let vault = open(&bytes).unwrap();
    let after = vault.release().signed_header();
    assert_eq!(after.attachments()[0].body, Bytes::from("replaced"));
    assert_eq!(
        (after.digest(), &after.header().blocks),
        (before.digest(), &before.header().blocks)
    );
}

#[test]
fn the_writer_refuses_what_a_reader_would() {
    let sandbox = Sandbox::default();
    let refusal = |writer: VaultWriter| writer.write(&sandbox.path("a"), |_, _| ()).unwrap_err();
    for path in ["../a.jar", "/a.jar", "a//b", "C:/a", "a\\b", "/"] {
        assert_eq!(
            refusal(placed(&[(Role::ClassPath, path, "")])).kind(),
            ErrorKind::Damaged,
            "{path}"
        );
    }
    let mut escaping = writer(&[vec![("../java".into(), vec![1])]]);
    escaping.members[0].placement.role = Role::Runtime;
    assert!(
        refusal(escaping)
            .reason()
            .contains("not a plain relative path")
    );
    let mut crowded = with_everything();
    crowded.attachments = attaching("nine bytes");
    assert!(refusal(crowded).reason().contains("do not fit"));
}

#[test]
fn a_signer_who_is_limited_to_packages_has_no_say_in_the_jvm() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "signer.crt",
        fs::read(project("keys-example/signer.crt")).unwrap(),
    );
    sandbox.write(
        "policy.toml",
        "[[signer]]\ncertificates = ['signer.crt']\npackages = ['p']\n",
    );
    let verify = |writer: &VaultWriter| {
        sandbox.write("a.vault", bytes_of(writer));
        let mut verify = sandbox.classvault("verify a.vault --trust policy.toml --key");
        verify.arg(project("keys-example/reader.key"));
        verify
    };
    let mut writer = placed(&[(Role::ClassPath, "lib/a.jar", "")]);
    verify(&writer).succeeds();
    writer.launch.jvm_options.push("-javaagent:a.jar".into());
    verify(&writer).fails(3, "has JVM options");
    verify(&placed(&[(Role::Runtime, "", "aix-powerpc64")])).fails(3, "has a Java runtime");
    verify(&placed(&[(Role::StartupArchive, "", "")])).fails(3, "has a start-up archive");
    verify(&placed(&[(Role::Files, "plugins/", "")])).fails(3, "has a folder of files");
}
